"""Text reaches a remote on a command, and never by typing."""

import pytest

from tests.lsp.editor import editor_with
from tests.lsp.texts import LONG_ESSAY, PASSAGE
from tests.members.servers import standing_in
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
