"""`wmlens install launcher`."""

import click


@click.command()
def command() -> None:
    """Add a desktop icon that opens the page."""
    from wmlens.install import launcher

    for path in launcher.install():
        click.echo(f"Added {click.format_filename(path)}")
    click.echo(f"Look for “{launcher.NAME}” among your applications.")
