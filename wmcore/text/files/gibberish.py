"""Tells the text of a font that does not say which letters its shapes are."""

import re
import unicodedata
from collections.abc import Iterator

from wmcore.text.files.pdf_layout import Line

_NO_CHARACTER = re.compile("[\x00\x01\x03-\x08\x0e-\x1f\x80-\x9f\ue000-\uf8ff\ufffd]")
_LATIN_WORD = re.compile(r"\b[a-z]{2,}+\b")
"""The parts of a name with underscores or digits are no words."""
_ACCENT = re.compile("[\u0300-\u036f]")
_SYMBOL = re.compile(r"""[!"#$%&'*+;<=>?@\\^`~¡-¿]""")
_RARE, _RARE_SHARE = "\\^`@", 0.09
"""These lie beside the letters in ASCII, so an alphabet that is shifted runs into them."""
_STRETCH, _SHORTEST_STRETCH = 300, 150
"""Characters that are judged together."""
_VOWELS, _COMMON = "aeiouy", "aeilnorstu"
"""Languages in Latin letters have shares of about 0.4 and 0.55 to 0.8; a shuffled alphabet, 0.23 and 0.38."""
_FEW_VOWELS, _FEW_COMMON, _FAR_TOO_FEW_COMMON = 0.3, 0.56, 0.44
_NO_CHARACTER_SHARE, _SYMBOL_SHARE, _LETTER_SHARE = 0.12, 0.15, 0.35


def gibberish_lines(lines: list[Line]) -> set[Line]:
    """Stretch by stretch, since a passage that was pasted in may have a font of its own."""
    return {line for stretch in _stretches(lines) if _is_gibberish(stretch) for line in stretch}


def _stretches(lines: list[Line]) -> Iterator[list[Line]]:
    stretch: list[Line] = []
    length = 0
    for line in lines:
        stretch.append(line)
        if (length := length + len(line.text)) >= _STRETCH:
            yield stretch
            stretch, length = [], 0
    if length >= _SHORTEST_STRETCH:
        yield stretch


def _is_gibberish(stretch: list[Line]) -> bool:
    text = " ".join(line.text for line in stretch)
    letters = "".join(_LATIN_WORD.findall(_ACCENT.sub("", unicodedata.normalize("NFD", text.lower()))))
    if 2 * len(letters) > len(text):
        vowels, common = (sum(map(letters.count, group)) / len(letters) for group in (_VOWELS, _COMMON))
        if common < (_FEW_COMMON if vowels < _FEW_VOWELS else _FAR_TOO_FEW_COMMON):
            return True
    # Formulas and tables have odd characters too, but in lines that are short or largely spaces.
    dense = "".join(line.text for line in stretch if len(line.text) > max(30, 4 * line.text.count(" ")))
    if 2 * len(dense) <= len(text):
        return False
    if len(_NO_CHARACTER.findall(dense)) > _NO_CHARACTER_SHARE * len(dense):
        return True
    rare = [dense.count(symbol) for symbol in _RARE]
    if sum(rare) > _RARE_SHARE * len(dense) and sum(map(bool, rare)) > 1:
        return True
    symbols = _SYMBOL.findall(dense)
    has_few_letters = sum(map(str.isalpha, dense)) < _LETTER_SHARE * len(dense)
    return has_few_letters and len(symbols) > _SYMBOL_SHARE * len(dense) and len(set(symbols)) > 4
