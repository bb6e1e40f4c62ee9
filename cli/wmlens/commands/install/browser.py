"""`wmlens install browser`."""

import re
import sys
from functools import partial
from pathlib import Path

import click

from wmcore.errors import WmlensError
from wmlens.install.browser import installation
from wmlens.install.browser.browsers import BROWSERS

browser_option = partial(
    click.option, "--browser", "names", type=click.Choice(list(BROWSERS), case_sensitive=False), multiple=True
)


@click.command()
@browser_option(help="Set up this browser. The default is each one that is found.")
@click.option(
    "--user-data-dir",
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder that Chrome, Chromium or Edge is started with, if it is not the usual one.",
)
@click.option(
    "--extension-id",
    "extension_ids",
    metavar="ID",
    multiple=True,
    help="Also admit the copy of the extension that has this id in Chrome's or Edge's store.",
)
def command(names: tuple[str, ...], user_data_dir: Path | None, extension_ids: tuple[str, ...]) -> None:
    """Set up the browser extension, and say which clicks remain."""
    for extension_id in extension_ids:
        if not re.fullmatch("[a-p]{32}", extension_id):
            raise WmlensError(
                f"{extension_id!r} is not an extension's id", "Copy its 32 letters from chrome://extensions."
            )
    present = [browser for browser in BROWSERS.values() if browser.is_present(sys.platform)]
    browsers = [BROWSERS[name] for name in dict.fromkeys(names)] or present
    if not browsers:
        raise WmlensError("Chrome, Chromium, Edge and Firefox were not found", "Name one with --browser.")
    installation.install(browsers, user_data=user_data_dir, extension_ids=extension_ids)
    for browser in browsers:
        click.echo(f"To finish in {browser.title}:")
        for number, step in enumerate(installation.remaining_clicks(browser), 1):
            click.echo(f"  {number}. {click.format_filename(step)}")
        click.echo()
    paste = {"darwin": "press Cmd+Shift+G and", "win32": "simply"}.get(sys.platform, "press Ctrl+L and")
    click.echo(f"If the dialog hides that folder, {paste} paste the path.")
    click.echo("Then select some text in a page, and press Alt+Shift+K. If it fails, run `wmlens doctor`.")
