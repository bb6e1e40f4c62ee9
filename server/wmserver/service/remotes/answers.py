"""What remotes said of a text, and one report from that and the check on this machine."""

import math
from dataclasses import dataclass, field
from typing import TypeVar

from wmcore.check.reporting import amended
from wmcore.report import KeyResult, NotChecked, RemoteCheck, Report, Span, log10_within
from wmserver.service.remotes.store import Remote

_Tested = TypeVar("_Tested", KeyResult, Span)


@dataclass(frozen=True)
class Answer:
    """Its p-values are the remote's own, not yet corrected for its share of the budget."""

    asked: RemoteCheck | None = None
    keys: list[KeyResult] = field(default_factory=list)
    spans: list[Span] = field(default_factory=list)
    notes: list[NotChecked] = field(default_factory=list)


def unanswered(remote: Remote, why: str, *, sent: bool) -> Answer:
    asked = RemoteCheck(name=remote.name, address=remote.url, state="unanswered" if sent else "unreached")
    return Answer(asked, notes=[_note(remote, why, on_purpose=False)])


def not_asked(remote: Remote, why: str) -> Answer:
    return Answer(notes=[_note(remote, why, on_purpose=True)])


def _note(remote: Remote, why: str, *, on_purpose: bool) -> NotChecked:
    return NotChecked(
        kind="remote" if remote.kind == "shared" else "vendor",
        name=remote.name,
        why=why,
        on_purpose=on_purpose,
    )


def name_at(remote_name: str, key: str) -> str:
    return f"{remote_name}/{key}"


def merged(
    local: Report, local_share: float, answers: list[Answer], server_share: float, false_alarm: float
) -> Report:
    """Each part was checked at its share of `false_alarm`."""
    keys: list[KeyResult] = []
    spans: list[Span] = []

    def take(part: Report | Answer, share: float, known: set[str]) -> None:
        limits = {span.key: log10_within(false_alarm) for span in part.spans}
        keys.extend(_corrected(k, share, limits.get(k.name, 0.0)) for k in part.keys if k.name not in known)
        spans.extend(_corrected(s, share, limits[s.key]) for s in part.spans if s.key not in known)

    take(local, local_share, set())
    # A server has the published keys too, and would report the same passage more coarsely.
    found_here = {key.name for key in keys if key.published} & {span.key for span in spans}
    for answer in answers:
        if answer.asked:
            take(answer, server_share, {name_at(answer.asked.name, name) for name in found_here})
    notes = [note for answer in answers for note in answer.notes]
    asked = [answer.asked for answer in answers if answer.asked]
    return amended(local, keys, spans, notes, false_alarm=false_alarm, remotes=asked)


def _corrected(tested: _Tested, share: float, at_most: float) -> _Tested:
    """`at_most` keeps rounding from lifting what was found just over the rate."""
    return tested.model_copy(update={"log10_p": min(at_most, tested.log10_p - math.log10(share))})
