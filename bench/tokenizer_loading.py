"""What the catalogue's tokenizers cost as our tables and in the library, and what the catalogue finds with no key."""

import multiprocessing
import os
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor

import psutil
import tokenizers as library

from bench import table
from testkit.corpora import human_words, rows
from testkit.tokenizer_copies import FOLDER, fill_home
from wmcore import Checker
from wmcore.keys import catalogue
from wmcore.report import DEFAULT_FALSE_ALARM
from wmcore.text.tokens import cache, sources, tokenizers

_TEXTS = 20


def _cost(ours: bool) -> tuple[str, str, str]:
    """In a process of its own, so that the memory is the tokenizers' alone."""

    def encoder(name: str) -> Callable[[str], object]:
        if ours:
            return tokenizers.load(name).encode
        theirs = library.Tokenizer.from_file(str(cache.downloaded(name) / sources.TOKENIZER))
        return lambda text: theirs.encode(text).offsets

    texts = [" ".join(human_words()[1000 * n : 1000 * (n + 1)]) for n in range(_TEXTS)]
    first, *names = (family.tokenizer for family in catalogue.families())
    encoders = [encoder(first)]
    encoders[0]("This loads the compiled code.")
    memory, start = psutil.Process().memory_info().rss, time.process_time()
    encoders += map(encoder, names)
    loaded = time.process_time()
    for text in texts:
        for encode in encoders:
            encode(text)
    each, grown = (time.process_time() - loaded) / _TEXTS, psutil.Process().memory_info().rss - memory
    return f"{loaded - start:.2f} s", f"{grown / 1e6:.0f} MB", f"{1000 * each:.0f} ms"


def main() -> None:
    os.environ["WMLENS_HOME"] = str(fill_home(FOLDER / "home"))
    table.head(f"{len(catalogue.families())} tokenizers", "CPU to load", "memory", "CPU for 1,000 words")
    for name, ours in (("our tables", True), ("the library", False)):
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
            table.row(name, *process.submit(_cost, ours).result())

    every, _ = catalogue.load()
    keys = [key for key in every if key.tokenizer.startswith("Qwen/Qwen2.5")]
    checker = Checker(
        [], catalogue=keys, helper=False, false_alarm=DEFAULT_FALSE_ALARM * len(keys) / len(every)
    )
    table.head(
        f"qwen-chat, by Qwen's {len(keys)} of {len(every)} published keys at their share of the budget",
        "found",
    )
    for name, marked in (("marked", True), ("plain", False)):
        texts = [row["text"] for row in rows("qwen-chat") if row["watermarked"] == marked]
        table.row(name, f"{sum(checker.check(text).verdict == 'found' for text in texts)} of {len(texts)}")


if __name__ == "__main__":
    main()
