"""Reports, drawn for a terminal."""

import re
import shutil
import textwrap
from collections import Counter

import click

from wmcore import wording
from wmcore.provenance import wording as provenance
from wmcore.report import Failure, Hidden, NotChecked, Report, SignatureState, Span
from wmcore.text.prose import Prose
from wmlens.render.terminal import plain
from wmserver.classroom.counts import Count, Counts

# Never green: finding no mark clears no one.
_COLOURS = {"found": "magenta", "not_found": "blue", "too_short": "yellow", "incomplete": "red"}
SIGNATURE_COLOURS: dict[SignatureState, str] = {"trusted": "cyan", "differs": "red", "broken": "red"}
_EXCERPT = 800
_HIDDEN_SHOWN = 10
_LARGEST_CLASS = 1_000
"""Marked documents. More are a corpus, which is not held in memory to compare its passages."""
_INVISIBLE_RUN = re.compile("[\ufeff\ufe00-\ufe0f\U000e0000-\U000e01ef]{8,}")


def paragraph(text: str, indent: str = "  ", *, dim: bool = False, colour: str | None = None) -> None:
    width = max(40, min(100, shutil.get_terminal_size().columns))
    for line in textwrap.wrap(
        plain(text), width - len(indent), break_long_words=False, break_on_hyphens=False
    ):
        click.echo(indent + click.style(line, dim=dim or None, fg=colour))


def source_name(source: str) -> str:
    return "standard input" if source == "-" else plain(source)


def _title(report: Report) -> str:
    label = click.style(provenance.summary(report), fg=_COLOURS[report.verdict], bold=True)
    return f"{source_name(report.source)}: {label}"


def statement(said: provenance.Statement, colour: str | None = None) -> None:
    paragraph(said.headline, colour=colour)
    for caution in said.cautions:
        paragraph(caution)
    paragraph(said.meaning, dim=True)


def show_hidden(entries: list[Hidden], text: str) -> None:
    for entry in entries[:_HIDDEN_SHOWN]:
        said, line = provenance.hidden(entry), text.count("\n", 0, entry.start) + 1
        place = f"Line {line:,}, characters {entry.start:,} to {entry.end:,}"
        paragraph(f"{place}: {said.headline}", colour="yellow")
    if entries[_HIDDEN_SHOWN:]:
        paragraph(f"And {len(entries) - _HIDDEN_SHOWN:,} more; --json lists them.", colour="yellow")
    if entries:
        paragraph(provenance.HIDDEN_MEANS, dim=True)


def _besides_signature(report: Report) -> list[Hidden]:
    """What is said of the signature covers the characters that carry it."""
    return [entry for entry in report.hidden if entry.kind != "c2pa" or report.signature.carrier != "text"]


def _passages(spans: list[Span], text: str, room: int) -> None:
    line, counted = 1, 0
    for span in spans:
        line, counted = line + text.count("\n", counted, span.start), span.start
        labels = ["thin mark"] * span.thin + ["in quotation marks"] * span.quoted
        place = f"Line {line:,}, characters {span.start:,} to {span.end:,}"
        paragraph(", ".join([place, f"key “{span.key}”", *labels]), dim=True)
        words = _INVISIBLE_RUN.sub("", text[span.start : span.end])
        if len(words) > room:
            words = f"{words[: room * 2 // 3].rsplit(' ', 1)[0]} […] {words[-room // 3 :].split(' ', 1)[-1]}"
        paragraph(words, "  │ ", colour="magenta")


def _with_cure(sentence: str) -> str:
    """The page has a button for this."""
    return sentence + " `wmlens helper install` adds it." * (sentence == wording.NO_HELPER)


def _footnotes(notes: list[NotChecked]) -> None:
    for note in notes:
        paragraph(f"Not checked: {note.name}. {note.why}", dim=True)


def show_alone(report: Report, prose: Prose) -> None:
    said, text = wording.describe(report), prose.source
    click.echo(_title(report))
    paragraph(said.headline)
    if report.spans:
        click.echo()
        _passages(report.spans, text, _EXCERPT)
    click.echo()
    for sentence in (said.meaning, *said.cautions):
        paragraph(_with_cure(sentence))
    paragraph(said.chance, dim=True)
    _footnotes(wording.footnotes(report))
    signature = provenance.signature(report.signature)
    if report.signature.state == "unsigned":
        paragraph(f"{signature.label}: it carries no C2PA signature.", dim=True)
    else:
        click.echo()
        statement(signature, SIGNATURE_COLOURS.get(report.signature.state))
    if hidden := _besides_signature(report):
        click.echo()
        show_hidden(hidden, text)


def _in_a_list(count: Count) -> str:
    return count.label if count.group == "vendor_marked" else count.label.lower()


class Listing:
    """Many documents: a line each as it arrives, and what the verdicts mean once, at the end."""

    def __init__(self) -> None:
        self._counts = Counts()
        self._notes: dict[str, NotChecked] = {}
        self._sentences: dict[str, None] = {}
        self._remotes: dict[str, None] = {}
        self._marked: list[tuple[Prose, Report]] = []
        self._rate = 0.0

    def show(self, result: Report | Failure, prose: Prose) -> None:
        self._counts.add(result)
        if isinstance(result, Failure):
            return
        is_short = result.verdict == "too_short" and not wording.is_all_ignored(result)
        detail = wording.more_needed(result) if is_short else ""
        click.echo(_title(result) + (click.style(f" ({detail})", dim=True) if detail else ""))
        _passages(result.spans, prose.source, _EXCERPT // 4)
        self._provenance(result)
        if result.spans and len(self._marked) < _LARGEST_CLASS:
            self._marked.append((prose, result))
        for note in result.gaps:
            if note.kind == "content":
                paragraph(wording.left_out(note, result), colour="yellow")
        said, apart = wording.describe(result), wording.where_sent(result)
        apart += [wording.left_out(note, result) for note in result.gaps if note.kind == "content"]
        cautions = [caution for caution in said.cautions if caution not in apart]
        self._sentences |= dict.fromkeys([f"{wording.LABELS[result.verdict]}: {said.meaning}", *cautions])
        for remote in result.remotes:
            if remote.state != "unreached":
                self._remotes[f"Texts were sent to “{remote.name}” at {remote.address}."] = None
            if remote.marked:
                self._remotes[f"{remote.vendor} says marked: {wording.VENDOR_MEANS}"] = None
        self._notes |= {note.name: note for note in wording.footnotes(result)}
        self._rate = result.false_alarm

    def _provenance(self, report: Report) -> None:
        if report.signature.state != "unsigned":
            said = provenance.signature(report.signature)
            paragraph(
                " ".join([said.headline, *said.cautions]),
                colour=SIGNATURE_COLOURS.get(report.signature.state),
            )
            self._sentences[f"{said.label}: {said.meaning}"] = None
        if kinds := Counter(provenance.hidden(entry).label for entry in _besides_signature(report)):
            tally = ", ".join(f"{label} ({count:,})" for label, count in kinds.items())
            paragraph(f"Hidden characters: {tally}", colour="yellow")
            self._sentences[f"Hidden characters: {provenance.HIDDEN_MEANS}"] = None

    def _shared_passages(self) -> None:
        """Known only once every document has been read."""
        from wmserver.classroom.overview import overview
        from wmserver.classroom.submission import Submission

        rows = overview([Submission.of(prose, report) for prose, report in self._marked]).rows
        for (_, report), row in zip(self._marked, rows, strict=True):
            for span, others, labels in zip(report.spans, row.shared_with, row.labels, strict=True):
                if others:
                    place = f"{source_name(report.source)}, characters {span.start:,} to {span.end:,}"
                    paragraph(f"{place}: {labels[-1].meaning}", colour="yellow")

    def close(self) -> None:
        if not self._rate:
            return
        tally = ", ".join(f"{_in_a_list(each)}: {each.count:,}" for each in self._counts.listed())
        click.secho(f"\n{wording.count(self._counts.total, 'document')}; {tally}", bold=True)
        paragraph(self._counts.gaps("document"), colour="red")
        if 1 < len(self._marked) < _LARGEST_CLASS:
            self._shared_passages()
        for sentence in self._sentences | self._remotes:
            paragraph(_with_cure(sentence))
        paragraph(wording.class_chance(self._counts.total, self._rate), dim=True)
        _footnotes(list(self._notes.values()))
