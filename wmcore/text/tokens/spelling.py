"""How a vocabulary spells the bytes that its tokens stand for."""

import re

BLANK = "▁"
"""SentencePiece's sign for a space."""

_PRINTABLE = [*range(33, 127), *range(161, 173), *range(174, 256)]
_HIDDEN = [byte for byte in range(256) if byte not in _PRINTABLE]
_TO_SIGN = {byte: 256 + place for place, byte in enumerate(_HIDDEN)}
_TO_BYTE = {sign: byte for byte, sign in _TO_SIGN.items()}
_ONE_BYTE = re.compile(r"<0x([0-9A-F]{2})>")


def byte_level(raw: bytes) -> str:
    """GPT-2's spelling, in which every byte is one printable character."""
    return raw.decode("latin-1").translate(_TO_SIGN)


def fallback_byte(byte: int) -> str:
    """SentencePiece's token for a byte of a character that has no token."""
    return f"<0x{byte:02X}>"


def bytes_of(token: str, is_byte_level: bool) -> bytes:
    if is_byte_level:
        try:
            return token.translate(_TO_BYTE).encode("latin-1")
        except UnicodeEncodeError:
            return token.encode()  # A control token, which is spelled as it is.
    one = _ONE_BYTE.fullmatch(token)
    return bytes.fromhex(one[1]) if one else token.replace(BLANK, " ").encode()
