import click

from wmcore.keys import store
from wmlens.render.terminal import plain
from wmlens.render.verdicts import paragraph


@click.command("retire")
@click.argument("name")
@click.option("--undo", is_flag=True, help="Let it mark again.")
def command(name: str, undo: bool) -> None:
    """Stop a key from marking. Texts are still checked for its mark."""
    store.retire(name, undo=undo)
    if undo:
        click.echo(f"“{plain(name)}” can mark again.")
        return
    click.echo(f"Retired “{plain(name)}”. It marks no more, and texts are still checked for its mark.")
    paragraph("An engine or a colleague that was given the key still has it.", dim=True)
