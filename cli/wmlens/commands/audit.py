import shutil
import sys
from collections.abc import Callable
from pathlib import Path

import click

from wmcore.home import cache_dir
from wmlens.options import files, inputs, lab_options
from wmlens.options.needs_lab import require_lab
from wmlens.render.progress import Bar, progress
from wmlens.render.terminal import plain
from wmlens.render.verdicts import paragraph


@click.command("audit")
@lab_options.key
@lab_options.model
@click.option("--quick", is_flag=True, help="Few texts and settings: minutes, with a small model.")
@click.option(
    "--texts", type=click.IntRange(2), help="For each setting of each attack.  [default: 40; quick: 4]"
)
@click.option("--output", type=Path, help="The HTML report.  [default: audit.html, or the next free name]")
@files.replace_option
@click.option("--json", "as_json", is_flag=True, help="Print the figures as JSON.")
@lab_options.temperature
@lab_options.top_k
@lab_options.top_p
@click.option("--paraphraser", metavar="NAME", help="A sequence-to-sequence model.  [default: flan-t5-base]")
@click.option("--judge", metavar="NAME", help="The model that measures perplexity.  [default: gpt2]")
@inputs.false_alarm_option
def command(
    key_name: str,
    model: str,
    quick: bool,
    texts: int | None,
    output: Path | None,
    replace: bool,
    as_json: bool,
    temperature: float,
    top_k: int,
    top_p: float,
    paraphraser: str | None,
    judge: str | None,
    false_alarm: float,
) -> None:
    """Try the published attacks on text that MODEL writes with a key, and report what the mark survives.

    It reads no text of yours and prints none. If it is interrupted, the same command resumes it.
    """
    require_lab("an audit")
    key, output = lab_options.load_key(key_name), output or _free_name()
    place = files.claim(output, replace=replace)

    from wmlab.audit import page, plan, results, running
    from wmlab.audit.work import name_for
    from wmlab.marking import Sampling

    texts = texts or (plan.QUICK_TEXTS if quick else plan.FULL_TEXTS)
    sampling = Sampling(temperature, top_k, top_p)
    asked = plan.Plan(model, texts, quick, sampling, false_alarm, paraphraser or plan.PARAPHRASER, judge)
    work = cache_dir() / "audits" / name_for(key.format, key.params, asked)
    if work.is_dir():
        click.echo("Resuming the audit that was interrupted.", err=True)
    with progress("Loading the model") as bar:
        audit = running.audit(key, asked, work, _shown_on(bar))
    place.write(page.page(audit).encode())
    shutil.rmtree(work)
    if as_json:
        click.echo(audit.model_dump_json(ensure_ascii=True))
    else:
        for name, result in ({"baseline": audit.baseline} | audit.attacks).items():
            click.secho(page.TITLES[name], bold=True)
            applies = isinstance(result, results.Figures)
            paragraph(
                result.advice if isinstance(result, results.Figures) else result.not_applicable,
                dim=not applies,
            )
    click.echo(f"The report is in {plain(str(output))}.", err=as_json)


def _free_name() -> Path:
    names = (Path(f"audit-{n}.html" if n > 1 else "audit.html") for n in range(1, sys.maxsize))
    return next(name for name in names if not name.exists())


def _shown_on(bar: Bar) -> Callable[[float, str], None]:
    """Where there is no terminal to draw a bar on, each stage gets a line."""
    said: set[str] = set()

    def show(done: float, doing: str) -> None:
        bar.update(done, doing)
        if doing not in said and not sys.stderr.isatty():
            said.add(doing)
            click.echo(f"{doing} ({done:.0%} done)", err=True)

    return show
