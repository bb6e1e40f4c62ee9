"""What is shown in a draft's text: marked passages, hidden characters, its signature and its quotations."""

from dataclasses import dataclass
from typing import Literal

from lsprotocol.types import DiagnosticSeverity

from wmcore import wording
from wmcore.provenance import wording as provenance
from wmlsp import hidden
from wmlsp.draft import Draft
from wmlsp.edits import Stretch
from wmlsp.history import Dismissals
from wmlsp.marks import Mark
from wmlsp.messages import LOW_ENTROPY, NEXT_STEP, Note, plain, who_can_see
from wmlsp.story import Quotation, Story

FindingKind = Literal["marked-passage", "thin-mark", "hidden-characters", "signature", "quotation"]


@dataclass(frozen=True)
class Finding:
    at: Stretch
    kind: FindingKind
    message: str
    """All that many editors show."""
    note: Note
    severity: DiagnosticSeverity = DiagnosticSeverity.Hint

    @property
    def is_mark(self) -> bool:
        return self.kind in ("marked-passage", "thin-mark")


def cautions_for(draft: Draft) -> list[str]:
    return [LOW_ENTROPY] if draft.language.kind == "code" else []


def findings_in(draft: Draft, dismissals: Dismissals) -> list[Finding]:
    findings = [
        _of_mark(mark, part, draft)
        for mark in draft.marks.standing
        for part in dismissals.left_of(draft.text, mark.at)
    ]
    for entry in draft.hidden:
        note = Note.of(provenance.hidden(entry))
        findings.append(Finding(hidden.at(entry), "hidden-characters", plain(note.headline), note))
    if draft.signature.state != "unsigned":
        note = Note.of(provenance.signature(draft.signature))
        findings.append(Finding(Stretch(0, 1), "signature", plain(note.headline), note))
    return findings


def findings_of(story: Story) -> list[Finding]:
    """A comparison that failed is a finding too, or the lack of warnings would pass for true quotations."""
    if story.problem:
        note = Note("Quotations not checked", f"The quotations could not be checked. {story.problem}")
        return [Finding(Stretch(0, 1), "quotation", plain(note.headline), note, DiagnosticSeverity.Warning)]
    return [_of_quotation(quotation, story.unread) for quotation in story.quotations]


def _of_mark(mark: Mark, at: Stretch, draft: Draft) -> Finding:
    """The hover speaks to the writer: who else can find the mark comes first, and the statistics last."""
    words = wording.passage(mark.span, mark.report)
    message = plain(" ".join([words.headline, *wording.forgeable(mark.report, [mark.span.key])]))
    kind: FindingKind = "thin-mark" if mark.span.thin else "marked-passage"
    evidence = " ".join([words.meaning, *words.cautions, *cautions_for(draft), words.chance])
    note = Note(words.label, words.headline, [f"{who_can_see(mark.span, mark.report)} {NEXT_STEP}", evidence])
    return Finding(at, kind, message, note, DiagnosticSeverity.Information)


def _of_quotation(quotation: Quotation, unread: list[str]) -> Finding:
    result = quotation.result
    words = result.wording.quote
    place = [f"Source: {result.source}, {result.wording.place}."] if result.location else []
    doubts = [
        f"{name} was not read in full, and may hold it." for name in unread if result.verdict != "exact"
    ]
    details = [*result.wording.changes, *words.cautions, *place, *doubts]
    is_sound = result.verdict == "exact" and not (result.location and result.location.cut_negation)
    severity = DiagnosticSeverity.Hint if is_sound else DiagnosticSeverity.Warning
    original = [f"The source reads: {result.location.text}"] if result.location and not is_sound else []
    note = Note("Quotation", words.headline, details + original)
    return Finding(quotation.at, "quotation", plain(" ".join([words.headline, *details])), note, severity)
