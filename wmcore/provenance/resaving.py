"""The forms that a text may have had before an editor or a clipboard saved it again. None changes a word."""

import hashlib
import unicodedata
from collections.abc import Callable, Iterator

_LINE_ENDS: tuple[Callable[[str], str], ...] = (
    str,
    lambda text: text.replace("\r\n", "\n"),
    lambda text: text.replace("\r\n", "\n").replace("\n", "\r\n"),
)


def utf8(text: str) -> bytes:
    return text.encode(errors="surrogatepass")


def text_sha256(text: str) -> str:
    return hashlib.sha256(utf8(text)).hexdigest()


def earlier_forms(*parts: str) -> Iterator[tuple[bytes, ...]]:
    """The parts of one text in UTF-8: as they are, then with other accents, line ends and byte-order mark."""
    for spelt in dict.fromkeys((parts, tuple(unicodedata.normalize("NFC", part) for part in parts))):
        for *head, last in dict.fromkeys(tuple(map(convert, spelt)) for convert in _LINE_ENDS):
            bare = last.rstrip("\r\n")
            for ending in dict.fromkeys((last, bare, bare + "\n", bare + "\r\n")):
                first, *rest = map(utf8, (*head, ending))
                yield first, *rest
                yield utf8("\ufeff") + first, *rest
