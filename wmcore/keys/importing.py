"""From the configuration that an operator has to a key."""

import json
import shlex
from itertools import pairwise
from pathlib import Path
from typing import Any

import yaml

from wmcore.errors import WmlensError
from wmcore.formats.registry import FORMATS
from wmcore.keys.key import Key, checked, parse_json, with_files_read
from wmcore.text.tokens.locating import locate_tokenizer
from wmcore.text.tokens.sources import model_width

_SECTIONS = {
    section: [name for name, each in FORMATS.items() if section in each.sections]
    for format in FORMATS.values()
    for section in format.sections
}
"""The entry of a larger configuration that holds the mark's, and the engines that use that name."""
_OUTER_FIELDS = {field for format in FORMATS.values() for field in format.outer_fields}
_COMMAND_LINES = {name: format.command_line for name, format in FORMATS.items() if format.command_line}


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
    """`content` is JSON, YAML, or a server's command line.

    `folder` is where it lay. A model's folder supplies the tokenizer, if none is given, and the logits' width.
    """
    config, formats, model = _read(content)
    if "format" in config and "params" in config:
        raise WmlensError("this is a key already", "Add it with `wmlens keys add`.")
    for section, engines in _SECTIONS.items():
        if section in config:
            model = model or config.get("model", "")
            inner, formats = config[section], list(engines)
            config = parse_json(inner) if isinstance(inner, str) else inner
            break
    if not isinstance(config, dict) or not config or config.keys() & _OUTER_FIELDS:
        raise WmlensError(
            "this configuration switches no watermark on", "Import the one that the server runs with."
        )
    named = [name for name, each in FORMATS.items() if config.keys() & each.own_fields]
    params = config
    for engine in named:
        params = with_files_read(FORMATS[engine], params, folder)
    format = format or _only_format(params, named or [f for f in formats if not FORMATS[f].needs_own_field])

    in_model = folder is not None and (folder / "config.json").exists()
    if (
        not tokenizer
        and folder
        and any((folder / file).exists() for file in ("tokenizer.json", "vocab.json"))
    ):
        tokenizer = str(folder.resolve())
    if not (tokenizer := tokenizer or locate_tokenizer(str(model) or fallback_tokenizer, folder)):
        raise WmlensError(
            "the configuration does not say which model it is for", "Name the model's tokenizer."
        )
    if folder and in_model and "vocab_size" in checked(format, params).unsettled([0]):
        params = params | {"vocab_size": model_width(folder / "config.json")}
    return Key(name, format, tokenizer, params)


def _read(content: str | bytes) -> tuple[dict[str, Any], list[str], str]:
    """The configuration, the formats that it could be, and the model if a command line names one."""
    raw = content.encode() if isinstance(content, str) else content
    text = raw.decode(json.detect_encoding(raw), errors="replace").strip()
    if text.startswith("{"):
        return parse_json(text), list(FORMATS), ""
    try:
        if flag := next((line.flag for line in _COMMAND_LINES.values() if line.flag in text), None):
            return _from_command(flag, shlex.split(text.replace("\\\n", " ").replace("\\\r\n", " ")))
        config = yaml.safe_load(text)
    except (yaml.YAMLError, ValueError, IndexError, RecursionError):
        config = None  # Their messages quote the text, which holds the secret.
    if not isinstance(config, dict):
        raise WmlensError("this is not a configuration", "Give JSON, YAML or the server's command line.")
    return config, list(FORMATS), ""


def _from_command(flag: str, words: list[str]) -> tuple[dict[str, Any], list[str], str]:
    words = [part for word in words for part in (word.split("=", 1) if word.startswith("--") else [word])]
    after = dict(pairwise(words))
    lines = {name: line for name, line in _COMMAND_LINES.items() if line.flag == flag}
    formats = [f for f, line in lines.items() if any(line.program in word for word in words[:3])] or list(
        lines
    )
    named = [after.get(word, "-") for format in formats for word in lines[format].model_after]
    config = after.get(flag, "")
    if not config.startswith("{"):
        raise WmlensError(f"{flag} names a file here", "Import that file.")
    return parse_json(config), formats, next((model for model in named if not model.startswith("-")), "")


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
