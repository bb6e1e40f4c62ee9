"""What is shown in a draft's text: marked passages, hidden characters and its signature."""

from dataclasses import dataclass
from typing import Literal

from wmcore import wording
from wmcore.provenance import wording as provenance
from wmlsp import hidden
from wmlsp.draft import Draft
from wmlsp.edits import Stretch
from wmlsp.history import Dismissals
from wmlsp.marks import Mark
from wmlsp.messages import LOW_ENTROPY, Note, plain

FindingKind = Literal["marked-passage", "thin-mark", "hidden-characters", "signature"]


@dataclass(frozen=True)
class Finding:
    at: Stretch
    kind: FindingKind
    message: str
    """All that many editors show."""
    note: Note

    @property
    def is_mark(self) -> bool:
        return self.kind in ("marked-passage", "thin-mark")


def cautions_for(draft: Draft) -> list[str]:
    return [LOW_ENTROPY] if draft.language.kind == "code" else []


def findings_in(draft: Draft, dismissals: Dismissals) -> list[Finding]:
    findings = [_of_mark(mark, draft) for mark in draft.marks.standing if not dismissals.cover(mark.print)]
    for entry in draft.hidden:
        note = Note.of(provenance.hidden(entry))
        findings.append(Finding(hidden.at(entry), "hidden-characters", plain(note.headline), note))
    if draft.signature.state != "unsigned":
        note = Note.of(provenance.signature(draft.signature))
        findings.append(Finding(Stretch(0, 1), "signature", plain(note.headline), note))
    return findings


def _of_mark(mark: Mark, draft: Draft) -> Finding:
    words = wording.passage(mark.span, mark.report)
    message = plain(" ".join([words.headline, *wording.forgeable(mark.report, [mark.span.key])]))
    kind: FindingKind = "thin-mark" if mark.span.thin else "marked-passage"
    return Finding(mark.at, kind, message, Note.of(words, *cautions_for(draft)))
