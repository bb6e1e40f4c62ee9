"""Bytes to text."""

import codecs
import json
import re
from io import TextIOWrapper
from typing import BinaryIO

from wmcore.errors import WmlensError

# Left open, the guess strays into mainframe and 7-bit mail encodings that no one saves an essay in.
_OF_TEXT = (
    "utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 utf-32-le utf-32-be cp1250 cp1251 cp1252 cp1253 "
    "cp1254 cp1255 cp1256 cp1257 cp1258 cp874 cp932 cp949 gb18030 big5 euc-jp koi8-r iso8859-2 mac-roman"
)
_OF_ZIP_NAMES = "utf-8 cp850 cp866 cp932 cp949 gb18030 big5"
_SAMPLE_BYTES = 1 << 18
_STRAY = re.compile("[\udc80-\udcff]")
_STRAYS_AS_WINDOWS = "wmlens-cp1252"


def _as_windows(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error(_STRAYS_AS_WINDOWS, _as_windows)


def _encoding_of(data: bytes, among: str) -> str | None:
    import chardet

    return chardet.detect(
        data,
        max_bytes=len(data) + 1,
        include_encodings=among.split(),
        no_match_encoding="utf-8",
        compat_names=False,
    )["encoding"]


def decode(data: bytes) -> str:
    """Without the byte-order mark, and with line ends untouched."""
    return data.decode(*_codec(data))


def text_stream(stream: BinaryIO) -> TextIOWrapper:
    """Like `decode`, for a file that may not fit in memory. Its start decides the encoding."""
    sample = stream.read(_SAMPLE_BYTES)
    stream.seek(0)
    if (wide := json.detect_encoding(sample)).startswith(("utf-16", "utf-32")):
        return TextIOWrapper(stream, wide, "replace", newline="")
    whole_lines = sample[: sample.rfind(b"\n") + 1] if len(sample) == _SAMPLE_BYTES else sample
    return TextIOWrapper(stream, *_codec(whole_lines or sample), newline="")


def _is_mostly_utf8(data: bytes) -> bool:
    """A few bytes that were pasted in from another encoding must not garble all the rest."""
    text = data.decode(errors="surrogateescape")
    strays = len(text) - len(_STRAY.sub("", text))
    return 0 < 2 * strays <= len(text) - len(text.encode("ascii", "ignore")) - strays


def _codec(data: bytes) -> tuple[str, str]:
    """The encoding, and the name of what to do with bytes that do not fit it."""
    encoding = "utf-8-sig" if _is_mostly_utf8(data) and b"\0" not in data else _encoding_of(data, _OF_TEXT)
    if encoding is None:
        raise WmlensError(
            "This is not a text file, or it is damaged", "Save it as DOCX, PDF or plain text and check that."
        )
    return encoding, _STRAYS_AS_WINDOWS if encoding.startswith("utf-8") else "replace"


def decode_names(names: list[bytes]) -> list[str]:
    """Names from one archive share an encoding, and one alone is too short to tell it by."""
    encoding = _encoding_of(b"\n".join(names), _OF_ZIP_NAMES) if names else None
    return [name.decode(encoding or "cp437", errors="replace") for name in names]
