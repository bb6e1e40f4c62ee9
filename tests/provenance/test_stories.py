"""Finding a story's quotations, checking them against several sources, and the one record of that."""

import base64
import json
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from testkit.classroom import ESSAY, PASSAGE
from testkit.daemon import EXAMPLE_KEY
from wmcore.errors import WmlensError
from wmcore.provenance.quotes import search
from wmcore.provenance.quotes.quotations import quotations_in
from wmcore.provenance.quotes.story import MAX_QUOTATIONS, check_story
from wmcore.provenance.quotes.wording import describe
from wmcore.report import Failure
from wmcore.text.documents import Document, read_bytes
from wmcore.text.markup import prose_of
from wmcore.text.prose import Prose


def found(story, kind="text"):
    return [quote.text for quote in quotations_in(prose_of(story, kind))]


def documents(**texts):
    return [Document(name, Prose.of(text)) for name, text in texts.items()]


MARKS = ["“”", '""', "‘’", "''", "«»", "»«", "„“", "„”", "‚‘", "””", "‹›", "「」", '“"', ("« ", " »")]


@pytest.mark.parametrize(("left", "right"), MARKS)
def test_every_style_of_quotation_marks(left, right):
    story = (
        f"It's the players' turn. {left}We don't accept,{right} Ms. Hill said, {left}any of it.{right} "
        f"He called it {left}a total farce{right} and left.\n\n{left}Why not?{right}"
    )
    assert found(story) == ["We don't accept any of it.", "a total farce", "Why not?"]


@pytest.mark.parametrize(
    ("story", "quotes"),
    [
        ("In the '90s, rock 'n' roll was the kids' thing, 'til it wasn't.", []),
        ('A 6" pipe and a 5\'2" man. "It is a 6" pipe," he said.', ['It is a 6" pipe,']),
        ("'The players' union is wrong,' he said of the clubs' plan.", ["The players' union is wrong,"]),
        ("'A total mess' is the owners' view, and 'a win' is ours.", ["A total mess", "a win"]),
        ("“He said ‘no way’ and left,” she said.", ["He said ‘no way’ and left,"]),
        ("“He said “no way” and left,” she said.", ["He said “no way” and left,"]),
        ('"He said "no way" and left," she said.', ['He said "no way" and left,']),
        ("“It is over.\n\n“We go home.” Then he left.", ["It is over.", "We go home."]),
        ("‘It is over.\n‘We go home.’ Then he left.", ["It is over.", "We go home."]),
        ('"It is over.\n\nWe go home." Then he left.', ["It is over. We go home."]),
        ('He said "it is over.\n\nShe said "not yet".', ["it is over.", "not yet"]),
        ('He said: "it is\nover now"\r\n', ["it is over now"]),
        ('"…and so it ends," he said, and "[inaudible]".', ["…and so it ends,"]),
        ("> It is over,\n> and we go home.\n> — The coach\n\nSo it is.", ["It is over, and we go home."]),
        ("> “It is over,” said the coach.", ["It is over,"]),
        ('See [it](a.html "A title"), `x = "1"` and <a href="b">this</a>.\n\n```\nf("2")\n```\n', []),
        ('---\ntitle: "Draft"\n---\n\n**"Well done"**', ["Well done"]),
        ("他说：“我们不会接受，”他又说，“这个提议。”", ["我们不会接受 这个提议。"]),
        ('"We go", said Hill, the coach, "at dawn".', ["We go at dawn"]),
        ("“We go”—he paused—“at dawn.”", ["We go at dawn."]),
        ('"We go," he said. "It is late."', ["We go,", "It is late."]),
        ('"We go," he said, and she replied, "we stay."', ["We go,", "we stay."]),
        ('"We go," he said, adding, "it is late."', ["We go,", "it is late."]),
        ('Her album, "Blue," in 1975, "tired her out".', ["Blue,", "tired her out"]),
        ('"We go," Hill told The Post on Monday, "at dawn."', ["We go at dawn."]),
        ("„Wir gehen“, sagte sie, „im Mai.“", ["Wir gehen im Mai."]),
        ('It was "cheap," "fast," and "good".', ["cheap,", "fast,", "good"]),
        ('"The plan," he said, was "a farce".', ["The plan,", "a farce"]),
    ],
)
def test_what_is_a_quotation_and_what_is_joined(story, quotes):
    assert found(story) == quotes


def test_pieces_index_the_markup():
    page = '<p class="a">&ldquo;We <b>go</b> now,&rdquo; he said, &ldquo;at dawn&rdquo;</p>'
    (quote,) = quotations_in(prose_of(page, "html"))
    assert [page[start:end] for start, end in quote.pieces] == ["We <b>go</b> now,", "at dawn"]
    assert found("<p>He said:</p><blockquote><p>It is over.</p></blockquote><p>So.</p>", "html") == [
        "It is over."
    ]
    assert found("He said ``it's over'' and `so on'.", "latex") == ["it’s over", "so on"]


@given(st.text("ab s,.>\n\"'“”‘’«»„`", max_size=40))
def test_any_text_gives_pieces_in_order(story):
    edges = [at for quote in quotations_in(Prose.of(story)) for piece in quote.pieces for at in piece]
    assert edges == sorted(edges) and all(0 <= at <= len(story) for at in edges)


@pytest.mark.parametrize(
    ("source", "verdict"),
    [
        ("We will sign the lease this week.", "exact"),
        ("We will, sign the lease this week.", "exact"),
        ("We will not sign the lease this week.", "altered"),
        ("We will sign the lease, this week.", "altered"),
    ],
)
def test_only_the_punctuation_at_the_split_is_free(source, verdict):
    story = "“We will,” she said, “sign the lease this week.”"
    assert [each.verdict for each in check_story(story, documents(a=source)).quotations] == [verdict]


@pytest.mark.parametrize("shelf", [10, 4_000_000])
def test_the_closest_source_counts_and_the_first_of_equals(monkeypatch, shelf):
    monkeypatch.setattr(search, "_SHELF_CHARACTERS", shelf)
    story = "“The dam will hold until spring”, “we sold the old mill”, “zebras quietly juggle”"
    sources = documents(
        draft=story,
        near="The dam may hold until spring.",
        empty="",
        denial="It is not that we sold the old mill.",
    )
    sources += documents(
        **{
            f"reply{n}": f"The dam will hold until spring. {'We sold the old mill. ' * (n > 7)}"
            for n in range(9)
        }
    )
    checked = check_story(story, [Failure(source="scan.pdf", error="It is a scan."), *sources])
    assert [(each.verdict, each.source) for each in checked.quotations] == [
        ("exact", "reply0"),
        ("exact", "reply8"),
        ("absent", ""),
    ]
    labels = [describe(each).quote.label for each in checked.quotations]
    assert labels == ["Exact", "Exact", "Absent from what could be read"]
    assert [document.source for document in checked.quoted_documents.values()] == ["reply0", "reply8"]


@pytest.mark.parametrize("parts", [1, 200])
def test_quotations_are_found_among_many_words(parts):
    rng = random.Random(parts)
    words = rng.choices([f"w{n}" for n in range(9_000)], [1 / n for n in range(1, 9_001)], k=200_000)
    size = len(words) // parts
    sources = documents(**{str(n): " ".join(words[n * size : (n + 1) * size]) for n in range(parts)})
    starts = [1_000 * rng.randrange(200) + rng.randrange(900) for _ in range(20)]
    quotes = [words[start : start + 14] for start in starts]
    for quote in quotes[10:]:
        quote[3], quote[9] = "changed", "w0" if quote[9] != "w0" else "w1"
    checked = check_story(" ".join(f"“{' '.join(quote)}”" for quote in quotes), sources)
    assert [each.verdict for each in checked.quotations] == ["exact"] * 10 + ["altered"] * 10
    assert checked.source_of == [start // size for start in starts]


def test_what_cannot_be_checked_is_said():
    checked = check_story(f"“{'word ' * 3_000}” and “a word”", documents(a="a word"))
    assert len(checked.quotations) == 1 and "was left out" in checked.unread[0].error
    with pytest.raises(WmlensError, match="more than"):
        check_story("“a word” " * (MAX_QUOTATIONS + 1), documents(a="a word"))
    with pytest.raises(WmlensError, match="no source"):
        check_story("“a word”", documents(draft="“a word”"))


SUBTITLES = """1
00:00:01,000 --> 00:00:04,000
Hello.

2
00:01:04,100 --> 00:01:07,500
The dam will

3
00:01:08,000 --> 00:01:09,000
hold until May.
"""
MAIL = """From: Press Office <press@example.org>
Date: Mon, 2 Mar 2026 10:15:00 +0000
Subject: Dam

The dam will hold until May.
"""


@pytest.mark.parametrize(
    ("name", "content", "place"),
    [
        ("a.srt", SUBTITLES, "00:01:04"),
        ("a.eml", MAIL, "press@example.org"),
        ("a.txt", "Hello.\n\nThe dam will hold until May.", "line 3"),
    ],
)
def test_the_place_is_one_that_a_reader_can_find(name, content, place):
    (result,) = check_story("“The dam will hold until May”", read_bytes(name, content.encode())).quotations
    assert result.verdict == "exact" and place in describe(result).place


@pytest.mark.parametrize(
    ("name", "quote", "cut"),
    [
        ("lease.txt", "... allowed to sublet the flat", True),
        ("spaced-hyphen.txt", "the evaluation of the structural damage", False),
        ("interview.srt", "We did not accept the offer, and we will not be reopening the talks", False),
    ],
)
def test_the_reported_cases(cases, name, quote, cut):
    (result,) = check_story(f"“{quote}”", read_bytes(name, (cases / name).read_bytes())).quotations
    assert (result.verdict, result.location.cut_negation) == ("exact", cut)


def test_the_command_checks_a_story_and_signs_one_record(wmlens, tmp_path):
    marked = " ".join(PASSAGE.split()[40:52])
    texts = {
        "story.md": f"“{marked}”. “The dam will,” he said, “hold until May.” Also “the zebras juggle”.",
        "essay.txt": ESSAY,
        "mail.eml": MAIL.replace("will hold", "will not hold"),
        "other.txt": "Nothing to do with it.",
    }
    story, essay, mail, other = paths = [tmp_path / name for name in texts]
    for path, text in zip(paths, texts.values(), strict=True):
        path.write_text(text, encoding="utf-8")
    sources, record = ["--source", essay, "--source", mail], tmp_path / "record.json"

    run = wmlens("quote", "--story", story, *sources, "--key", EXAMPLE_KEY, "--json", "--record", record)
    rows = [
        (row["verdict"], row["source"], row["marked"]) for row in map(json.loads, run.stdout.splitlines())
    ]
    assert rows == [
        ("exact", str(essay), "inside"),
        ("altered", str(mail), "too_short"),
        ("absent", "", "unchecked"),
    ]
    assert run.returncode == 0
    payload = base64.b64decode(json.loads(record.read_bytes())["payload"]).decode()
    assert not any(private in payload for private in ("dam will", "press@", marked, str(tmp_path)))

    verified = wmlens("verify", record, story, mail, "--quote", "The dam will hold until May.")
    assert verified.returncode == 0 and "1 exact, 1 altered, 1 absent" in " ".join(verified.stdout.split())
    assert wmlens("verify", record, story, other).returncode == 1

    table = wmlens("quote", "--story", story, *sources, "--no-marks", "--fail-unless-exact")
    assert table.returncode == 1 and "press@example.org" in table.stdout and "Drops “not”" in table.stdout
    assert wmlens("quote", marked, *sources, "--no-marks", "--fail-unless-exact").returncode == 0
    none = wmlens("quote", "--story", other, *sources, "--no-marks")
    assert none.returncode == 2 and "no quotation" in none.stderr
