"""Every format through the library and HTTP, beside the tokenizer and transformers' detector."""

import random
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import tokenizers as library
import torch
import transformers

from bench import table
from bench.command import run_check
from bench.daemon import daemon
from testkit.corpora import GPT2, RANDOM_KEYS, human_words, random_key, texts
from testkit.paths import REAL
from wmcore import Checker, Key
from wmcore.home import cache_dir
from wmcore.keys import store
from wmcore.text.tokens import tokenizers
from wmserver.client import Client

ROOT = Path(__file__).parents[1]
SIZES = {50: 15, 1_000: 9, 100_000: 1}
"""Tokens, and the number of texts timed."""
MISTRAL = str(REAL / "mistral-7b-tokenizer.json")


@cache
def unseen(tokens: int, tokenizer: str = GPT2) -> list[str]:
    """Different texts of this many tokens, since a checker remembers the green lists of a text that it has seen."""
    whole = tokenizers.load(tokenizer).encode(" ".join(human_words()))
    first = {50: 0, 1_000: 2_000}.get(tokens, 20_000)
    starts = [first + n * tokens for n in range(SIZES.get(tokens, 1))]
    return [whole.text[whole.bounds[start, 0] : whole.bounds[start + tokens - 1, 1]] for start in starts]


def milliseconds(work: Callable[[str], object], some: list[str], warm_up: int = 12) -> float:
    for text in texts("human-essays")[:warm_up]:
        work(text[:300])
    times = []
    for text in some:
        start = time.perf_counter()
        work(text)
        times.append(time.perf_counter() - start)
    return 1e3 * statistics.median(times)


def bare_tokenizer() -> Callable[[str], object]:
    tokenizers.load(GPT2)
    engine = library.Tokenizer.from_file(
        str(cache_dir() / "tokenizers" / GPT2.replace("/", "--") / "tokenizer.json")
    )
    return lambda text: engine.encode(text, add_special_tokens=False).ids


def every_format() -> dict[str, float]:
    """Returns the library's time for 1,000 tokens."""
    print("Milliseconds for 50 / 1,000 / 100,000 tokens.")
    table.head("format", "library", "times the tokenizer", "HTTP")
    floor = [milliseconds(bare_tokenizer(), unseen(size)) for size in SIZES]
    table.row("the tokenizer alone", " / ".join(f"{ms:.3g}" for ms in floor), "", "")
    by_format = {"the tokenizer alone": floor[1]}
    with daemon(with_catalogue=False):
        for name in RANDOM_KEYS:
            key = random_key(name, random.Random(0))
            store.remove(store.load_all()[0][0].name)
            store.add(key)
            local, remote = (
                [milliseconds(check, unseen(size)) for size in SIZES]
                for check in (Checker([key], helper=False).check, Client().check)
            )
            ratios = [ms / least for ms, least in zip(local, floor, strict=True)]
            cells = (
                " / ".join(f"{n:,.0f}" if n >= 20 else f"{n:.1f}" for n in row)
                for row in (local, ratios, remote)
            )
            table.row(name, *cells)
            by_format[name] = local[1]
    return by_format


def peers() -> Iterator[tuple[str, Key, Callable[[Any], object]]]:
    for scheme, width in (
        ("lefthash", 32_000),
        ("lefthash", 50_257),
        ("lefthash", 128_256),
        ("lefthash", 262_144),
        ("selfhash", 50_257),
    ):
        params = {"seeding_scheme": scheme, "context_width": 1 + (scheme == "selfhash")}
        model = transformers.GPT2Config(vocab_size=width, bos_token_id=0, eos_token_id=0)
        key = Key(
            "k", "transformers-kgw", MISTRAL if width == 32_000 else GPT2, params | {"vocab_size": width}
        )
        yield (
            f"{scheme}, {width:,} wide",
            key,
            transformers.WatermarkDetector(model, "cpu", transformers.WatermarkingConfig(**params)),
        )
    key = random_key("transformers-synthid", random.Random(0))
    marker = transformers.SynthIDTextWatermarkLogitsProcessor(
        5, key.params["keys"], 65536, 0, 1024, torch.device("cpu")
    )
    yield (
        "SynthID, 30 layers",
        key,
        lambda ids: (marker.compute_g_values(ids), marker.compute_context_repetition_mask(ids)),
    )


def against_transformers() -> dict[str, float]:
    print("\nMilliseconds for 1,000 tokens, tokenizing included. transformers runs on its CPU generator.")
    table.head("mark", "transformers", "ours, CPU generator", "ours, CUDA generator")
    by_mark = {}
    for name, key, detector in peers():
        some, tokenizer = unseen(1_000, key.tokenizer), tokenizers.load(key.tokenizer)

        def theirs(text: str, detector: Any = detector, tokenizer: Any = tokenizer) -> object:
            return detector(torch.tensor(tokenizer.encode_each([text])))

        slow, cells = milliseconds(theirs, some[:3], warm_up=1), []
        for device in {"rng": "cpu"}, {"rng": "cuda", "cuda_threads": 270_336}:
            own = Key("k", key.format, key.tokenizer, key.params | device)
            fast = milliseconds(Checker([own], helper=False).check, some)
            cells.append(f"{fast:.1f} ({slow / fast:.0f} times)")
        table.row(name, f"{slow:.0f}", *cells)
        by_mark[name] = slow
    return by_mark


def long_texts(folder: Path) -> None:
    table.head("job", "time", "")
    words = random.Random(0).choices(range(0, len(human_words()) - 20), k=40_000)
    (folder / "long.txt").write_text(
        " ".join(w for at in words for w in human_words()[at : at + 20]), encoding="utf-8"
    )
    tokens = len(tokenizers.load(GPT2).encode((folder / "long.txt").read_text(encoding="utf-8")).ids)
    for name in "transformers-synthid", "lm-watermarking hard":
        (folder / "key.json").write_text(random_key(name, random.Random(0)).to_json(secret=True))
        seconds, peak = run_check("--key", folder / "key.json", folder / "long.txt")
        table.row(f"the command on {tokens:,} tokens, {name}", f"{seconds:.1f} s", f"{peak:.0f} MB")


def plot(ours: dict[str, float], theirs: dict[str, float]) -> None:
    peer = {
        "transformers' WatermarkDetector": theirs["lefthash, 50,257 wide"],
        "transformers' SynthID g-values": theirs["SynthID, 30 layers"],
    }
    bars = dict(sorted((ours | peer).items(), key=lambda bar: -bar[1]))
    figure, panel = plt.subplots(figsize=(8, 6), layout="constrained")
    colours = [
        "tab:orange" if name in peer else "tab:gray" if "tokenizer" in name else "tab:blue" for name in bars
    ]
    panel.bar_label(panel.barh(list(bars), list(bars.values()), color=colours), fmt="%.3g", padding=3)
    panel.set(
        xscale="log", xlim=(1, 2 * max(bars.values())), xlabel="milliseconds for 1,000 tokens (log scale)"
    )
    figure.savefig(ROOT / "docs/images/speed.png", dpi=110)


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        plot(every_format(), against_transformers())
        long_texts(Path(scratch))


if __name__ == "__main__":
    main()
