"""Measures how much evidence survives copying, and whether spans stay on the marked characters."""

import re
import subprocess
from collections.abc import Callable, Iterable
from statistics import mean, quantiles
from typing import NamedTuple
from unittest.mock import patch

from testkit import copies, corpora, pasted
from wmcore import Checker
from wmcore.report import Failure, Report
from wmcore.text.documents import read_bytes
from wmcore.text.prose import Prose
from wmcore.text.readings import readings

# Digits survive every copy, so these show where the passage lies without trusting the map under test.
BEFORE, AFTER = "73190", "73191"


class Copy(NamedTuple):
    label: str
    suffix: str
    make: Callable[[list[str]], list[bytes]]
    needs: str = ""


class Figures(NamedTuple):
    kept: float
    worst_tenth: float
    kept_uncleaned: float
    found: int
    overlap: float
    readings: float


def _as_text(change: Callable[[str], str], encoding: str = "utf-8") -> Callable[[list[str]], list[bytes]]:
    return lambda texts: [change(text).encode(encoding, "replace") for text in texts]


def _all_at_once(text: str) -> str:
    changed = copies.typeset(copies.wrapped(copies.curled(text)))
    return copies.with_cyrillic(copies.with_zero_width_spaces(changed))


def _pasted_from_pdf(texts: list[str]) -> list[bytes]:
    command = ["pdftotext", "-raw", "-", "-"]
    pdfs = copies.printed_by_chromium(texts, "@page { margin: 0 } main { margin: 2cm }")
    return [subprocess.run(command, input=pdf, check=True, capture_output=True).stdout for pdf in pdfs]


def _by_libreoffice(suffix: str, how: str = "") -> Copy:
    label = f"{suffix.upper()} from LibreOffice{how}"
    return Copy(label, suffix, lambda texts: copies.saved_by_libreoffice(texts, suffix), "soffice")


COPIES = [
    Copy("clean", "txt", _as_text(str)),
    Copy("wrapped at 60 columns, CRLF", "txt", _as_text(copies.wrapped)),
    Copy("curly quotes", "txt", _as_text(copies.curled)),
    Copy("ligatures, decomposed accents, non-breaking spaces", "txt", _as_text(copies.typeset)),
    Copy('a zero-width space after each "e"', "txt", _as_text(copies.with_zero_width_spaces)),
    Copy("Cyrillic look-alikes", "txt", _as_text(copies.with_cyrillic)),
    Copy("the five above at once", "txt", _as_text(_all_at_once)),
    Copy("UTF-16", "txt", _as_text(str, "utf-16")),
    Copy("Windows-1252", "txt", _as_text(str, "cp1252")),
    Copy("indented HTML", "html", _as_text(copies.indented_html)),
    Copy("LaTeX", "tex", _as_text(copies.latex)),
    Copy("DOCX, runs broken inside words", "docx", lambda texts: list(map(copies.docx_in_short_runs, texts))),
    Copy("PDF from Chromium", "pdf", copies.printed_by_chromium, "chromium"),
    Copy(
        "PDF from Chromium, two columns",
        "pdf",
        lambda texts: copies.printed_by_chromium(texts, "main { columns: 2; line-height: 2 }"),
        "chromium",
    ),
    Copy(
        "PDF from Chromium, narrow and justified",
        "pdf",
        lambda texts: copies.printed_by_chromium(
            texts, "main { width: 7cm; text-align: justify } p { margin: 0; text-indent: 2em }"
        ),
        "chromium",
    ),
    Copy("text pasted from a PDF", "txt", _pasted_from_pdf, "pdftotext"),
    _by_libreoffice("pdf", ", justified and hyphenated"),
    *map(_by_libreoffice, ("docx", "odt", "rtf")),
]


def _each(make: Callable[[str], bytes | str]) -> Callable[[list[str]], list[bytes]]:
    return lambda texts: [made if isinstance(made := make(text), bytes) else made.encode() for text in texts]


def _pasted_in_libreoffice(suffix: str) -> Copy:
    def make(texts: list[str]) -> list[bytes]:
        return copies.converted_by_libreoffice(list(map(pasted.html_essay, texts)), "html", suffix)

    return Copy(f"{suffix.upper()} from LibreOffice", suffix, make, "soffice")


RENDERINGS = [
    Copy("DOCX as Word stores a paste", "docx", _each(pasted.docx_essay)),
    Copy("DOCX as Google Docs does", "docx", _each(lambda text: pasted.docx_essay(text, app="google"))),
    Copy("HTML", "html", _each(pasted.html_essay)),
    *map(_pasted_in_libreoffice, ("docx", "odt", "rtf", "pdf")),
    Copy("plain text with list markers", "txt", _each(lambda text: pasted.as_plain_text(text, markers=True))),
    Copy("plain text without them", "txt", _each(lambda text: pasted.as_plain_text(text, markers=False))),
]
"""Of a chat answer's Markdown."""


def markdown_answers() -> list[str]:
    symbols = re.compile(r"\*\*|^#|^\s*(?:[-*]|\d+\.) |`", re.MULTILINE)
    return [
        row["text"] for row in corpora.rows("qwen-chat") if row["watermarked"] and symbols.search(row["text"])
    ]


def evidence(reports: Iterable[Report]) -> float:
    return -sum(report.log10_p for report in reports)


def read(suffix: str, data: bytes) -> Prose:
    (document,) = read_bytes(f"copy.{suffix}", data)
    if isinstance(document, Failure):
        raise RuntimeError(document.error)
    return document.prose


def uncleaned(checker: Checker, texts: list[str]) -> list[Report]:
    with patch("wmcore.check.running.readings", lambda prose: [prose]):
        return [checker.check(text) for text in texts]


def _overlap(prose: Prose, report: Report) -> float:
    """Intersection over union of the spans and the marked passage, in characters of the source."""
    truth = set(range(prose.source.index(BEFORE) + len(BEFORE), prose.source.index(AFTER)))
    shown = {at for span in report.spans for at in range(span.start, span.end)}
    return len(truth & shown) / len(truth | shown)


def _in_essays(marked: list[str]) -> list[str]:
    sentences = (re.split(r"(?<=\.) ", text) for text in corpora.texts("human-news"))
    hosts = [(" ".join(each[:8]), " ".join(each[8:16])) for each in sentences if len(each) >= 16]
    return [
        f"{opening} {BEFORE}\n\n{text.strip()}\n\n{AFTER} {close}"
        for text, (opening, close) in zip(marked, hosts, strict=False)
    ]


def measure(copy: Copy, checker: Checker, marked: list[str], reference: list[Report]) -> Figures:
    """`reference` holds the reports on the marked texts as they were written."""
    proses = [read(copy.suffix, data) for data in copy.make(marked + _in_essays(marked[:100]))]
    alone, embedded = proses[: len(marked)], proses[len(marked) :]
    reports = [checker.check(prose) for prose in alone]
    total = evidence(reference)
    pairs = zip(reports, reference, strict=True)
    each = [got.log10_p / was.log10_p for got, was in pairs if was.verdict == "found"]
    plain = uncleaned(checker, [prose.source for prose in alone])
    return Figures(
        kept=evidence(reports) / total,
        worst_tenth=quantiles(each, n=10)[0],
        kept_uncleaned=evidence(plain) / total,
        found=sum(report.verdict == "found" for report in reports),
        overlap=mean(_overlap(prose, checker.check(prose)) for prose in embedded),
        readings=mean(len(readings(prose)) for prose in alone),
    )
