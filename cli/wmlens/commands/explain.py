import sys

import click

from wmcore import wording
from wmcore.check.explain import Explanation, TokenEvidence, explain
from wmcore.report import DEFAULT_FALSE_ALARM, Report
from wmlens.options import inputs
from wmlens.render.terminal import plain
from wmlens.render.verdicts import paragraph


@click.command("explain")
@click.argument("path", metavar="FILE")
@inputs.key_option
@click.option("--table", is_flag=True, help="List the tokens one to a line, with their numbers.")
@click.option("--json", "as_json", is_flag=True, help="Print one line of JSON for each document.")
def command(path: str, key_files: tuple[str, ...], table: bool, as_json: bool) -> None:
    """Show each token's evidence and the classic figures, under the key with the most evidence."""
    documents = inputs.whole([path])
    checker = inputs.checker_for(key_files, DEFAULT_FALSE_ALARM)
    for document in documents:
        report = checker.check(document.prose, source=document.source)
        trials = [trial for trial in checker.shares if trial.key.name == report.keys[0].name]
        explanation = explain(trials, document.prose)
        if as_json:
            click.echo(explanation.model_dump_json(ensure_ascii=True))
            continue
        # Colour is all that the running text has, and a pipe drops it.
        (_table if table or not sys.stdout.isatty() else _running_text)(explanation.tokens)
        _figures(explanation, report)


def _coloured(text: str, token: TokenEvidence) -> str:
    if not token.counted:
        return click.style(text, dim=True)
    strong = token.nats > 1
    return click.style(text, fg="magenta" if token.nats > 0 else "blue", bold=strong, underline=strong)


def _running_text(tokens: list[TokenEvidence]) -> None:
    for token in tokens:
        visible = "".join(c if c in " \n" else plain(c) or " " for c in token.text)
        click.echo(_coloured(visible, token), nl=False)
    legend = (
        click.style("over 1 nat for the mark", fg="magenta", bold=True, underline=True),
        click.style("for it", fg="magenta"),
        click.style("against it", fg="blue"),
        click.style("a repeat, or no context", dim=True),
    )
    click.echo("\n\n" + " · ".join(legend))


def _table(tokens: list[TokenEvidence]) -> None:
    click.echo(f"{'start':>8} {'id':>7} {'value':>7} {'nats':>7}  token")
    for token in tokens:
        value = "" if token.value is None else f"{token.value:.3g}"
        note = "" if token.counted else "  (no context)" if token.value is None else "  (repeat)"
        row = f"{token.start:>8} {token.id:>7} {value:>7} {token.nats:>+7.2f}  {token.text!r}{note}"
        click.echo(_coloured(row, token))


def _figures(explanation: Explanation, report: Report) -> None:
    guessed = "".join(f", {name} {value}" for name, value in explanation.guessed.items())
    click.secho(f"\n{plain(report.source)}: key “{plain(explanation.key)}”{guessed}", bold=True)
    if explanation.figures:
        click.echo(f"  {'':<24}{'each pivot once':>16}{'with repeats':>16}")
    for name, value in explanation.figures.items():
        shape = ",.0f" if name == "tokens" else ".4f"
        click.echo(f"  {name:<24}{value:>16{shape}}{explanation.figures_with_repeats[name]:>16{shape}}")
    paragraph(
        f"{wording.describe(report).label}: log10 p = {report.log10_p:.2f}, over all keys and passages."
    )
    if explanation.figures:
        paragraph(
            "The figures above are not corrected for that search, nor for the key's own bias.", dim=True
        )
