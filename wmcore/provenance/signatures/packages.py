"""C2PA in DOCX and ODT. They are ZIPs, and c2pa-python cannot inflate, while word processors compress every part."""

from io import BytesIO
from zipfile import ZipFile, ZipInfo

from wmcore.errors import WmlensError
from wmcore.text.files.signed import PACKAGE_STORE
from wmcore.text.files.zips import open_zip, read_entry
from wmcore.text.limits import refuse_if_too_large

_CONTENT_TYPES = "[Content_Types].xml"
_STORE_TYPE = b'<Default Extension="c2pa" ContentType="application/c2pa"/>'


def store_in(package: bytes) -> bytes | None:
    """The manifest store: `None` if there is none, and empty if it is damaged."""
    with open_zip(BytesIO(package), "file") as archive:
        try:
            return read_entry(archive, archive.getinfo(PACKAGE_STORE))
        except KeyError:
            return None
        except WmlensError:
            return b""


def ready_to_sign(package: bytes) -> bytes:
    """The same parts uncompressed, and with a content type for the store, as a DOCX has for every part."""
    stored = BytesIO()
    with open_zip(BytesIO(package), "file") as archive, ZipFile(stored, "w") as copy:
        refuse_if_too_large(sum(entry.file_size for entry in archive.infolist()), "Uncompressed, the file")
        for entry in archive.infolist():
            content = read_entry(archive, entry)
            if entry.filename == _CONTENT_TYPES and b'Extension="c2pa"' not in content:
                content = content.replace(b"</Types>", _STORE_TYPE + b"</Types>")
            copy.writestr(ZipInfo(entry.filename, entry.date_time), content)
    return stored.getvalue()
