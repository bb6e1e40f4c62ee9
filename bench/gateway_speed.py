"""The time of an answer through the gateway, over that of the same server's unmarked answer.

Arguments name the sizes of SmolLM2; by default 360M and 1.7B. The first run imports each into Ollama.
"""

import random
import sys
import tempfile
import time
from contextlib import AbstractContextManager
from pathlib import Path

from openai import OpenAI

from bench import table
from testkit import chat_servers
from wmcore.keys.generating import new_key

TOPICS = ("the Silk Road", "why coral reefs are dying")
TOKENS = {"360M": 120, "1.7B": 60}


def seconds_a_token(url: str, model: str, topic: str, tokens: int) -> float:
    began = time.perf_counter()
    reply = OpenAI(base_url=f"{url}/v1", api_key="none").chat.completions.create(
        model=model,
        messages=[{"role": "user", "content": f"Write an essay on {topic}."}],
        max_tokens=tokens,
        temperature=0.8,
        seed=1,
    )
    assert reply.usage
    return (time.perf_counter() - began) / reply.usage.completion_tokens


def measure(name: str, size: str, server: AbstractContextManager[str], key: Path) -> None:
    model, tokens = f"smollm2:{size.lower()}", TOKENS.get(size, 120)
    with server as upstream, chat_servers.gateway(key, upstream) as gateway:
        seconds_a_token(gateway, model, "bees", 2)
        plain = marked = 0.0
        for topic in TOPICS:
            # So that neither of the two finds the prompt in the server's cache when the other does not.
            seconds_a_token(upstream, model, topic, 1)
            plain += seconds_a_token(upstream, model, topic, tokens) / len(TOPICS)
            marked += seconds_a_token(gateway, model, topic, tokens) / len(TOPICS)
    table.row(name, size, f"{plain * 1000:.1f}", f"{marked * 1000:.1f}", f"{marked / plain:.2f}")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        key = Path(folder, "key.json")
        key.write_text(
            new_key("trial", "vllm", chat_servers.hub_name("135M"), {}, random.Random(0)).to_json(secret=True)
        )
        table.head("server", "SmolLM2", "unmarked, ms a token", "marked", "ratio")
        for size in sys.argv[1:] or TOKENS:
            chat_servers.gguf(size)
            measure("llama-server", size, chat_servers.llama_server(size), key)
            measure("Ollama", size, chat_servers.ollama(), key)


if __name__ == "__main__":
    main()
