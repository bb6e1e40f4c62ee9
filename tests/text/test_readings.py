import re
import textwrap
import unicodedata

import pytest

from testkit import copies
from tests.text.samples import ESSAY, cleaned, source_of
from wmcore.text.prose import Prose
from wmcore.text.readings import readings


def texts(text):
    return [prose.text for prose in readings(Prose.of(text))]


UNTOUCHED = {
    "prose": ESSAY,
    "single line ends": ESSAY.replace("\n\n", "\n"),
    "markdown": "# Tides\n\n**Twice** a day:  \n- the ebb, which bares the mud of the harbour\n"
    "- the flood, which lifts the boats off it again\n\n| a | b |\n|---|---|\n| 1 | 2 |\n",
    "a list without markers": "flour and water\nsalt\ntwo eggs, beaten until they are pale and thick\nbutter\n",
    "verse": "The water leaves the harbour in the night,\nand all the boats lie over on their sides;\n"
    "the gulls come down to walk about in white,\nand no one asks the reason for the tides.\n",
    "markdown line breaks": "Ebb  \nFlood  \nSlack water  \nSpring tide",
    "free verse": "the sea goes out\nand out\nuntil there is nothing left of it but a line\nof light\n",
    "code": 'def ebb(level):\n    """Lowers the level of the water until the harbour is\n'
    "    empty and the boats have settled on the mud for the\n"
    '    night."""\n    depth = level - 1\n    return max(depth, 0)\n',
    "fenced code": "Run this:\n\n```\n" + copies.wrapped(ESSAY, 60, "\n") + "\n```\n",
    "chinese": "老人说：“月亮在拉着海水走。”　孩子们用ＡＢＣ记录。\n葛\U000e0100城的潮水，\n每天两次。",
    "persian": "قایق\u200cها روی گل می\u200cمانند\u200f (۲ بار) تا آب بالا بیاید.",
    "hindi": "क्\u200dष और ज़\u200cरा \u095b",
    "thai": "น้ำ\u200bขึ้น\u200bน้ำ\u200bลง",
    "russian": "А море у нас, как и Wi-Fi, то есть, а то нет: смотри PDF-файл.",
    "greek in science": "TNFα and the α-helix absorb hν at 5 μm; Δt is small.",
    "emoji": "👩🏽\u200d🔬 ❤\ufe0f\u200d🔥 1\ufe0f\u20e3",
    "a flag": "🏴\U000e0067\U000e0062\U000e0073\U000e0063\U000e0074\U000e007f",
    "symbols": "x² ≥ ½ … ™ — ℃",
}


@pytest.mark.parametrize("text", UNTOUCHED.values(), ids=UNTOUCHED)
def test_clean_text_has_one_reading_which_is_itself(text):
    assert readings(Prose.of(text)) == [Prose.of(text)]


DAMAGE = {
    "wrapped": copies.wrapped,
    "narrow": lambda text: copies.wrapped(text, 38, "\n"),
    "wide": lambda text: copies.wrapped(text, 120, "\r"),
    "wrapped and indented": lambda text: textwrap.indent(copies.wrapped(text, 70, "\n"), "  "),
    "padded": lambda text: text.replace("\n", "  \n"),
    "coloured": lambda text: text.replace("harbour", "\x1b[1;31mharbour\x1b[0m"),
    "cut in mid-word": lambda text: re.sub("(.{50})(?=.)", "\\1\n", text),
    "curled": copies.curled,
    "typeset": copies.typeset,
    "zero-width": copies.with_zero_width_spaces,
    "cyrillic": copies.with_cyrillic,
    "greek": lambda text: text.translate(str.maketrans("oavN", "οανΝ")),
    "joiners": lambda text: text.replace("e", "e\u200d").replace("t", "t\u200c\u2060"),
    "selectors": lambda text: "".join(c + chr(0xE0100 + at % 200) for at, c in enumerate(text)),
    "a manifest": lambda text: text + "\ufeff" + "\ufe03\U000e0133" * 3000,
    "tags": lambda text: text.replace("mud", "mud\U000e0068\U000e0069"),
    "soft hyphens": lambda text: text.replace("ar", "ar\xad"),
    "all at once": lambda text: copies.with_cyrillic(copies.typeset(copies.wrapped(copies.curled(text)))),
}


@pytest.mark.parametrize("damage", DAMAGE.values(), ids=DAMAGE)
def test_damage_is_undone_and_offsets_still_hold(damage):
    text = ESSAY.replace("fifty", "(50").replace("than the one", "than 1)")
    (prose,) = [p for p in readings(Prose.of(damage(text))) if p.text.replace("\n  ", "\n").strip() == text]
    phrase = prose.text[prose.text.index("(50") : prose.text.index("1)") + 2]
    assert source_of(prose, phrase) == prose.source[prose.source.index("(") : prose.source.index(")") + 1]


def test_curly_quotes_are_read_both_ways_unless_straight_ones_survive_beside_them():
    assert texts("It’s “so”.") == ["It’s “so”.", 'It\'s "so".']
    assert texts("It’s so, and it's not.") == ["It’s so, and it's not."]


def test_french_spacing_is_read_both_ways():
    assert texts("Quoi\u202f? «\xa0Oui\xa0»") == ["Quoi\u202f? «\xa0Oui\xa0»", "Quoi ? « Oui »"]


def test_lines_that_the_model_wrapped_itself_are_still_read():
    wrapped = copies.wrapped(ESSAY, 72, "\n")
    assert (texts(wrapped)[0], texts(wrapped)[-1]) == (ESSAY, wrapped)


def test_blank_lines_that_copying_lost_are_tried():
    assert ESSAY in texts(copies.wrapped(ESSAY.replace("\n\n", "\n"), 66))


def test_passages_are_unwrapped_each_at_its_own_margin():
    first, second, _ = ESSAY.split("\n\n")
    assert cleaned(
        f"{ESSAY}\n\n{copies.wrapped(first, 40)}\n\n{copies.wrapped(first + ' ' + second, 90)}"
    ) == (f"{ESSAY}\n\n{first}\n\n{first} {second}")


def test_wrapped_list_items_stay_apart():
    items = [f"- {paragraph}" for paragraph in ESSAY.split("\n\n")]
    wrapped = "\n".join(textwrap.fill(item, 64, subsequent_indent="  ") for item in items)
    assert cleaned(wrapped) == "\n".join(items)


def test_a_typesetters_hyphen_goes_and_a_writers_stays():
    lines = [
        "The clerk beside the harbour keeps a rather well-",
        "thumbed table, and offers each visitor an explana-",
        "tion of the way in which the water leaves the har-",
        "bour twice a day, with the same unshakeable confi\xad",
        "dence.",
    ]
    assert cleaned("\n".join(lines)) == (
        "The clerk beside the harbour keeps a rather well-thumbed table, and offers each visitor an "
        "explanation of the way in which the water leaves the harbour twice a day, with the same "
        "unshakeable confidence."
    )


def test_wrapped_chinese_is_joined_without_spaces():
    text = "潮水每天两次退出港口渔船便停在泥滩上等待，孩子们却只关心石头下面的螃蟹。" * 4
    assert cleaned(textwrap.fill(text, 31)) == text


def test_russian_beside_disguised_english_stays_russian():
    russian = "Море ушло, а у нас с утра дождь."
    assert (
        cleaned(f"{copies.with_cyrillic('It was a calm day.')} {russian}") == f"It was a calm day. {russian}"
    )


def test_decomposed_korean_and_japanese_are_composed():
    assert cleaned(unicodedata.normalize("NFD", "바닷물 がぎ Việt")) == "바닷물 がぎ Việt"


def test_no_control_or_surrogate_reaches_a_tokenizer():
    assert cleaned("a\x00b \ud83d it\x92s\x0cend") == "ab \ufffd it’s\nend"
