"""A draft's state in a few words, for a status bar."""

from dataclasses import replace
from typing import Literal

from wmcore import wording
from wmcore.check.reporting import amended
from wmcore.provenance import wording as provenance
from wmcore.report import Report, Verdict
from wmlsp.draft import Draft
from wmlsp.findings import cautions_for
from wmlsp.history import Dismissals
from wmlsp.messages import CODE_ON_REQUEST, EDITED, KEYS_CHANGED, ON_REQUEST, STRICTER, Note
from wmlsp.watcher import Watcher

State = Verdict | Literal["checking", "unchecked", "outdated", "error"]


def status_of(watcher: Watcher, dismissals: Dismissals) -> tuple[State, Note]:
    draft = watcher.draft
    if watcher.is_checking:
        return "checking", _so_far(draft)
    if watcher.problem:
        return "error", Note("Not checked", watcher.problem)
    if draft.marks.standing:
        note = _with_provenance(_found(draft, dismissals), draft)
        if draft.is_edited and not watcher.is_live:
            return "outdated", Note(f"{note.label}; edited since", EDITED, [note.headline, *note.details])
        return "found", note
    if watcher.failed_request:
        return "error", Note("Not checked", watcher.failed_request)
    if draft.report is None and draft.was_outdated:
        return "outdated", Note("Out of date", KEYS_CHANGED)
    if draft.report is None or draft.marks.doubtful:
        why = CODE_ON_REQUEST if draft.language.kind == "code" else ON_REQUEST
        return "unchecked", _with_provenance(Note("Not checked", why, cautions_for(draft)), draft)
    # What a single check would have reported may fall short of the draft's stricter level.
    report = amended(
        draft.report.model_copy(update={"not_checked": []}), draft.report.keys, [], draft.not_checked
    )
    note = verdict_note(report, draft, *[STRICTER] * watcher.is_live)
    if report.verdict == "not_found" and len(report.keys) > 1:
        _, *of_remotes = note.label.split("; ")
        note = replace(note, label="; ".join([f"None of {len(report.keys):,} keys", *of_remotes]))
    return report.verdict, _with_provenance(note, draft)


def verdict_note(report: Report, draft: Draft, *more: str) -> Note:
    missed = [entry.name for entry in wording.footnotes(report)]
    also = [f"Not checked: {'; '.join(missed)}."] if missed and report.verdict != "found" else []
    return Note.of(wording.describe(report), *cautions_for(draft), *also, *more)


def _so_far(draft: Draft) -> Note:
    if not (report := draft.preliminary):
        return Note("Checking", "Looking for watermarks.")
    verdict = "found" if draft.marks.standing else report.verdict
    # A passage can be enough for a single check, and yet fall short of the draft's stricter level.
    is_absent = verdict == "not_found" or (verdict == "found" and not draft.marks.standing)
    label = "None of your keys" if is_absent else wording.LABELS[verdict]
    return Note(f"{label}; checking other keys", "Your own keys have been checked. The other keys follow.")


def _found(draft: Draft, dismissals: Dismissals) -> Note:
    """Dismissing a passage takes away its highlight, and leaves the verdict as it is."""
    marks = draft.marks.standing
    spans = [mark.span for mark in marks]
    keys = {key.name: key for mark in marks for key in mark.report.keys if key.name == mark.span.key}
    together = {"spans": spans, "keys": [*keys.values()], "log10_p": min(span.log10_p for span in spans)}
    remotes = draft.report.remotes if draft.report and not draft.marks.doubtful else []
    latest = {"remotes": remotes, "not_checked": draft.not_checked}
    note = verdict_note(marks[0].report.model_copy(update=together | latest), draft)
    dismissed = sum(dismissals.left_of(draft.text, mark.at) != [mark.at] for mark in marks)
    return replace(note, label=f"{note.label} ({dismissed} dismissed)") if dismissed else note


def _with_provenance(note: Note, draft: Draft) -> Note:
    labels, details = [note.label], list(note.details)
    if draft.signature.state != "unsigned":
        signature = Note.of(provenance.signature(draft.signature))
        labels.append(signature.label.lower())
        details += signature.paragraphs
    if draft.hidden:
        labels.append("hidden characters")
        details.append(
            f"There are hidden characters in {wording.count(len(draft.hidden), 'place')}. {provenance.HIDDEN_MEANS}"
        )
    return Note("; ".join(labels), note.headline, details)
