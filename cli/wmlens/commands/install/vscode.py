"""`wmlens install vscode`."""

from pathlib import Path

import click


@click.command()
@click.argument("file", required=False, type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option(
    "--editor", metavar="COMMAND", help="Such as codium or cursor, or a full path.  [default: code]"
)
def command(file: Path | None, editor: str | None) -> None:
    """Add the extension to VS Code. FILE is a release's .vsix, which an install from git needs."""
    from wmlens.install import vscode

    package, program = vscode.find_package(file), vscode.find_editor(editor)
    vscode.install(program, package)
    click.echo(f"Added Watermark Lens to {click.format_filename(program)}. Reload any window that is open.")
