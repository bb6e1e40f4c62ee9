"""The report to print or save: one self-contained HTML file, with one page for each document.

A page is fit to show its student. It names nobody else, and says what the result does not mean.
"""

import base64
import hashlib
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined, Template
from markupsafe import Markup

from wmcore import wording
from wmcore.report import Report, Span
from wmserver.classroom.overview import SHARED_MEANS, Results, Row, overview
from wmserver.classroom.submission import Submission
from wmserver.service.messages import Request, Text
from wmserver.service.worded import Label
from wmserver.version import own_version

_HERE = Path(__file__).parent
# What keeps a report on one page.
_EXCERPT_CHARACTERS = (1_100, 420, 190)
"""Of each passage, when one, two or three are shown."""
_MOST_NAMES = 3
_OPENING_WORDS = 15


@dataclass(frozen=True)
class _Passage:
    number: int
    excerpt: str
    words: int
    labels: list[Label]
    is_own_part: bool
    """The excerpt leaves out the words that other students have too."""


class Origin(Request):
    part: Text
    """What was checked, such as "Your selection"."""
    address: Text = ""


def printable_report(
    results: Results, *, only: int | None = None, ignored: bool = False, origin: Origin | None = None
) -> str:
    """`only` is the index of the one result to print; `ignored`, whether the checks left any text out."""
    whole = overview(results)
    pages = [
        {"student": row.student, "source": result.source}
        | (
            _findings(result, row)
            if isinstance(result, Submission)
            else {"report": None, "error": result.error}
        )
        for at, (result, row) in enumerate(zip(results, whole.rows, strict=True))
        if only in (None, at)
    ]
    now = datetime.now().astimezone()
    return _template().render(
        pages=pages,
        class_chance=whole.chance,
        ignored=ignored,
        origin=origin,
        shared_means=SHARED_MEANS,
        date=f"{now.day} {now:%B %Y, %H:%M %Z}",
        version=own_version(),
        style=Markup(_style()),
        style_hash=style_hash(),
        secret_keys=wording.SECRET_KEYS,
    )


@cache
def style_hash() -> str:
    """What a Content-Security-Policy must allow for the report to keep its looks."""
    return f"sha256-{base64.b64encode(hashlib.sha256(_style().encode()).digest()).decode()}"


@cache
def _style() -> str:
    return (_HERE / "printable.css").read_text(encoding="utf-8")


@cache
def _template() -> Template:
    environment = Environment(
        loader=FileSystemLoader(_HERE),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"counted": wording.count, "shortened": _shortened}
    return environment.get_template("printable.html")


def _findings(submission: Submission, row: Row) -> dict[str, object]:
    report, text = submission.report, submission.text
    strongest = sorted(range(len(report.spans)), key=lambda at: report.spans[at].log10_p)
    del strongest[len(_EXCERPT_CHARACTERS) :]

    def passage(at: int, span: Span) -> _Passage:
        words = text[span.start : span.end].split()
        shown = " […] ".join(text[start:end] for start, end in row.own[at]).split() or words
        excerpt = _shortened(" ".join(shown), _EXCERPT_CHARACTERS[len(strongest) - 1])
        return _Passage(at + 1, excerpt, len(words), row.labels[at], bool(row.own[at]))

    length = max(1, len(text))
    return {
        "report": report,
        "passages": [passage(at, report.spans[at]) for at in sorted(strongest)],
        "places": [
            (100 * span.start / length, 100 * (span.end - span.start) / length) for span in report.spans
        ],
        "opening": " ".join(text.split(maxsplit=_OPENING_WORDS)[:_OPENING_WORDS])[:120],
        "checked": _checked(report),
        "not_checked": _not_checked(report),
        "fingerprint": hashlib.sha256(text.encode(errors="replace")).hexdigest(),
    }


def _shortened(text: str, most: int) -> str:
    """The beginning and the end, by which a passage can be found in the essay."""
    if len(text) <= most:
        return text
    head, tail = text[: most * 2 // 3], text[-most // 3 :]
    return f"{head.rsplit(' ', 1)[0]} […] {tail.split(' ', 1)[-1]}"


def _checked(report: Report) -> str:
    private = [f"“{_shortened(key.name, 40)}”" for key in report.keys if not key.published]
    published = len(report.keys) - len(private)
    named = private if len(private) <= 2 else [wording.count(len(private), "private key")]
    return " and ".join(named + [wording.count(published, "published key")] * bool(published)) or "no key"


def _not_checked(report: Report) -> list[str]:
    names = [_shortened(note.name, 60) for note in wording.footnotes(report)]
    rest = len(names) - _MOST_NAMES
    return names[:_MOST_NAMES] + [f"and {rest} more"] * (rest > 0)
