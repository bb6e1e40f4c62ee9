"""Checks texts against a set of keys."""

from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, Self

from wmcore.check import results
from wmcore.check.keyring import Keyring, usable
from wmcore.check.reporting import report_of
from wmcore.check.running import CORES, Progress, in_order, run_trials
from wmcore.errors import WmlensError
from wmcore.helper.model import Helper, installed
from wmcore.keys import catalogue as published
from wmcore.keys import store
from wmcore.keys.key import Key
from wmcore.report import DEFAULT_FALSE_ALARM, Failure, NotChecked, Report
from wmcore.text.documents import Document
from wmcore.text.prose import Prose


class Checker(Keyring):
    """Safe to share between threads, and to pickle."""

    def __init__(
        self,
        keys: Iterable[Key | dict[str, Any] | str | Path],
        *,
        false_alarm: float = DEFAULT_FALSE_ALARM,
        helper: bool | Helper = True,
        catalogue: Iterable[Key] = (),
        not_checked: Iterable[NotChecked] = (),
    ) -> None:
        """Raises `WmlensError` if any key cannot be used. `catalogue` keys get a smaller share of the budget."""
        self.false_alarm = _rate(false_alarm)
        self.helper = installed() if helper is True else helper or None
        """By default, the one that is installed, if any."""
        super().__init__(map(_as_key, keys), catalogue, not_checked)

    @classmethod
    def for_user(
        cls, *, false_alarm: float = DEFAULT_FALSE_ALARM, helper: bool = True, catalogue: bool = True
    ) -> Self:
        """The stored keys and the catalogue. What cannot be used is listed in each report's `not_checked`."""
        (stored, unreadable), (listed, absent) = store.load_all(), published.load() if catalogue else ([], [])
        (own, broken), (listed, unusable) = usable(stored, "key"), usable(listed, "published")
        notes = unreadable + broken + absent + unusable
        return cls(own, catalogue=listed, false_alarm=false_alarm, helper=helper, not_checked=notes)

    def check(
        self,
        text: str | Prose,
        *,
        source: str = "",
        ignore: str = "",
        false_alarm: float | None = None,
        quick: bool = False,
        progress: Progress = lambda _: None,
    ) -> Report:
        """Tokens that also stand in `ignore`, after the same context, count for nothing.

        A `quick` check leaves the helper's work undone, and says in `Report.helper` whether there is any.
        """
        self.require_keys()
        rate = self.false_alarm if false_alarm is None else _rate(false_alarm)
        prose = Prose.of(text) if isinstance(text, str) else text
        findings = run_trials(
            self.shares, prose, rate, ignore=ignore, helper=self.helper, quick=quick, progress=progress
        )
        return report_of(
            prose,
            *results.results_of(findings, self, prose.source, rate),
            results.settings_not_tried(findings, self) + self.not_checked,
            source=source,
            false_alarm=rate,
            helper=results.helper_use(findings) if self.helper else "absent",
            strip=results.strip_of(findings),
        )

    def check_all(
        self,
        documents: Iterable[Document | Failure],
        *,
        ignore: str = "",
        false_alarm: float | None = None,
        progress: Progress = lambda _: None,
    ) -> Iterator[tuple[Document | Failure, Report | Failure]]:
        """Each document with its result, in order. It reads only a few ahead, and uses every core."""

        def check(document: Document | Failure) -> Report | Failure:
            if isinstance(document, Failure):
                return document
            try:
                return self.check(
                    document.prose,
                    source=document.source,
                    ignore=ignore,
                    false_alarm=false_alarm,
                    progress=tick,
                )
            except WmlensError as error:
                return Failure(source=document.source, error=str(error))

        def tick(done: float) -> None:
            if abandoned:
                raise GeneratorExit
            progress(done)

        abandoned = False
        with ThreadPoolExecutor(CORES) as pool:
            try:
                yield from in_order(lambda document: pool.submit(check, document), documents)
            finally:
                abandoned = True


def _as_key(key: Key | dict[str, Any] | str | Path) -> Key:
    if isinstance(key, dict):
        return Key.from_dict(key, Path())
    return key if isinstance(key, Key) else Key.load(key)


def _rate(false_alarm: float) -> float:
    if not 1e-100 <= false_alarm <= 0.5:
        raise WmlensError(
            f"a false-alarm rate of {false_alarm} is out of range", "Give one from 1e-100 to 0.5."
        )
    return false_alarm
