"""The rows of JSON Lines, and of a JSON array."""

import json
import re
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any, TextIO

from wmcore.errors import WmlensError
from wmcore.text import limits
from wmcore.text.tables.fields import Fields, Record, Rows, is_prose, value_of

_ROW_FORM = 'Write each row on one line, as {"text": "..."}.'
_BETWEEN_ROWS = re.compile(r"[\s,\ufeff]*")
_DECODER = json.JSONDecoder(strict=False)
_CHUNK = 1 << 18


def line_rows(lines: TextIO) -> Rows:
    """Numbered by line. A bad line fails alone."""
    number = 0
    while line := lines.readline(limits.MAX_FILE_BYTES + 1):
        number += 1
        rest = line
        while rest and not rest.endswith(("\n", "\r")):
            rest = lines.readline(limits.MEGABYTE)
        # Files that were joined end to end have a byte-order mark at each seam.
        if (line := line.lstrip("\ufeff")).strip():
            try:
                yield number, _record(_parsed(line))
            except WmlensError as error:
                yield number, error


def _parsed(line: str) -> Any:
    limits.refuse_if_too_large(len(line), "The row")
    try:
        return _DECODER.decode(line.rstrip().removesuffix(","))
    except (ValueError, RecursionError) as error:
        where = f" at column {error.pos + 1}" if isinstance(error, json.JSONDecodeError) else ""
        raise WmlensError(f"The row is not valid JSON{where}", _ROW_FORM) from error


def _record(value: Any) -> Record:
    if isinstance(value, list):
        return {str(index): each for index, each in enumerate(value)}
    return value if isinstance(value, dict) else {"text": value}


def json_rows(text: TextIO, fields: Fields) -> Rows:
    """An array's items, objects that follow each other, or the records inside one object. Numbered from 1."""
    values = _Values(text)
    rest = iter(values)
    first = list(islice(rest, 2))
    if len(first) == 1 and not values.is_array and isinstance(first[0], dict):
        first = _records_inside(first[0], fields)
    return enumerate(map(_record, chain(first, rest)), 1)


def _records_inside(whole: Record, fields: Fields) -> list[Any]:
    own = value_of(whole, fields.text or "text")
    if isinstance(own, str):
        return [whole]
    if isinstance(own, list | dict):  # A list of values for each column, or a map of them as pandas writes.
        columns = {
            k: list(v.values() if isinstance(v, dict) else v)
            for k, v in whole.items()
            if isinstance(v, list | dict)
        }
        return [{k: v[row] for k, v in columns.items() if row < len(v)} for row in range(len(own))]
    if whole and all(isinstance(each, dict) for each in whole.values()):
        return list(whole.values())
    if not fields.text and any(isinstance(each, str) and len(each) > 300 for each in whole.values()):
        return [whole]
    lists = (each for each in whole.values() if isinstance(each, list))
    return [item for each in lists for item in each if isinstance(item, dict) or is_prose(item)] or [whole]


class _Values:
    """Reads one value at a time. Unlike the streaming parsers, Python's own takes the `NaN` that pandas writes."""

    def __init__(self, text: TextIO) -> None:
        self.is_array = False
        self._text = text
        self._buffer, self._at, self._line = "", 0, 1

    def __iter__(self) -> Iterator[Any]:
        is_open = False
        while opening := self._next_character():
            if opening == ("]" if is_open else "["):
                self.is_array, is_open = True, not is_open
                self._at += 1
            else:
                yield self._value()
        if is_open:
            raise WmlensError(
                "The JSON array is cut short, so its last rows are missing", "Get the whole file."
            )

    def _next_character(self) -> str:
        while True:
            gap = _BETWEEN_ROWS.match(self._buffer, self._at)
            self._at = gap.end() if gap else self._at
            if self._at < len(self._buffer) or not self._read_on():
                return self._buffer[self._at : self._at + 1]

    def _value(self) -> Any:
        while True:
            try:
                value, self._at = _DECODER.raw_decode(self._buffer, self._at)
            except json.JSONDecodeError as error:
                may_be_cut = error.msg.startswith("Unterminated") or error.pos > len(self._buffer) - 20
                line = self._line + error.lineno - 1
                if not (may_be_cut and self._read_on()):
                    cause = f"The file is not valid JSON at line {line}, so the rest of it was not read"
                    raise WmlensError(cause, "Mend it there. If it is plain text, name it .txt.") from error
            else:
                return value

    def _read_on(self) -> bool:
        self._line += self._buffer.count("\n", 0, self._at)
        rest = self._buffer[self._at :]
        limits.refuse_if_too_large(len(rest), "A row, or an object around the rows,")
        more = self._text.read(max(_CHUNK, min(len(rest), limits.MAX_FILE_BYTES + 1 - len(rest))))
        self._buffer, self._at = rest + more, 0
        return bool(more)
