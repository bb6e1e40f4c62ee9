"""Asking a shared server about one text, and putting what it says in a report's terms."""

from pydantic import BaseModel

from wmcore.report import KeyResult, NotChecked, NotCheckedKind, RemoteCheck, Span
from wmcore.text.markdown.restoring import restored
from wmcore.text.prose import Prose
from wmcore.wording import VENDORS
from wmserver.service.messages import prose_fields
from wmserver.service.remotes.answers import Answer, name_at
from wmserver.service.remotes.store import Remote
from wmserver.service.remotes.transport import NONSENSE, Unanswered, call, quoted

_MOST_NAMED = 3


class _Note(BaseModel):
    name: str
    kind: NotCheckedKind | None = None
    """A server of release 0.1.0 gives none."""

    def known_kind(self) -> NotCheckedKind:
        if self.kind:
            return self.kind
        if any(self.name == vendor.name for vendor in VENDORS):
            return "vendor"
        harmless = self.name.startswith(("Published keys", "Further passages")) or self.name.endswith(
            "settings"
        )
        return "settings" if harmless else "key"


class _Reply(BaseModel):
    """The parts of a server's report that are used. The verdict is worked out again here."""

    verdict: str
    false_alarm: float
    keys: list[KeyResult]
    spans: list[Span]
    not_checked: list[_Note]


async def ask_server(remote: Remote, prose: Prose, ignore: str, false_alarm: float) -> Answer:
    fields, settings = prose_fields(prose), {"ignore": ignore, "false_alarm": false_alarm}
    patience = 3 + min(10, len(prose.text) // 10_000)  # Its helper model reads the whole text.
    try:
        report = await call(remote, "/v1/check", fields | settings, _Reply, patience=patience)
    except Unanswered as failure:
        if failure.status != 400 or len(fields) == 1:
            raise
        prose = restored(prose)  # A server of release 0.1.0 takes no styles.
        report = await call(remote, "/v1/check", {"text": prose.text} | settings, _Reply, patience=patience)
    if not _is_sound(report, len(prose.text), false_alarm):
        raise Unanswered(NONSENSE)
    asked = RemoteCheck(name=remote.name, address=remote.url, state="answered")
    return Answer(asked, _keys(remote, report), _spans(remote, report, prose), _notes(remote, report))


def _is_sound(report: _Reply, length: int, false_alarm: float) -> bool:
    """A server that ignored the rate it was given would break the promise."""
    found = {
        key.name for key in report.keys if -1e9 < key.log10_p <= 0 and key.p_value <= false_alarm * 1.001
    }
    return (
        bool(report.keys)
        and report.false_alarm <= false_alarm
        and (report.verdict == "found") == bool(report.spans)
        and all(span.key in found and 0 <= span.start < span.end <= length for span in report.spans)
        and all(-1e9 < tested.log10_p <= 0 for tested in (*report.keys, *report.spans))
    )


def _keys(remote: Remote, report: _Reply) -> list[KeyResult]:
    """The keys that were found; if there is none, the remote counts as one key."""
    found = {span.key for span in report.spans}
    if found:
        return [
            key.model_copy(update={"name": name_at(remote.name, quoted(remote, key.name)), "guessed": {}})
            for key in report.keys
            if key.name in found
        ]
    if not (own := [key for key in report.keys if key.own]):
        return []
    typical = min(own, key=lambda key: (key.published, key.tokens_needed - key.tokens_scored))
    return [typical.model_copy(update={"name": remote.name, "log10_p": 0.0, "guessed": {}})]


def _spans(remote: Remote, report: _Reply, prose: Prose) -> list[Span]:
    spans = []
    for span in report.spans:
        start, end = prose.to_source(span.start, span.end)
        key = name_at(remote.name, quoted(remote, span.key))
        spans.append(span.model_copy(update={"start": start, "end": end, "key": key}))
    return spans


def _notes(remote: Remote, report: _Reply) -> list[NotChecked]:
    def listed(*kinds: NotCheckedKind) -> str:
        names = [quoted(remote, note.name) for note in report.not_checked if note.known_kind() in kinds]
        rest = len(names) - _MOST_NAMED
        return "; ".join(names[:_MOST_NAMED] + [f"and {rest} more"] * (rest > 0))

    notes = []
    if (keys := listed("key")) or report.verdict == "incomplete":
        lacking = (
            f"cannot use these keys: {keys}"
            if any(key.own for key in report.keys)
            else "has no key that works"
        )
        notes.append(NotChecked(kind="remote", name=remote.name, why=f"It {lacking}. Tell its operator."))
    if others := listed("content", "settings", "published"):
        notes.append(
            NotChecked(kind="settings", name=f"{remote.name}, in part", why=f"It left out: {others}.")
        )
    return notes
