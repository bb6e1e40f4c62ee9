"""The stated limits. All lie far above real use, and are tested before the work that they bound."""

from wmcore.errors import WmlensError

MEGABYTE = 1_000_000
MAX_FILE_BYTES = 100 * MEGABYTE
"""One file, or one XML part of an office file. A ZIP, a table and a mailbox on disk are streamed, and exempt."""
MAX_CHARACTERS = 10_000_000
"""One document's text, without its markup."""
MAX_TAGS = 4_000_000
"""The tags of an HTML page or an XML part, or the commands of an RTF file."""
MAX_PDF_PAGES = 5_000
MAX_ZIP_ENTRIES = 5_000
MAX_ZIP_BYTES = 1_000 * MEGABYTE
"""Unpacked. Like the number of entries, it counts the ZIPs inside a ZIP too."""
MAX_ZIP_DEPTH = 3
MAX_WRAPPINGS = 5
"""Messages that are attached to messages, and gzip files."""

SPLIT_IT = "Split it and check the parts."


def refuse_if_too_long(text: str) -> None:
    refuse_if_too_many_characters(len(text))


def refuse_if_too_many_characters(count: int) -> None:
    if count > MAX_CHARACTERS:
        raise WmlensError(f"The text is longer than the limit of {MAX_CHARACTERS:,} characters", SPLIT_IT)


def refuse_if_too_many_tags(count: int) -> None:
    if count > MAX_TAGS:
        raise WmlensError(f"The document's markup has more than the limit of {MAX_TAGS:,} tags", SPLIT_IT)


def refuse_if_too_large(size: int, what: str = "The file") -> None:
    if size > MAX_FILE_BYTES:
        raise WmlensError(f"{what} is larger than the limit of {MAX_FILE_BYTES // MEGABYTE} MB", SPLIT_IT)
