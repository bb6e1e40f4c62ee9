import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from wmcore.errors import WmlensError
from wmcore.helper import store
from wmcore.helper.manifest import CONTENTS, check_files
from wmlens.options.needs_lab import require_lab
from wmlens.render.terminal import plain

if TYPE_CHECKING:
    from wmcore.helper.model import Helper

DEFAULT_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


@click.group("helper")
def command() -> None:
    """Manage the small language model that lets checks find shorter passages."""


def _installed() -> "Helper":
    from wmcore.helper.model import installed

    if (helper := installed()) is None:
        raise WmlensError("no helper is installed", "Run `wmlens helper install`.")
    return helper


@command.command()
@click.option("--model", metavar="NAME", help=f"A Hugging Face name or a folder.  [default: {DEFAULT_MODEL}]")
@click.option("--from", "source", type=Path, metavar="FOLDER", help="Take a finished export. Needs no torch.")
def install(model: str | None, source: Path | None) -> None:
    """Export a model, or take a finished export, and use it from now on."""
    from wmcore.helper.agreement import verify
    from wmcore.helper.model import Helper

    if model and source:
        raise WmlensError("--model and --from were both given", "Give one of them.")
    with store.drafting(store.helper_dir()) as draft:
        if source:
            store.copy(source, draft)
            verify(Helper(draft), Helper(draft).manifest.probe)
        else:
            require_lab("exporting a model", otherwise="Or take someone else's export with --from FOLDER.")
            from wmlab.export import export

            export(model or DEFAULT_MODEL, draft, lambda stage: click.echo(f"{plain(stage)}…", err=True))
    click.echo(f"Installed {plain(_installed().manifest.model)}. Checks use it from now on.")


@command.command()
@click.argument("folder", type=Path)
def save(folder: Path) -> None:
    """Copy the installed helper to a new FOLDER, for others to install with --from."""
    helper = _installed()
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
    """Say which helper is installed, and check its files. Exits with 1 if there is none."""
    from wmcore.helper.model import installed

    if (helper := installed()) is None:
        none = "No helper is installed. `wmlens helper install` adds one."
        click.echo(json.dumps({"installed": False}) if as_json else none)
        sys.exit(1)
    manifest = helper.manifest
    check_files(helper.folder, manifest)
    size = sum((helper.folder / name).stat().st_size for name in CONTENTS)
    if as_json:
        shown = manifest.model_dump(include={"model", "format", "agreement"})
        click.echo(json.dumps({"installed": True, **shown, "folder": str(helper.folder), "bytes": size}))
        return
    click.echo(f"{plain(manifest.model)}, {size / 1e6:.0f} MB, in {plain(str(helper.folder))}")
    error = manifest.agreement.log_probability_error
    click.echo(
        f"Its files are whole. Its log-probabilities differ from the original's by {error:.2f} on average."
    )


@command.command()
def remove() -> None:
    """Delete the helper. Checks go on without it."""
    _installed()
    store.remove()
    click.echo("Removed the helper.")
