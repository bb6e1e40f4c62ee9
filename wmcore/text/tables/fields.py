"""Which field of a table holds the text, and which names the row."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

from wmcore.errors import WmlensError

Record = dict[str, Any]
Rows = Iterator[tuple[int, Record | WmlensError]]
"""Each row's number, with its fields or with the reason why it has none."""

ABSENT = object()
_TEXT_NAMES = {"response", "completion", "body", "content", "output", "answer", "essay", "generation"}
_BESIDE_THE_TEXT = {"prompt", "question", "instruction", "input", "system", "title", "subject", "headline"}
_SENTENCE = 40
"""Characters."""
_MOST_LISTED, _DEEPEST, _ITEMS_LISTED = 30, 5, 3


@dataclass(frozen=True)
class Fields:
    """As the user named them. A dot reaches into a nested field, as in `choices.0.text`."""

    text: str | None = None
    id: str | None = None


NO_FIELDS = Fields()


def value_of(record: Record, name: str) -> Any:
    if name in record:
        return record[name]
    value: Any = record
    for step in name.split("."):
        if isinstance(value, dict):
            value = value.get(step, ABSENT)
        elif isinstance(value, list) and step.removeprefix("-").isdecimal():
            value = value[int(step)] if -len(value) <= int(step) < len(value) else ABSENT
        else:
            return ABSENT
    return value


def is_prose(value: Any) -> bool:
    return (
        isinstance(value, str) and len(value) >= _SENTENCE and (value.count(" ") > 4 or not value.isascii())
    )


class Columns:
    """What a table's first rows show of its fields."""

    def __init__(self, sample: list[Record]) -> None:
        self._sample = sample
        leaves = [leaf for record in sample for leaf in _leaves(record.items(), "", _DEEPEST)]
        self._names = list(dict.fromkeys(name for name, _ in leaves))
        self._strings = list(dict.fromkeys(name for name, value in leaves if isinstance(value, str)))
        self.prose = list(dict.fromkeys(name for name, value in leaves if is_prose(value)))

    @property
    def has_text(self) -> bool:
        return bool(self.prose) or any(_plain(name) in {"text", *_TEXT_NAMES} for name in self._strings)

    def named(self, name: str, option: str) -> str:
        if any(value_of(record, name) is not ABSENT for record in self._sample):
            return name
        alike = [each for each in self._names if _plain(each) == _plain(name)]
        if len(alike) != 1:
            raise self._choose(f'The table has no column "{name}"', option)
        return alike[0]

    def evident(self) -> str:
        """`text`, or the only column of prose, or the only one whose name says that it is the answer."""
        if "text" in self._names:
            return "text"
        candidates = [name for name in self.prose if _plain(name) not in _BESIDE_THE_TEXT]
        if not candidates:
            usual = [name for name in self._strings if _plain(name) in {"text", *_TEXT_NAMES}]
            candidates = usual or self.prose or self._strings
        elif not any(_plain(name) in {"text", *_TEXT_NAMES} for name in candidates):
            candidates = self.prose
        if len(candidates) != 1 or not any(candidates[0] in record for record in self._sample):
            raise self._choose("It is not evident which column of the table holds the text", "--text-field")
        return candidates[0]

    def _choose(self, cause: str, option: str) -> WmlensError:
        listed = ", ".join(f'"{name[:80]}"' for name in self._names[:_MOST_LISTED])
        more = f" and {len(self._names) - _MOST_LISTED} more" if len(self._names) > _MOST_LISTED else ""
        return WmlensError(cause, f"Name one with {option}: {listed or 'the rows have no fields'}{more}.")


def _plain(name: str) -> str:
    return name.strip().casefold()


def _leaves(items: Iterable[tuple[Any, Any]], prefix: str, depth: int) -> Iterator[tuple[str, Any]]:
    for key, value in items:
        if depth and value and isinstance(value, dict | list):
            inner = value.items() if isinstance(value, dict) else islice(enumerate(value), _ITEMS_LISTED)
            yield from _leaves(inner, f"{prefix}{key}.", depth - 1)
        else:
            yield f"{prefix}{key}", value
