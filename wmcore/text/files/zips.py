"""Opens ZIP containers, office files among them, within the limits."""

import zlib
from io import SEEK_END
from typing import BinaryIO
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from wmcore.errors import WmlensError
from wmcore.text import limits
from wmcore.text.files.failures import damaged, encrypted
from wmcore.text.limits import MAX_ZIP_ENTRIES, SPLIT_IT, refuse_if_too_large

_END_RECORD = b"PK\x05\x06"
_END_RECORD_REACH = 22 + 0xFFFF
_SEE_ZIP64 = 0xFFFFFFFF
_MAX_DIRECTORY_BYTES = 1_000 * MAX_ZIP_ENTRIES
_ENCRYPTED_FLAG = 0x1
_BROKEN = (BadZipFile, zlib.error, EOFError, ValueError, OSError, NotImplementedError)


def too_many_entries() -> WmlensError:
    return WmlensError(f"The ZIP holds more than the limit of {MAX_ZIP_ENTRIES:,} entries", SPLIT_IT)


def open_zip(stream: BinaryIO, what: str) -> ZipFile:
    # `ZipFile` parses the whole directory before its entries can be counted.
    if _MAX_DIRECTORY_BYTES < _directory_bytes(stream) < _SEE_ZIP64:
        raise too_many_entries()
    try:
        return ZipFile(stream)
    except _BROKEN as error:
        raise damaged(what) from error


def _directory_bytes(stream: BinaryIO) -> int:
    stream.seek(max(0, stream.seek(0, SEEK_END) - _END_RECORD_REACH))
    _, found, record = stream.read().rpartition(_END_RECORD)
    return int.from_bytes(record[8:12], "little") if found else 0


def read_entry(package: ZipFile, entry: ZipInfo, what: str = "The file") -> bytes:
    """Never unpacks more than the entry declares."""
    refuse_if_too_large(entry.file_size, what)
    if entry.flag_bits & _ENCRYPTED_FLAG:
        raise encrypted("ZIP")
    # `zipfile` can bound what it unpacks for these two methods alone.
    if entry.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
        raise WmlensError("The ZIP uses an unusual compression method", "Unpack it and check the folder.")
    try:
        with package.open(entry) as content:
            return content.read(entry.file_size + 1)
    except _BROKEN as error:
        raise damaged("file") from error


def unpacked_size(package: ZipFile) -> int:
    return sum(entry.file_size for entry in package.infolist())


def unpacks_too_far() -> WmlensError:
    limit = f"{limits.MAX_ZIP_BYTES // limits.MEGABYTE:,} MB"
    return WmlensError(f"The ZIP unpacks to more than the limit of {limit}", SPLIT_IT)


def refuse_if_it_swells(package: ZipFile) -> None:
    """For a document of many parts, each of which may be within its own limit."""
    if unpacked_size(package) > limits.MAX_ZIP_BYTES:
        raise unpacks_too_far()
