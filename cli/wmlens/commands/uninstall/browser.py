"""`wmlens uninstall browser`."""

import click

from wmlens.commands.install.browser import browser_option
from wmlens.install.browser import installation
from wmlens.install.browser.browsers import BROWSERS


@click.command()
@browser_option(help="Only for this browser. The default is all of them.")
def command(names: tuple[str, ...]) -> None:
    """Remove the browser extension's files and its host. Your keys stay."""
    removed = installation.uninstall([BROWSERS[name] for name in names or BROWSERS])
    for browser in removed:
        page = "about:addons" if browser.family == "firefox" else browser.extensions_page
        click.echo(
            f"Removed for {browser.title}. If {page} still lists Watermark Lens, click “Remove” there."
        )
    if not removed:
        click.echo(
            "The extension was not set up for any browser." if not names else "It was not set up there."
        )
