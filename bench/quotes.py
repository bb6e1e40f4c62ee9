"""How quickly and how well quotes are found: `python -m bench.quotes`."""

import os
import random
import re
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from difflib import SequenceMatcher
from functools import partial
from pathlib import Path
from statistics import median

from testkit import copies
from testkit.corpora import texts
from wmcore.provenance.hidden import hidden_in
from wmcore.provenance.quotes.search import check_quote
from wmcore.provenance.quotes.story import check_story
from wmcore.text.documents import Document
from wmcore.text.prose import Prose

ROOT = Path(__file__).parents[1]
SOURCE_WORDS = 200_000
TRIALS = 200

Edit = Callable[[list[str], random.Random], list[str]]


def long_source(words: int) -> str:
    articles = "\n\n".join(texts("human-news") + texts("human-essays") + texts("opt-synthid"))
    return articles[: list(re.finditer(r"\S+", articles))[words - 1].end()]


def excerpt(text: str, length: int, rng: random.Random) -> list[str]:
    words = text.split()
    start = rng.randrange(len(words) - length)
    return words[start : start + length]


def _processor_time() -> float:
    """Of this process and of the commands that it ran. Other load on the machine counts for little."""
    times = os.times()
    return time.process_time() + times.children_user + times.children_system


def seconds(work: Callable[[], object]) -> float:
    def once() -> float:
        start = _processor_time()
        work()
        return _processor_time() - start

    return median(once() for _ in range(3))


def with_difflib(quote: str, source: str) -> object:
    return SequenceMatcher(None, quote.split(), source.split(), autojunk=False).get_opcodes()


def speed() -> None:
    print("| source | quote, one word changed | located | difflib, on bare words | hidden-character scan |")
    print("|---|---|---|---|---|")
    source = long_source(SOURCE_WORDS)
    for name, text, lengths in (
        ("2,000 words", long_source(2_000), [25]),
        ("200,000 words", source, [8, 25, 200, 1_500]),
        ("200,000 words, hard-wrapped, curly quotes", copies.wrapped(copies.curled(source)), [25]),
        ("1,000,000 words", "\n\n".join([source] * 5), [25]),
    ):
        scan = seconds(partial(hidden_in, Prose.of(text)))
        for length in lengths:
            rng = random.Random(length)
            quote = " ".join(replace_one(excerpt(text, length, rng), rng))
            assert check_quote(quote, text).verdict == "altered"
            ours, peer = (
                seconds(partial(check_quote, quote, Prose.of(text))),
                seconds(partial(with_difflib, quote, text)),
            )
            print(f"| {name} | {length:,} words | {ours:.3f} s | {peer:.3f} s | {1000 * scan:.1f} ms |")


def whole_command() -> None:
    source = long_source(SOURCE_WORDS)
    quote = " ".join(excerpt(source, 25, random.Random(0)))
    print("\n| `wmlens quote` on 200,000 words, start to exit | processor time |\n|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "source.txt")).write_text(source, encoding="utf-8")
        command = [sys.executable, "-m", "wmlens", "quote", "--source", str(path)]
        for options in (["--no-marks"], ["--key", "examples/key.json"]):
            run = partial(
                subprocess.run, [*command, *options, "--", quote], cwd=ROOT, check=True, capture_output=True
            )
            print(f"| `{' '.join(options)}` | {seconds(run):.2f} s |")


def stories() -> None:
    """Of the 50 quotations, 30 are exact, 10 have a word replaced, and 10 have their words shuffled."""
    print(
        "\n| 50 quotations against 500,000 words | exact, altered, absent | library | whole command, no marks |"
    )
    print("|---|---|---|---|")
    real, rng = long_source(SOURCE_WORDS).split(), random.Random(0)
    # The real text is too short, so its words come again in other orders.
    words = (real + real[::-1] + real[1::2])[:500_000]
    quotes = []
    for number in range(50):
        start = 250 * rng.randrange(len(real) // 250) + rng.randrange(200)
        quote = re.sub('["“”]', "", " ".join(words[start : start + rng.randrange(10, 45)])).split()
        quotes.append(
            quote
            if number < 30
            else replace_one(quote, rng)
            if number < 40
            else rng.sample(quote, len(quote))
        )
    story = "\n\n".join(f"“{' '.join(quote)}” she said." for quote in quotes)
    for parts in 1, 10, 2_000:
        size = len(words) // parts
        sources = [
            Document(f"{n}.txt", Prose.of(" ".join(words[n * size : (n + 1) * size]))) for n in range(parts)
        ]
        verdicts = Counter(result.verdict for result in check_story(story, sources).quotations)
        with tempfile.TemporaryDirectory() as folder:
            for name, text in [("story.md", story), *((each.source, each.prose.text) for each in sources)]:
                Path(folder, name).write_text(text, encoding="utf-8")
            command = [
                sys.executable,
                "-m",
                "wmlens",
                "quote",
                "--story",
                "story.md",
                "--source",
                ".",
                "--no-marks",
            ]
            whole = seconds(partial(subprocess.run, command, cwd=folder, check=True, capture_output=True))
        counts = ", ".join(str(verdicts[verdict]) for verdict in ("exact", "altered", "absent"))
        print(
            f"| in {parts:,} files | {counts} | {seconds(partial(check_story, story, sources)):.1f} s | {whole:.1f} s |"
        )


def _inner_word(words: list[str], rng: random.Random) -> int:
    return rng.choice([at for at in range(1, len(words) - 1) if words[at].isalpha()])


def replace_one(words: list[str], rng: random.Random) -> list[str]:
    at = _inner_word(words, rng)
    return [*words[:at], "hardly" if words[at] != "hardly" else "really", *words[at + 1 :]]


def drop_one(words: list[str], rng: random.Random) -> list[str]:
    at = _inner_word(words, rng)
    return words[:at] + words[at + 1 :]


def add_not(words: list[str], rng: random.Random) -> list[str]:
    at = _inner_word(words, rng)
    return [*words[:at], "not", *words[at:]]


def replace_a_quarter(words: list[str], rng: random.Random) -> list[str]:
    changed = rng.sample(range(len(words)), len(words) // 4)
    return ["hardly" if at in changed else word for at, word in enumerate(words)]


def with_ellipsis(words: list[str], rng: random.Random) -> list[str]:
    return [*words[: len(words) // 4], "…", *words[-len(words) // 4 :]]


def with_brackets(words: list[str], rng: random.Random) -> list[str]:
    at = _inner_word(words, rng)
    return [*words[:at], "[the council]", *words[at:]]


def accuracy() -> None:
    """Each source is ten news articles. A quote from elsewhere comes from one of the other articles."""
    edits: dict[str, tuple[str, Edit]] = {
        "curly quotes": ("exact", lambda words, _: copies.curled(" ".join(words)).split()),
        "an ellipsis": ("exact", with_ellipsis),
        "a bracketed insertion": ("exact", with_brackets),
        "a word replaced": ("altered", replace_one),
        "a word dropped": ("altered", drop_one),
        "“not” added": ("altered", add_not),
        "a quarter of the words replaced": ("altered", replace_a_quarter),
        "from elsewhere": ("absent", lambda words, _: words),
    }
    articles, lengths = [text for text in texts("human-news") if len(text.split()) > 60], (8, 16, 40)
    print(f"\n| quote | right verdict | {' | '.join(f'{length} words' for length in lengths)} |")
    print("|---" * (2 + len(lengths)) + "|")
    for name, (expected, edit) in edits.items():
        shares = []
        for length in lengths:
            rng, verdicts = random.Random(length), Counter[str]()
            for _ in range(TRIALS):
                other, *chosen = rng.sample(articles, 11)
                words = excerpt(other if expected == "absent" else chosen[5], length, rng)
                verdicts[check_quote(" ".join(edit(words, rng)), "\n\n".join(chosen)).verdict] += 1
            shares.append(f"{verdicts[expected] / TRIALS:.1%}")
        print(f"| {name} | {expected} | {' | '.join(shares)} |")


def main() -> None:
    speed()
    whole_command()
    stories()
    accuracy()


if __name__ == "__main__":
    main()
