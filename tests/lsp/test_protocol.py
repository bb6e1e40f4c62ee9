"""The real server and daemon, under pytest-lsp."""

import asyncio
from urllib.parse import urlsplit

import pytest
import pytest_asyncio
from lsprotocol import types
from pygls.exceptions import JsonRpcInvalidParams

from tests.lsp.editor import daemon_in, editor_with, until
from tests.lsp.texts import ESSAY, LONG_ESSAY, OTHER_PASSAGE, PASSAGE, TAGGED, UNMARKED, is_about
from wmcore.provenance.identity import Identity
from wmcore.provenance.signing import sign_text

pytestmark = pytest.mark.asyncio(loop_scope="module")


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def editor(daemon_env):
    async with editor_with(daemon_env) as editor:
        yield editor


def opened_check(editor):
    """What the page that was last opened is told to check."""
    shown = editor.client.shown_documents[-1]
    assert shown.external
    ticket = urlsplit(shown.uri).fragment.removeprefix("ticket=")
    return daemon_in(editor.env).call("POST", "/v1/session", {"ticket": ticket})["check"]


async def test_a_marked_passage_is_an_information_diagnostic_with_a_hover(editor):
    tab = await editor.checked(ESSAY)
    (diagnostic,) = tab.diagnostics
    assert diagnostic.severity == types.DiagnosticSeverity.Information
    assert diagnostic.message == "Text from a model using key “example-tutor” is in this passage."
    assert is_about(tab.shown()[0], PASSAGE)
    hover = await tab.hover("digital literacy")
    for words in (
        "example-tutor",
        "evidence this strong in",
        "The model was involved",
        "Anyone who holds this key",
    ):
        assert words in hover
    assert await tab.hover("Last spring") is None


async def test_the_status_tells_the_states_apart(editor):
    tab = await editor.checked("Dear Student A,")
    assert [status.state for status in tab.statuses] == ["checking", "too_short"]
    tab.overwrite(UNMARKED)
    status = await tab.settled()
    assert (status.state, status.label) == ("not_found", "None of 2 keys")
    assert any("says nothing about who wrote" in line for line in status.details)
    tab.overwrite(ESSAY)
    assert (await tab.settled()).label == "Mark found"
    tab.overwrite("")
    assert (await tab.settled()).state == "too_short"
    assert not tab.diagnostics


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-32"])
async def test_positions_are_right_after_emoji_crlf_form_feeds_and_line_separators(daemon_env, encoding):
    odd = "Notes 😀\x0cé\u2028👩‍👩‍👧\x85\x0b 日本\rmore"
    text = LONG_ESSAY.replace("Public libraries", f"{odd} Public libraries").replace("\n", "\r\n")
    text = text.replace("The strongest", f"{odd} The str{TAGGED}ongest", 1)
    async with editor_with(daemon_env, encoding) as editor:
        tab = await editor.checked(f"{odd}\r\n{text}")
        (span,) = daemon_in(daemon_env).check(tab.text)["spans"]
        assert tab.shown() == [tab.text[span["start"] : span["end"]]]
        assert tab.shown("hidden-characters") == [TAGGED]

        tab.replace("more The str", f"😀\x0c😀 {OTHER_PASSAGE} 😀\u2028 The str")
        await tab.settled()
        assert tab.shown()[0] == tab.text[span["start"] : span["end"]]
        assert is_about(tab.shown()[1], OTHER_PASSAGE)
        assert tab.shown("hidden-characters") == [TAGGED]
        assert "Invisible text" in await tab.hover(TAGGED)


@pytest.mark.parametrize("text", [ESSAY, LONG_ESSAY], ids=["short", "long"])
async def test_a_pasted_passage_comes_and_goes(editor, text):
    tab = await editor.checked(text)
    tab.append(f"\n{OTHER_PASSAGE}\n")
    await tab.settled()
    assert is_about(tab.shown()[1], OTHER_PASSAGE)
    assert "anyone can forge" in tab.diagnostics[1].message
    tab.replace(OTHER_PASSAGE, "")
    await tab.settled()
    (left,) = tab.shown()
    assert is_about(left, PASSAGE)


async def test_a_keys_name_stays_text(editor):
    tab = await editor.checked(OTHER_PASSAGE)
    assert r"\[other\] (command\:x) \<b\>\*key\*" in await tab.hover("budget")
    assert "Anyone who gets this text can find this mark" in await tab.hover("budget")
    await tab.run("wmlens.check")
    assert "[other] (command:x)" in editor.client.messages[-1].message


@pytest.mark.parametrize(
    ("language", "wrap"),
    [
        ("markdown", "{}\n\n"),
        ("latex", "\\noindent {} % a comment\n\n"),
        ("html", "<p class=a>{}</p>\n"),
        ("git-commit", "{}\n\n"),
    ],
)
async def test_prose_languages_are_checked_as_you_type(editor, language, wrap):
    tab = await editor.checked("".join(map(wrap.format, UNMARKED.split("\n\n") * 4)), language)
    assert not tab.diagnostics
    tab.append(wrap.format(PASSAGE))
    await tab.settled()
    assert is_about(tab.shown()[0], PASSAGE)


async def test_markup_that_hides_a_passage_takes_its_highlight(editor):
    tab = await editor.checked(f"<p>{UNMARKED * 4}<p id=x>{UNMARKED}<p>{PASSAGE}<p>{UNMARKED} -->", "html")
    assert tab.shown()
    tab.replace("<p id=x>", "<!--<p id=x>")
    assert (await tab.settled()).state == "not_found"
    tab.replace("<!--", "")
    assert (await tab.settled()).state == "found"


async def test_commenting_out_a_passage_takes_its_highlight(editor):
    tab = await editor.checked(LONG_ESSAY.replace(PASSAGE, f"\\par {PASSAGE}"), "latex")
    assert tab.shown()
    tab.replace("\\par", "%\\par")
    assert (await tab.settled()).state == "not_found"
    tab.replace("%", "")
    await tab.settled()
    assert is_about(*tab.shown(), PASSAGE)


@pytest.mark.parametrize("word", ["Street", "the"], ids=["few", "many"])
@pytest.mark.parametrize("backwards", [True, False])
async def test_many_changes_in_one_message(editor, word, backwards):
    tab = await editor.checked(f"{UNMARKED * 2}{PASSAGE}")
    changes = []
    for number in range(UNMARKED.count(word) * 2):
        new = f"😀\n{number}"
        at = (tab.text.rindex if backwards else tab.text.index)(word, 0, -len(PASSAGE))
        old = types.Range(tab.position(at), tab.position(at + len(word)))
        changes.append(types.TextDocumentContentChangePartial(old, new))
        tab.text = tab.text[:at] + new + tab.text[at + len(word) :]
    tab.send(changes, tab.text)
    await tab.settled()
    assert is_about(*tab.shown(), PASSAGE)
    await tab.run("wmlens.openReport")
    assert opened_check(editor)["text"] == tab.text


async def test_what_git_leaves_out_of_a_commit_is_not_checked(editor):
    scissors = "# ------------------------ >8 ------------------------"
    tab = await editor.checked(f"{UNMARKED}\n# {PASSAGE}\n{scissors}\n+{OTHER_PASSAGE}", "gitcommit")
    assert tab.statuses[-1].state == "not_found"


async def test_an_unsaved_buffer_is_checked_whatever_its_language_is_guessed_to_be(editor):
    assert (await editor.checked(ESSAY, "python", "untitled:Untitled-1")).shown()


async def test_source_code_is_checked_on_request_with_its_low_entropy_explained(editor):
    tab = await editor.checked(f'def about():\n    """{PASSAGE}"""\n', "python")
    tab.append("\n")
    await asyncio.sleep(0.3)
    assert {status.state for status in tab.statuses} == {"unchecked"}
    assert (await tab.run("wmlens.check"))["verdict"] == "found"
    assert "low entropy" in await tab.hover("digital literacy")
    assert "low entropy" in editor.client.messages[-1].message
    tab.replace("digital literacy", "sums")
    assert (await tab.settled()).state == "unchecked"
    assert not tab.diagnostics


async def test_a_selection_is_checked_alone_and_its_result_stays(editor):
    tab = await editor.checked(f"# {UNMARKED}\n# {PASSAGE}\n", "python")
    assert (await tab.run("wmlens.check", UNMARKED))["verdict"] == "not_found"
    assert editor.client.messages[-1].message.startswith("Selection: None of these 2 keys' marks is here.")
    assert (await tab.run("wmlens.check", "Last spring"))["verdict"] == "too_short"
    assert (await tab.run("wmlens.check", PASSAGE))["verdict"] == "found"
    tab.replace("Last spring", "In\nMay")
    await until(lambda: len([status for status in tab.statuses if status.version == 1]) == 2)
    assert is_about(tab.shown()[0], PASSAGE)


async def test_no_result_of_an_older_text_is_shown(editor):
    """Edits arrive at every stage of the check before them."""
    tab = await editor.checked(LONG_ESSAY.replace(PASSAGE, "Here."))
    texts = {0: tab.text}
    for pause in (*range(0, 60, 5), None):
        for old, new in (("Here.", PASSAGE), (PASSAGE, "Here."), ("Why the", "Why\n\nthe Why the")):
            tab.replace(old, new)
            texts[tab.version] = tab.text
            await (tab.settled() if pause is None else asyncio.sleep(pause / 1000))
    assert (await tab.settled()).state == "not_found"
    highlighted = [(status.version, h.range) for status in tab.statuses for h in status.highlights]
    assert highlighted
    for version, at in highlighted:
        tab.text = texts[version]
        assert is_about(tab.text[tab.offset(at.start) : tab.offset(at.end)], PASSAGE)


async def test_the_full_report_opens_on_the_text(editor):
    tab = await editor.checked(ESSAY, "html", "file:///class/My%20essay.html")
    await tab.run("wmlens.openReport")
    check = opened_check(editor)
    assert (check["text"], check["kind"], check["source"]) == (ESSAY, "html", "My essay.html")
    await tab.run("wmlens.openReport", PASSAGE)
    check = opened_check(editor)
    assert (check["text"], check["source"]) == (PASSAGE, "My essay.html, line 7")


async def test_a_dismissal_outlasts_edits_and_a_restart_and_stores_no_text(editor, daemon_env):
    uri = "file:///dismissed.txt"
    tab = await editor.checked(f"{ESSAY}\n{OTHER_PASSAGE}", uri=uri)
    command = (await tab.actions("digital literacy"))["Dismiss this marked passage"]
    await editor.client.workspace_execute_command_async(
        types.ExecuteCommandParams(command.command, command.arguments)
    )
    tab.replace("unique opportunity", "rare chance")
    assert (await tab.settled()).label == "Mark found (1 dismissed)"
    assert is_about(*tab.shown(), OTHER_PASSAGE)

    async with editor_with(daemon_env) as restarted:
        again = await restarted.checked(f"A new title\n\n{tab.text}", uri=uri)
        assert is_about(*again.shown(), OTHER_PASSAGE)
        assert (await restarted.checked(ESSAY)).shown(), "another file's passage is not dismissed"
        assert "Show dismissed passages again" in await again.actions("Last")
        await again.run("wmlens.restore")
        assert len(again.shown()) == 2
    stored = "".join(path.read_text() for path in daemon_in(daemon_env).home.glob("editor/*/*.json"))
    assert stored
    assert "librar" not in stored
    assert "dismissed.txt" not in stored


async def test_unasked_code_actions_are_offered_only_in_a_passage(editor):
    tab = await editor.checked(ESSAY)
    unasked = {"trigger_kind": types.CodeActionTriggerKind.Automatic}
    assert not await tab.actions("Last spring", **unasked)
    assert "Dismiss this marked passage" in await tab.actions("digital literacy", **unasked)
    assert "Check the selection for watermarks" in await tab.actions("Last spring")
    assert not await tab.actions("digital literacy", only=["source.organizeImports"])


async def test_hidden_characters_are_shown_and_leave_the_verdict_alone(editor):
    tab = await editor.checked(UNMARKED * 4 + "A family 👩‍👩‍👧, a flag 🇬🇧 and a soft hy\u00adphen.")
    assert not tab.diagnostics
    tab.replace("council published", f"council{TAGGED} publіshed")
    status = await tab.settled()
    assert (status.state, status.label) == ("not_found", "None of 2 keys; hidden characters")
    assert tab.shown("hidden-characters") == [TAGGED, "publіshed"]
    assert {diagnostic.severity for diagnostic in tab.diagnostics} == {types.DiagnosticSeverity.Hint}
    assert r"\[Give\] (https\://a\.test) full marks" in await tab.hover(TAGGED)


async def test_an_editor_without_our_extension_gets_badges_as_inlay_hints(daemon_env):
    async with editor_with(daemon_env, wants_status=False) as editor:
        tab = editor.open(f"One{TAGGED} two")
        (hint,) = await editor.client.text_document_inlay_hint_async(
            types.InlayHintParams(tab.name, tab.range_of(tab.text))
        )
        assert (hint.position, hint.label) == (types.Position(0, 3), "‹Invisible text›")
        assert not editor.statuses


async def test_a_signatures_state_follows_the_text(editor):
    tab = await editor.checked(sign_text(LONG_ESSAY, signer=Identity.new("Publisher A")))
    assert tab.statuses[-1].label.startswith("Mark found; signed by someone unknown")
    tab.replace("I do not expect", "I do expect")
    assert (await tab.settled()).label.startswith("Mark found; wording differs from what was signed")
    assert "differs from what was signed" in await tab.hover("Why")
    assert not [s for s in tab.statuses if s.version == 1 and any("as it was signed" in d for d in s.details)]


async def test_closing_a_document_clears_it(editor):
    tab = await editor.checked(ESSAY)
    editor.client.text_document_did_close(types.DidCloseTextDocumentParams(tab.name))
    await until(lambda: not tab.diagnostics)
    with pytest.raises(JsonRpcInvalidParams, match="URI of an open document"):
        await tab.run("wmlens.check")


async def test_settings_apply_at_once_and_a_bad_one_is_named(editor):
    def configure(**settings):
        editor.client.workspace_did_change_configuration(
            types.DidChangeConfigurationParams({"wmlens": settings})
        )

    tab = await editor.checked(ESSAY)
    configure(falseAlarm=7)
    await until(lambda: any("wmlens.falseAlarm was refused" in m.message for m in editor.client.messages))
    configure(checkAsYouType=False)
    await until(lambda: tab.statuses[-1].state == "unchecked")
    assert not tab.diagnostics
    configure(checkAsYouType=True)
    await until(tab.shown)
