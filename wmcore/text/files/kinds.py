"""Tells a file's type from its first bytes, and from its suffix only where those say nothing."""

import re
from pathlib import PurePosixPath
from typing import BinaryIO, Literal, get_args
from zipfile import ZipFile

from wmcore.errors import WmlensError
from wmcore.text.files.failures import ASK_AGAIN, encrypted
from wmcore.text.files.zips import open_zip, read_entry
from wmcore.text.limits import MAX_FILE_BYTES
from wmcore.text.omissions import RECOGNISE_IT

_Package = Literal["docx", "odt", "pptx", "epub"]
_Table = Literal["jsonl", "json", "csv", "parquet"]
_Container = Literal["zip", "gzip", "mbox"]
FileKind = Literal[
    "text", "html", "latex", "pdf", "rtf", "srt", "vtt", "mail", "mhtml", _Package, _Table, _Container
]
PACKAGES, TABLES = get_args(_Package), get_args(_Table)

_HEAD_BYTES = 1024
_OLE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
_PDF = re.compile(rb"^%PDF-\d", re.MULTILINE)
_RTF = re.compile(rb"(?:\xef\xbb\xbf)?\s*\{\\rtf")
_HTML = re.compile(rb"(?:\xef\xbb\xbf)?\s*(?:<\?xml[^>]*>\s*)?<(?:!doctype\s+html|html[\s>])", re.IGNORECASE)
_LATEX = re.compile(rb"(?:\xef\xbb\xbf)?\s*(?:%[^\n]*\n\s*)*+\\documentclass")
_ARRAY = re.compile(rb"(?:\xef\xbb\xbf)?\s*\[ *[\r\n]")
_VTT = re.compile(rb"(?:\xef\xbb\xbf)?WEBVTT\s")
_SRT = re.compile(rb"(?:\xef\xbb\xbf)?\s*\d+\s+\d+:\d\d:\d\d,\d+ *-->")
_MBOX = re.compile(rb"From (?:\S+ .*\d\d:\d\d.*|-?\r?)\n[\w-]+: ")
_MAIL = re.compile(
    rb"(?:[\w-]+:.*\n(?:[ \t].*\n)*+)*?(?:MIME-Version|Received|Message-ID|Content-Type):", re.IGNORECASE
)

_TEXT_SUFFIXES: dict[str, FileKind] = {
    **dict.fromkeys((".html", ".htm", ".xhtml", ".svg"), "html"),
    **dict.fromkeys((".tex", ".latex", ".ltx"), "latex"),
    **dict.fromkeys((".jsonl", ".ndjson"), "jsonl"),
    **dict.fromkeys((".csv", ".tsv"), "csv"),
    **dict.fromkeys((".mht", ".mhtml"), "mhtml"),
    **{".json": "json", ".srt": "srt", ".vtt": "vtt", ".eml": "mail", ".mbox": "mbox"},
    **dict.fromkeys((".md", ".markdown"), "text"),
}
_BINARY_SUFFIXES = {".pdf", ".docx", ".odt", ".rtf", ".zip", ".pptx", ".odp", ".epub", ".parquet", ".gz"}
DOCUMENT_SUFFIXES = {*_TEXT_SUFFIXES, *_BINARY_SUFFIXES, ".txt", ".doc"} - {".json"}
"""A file with one of these counts even if its name starts with a dot, as the settings of tools do."""

EXPORT_IT = "Open it, save it as DOCX or PDF, and check that."
_OLD_WORD = ("This is an old Word file (.doc) or another old Office file, which cannot be read", EXPORT_IT)
_PAGES = ("This is an Apple Pages, Keynote or Numbers file, which cannot be read", EXPORT_IT)
_SPREADSHEET = ("This is a spreadsheet, which cannot be read", "Save it as CSV and check that.")
_UNREADABLE = {
    suffix: refusal
    for suffixes, refusal in {
        ".doc .dot": _OLD_WORD,
        ".pages .numbers": _PAGES,
        ".ppt": ("This is an old PowerPoint file, which cannot be read", "Save it as PPTX and check that."),
        ".xls .xlsx .ods": _SPREADSHEET,
        ".msg .pst .ost": ("This is Outlook's own format, which cannot be read", "Save the message as .eml."),
        ".jpg .jpeg .png .gif .heic .webp .tif .tiff .bmp": ("This is a picture, not text", RECOGNISE_IT),
        ".gdoc .url .webloc .lnk": (
            "This is a link to a document, not the document",
            "Download the document as DOCX and check that.",
        ),
        ".c2pa": (
            "This is a signature, not a document",
            "Check the file that it signs, with this beside it.",
        ),
        ".rar .7z .tar .tgz .bz2 .xz .zst": ("This archive is not a ZIP", "Unpack it and check the folder."),
        ".wpd .wps .fodt": ("This type of file cannot be read", EXPORT_IT),
    }.items()
    for suffix in suffixes.split()
}


def suffix_of(name: str) -> str:
    return PurePosixPath(name).suffix.lower()


def is_table(name: str) -> bool:
    return _TEXT_SUFFIXES.get(suffix_of(name)) in TABLES


def is_latex(name: str, head: bytes) -> bool:
    return _TEXT_SUFFIXES.get(suffix_of(name)) == "latex" or bool(_LATEX.match(head, 0, _HEAD_BYTES))


def refuse_by_suffix(name: str) -> None:
    if refusal := _UNREADABLE.get(suffix_of(name)):
        raise WmlensError(*refusal)


def kind_of(name: str, stream: BinaryIO) -> FileKind:
    """Raises for a file that no reader takes. Leaves the stream at its start."""
    try:
        return _kind_of(name, stream)
    finally:
        stream.seek(0)


def _kind_of(name: str, stream: BinaryIO) -> FileKind:
    head, suffix = stream.read(_HEAD_BYTES), suffix_of(name)
    if head.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        with open_zip(stream, "ZIP" if suffix == ".zip" else "file") as package:
            return _kind_of_package(name, package)
    if head.startswith(b"%PDF-") or (suffix == ".pdf" and _PDF.search(head)):
        return "pdf"
    if _RTF.match(head):
        return "rtf"
    if head.startswith(b"\x1f\x8b") and suffix != ".tgz":
        return "gzip"
    if head.startswith(b"PAR1\x15") or (suffix == ".parquet" and head.startswith(b"PAR1")):
        return "parquet"
    if head.startswith(_OLE):
        locked = "EncryptedPackage".encode("utf-16-le") in stream.read(MAX_FILE_BYTES) + head
        raise encrypted("Office file") if locked else WmlensError(*_UNREADABLE.get(suffix, _OLD_WORD))
    if _VTT.match(head) or _SRT.match(head):
        return "vtt" if _VTT.match(head) else "srt"
    if _MBOX.match(head):
        return "mbox"
    if _TEXT_SUFFIXES.get(suffix) == "jsonl" and _ARRAY.match(head):
        return "json"
    if suffix in _TEXT_SUFFIXES:
        return _TEXT_SUFFIXES[suffix]
    # A web page under a binary suffix is mostly the sign-in page of a failed download.
    if suffix in _BINARY_SUFFIXES:
        cause = f"The file is damaged, or is no {suffix[1:].upper()} file" if head else "The file is empty"
        raise WmlensError(cause, f"{ASK_AGAIN} If it is plain text, name it .txt.")
    if _HTML.match(head):
        return "html"
    refuse_by_suffix(name)
    if _MAIL.match(head):
        return "mail"
    return "latex" if _LATEX.match(head) else "text"


def _kind_of_package(name: str, package: ZipFile) -> FileKind:
    """Most office formats are ZIPs too."""
    names = set(package.namelist())
    if "[Content_Types].xml" in names and not any(part.startswith("word/") for part in names):
        if any(part.startswith("ppt/") for part in names):
            return "pptx"
        raise WmlensError(*_SPREADSHEET)
    if "word/document.xml" in names or "[Content_Types].xml" in names or suffix_of(name) == ".docx":
        return "docx"
    if "META-INF/container.xml" in names or suffix_of(name) == ".epub":
        return "epub"
    if "mimetype" in names:
        if re.search(
            rb"opendocument\.(?:text|presentation)", read_entry(package, package.getinfo("mimetype"))
        ):
            return "odt"
        refuse_by_suffix(name)
        raise WmlensError("This type of file cannot be read", EXPORT_IT)
    if "Index/Document.iwa" in names:
        raise WmlensError(*_PAGES)
    refuse_by_suffix(name)
    return "odt" if suffix_of(name) == ".odt" else "zip"
