"""E-books: the chapters, in their reading order."""

import posixpath
from typing import BinaryIO
from urllib.parse import unquote

from wmcore.errors import WmlensError
from wmcore.text.files.decoding import decode
from wmcore.text.files.joining import joined
from wmcore.text.files.xml_parts import PartReader, read_part
from wmcore.text.files.zips import open_zip, refuse_if_it_swells
from wmcore.text.markup.html import html_with_pictures
from wmcore.text.omissions import FIGURE_AREA, with_pictures, with_unread
from wmcore.text.places import Place
from wmcore.text.prose import Prose


class _Listing(PartReader):
    """Reads the container, the package file that it names, and the list of what is encrypted."""

    def __init__(self) -> None:
        super().__init__()
        self.package_file = ""
        self.files: dict[str, str] = {}
        self.spine: list[str] = []
        self.encrypted: set[str] = set()

    def start(self, name: str, attributes: dict[str, str]) -> None:
        if name == "rootfile" and not self.package_file:
            self.package_file = attributes.get("full-path", "")
        elif name == "item":
            path = posixpath.join(posixpath.dirname(self.package_file), unquote(attributes.get("href", "")))
            self.files[attributes.get("id", "")] = posixpath.normpath(path)
        elif name == "itemref":
            self.spine.append(attributes.get("idref", ""))
        elif name == "CipherReference":
            self.encrypted.add(unquote(attributes.get("URI", "")))


def read_epub(stream: BinaryIO) -> Prose:
    listing, pictures = _Listing(), list[float]()
    with open_zip(stream, "e-book") as package:
        refuse_if_it_swells(package)
        listing.read(package, "META-INF/container.xml")
        listing.read(package, listing.package_file)
        listing.read_if_present(package, "META-INF/encryption.xml")
        chapters = list(dict.fromkeys(listing.files.get(each, each) for each in listing.spine))
        if listing.encrypted.intersection(chapters):
            raise WmlensError("The e-book is copy-protected", "Ask for a copy without protection.")
        missing = [name for name in chapters if name not in package.NameToInfo]

        def chapter(name: str) -> tuple[Place, Prose]:
            prose, areas = html_with_pictures(decode(read_part(package, name)))
            pictures.extend(areas if prose.text.strip() else [FIGURE_AREA] * len(areas))
            return Place(0, part=posixpath.basename(name)), prose

        book = with_pictures(
            joined(chapter(name) for name in chapters if name in package.NameToInfo), pictures
        )
    if missing:
        return with_unread(book, f"The e-book lacks its chapter {missing[0]}", "Ask for a new copy.")
    return book
