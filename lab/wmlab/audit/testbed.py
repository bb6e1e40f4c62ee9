"""What every attack works with: the marked model, the detector, and a judge of quality."""

import math
import zlib
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property, partial
from typing import Any, TypedDict, TypeVar

import numpy as np
import torch

from wmcore.checker import Checker
from wmcore.formats.publicly_detectable import PubliclyDetectable
from wmcore.formats.scheme import KeySequence, Scheme
from wmcore.keys.key import Key
from wmcore.marking.rules import Step, marked, scheme_of
from wmlab import models
from wmlab.audit import prompts
from wmlab.audit.plan import TOKENS, Plan
from wmlab.audit.results import Row
from wmlab.audit.work import Work
from wmlab.audit.writer import Choose, Hand, Writer
from wmlab.marking.writing import check_pairing, mark

_BATCH = 48
_JUDGED_TOKENS = 100
_LENGTHS = (25, 50, 100)
_ATTACKERS_PROMPTS = 80
"""Attackers write on other prompts than those of the marked texts that they may have studied."""

_T = TypeVar("_T")


class Written(TypedDict):
    ids: list[int]
    text: str
    notes: dict[str, int]


def seeded(*name: Any) -> np.random.Generator:
    return np.random.default_rng(zlib.crc32(repr(name).encode()))


def marking(scheme: Scheme | KeySequence) -> Choose:
    return lambda step, hand: hand.pick(step, marked(scheme, step, hand.random))


def unmarked(step: Step, hand: Hand) -> int:
    return hand.pick(step, step.chances)


def texts_of(written: Iterable[Written]) -> list[str]:
    return [each["text"] for each in written]


class Testbed:
    def __init__(self, key: Key, plan: Plan, work: Work, tick: Callable[[], None] = lambda: None) -> None:
        self.key, self.plan, self.tick, self._work = key, plan, tick, work
        self.checker = self.checker_for([key])
        self.writer = Writer(plan.model, plan.sampling, tick)
        check_pairing(key, self.writer.tokenizer)
        self.signed = isinstance(key.settings, PubliclyDetectable)
        """The mark is publicly detectable, and there is no `scheme`."""

    @cached_property
    def scheme(self) -> Scheme | KeySequence:
        return self.scheme_for(self.key)

    def scheme_for(self, key: Key) -> Scheme | KeySequence:
        return scheme_of(key, models.width_of(self.writer.model))

    def checker_for(self, keys: list[Key]) -> Checker:
        return Checker(keys, false_alarm=self.plan.false_alarm, helper=False)

    def keep(self, question: tuple[Any, ...], answer: Callable[[], _T], *, keyed: bool = True) -> _T:
        key = (self.key.format, self.key.params) if keyed else ()
        return self._work.keep((self.plan.model, self.plan.sampling, key, question), answer)

    def write(
        self,
        name: str,
        choosers: Mapping[_T, Choose],
        *,
        count: int | None = None,
        tokens: int = TOKENS,
        prompt: Callable[[int], int] = lambda number: _ATTACKERS_PROMPTS + number,
        keyed: bool = True,
    ) -> dict[_T, list[Written]]:
        """So many texts from each chooser. They share batches, which is several times faster."""
        jobs = [(label, number) for number in range(count or self.plan.texts) for label in choosers]

        def write(batch: list[tuple[_T, int]]) -> list[Written]:
            hands = [(choosers[label], Hand(seeded(name, label, number))) for label, number in batch]
            replies = self.writer.write([self.writer.prompt(prompt(n)) for _, n in batch], hands, tokens)
            return [
                Written(ids=ids, text=self.writer.tokenizer.decode(ids), notes=hand.notes)
                for ids, (_, hand) in zip(replies, hands, strict=True)
            ]

        written: dict[_T, list[Written]] = {label: [] for label in choosers}
        size = math.ceil(len(jobs) / math.ceil(len(jobs) / _BATCH))
        for start in range(0, len(jobs), size):
            batch = jobs[start : start + size]
            for (label, _), each in zip(
                batch, self.keep((name, tokens, batch), partial(write, batch), keyed=keyed), strict=True
            ):
                written[label].append(each)
        return written

    @cached_property
    def replies(self) -> list[Written]:
        """Marked, to the prompts from 0 on."""
        return self.write("marked", {0: marking(self.scheme)}, count=3 * self.plan.texts, prompt=int)[0]

    @cached_property
    def marked(self) -> list[str]:
        if not self.signed:
            return texts_of(self.replies)

        def block(number: int) -> str:
            options: dict[str, Any] = {"sampling": self.plan.sampling, "progress": lambda _: self.tick()}
            model, tokenizer = self.writer.model, self.writer.tokenizer
            return mark(self.key, model, tokenizer, prompts.opening(number), tokens=1, seed=number, **options)

        return [self.keep(("block", n), partial(block, n)) for n in range(max(1, self.plan.texts // 5))]

    @cached_property
    def plain(self) -> list[str]:
        return texts_of(self.write("plain", {0: unmarked}, count=2 * self.plan.texts, keyed=False)[0])

    def ids_of(self, text: str) -> list[int]:
        return list(self.writer.tokenizer.encode(text, add_special_tokens=False))

    def by_length(self, texts: list[str]) -> list[tuple[int, list[str]]]:
        """The texts cut into pieces of each length, and then whole."""
        every, decode = [self.ids_of(text) for text in texts], self.writer.tokenizer.decode
        cut = [
            (
                length,
                [
                    decode(ids[end - length : end])
                    for ids in every
                    for end in range(length, len(ids) + 1, length)
                ],
            )
            for length in ((TOKENS,) if self.signed else _LENGTHS)
        ]
        whole = round(np.mean([len(ids) for ids in every]))
        return [(length, pieces) for length, pieces in cut if pieces and length < whole] + [(whole, texts)]

    def detect(self, texts: list[str], checker: Checker | None = None) -> Row:
        reports = [(checker or self.checker).check(text, progress=lambda _: self.tick()) for text in texts]
        return {
            "texts": len(texts),
            "found": float(np.mean([report.verdict == "found" for report in reports])),
            "median_log10_p": float(np.median([report.log10_p for report in reports])),
        }

    def against_length(self, setting: Row, texts: list[str], more: Row | None = None) -> list[Row]:
        rest = (more or {}) | self.quality(texts)
        return [
            setting | {"tokens": length} | self.detect(pieces) | rest
            for length, pieces in self.by_length(texts)
        ]

    def quality(self, texts: list[str]) -> Row:
        """On the start of the first few texts, without their prompts."""
        judged = texts[: max(4, self.plan.texts // 3)]
        losses = [self._work.keep((self.plan.judge_name, text), partial(self._loss, text)) for text in judged]
        return {"perplexity": float(np.exp(np.mean(losses)))}

    def _loss(self, text: str) -> float:
        self.tick()
        model, tokenizer = self._judge
        ids = torch.tensor([tokenizer.encode(text)[:_JUDGED_TOKENS]])
        with torch.no_grad():
            return float(torch.nn.functional.cross_entropy(model(ids).logits[0, :-1], ids[0, 1:]))

    @cached_property
    def _judge(self) -> tuple[Any, Any]:
        return models.load(self.plan.judge_name)
