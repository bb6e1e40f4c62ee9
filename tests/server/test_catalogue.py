"""The catalogue's download, with a stand-in for the download itself."""

import asyncio
import shutil
import threading

import pytest

from testkit.daemon import EXAMPLE_KEY
from testkit.paths import TOKENIZERS
from wmcore import Key
from wmcore.keys import catalogue, store
from wmcore.text.tokens import tokenizers
from wmserver.daemon.problems import explained
from wmserver.service.key_watcher import KeyWatcher


@pytest.fixture
def finish_download(tmp_path, monkeypatch):
    """A home that lacks the catalogue's one tokenizer, whose download ends when this is called."""
    family = catalogue.families()[0]
    for name in (family.tokenizer, Key.load(EXAMPLE_KEY).tokenizer):
        tokenizers.load(name)
    folder = family.tokenizer.replace("/", "--")
    shutil.copytree(TOKENIZERS, tmp_path / "cache/tokenizers", ignore=shutil.ignore_patterns(folder, ".*"))
    finished = threading.Event()

    def download(name):
        assert finished.wait(60)
        shutil.copytree(TOKENIZERS / folder, tmp_path / "cache/tokenizers" / folder)

    keys = catalogue.keys_of(family)[:1]
    monkeypatch.setenv("WMLENS_HOME", str(tmp_path))
    monkeypatch.setattr(catalogue, "families", lambda: [family])
    monkeypatch.setattr(catalogue, "keys_of", lambda _: keys)
    monkeypatch.setattr(tokenizers, "download", download)
    return finished.set


def test_the_users_own_keys_do_not_wait_for_it(finish_download):
    store.add(Key.load(EXAMPLE_KEY))

    async def run():
        watcher = KeyWatcher(on_error=explained)
        watcher.warm_up()
        early = (await watcher.ready()).checker
        assert (len(early.keys), len(early.catalogue), len(early.not_checked)) == (1, 0, 1)
        finish_download()
        while watcher.downloading:
            await asyncio.sleep(0.01)
        assert (await watcher.ready()).checker.catalogue

    asyncio.run(run())


def test_someone_without_keys_waits_for_it(finish_download):
    async def run():
        watcher = KeyWatcher(on_error=explained)
        watcher.warm_up()
        assert not (await watcher.current()).catalogue
        asyncio.get_running_loop().call_later(0.1, finish_download)
        assert (await watcher.ready()).checker.catalogue

    asyncio.run(run())
