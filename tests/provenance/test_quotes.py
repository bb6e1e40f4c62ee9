import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from testkit import copies
from wmcore.errors import WmlensError
from wmcore.provenance.quotes.search import MAX_QUOTE_WORDS, check_quote
from wmcore.provenance.quotes.wording import describe
from wmcore.report import KeyResult, Report, Span
from wmcore.text.markup import prose_of
from wmcore.text.prose import Prose

SOURCE = (
    "Asked on Monday, the minister said: “We did not accept the offer — it wasn’t fair, and it would have "
    "cost $1,000.50 a day.” He walked out of the ofﬁce.[12] Was it a mistake? Nobody knows... yet.\n\n"
    "The well-known café had an exam-\nple of its own. It fell to -5 degrees [laughter] that night, says "
    "[the weather office](https://example.org/a). *Everyone* stayed in."
)


def changes(quote, source=SOURCE):
    result = check_quote(quote, source)
    return result.verdict, [(each.kind, each.quoted, each.original) for each in result.location.changes]


@pytest.mark.parametrize(
    "quote",
    [
        '"We did not accept the offer -- it wasn\'t fair,"',
        "WE DID NOT ACCEPT\u00a0THE\r\n OFFER",
        "[T]he minister said: 'we did not accept'",
        "He walked out of the office. Was it a mistake?",
        "Nobody knows… yet",
        "The well known cafe\u0301 had an example of its own.",
        "the min-\nister said",
        "−5 degrees [laughter] that night, says the weather office. Everyone stayed in",
        "… it wasn’t fair …",
    ],
)
def test_typography_is_no_change(quote):
    assert changes(quote) == ("exact", [])


@pytest.mark.parametrize(
    ("quote", "change"),
    [
        *[
            (
                f"We did not accept the offer {dots} it would have cost",
                ("ellipsis", dots, "it wasn’t fair, and"),
            )
            for dots in ("…", "...", ". . .", "[...]", "(…)")
        ],
        (
            "We did not accept the offer [from the union] — it wasn't fair",
            ("brackets", "[from the union]", ""),
        ),
        ("and [the deal] would have cost", ("brackets", "[the deal]", "it")),
        ("He walk[s] out", ("brackets", "walk[s]", "walked")),
    ],
)
def test_declared_changes_are_exact_and_shown(quote, change):
    assert changes(quote) == ("exact", [change])


@pytest.mark.parametrize(
    ("quote", "change"),
    [
        ("We did accept the offer", ("dropped", "", "not")),
        ("it would not have cost", ("added", "not", "")),
        ("it was fair, and it would", ("replaced", "was", "wasn’t")),
        ("They did not accept the offer", ("replaced", "They", "We")),
        ("We did not accept the bribe", ("replaced", "bribe", "offer")),
        ("He walked out of the office angrily", ("added", "angrily", "")),
        ("would have cost $1,000 a day", ("replaced", "1,000", "1,000.50")),
        ("would have cost €1,000.50 a day", ("replaced", "€", "$")),
        ("It fell to 5 degrees", ("dropped", "", "-")),
        ("Was it a mistake.", ("punctuation", ".", "?")),
        ("We did not, accept the offer", ("punctuation", ",", "")),
        ("We did … accept the offer", ("ellipsis", "…", "not")),
        ("He [never] walked out", ("brackets", "[never]", "")),
        ("We did not accept the offer and it would have cost", ("dropped", "", "it wasn’t fair")),
    ],
)
def test_each_changed_word_is_shown(quote, change):
    assert changes(quote) == ("altered", [change])


def test_a_cut_clause_s_negation_is_a_caution():
    said = describe(check_quote("We did not accept the offer … it would have cost", SOURCE)).quote
    assert (said.label, said.cautions) == (
        "Exact",
        ["A negation comes or goes, which may reverse the sense."],
    )


def test_words_out_of_order_are_named():
    result = check_quote("He walked out … We did not accept the offer", SOURCE)
    assert (result.verdict, result.location.changes[0].moved) == ("altered", True)


@pytest.mark.parametrize("source", [SOURCE, "", "..."])
@pytest.mark.parametrize(
    "quote", ["The weather is fine in the north today", "taxes", "it is a day of the dead"]
)
def test_absent(quote, source):
    result = check_quote(quote, source)
    assert (result.verdict, result.location) == ("absent", None)


@pytest.mark.parametrize(
    ("source", "quote", "change"),
    [
        ("他说：“我们不会接受这个提议。”", "我们会接受这个提议", ("dropped", "", "不")),
        ("मंत्री ने कहा कि यह दिन बहुत अच्छा था", "कहा कि यह दीन बहुत अच्छा था", ("replaced", "दीन", "दिन")),
        ("Он сказал, что мы не приняли предложение", "что мы приняли предложение", ("dropped", "", "не")),
    ],
)
def test_other_scripts(source, quote, change):
    assert changes(quote, source) == ("altered", [change])


def test_offsets_index_the_markup_and_the_quote():
    page, quote = "<p>Caf&eacute; \U0001f600 We <b>did not</b> accept it.</p>", "\U0001f600 We did so accept"
    location = check_quote(quote, prose_of(page, "html")).location
    (change,) = location.changes
    assert page[location.start : location.end] == "\U0001f600 We <b>did not</b> accept"
    assert (page[change.start : change.end], quote[change.quote_start : change.quote_end]) == ("not", "so")


def test_of_several_places_the_one_with_the_same_punctuation_counts():
    result = check_quote("no, we did", "He said no we did. She said no, we did.")
    assert (result.verdict, result.location.start, result.location.occurrences) == ("exact", 28, 2)


def test_disguised_letters_in_the_quote_are_reported():
    assert [entry.kind for entry in check_quote("We did nоt accept", SOURCE).hidden] == ["lookalikes"]


@pytest.mark.parametrize(
    "quote", ["", " … ", "[sic]", "word " * (MAX_QUOTE_WORDS + 1)], ids=lambda quote: quote[:9]
)
def test_a_quote_that_cannot_be_checked(quote):
    with pytest.raises(WmlensError, match="the quote"):
        check_quote(quote, SOURCE)


def test_in_a_book_and_across_its_pages():
    rng = random.Random(1)
    words = rng.choices([f"w{n}" for n in range(9_000)], [1 / n for n in range(1, 9_001)], k=200_000)
    book = copies.wrapped(" ".join(words))
    long = [*words[150_000:150_400], "changed", *words[150_401:150_800]]
    assert changes(" ".join(long), book) == ("altered", [("replaced", "changed", words[150_400])])
    spliced = check_quote(" ".join([*words[1_000:1_100], "…", *words[190_000:190_008]]), book)
    assert (spliced.verdict, spliced.location.changes[0].words) == ("exact", 188_900)
    assert any("far apart" in caution for caution in describe(spliced).quote.cautions)
    assert check_quote(" ".join(rng.sample(words, 30)), book).verdict == "absent"


@pytest.mark.parametrize(
    ("quote", "thin", "marked"),
    [
        ("did not accept the offer", False, "inside"),
        ("the minister said: We did", False, "partly"),
        ("He walked out", False, "outside"),
        ("the minister said … He walked out", False, "outside"),
        ("did not accept the offer", True, "thin"),
    ],
)
def test_where_the_quote_lies(quote, thin, marked):
    span = Span(start=SOURCE.index("We did"), end=SOURCE.index(" a day"), key="k", log10_p=-9, thin=thin)
    key = KeyResult(name="k", log10_p=-9, tokens_scored=60, tokens_needed=40, published=True)
    fields = {"false_alarm": 1e-5, "not_checked": [], "words": 60, "words_needed": 40}
    result = check_quote(
        quote, SOURCE, Report(verdict="found", log10_p=-9, keys=[key], spans=[span], **fields)
    )
    assert result.marked == marked
    assert any("forge" in caution for caution in describe(result).mark.cautions) == (marked != "outside")


WORDS = st.lists(st.sampled_from(["a", "b", "c", "d", "not"]), min_size=1, max_size=12).map(" ".join)


@given(WORDS, WORDS)
def test_a_plain_quote_is_exact_just_when_the_source_holds_it(quote, source):
    assert (check_quote(quote, source).verdict == "exact") == (f" {quote} " in f" {source} ")


@given(st.text("ab []….?,-\n\u200b\ud800", max_size=25), st.text("ab []….?,-\n\u200b\ud800", max_size=40))
def test_every_change_lies_in_both_texts(quote, source):
    result = check_quote(f"{quote}]] a b", f"{source} a b")
    for change in result.location.changes if result.location else []:
        assert 0 <= change.start <= change.end <= len(source) + 4
        assert 0 <= change.quote_start <= change.quote_end <= len(result.quote)
    assert result.model_dump_json() and describe(result).model_dump_json()


def test_a_quote_is_not_called_absent_from_a_part_that_was_not_read():
    text = "The council met on Tuesday."
    result = check_quote("nobody was hurt in the fire", Prose(text, text, unread=("Page 2 is a scan.",)))
    assert "could not be read" in describe(result).quote.headline


@pytest.mark.parametrize(
    ("source", "quote", "cut"),
    [
        ("Guests are not permitted to park in the yard.", "... permitted to park in the yard", "not"),
        ("Guests aren’t\never permitted to park.", "permitted to park", "aren’t\never"),
        ("I do not believe that Mr. Hill signed the deed.", "signed the deed", "not believe that Mr. Hill"),
        ("She denies that he signed the deed.", "he signed the deed", "denies that"),
        ("We have never, as far as I know, sold a list.", "sold a list", "never, as far as I know"),
        ("Der Rat billigt den Plan nicht.", "Der Rat billigt den Plan", "nicht"),
        ("It did not rain. We sold a list.", "We sold a list", None),
        ("It did not rain but we sold a list.", "we sold a list", None),
        ("No, we sold a list.", "we sold a list", None),
        ("If it does not rain, we sell lists.", "we sell lists", None),
        ("We not only sold a list, we gave one away.", "sold a list", None),
        ("They never sold a list. We sold a list.", "sold a list", None),
        ("We sold a list, not a map.", "We sold a list", None),
    ],
)
def test_a_negation_that_is_cut_off_gets_a_warning(source, quote, cut):
    result = check_quote(quote, source)
    assert (result.verdict, result.location.cut_negation) == ("exact", bool(cut))
    assert [change.original for change in result.location.changes] == [cut] * bool(cut)
    assert any("negation" in caution for caution in describe(result).quote.cautions) == bool(cut)


@pytest.mark.parametrize(
    "quote",
    [
        "the chair of the board resigned",
        "the chair of the board resign[ed]",
        "resigned on Monday over the audit",
        "the board resigned on Monday",
        "the chair of the board quit",
    ],
)
@pytest.mark.parametrize("verb", ["did not resign", "didn't resign", "has never resigned"])
def test_a_negation_that_goes_in_a_change_of_tense_gets_a_warning(quote, verb):
    result = check_quote(quote, f"In the end the chair of the board {verb} on Monday over the audit.")
    assert any("negation" in caution for caution in describe(result).quote.cautions)


BREAKS = ["-\n", " -\n", "- \r\n  ", "\u2010\n", "\xad\n", "-\n\n", "-\n\f", "-\n> ", "- ", "¬\n"]


@pytest.mark.parametrize("hyphen", BREAKS)
@pytest.mark.parametrize(
    ("source", "quote"),
    [
        ("the sur|vey of the dam|age", "survey of the damage"),
        ("the coun|cil’s in|ter|national plan", "council's international"),
        ("a well|known and long|standing rule", "a well-known and longstanding rule"),
        ("we co|operate, as they cooperate now", "we co-operate, as they cooperate now"),
        ("the survey of the damage", "the sur|vey of the dam|age"),
        ("the sur|vey of the damage", "the surv|ey of the damage"),
        ("die Über|prü|fung der Schä|den", "Überprüfung der Schäden"),
    ],
)
def test_a_hyphen_at_a_line_s_end_is_no_change(source, quote, hyphen):
    assert changes(quote.replace("|", hyphen), source.replace("|", hyphen)) == ("exact", [])


def test_words_that_are_joined_without_a_line_s_end_are_a_change():
    assert changes("he is notable to speak today", "he is not able to speak today")[0] == "altered"
