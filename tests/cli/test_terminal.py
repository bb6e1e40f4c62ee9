import unicodedata

from wmlens.render.terminal import plain

_DIRECTIONS = {"LRE", "RLE", "LRO", "RLO", "PDF", "LRI", "RLI", "FSI", "PDI"}


def test_no_character_that_a_terminal_would_obey_is_printed():
    """A terminal obeys more than Escape: U+009B starts a command by itself."""
    printed = plain("".join(map(chr, range(0x10000))))
    assert not [each for each in printed if unicodedata.category(each) in ("Cc", "Cs")]
    assert not [each for each in printed if unicodedata.bidirectional(each) in _DIRECTIONS]
    assert plain("Élève 図書館 🙂 שלום") == "Élève 図書館 🙂 שלום"
