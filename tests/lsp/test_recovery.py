"""The server starts the daemon, replaces one that dies, and never passes off a failure as a result."""

import json
import os
import signal

import pytest

from testkit.daemon import EXAMPLE_KEY, home_with_keys
from tests.lsp.editor import daemon_in, editor_with, until
from tests.lsp.texts import LONG_ESSAY, OTHER_KEY, OTHER_PASSAGE, PASSAGE, is_about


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

        (tmp_path / "keys/damaged.json").write_text("{")
        (tmp_path / "keys/example.json").write_bytes(EXAMPLE_KEY.read_bytes())
        await until(lambda: tab.statuses[-1].state == "incomplete")
        assert "damaged.json" in tab.statuses[-1].details[0]

        killed = daemon_in(env).pid
        os.kill(killed, signal.SIGKILL)
        tab.append(f"\n{PASSAGE}")
        assert (await tab.settled()).state == "found"
        assert daemon_in(env).pid != killed
        (warning,) = editor.client.messages[1:]
        assert warning.message.startswith("The key “damaged” was not checked")

        (tmp_path / "keys/other.json").write_text(json.dumps(OTHER_KEY))
        tab.append(" ")
        await until(lambda: len(tab.shown()) == 2)
        assert is_about(tab.shown()[0], OTHER_PASSAGE)


@pytest.mark.asyncio
async def test_a_key_that_breaks_while_typing_makes_the_draft_incomplete_until_it_is_mended(env, tmp_path):
    (tmp_path / "keys/example.json").write_bytes(EXAMPLE_KEY.read_bytes())
    (tmp_path / "keys/other.json").write_text(json.dumps(OTHER_KEY))
    async with editor_with(env) as editor:
        tab = await editor.checked(LONG_ESSAY.replace(PASSAGE, ""))
        assert tab.statuses[-1].state == "not_found"

        (tmp_path / "keys/example.json").write_text("{")
        tab.append(f"\n{PASSAGE}")
        status = await tab.settled()
        assert (status.state, status.label) == ("incomplete", "Incomplete")
        assert "example.json" in status.details[0]

        (tmp_path / "keys/other.json").unlink()
        assert (await tab.run("wmlens.check"))["keys"] == []
        assert tab.statuses[-1].state == "incomplete"

        (tmp_path / "keys/example.json").write_bytes(EXAMPLE_KEY.read_bytes())
        tab.append(" ")
        await until(lambda: tab.statuses[-1].state == "found")


@pytest.mark.asyncio
async def test_a_requested_check_that_fails_does_not_leave_the_last_result_standing(env, tmp_path):
    (tmp_path / "keys/example.json").write_bytes(EXAMPLE_KEY.read_bytes())
    async with editor_with(env) as editor:
        tab = await editor.checked(LONG_ESSAY.replace(PASSAGE, ""))
        assert tab.statuses[-1].state == "not_found"
        (tmp_path / "keys/example.json").unlink()
        assert await tab.run("wmlens.check") is None
        assert tab.statuses[-1].state == "error"


@pytest.mark.asyncio
async def test_results_follow_the_keys_without_an_edit(env, tmp_path):
    (tmp_path / "keys/other.json").write_text(json.dumps(OTHER_KEY))
    (key := tmp_path / "keys/example.json").write_bytes(EXAMPLE_KEY.read_bytes())
    async with editor_with(env) as editor:
        prose, code = await editor.checked(LONG_ESSAY), await editor.checked(f"# {PASSAGE}", "python")
        await code.run("wmlens.check")
        assert prose.shown() and code.shown()
        key.unlink()
        await until(
            lambda: (prose.statuses[-1].state, code.statuses[-1].label) == ("not_found", "Out of date")
        )
        assert not prose.shown() and not code.shown()

        key.write_bytes(EXAMPLE_KEY.read_bytes())
        await code.run("wmlens.check")
        await until(prose.shown)
        assert code.statuses[-1].state == "found", "a result that is newer than the change stays"
