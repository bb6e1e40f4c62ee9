from testkit.classroom import ESSAY, PASSAGE, UNMARKED
from testkit.copies import docx_in_short_runs, zipped
from testkit.daemon import form
from wmcore.provenance.records.verifying import verify

QUOTE = PASSAGE[200:330].partition(" ")[2].rpartition(" ")[0]


def upload(daemon, path, name, content, **fields):
    return daemon.request("POST", path, **form(*fields.items(), ("name", name), ("file", content)))


def test_a_quote_is_placed_in_its_source_and_in_the_mark(daemon):
    result = daemon.call("POST", "/v1/quote", {"quote": QUOTE, "text": ESSAY})
    assert (result["verdict"], result["marked"]) == ("exact", "inside")
    assert ESSAY[result["location"]["start"] : result["location"]["end"]] == QUOTE
    assert "example-tutor" in result["wording"]["mark"]["headline"]


def test_a_source_must_be_readable(daemon):
    reply = upload(daemon, "/v1/quote/files", "a.pdf", b"%PDF-1.7", quote=QUOTE)
    assert (reply.status, "damaged" in reply.json()["cause"]) == (422, True)


def test_a_quote_is_looked_for_in_all_of_a_zip_and_recorded(daemon):
    archive = zipped({"a.txt": UNMARKED, "b.txt": ESSAY, "c.pdf": "%PDF-1.7"})
    result = upload(daemon, "/v1/quote/files", "s.zip", archive, quote=QUOTE).json()
    assert (result["verdict"], result["source"], result["marked"]) == ("exact", "s.zip/b.txt", "inside")
    assert [failure["source"] for failure in result["unread"]] == ["s.zip/c.pdf"]
    shown = result["report"]["basis"]["result"]
    record = upload(daemon, "/v1/record/files", "s.zip", archive, quote=QUOTE, shown=shown).body
    assert verify(record, [ESSAY], quote=QUOTE)[0].holds
    record = upload(daemon, "/v1/record/files", "s.zip", archive, quote="Zebras quietly juggle").body
    (absent,) = verify(record, [ESSAY], quote="Zebras quietly juggle")
    assert absent.holds and [each.verdict for each in absent.record.quotations] == ["absent"]


STORY = f"\U0001f600 “{QUOTE},” she wrote. He said: ‘The hall is shut,’ and “zebras quietly juggle”."
NOTICE = "Until May, the hall is closed."


def test_a_story_is_checked_against_texts_and_only_what_is_shown_is_signed(daemon):
    asked = {"story": STORY, "sources": [{"name": "a", "text": ESSAY}, {"name": "b", "text": NOTICE}]}
    result = daemon.call("POST", "/v1/story", asked)
    rows = [(each["verdict"], each["source"], each["marked"]) for each in result["quotations"]]
    assert rows == [("exact", "a", "inside"), ("altered", "b", "too_short"), ("absent", "", "unchecked")]
    (piece,) = result["quotations"][1]["pieces"]
    assert STORY[piece["start"] : piece["end"]] == "The hall is shut,"
    assert result["wording"]["headline"] == "3 quotations: 1 exact, 1 altered, 1 absent."
    assert daemon.call("POST", "/v1/story", asked | {"marks": False})["quotations"][0]["report"] is None

    asked["shown"] = result["result"]
    assert verify(daemon.request("POST", "/v1/record/story", asked).body, [STORY])[0].same_story
    asked["sources"][1]["text"] = "Until May, the hall is shut."
    assert daemon.request("POST", "/v1/record/story", asked).status == 409


def test_a_story_and_its_sources_can_be_files(daemon):
    story = docx_in_short_runs(STORY)
    files = {"a.zip": zipped({"a.txt": ESSAY, "draft.docx": story}), "draft.docx": story, "b.txt": NOTICE}
    parts = [part for name, content in files.items() for part in (("name", name), ("file", content))]

    def post(path, **fields):
        return daemon.request("POST", path, **form(*fields.items(), *parts))

    result = post("/v1/story/files", story_file="draft.docx").json()
    assert [each["source"] for each in result["quotations"]] == ["a.zip/a.txt", "b.txt", ""]
    record = post("/v1/record/story/files", story_file="draft.docx", shown=result["result"]).body
    assert verify(record, file=story)[0].same_story
    assert verify(record, file=NOTICE.encode())[0].same_sources == [1]
    assert {post("/v1/story/files", **wrong).status for wrong in ({}, {"story_file": "other"})} == {400}


def test_a_record_of_a_text_verifies_against_that_text_alone(daemon):
    record = daemon.request("POST", "/v1/record", {"text": ESSAY}).body
    assert [verify(record, [text])[0].text for text in (ESSAY, UNMARKED)] == ["same", "differs"]
    assert verify(record)[0].record.verdict == "found"


def test_a_record_is_of_the_named_document_in_a_zip(daemon):
    essay = docx_in_short_runs(ESSAY)
    archive = zipped({"a.txt": UNMARKED, "b.docx": essay})
    (checked,) = verify(
        upload(daemon, "/v1/record/files", "c.zip", archive, source="c.zip/b.docx").body, file=essay
    )
    assert (checked.text, checked.record.verdict) == ("same", "found")
    assert upload(daemon, "/v1/record/files", "c.zip", archive, source="c.zip/none").status == 400
