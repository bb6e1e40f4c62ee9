import pytest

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


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [("a.zip", zipped({"a.txt": ESSAY, "b.txt": ESSAY}), "several"), ("a.pdf", b"%PDF-1.7", "damaged")],
)
def test_a_source_must_be_one_readable_document(daemon, name, content, cause):
    reply = upload(daemon, "/v1/quote/files", name, content, quote=QUOTE)
    assert (reply.status, cause in reply.json()["cause"]) == (422, True)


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
