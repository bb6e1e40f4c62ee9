import csv
import io
import json
import re

import psutil
import pytest
from playwright.sync_api import expect

from testkit.classroom import ESSAY, PASSAGE, UNMARKED, submissions_zip
from testkit.copies import docx_in_short_runs, indented_html, zipped
from testkit.daemon import wait_for
from tests.members.servers import unrelated
from tests.page.acts import choose, drop, finished, follow, ignore, outcomes, paste, press, saved

SOON = "I am sorry, I will hand this in on Monday."
MARKUP = '<img src=x onerror="document.title=`ran`"><b id=injected>'


def test_a_zip_becomes_a_table_and_ignoring_the_shared_passage_clears_the_class(page):
    choose(page, "Choose files", {"submissions.zip": submissions_zip()})
    rows = finished(page)
    assert [row[0] for row in rows] == [f"Student {letter}" for letter in "ABCDEF"]
    outcomes = ["Mark found", "Mark found", "No mark found", "Too short", "Not checked", "No mark found"]
    assert [row[1] for row in rows] == outcomes
    assert "Shared with 1 other" in rows[0][2] and "quotation" not in rows[0][2]
    assert "In quotation marks" in rows[1][2]
    assert "damaged" in rows[4][2]

    follow(page, "Student A")
    expect(page.locator("mark")).to_have_text(PASSAGE)
    expect(page.locator(".wm-chance")).to_contain_text("1 in 20,000")
    expect(page.get_by_text("p-value of the whole result")).to_be_hidden()
    press(page, "Ignore the shared words and check again (passage 1)")
    assert "Mark found" not in [row[1] for row in finished(page)]


def test_shared_words_leave_a_row_shaded_and_what_follows_a_copied_prompt_stands_out(page):
    prompt, own = PASSAGE[: (cut := PASSAGE.index("By being able"))], PASSAGE[cut:]
    choose(page, "Choose files", {"a.txt": ESSAY, "b.txt": prompt})
    assert "Partly shared" in (notes := finished(page)[0][2]) and "that nobody else has" in notes
    expect(page.locator("tr.unexplained a").first).to_have_text("a")
    follow(page, "a")
    expect(page.locator("mark:not([data-shared])")).to_have_text(own)

    follow(page, "All results")
    choose(page, "Add files", {"c.txt": ESSAY})
    expect(page.locator("tr.unexplained", has_text="Shared with").locator("a")).to_contain_text(["a", "c"])
    expect(page.locator(".summary")).to_contain_text("asking the same chatbot the same thing")


def test_a_later_download_leaves_one_row_an_essay_and_a_removed_row_stays_away(page):
    def download(texts):
        return zipped({f"Participant_{id}_assignsubmission_file/e.txt": text for id, text in texts.items()})

    name = "ENG_101_2026_S1-Essay 1-4567"
    choose(page, "Choose files", {f"{name}.zip": download({1: ESSAY, 2: SOON})})
    finished(page)
    choose(page, "Add files", {f"{name} (1).zip": download({1: ESSAY, 2: UNMARKED, 3: SOON})})
    expect(page.locator(".summary")).to_contain_text("brought 2 essays again")
    rows = finished(page)
    assert [row[0] for row in rows] == [f"Participant {id}" for id in (1, 2, 3)]
    assert [row[1] for row in rows] == ["Mark found", "No mark found", "Too short"]
    assert "hared" not in rows[0][2]

    press(page, "Remove Participant 2")
    ignore(page, PASSAGE)
    press(page, "Check again")
    expect(outcomes(page)).to_have_text(["No mark found", "Too short"])


@pytest.mark.parametrize(
    ("files", "names"),
    [
        (["2026-27 - Year 10 - Hamlet/Student A.txt", "2026-27 - Year 10 - Hamlet/Student B.txt"], "AB"),
        (["LATE_anon_A_567890_e.txt", "anon_B_567891_e.txt"], "AB"),
        ([f"Essay_{first}_pupil_attempt_2026-11-03-21-15-09_e.txt" for first in "AB"], "AB"),
        (["Student A/Fate.txt", "Student A/notes.txt", "Student B/Ghosts.txt", "Student B/plan.txt"], "AABB"),
    ],
)
def test_each_way_of_naming_files_tells_the_students_apart(page, files, names):
    choose(page, "Choose files", {"class.zip": zipped(dict.fromkeys(files, PASSAGE))})
    rows = finished(page)
    assert "".join(re.fullmatch(r"(?:Student |anon )?(.)(?:_pupil)?", row[0])[1] for row in rows) == names
    assert all("Shared with 1 other" in row[2] for row in rows)


def test_a_file_dropped_on_the_ignore_box_is_ignored_and_its_copy_is_not_too_short(page, tmp_path):
    (prompt := tmp_path / "prompt.docx").write_bytes(docx_in_short_runs(PASSAGE))
    drop(page, page.locator(".ignore"), prompt)
    expect(page.get_by_label("Text to ignore")).to_have_value(PASSAGE)
    choose(page, "Choose files", {"a.txt": ESSAY, "b.txt": PASSAGE})
    assert [row[1] for row in finished(page)] == ["No mark found", "All ignored"]


def test_a_lucky_template_does_not_tip_the_class_over(page, daemon):
    """At the page's own rate such a template is too rare to find, so its uploads are given a looser one."""
    templates = (unrelated(seed, 120) for seed in range(2000))
    template = next(
        each for each in templates if 0.02 < daemon.check(each, false_alarm=0.05)["p_value"] < 0.04
    )
    essays = {f"{number}.txt": f"{template} {unrelated(-number - 3000, 12)}" for number in range(12)}
    alone = daemon.check_file("c.zip", zipped(essays), false_alarm="0.05").values()
    assert sum(each["report"]["verdict"] == "found" for each in alone) >= 4
    page.evaluate("""() => {
      const send = fetch;
      window.fetch = (url, options) => (options.body?.append?.("false_alarm", "0.05"), send(url, options));
    }""")
    choose(page, "Choose files", {"c.zip": zipped(essays)})
    found = [row[1] for row in finished(page)].count("Mark found")
    assert found <= 1
    assert saved(page, "Save CSV").count("Wording that several documents share") >= 3


def test_clear_in_the_middle_of_a_check_leaves_nothing(page):
    page.route("**/v1/check/files", lambda _: None)
    choose(page, "Choose files", {"a.txt": ESSAY, "b.txt": ESSAY})
    press(page, "Clear")
    expect(page.get_by_role("link", name="Results")).to_be_hidden()


def test_the_prompt_can_be_ignored_from_its_file(page):
    page.get_by_text("Leave out the assignment prompt").click()
    choose(page, "Take it from a file", {"prompt.docx": docx_in_short_runs(PASSAGE)})
    expect(page.get_by_label("Text to ignore")).to_have_value(PASSAGE)
    choose(page, "Choose files", {"a.txt": ESSAY, "b.txt": ESSAY})
    assert [row[1] for row in finished(page)] == ["No mark found"] * 2

    page.get_by_text("Leave out the assignment prompt").click()
    page.get_by_label("Text to ignore").fill("")
    press(page, "Check again")
    expect(page.get_by_text("A mark was found in 2 of the 2").first).to_be_visible()


def test_a_dropped_folder_is_walked_and_more_files_join_the_class(page, tmp_path):
    for name, text in {
        "Student A/essay.txt": ESSAY,
        "Student B/essay.txt": UNMARKED,
        ".DS_Store": "x",
    }.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    drop(page, page.locator(".drop-zone"), tmp_path)
    assert [row[:2] for row in finished(page)] == [
        ["Student A", "Mark found"],
        ["Student B", "No mark found"],
    ]

    follow(page, "Check")
    choose(page, "Choose a folder", tmp_path)
    assert len(finished(page)) == 2
    choose(page, "Add files", {"Student C.txt": UNMARKED})
    expect(page.locator("tbody a")).to_have_count(3)
    assert [row[0] for row in finished(page)] == ["Student A", "Student B", "Student C"]


def test_rows_fill_in_while_a_file_is_stuck_and_stop_says_so(page, daemon):
    daemon.check_file("a.txt", "Starts a reader.")
    stuck = psutil.Process(daemon.pid).children()
    for reader in stuck:
        reader.suspend()
    choose(page, "Choose files", {f"essay-{number}.txt": UNMARKED for number in range(4)})
    expect(page.locator("tbody a")).to_have_count(4 - len(stuck))
    expect(page.get_by_role("button", name="Save CSV")).to_be_disabled()
    press(page, "Stop")
    assert sum("was stopped" in row[2] for row in finished(page)) == len(stuck)
    press(page, "Check again")
    expect(page.locator("tr[data-verdict=not_found]")).to_have_count(4)


def test_html_and_formulas_stay_text_everywhere(page):
    formula = '=HYPERLINK("page.test")'
    choose(page, "Choose files", {f"{MARKUP}.txt": f"{MARKUP} {ESSAY}", f"{formula}.txt": UNMARKED})
    assert {row[0] for row in finished(page)} == {MARKUP, formula}
    rows = csv.DictReader(io.StringIO(saved(page, "Save CSV")))
    assert {row["student"] for row in rows} == {MARKUP, f"'{formula}"}

    follow(page, MARKUP)
    expect(page.locator(".wm-text")).to_contain_text(MARKUP)
    assert page.locator("main img, #injected").count() == 0
    report = page.context.new_page()
    report.set_content(saved(page, "Save report"))
    expect(report.locator("h1")).to_contain_text("<img src=x")
    assert report.locator("img, #injected").count() == 0


def test_one_html_file_opens_on_its_prose(page):
    choose(page, "Choose files", {"essay.html": indented_html(ESSAY)})
    expect(page.locator("mark")).to_have_text(PASSAGE)
    expect(page.locator(".wm-text")).not_to_contain_text("<p>")


def test_highlights_and_hidden_characters_are_placed_right_after_emoji(page):
    text = f"{'👩‍🏫😀' * 9} a\u200b\u034f\u2060\u200b b\n\n{ESSAY}"
    paste(page, text)
    assert page.locator("mark").text_content() == PASSAGE
    assert page.locator(".wm-hidden").text_content() == "\u200b\u034f\u2060\u200b"
    assert page.locator(".wm-text").text_content() == text


def test_a_long_text_is_folded_and_unfolds_whole(blank, daemon):
    text = UNMARKED * 40 + ESSAY
    blank.goto(daemon.page_url(check={"text": text, "source": "draft.md"}))
    expect(blank.get_by_role("heading", level=1)).to_have_text("draft.md")
    assert blank.locator("mark").text_content() == PASSAGE
    assert len(blank.locator(".wm-text").text_content()) < len(text) / 4
    while blank.locator(".wm-fold").count():
        blank.locator(".wm-fold").first.click()
    assert blank.locator(".wm-text").text_content() == text


def test_a_quick_result_is_replaced_by_the_helpers(page, daemon):
    """No helper model is installed, so a quick check is given the reply that it could have with one."""
    quick = daemon.check_file("a.txt", ESSAY, ignore=PASSAGE)["a.txt"]
    quick["report"]["helper"] = "pending"
    events = [{"event": "result", "student": "a", "result": quick}, {"event": "finished"}]
    requests = []
    page.route("**/v1/check/files", lambda route: requests.append(route))
    with page.expect_request("**/v1/check/files"):
        choose(page, "Choose files", {"a.txt": ESSAY})
    with page.expect_request("**/v1/check/files"):
        wait_for(lambda: page.evaluate("1") and requests)[0].fulfill(
            body="".join(f"{json.dumps(event)}\n" for event in events)
        )
    expect(page.get_by_text("A closer look may find more")).to_be_visible()
    requests[1].continue_()
    expect(page.locator("mark")).to_have_text(PASSAGE)
    expect(page.get_by_text("A closer look may find more")).to_be_hidden()
