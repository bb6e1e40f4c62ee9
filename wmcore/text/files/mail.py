"""E-mail: each message is a document, and so is each file attached to it."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from email import message_from_bytes, policy
from email.message import Message
from email.utils import parsedate_to_datetime
from io import BytesIO
from typing import BinaryIO, NamedTuple

from wmcore.errors import WmlensError
from wmcore.text.files.decoding import decode
from wmcore.text.files.joining import joined
from wmcore.text.limits import MAX_FILE_BYTES, MEGABYTE
from wmcore.text.markup.html import html_with_pictures
from wmcore.text.omissions import (
    FIGURE_AREA,
    RECOGNISE_IT,
    SMALL_FIGURE_AREA,
    with_lost_letters,
    with_pictures,
)
from wmcore.text.places import Place
from wmcore.text.prose import Prose
from wmcore.text.styles import Style

_SEPARATOR = re.compile(rb"From (?:\S+ .*\d\d:\d\d|-?\s*$)")
_ESCAPED_FROM = re.compile(rb"^>(?=>*From )")
_QUOTE_MARKS = re.compile(r"^(?:> ?)+", re.MULTILINE)
_QUOTED_LINES = re.compile(r"(?:^>.*\n?)+", re.MULTILINE)
_FLOWED = re.compile(r"(?<!^--) \n(?:>+ ?| )?(?=[^\n>])", re.MULTILINE)
_NO_WRITING = re.compile(r"application/(?:x-)?(?:pkcs7-signature|pgp-signature|pgp-keys)|text/(?:x-)?vcard")
_LOGO_BYTES = 30_000


class Mail(NamedTuple):
    body: Prose | None
    """None if the message is no more than a cover for its attachments."""
    attachments: list[tuple[str, bytes]]


def messages(mailbox: BinaryIO) -> Iterator[bytes]:
    """One at a time, since a mailbox may be of any size. `mailbox.mbox` would need it on the disk."""
    message = BytesIO()
    while line := mailbox.readline(MEGABYTE):
        if _SEPARATOR.match(line):
            if message.getvalue().strip():
                yield message.getvalue()
            message = BytesIO()
        elif message.tell() <= MAX_FILE_BYTES:
            message.write(_ESCAPED_FROM.sub(b"", line))
    yield message.getvalue()


def read_mail(data: bytes, *, is_page: bool = False) -> Mail:
    """`is_page`: it is a saved web page, whose other parts are its pictures and style sheets."""
    message = message_from_bytes(data.removeprefix(b"\xef\xbb\xbf"), policy=policy.default)
    texts: list[Prose] = []
    attachments: list[tuple[str, bytes]] = []
    pictures: list[float] = []
    for part in _shown_parts(message):
        kind, attached = part.get_content_type(), part.get_content_disposition() == "attachment"
        if kind in ("text/plain", "text/html") and not attached and not part.get_filename():
            texts.append(_text(part))
        elif is_page or _NO_WRITING.fullmatch(kind):
            continue
        elif kind.startswith("image/") and not attached:
            pictures.append(FIGURE_AREA if len(_content(part)) > _LOGO_BYTES else SMALL_FIGURE_AREA / 2)
        else:
            attachments.append((_file_name(part, len(attachments) + 1), _content(part)))
    if not any(each.text.strip() for each in texts):
        if attachments and not pictures:
            return Mail(None, attachments)
        if not (attachments or _header(message, "Subject")):
            raise WmlensError("The message has no text: it is empty, or holds only pictures", RECOGNISE_IT)
    place = Place(0, time=_date(message), sender=_header(message, "From"))
    body = joined((place, each) for each in [Prose.of(_header(message, "Subject")), *texts])
    return Mail(with_lost_letters(with_pictures(_with_quoted_places(body, place), pictures)), attachments)


def _shown_parts(part: Message) -> Iterator[Message]:
    if part.get_content_maintype() != "multipart" or not part.is_multipart():
        yield part
        return
    inner = [each for each in part.get_payload() if isinstance(each, Message)]
    if part.get_content_subtype() == "alternative":  # The last is the richest, which a mail program shows.
        shown = [
            each
            for each in inner
            if each.get_content_type() in ("text/plain", "text/html") or each.is_multipart()
        ]
        inner = [each for each in shown if each.is_multipart() or _content(each).strip()][-1:] or inner
    for each in inner:
        yield from _shown_parts(each)


def _content(part: Message) -> bytes:
    if part.is_multipart():  # A forwarded message.
        return b"".join(each.as_bytes() for each in part.get_payload() if isinstance(each, Message))
    content = part.get_payload(decode=True)
    return content if isinstance(content, bytes) else b""


def _file_name(part: Message, number: int) -> str:
    name = re.split(r"[/\\]", part.get_filename() or "")[-1] or f"attachment-{number}"
    is_message = part.get_content_type() == "message/rfc822"
    return f"{name.removesuffix('.eml')}.eml" if is_message else name


def _text(part: Message) -> Prose:
    content = _content(part)
    try:
        text = content.decode(part.get_content_charset() or "utf-8")
    except (LookupError, UnicodeError):
        text = decode(content)
    if part.get_content_subtype() == "html":
        return html_with_pictures(text)[0]
    prose = Prose.of(text.replace("\r\n", "\n"))
    prose = prose.with_styles(Style(*run.span(), "quote") for run in _QUOTED_LINES.finditer(prose.text))
    if str(part.get_param("format", "")).lower() == "flowed":
        gap = "" if str(part.get_param("delsp", "")).lower() == "yes" else " "
        prose = prose.edited((*wrap.span(), gap) for wrap in _FLOWED.finditer(prose.text))
    return prose.edited((*marks.span(), "") for marks in _QUOTE_MARKS.finditer(prose.text))


def _with_quoted_places(body: Prose, place: Place) -> Prose:
    """What a reply quotes is not its sender's own wording, and no model wrote the marks beside it."""
    places, end = [place], 0
    for quote in sorted(style for style in body.styles if style.kind == "quote"):
        if quote.start >= end:
            end = quote.end
            places += [
                place._replace(start=quote.start, part="quoted in a message"),
                place._replace(start=end),
            ]
    styles = tuple(style for style in body.styles if style.kind != "quote")
    return replace(body, styles=styles, places=tuple(places))


def _header(message: Message, name: str) -> str:
    """A malformed header must not cost the body."""
    with suppress(ValueError, IndexError, AttributeError, TypeError):
        return " ".join(str(message[name] or "").encode(errors="replace").decode().split())
    return ""


def _date(message: Message) -> str:
    written = _header(message, "Date")
    with suppress(ValueError):
        return parsedate_to_datetime(written).strftime("%Y-%m-%d %H:%M %z").strip()
    return written
