"""The identity of a result. Whatever shows, saves or signs a result compares this first."""

import hashlib
from collections.abc import Iterable

from wmcore.report import Basis, Report
from wmserver.service.messages import Refusal

_CHECK_AGAIN = "Check again, and look at the new result first."
_PARTS = {"keys": "The keys have", "remotes": "The remotes have", "ignore": "The text to ignore has"}


def digest(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:32]


def stamped(report: Report, basis: Basis, text: str) -> Report:
    """`basis` is that of the settings."""
    of_text = hashlib.sha256(text.encode(errors="replace")).hexdigest()
    return restamped(report.model_copy(update={"basis": basis.model_copy(update={"text": of_text})}))


def restamped(report: Report) -> Report:
    """After its verdict has changed."""
    if not (basis := report.basis):
        return report
    spans = [(span.start, span.end, span.key) for span in report.spans]
    gaps = [(note.kind, note.name) for note in report.gaps]
    vendors = [remote.marked for remote in report.remotes]
    result = digest(basis.keys, basis.remotes, basis.ignore, basis.text, report.verdict, spans, gaps, vendors)
    return report.model_copy(update={"basis": basis.model_copy(update={"result": result})})


def refuse_if_outdated(reports: Iterable[Report], now: Basis) -> None:
    for report in reports:
        if report.preliminary or not report.basis:
            raise Refusal(409, "A result is not that of a full check", _CHECK_AGAIN)
        for name, subject in _PARTS.items():
            if getattr(report.basis, name) != getattr(now, name):
                raise Refusal(409, f"{subject} changed since the check", _CHECK_AGAIN)


def refuse_unless_shown(report: Report, shown: str) -> None:
    """`shown` is the `basis.result` of what the user sees, if the caller gave one."""
    if shown and not (report.basis and report.basis.result == shown):
        raise Refusal(409, "A new check does not give the result that is shown", _CHECK_AGAIN)
