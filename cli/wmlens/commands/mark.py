import sys
from functools import partial

import click

from wmlens.options import lab_options
from wmlens.options.needs_lab import require_lab
from wmlens.render.progress import progress
from wmlens.render.terminal import complain, plain

_TRIES = 3
"""A model can fall into repeating itself, which leaves little to find in a text that is long enough."""


@click.command("mark")
@click.argument("prompt")
@lab_options.key
@lab_options.model
@click.option("--tokens", type=click.IntRange(1), default=300, show_default=True, help="How many to write.")
@click.option("--may-stop", is_flag=True, help="Let the model end the text sooner.")
@lab_options.temperature
@lab_options.top_k
@lab_options.top_p
@click.option("--seed", type=click.IntRange(0), help="Makes the text repeatable.")
@click.option("--sign", is_flag=True, help="Sign the exact wording with your identity (`wmlens identity`).")
def command(
    prompt: str,
    key_name: str,
    model: str,
    tokens: int,
    may_stop: bool,
    temperature: float,
    top_k: int,
    top_p: float,
    seed: int | None,
    sign: bool,
) -> None:
    """Have a language model write marked text. A PROMPT of - is read from standard input."""
    from wmcore.checker import Checker
    from wmcore.provenance.signing import sign_text
    from wmcore.provenance.wording import SELECTORS

    require_lab("marking text")
    key = lab_options.load_key(key_name)
    key.require_active()
    checker = Checker([key], helper=False)
    if sign:
        sign_text("A trial, so that a missing identity or library shows before the model has written.")
        click.echo(SELECTORS, err=True)
    prompt = sys.stdin.read() if prompt == "-" else prompt

    from wmlab import marking, models

    write = partial(
        marking.mark,
        key,
        *models.load(model),
        prompt,
        tokens=tokens,
        may_stop=may_stop,
        sampling=marking.Sampling(temperature, top_k, top_p),
    )
    for attempt in range(_TRIES):
        with progress("Writing") as bar:
            text = write(seed=None if seed is None else seed * _TRIES + attempt, progress=bar.update)
        report = checker.check(text)
        if report.verdict == "found" or may_stop or tokens < 2 * report.keys[0].tokens_needed:
            break
    if sys.stdout.isatty():
        text = "\n".join(map(plain, text.split("\n")))
    # Bytes, so that no line end is translated, and nothing follows a signature.
    click.echo((sign_text(text + "\n", by_model=True) if sign else text + "\n").encode(), nl=False)
    if report.verdict != "found":
        complain("this text's mark is too weak to be found. Ask for more --tokens, or raise --temperature.")
