import csv
import gzip
import json
import sys
import tracemalloc
from io import BytesIO, StringIO

import pyarrow
import pytest
from pyarrow import parquet

from tests.text.samples import ESSAY, error_in, outcomes
from wmcore.text.documents import Fields, read_bytes, read_path

TEXTS = [text.replace(", so", ";\nso") for text in ESSAY.split("\n\n")]
ROWS = [{"author": name, "body": text} for name, text in zip(["a", "b", "c"], TEXTS, strict=True)]


def as_csv(rows=ROWS, **dialect):
    out = StringIO()
    csv.writer(out, **dialect).writerows([rows[0], *(row.values() for row in rows)])
    return out.getvalue()


def as_parquet(rows):
    out = BytesIO()
    parquet.write_table(pyarrow.Table.from_pylist(rows), out, row_group_size=2)
    return out.getvalue()


LINES = "".join(json.dumps(row) + "\n" for row in ROWS).encode()
TABLES = {
    "a.jsonl": LINES,
    "a.jsonl.gz": gzip.compress(LINES),
    "lines.json": LINES,
    "array.jsonl": json.dumps(ROWS, indent=1).encode(),
    "a.json": json.dumps([row | {"score": float("nan")} for row in ROWS], indent=2).encode("utf-8-sig"),
    "wrapped.json": json.dumps({"version": 2, "train": ROWS[:2], "test": ROWS[2:]}).encode(),
    "a.csv": as_csv().encode("utf-8-sig"),
    "a.csv.gz": gzip.compress(as_csv().encode()),
    "german.csv": as_csv(delimiter=";").encode("cp1252"),
    "declared.csv": ("sep=|\r\n" + as_csv(delimiter="|")).encode(),
    "titled.csv": ("Posts of May,\r\n,\r\n" + as_csv() + ",\r\n").encode(),
    "unicode.tsv": as_csv(delimiter="\t").encode("utf-16"),
    "mac.csv": as_csv(lineterminator="\r", quoting=csv.QUOTE_ALL).encode(),
    "a.parquet": as_parquet(ROWS),
}


def read(name, data, text=None, id=None):
    return list(read_bytes(name, data, fields=Fields(text, id)))


@pytest.mark.parametrize("name", TABLES)
@pytest.mark.parametrize("column", [None, "body"])
def test_each_row_is_a_document(name, column):
    rows = read(name, TABLES[name], column, "author")
    assert [(row.id, row.prose.text) for row in rows] == [(row["author"], row["body"]) for row in ROWS]


def test_rows_are_numbered_as_a_spreadsheet_numbers_them():
    assert [row.source for row in read("a.csv", TABLES["titled.csv"])] == ["a.csv:4", "a.csv:5", "a.csv:6"]


@pytest.mark.parametrize("name", ["a.jsonl", "a.json", "german.csv", "unicode.tsv"])
def test_a_named_field_makes_a_table_of_standard_input(name):
    assert [text for _, text in outcomes(read("-", TABLES[name], "body"))] == TEXTS


def test_a_single_column_and_a_table_with_no_header_lose_no_row():
    single = as_csv([{"post": text} for text in TEXTS])
    for table in (single, single.partition("\n")[2], as_csv().partition("\n")[2]):
        assert [text for _, text in outcomes(read("a.csv", table.encode()))] == TEXTS


def test_the_answer_is_evident_beside_its_prompt_and_a_note_says_so():
    (row,) = read("a.jsonl", json.dumps({"prompt": TEXTS[0], "response": TEXTS[1]}).encode())
    assert (row.prose.text, row.prose.notes) == (
        TEXTS[1],
        ('Only the column "response" was checked, not "prompt".',),
    )


@pytest.mark.parametrize(
    ("record", "listed"),
    [
        ({"first": TEXTS[0], "second": TEXTS[1], "n": 1}, '"first", "second", "n"'),
        ({"choices": [{"text": TEXTS[0]}]}, '"choices.0.text"'),
    ],
)
def test_a_doubt_is_one_error_that_lists_the_columns(record, listed):
    assert f"--text-field: {listed}." in error_in("a.json", json.dumps([record] * 3).encode())


def test_a_misspelt_field_is_one_error():
    for fields, option in ((("bdy", None), "--text-field"), (("body", "who"), "--id-field")):
        (failure,) = read("a.csv", TABLES["a.csv"], *fields)
        assert f'{option}: "author", "body"' in failure.error


def test_a_nested_field_and_a_bad_row_that_keeps_its_id():
    rows = [{"n": 7, "choices": [{"text": "a"}]}, {"n": 8, "choices": []}]
    good, bad = read("a.json", json.dumps(rows).encode(), "choices.-1.text", "n")
    assert (good.id, good.prose.text, bad.id, bad.verdict) == (7, "a", 8, "error")


def test_an_unquoted_comma_never_cuts_a_text_in_silence():
    first, second = read("a.csv", b"id,text\n1,one, two\n2,three\n")
    assert ("3 cells for 2 columns" in first.error, second.prose.text) == (True, "three")


@pytest.mark.parametrize(
    ("name", "cut"), [("a.json", 1), ("a.json", 60), ("a.csv", 60), ("a.jsonl.gz", 9), ("a.parquet", 9)]
)
def test_a_table_that_is_cut_short_ends_in_an_error(name, cut):
    assert read(name, TABLES[name][:-cut])[-1].verdict == "error"


def test_parquet_without_its_extra_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    assert "`parquet` extra" in error_in("a.parquet", TABLES["a.parquet"])


@pytest.mark.parametrize("name", ["a.json", "a.csv", "a.jsonl.gz"])
def test_memory_does_not_grow_with_the_rows(name, tmp_path):
    rows = [{"body": ESSAY * 8}] * 1500
    lines = "".join(json.dumps(row) + "\n" for row in rows)
    content = {"a.json": json.dumps(rows), "a.csv": as_csv(rows)}.get(name, lines).encode()
    (tmp_path / name).write_bytes(gzip.compress(content, 1) if name.endswith(".gz") else content)
    read(name, TABLES[name])  # Loads the encoding detector.
    tracemalloc.start()
    count = sum(row.prose.text == ESSAY * 8 for row in read_path(tmp_path / name))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (count, peak < len(content) / 2) == (len(rows), True)


def test_a_cell_that_says_text_is_no_header():
    table = as_csv([{"kind": "text", "body": text} for text in TEXTS])
    assert [text for _, text in outcomes(read("a.csv", table.encode()))] == TEXTS


def test_json_that_holds_no_prose_is_checked_as_code():
    settings = '{"name": "tides", "version": "1.0"}'
    assert outcomes(read("a.json", settings.encode())) == [("a.json", settings)]
