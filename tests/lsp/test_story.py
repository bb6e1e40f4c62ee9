"""A story's quotations, checked against its sources while it is edited."""

import pytest
from lsprotocol import types

from tests.lsp.editor import editor_with, until
from tests.lsp.texts import ESSAY, STORY


def warnings(tab):
    found = zip(tab.shown("quotation"), (d for d in tab.diagnostics if d.code == "quotation"), strict=True)
    return {words: each.message for words, each in found if each.severity == types.DiagnosticSeverity.Warning}


@pytest.mark.asyncio
async def test_altered_and_absent_quotations_follow_the_story_and_its_sources(daemon_env, tmp_path):
    (speech := tmp_path / "the speech.txt").write_text(ESSAY, encoding="utf-8")
    (letter := tmp_path / "letter.txt").write_text("Dear <b>all</b>, nothing is settled.", encoding="utf-8")
    async with editor_with(daemon_env) as editor:
        tab = await editor.checked(f"😀 {STORY}", "markdown")
        assert await tab.run("wmlens.checkQuotations") is None
        assert "no source" in editor.client.messages[-1].message

        (scan := tmp_path / "scan.pdf").write_bytes(b"%PDF-1.7 cut short")
        table = await tab.run("wmlens.checkQuotations", files=[speech, letter, scan])
        assert table.count("<tr") == 4 and "the speech.txt" in table and "<b>" not in table
        altered, absent = warnings(tab)
        assert (altered, absent) == (
            "closing a school does not end the need for it",
            "<b>We will never sell</b> it",
        )
        assert "building" in warnings(tab)[altered] and "scan.pdf was not read" in warnings(tab)[absent]

        tab.replace("😀", "A title\n\n")
        tab.replace("a school", "a building")
        await until(lambda: len(tab.shown("quotation")) == 3 and list(warnings(tab)) == [absent])

        letter.write_text(f"{absent}, whatever they say.", encoding="utf-8")
        await until(lambda: not warnings(tab))
        letter.unlink()
        await until(lambda: "letter.txt cannot be read" in "".join(warnings(tab).values()))

        await tab.run("wmlens.forgetSources")
        assert not tab.diagnostics
