"""One open document, in the protocol's terms."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

from lsprotocol import types

from wmlsp.draft import Draft
from wmlsp.edits import Stretch
from wmlsp.findings import Finding, findings_in
from wmlsp.history import Dismissals, History, StoredHistory
from wmlsp.languages import Language
from wmlsp.positions import Lines
from wmlsp.settings import Settings
from wmlsp.status import status_of
from wmlsp.watcher import Watcher

_LONGEST_LIVE = 1_000_000
"""Characters. A longer file, which is likely a log, is checked only on request."""
_MANY_CHANGES = 50


class Buffer:
    def __init__(
        self,
        item: types.TextDocumentItem,
        encoding: str,
        settings: Settings,
        show: Callable[["Buffer"], None],
    ) -> None:
        self.uri, self.version, self._language_id = item.uri, item.version, item.language_id
        self._encoding = encoding
        self.lines = Lines(item.text, encoding)
        self.dismissals = Dismissals(item.uri)
        language = Language.of(item.language_id, item.uri)
        is_live = language.is_live and settings.check_as_you_type and len(item.text) <= _LONGEST_LIVE
        # Every commit message is written in the same file.
        history = StoredHistory(item.uri, item.text) if is_live and not language.is_commit else History()
        self.draft = Draft(item.text, language, history, settings.false_alarm)
        self.watcher = Watcher(
            self.draft, lambda: show(self), is_live=is_live, debounce=settings.debounce_ms / 1000
        )

    def change(self, version: int, changes: Sequence[types.TextDocumentContentChangeEvent]) -> bool:
        """Whether this put in doubt something that is shown."""
        shown = self._count()
        text, one_by_one = self.draft.text, len(changes) <= _MANY_CHANGES
        for change, following in zip(changes, [*changes[1:], None], strict=False):
            old = self.lines.stretch(at) if (at := _range(change)) else Stretch(0, len(text))
            text = text[: old.start] + change.text + text[old.end :]
            if one_by_one:
                self.draft.edit(old, change.text)
            # "Replace all" works backwards, and the lines before a change are as they were.
            if not (at and (then := _range(following)) and then.end <= at.start):
                self.lines = Lines(text, self._encoding)
        if not one_by_one:
            self.draft.edit(Stretch(0, len(self.draft.text)), text)
        self.version = version
        self.watcher.edited()
        return self._count() < shown

    def close(self) -> types.TextDocumentItem:
        """Gives what would open it again."""
        self.watcher.close()
        with suppress(OSError):  # The check of the whole text has reported that already.
            self.draft.history.save(self.draft.text)
        return types.TextDocumentItem(self.uri, self._language_id, self.version, self.draft.text)

    def findings(self, within: types.Range | None = None) -> list[Finding]:
        findings = findings_in(self.draft, self.dismissals)
        stretch = within and self.lines.stretch(within)
        return [finding for finding in findings if not stretch or finding.at.overlap(stretch) >= 0]

    def diagnostic(self, finding: Finding) -> types.Diagnostic:
        severity = types.DiagnosticSeverity.Information if finding.is_mark else types.DiagnosticSeverity.Hint
        return types.Diagnostic(
            self.lines.range(finding.at),
            finding.message,
            severity,
            code=finding.kind,
            source="Watermark Lens",
        )

    def status(self, findings: list[Finding]) -> dict[str, Any]:
        state, note = status_of(self.watcher, self.dismissals)
        highlights = [
            {"range": self.lines.range(finding.at), "kind": finding.kind, "label": finding.note.label}
            for finding in findings
        ]
        return {
            "uri": self.uri,
            "version": self.version,
            "state": state,
            "label": note.label,
            "details": note.paragraphs,
            "highlights": highlights,
        }

    def _count(self) -> int:
        draft = self.draft
        return len(draft.marks.standing) + len(draft.hidden) + (draft.signature.state != "unsigned")


def _range(change: types.TextDocumentContentChangeEvent | None) -> types.Range | None:
    return change.range if isinstance(change, types.TextDocumentContentChangePartial) else None
