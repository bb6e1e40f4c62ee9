import json
import sys
from pathlib import Path
from typing import Any

import click

from wmcore.check.identify import Identification, identify
from wmcore.check.keyring import store_key
from wmcore.keys import store
from wmcore.keys.key import Key
from wmcore.rng.torch_cuda import CARDS
from wmcore.text.tokens.locating import locate_tokenizer
from wmlens.options import inputs
from wmlens.options.key_options import write_secret
from wmlens.render.progress import progress
from wmlens.render.verdicts import paragraph

_MOST_SHOWN = 6


@click.command("identify")
@click.argument("key")
@click.argument("samples", nargs=-1, required=True, metavar="SAMPLE...")
@click.option("--tokenizer", "more", multiple=True, help="Try this tokenizer too.")
@click.option("--save", is_flag=True, help="Store the completed key, in the place of yours of that name.")
@click.option("--output", type=Path, help="Write the completed key to this new file.")
@click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
@click.option("--no-helper", is_flag=True, help="Do not use the helper model.")
@inputs.false_alarm_option
def command(
    key: str,
    samples: tuple[str, ...],
    more: tuple[str, ...],
    save: bool,
    output: Path | None,
    as_json: bool,
    no_helper: bool,
    false_alarm: float,
) -> None:
    """Find the settings under which KEY, a file or a stored key's name, made some marked text.

    Exits with 1 if the sample shows no mark, or too faint a one to be sure.
    """
    is_file = Path(key).exists() or key.endswith(".json")
    known = Key.load(key) if is_file else store.get(key)
    texts = [document.prose for document in inputs.whole(samples)]
    inputs.fetch_catalogue(retry=False)
    with progress("Trying settings") as bar:
        names = [locate_tokenizer(name, Path()) for name in more]
        result = identify(
            known,
            texts,
            more_tokenizers=names,
            false_alarm=false_alarm,
            helper=not no_helper,
            progress=bar.update,
        )
    if as_json:
        shown = {name: value for name, value in vars(result).items() if name != "key"}
        click.echo(json.dumps({"found": result.key is not None, **shown}))
    else:
        _describe(result)
    if result.key is None:
        sys.exit(1)
    if output:
        write_secret(output, result.key.to_json(secret=True))
    if save:
        store_key(result.key, replace=not is_file)
    if result.changed and not (save or output or as_json):
        paragraph("Nothing was changed: --save or --output FILE keeps these settings.", dim=True)


def _describe(result: Identification) -> None:
    figures = f"log10 p = {result.log10_p:.1f} over {result.guesses:,} guesses"
    if result.key:
        click.secho(f"The sample carries this key's mark ({figures}).", bold=True)
    elif result.faint:
        click.secho(f"The sample shows this key's mark only faintly ({figures}).", bold=True)
    else:
        click.secho(
            f"The sample shows no mark of this key under any of {result.guesses:,} guesses.", bold=True
        )
        paragraph(f"Tokenizers tried: {', '.join(result.tokenizers)}. --tokenizer adds another.")
    if result.advice:
        paragraph(result.advice)
    if result.key and not result.changed:
        paragraph("The key's settings are right as they stand.")
    cards = {threads: f"{threads} ({card})" for card, threads in CARDS.items()}

    def named(name: str, value: Any) -> str:
        return cards.get(value, str(value)) if name == "cuda_threads" else str(value)

    for name, value in result.settings.items():
        paragraph(f"{name}: {named(name, value)}{' (new)' * (name in result.changed)}")
        if others := result.undecided.get(name):
            listed = ", ".join(named(name, other) for other in others[:_MOST_SHOWN])
            more = f", and {len(others) - _MOST_SHOWN} more" * (len(others) > _MOST_SHOWN)
            paragraph(f"fits as well: {listed}{more}", "    ", dim=True)
