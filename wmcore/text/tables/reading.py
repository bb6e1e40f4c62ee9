"""From the rows of a table to their texts."""

import re
from collections.abc import Iterator
from itertools import chain
from typing import Any, BinaryIO

from wmcore.errors import WmlensError
from wmcore.text.files.decoding import decode, text_stream
from wmcore.text.files.kinds import FileKind
from wmcore.text.limits import refuse_if_too_long
from wmcore.text.markup import prose_of
from wmcore.text.omissions import with_note
from wmcore.text.prose import Prose
from wmcore.text.tables.csv_rows import csv_rows
from wmcore.text.tables.fields import ABSENT, NO_FIELDS, Columns, Fields, Record, Rows, value_of
from wmcore.text.tables.json_rows import json_rows, line_rows
from wmcore.text.tables.parquet_rows import parquet_rows

RowId = str | int | None
_SAMPLE_ROWS, _SAMPLE_CHARACTERS = 100, 5_000_000
_OPENS_JSON = re.compile(r'\s*(?:\{\s*"|\[\s*[{"])')


class NoTable(Exception):
    """The JSON is one record without prose, such as a program's settings, and so is checked as code."""


def table_in_text(stream: BinaryIO, fields: Fields) -> FileKind:
    """The kind of a file whose name says nothing, such as standard input, now that the user has named a field."""
    head = stream.read(4096).replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe").decode(errors="replace")
    stream.seek(0)
    if _OPENS_JSON.match(head):
        return "json"
    first_line = head.partition("\n")[0]
    cells = {cell.strip(' "\r') for cell in re.split("[,;\t|]", first_line)}
    return "csv" if cells & {fields.text, fields.id} else "text"


def read_table(
    stream: BinaryIO, kind: FileKind, fields: Fields
) -> Iterator[tuple[int, RowId, Prose | WmlensError]]:
    """Each row's number, id and text. Raises if the table as a whole cannot be read, or from there on."""
    rows = _rows(stream, kind, fields)
    sample, broken = _sample(rows)
    records = [record for _, record in sample if isinstance(record, dict)]
    if not sample:
        raise broken or WmlensError("The file has no rows", "Look whether it was saved whole.")
    columns = Columns(records or [{fields.text or "text": "", fields.id or "text": ""}])
    if kind == "json" and fields == NO_FIELDS and len(sample) == 1 and not (broken or columns.has_text):
        raise NoTable
    text_field = columns.named(fields.text, "--text-field") if fields.text else columns.evident()
    id_field = fields.id and columns.named(fields.id, "--id-field")
    others = ", ".join(f'"{name}"' for name in columns.prose[:6] if name != text_field)
    note = f'Only the column "{text_field}" was checked, not {others}.' if others and not fields.text else ""
    for number, record in chain(sample, rows):
        if isinstance(record, WmlensError):
            yield number, None, record
            continue
        row_id = _id(value_of(record, id_field)) if id_field else None
        try:
            prose = _prose(record, text_field)
            yield number, row_id, with_note(prose, note) if note else prose
        except WmlensError as error:
            yield number, row_id, error
    if broken:
        raise broken


def _rows(stream: BinaryIO, kind: FileKind, fields: Fields) -> Rows:
    if kind == "parquet":
        yield from parquet_rows(stream)
        return
    text = text_stream(stream)
    try:
        if kind == "csv":
            yield from csv_rows(text, fields)
        else:
            yield from line_rows(text) if kind == "jsonl" else json_rows(text, fields)
    finally:
        if not stream.closed:
            text.detach()  # The stream is the caller's to close.


def _sample(rows: Rows) -> tuple[list[tuple[int, Record | WmlensError]], Exception | None]:
    """The first rows, and what broke the file off among them: the rows before that are still checked."""
    sample, characters = [], 0
    try:
        for row in rows:
            sample.append(row)
            characters += len(str(row[1]))
            if len(sample) == _SAMPLE_ROWS or characters > _SAMPLE_CHARACTERS:
                break
    except (WmlensError, EOFError) as error:
        return sample, error
    return sample, None


def _prose(record: Record, field: str) -> Prose:
    text = value_of(record, field)
    if text is ABSENT:
        raise WmlensError(f'The row has no field "{field}"', "Name the text's field with --text-field.")
    if isinstance(text, bytes):
        text = decode(text)
    if not isinstance(text, str):
        cure = (
            "Give it a text, or name another with --text-field. A dot reaches inside, as in choices.0.text."
        )
        raise WmlensError(f'The row\'s field "{field}" is not a string', cure)
    refuse_if_too_long(text)
    return prose_of(text)


def _id(value: Any) -> RowId:
    if value is ABSENT or value is None:
        return None
    return value if type(value) is int else str(value).encode(errors="replace").decode()
