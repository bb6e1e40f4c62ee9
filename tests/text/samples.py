"""Texts written for these tests, and short ways to read them."""

from pathlib import Path

from wmcore.report import Failure
from wmcore.text.documents import Document, read_bytes
from wmcore.text.prose import Prose
from wmcore.text.readings import readings

FILES = Path(__file__).parent / "files"

ESSAY = """\
The harbour empties twice a day, and the boats settle on the mud as if they were tired. Visitors find this \
difficult to believe, so the office beside the café keeps a well-thumbed table of the tides for the first \
five months of the year. "It's the moon that does it," the clerk says, and offers no further explanation.

A naïve reading of the table suggests that the water returns at the same hour. It doesn't: each flood comes \
about fifty minutes later than the one before, which is why the fishing fleet keeps such irregular hours \
and why the baker opens early on some days and late on others.

Nobody in the village thinks of this as an inconvenience. Children learn the rhythm before they can read a \
clock, and a child who is late for supper will blame the tide with complete confidence."""


def cleaned(text):
    return readings(Prose.of(text) if isinstance(text, str) else text)[0].text


def prose_in(name, data):
    (document,) = read_bytes(name, data)
    assert isinstance(document, Document), document
    return document.prose


def error_in(name, data):
    (failure,) = read_bytes(name, data)
    assert isinstance(failure, Failure), failure
    return failure.error


def outcomes(results):
    """Each source with its text, or with its error."""
    return [(each.source, each.error if isinstance(each, Failure) else each.prose.text) for each in results]


def source_of(prose, phrase):
    start = prose.text.index(phrase)
    return prose.source[slice(*prose.to_source(start, start + len(phrase)))]
