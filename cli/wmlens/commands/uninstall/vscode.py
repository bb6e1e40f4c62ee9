"""`wmlens uninstall vscode`."""

import click


@click.command()
@click.option("--editor", metavar="COMMAND", help="The editor that it was added to.  [default: code]")
def command(editor: str | None) -> None:
    """Remove the extension from VS Code."""
    from wmlens.install import vscode

    removed = vscode.uninstall(vscode.find_editor(editor))
    click.echo("Removed the extension." if removed else "The editor does not have the extension.")
