"""From the configuration that an operator has to a key."""

from pathlib import Path
from typing import Any

from wmcore.errors import WmlensError
from wmcore.formats.registry import FORMATS
from wmcore.keys.key import Key, checked, with_files_read
from wmcore.keys.launch_files import read_launch, switches_nothing_on
from wmcore.text.tokens.locating import is_reachable, locate_tokenizer
from wmcore.text.tokens.sources import CONFIG, file_in, model_width


class Ambiguous(WmlensError):
    """Several engines take this configuration, and would leave different marks."""

    def __init__(self, choices: list[str]) -> None:
        cause = f"this configuration is valid for {' and '.join(choices)}, whose marks differ"
        super().__init__(cause, "Say which format it is.")
        self.choices = choices


def import_key(
    content: str | bytes,
    *,
    name: str,
    tokenizer: str = "",
    fallback_tokenizer: str = "",
    format: str = "",
    folder: Path | None = None,
) -> Key:
    """`content` is JSON, YAML, a server's command line, or a script that holds one.

    `folder` is where it lay. The tokenizer is the first of: `tokenizer`, the one that the content names, the
    folder's, and `fallback_tokenizer`. A model's folder also supplies the logits' width.
    """
    launch = read_launch(content, folder)
    params = launch.config
    if not params or any(params.keys() & each.outer_fields for each in FORMATS.values()):
        raise switches_nothing_on()
    named = [name for name, each in FORMATS.items() if each.is_named_by(params)]
    for engine in named:
        params = with_files_read(FORMATS[engine], params, folder)
    format = format or _only_format(
        params, named or [f for f in launch.formats if not FORMATS[f].needs_own_field]
    )
    width = model_width(folder / CONFIG) if folder and not launch.model else None
    if width and "vocab_size" in checked(format, params).unsettled([0]):
        params = params | {"vocab_size": width}
    return Key(name, format, tokenizer or _tokenizer(launch.model, folder, fallback_tokenizer), params)


def _tokenizer(model: str, folder: Path | None, fallback: str) -> str:
    if model and is_reachable(model, folder):
        return locate_tokenizer(model, folder)
    if folder and not model and file_in(folder):
        return str(folder.resolve())
    if fallback:
        return locate_tokenizer(fallback, folder)
    cause = (
        f"the model {model} is not on this machine"
        if model
        else "the configuration does not say which model it is for"
    )
    raise WmlensError(cause, "Name the model's tokenizer.")


def _only_format(params: dict[str, Any], formats: list[str]) -> str:
    errors: dict[str, WmlensError] = {}
    for format in formats:
        try:
            checked(format, params)
        except WmlensError as error:
            errors[format] = error
    fitting = [format for format in formats if format not in errors]
    if len(fitting) > 1:
        raise Ambiguous(fitting)
    if fitting:
        return fitting[0]
    nearest = min(errors, key=lambda f: (errors[f].cause.count("unknown"), errors[f].cause.count(";")))
    raise WmlensError(
        f"no engine takes this configuration; for {nearest}: {errors[nearest].cause}", errors[nearest].cure
    )
