"""The offset map, against a model that remembers where every character came from."""

import pickle

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.text.samples import source_of
from wmcore.evidence.budget import reading_shares
from wmcore.text.markup import prose_of
from wmcore.text.prose import Prose
from wmcore.text.readings import readings

PIECES = [
    *"\r\n\x00\x0c\t\ud83d\u200b\u200d\ufe0f\xad\xa0\u0301ﬁ’“ае潮🌊{}$%&<>-",
    *["\r\n", "\n\n", " ", "word ", "the harbour empties twice a day and the boats\n", "exam-\n", "ple "],
    *["<p>", "</p>", "<br>", "<pre>", "<!--", "-->", "<![", "<script>", "&amp;", "&#", "<b hidden>", "</b>"],
    *["\\emph{", "\\cite{", "\\'e", "\\[", "\\]", "\\begin{verbatim}", "\\end{verbatim}", "\\", "\\verb||"],
]
messy = st.lists(st.sampled_from(PIECES), max_size=40).map("".join)


@given(st.text("ab", max_size=30), st.data())
def test_passes_of_edits_compose(source, data):
    prose, origins = Prose.of(source), [(at, at + 1) for at in range(len(source))]
    for letter in "XYZ":
        cuts = sorted(data.draw(st.sets(st.integers(0, len(prose.text)), max_size=8)))
        spans = zip(cuts[::2], cuts[1::2], strict=False)
        edits = [(start, end, letter * data.draw(st.integers(0, 3))) for start, end in spans]
        text = prose.text
        for start, end, new in reversed(edits):
            text = text[:start] + new + text[end:]
            origins[start:end] = [(origins[start][0], origins[end - 1][1])] * len(new)
        prose = prose.edited(edits)
        assert prose.text == text
    for start in range(len(origins)):
        for end in range(start + 1, len(origins) + 1):
            assert prose.to_source(start, end) == (origins[start][0], origins[end - 1][1])


@given(messy, st.sampled_from(["text", "html", "latex"]))
def test_every_reading_of_any_text_maps_in_order_into_its_source(source, kind):
    read = readings(prose_of(source, kind))
    assert sum(reading_shares(len(read))) == pytest.approx(1)
    assert len({prose.text for prose in read}) == len(read) <= 3
    for prose in read:
        assert prose.source == source
        assert b"\0" not in prose.text.encode()
        spans = [prose.to_source(at, at + 1) for at in range(len(prose.text))]
        assert all(0 <= start <= end <= len(source) for start, end in spans)
        assert spans == sorted(spans)
        for character, (start, end) in zip(prose.text, spans, strict=True):
            if character in "dh潮":
                assert character in source[start:end]


def test_what_was_cut_out_at_an_edge_stays_outside():
    prose = Prose.of("<b>one</b> two").edited([(0, 3, ""), (6, 10, "")])
    assert source_of(prose, "one") == "one"
    assert source_of(prose, "one two") == "one</b> two"
    assert prose.to_source(3, 3) == (10, 10)


def test_overlapping_edits_are_refused():
    with pytest.raises(ValueError, match="out of order"):
        Prose.of("abcd").edited([(0, 3, ""), (2, 4, "")])


def test_a_pickle_keeps_the_map():
    prose = pickle.loads(pickle.dumps(prose_of("<p>a &amp; b</p>", "html")))
    assert source_of(prose, "& b") == "&amp; b"
