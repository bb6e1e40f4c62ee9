"""Checks texts against a set of keys."""

from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, Self

from wmcore.arrays import Ints
from wmcore.check import results
from wmcore.check.keyring import Keyring, usable
from wmcore.check.reporting import report_of
from wmcore.check.running import Progress, run_trials
from wmcore.check.threads import CORES, in_order
from wmcore.check.token_ids import SpelledIds
from wmcore.errors import WmlensError
from wmcore.helper.model import Helper, attached, chosen
from wmcore.keys import catalogue as published
from wmcore.keys import store
from wmcore.keys.key import Key
from wmcore.report import DEFAULT_FALSE_ALARM, Failure, NotChecked, Report, allowed_rate
from wmcore.text.documents import Document
from wmcore.text.markup import prose_of
from wmcore.text.prose import Prose
from wmcore.text.tokens.encoding import Tokenizer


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
        self.false_alarm = allowed_rate(false_alarm)
        self.helper = chosen(helper)
        """By default, the one that is installed, if any."""
        if isinstance(keys, str | Path | Key) or (isinstance(keys, dict) and "format" in keys):
            raise WmlensError("the keys must come in a list", "Write Checker([key]).")
        super().__init__(map(_as_key, keys), catalogue, not_checked)
        own = {key.name: attached(key.name) for key in self.keys} if helper is True else {}
        self.helpers = {
            key.name: model
            for key in self.keys + self.catalogue
            if (model := own.get(key.name) or self.helper)
        }
        """By the key's name. By default, the one that is attached to the key, or else the installed one."""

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
        thorough: bool = False,
        progress: Progress = lambda _: None,
    ) -> Report:
        """Tokens that also stand in `ignore`, after the same context, count for nothing.

        A `quick` check leaves the helper's work undone, and says in `Report.helper` whether there is any. In a
        `thorough` one the helper reads everything, and not only what the fast pass nearly found.
        """
        if not isinstance(text, str | Prose):
            raise _wrong_type("the text", text, "Give a string. Token ids go to `check_tokens`.")
        if not isinstance(ignore, str):
            raise _wrong_type("the text to ignore", ignore, "Give one string.")
        self.require_keys()
        rate = self._rate(false_alarm)
        prose = prose_of(text) if isinstance(text, str) else text
        findings = run_trials(
            self.shares,
            prose,
            rate,
            ignore=ignore,
            helper=self.helpers,
            quick=quick,
            thorough=thorough,
            progress=progress,
        )
        return self._report(findings, prose, source, rate, ignoring=bool(ignore))

    def check_tokens(
        self,
        ids: Sequence[int] | Ints,
        key: str | None = None,
        *,
        source: str = "",
        false_alarm: float | None = None,
        thorough: bool = False,
    ) -> Report:
        """Checks the ids as they are, under one key, which needs naming only if there are several.

        The spans count tokens, not characters.
        """
        rate = self._rate(false_alarm)
        if len(self.keys) != 1 or self.catalogue or self.not_checked or key not in (None, self.keys[0].name):
            alone = self._alone(key)
            return alone.check_tokens(ids, source=source, false_alarm=rate, thorough=thorough)
        tokenizer = next(iter(self.shares)).tokenizer
        if not isinstance(tokenizer, Tokenizer):
            raise WmlensError("this key's mark is in letters, not in tokens", "Give the text to `check`.")
        spelled = SpelledIds(ids, tokenizer)
        prose = Prose.of(spelled.tokens.text)
        findings = run_trials(
            self.shares, prose, rate, helper=self.helpers, thorough=thorough, tokens=spelled.tokens
        )
        return spelled.in_tokens(self._report(findings, prose, source, rate))

    def _rate(self, false_alarm: float | None) -> float:
        return self.false_alarm if false_alarm is None else allowed_rate(false_alarm)

    def _alone(self, name: str | None) -> "Checker":
        """With the key of that name only, which then has the whole budget."""
        keys = [key for key in self.keys + self.catalogue if key.name == name] if name else self.keys
        if len(keys) != 1:
            names = ", ".join(key.name for key in self.keys) or "none"
            cause = f"there is no key named {name!r}" if name else "token ids belong to one key's tokenizer"
            raise WmlensError(cause, f"Name the key with `key=`. Yours are: {names}.")
        return Checker(keys, helper=self.helpers.get(keys[0].name, False))

    def _report(
        self, findings: results.Findings, prose: Prose, source: str, rate: float, *, ignoring: bool = False
    ) -> Report:
        return report_of(
            prose,
            *results.results_of(findings, self, prose.source, rate),
            results.settings_not_tried(findings, self) + self.not_checked,
            source=source,
            false_alarm=rate,
            helper=results.helper_use(findings) if self.helpers else "absent",
            ignoring=ignoring,
            strip=results.strip_of(findings),
        )

    def check_all(
        self,
        documents: Iterable[str | Document | Failure],
        *,
        ignore: str = "",
        false_alarm: float | None = None,
        thorough: bool = False,
        progress: Progress = lambda _: None,
    ) -> Iterator[tuple[Document | Failure, Report | Failure]]:
        """Each document with its result, in order. It reads only a few ahead, and uses every core.

        A string becomes a document whose source is its number, counted from 1.
        """
        if isinstance(documents, str | bytes) or not isinstance(documents, Iterable):
            raise _wrong_type("the documents", documents, "Give a list of them, or use `check` for one text.")

        def check(document: Document | Failure) -> Report | Failure:
            if isinstance(document, Failure):
                return document
            try:
                return self.check(
                    document.prose,
                    source=document.source,
                    ignore=ignore,
                    false_alarm=false_alarm,
                    thorough=thorough,
                    progress=tick,
                )
            except WmlensError as error:
                return Failure(source=document.source, error=str(error))

        def tick(done: float) -> None:
            if abandoned:
                raise GeneratorExit
            progress(done)

        abandoned = False
        numbered = (_as_document(document, number) for number, document in enumerate(documents, 1))
        with ThreadPoolExecutor(CORES) as pool:
            try:
                yield from in_order(lambda document: pool.submit(check, document), numbered)
            finally:
                abandoned = True


def _as_key(key: Key | dict[str, Any] | str | Path) -> Key:
    if isinstance(key, dict):
        return Key.from_dict(key, Path())
    if not isinstance(key, Key | str | Path):
        raise _wrong_type("a key", key, "Give a Key, a dictionary, or the path of a key file.")
    return key if isinstance(key, Key) else Key.load(key)


def _as_document(document: str | Document | Failure, number: int) -> Document | Failure:
    if isinstance(document, str):
        return Document(str(number), prose_of(document))
    if not isinstance(document, Document | Failure):
        raise _wrong_type(f"document {number}", document, "Give strings, or what `read_path` yields.")
    return document


def _wrong_type(what: str, value: object, cure: str) -> WmlensError:
    return WmlensError(f"{what} cannot be of the type {type(value).__name__}", cure)
