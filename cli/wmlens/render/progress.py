"""A progress bar that appears on a terminal only once the work has proved long."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from tqdm import tqdm

_PATIENCE = 0.7


class Bar:
    def __init__(self, bar: "tqdm[Any]") -> None:
        self._bar = bar

    def update(self, done: float, label: str = "") -> None:
        """`done` is the share of the work."""
        if label:
            self._bar.set_description_str(label, refresh=False)
        if not self._bar.disable:
            self._bar.update(min(done, 1.0) - self._bar.n)

    @contextmanager
    def aside(self) -> Iterator[None]:
        """For printing to the same terminal."""
        with self._bar.get_lock():  # type: ignore[no-untyped-call]
            self._bar.clear(nolock=True)
            yield


@contextmanager
def progress(label: str) -> Iterator[Bar]:
    shape = "{desc} {percentage:3.0f}% {bar} {elapsed}<{remaining}"
    with tqdm(
        desc=label, total=1.0, delay=_PATIENCE, disable=None, leave=False, miniters=0, bar_format=shape
    ) as bar:
        yield Bar(bar)
