import csv
import io

import pytest

from testkit.classroom import ESSAY, PASSAGE, UNMARKED
from testkit.daemon import EXAMPLE_KEY
from wmcore import Checker, Prose
from wmcore.report import Failure
from wmserver.classroom.names import student_names
from wmserver.classroom.overview import overview
from wmserver.classroom.printable import Origin, printable_report
from wmserver.classroom.repeats import repeats
from wmserver.classroom.spreadsheet import class_csv
from wmserver.classroom.submission import Submission

AB = list(enumerate("AB"))


@pytest.fixture(scope="module")
def checked():
    checker = Checker([EXAMPLE_KEY])

    def check(source, text, *unread):
        prose = Prose(text, text, unread=unread)
        return Submission.of(prose, checker.check(prose, source=source))

    return check


@pytest.mark.parametrize(
    ("sources", "names"),
    [
        (["s.zip/Student A_4711_assignsubmission_file/x.docx"], ["Student A"]),
        (["Student A_4711_assignsubmission_file_My essay.pdf"], ["Student A"]),
        (
            ["s.zip/studenta_LATE_1234_567890_Essay 1.docx", "s.zip/studentb_12_567891_e.pdf"],
            ["studenta", "studentb"],
        ),
        (["Essay_1_student7_attempt_2026-11-03-21-15-09_final.docx"], ["student7"]),
        (["12345-67890 - Student A - Nov 3, 2026 915 PM - essay.docx"], ["Student A"]),
        (["c/Student A - Essay 1.docx", "c/Student B - Essay 1.pdf"], ["Student A", "Student B"]),
        (["c/Student A/essay.docx", "c/Student B/v2/Climate.docx"], ["Student A", "Student B"]),
        (["c\\Student A\\essay.docx", "c\\Student B\\essay.docx"], ["Student A", "Student B"]),
        (
            ["c/Student A/essay.docx", "c/Student B/essay.docx", "Late.pdf"],
            ["Student A", "Student B", "Late"],
        ),
        (["essay_1.txt", "essay_2.txt"], ["essay 1", "essay 2"]),
        (["9a/A.txt", "9a/B.txt", "9b/A.txt", "9b/C.txt"], ["9a/A", "B", "9b/A", "C"]),
        (["rows.jsonl:1", "rows.jsonl:2"], ["rows.jsonl:1", "rows.jsonl:2"]),
        (["Student A.docx"], ["Student A"]),
        (["学生甲.txt", ".txt"], ["学生甲", ".txt"]),
        ([], []),
        (
            [
                f"ENG_101_2026_S1-Essay 1-4567.zip/Student {x}_47{n}_assignsubmission_file/e.txt"
                for n, x in AB
            ],
            ["Student A", "Student B"],
        ),
        ([f"ENG_101_2026_S1-Essay 1-4567.zip/Student {x}.docx" for _, x in AB], ["Student A", "Student B"]),
        ([f"eng_101_45678_essays.zip/Student {x}.docx" for _, x in AB], ["Student A", "Student B"]),
        ([f"ENG_101_4567_Student {x}.docx" for _, x in AB], ["Student A", "Student B"]),
        ([f"2026-27 - Year 10 - Hamlet/Student {x}.docx" for _, x in AB], ["Student A", "Student B"]),
        ([f"101-02 - English - Hamlet/Student {x}/e.docx" for _, x in AB], ["Student A", "Student B"]),
        (
            [f"s.zip/Participant_47{n}_assignsubmission_file/e.txt" for n, _ in AB],
            ["Participant 470", "Participant 471"],
        ),
        (["s.zip/anon_x7Fq2_567890_e.docx", "s.zip/LATE_anon_88_567891_e.pdf"], ["anon x7Fq2", "anon 88"]),
        (
            [f"s.zip/Student A_47{n}_assignsubmission_file/e.txt" for n, _ in AB],
            ["Student A 470", "Student A 471"],
        ),
        (
            ["s.zip/studenta_12_567890_work.zip/e.docx", "s.zip/studentb_13_567891_e.pdf"],
            ["studenta", "studentb"],
        ),
        (
            [f"My_essay_1_{user}_attempt_2026-11-03-21-15-09_e.docx" for user in ("a_pupil", "b_pupil", "c")],
            ["a_pupil", "b_pupil", "c"],
        ),
        (["Essay 1_a_pupil_attempt_2026-11-03-21-15-09_e.docx"], ["a_pupil"]),
        (
            [
                "c/Student A/Fate.docx",
                "c/Student A/notes.txt",
                "c/Student B/Ghosts.pdf",
                "c/Student B/plan.txt",
            ],
            ["Student A", "Student A", "Student B", "Student B"],
        ),
        (["9a.zip/A.txt", "9a.zip/B.txt", "9a (1).zip/A.txt", "9a (1).zip/B.txt"], ["A", "B", "A", "B"]),
    ],
)
def test_names_come_from_file_names(sources, names):
    assert student_names(sources) == names


def test_a_passage_is_shared_whatever_its_typography_and_the_other_verdict(checked):
    retyped = PASSAGE.upper().replace(" ", "\n").replace("'", "’")
    results = [
        checked("a.txt", ESSAY),
        Failure(source="b.pdf", error="Damaged."),
        checked("c.txt", retyped),
        checked("d.txt", UNMARKED + PASSAGE[: len(PASSAGE) // 4]),
    ]
    whole = overview(results)
    assert results[2].report.verdict != "found"
    assert whole.rows[0].shared_with == [1]
    assert [label.name for label in whole.rows[0].labels[0]] == ["Shared with 1 other"]
    assert "asking the same chatbot" in whole.cautions[0]


def test_only_the_shared_words_are_offered_for_ignoring(checked):
    prompt = PASSAGE[: PASSAGE.index("By being able")].strip()
    ((label,),) = overview([checked("a.txt", ESSAY), checked("b.txt", prompt)]).rows[0].labels
    assert (label.name, label.text) == ("Partly shared", prompt)


def test_the_report_and_the_csv_bring_out_what_follows_a_copied_prompt(checked):
    prompt, own = PASSAGE.split("By being able")
    results = [checked("a.txt", ESSAY), checked("b.txt", prompt)]
    report = printable_report(results, only=0)
    assert f"By being able{own[:30]}" in report and prompt[:30] not in report
    row, _ = csv.DictReader(io.StringIO(class_csv(results).decode("utf-8-sig")))
    assert int(row["unshared_words_in_shared_passages"]) == pytest.approx(len(own.split()) + 3, abs=3)


def test_namesakes_are_different_students(checked):
    sources = [f"Student A_47{n}_assignsubmission_file/e.txt" for n, _ in AB]
    assert [row.shared_with for row in overview([checked(each, ESSAY) for each in sources]).rows] == [
        [1],
        [1],
    ]


OTHER = "An essay on quite another matter, with no words of the first."


@pytest.mark.parametrize(
    ("earlier", "later", "expected"),
    [
        ({"c.zip/A.txt": ESSAY, "c.zip/B.txt": ESSAY}, {"d/B.txt": ESSAY, "d/A.txt": OTHER}, {0: 3, 1: 2}),
        ({"c.zip/A.txt": ESSAY}, {"c (1).zip/A.txt": OTHER}, {}),
        ({"essay.txt": ESSAY}, {"essay.txt": OTHER}, {}),
        ({"A.txt": ESSAY}, {"A.txt": f"{ESSAY} One more line."}, {0: 1}),
        ({"A.txt": ESSAY}, {"B.txt": ESSAY}, {}),
        ({"A.txt": None}, {"A.txt": ESSAY}, {0: 1}),
        ({"A_1_assignsubmission_e.txt": ESSAY}, {"A_1_assignsubmission_e.txt": None}, {}),
        ({"A_1_assignsubmission_e.txt": ESSAY}, {"A_2_assignsubmission_e.txt": ESSAY}, {}),
        ({"a_1_55501_e.txt": ESSAY}, {"a_1_66601_e.txt": OTHER}, {}),
        (
            {"a_1_55501_e.txt": ESSAY, "b_2_55502_e.txt": UNMARKED},
            {"a_1_55509_e-1.txt": OTHER, "b_2_55502_e.txt": UNMARKED},
            {0: 2, 1: 3},
        ),
    ],
)
def test_a_later_download_repeats_an_essay_only_on_more_than_its_name(checked, earlier, later, expected):
    results = [
        checked(source, text) if text else Failure(source=source, error="Damaged.")
        for source, text in [*earlier.items(), *later.items()]
    ]
    assert repeats(results, [1] * len(earlier) + [2] * len(later)) == expected


def test_the_report_of_a_selection_says_what_was_checked(checked):
    origin = Origin(part="Your selection", address="https://course.test/?a=<b>")
    report = printable_report([checked("Tab", PASSAGE)], origin=origin)
    assert "Your selection, at <bdi>https://course.test/?a=&lt;b&gt;" in report
    assert "It begins “<bdi>Public libraries offer" in report


def test_a_students_second_copy_shares_nothing(checked):
    whole = overview([checked("Student A.docx", ESSAY), checked("Student A.pdf", ESSAY)])
    assert [row.labels for row in whole.rows] == [[[]], [[]]]
    assert whole.cautions == []


def test_the_class_chance_grows_with_the_class(checked):
    essay = checked("a.txt", UNMARKED)
    assert overview([essay]).chance == ""
    assert "1 in 1,000" in overview([essay] * 100).chance


def test_failures_alone_are_not_called_unmarked():
    assert "no result" in overview([Failure(source="a.pdf", error="Damaged.")]).headline


@pytest.mark.parametrize("name", ["=1+1", "+1", "-1", "@SUM(1)", "\t=1", "a;=1", 'a;"=1', "a\r=1", 'a",=1'])
@pytest.mark.parametrize("separator", [",", ";", "\t"])
def test_no_cell_of_the_csv_is_a_formula(checked, name, separator):
    table = class_csv([checked(f"{name}.txt", UNMARKED), Failure(source=name, error=name)]).decode(
        "utf-8-sig"
    )
    rows = list(csv.reader(io.StringIO(table, newline=""), delimiter=separator))
    assert len(rows) == 3
    cells = [cell.strip() for row in rows for cell in row]
    assert not [
        cell for cell in cells if cell[:1] in tuple("=+-@") and not cell[1:].replace(".", "").isdigit()
    ]


def test_the_csv_has_a_row_for_each_result(checked):
    table = class_csv([checked("Élève A.txt", ESSAY), Failure(source="b.pdf", error="Damaged.")])
    assert table.startswith(b"\xef\xbb\xbf")
    found, failed = csv.DictReader(io.StringIO(table.decode("utf-8-sig")))
    assert (found["student"], found["verdict"], found["keys_found"]) == ("Élève A", "found", "example-tutor")
    assert float(found["p_value"]) <= float(found["false_alarm"])
    assert (failed["verdict"], failed["result"], failed["p_value"]) == ("error", "Damaged.", "")


def test_a_students_report_names_nobody_else_and_owns_up_to_what_was_left_out(checked):
    results = [checked("Student A.pdf", ESSAY, "Page 2 is a scan."), checked("Student B.txt", ESSAY)]
    report = printable_report(results, only=0, ignored=True)
    assert "Student B" not in report
    for said in ("Student A", "1 other submission", "Page 2 is a scan.", "was left out", "does not show"):
        assert said in report
