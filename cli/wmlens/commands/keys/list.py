import json

import click

from wmcore.keys import catalogue, store
from wmlens.render.terminal import complain, plain


@click.command("list")
@click.option("--published", is_flag=True, help="List the catalogue of published keys.")
@click.option("--json", "as_json", is_flag=True, help="Print one line of JSON for each key.")
def command(published: bool, as_json: bool) -> None:
    """List your keys, without their secrets."""
    keys, unusable = catalogue.load() if published else store.load_all()
    width = max((len(key.name) for key in keys), default=0)
    for key in keys:
        fields = {
            "name": key.name,
            "format": key.format,
            "tokenizer": key.tokenizer,
            "published": key.published,
        }
        fields |= {"retired": key.retired} if key.retired else {}
        notes = "  (published)" * key.published + f"  (retired on {key.retired})" * bool(key.retired)
        row = f"{key.name:<{width}}  {key.format:<20}  {plain(key.tokenizer)}{notes}"
        click.echo(json.dumps(fields) if as_json else row)
    for note in unusable:
        complain(f"{note.name}: {note.why}")
    if published and unusable:
        complain("`wmlens keys fetch` asks for the missing tokenizers.")
    if not (keys or published or as_json):
        click.echo("You have no keys of your own. `wmlens keys list --published` lists the published ones.")
