"""Text reaches a remote on a command, and never by typing."""

import pytest
from lsprotocol import types

from testkit.daemon import home_with_keys, serving
from tests.lsp.editor import editor_with
from tests.lsp.texts import LONG_ESSAY, PASSAGE
from tests.members.servers import add_member, standing_in
from wmserver.service.remotes import store


@pytest.fixture
def vendor(daemon_env, monkeypatch):
    monkeypatch.setenv("WMLENS_HOME", daemon_env["WMLENS_HOME"])
    with standing_in() as server:
        store.add(store.Remote(name="vendor", kind="mistral", url=server.url, token="token"))
        yield server
        store.path().unlink()


@pytest.mark.asyncio
async def test_a_vendors_statement_comes_on_request_and_goes_with_the_next_edit(daemon_env, vendor):
    vendor.reply = {"watermarked": "true"}
    async with editor_with(daemon_env) as editor:
        tab = await editor.checked(LONG_ESSAY.replace(PASSAGE, ""))
        tab.append("Typed.")
        assert (await tab.settled()).label == "None of 2 keys"
        assert not vendor.requests

        await tab.run("wmlens.check")
        assert tab.statuses[-1].label == "None of 2 keys; Mistral says marked"
        assert f"sent to “vendor” at {vendor.url}" in editor.client.messages[-1].message
        tab.append(" More.")
        assert (await tab.settled()).label == "None of 2 keys"
        assert len(vendor.requests) == 1


@pytest.mark.asyncio
@pytest.mark.parametrize("selection", [None, LONG_ESSAY[-2000:]], ids=["file", "selection"])
async def test_a_shared_server_that_is_down_makes_a_requested_check_incomplete(
    daemon_env, monkeypatch, tmp_path, selection
):
    monkeypatch.setenv("WMLENS_HOME", daemon_env["WMLENS_HOME"])
    with serving(home_with_keys(tmp_path), "--shared") as school:
        store.add(store.Remote(name="school", kind="shared", url=school.url, token=add_member(tmp_path, "A")))
    try:
        async with editor_with(daemon_env) as editor:
            tab = await editor.checked(LONG_ESSAY.replace(PASSAGE, ""))
            assert tab.statuses[-1].label == "None of 2 keys; school not asked"
            await tab.run("wmlens.check", selection)
            assert tab.statuses[-1].state == "incomplete"
            assert "did not check the text. It could not be reached." in tab.statuses[-1].details[0]
            assert "not asked" not in " ".join(tab.statuses[-1].details)
            assert editor.client.messages[-1].type == types.MessageType.Warning
    finally:
        store.path().unlink()
