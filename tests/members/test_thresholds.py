"""What is kept back for a server or for the catalogue moves the threshold, and not only the p-value shown."""

import asyncio

import pytest

from testkit.classroom import PASSAGE
from tests.members.servers import standing_in
from wmcore import Prose
from wmcore.text.documents import Document
from wmserver.service.checks import CheckService
from wmserver.service.key_watcher import Loaded
from wmserver.service.messages import Settings
from wmserver.service.queues import WorkQueues
from wmserver.service.remotes import store
from wmserver.service.remotes.asking import RemoteAsker
from wmserver.service.remotes.store import Remote

FAINT = " ".join(PASSAGE.split()[:50])


@pytest.mark.parametrize(
    ("own_only", "servers", "share"), [(True, 0, 0.9), (False, 1, 0.5), (True, 1, 0.45), (False, 3, 0.25)]
)
def test_an_own_key_is_found_only_within_its_share(checker, monkeypatch, own_only, servers, share):
    needed = checker.check(FAINT).p_value / share

    def is_found(rate):
        service = CheckService(Loaded(checker, own_only=own_only), WorkQueues(), RemoteAsker())
        checking = service.check(Document("", Prose.of(FAINT)), Settings(false_alarm=rate, remotes=True))
        return asyncio.run(checking).verdict == "found"

    with standing_in() as server:
        server.status = 503
        remotes = [
            Remote(name=f"school{n}", kind="shared", url=server.url, token="t") for n in range(servers)
        ]
        monkeypatch.setattr(store, "load", lambda: remotes)
        assert [is_found(needed * factor) for factor in (0.98, 1.02)] == [False, True]
