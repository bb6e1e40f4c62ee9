"""One open document, in the protocol's terms."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from lsprotocol import types

from wmlsp.draft import Draft
from wmlsp.edits import Stretch
from wmlsp.findings import Finding, findings_in, findings_of
from wmlsp.history import Dismissals, History, StoredHistory
from wmlsp.languages import Language, is_unsaved
from wmlsp.positions import Lines
from wmlsp.settings import Settings
from wmlsp.status import status_of
from wmlsp.story import Story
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
        self.uri, self.version = item.uri, item.version
        self._encoding, self._show = encoding, lambda: show(self)
        self.lines = Lines(item.text, encoding)
        self.language = Language.of(item.language_id, item.uri)
        # Every commit message is written in the same file.
        self._has_own_name = not (self.language.is_commit or is_unsaved(item.uri))
        self.dismissals = Dismissals(item.uri if self._has_own_name else None)
        self.story: Story | None = None
        self._begin(item.text, settings)

    def _begin(self, text: str, settings: Settings) -> None:
        is_live = self.language.is_live and settings.check_as_you_type and len(text) <= _LONGEST_LIVE
        history = StoredHistory(self.uri, text) if is_live and self._has_own_name else History()
        self._debounce = settings.debounce_ms / 1000
        self.draft = Draft(text, self.language, history, settings.false_alarm)
        self.watcher = Watcher(self.draft, self._show, is_live=is_live, debounce=self._debounce)

    def configure(self, settings: Settings) -> None:
        self.close()
        self._begin(self.draft.text, settings)
        if self.story:
            self.compare_with(self.story.sources).compare_soon()

    def compare_with(self, sources: list[Path]) -> Story:
        self.stop_comparing()
        self.story = Story(self.draft, sources, self._show, self._debounce)
        return self.story

    def stop_comparing(self) -> None:
        if self.story:
            self.story.close()
        self.story = None

    def continues(self, closed: "Buffer") -> bool:
        """Whether this is an unsaved buffer that an editor has opened anew, to save it or change its language."""
        is_other_form = self._has_own_name or (self.uri == closed.uri and self.language != closed.language)
        return (
            is_unsaved(closed.uri) and is_other_form and self.draft.text.split() == closed.draft.text.split()
        )

    def change(self, version: int, changes: Sequence[types.TextDocumentContentChangeEvent]) -> bool:
        """Whether this put in doubt something that is shown."""
        shown = self._count()
        text, one_by_one = self.draft.text, len(changes) <= _MANY_CHANGES
        for change, following in zip(changes, [*changes[1:], None], strict=False):
            old = self.lines.stretch(at) if (at := _range(change)) else Stretch(0, len(text))
            text = text[: old.start] + change.text + text[old.end :]
            if one_by_one:
                self._edit(old, change.text)
            # "Replace all" works backwards, and the lines before a change are as they were.
            if not (at and (then := _range(following)) and then.end <= at.start):
                self.lines = Lines(text, self._encoding)
        if not one_by_one:
            self._edit(Stretch(0, len(self.draft.text)), text)
        self.version = version
        self.watcher.edited()
        return self._count() < shown

    def close(self) -> None:
        self.watcher.close()
        if self.story:
            self.story.close()
        with suppress(OSError):  # The check of the whole text has reported that already.
            self.draft.history.save(self.draft.text)

    def findings(self, within: types.Range | None = None) -> list[Finding]:
        findings = findings_in(self.draft, self.dismissals) + (findings_of(self.story) if self.story else [])
        stretch = within and self.lines.stretch(within)
        return [finding for finding in findings if not stretch or finding.at.overlap(stretch) >= 0]

    def diagnostic(self, finding: Finding) -> types.Diagnostic:
        return types.Diagnostic(
            self.lines.range(finding.at),
            finding.message,
            finding.severity,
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
            "generation": self.draft.generation,
            "comparison": self.story.number if self.story else None,
            "state": state,
            "label": note.label,
            "details": note.paragraphs,
            "highlights": highlights,
        }

    def _edit(self, stretch: Stretch, new: str) -> None:
        if (edit := self.draft.edit(stretch, new)) and self.story:
            self.story.follow(edit)

    def _count(self) -> int:
        draft, quotations = self.draft, len(self.story.quotations) if self.story else 0
        return (
            len(draft.marks.standing) + len(draft.hidden) + (draft.signature.state != "unsigned") + quotations
        )


def _range(change: types.TextDocumentContentChangeEvent | None) -> types.Range | None:
    return change.range if isinstance(change, types.TextDocumentContentChangePartial) else None
