import json
import os
import struct
from io import BytesIO
from zipfile import ZIP_BZIP2, ZipFile

import pytest

from testkit.copies import docx_in_short_runs, zipped
from tests.text.samples import ESSAY, error_in, outcomes, prose_in
from wmcore.errors import WmlensError
from wmcore.text import limits
from wmcore.text.documents import read_bytes, read_path, unpack

WINDOWS_ESSAY = ESSAY.replace("'", "’").replace("\n", "\r\n")
UNICODE = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]


def causes(results):
    return [(source, text.partition(".")[0]) for source, text in outcomes(results)]


def with_header_field(data, offset, layout, value):
    """Changes a field in the first entry of a ZIP's directory."""
    changed = bytearray(data)
    struct.pack_into(layout, changed, data.index(b"PK\x01\x02") + offset, value)
    return bytes(changed)


@pytest.mark.parametrize("encoding", [*UNICODE, "cp1252", "mac-roman"])
def test_text_is_decoded_with_its_line_ends_untouched(encoding):
    assert prose_in("A.TXT", WINDOWS_ESSAY.encode(encoding)).source == WINDOWS_ESSAY


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Море уходит из гавани два раза в день.", "cp1251"),
        ("潮水每天两次退出港口，渔船便停在泥滩上。", "gb18030"),
    ],
)
def test_other_scripts_in_their_own_encodings(text, encoding):
    assert prose_in("a.txt", (text * 5).encode(encoding)).text == text * 5


def test_markup_is_known_by_suffix_or_by_its_opening():
    assert prose_in("A.HTM", b"<p>a</p>").text == "a"
    assert prose_in("-", b"<!DOCTYPE html><p>a</p>").text == "a"
    assert prose_in("-", b"% x\n\\documentclass{book}\\begin{document}a").text == "a"
    assert prose_in("a.md", b"<html>a").text == "<html>a"


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.JPG", b"\xff\xd8\xff\xe0", "picture"),
        ("a.txt", bytes(range(256)) * 8, "not a text file"),
        ("a.gdoc", b"{}", "link to a document"),
        ("a.7z", b"7z", "not a ZIP"),
        ("a.pdf", b"<!doctype html>Sign in", "no PDF file"),
        ("a.html", b"<script>load()</script>", "no text"),
        ("a.jsonl", b"\n", "no rows"),
        ("a.zip", zipped({}), "ZIP is empty"),
        ("a.zip", zipped({"__MACOSX/._a": "x"}), "ZIP is empty"),
        ("a.zip", zipped({"a.txt": "a"})[:-9], "ZIP is damaged"),
        ("a.zip", with_header_field(zipped({"a.txt": "a"}), 8, "<H", 1), "encrypted"),
        ("a.zip", with_header_field(zipped({"a.txt": "a"}), 10, "<H", ZIP_BZIP2), "compression"),
        ("a.zip", with_header_field(zipped({"a.txt": "a" * 9999}), 24, "<I", 5), "damaged"),
        ("a.zip", with_header_field(zipped({"a.txt": "a"}), 24, "<I", 200_000_000), "limit of 100 MB"),
        ("a.zip", with_header_field(zipped({"a.txt": "a"}), 24, "<I", 2_000_000_000), "limit of 1,000 MB"),
        ("a.zip", zipped({f"{number}.txt": "" for number in range(5001)}), "5,000 entries"),
        ("a.zip", zipped({"b.zip": zipped({"c.zip": zipped({"d.zip": zipped({"e": ""})})})}), "nested"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_read_says_why(name, data, cause):
    assert cause in error_in(name, data)


@pytest.mark.parametrize("encoding", [*UNICODE, "cp1252"])
def test_rows_are_numbered_by_line_and_fail_alone(encoding):
    row = json.dumps({"text": WINDOWS_ESSAY}, ensure_ascii=False)
    lines = [row, "", "{broken", '{"body": "a"}', '{"text": null}', "[" * 5000, '{"text": "last"}']
    results = list(read_bytes("r.JSONL", "\r\n".join(lines).encode(encoding)))
    assert results[0].prose.source == WINDOWS_ESSAY
    assert causes(results[1:]) == [
        ("r.JSONL:3", "The row is not valid JSON at column 2"),
        ("r.JSONL:4", 'The row has no field "text"'),
        ("r.JSONL:5", 'The row\'s field "text" is not a string'),
        ("r.JSONL:6", "The row is not valid JSON"),
        ("r.JSONL:7", "last"),
    ]


def test_a_line_separator_inside_a_row_does_not_end_it():
    assert prose_in("r.jsonl", '{"text": "a\u2028b\x85c"}\n'.encode()).text == "a\u2028b\x85c"


def test_the_limits_bind_each_row_and_not_the_file(monkeypatch):
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", 100)
    monkeypatch.setattr(limits, "MAX_CHARACTERS", 20)
    data = "".join(json.dumps({"text": "a" * length}) + "\n" for length in (500, 21, 20)).encode()
    (_, large), (_, long), last = outcomes(read_bytes("r.jsonl", data))
    assert "The row is larger" in large
    assert "20 characters" in long
    assert last == ("r.jsonl:3", "a" * 20)


def test_a_course_archive():
    data = zipped(
        {
            "b/essay.DOCX": docx_in_short_runs("Two"),
            "a\\essay.txt": "One",
            "b/": "",
            "c/": "",
            "c/.DS_Store": "x",
            "d/essay.pages/Index.zip": "x",
            "d/essay.pages/preview.jpg": "x",
            "e.pdf": "%PDF-1.7 cut",
            "f.zip": zipped({"rows.jsonl": '{"text": "Three"}'}),
            "__MACOSX/b/._essay.DOCX": "x",
            "b/~$essay.docx": "x",
            ".git/config": "x",
        }
    )
    expected = [
        ("s.zip/a/essay.txt", "One"),
        ("s.zip/b/essay.DOCX", "Two"),
        ("s.zip/c", "The folder is empty"),
        ("s.zip/d/essay.pages", "This is an Apple Pages, Keynote or Numbers file, which cannot be read"),
        ("s.zip/e.pdf", "The PDF is damaged or incomplete"),
        ("s.zip/f.zip/rows.jsonl:1", "Three"),
    ]
    assert causes(read_bytes("s.zip", data)) == expected
    apart = (
        [*read_bytes(*entry)] if isinstance(entry, tuple) else [entry] for entry in unpack("s.zip", data)
    )
    assert causes(result for results in apart for result in results) == expected


@pytest.mark.parametrize(
    ("name", "encoding"),
    [("Übung", "utf-8"), ("Übung", "cp850"), ("Сочинение", "cp866"), ("我的作文", "gbk")],
)
def test_names_in_the_packers_own_encoding(name, encoding):
    raw = name.encode(encoding)
    data = zipped({"#" * len(raw) + ".txt": "a"}).replace(b"#" * len(raw), raw)
    assert outcomes(read_bytes("s.zip", data)) == [(f"s.zip/{name}.txt", "a")]


def test_two_entries_of_one_name_are_both_read():
    packed = BytesIO()
    with ZipFile(packed, "w") as archive, pytest.warns(UserWarning, match="Duplicate"):
        archive.writestr("a.txt", "one")
        archive.writestr("a.txt", "two")
    assert [text for _, text in outcomes(read_bytes("s.zip", packed.getvalue()))] == ["one", "two"]


def test_nested_archives_and_office_files_share_one_allowance(monkeypatch):
    monkeypatch.setattr(limits, "MAX_ZIP_BYTES", 30_000)
    inner = zipped({"a.txt": "a" * 20_000})
    data = zipped({"1.zip": inner, "2.zip": inner, "3.docx": docx_in_short_runs("a" * 2_000)})
    refused = ["unpacks to more" in text for _, text in outcomes(read_bytes("s.zip", data))]
    assert refused == [False, True, True]


def test_a_folder(tmp_path):
    for name in (
        "b/2.txt",
        "a.md",
        ".hidden/x.txt",
        "b/~$2.docx",
        "Thumbs.db",
        "c/.DS_Store",
        "e.pages/x.txt",
    ):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("words")
    (tmp_path / "b/loop").symlink_to(tmp_path)
    (tmp_path / "d.txt").symlink_to(tmp_path / "d.txt")
    os.mkfifo(tmp_path / "f.txt")
    assert [
        (source.removeprefix(f"{tmp_path}/"), text[:19]) for source, text in outcomes(read_path(tmp_path))
    ] == [
        ("a.md", "words"),
        ("b/2.txt", "words"),
        ("c", "The folder is empty"),
        ("d.txt", "This is a broken li"),
        ("e.pages", "This is an Apple Pa"),
        ("f.txt", "This is a broken li"),
    ]


def test_a_missing_path(tmp_path):
    assert causes(read_path(tmp_path / "a.txt")) == [
        (str(tmp_path / "a.txt"), "There is no such file or folder")
    ]


def test_a_name_that_is_not_text_can_be_reported():
    (failure,) = read_bytes("caf\udce9.jpg", b"x")
    assert json.loads(failure.model_dump_json())["source"] == "caf?.jpg"


def test_a_file_past_the_limit_is_refused(tmp_path):
    with (tmp_path / "a.txt").open("wb") as file:
        file.truncate(limits.MAX_FILE_BYTES + 1)
    assert "limit of 100 MB" in outcomes(read_path(tmp_path / "a.txt"))[0][1]


def test_the_limit_on_characters_is_exact():
    limits.refuse_if_too_long("a" * limits.MAX_CHARACTERS)
    with pytest.raises(WmlensError, match="10,000,000 characters"):
        limits.refuse_if_too_long("a" * (limits.MAX_CHARACTERS + 1))
