"""A class as CSV."""

import csv
import io
import re

from wmcore.report import Failure
from wmcore.wording import vendors_that_found
from wmserver.classroom.overview import Results, Row, overview
from wmserver.classroom.submission import Submission

_COLUMNS = (
    "student",
    "file",
    "verdict",
    "result",
    "keys_found",
    "passages",
    "quoted_passages",
    "shared_passages",
    "hidden_characters",
    "signature",
    "words",
    "keys_checked",
    "not_checked",
    "p_value",
    "log10_p",
    "false_alarm",
    "not_checked_kinds",
    "vendor_says_marked",
    "unshared_words_in_shared_passages",
    "text_ignored",
)
_FORMULA = re.compile(r'(?:^|;)(?=[ "]*[-=+@＝＋－＠])')


def class_csv(results: Results) -> bytes:
    """One row for each result. The byte-order mark is what makes Excel read UTF-8."""
    table = io.StringIO()
    writer = csv.DictWriter(table, _COLUMNS)
    writer.writeheader()
    for result, row in zip(results, overview(results).rows, strict=True):
        cells = {"student": row.student, "file": result.source, **_outcome(result, row)}
        writer.writerow(
            {name: _inert(cell) if isinstance(cell, str) else cell for name, cell in cells.items()}
        )
    return table.getvalue().encode("utf-8-sig", errors="replace")


def _outcome(result: Submission | Failure, row: Row) -> dict[str, object]:
    if isinstance(result, Failure):
        return {"verdict": result.verdict, "result": result.error}
    report = result.report
    return {
        "verdict": report.verdict,
        "result": report.wording.headline,
        "keys_found": ", ".join(dict.fromkeys(span.key for span in report.spans)),
        "passages": len(report.spans),
        "quoted_passages": sum(span.quoted for span in report.spans),
        "shared_passages": sum(map(bool, row.shared_with)),
        "hidden_characters": ", ".join(dict.fromkeys(said.label for said in report.wording.hidden)),
        "signature": report.signature.state,
        "words": report.words,
        "keys_checked": len(report.keys),
        "not_checked": ", ".join(skipped.name for skipped in report.not_checked),
        "p_value": float(f"{report.p_value:.3g}"),
        "log10_p": round(report.log10_p, 2),
        "false_alarm": report.false_alarm,
        "not_checked_kinds": ", ".join(dict.fromkeys(skipped.kind for skipped in report.not_checked)),
        "unshared_words_in_shared_passages": row.own_words,
        "text_ignored": "yes" if report.ignoring else "no",
        "vendor_says_marked": ", ".join(vendors_that_found(report)),
    }


def _inert(text: str) -> str:
    """Text that no spreadsheet takes for a formula, whichever separator it splits the line at."""
    return _FORMULA.sub(r"\g<0>'", " ".join(text.split()))
