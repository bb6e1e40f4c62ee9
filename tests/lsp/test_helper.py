"""With the real helper model, the quick result is shown first, and the full one follows."""

import pytest

from testkit.daemon import home_with_keys, serving
from tests.lsp.editor import editor_with, until
from tests.lsp.texts import PASSAGE


@pytest.mark.asyncio
async def test_a_short_quote_is_found_after_the_quick_result(helper_folder, tmp_path):
    home = home_with_keys(tmp_path)
    (home / "helper").symlink_to(helper_folder)
    with serving(home) as daemon:
        words = PASSAGE.split()
        quotes = (
            " ".join(words[start : start + length]) for length in (30, 40, 50) for start in range(0, 60, 10)
        )
        quote = next(quote for quote in quotes if needs_the_helper(daemon, quote))
        async with editor_with({"WMLENS_HOME": str(home), "WMLENS_CATALOGUE": "off"}) as editor:
            tab = editor.open(quote)
            await until(lambda: tab.diagnostics)
            await until(lambda: tab.statuses[-1].state == "found")
            checking, quick, _ = (status.state for status in tab.statuses)
            assert checking == "checking"
            assert quick in ("not_found", "too_short")


def needs_the_helper(daemon, quote):
    quick = daemon.check(quote, quick=True)
    return (
        quick["verdict"] != "found" and quick["helper"] == "pending" and daemon.check(quote)["p_value"] < 5e-7
    )
