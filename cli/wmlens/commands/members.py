"""`wmlens members`: who may check texts on this machine's shared server."""

import json
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import asdict
from datetime import datetime

import click

from wmcore.errors import WmlensError
from wmlens.render.terminal import plain
from wmserver.members import links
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
@click.option("--url", metavar="URL", help="The address that members open. It is kept for later links.")
@click.option("--link", "link_only", is_flag=True, help="Print only the link, in the place of the token.")
def add(name: str, allowance: int, url: str | None, link_only: bool) -> None:
    """Add a member, and print their token and the link that signs them in. Neither can be shown again.

    Standard output holds only the token, so that a script can read it.
    """
    with closing(Database(members_path())) as database:
        address = links.address(database) if url is None else links.checked(url)
        if link_only and not address:
            raise WmlensError("the server's address is not known", "Give it once with --url.")
        token = Members(database).add(name, allowance)
        if url:
            links.remember(database, "given", address)
    click.echo(links.link(address, token) if link_only else token)
    if not link_only:
        click.echo(f"Sign-in link: {links.link(address or 'https://YOUR-SERVER', token)}", err=True)
    if not address:
        click.echo("Put the server's name in it. With --url, later links are complete.", err=True)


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
