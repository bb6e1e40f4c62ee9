"""Checking a document against the user's keys, the catalogue and their remotes, in one false-alarm budget."""

import asyncio
from collections.abc import Awaitable, Iterable, Iterator, Sequence
from functools import cached_property, partial
from itertools import islice
from typing import TYPE_CHECKING

from wmcore.check.reporting import amended, report_of
from wmcore.check.running import Progress
from wmcore.check.shared_wording import without_shared_luck
from wmcore.check.threads import in_order
from wmcore.errors import WmlensError
from wmcore.evidence.budget import shares_with_servers
from wmcore.report import Basis, Failure, NotChecked, Report
from wmcore.text.documents import Document
from wmcore.text.limits import refuse_if_too_long
from wmcore.text.prose import Prose
from wmserver.service.background import background_loop
from wmserver.service.basis import digest, restamped, stamped
from wmserver.service.key_watcher import Loaded
from wmserver.service.messages import Refusal, Settings
from wmserver.service.queues import WorkQueues, queue_for
from wmserver.service.remotes import store
from wmserver.service.remotes.answers import merged, not_asked
from wmserver.service.remotes.asking import RemoteAsker
from wmserver.service.remotes.store import Remote

if TYPE_CHECKING:
    from wmcore.provenance.records.making import Recorder

Result = tuple[Document | Failure, Report | Failure]

LARGEST_CLASS = 1_000
"""More documents are a corpus, which is not held in memory to be compared."""


class CheckService:
    def __init__(self, keys: Loaded, queues: WorkQueues, remotes: RemoteAsker | None) -> None:
        """Without `remotes`, the user's remotes are no part of the check, and the report does not name them."""
        self.checker, self._keys, self._queues, self._asker = keys.checker, keys, queues, remotes

    def basis(self, settings: Settings) -> Basis:
        """Of every check that this service makes with these settings."""
        remotes, notes = self._remotes(settings)
        asked = [(remote.name, remote.kind, remote.url, remote.token, remote.authority) for remote in remotes]
        others = [(note.name, note.is_gap) for note in notes]
        return Basis(keys=self._keys.stamp, remotes=digest(asked, others), ignore=digest(settings.ignore))

    def has_keys(self, settings: Settings) -> bool:
        """Counting those that ought to be there and are out of order."""
        remotes, notes = self._remotes(settings)
        return bool(self.checker.shares or self.checker.broken or _servers(remotes)) or any(
            note.is_gap for note in notes
        )

    def require_keys(self, settings: Settings) -> None:
        if not self.has_keys(settings):
            self.checker.require_keys()

    async def check(
        self, document: Document, settings: Settings, on_progress: Progress | None = None
    ) -> Report:
        return await self._stamped(self._check(document, settings, on_progress), document, settings)

    async def _stamped(self, checking: Awaitable[Report], document: Document, settings: Settings) -> Report:
        report = (await checking).model_copy(update={"ignoring": bool(settings.ignore), "id": document.id})
        return stamped(report, self.basis(settings), document.prose.source) if self._keys.stamp else report

    async def _check(self, document: Document, settings: Settings, on_progress: Progress | None) -> Report:
        refuse_if_too_long(document.prose.text)  # Now, not after a wait in the queue of the longest.
        if not self.checker.shares:
            self.require_keys(settings)
        (remotes, notes), rate = self._remotes(settings), settings.false_alarm
        own, first = len(self.checker.keys), self._keys.own_only
        here, each_server = shares_with_servers(own, first or len(self.checker.catalogue), _servers(remotes))
        if first:
            # Each key gets no more than in the full check, so the two together are one test.
            quick = settings.model_copy(update={"quick": True})
            local = await self._check_here(document, quick, rate * own * each_server, on_progress)
            return merged(local, own * each_server, [], 0.0, rate).model_copy(update={"preliminary": True})
        local = await self._check_here(document, settings, rate * here, on_progress)
        if not (remotes and self._asker):
            return amended(local, local.keys, local.spans, notes) if notes else local
        if local.helper == "pending":
            # A full check follows, and the text need not travel twice.
            answers = [not_asked(remote, "It is asked in the full check.") for remote in remotes]
        else:
            answers = await self._asker.ask(remotes, document.prose, settings.ignore, rate * each_server)
        return merged(local, here, answers, each_server, rate)

    async def check_or_incomplete(
        self, document: Document, settings: Settings, on_progress: Progress | None = None
    ) -> Report:
        """For where the text, or a quote's own verdict, is wanted even if no mark can be looked for just now."""
        try:
            return await self.check(document, settings, on_progress)
        except WmlensError as error:
            self.require_keys(settings)
            note = NotChecked(kind="content", name="The document", why=error.sentences)
            if isinstance(error, Refusal):
                note = NotChecked(kind="remote", name="The shared server", why=error.sentences)
            return await self._stamped(
                self._unchecked(document, [note], settings.false_alarm), document, settings
            )

    async def result(
        self, document: Document | Failure, settings: Settings, on_progress: Progress | None = None
    ) -> Report | Failure:
        """For one of many documents, which must not stop the others."""
        if isinstance(document, Failure):
            return document
        try:
            return await self.check_or_incomplete(document, settings, on_progress)
        except WmlensError as error:
            return Failure(source=document.source, id=document.id, error=str(error))

    async def as_a_class(
        self, proses: Sequence[Prose], reports: Sequence[Report], settings: Settings
    ) -> dict[int, Report]:
        """The reports to replace, by their places, because only wording that the class shares tipped them over."""
        loop = asyncio.get_running_loop()

        def recheck(prose: Prose, also_ignore: str, rate: float) -> Report:
            ignore = "\n".join(filter(None, [settings.ignore, also_ignore]))
            own = settings.model_copy(update={"ignore": ignore, "false_alarm": rate})
            checking = self.check_or_incomplete(Document("", prose), own)
            return asyncio.run_coroutine_threadsafe(checking, loop).result()

        replaced = await asyncio.to_thread(without_shared_luck, proses, reports, recheck)
        return {place: restamped(report) for place, report in replaced.items()}

    def check_all(
        self, documents: Iterable[Document | Failure], settings: Settings, on_progress: Progress | None = None
    ) -> Iterator[Result]:
        """For a caller with no event loop: each document with its result, in order.

        The documents are taken `as_a_class`, so from the first mark on, results wait for the last document.
        """
        with background_loop() as start:
            results = in_order(
                lambda document: start(self.result(document, settings, on_progress)), documents
            )
            held: list[Result] = []
            given = 0
            for result in islice(results, LARGEST_CLASS + 1):
                held.append(result)
                if given == len(held) - 1 and result[1].verdict != "found":
                    given += 1
                    yield result
            if given < len(held) <= LARGEST_CLASS:
                held = start(self._reconsidered(held, settings)).result()
            yield from held[given:]
            yield from results

    async def _reconsidered(self, results: list[Result], settings: Settings) -> list[Result]:
        checked = [
            (place, document.prose, report)
            for place, (document, report) in enumerate(results)
            if isinstance(document, Document) and isinstance(report, Report)
        ]
        places, proses, reports = zip(*checked, strict=True)
        new = {places[n]: report for n, report in (await self.as_a_class(proses, reports, settings)).items()}
        return [(document, new.get(place, result)) for place, (document, result) in enumerate(results)]

    def recorder(self, settings: Settings) -> "Recorder":
        from wmcore.provenance.records.making import Recorder

        return Recorder(self.checker.keys + self.checker.catalogue, ignore=settings.ignore)

    async def _check_here(
        self, document: Document, settings: Settings, false_alarm: float, on_progress: Progress | None
    ) -> Report:
        """The helper model works in a queue of its own, so that quick checks never wait behind it."""
        if not self.checker.shares:
            return await self._unchecked(document, self.checker.not_checked, settings.false_alarm)

        def check(progress: Progress, quick: bool) -> Report:
            return self.checker.check(
                document.prose,
                source=document.source,
                ignore=settings.ignore,
                false_alarm=false_alarm,
                quick=quick,
                thorough=settings.thorough,
                progress=progress,
            )

        queue = queue_for(len(document.prose.text) + len(settings.ignore))
        report = await self._queues.run(queue, partial(check, quick=True), on_progress)
        if report.helper == "pending" and not settings.quick:
            return await self._queues.run("slow", partial(check, quick=False), on_progress)
        return report

    async def _unchecked(self, document: Document, notes: list[NotChecked], false_alarm: float) -> Report:
        """All that needs no key."""
        return await self._queues.run(
            queue_for(len(document.prose.text)),
            lambda _: report_of(
                document.prose, [], [], notes, source=document.source, false_alarm=false_alarm
            ),
        )

    @cached_property
    def _stored_remotes(self) -> list[Remote] | WmlensError:
        """Read once, so that a remote which is added in the middle of a class gets none of it unannounced."""
        try:
            return store.load() if self._asker else []
        except WmlensError as error:
            return error

    def _remotes(self, settings: Settings) -> tuple[list[Remote], list[NotChecked]]:
        """Those to ask, and notes on the others."""
        if isinstance(remotes := self._stored_remotes, WmlensError):
            why, unasked = remotes.sentences, not settings.remotes
            return [], [NotChecked(kind="remote", name="Your remotes", why=why, on_purpose=unasked)]
        if settings.remotes:
            return remotes, []
        why = "It was not asked. Text is sent to a remote only on an explicit check."
        return [], [note for remote in remotes for note in not_asked(remote, why).notes]


def _servers(remotes: list[Remote]) -> int:
    return sum(remote.kind == "shared" for remote in remotes)
