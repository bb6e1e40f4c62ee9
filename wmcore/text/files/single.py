"""The prose of a file that holds one document."""

from io import SEEK_END
from typing import BinaryIO

from wmcore.errors import WmlensError
from wmcore.text.files.decoding import decode
from wmcore.text.files.kinds import FileKind
from wmcore.text.limits import refuse_if_too_large, refuse_if_too_long
from wmcore.text.markup.inclusions import NOTHING, Included
from wmcore.text.omissions import RECOGNISE_IT, with_lost_letters
from wmcore.text.prose import Prose


def read_single(stream: BinaryIO, kind: FileKind, included: Included = NOTHING) -> Prose:
    refuse_if_too_large(stream.seek(0, SEEK_END))
    stream.seek(0)
    prose = _prose(stream, kind, included)
    refuse_if_too_long(prose.text)
    if kind != "text" and not prose.text.strip() and not (kind == "latex" and prose.unread):
        raise WmlensError("The document has no text: it is empty, or holds only pictures", RECOGNISE_IT)
    return with_lost_letters(prose)


def _prose(stream: BinaryIO, kind: FileKind, included: Included) -> Prose:
    """Each reader is imported when it is needed, so that a check of one file starts quickly."""
    match kind:
        case "pdf":
            from wmcore.text.files.pdf import read_pdf

            return read_pdf(stream.read())
        case "docx":
            from wmcore.text.files.docx import read_docx

            return read_docx(stream)
        case "odt":
            from wmcore.text.files.odt import read_odt

            return read_odt(stream)
        case "pptx":
            from wmcore.text.files.pptx import read_pptx

            return read_pptx(stream)
        case "epub":
            from wmcore.text.files.epub import read_epub

            return read_epub(stream)
        case "rtf":
            from wmcore.text.files.rtf import read_rtf

            return read_rtf(stream.read())
        case "srt" | "vtt":
            from wmcore.text.files.subtitles import read_srt, read_vtt

            return (read_srt if kind == "srt" else read_vtt)(decode(stream.read()))
        case "html":
            from wmcore.text.markup.html import html_prose

            return html_prose(decode(stream.read()))
        case "latex":
            from wmcore.text.markup.latex import latex_prose

            return latex_prose(decode(stream.read()), included)
    return Prose.of(decode(stream.read()))
