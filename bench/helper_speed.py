"""The helper beside the torch model that it was exported from. OMP_NUM_THREADS sets the cores for both."""

import argparse
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import psutil

from wmcore.helper.agreement import compare
from wmcore.helper.model import BLOCK, Helper
from wmcore.helper.store import helper_dir

ESSAY = Path(__file__).parents[1] / "examples/essay.txt"


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def alone(helper: Helper) -> tuple[float, float]:
    """In a process without torch: the seconds to the first answer, and the most megabytes over many lengths."""
    loading = seconds(lambda: helper.read(np.arange(2)))
    held = []
    for length in (*range(16, BLOCK + 1, 48), BLOCK, BLOCK):
        helper.read(np.arange(length))
        held.append(psutil.Process().memory_info().rss)
    return loading, max(held) / 1e6


def tokens_a_second(helper: Helper, callers: int) -> float:
    """With several threads reading at once, as when a class is checked."""
    blocks = [np.arange(BLOCK)] * 24
    with ThreadPoolExecutor(callers) as pool:
        return len(blocks) * BLOCK / seconds(lambda: list(pool.map(helper.opinion, blocks)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=helper_dir())
    parser.add_argument("--repeats", type=int, default=7)
    options = parser.parse_args()
    helper = Helper(options.folder)
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        loading, megabytes = pool.submit(alone, helper).result()

    helper.read(np.arange(BLOCK))
    for callers in (1, 2):
        print(f"{tokens_a_second(helper, callers):,.0f} tokens a second, with {callers} reading at once.\n")

    from wmlab import models

    model, _ = models.load(helper.manifest.model)
    ids = helper.tokenizer.encode(ESSAY.read_text(encoding="utf-8")).ids
    print("| tokens | helper, ms | torch, ms | speed-up | error in log p | error in entropy | correlation |")
    print("|---|---|---|---|---|---|---|")
    for length in (50, 128, BLOCK):
        ours = partial(helper.read, ids[:length])
        theirs = partial(models.read, model, helper.manifest.start_token, ids[:length].tolist())
        agreement = compare(ours(), theirs())
        fast, slow = np.min([(seconds(ours), seconds(theirs)) for _ in range(options.repeats)], axis=0)
        print(
            f"| {length} | {fast * 1e3:.0f} | {slow * 1e3:.0f} | {slow / fast:.2f} "
            f"| {agreement.log_probability_error:.2f} | {agreement.entropy_error:.2f} | {agreement.correlation:.3f} |"
        )
    print(
        f"\n{helper.manifest.model} loads in {loading:.2f} s, and its process holds at most {megabytes:.0f} MB."
    )


if __name__ == "__main__":
    main()
