"""`wmlens helper`: install, hand on, inspect and remove the helper model."""

import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from wmcore.errors import WmlensError
from wmcore.helper import store
from wmcore.helper.manifest import CONTENTS, DEFAULT_MODEL, Attachment
from wmlens.render.progress import progress
from wmlens.render.terminal import plain

if TYPE_CHECKING:
    from wmcore.helper.model import Helper

_of_key = click.option("--key", metavar="NAME", help="The helper that is attached to this key.")


@click.group("helper")
def command() -> None:
    """Manage the small language model that lets checks find shorter passages."""


@command.command()
@click.option("--model", metavar="NAME", help=f"A Hugging Face name or a folder.  [default: {DEFAULT_MODEL}]")
@click.option("--from", "source", type=Path, metavar="FOLDER", help="Take a helper that someone saved.")
@click.option("--key", metavar="NAME", help="Use it for this key alone, in place of the usual helper.")
@click.option(
    "--writer/--sibling",
    "is_writer",
    default=None,
    help="With --key: whether it is the very model that writes with the key, or a smaller relative.  "
    "[default: --writer if it is the model that the key names as its tokenizer]",
)
def install(model: str | None, source: Path | None, key: str | None, is_writer: bool | None) -> None:
    """Download a model and make a helper of it, or take a finished one. Checks use it from now on."""
    from wmcore.helper import installing

    if model and source:
        raise WmlensError("--model and --from were both given", "Give one of them.")
    if key is None and is_writer is not None:
        raise WmlensError("--writer and --sibling describe a key's helper", "Name the key with --key.")
    if key is not None and not (model or source):
        raise WmlensError("--key needs a model to attach", "Name the chatbot's model with --model.")
    attachment = None
    if key is not None:
        from wmcore.keys import store as keys

        named = keys.get(key).tokenizer == model
        attachment = Attachment(key=key, is_writer=named if is_writer is None else is_writer)
    if source:
        helper = installing.install_copy(source, attachment)
    else:
        with progress("Installing the helper") as bar:
            helper = installing.install(model or DEFAULT_MODEL, attachment, bar.update)
    click.echo(plain(f"Installed {helper.manifest.model}{_role(helper)}. Checks use it from now on."))


@command.command()
@click.argument("folder", type=Path)
@_of_key
def save(folder: Path, key: str | None) -> None:
    """Copy the installed helper to a new FOLDER, for others to install with --from."""
    helper = _installed(key)
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise WmlensError(f"{folder} already exists", "Name a new folder, or an empty one.")
    with store.drafting(folder.resolve()) as draft:
        store.copy(helper.folder, draft)
    click.echo(
        f"Saved in {plain(str(folder))}. Others install it with `wmlens helper install --from FOLDER`."
    )


@command.command()
@click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
def status(as_json: bool) -> None:
    """Say which helpers are installed, and check their files. Exits with 1 if there is none."""
    from wmcore.helper.model import all_attached, installed

    usual, attached = installed(), all_attached()
    helpers = [usual, *attached] if usual else attached
    for helper in helpers:
        helper.check_files()
    if as_json:
        shown = {"installed": usual is not None, **(_facts(usual) if usual else {})}
        of_keys = [{"key": each.key, "is_writer": each.is_writer, **_facts(each)} for each in attached]
        click.echo(json.dumps(shown | {"attached": of_keys} if attached else shown))
    else:
        for helper in helpers:
            facts, error = _facts(helper), helper.manifest.agreement.log_probability_error
            click.echo(
                plain(f"{facts['model']}{_role(helper)}: {facts['bytes'] / 1e6:.0f} MB in {helper.folder}")
            )
            click.echo(
                f"Its files are whole. Its log-probabilities are {error:.2f} from the original's on average."
            )
        if not usual:
            others = " for other keys" if attached else ""
            click.echo(f"No helper is installed{others}. `wmlens helper install` adds one.")
    sys.exit(0 if helpers else 1)


@command.command()
@_of_key
def remove(key: str | None) -> None:
    """Delete the helper. Checks go on without it."""
    store.remove(_installed(key).folder)
    click.echo("Removed the helper.")


def _installed(key: str | None) -> "Helper":
    from wmcore.helper.model import attached, installed

    if helper := installed() if key is None else attached(key):
        return helper
    if key is None:
        raise WmlensError("no helper is installed", "Run `wmlens helper install`.")
    raise WmlensError(f"no helper is attached to the key {key!r}", "`wmlens helper status` lists them.")


def _role(helper: "Helper") -> str:
    if helper.key is None:
        return ""
    kind = "the model that writes" if helper.is_writer else "a relative of the model that writes"
    return f" for the key “{helper.key}”, as {kind} with it"


def _facts(helper: "Helper") -> dict[str, Any]:
    size = sum((helper.folder / name).stat().st_size for name in CONTENTS)
    shown = helper.manifest.model_dump(include={"model", "format", "agreement"})
    return {**shown, "folder": str(helper.folder), "bytes": size}
