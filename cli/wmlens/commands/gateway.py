"""`wmlens gateway`: mark the answers of a chat server."""

import os
from functools import partial

import click

from wmlens.options import lab_options
from wmlens.render.terminal import complain, plain
from wmserver.state import LOOPBACK


@click.command("gateway", context_settings={"show_default": True})
@lab_options.key
@click.option("--upstream", required=True, metavar="URL", help="The address of Ollama or llama-server.")
@click.option("--port", type=click.IntRange(0, 65535), default=11435, help="0 takes any free port.")
@click.option("--host", default=LOOPBACK, metavar="ADDRESS", help="Where the chat page connects.")
@click.option(
    "--min-temperature",
    type=click.FloatRange(0.01, 2),
    default=0.8,
    help="A client's lower temperature is raised to this. Colder answers carry less of the mark.",
)
@click.option("--min-top-k", type=click.IntRange(1), default=20, help="The same for top_k.")
@click.option("--min-top-p", type=click.FloatRange(0.01, 1), default=1.0, help="The same for top_p.")
@click.option(
    "--parallel",
    type=click.IntRange(1, 64),
    help="How many answers the upstream writes at once. By default, what llama-server says, or 1 for Ollama.",
)
@click.option("--refuse-unmarked", is_flag=True, help="Refuse requests that force JSON or a tool call.")
def command(
    key_name: str,
    upstream: str,
    port: int,
    host: str,
    min_temperature: float,
    min_top_k: int,
    min_top_p: float,
    parallel: int | None,
    refuse_unmarked: bool,
) -> None:
    """Mark the answers of Ollama or llama-server.

    Point your chat page at the gateway, which speaks OpenAI's chat API. If WMLENS_GATEWAY_KEY is set, clients must
    give it as their API key, and the gateway gives it to the upstream.
    """
    from wmserver.gateway.chat_request import Floor
    from wmserver.gateway.run import Settings, serve

    read_key = partial(lab_options.load_key, key_name)
    if read_key().published:
        complain(
            "this key is published, so anyone can forge or remove its mark. `wmlens keys new` makes a secret one."
        )
    floor, api_key = Floor(min_temperature, min_top_k, min_top_p), os.environ.get("WMLENS_GATEWAY_KEY", "")
    settings = Settings(upstream, host, port, floor, parallel, api_key, refuse_unmarked)
    serve(read_key, settings, lambda line: click.echo(plain(line)))
