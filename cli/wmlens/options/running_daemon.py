"""Lets a daemon that is running anyway check one document, which saves loading the keys."""

import os
from contextlib import closing, suppress

from wmcore.check.reporting import report_of
from wmcore.errors import WmlensError
from wmcore.report import Report
from wmcore.text.documents import Document
from wmcore.wording import VENDORS
from wmserver.service.messages import Settings, prose_fields
from wmserver.state import read_address

_LONGEST = 200_000
"""Characters. A longer text takes long enough to want a progress bar."""


def checked_by_daemon(document: Document, settings: Settings) -> Report | None:
    """None if no daemon runs that would give the same report as this process. It never starts one."""
    prose = document.prose
    if len(prose.text) > _LONGEST or not (address := read_address()):
        return None
    from wmserver.link import BROKEN, Link

    if not (link := Link.to(address)):
        return None
    with closing(link), suppress(WmlensError, *BROKEN):
        keys = link.call("GET", "/v1/keys")
        without_catalogue = not (keys["catalogue"] or keys["unavailable"])
        if without_catalogue == (os.environ.get("WMLENS_CATALOGUE") == "off") and not link.outdated:
            request = prose_fields(prose) | settings.model_dump(exclude_defaults=True)
            return _of_document(Report.model_validate(link.call("POST", "/v1/check", request)), document)
    return None


def _of_document(report: Report, document: Document) -> Report:
    """The daemon saw the prose alone. Offsets, hidden characters and the signature are those of the file."""
    spans = []
    for span in report.spans:
        start, end = document.prose.to_source(span.start, span.end)
        spans.append(span.model_copy(update={"start": start, "end": end}))
    vendors = {(vendor.name, vendor.why) for vendor in VENDORS}
    notes = [note for note in report.not_checked if (note.name, note.why) not in vendors]
    kept = {name: getattr(report, name) for name in ("false_alarm", "remotes", "helper", "strip", "ignoring")}
    return report_of(
        document.prose, report.keys, spans, notes, source=document.source, id=document.id, **kept
    )
