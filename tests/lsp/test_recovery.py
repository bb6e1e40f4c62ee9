"""The server starts the daemon, replaces one that dies, and never passes off a failure as a result."""

import json
import os
import signal

import pytest

from tests.lsp.editor import daemon_in, editor_with, until
from tests.lsp.texts import LONG_ESSAY, OTHER_KEY, OTHER_PASSAGE, PASSAGE, is_about
from tests.support.daemon import EXAMPLE_KEY, home_with_keys


@pytest.fixture
def env(tmp_path, wmlens):
    env = {"WMLENS_HOME": str(home_with_keys(tmp_path, keys=())), "WMLENS_CATALOGUE": "off"}
    yield env
    wmlens("stop", **env)


@pytest.mark.asyncio
async def test_from_no_key_through_a_dead_daemon_to_a_new_key(env, tmp_path):
    async with editor_with(env) as editor:
        tab = await editor.checked(f"{OTHER_PASSAGE}\n\n{LONG_ESSAY.replace(PASSAGE, '')}")
        assert (tab.statuses[-1].state, tab.statuses[-1].label) == ("error", "Not checked")
        await until(lambda: editor.client.messages)
        assert "wmlens keys add" in editor.client.messages[0].message

        (tmp_path / "keys/example.json").write_bytes(EXAMPLE_KEY.read_bytes())
        (tmp_path / "keys/damaged.json").write_text("{")
        await until(lambda: tab.statuses[-1].state == "not_found")
        assert any(line.startswith("Not checked: damaged") for line in tab.statuses[-1].details)

        killed = daemon_in(env).pid
        os.kill(killed, signal.SIGKILL)
        tab.append(f"\n{PASSAGE}")
        assert (await tab.settled()).state == "found"
        assert daemon_in(env).pid != killed
        (warning,) = editor.client.messages[1:]
        assert warning.message.startswith("The key “damaged” cannot be used")

        (tmp_path / "keys/other.json").write_text(json.dumps(OTHER_KEY))
        tab.append(" ")
        await until(lambda: len(tab.shown()) == 2)
        assert is_about(tab.shown()[0], OTHER_PASSAGE)
