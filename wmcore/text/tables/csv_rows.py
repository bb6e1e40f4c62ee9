"""The rows of a CSV file, as spreadsheets save it: with any usual separator, and perhaps a title on top."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from io import StringIO
from itertools import chain, islice
from typing import TextIO

from wmcore.errors import WmlensError
from wmcore.text import limits
from wmcore.text.tables.fields import Fields, Record, Rows, is_prose

_SEPARATORS = ",;\t|"
_DECLARED = re.compile(r'"?sep=(.)"?[ ,;\t]*(?:\r\n?|\n)')
_SAMPLE_CHARACTERS, _SAMPLE_ROWS = 1 << 18, 50
_LONGEST_TITLE = 200
_SAVE_AGAIN = "Open the file in a spreadsheet, look at that row, and save it as CSV again."

_Cells = list[str] | WmlensError


def csv_rows(text: TextIO, fields: Fields) -> Rows:
    """Numbered as a spreadsheet numbers them, so the first row under a header is 2."""
    csv.field_size_limit(max(csv.field_size_limit(), limits.MAX_CHARACTERS + 1))
    head = text.read(_SAMPLE_CHARACTERS) + text.readline(limits.MAX_FILE_BYTES)
    declared = _DECLARED.match(head)
    head = head[declared.end() :] if declared else head
    fits = {each: _fit(head, each) for each in (declared[1] if declared else _SEPARATORS)}
    separator = max(fits, key=fits.__getitem__)
    rows = enumerate(_cells(chain(StringIO(head, newline=""), _lines(text)), separator), 1)
    filled = ((number, row) for number, row in rows if isinstance(row, WmlensError) or _filled(row))
    sample = list(islice(filled, _SAMPLE_ROWS))
    width = max(1, fits[separator][1])
    skipped, header = _header([row for _, row in sample], width, fields)
    names = _distinct(header) if header else [str(number + 1) for number in range(width)]
    for number, row in chain(sample[skipped:], filled):
        if isinstance(row, WmlensError):
            yield number, row
        elif row != header:  # Files that were joined end to end repeat it.
            yield number, _record(names, row, separator)


def _lines(text: TextIO) -> Iterator[str]:
    while line := text.readline(limits.MAX_FILE_BYTES + 1):
        limits.refuse_if_too_large(len(line), "A row")
        yield line


def _cells(lines: Iterable[str], separator: str) -> Iterator[_Cells]:
    unmarked = (line.lstrip("\ufeff") for line in lines)
    reader = csv.reader(unmarked, delimiter=separator, strict=True, skipinitialspace=separator != "\t")
    while True:
        try:
            yield next(reader)
        except StopIteration:
            return
        except csv.Error:
            cause = f"The row has a stray or unclosed quotation mark, or is too long (line {reader.line_num})"
            yield WmlensError(cause, _SAVE_AGAIN)


def _fit(head: str, separator: str) -> tuple[float, int]:
    """The share of the first rows that this separator cuts into the same number of cells, and that number.

    `csv.Sniffer` goes by how often a character comes, and so takes the commas of prose for separators.
    """
    rows = list(islice(filter(None, _cells(StringIO(head, newline=""), separator)), _SAMPLE_ROWS))
    cut = [row for row in rows if isinstance(row, list) and len(row) > 1]
    widths = Counter(map(len, cut))
    # A header has no sentences, so it shows the width even if the rows under it are ragged.
    headers = [len(row) for row in cut[:5] if not any(len(cell) > 25 for cell in row)]
    width = max(headers or widths, key=widths.__getitem__, default=0)
    is_table = headers or 2 * widths[width] > len(rows)
    return (widths[width] / len(rows), width) if is_table else (0, 0)


def _header(rows: list[_Cells], width: int, fields: Fields) -> tuple[int, list[str]]:
    """How many rows come before the data, and the header, if there is one."""
    whole = [(index, row) for index, row in enumerate(rows) if isinstance(row, list)]
    named = {name.casefold() for name in (fields.text, fields.id) if name and not name.isdecimal()}
    for index, row in whole:
        if named and named <= {cell.strip().casefold() for cell in row}:
            return index + 1, row
    fullest = max((_filled(row) for _, row in whole), default=0)
    for index, row in whole:
        is_title = (
            row[0] and (2 * _filled(row) <= fullest or len(row) < width - 1) and len(row[0]) < _LONGEST_TITLE
        )
        if not (is_title or (row[0].startswith("#") and len(row) != width)):
            # A form's columns are named by its questions.
            is_data = any(is_prose(cell) and not cell.endswith(("?", ":")) for cell in row)
            return (index, []) if is_data else (index + 1, row)
    return 0, []


def _filled(row: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in row)


def _distinct(header: list[str]) -> list[str]:
    names = [name.strip() for name in header]
    counts = Counter(names)
    return [
        name if name and counts[name] == 1 else f"{name} {at}".strip() for at, name in enumerate(names, 1)
    ]


def _record(names: list[str], row: list[str], separator: str) -> Record | WmlensError:
    if any(map(str.strip, row[len(names) :])):
        return WmlensError(
            f"The row has {len(row)} cells for {len(names)} columns",
            f"Put quotation marks around each text that holds a {separator!r}.",
        )
    return dict(zip(names, row, strict=False))
