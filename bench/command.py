"""Timing `wmlens check` as a whole process."""

import subprocess
import sys
import time
from contextlib import suppress

import psutil


def run_check(*arguments: object) -> tuple[float, float]:
    """Seconds from start to exit, and peak megabytes."""
    start, peak = time.perf_counter(), 0
    process = psutil.Popen(
        [sys.executable, "-m", "wmlens", "check", *map(str, arguments)], stdout=subprocess.DEVNULL
    )
    while True:
        with suppress(psutil.NoSuchProcess):
            peak = max(peak, process.memory_info().rss)
        with suppress(psutil.TimeoutExpired):
            assert process.wait(0.005) == 0
            return time.perf_counter() - start, peak / 1e6
