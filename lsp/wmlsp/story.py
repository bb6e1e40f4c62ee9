"""A draft's quotations, compared with its sources, and compared again when either changes."""

import asyncio
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import chain, count
from pathlib import Path
from typing import TYPE_CHECKING

from wmcore.errors import WmlensError
from wmlsp.draft import Draft
from wmlsp.edits import Edit, Stretch
from wmlsp.stamps import stamp_of
from wmlsp.watcher import cause_of
from wmserver.client import AsyncClient

if TYPE_CHECKING:
    from wmserver.messages.provenance import WordedQuote, WordedStory

_PAUSES = 2
"""A comparison waits this many times as long as the last one took, so large sources never keep a core busy."""
_COMPARISONS = count()


@dataclass(frozen=True)
class Quotation:
    at: Stretch
    """Where it is now, from its first piece to its last."""
    result: "WordedQuote"


class Story:
    def __init__(self, draft: Draft, sources: list[Path], show: Callable[[], None], debounce: float) -> None:
        self.draft, self.sources, self._show, self._debounce = draft, sources, show, debounce
        self.quotations: list[Quotation] = []
        self.unread: list[str] = []
        """The sources that could not be read, or only in part."""
        self.problem: str | None = None
        """Why the last comparison failed, if it did."""
        self.number = next(_COMPARISONS)
        """Changes with the sources, so that an editor can tell that a table which it shows is old."""
        self._compared: object = None
        """The state of the source files when they were last read."""
        self._seconds = 0.0
        self._is_behind = False
        self._task: asyncio.Task[None] | None = None

    def follow_sources(self) -> None:
        if self._compared not in (None, stamp_of(self.sources)):
            self._compared, self.number = None, next(_COMPARISONS)
            self.compare_soon()

    def follow(self, edit: Edit) -> None:
        self.quotations = _moved(self.quotations, edit)
        self.compare_soon()

    def compare_soon(self) -> None:
        self._is_behind = True
        if not self._task or self._task.done():
            self._task = asyncio.create_task(self._catch_up())

    def close(self) -> None:
        if self._task:
            self._task.cancel()

    async def compare(self, *, requested: bool) -> "WordedStory":
        """Only a comparison that the user asked for also looks for marks in the sources, and asks remotes."""
        from wmserver.messages.provenance import WordedStory

        self._compared, text = stamp_of(self.sources), self.draft.text
        kind = "text" if self.draft.language.kind == "code" else self.draft.language.kind
        fields = {"story": text, "kind": kind, "marks": str(requested), "remotes": str(requested)}
        fields["false_alarm"] = str(self.draft.false_alarm)
        with self.draft.following() as edits:
            files = await asyncio.to_thread(_read, self.sources)
            story = WordedStory.model_validate(await AsyncClient().upload("/v1/story/files", fields, files))
        quotations = [Quotation(Stretch(q.pieces[0].start, q.pieces[-1].end), q) for q in story.quotations]
        for edit in edits:
            quotations = _moved(quotations, edit)
        self.quotations, self.problem = quotations, None
        self.unread = [failure.source for failure in story.unread]
        if edits:  # This answer may have overtaken one for the newer text.
            self.compare_soon()
        return story

    async def _catch_up(self) -> None:
        """An edit does not cancel a comparison, or a long one might never end."""
        while self._is_behind:
            await asyncio.sleep(max(self._debounce, _PAUSES * self._seconds))
            self._is_behind, began = False, time.monotonic()
            try:
                await self.compare(requested=False)
            except Exception as error:
                self.quotations, self.problem = [], cause_of(error)
            self._seconds = time.monotonic() - began
            self._show()


def _moved(quotations: list[Quotation], edit: Edit) -> list[Quotation]:
    """Without those that the edit touches, also at their very edges."""
    return [replace(each, at=edit.moved(each.at)) for each in quotations if edit.old.overlap(each.at) < 0]


def _read(sources: list[Path]) -> list[tuple[str, bytes]]:
    """Each source, and the signature that may lie beside it. Files of one name are told apart by their folders."""
    beside = [(path.with_name(f"{path.name}.c2pa"), path.with_suffix(".c2pa")) for path in sources]
    sidecars = [path for path in chain(*beside) if path.is_file()]
    paths = dict.fromkeys([*sources, *sidecars])
    parts = 1 if len({path.name for path in paths}) == len(paths) else 2
    try:
        return [("/".join(path.parts[-parts:]), path.read_bytes()) for path in paths]
    except OSError as error:
        cause = f"The source {error.filename} cannot be read: {error.strerror}"
        raise WmlensError(cause, "Choose the sources again.") from error
