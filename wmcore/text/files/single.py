"""The prose of a file that holds one document."""

from io import SEEK_END
from typing import BinaryIO

from wmcore.errors import WmlensError
from wmcore.text.files.decoding import decode
from wmcore.text.files.docx import read_docx
from wmcore.text.files.kinds import RECOGNISE_IT, FileKind
from wmcore.text.files.odt import read_odt
from wmcore.text.files.pdf import read_pdf
from wmcore.text.files.rtf import read_rtf
from wmcore.text.limits import refuse_if_too_large, refuse_if_too_long
from wmcore.text.markup import prose_of
from wmcore.text.prose import Prose


def read_single(stream: BinaryIO, kind: FileKind) -> Prose:
    refuse_if_too_large(stream.seek(0, SEEK_END))
    stream.seek(0)
    match kind:
        case "pdf":
            prose = read_pdf(stream.read())
        case "docx":
            prose = read_docx(stream)
        case "odt":
            prose = read_odt(stream)
        case "rtf":
            prose = read_rtf(stream.read())
        case "html" | "latex":
            prose = prose_of(decode(stream.read()), kind)
        case _:
            prose = Prose.of(decode(stream.read()))
    refuse_if_too_long(prose.text)
    if kind != "text" and not prose.text.strip():
        raise WmlensError("The document has no text: it is empty, or holds only pictures", RECOGNISE_IT)
    return prose
