"""`wmlens keys test`: whether a chatbot marks its answers."""

import asyncio
import json
import os
import sys
from dataclasses import asdict

import click

from wmlens.options.lab_options import load_key
from wmlens.render.progress import progress
from wmlens.render.terminal import plain


@click.command("test", context_settings={"show_default": True})
@click.argument("key_name", metavar="KEY")
@click.argument("url")
@click.option("--model", metavar="NAME", help="By default, the first that the server lists.")
@click.option("--temperature", type=click.FloatRange(0, 2), help="By default, the server's own.")
@click.option("--questions", type=click.IntRange(1, 12), default=4, help="How many to ask.")
@click.option(
    "--tokens", type=click.IntRange(1), default=600, help="The most in an answer, with any thinking."
)
@click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
def command(
    key_name: str,
    url: str,
    model: str | None,
    temperature: float | None,
    questions: int,
    tokens: int,
    as_json: bool,
) -> None:
    """Ask a chatbot a few questions, and say whether its answers carry KEY's mark.

    URL is any server with OpenAI's chat API. Its API key is read from WMLENS_GATEWAY_KEY. The exit status is 0 if the
    mark is found, 1 if it is not, and 2 if the test could not tell.
    """
    from wmcore.checker import Checker
    from wmserver.gateway.survey import ask, survey

    key = load_key(key_name)
    checker = Checker([key])
    fields = {"model": model, "max_tokens": tokens} | (
        {} if temperature is None else {"temperature": temperature}
    )
    with progress("Asking") as bar:
        answers = asyncio.run(
            ask(url, os.environ.get("WMLENS_GATEWAY_KEY", ""), fields, questions, bar.update)
        )
    result = survey(checker, answers)
    heat = "the server's own temperature" if temperature is None else f"temperature {temperature:g}"
    mark, seen = f"the mark of {plain(key.name)}", f"{result.answers} answers ({result.words:,} words)"
    if as_json:
        click.echo(json.dumps(asdict(result)))
    elif result.verdict == "found":
        click.echo(f"Marked: {mark} is in its {seen}, and was found in {result.answers_found} of them alone.")
        click.echo(
            f"At {heat}, a passage needs about {result.words_needed} words to be found, and more in an essay."
        )
    elif result.verdict == "not_found":
        click.echo(f"No mark found: {mark} is not in its {seen} at {heat}.")
        click.echo("The server may use another key or none, or too low a temperature.")
    else:
        click.echo(f"Too little text to tell: {seen}. Raise --questions or --tokens.")
    sys.exit({"found": 0, "not_found": 1}.get(result.verdict, 2))
