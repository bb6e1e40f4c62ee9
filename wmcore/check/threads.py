"""Spreading work over the cores."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from typing import TypeVar

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")

CORES = min(os.cpu_count() or 1, 8)


def from_both_ends(work: Callable[[_Item], _Result], items: Iterable[_Item]) -> list[_Result]:
    """Like `map`. This thread starts with the last item, and the others with the first.

    Put slow items first. They spend their time in compiled code, while quick ones spend it in Python, where two
    threads would only wait for each other.
    """
    waiting = deque(enumerate(items))
    results: dict[int, _Result] = {}

    def take(end: Callable[[], tuple[int, _Item]]) -> Iterator[tuple[int, _Item]]:
        with suppress(IndexError):
            while True:
                yield end()

    def drain(end: Callable[[], tuple[int, _Item]]) -> None:
        try:
            results.update((place, work(item)) for place, item in take(end))
        finally:
            waiting.clear()  # After an error, the other threads stop too.

    with ThreadPoolExecutor(CORES) as pool:
        others = [pool.submit(drain, waiting.popleft) for _ in range(CORES - 1)]
        drain(waiting.pop)
        for other in others:
            other.result()
    return [results[place] for place in range(len(results))]


def in_order(
    start: Callable[[_Item], Future[_Result]], items: Iterable[_Item]
) -> Iterator[tuple[_Item, _Result]]:
    """Each item with its result. It works only a few items ahead, so memory stays flat."""
    waiting: deque[tuple[_Item, Future[_Result]]] = deque()
    for item in items:
        waiting.append((item, start(item)))
        while waiting and (len(waiting) > 2 * CORES or waiting[0][1].done()):
            first, future = waiting.popleft()
            yield first, future.result()
    for item, future in waiting:
        yield item, future.result()
