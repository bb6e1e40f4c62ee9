"""`wmlens doctor`: say what is wrong with an installation, and how to mend it."""

import sys
import tempfile
from collections.abc import Iterator
from importlib.util import find_spec
from typing import Literal, NamedTuple

import click

from wmcore.errors import WmlensError
from wmlens.render.terminal import plain


class Finding(NamedTuple):
    state: Literal["ok", "note", "fault"]
    words: str
    cure: str = ""


@click.command()
def command() -> None:
    """Check the folders, the keys, the daemon and the browser set-up. Exits 1 if anything needs mending."""
    from wmserver import lifecycle

    was_running = lifecycle.is_running()
    parts = {
        "Folders": _folders,
        "Keys": _keys,
        "Helper": _helper,
        "Signatures": _signatures,
        "Daemon": _daemon,
        "Browser": _browser,
    }
    faults = 0
    for name, examine in parts.items():
        for state, words, cure in _caught(examine()):
            faults += state == "fault"
            click.echo(f"{click.style(f'{state:5}', bold=state == 'fault')}  {name + ':':11} {plain(words)}")
            if cure:
                click.echo(f"{'':19}{plain(cure)}")
    if not was_running:
        lifecycle.stop()
    click.echo(f"\n{faults} to mend." if faults else "\nNothing needs mending.")
    sys.exit(1 if faults else 0)


def _caught(findings: Iterator[Finding]) -> Iterator[Finding]:
    """One part's failure is a finding, and the other parts are still examined."""
    try:
        yield from findings
    except WmlensError as error:
        yield _fault(error)
    except OSError as error:
        yield Finding("fault", f"{error}.", "Check the path, its permissions and the free space.")


def _fault(error: WmlensError) -> Finding:
    return Finding("fault", f"{error.cause[:1].upper()}{error.cause[1:]}.", error.cure)


def _folders() -> Iterator[Finding]:
    from wmcore.home import cache_dir, data_dir, state_dir

    for folder in dict.fromkeys([data_dir(), state_dir(), cache_dir()]):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    yield Finding("ok", f"{data_dir()} can be written to.")


def _keys() -> Iterator[Finding]:
    from wmcore.checker import Checker
    from wmcore.keys import catalogue
    from wmcore.wording import count
    from wmserver.service.remotes import store as remotes

    checker = Checker.for_user(helper=False)
    for broken in checker.broken:
        yield Finding("fault", f"The key “{broken.name}” cannot be used.", broken.why)
    if missing := catalogue.wanted(retry=True):
        families = ", ".join(family.family for family in missing)
        yield Finding("note", f"Published keys are not checked for {families}.", "Run `wmlens keys fetch`.")
    if elsewhere := remotes.load():
        yield Finding("ok", f"Checks also go to {', '.join(remote.name for remote in elsewhere)}.")
    if checker.keys or checker.catalogue or elsewhere:
        yield Finding(
            "ok", f"{count(len(checker.keys), 'key')} of your own, and {len(checker.catalogue)} published."
        )
    else:
        yield Finding("fault", "There is no key to check with.", "Add one with `wmlens keys add FILE`.")


def _helper() -> Iterator[Finding]:
    from wmcore.helper.model import all_attached, installed

    if helper := installed():
        helper.check_files()
        yield Finding("ok", "The helper model is installed, and whole.")
    else:
        absent = "The helper model, which finds shorter passages, is not installed."
        yield Finding("note", absent, "Run `wmlens helper install`.")
    for helper in all_attached():
        helper.check_files()
        yield Finding("ok", f"The key “{helper.key}” has a helper of its own, which is whole.")


def _signatures() -> Iterator[Finding]:
    if find_spec("c2pa"):
        yield Finding("ok", "C2PA signatures can be read.")
    else:
        yield Finding("note", "C2PA signatures cannot be read.", "Install wmlens with its `c2pa` extra.")


def _daemon() -> Iterator[Finding]:
    from contextlib import closing

    from wmserver import lifecycle

    with closing(lifecycle.connect()) as link:
        health = link.call("GET", "/v1/health")
    yield Finding("ok", f"Version {health['version']} starts and answers.")


def _browser() -> Iterator[Finding]:
    from wmlens.install.browser import diagnosis, installation
    from wmserver.browser import host

    registrations = installation.registrations()
    if not registrations:
        yield Finding("note", "The extension is not set up.", diagnosis.REINSTALL)
        return
    if faults := list(diagnosis.faults(registrations)):
        yield from map(_fault, faults)
        return
    browsers = list(dict.fromkeys(registration.browser for registration in registrations))
    yield Finding(
        "ok", f"The host is registered with {', '.join(each.title for each in browsers)}, and answers."
    )
    if not host.called_path().exists():
        for browser in browsers:
            clicks = " ".join(
                f"({n}) {step}" for n, step in enumerate(installation.remaining_clicks(browser)[:2], 1)
            )
            yield Finding(
                "note", f"The extension has not been used yet. To add it to {browser.title}:", clicks
            )
