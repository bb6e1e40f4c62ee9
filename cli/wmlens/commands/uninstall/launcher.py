"""`wmlens uninstall launcher`."""

import click


@click.command()
def command() -> None:
    """Remove the desktop icon."""
    from wmlens.install import launcher

    removed = launcher.uninstall()
    for path in removed:
        click.echo(f"Removed {click.format_filename(path)}")
    if not removed:
        click.echo("No desktop icon was installed.")
