"""`wmlens members`: who may check texts on this machine's shared server."""

import json
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import asdict
from datetime import datetime

import click

from wmlens.render.terminal import plain
from wmserver.members import log as request_log
from wmserver.members.database import Database, members_path
from wmserver.members.roster import ALLOWANCE, Entry, Members

_ALLOWANCES = click.IntRange(1, 1_000_000)
_json_option = click.option("--json", "as_json", is_flag=True, help="Print one line of JSON for each.")


@click.group("members")
def command() -> None:
    """Manage who may check texts on `wmlens serve --shared`. Changes take effect at once."""


@contextmanager
def _members() -> Iterator[Members]:
    with closing(Database(members_path())) as database:
        yield Members(database)


@command.command()
@click.argument("name")
@click.option(
    "--allowance", type=_ALLOWANCES, default=ALLOWANCE, show_default=True, metavar="N", help="Checks a day."
)
def add(name: str, allowance: int) -> None:
    """Add a member, and print their token. It cannot be shown again."""
    with _members() as members:
        click.echo(members.add(name, allowance))


@command.command("list")
@_json_option
def list_members(as_json: bool) -> None:
    """List the members, and who was flagged for a run of near-duplicate texts."""
    with _members() as members:
        entries = members.entries()
    width = max((len(entry.name) for entry in entries), default=0)
    for entry in entries:
        times = {name: _iso(getattr(entry, name)) for name in ("added", "flagged", "last_seen")}
        click.echo(json.dumps(asdict(entry) | times) if as_json else f"{entry.name:{width}}  {_state(entry)}")
    if not (entries or as_json):
        click.echo("There are no members yet. `wmlens members add NAME` adds one.")


@command.command()
@click.argument("name")
def revoke(name: str) -> None:
    """End a member's access. Their lines in the log stay."""
    with _members() as members:
        members.revoke(name)
    click.echo(f"Revoked {plain(name)}.")


@command.command()
@click.argument("name")
@click.option("--allowance", type=_ALLOWANCES, metavar="N", help="Also change their checks a day.")
def reset(name: str, allowance: int | None) -> None:
    """Clear a member's flag, and lift the limits that they have reached."""
    with _members() as members:
        members.reset(name, allowance)
    click.echo(f"Reset the limits of {plain(name)}.")


@command.command()
@click.argument("name", required=False)
@_json_option
def log(name: str | None, as_json: bool) -> None:
    """Show who asked, when and how much, minute by minute."""
    with closing(Database(members_path())) as database:
        lines = request_log.lines(database, Members(database).id_of(name) if name else None)
    for line in lines:
        amount = f"texts {line.texts:,}  characters {line.characters:,}"
        said = f"{_minute(line.time)}  {line.member}  {line.outcome.replace('_', ' ')}  {amount}"
        click.echo(json.dumps(asdict(line) | {"time": _iso(line.time)}) if as_json else said)


def _state(entry: Entry) -> str:
    parts = ["revoked" if entry.revoked else f"{entry.allowance:,} checks a day"]
    parts.append(f"last seen {_minute(entry.last_seen)}" if entry.last_seen else "no checks in the log")
    if entry.flagged:
        parts.append(click.style(f"flagged {_minute(entry.flagged)}: near-duplicate texts", fg="red"))
    return ", ".join(parts)


def _minute(time: float) -> str:
    return f"{datetime.fromtimestamp(time):%F %R}"


def _iso(time: float | None) -> str | None:
    return datetime.fromtimestamp(time).astimezone().isoformat(timespec="seconds") if time else None
