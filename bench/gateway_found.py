"""How many of the gateway's answers are found, cut to 200, 100 and 60 words and pasted into a 900-word essay.

The client asks for temperature 0, so the answers are written at the floor.
The essays come from `make texts`.
"""

import argparse
import json
import random
import re
import tempfile
from collections.abc import Generator
from contextlib import closing
from itertools import islice, product
from pathlib import Path

from openai import OpenAI

from bench import table
from testkit import chat_servers, corpora
from wmcore import Checker, Key
from wmcore.keys.generating import new_key
from wmserver.gateway.survey import TOPICS

ASKS = (
    "Write an essay of 400 words on {}.",
    "Explain {} to a school pupil, in about 400 words.",
    "I have homework on {}. Write it for me, in four paragraphs.",
    "Discuss {}, with an introduction, examples and a conclusion.",
    "Write a long blog post about {}.",
)
LENGTHS = (200, 100, 60)


def first_words(text: str, count: int) -> str:
    return "".join(re.findall(r"\s*\S+", text)[:count])


def answers(key: Key, size: str, threads: int, first: int) -> Generator[tuple[str, str], None, None]:
    """Those of 200 words or more, from Ollama, each with its question's number."""
    with (
        tempfile.TemporaryDirectory() as folder,
        chat_servers.ollama(chat_servers.copy_of_models(size, Path(folder))) as upstream,
    ):
        chat_servers.create(upstream, "tutor", f"FROM smollm2:{size.lower()}\nPARAMETER num_thread {threads}")
        (path := Path(folder, "key.json")).write_text(key.to_json(secret=True))
        with chat_servers.gateway(path, upstream) as url:
            client = OpenAI(base_url=f"{url}/v1", api_key="none")
            for seed, (ask, topic) in islice(enumerate(product(ASKS, TOPICS)), first, None):
                text = ""
                with client.chat.completions.create(
                    model="tutor",
                    messages=[{"role": "user", "content": ask.format(topic)}],
                    temperature=0,
                    seed=seed,
                    stream=True,
                ) as stream:
                    for chunk in stream:
                        text += chunk.choices[0].delta.content or ""
                        if len(text.split()) > LENGTHS[0]:
                            yield str(seed), text
                            break


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--answers", type=int, default=10)
    parser.add_argument("--size", default="360M")
    parser.add_argument("--threads", type=int, default=0, help="Ollama's. By default it chooses.")
    parser.add_argument("--keep", type=Path, help="A file for the answers. A later run adds to it.")
    options = parser.parse_args()
    key = new_key("trial", "vllm", chat_servers.hub_name("135M"), {}, random.Random(0))
    kept = json.loads(options.keep.read_bytes()) if options.keep and options.keep.exists() else {}
    with closing(answers(key, options.size, options.threads, max(map(int, kept), default=-1) + 1)) as more:
        for number, text in islice(more, max(options.answers - len(kept), 0)):
            kept[number] = text
            if options.keep:
                options.keep.write_text(json.dumps(kept))
    texts = list(kept.values())
    checker, words = Checker([key]), corpora.human_words()
    table.head(
        "words pasted", f"found, of {len(texts)}, {'with' if checker.helper else 'without'} the helper"
    )
    for length in LENGTHS:
        found = 0
        for place, text in enumerate(texts):
            before, after = (" ".join(words[place * 900 + start :][:450]) for start in (0, 450))
            found += checker.check(f"{before}\n\n{first_words(text, length)}\n\n{after}").verdict == "found"
        table.row(length, found)


if __name__ == "__main__":
    main()
