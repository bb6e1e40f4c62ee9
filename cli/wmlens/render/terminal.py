"""Writing to a terminal, where users' text must stay text."""

import re

import click

# Control characters other than newline and tab, direction overrides, and what UTF-8 cannot encode.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def plain(text: str) -> str:
    """The text on one line, with nothing that a terminal would obey."""
    return _UNSAFE.sub("\ufffd", " ".join(text.split()))


def complain(message: str) -> None:
    click.echo(f"wmlens: {plain(message)}", err=True)
