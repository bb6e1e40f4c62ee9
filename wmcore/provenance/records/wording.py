"""What may be said of a record that was verified."""

from datetime import UTC

from pydantic import BaseModel

from wmcore.provenance.records.record import Record, StoryRecord, Verification
from wmcore.provenance.wording import Statement, signer_cautions
from wmcore.wording import count

_TEXTS = {
    "same": "The file is the one that was checked.",
    "resaved": "The file has the text that was checked, saved with other line ends or in another encoding.",
    "differs": "The file is not the one that was checked: its text differs.",
    "not_given": "The record does not hold the text. Give the file too, to confirm what it is about.",
}
_QUOTES = {
    "same": "The quote is the one that was checked.",
    "differs": "The quote is not one that the record is about.",
    "not_given": "The record is also about a quote, which it does not hold. Give the quote, to confirm which.",
}


class RecordWording(BaseModel, frozen=True):
    record: Statement
    result: Statement | None
    """What the record states. These are the signer's words."""


def describe(verification: Verification) -> RecordWording:
    if (record := verification.record) is None:
        altered = Statement(
            label="Record altered",
            headline="The record differs from what was signed.",
            meaning="Nothing in it can be relied on. Ask for the original.",
        )
        return RecordWording(record=altered, result=None)
    who = f"“{verification.signer}”" if verification.signer else "someone who is not on your trust list"
    label = "Record intact" + ("" if verification.signer else ", signed by someone unknown")
    time = record.time.astimezone(UTC).strftime("%Y-%m-%d %H:%M UTC")
    cautions = signer_cautions(verification.signer, verification.vouched_by, verification.claimed_signer)
    if not verification.signer:
        cautions.append(
            "Anyone can make such a record. Ask the signer for their certificate, and trust it first."
        )
    if (isinstance(record, Record) and record.quote) or verification.quote != "not_given":
        cautions.append(_QUOTES[verification.quote])
    others = [
        name
        for name, same in (("file", verification.text), ("quote", verification.quote))
        if same == "differs"
    ]
    if isinstance(record, StoryRecord):
        files, checks = _story_files(verification, record), [source.check for source in record.sources]
        stated = [f"Not read in full: {', '.join(record.unread)}."] * bool(record.unread)
    else:
        files, checks = _TEXTS[verification.text], [record]
        stated = list(record.quote.sentences) if record.quote else []
    ignoring = any(check and check.ignored_sha256 for check in checks)
    return RecordWording(
        record=Statement(
            label=label + "".join(f"; the {name} is not the one that was checked" for name in others),
            headline=f"The record is as it was signed, by {who}. {files}",
            meaning=f"It is dated {time}. That time is the signer's own claim, and so is the result: "
            "verifying does not repeat the check.",
            cautions=cautions,
        ),
        result=Statement(
            label=record.label,
            headline=" ".join(record.sentences[:1]),
            meaning=" ".join(record.sentences[1:]),
            cautions=["The check was told to leave some text out."] * ignoring + stated,
        ),
    )


def _story_files(verification: Verification, record: StoryRecord) -> str:
    if verification.text == "not_given":
        return "The record holds no text. Give the story and its sources too, to confirm what it is about."
    story = "is" if verification.same_story else "is not"
    sources = f"{len(verification.same_sources):,} of its {count(len(record.sources), 'source')}"
    other = " A file is neither the story nor one of its sources." * (verification.text == "differs")
    return f"The story that was checked {story} among the files given. They hold {sources}.{other}"
