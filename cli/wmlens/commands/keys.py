import json
import sys
from dataclasses import replace as changed
from pathlib import Path
from typing import Any

import click

from wmcore import wording
from wmcore.check.identify import Identification, identify
from wmcore.check.keyring import store_key
from wmcore.errors import WmlensError
from wmcore.formats.registry import FORMATS
from wmcore.home import write_private
from wmcore.keys import catalogue, store
from wmcore.keys.generating import new_key
from wmcore.keys.importing import Ambiguous, import_key
from wmcore.keys.key import Key, locate_tokenizer, read_small
from wmcore.rng.torch_cuda import CARDS
from wmlens.options import inputs
from wmlens.render.progress import progress
from wmlens.render.terminal import complain, plain
from wmlens.render.verdicts import paragraph

_replace = click.option("--replace", is_flag=True, help="Replace your key of the same name.")
_params = click.option(
    "--param", "params", multiple=True, metavar="NAME=VALUE", help="Set a parameter, such as rng=cuda."
)
_TOKENIZER = "The model's name on the Hugging Face Hub, its folder, or a tokenizer.json."


@click.group("keys")
def command() -> None:
    """Manage the keys that `wmlens check` uses."""


def _parsed(params: tuple[str, ...]) -> dict[str, Any]:
    def value(text: str) -> Any:
        try:
            return json.loads(text)
        except ValueError:
            return text

    if not all("=" in param for param in params):
        raise WmlensError("a --param has no value", "Write it as NAME=VALUE.")
    return {name: value(text) for name, text in (param.split("=", 1) for param in params)}


def _store(key: Key, replace: bool) -> None:
    try:
        store_key(key, replace=replace)
    except store.NameTaken as error:
        raise WmlensError(error.cause, "Choose another with --name, or give --replace.") from None
    click.echo(f"Added “{plain(key.name)}” ({key.format}).")
    if key.published:
        paragraph(wording.FORGEABLE)
    if missing := key.settings.unsettled([0]):
        paragraph(
            f"It leaves out {' and '.join(missing)}, so each check tries the plausible values.", dim=True
        )


@command.command()
@click.argument("file", type=Path)
@click.option("--name", help="Store it under this name.")
@_replace
def add(file: Path, name: str | None, replace: bool) -> None:
    """Store a key file."""
    key = Key.load(file)
    _store(changed(key, name=name) if name else key, replace)


@command.command("list")
@click.option("--published", is_flag=True, help="List the catalogue of published keys.")
@click.option("--json", "as_json", is_flag=True, help="Print one line of JSON for each key.")
def list_keys(published: bool, as_json: bool) -> None:
    """List your keys, without their secrets."""
    keys, unusable = catalogue.load() if published else store.load_all()
    width = max((len(key.name) for key in keys), default=0)
    for key in keys:
        fields = {
            "name": key.name,
            "format": key.format,
            "tokenizer": key.tokenizer,
            "published": key.published,
        }
        row = (
            f"{key.name:<{width}}  {key.format:<20}  {plain(key.tokenizer)}{'  (published)' * key.published}"
        )
        click.echo(json.dumps(fields) if as_json else row)
    for note in unusable:
        complain(f"{note.name}: {note.why}")
    if not (keys or published or as_json):
        click.echo("You have no keys of your own. `wmlens keys list --published` lists the published ones.")


@command.command()
@click.argument("name")
@click.option("--secret", is_flag=True, help="Show the secret too, which makes the output a key file.")
def show(name: str, secret: bool) -> None:
    """Print one of your keys."""
    click.echo(store.get(name).to_json(secret=secret), nl=False)


@command.command()
@click.argument("name")
def remove(name: str) -> None:
    """Delete one of your keys."""
    if sys.stdin.isatty():
        click.confirm("Without a copy, its mark can never be found again. Delete it?", abort=True)
    store.remove(name)
    click.echo(f"Removed “{plain(name)}”.")


@command.command()
@click.argument("name")
@click.option("--format", "format_name", type=click.Choice(list(FORMATS)), required=True)
@click.option("--tokenizer", default="", help=f"{_TOKENIZER} Not for publicly-detectable.")
@_params
def new(name: str, format_name: str, tokenizer: str, params: tuple[str, ...]) -> None:
    """Make and store a key with a random secret."""
    if not tokenizer and FORMATS[format_name].needs_tokenizer:
        raise WmlensError(f"a {format_name} key needs a tokenizer", "Name it with --tokenizer.")
    key = new_key(name, format_name, locate_tokenizer(tokenizer, Path()), _parsed(params))
    store_key(key)
    engine = "`wmlens keys show --secret NAME` prints the params to give to the engine."
    readers = "`wmlens keys show NAME` prints its public half, which anyone may have."
    click.echo(f"Made “{plain(name)}”. {engine if key.tokenizer else readers}")


@command.command("import")
@click.argument("config")
@click.option("--name", help="By default, the name of the file or of the model's folder.")
@click.option("--tokenizer", default="", help=_TOKENIZER)
@click.option(
    "--format", "format_name", type=click.Choice(list(FORMATS)), help="The engine, where that is unclear."
)
@_params
@_replace
def import_config(
    config: str,
    name: str | None,
    tokenizer: str,
    format_name: str | None,
    params: tuple[str, ...],
    replace: bool,
) -> None:
    """Store the key in an engine's own configuration.

    CONFIG is a JSON or YAML file, a model's folder, the JSON itself, a server's command line, or - for standard
    input.
    """
    content, folder, default = _configuration(config)
    options: dict[str, Any] = {
        "name": name or default,
        "tokenizer": locate_tokenizer(tokenizer, Path()),
        "folder": folder,
    }
    try:
        key = import_key(content, format=format_name or "", **options)
    except Ambiguous as error:
        if not sys.stdin.isatty():
            raise WmlensError(error.cause, "Say which with --format.") from None
        choice = click.prompt(
            "Engines take this alike but mark differently. Which is it", type=click.Choice(error.choices)
        )
        key = import_key(content, format=choice, **options)
    _store(changed(key, params=key.params | _parsed(params)), replace)


def _configuration(config: str) -> tuple[str | bytes, Path | None, str]:
    """The content, the folder that it lies in, and a name for its key."""
    if config == "-" or "{" in config:
        return sys.stdin.buffer.read() if config == "-" else config, Path(), "imported"
    path = Path(config).resolve()
    path = path / "generation_config.json" if path.is_dir() else path
    return read_small(path), path.parent, path.parent.name if path.stem == "generation_config" else path.stem


@command.command("identify")
@click.argument("key")
@click.argument("samples", nargs=-1, required=True, metavar="SAMPLE...")
@click.option("--tokenizer", "more", multiple=True, help="Try this tokenizer too.")
@click.option("--save", is_flag=True, help="Store the completed key, in the place of yours of that name.")
@click.option("--output", type=Path, help="Write the completed key to this new file.")
@click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
@inputs.false_alarm_option
def identify_key(
    key: str,
    samples: tuple[str, ...],
    more: tuple[str, ...],
    save: bool,
    output: Path | None,
    as_json: bool,
    false_alarm: float,
) -> None:
    """Find the settings under which KEY, a file or a stored key's name, made some marked text.

    Exits with 1 if the sample shows no mark.
    """
    is_file = Path(key).exists() or key.endswith(".json")
    known = Key.load(key) if is_file else store.get(key)
    texts = [document.prose for document in inputs.whole(samples)]
    inputs.fetch_catalogue(retry=False)
    with progress("Trying settings") as bar:
        names = [locate_tokenizer(name, Path()) for name in more]
        result = identify(known, texts, more_tokenizers=names, false_alarm=false_alarm, progress=bar.update)
    if as_json:
        shown = {name: value for name, value in vars(result).items() if name != "key"}
        click.echo(json.dumps({"found": result.key is not None, **shown}))
    else:
        _describe(result)
    if result.key is None:
        sys.exit(1)
    if output:
        write_private(output, result.key.to_json(secret=True).encode(), replace=False)
    if save:
        store_key(result.key, replace=not is_file)
    if result.changed and not (save or output or as_json):
        paragraph("Nothing was changed: --save or --output FILE keeps these settings.", dim=True)


def _describe(result: Identification) -> None:
    if result.key is None:
        click.secho(
            f"The sample shows no mark of this key under any of {result.guesses:,} guesses.", bold=True
        )
        paragraph(f"Tokenizers tried: {', '.join(result.tokenizers)}. --tokenizer adds another.")
        paragraph(
            "The secret or the format may be wrong, or the sample too short or made with greedy decoding."
        )
        return
    click.secho(
        f"The sample carries this key's mark (log10 p = {result.log10_p:.1f} over {result.guesses:,} guesses).",
        bold=True,
    )
    if not result.changed:
        paragraph("The key's settings are right as they stand.")
    cards = {threads: f"{threads} ({card})" for card, threads in CARDS.items()}

    def named(name: str, value: Any) -> str:
        return cards.get(value, str(value)) if name == "cuda_threads" else str(value)

    for name, value in result.settings.items():
        paragraph(f"{name}: {named(name, value)}{' (new)' * (name in result.changed)}")
        if others := result.undecided.get(name):
            paragraph(f"fits as well: {', '.join(named(name, other) for other in others)}", "    ", dim=True)


@command.command()
def fetch() -> None:
    """Download the tokenizers that the published keys still lack."""
    failures = inputs.fetch_catalogue(retry=True)
    for error in failures:
        complain(str(error))
    families = catalogue.families()
    click.echo(f"{len(families) - len(failures)} of the catalogue's {len(families)} tokenizers are at hand.")
    sys.exit(2 if failures else 0)
