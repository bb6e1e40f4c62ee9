"""Only the dismissed words are hidden, and only in their own document."""

import pytest
from lsprotocol import types

from tests.lsp.editor import editor_with
from tests.lsp.texts import ESSAY, OTHER_PASSAGE, PASSAGE, UNMARKED, is_about
from wmlsp.edits import Stretch
from wmlsp.history import Dismissals
from wmlsp.prints import print_of

SHORT = (
    "The boiler was mended in March, and since then the reading room has been warm on every Saturday morning."
)


def left(dismissals, text):
    return [text[slice(*part)] for part in dismissals.left_of(text, Stretch(0, len(text)))]


@pytest.fixture(params=["today", "as the release stored it"])
def dismissals(request):
    dismissals = Dismissals(None)
    if request.param == "today":
        dismissals.add(PASSAGE)
    else:
        dismissals._keep(print_of(PASSAGE))
    return dismissals


@pytest.mark.parametrize("new", [SHORT, f"Große Straßen. {OTHER_PASSAGE}", UNMARKED.strip()], ids=len)
@pytest.mark.parametrize("gap", [" ", "\n\n"], ids=repr)
def test_new_text_beside_a_dismissed_passage_shows_whatever_its_length(dismissals, new, gap):
    assert left(dismissals, PASSAGE + gap + new) == [new]
    (before,) = left(dismissals, f"{new}.{gap}{PASSAGE}")
    assert before == f"{new}."
    inside = PASSAGE.replace("By being able", f"{new}. By being able")
    assert left(dismissals, inside) == [f"{new}."]


def test_light_edits_and_stock_phrases(dismissals):
    assert left(dismissals, PASSAGE.replace("unique", "rare").replace("ever-evolving", "new")) == []
    assert left(dismissals, PASSAGE[30:-30]) == []
    quoting = f"{SHORT} It helps people to succeed in today's digital age. {OTHER_PASSAGE}"
    assert left(dismissals, quoting) == [quoting]


@pytest.mark.asyncio
async def test_a_dismissal_stays_with_its_document(daemon_env, tmp_path):
    async def dismissed(uri, language="plaintext"):
        tab = await editor.checked(ESSAY, language, uri)
        await tab.run("wmlens.dismiss", "digital literacy")
        return tab

    async def is_shown(uri, language="plaintext"):
        tab = await editor.checked(ESSAY, language, uri)
        shown = tab.shown()
        await tab.close()
        return bool(shown) and is_about(*shown, PASSAGE)

    async with editor_with(daemon_env) as editor:
        await (await dismissed("untitled:Untitled-1")).close()
        assert not await is_shown("untitled:Untitled-1", "markdown"), "only its language has changed"
        assert await is_shown("untitled:Untitled-1", "markdown")

        (tmp_path / "drafts").mkdir()
        (saved := tmp_path / "drafts/an essay.txt").write_text(ESSAY, encoding="utf-8")
        await (await dismissed("untitled:Untitled-2")).close()
        tab = await editor.checked(ESSAY, uri=saved.as_uri())
        assert not tab.shown(), "it has been saved"
        saved.write_text(f"{ESSAY}\n", encoding="utf-8")
        editor.client.text_document_did_save(types.DidSaveTextDocumentParams(tab.name))
        await tab.close()

        (copy := tmp_path / "copy.txt").write_bytes(saved.read_bytes())
        renamed = saved.parent.rename(tmp_path / "done") / saved.name
        assert await is_shown(copy.as_uri())
        assert not await is_shown(renamed.as_uri())
        assert await is_shown(saved.as_uri()), "another file may take the old name"
