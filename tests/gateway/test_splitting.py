import pytest
from hypothesis import given
from hypothesis import strategies as st

from wmserver.gateway.splitting import Splitter, calls_in


def split(pieces, prompt="", stops=("STOP",), thinking=True, tools=True):
    splitter, texts = Splitter(prompt, stops, thinking=thinking, tools=tools), {"thinking": "", "content": ""}
    parts = [part for piece in pieces if not splitter.stopped for part in splitter.feed(piece)]
    for kind, text in parts + splitter.finish():
        texts[kind] += text
    return texts["thinking"], texts["content"], splitter.call


@pytest.mark.parametrize(
    ("text", "settings", "expected"),
    [
        ("\n<think>\nHm. </think>\n\nYes <b>", {}, ("Hm. ", "Yes <b>", "")),
        ("Hm</think>Yes", {"prompt": "assistant\n<think>\n"}, ("Hm", "Yes", "")),
        ("[THINK]Hm[/THI", {}, ("Hm[/THI", "", "")),
        (" A <think> tag", {}, ("", " A <think> tag", "")),
        ("<think>Hm</think>", {"thinking": False}, ("", "<think>Hm</think>", "")),
        ("<thi", {}, ("", "<thi", "")),
        ("No STO, STOP here", {}, ("", "No STO, ", "")),
        ("Nearly STO", {}, ("", "Nearly STO", "")),
        ("<think><tool_call></think>See <tool_call>{}", {}, ("<tool_call>", "See ", "<tool_call>{}")),
        ("See <tool_call>", {"tools": False}, ("", "See <tool_call>", "")),
        ("See <tool", {}, ("", "See <tool", "")),
    ],
)
@given(size=st.integers(1, 12))
def test_the_parts_do_not_depend_on_where_tokens_end(text, settings, expected, size):
    assert split([text[at : at + size] for at in range(0, len(text), size)], **settings) == expected


def test_only_calls_of_the_offered_tools_are_read():
    text = '<tool_call>{"name": "look", "arguments": {"name": "look"}}</tool_call> {"name": "Ada"} {"name": '
    assert calls_in(text, ["look"]) == [{"name": "look", "arguments": '{"name": "look"}'}]
