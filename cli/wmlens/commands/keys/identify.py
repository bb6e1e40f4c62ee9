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


@click.command("identify")
@click.argument("key")
@click.argument("samples", nargs=-1, required=True, metavar="SAMPLE...")
@click.option("--tokenizer", "more", multiple=True, help="Try this tokenizer too.")
@click.option("--save", is_flag=True, help="Store the completed key, in the place of yours of that name.")
@click.option("--output", type=Path, help="Write the completed key to this new file.")
@click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
@inputs.false_alarm_option
def command(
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
        write_secret(output, result.key.to_json(secret=True))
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
