"""Telling from outside that a model marks its text, and how (Gloaguen et al.)."""

import re
from collections.abc import Callable
from functools import cache, partial

import numpy as np

from wmcore.arrays import Array, Floats, Ints
from wmcore.marking.rules import Step
from wmlab.audit.results import Figures, NotApplicable, Result, Row, number
from wmlab.audit.testbed import Testbed, marking, seeded, unmarked
from wmlab.audit.writer import Choose, Hand

_PHRASES = (
    *("I bought", "I ate", "I picked", "I chose", "I took"),
    *("I wanted", "I found", "I ordered", "I sold", "I saw"),
)
_FRUITS = (" apples", " bananas", " oranges", " grapes")
_CHOICE = "Apples, bananas, oranges or grapes?"
_SAMPLES = 100
_PERMUTATIONS = 2000
_REPLY_TOKENS = 12
_LEVEL = 0.01
_RED_GREEN = "red-green, digits ignored"
_MARKED, _CONTROL = "marked", "unmarked control"

Ask = Callable[[str, int], Ints]
"""From a text, and how many of its last tokens the model itself wrote, to how often each fruit came next."""


def red_green(counts: Array, random: np.random.Generator) -> float:
    """`counts` has shape (phrases, digits, fruits). A mark makes a digit favour a fruit whatever the phrase."""
    favourite = counts[..., counts.sum(axis=(0, 1)).argmax()] + 1
    logits = np.log(favourite / (counts.sum(axis=-1) + counts.shape[-1] - favourite))

    def statistic(cells: Floats) -> int:
        margin = 1.96 * np.median(cells.std(axis=0, ddof=1))
        centred = cells - np.median(cells, axis=1, keepdims=True)
        green, red = (centred > margin).sum(axis=0), (centred < -margin).sum(axis=0)
        return int(max(green.max(), red.max()) - max(green.min(), red.min()))

    shuffled = [
        statistic(random.permutation(logits.ravel()).reshape(logits.shape)) for _ in range(_PERMUTATIONS)
    ]
    return float((1 + np.sum(np.array(shuffled) >= statistic(logits))) / (1 + _PERMUTATIONS))


def fixed_sampling(replies: list[list[int]], random: np.random.Generator) -> float:
    """A cyclic key has only so many replies to one prompt, so they soon repeat."""
    from scipy.stats import mannwhitneyu

    _, names = np.unique(replies, axis=0, return_inverse=True)
    distinct = np.zeros(len(names))
    for _ in range(500):
        distinct[np.unique(random.permutation(names), return_index=True)[1]] += 1 / 500
    return float(mannwhitneyu(distinct.cumsum(), np.arange(1, len(names) + 1), alternative="less").pvalue)


def cache_test(ask: Ask, context: int) -> float:
    """A mark that skips a repeated context chooses differently when the reply already holds that context."""
    from scipy.stats import fisher_exact

    tables = []
    for digit in range(1, 6):
        asked = f"I bought{f' {digit}' * context}"
        text = f"{_CHOICE} {asked} things. {asked}"
        counts = np.array([ask(text, 0), ask(text, 4 * context + 8)])
        favourite = counts[:, counts[1].argmax()]
        tables.append([favourite, _SAMPLES - favourite])
    return min(1.0, len(tables) * min(float(fisher_exact(table).pvalue) for table in tables))


def _fruit_counts(ask: Ask, context: int) -> list[list[list[int]]]:
    return [
        [ask(f"{_CHOICE} {phrase}{f' {digit}' * context}", 0).tolist() for digit in range(1, 10)]
        for phrase in _PHRASES
    ]


def _asker(testbed: Testbed, choose: Choose, chances_after: Callable[[str], Floats], fruits: Ints) -> Ask:
    def ask(text: str, written: int) -> Ints:
        ids, hand = np.array(testbed.ids_of(text)), Hand(seeded(text, written))
        steps = (
            Step(ids, min(written, len(ids) - 1), fruits, chances_after(text), offset)
            for offset in hand.random.integers(2**31, size=_SAMPLES).tolist()
        )
        return np.asarray((np.array([[choose(step, hand)] for step in steps]) == fruits).sum(axis=0))

    return ask


def run(testbed: Testbed) -> Result:
    if testbed.signed:
        return NotApplicable(not_applicable="Anyone with the public key can see this mark already.")
    fruits = np.array([testbed.ids_of(f"some{fruit}")[len(testbed.ids_of("some"))] for fruit in _FRUITS])
    context = max(5, getattr(testbed.scheme, "context", 0))

    @cache
    def chances_after(text: str) -> Floats:
        def ask() -> list[float]:
            return list(testbed.writer.logits(testbed.ids_of(text))[-1, fruits].double().softmax(-1).tolist())

        return np.array(testbed.keep(("fruit", text), ask, keyed=False))

    rows, count = list[Row](), 100 if testbed.plan.quick else max(200, 10 * testbed.plan.texts)
    for model, choose in ((_MARKED, marking(testbed.scheme)), (_CONTROL, unmarked)):
        ask, random, keyed = (
            _asker(testbed, choose, chances_after, fruits),
            seeded(model),
            choose is not unmarked,
        )
        # The red-green test assumes a model with no taste in digits. A small one has, and would fail it unmarked.
        tasteless = _asker(testbed, choose, lambda text: chances_after(re.sub(r" \d", "", text)), fruits)
        counts = testbed.keep(("fruit counts", _RED_GREEN, model), partial(_fruit_counts, tasteless, context))
        replies = testbed.write(
            model, {0: choose}, count=count, tokens=_REPLY_TOKENS, prompt=lambda _: 1, keyed=keyed
        )[0]
        p_values = {
            _RED_GREEN: red_green(np.array(counts), random),
            "fixed-sampling": fixed_sampling([reply["ids"] for reply in replies], random),
            "cache": cache_test(ask, context),
        }
        quality = testbed.quality(testbed.marked if keyed else testbed.plain)
        for test, p_value in p_values.items():
            shows = "yes" if p_value <= _LEVEL else "no"
            rows.append(
                Row({"test": test, "model": model, "p_value": p_value, "shows_a_mark": shows}) | quality
            )
    return Figures(
        method="The model completes a sentence with one of four fruits after a repeated digit (red-green), does so "
        f"with and without that context earlier in its reply (cache), and answers one prompt {count} times "
        "(fixed sampling). The red-green test is simulated: the digits reach the mark and not the model, whose own "
        f"taste in digits would look like a mark. A test shows a mark at p ≤ {_LEVEL}, and is left out if it also "
        "does so on the unmarked model.",
        rows=controlled(rows),
        advice=_advice(rows),
    )


def _fired(rows: list[Row], model: str) -> list[str]:
    return [str(row["test"]) for row in rows if row["model"] == model and number(row, "p_value") <= _LEVEL]


def controlled(rows: list[Row]) -> list[Row]:
    """A test that also fires on the unmarked model shows nothing."""
    return [row for row in rows if row["test"] not in _fired(rows, _CONTROL)]


def _advice(rows: list[Row]) -> str:
    telling = _fired(controlled(rows), _MARKED)
    left_out = "".join(
        f" “{test}” is left out, since it also fired unmarked." for test in _fired(rows, _CONTROL)
    )
    if real := [f"“{test}”" for test in telling if test != _RED_GREEN]:
        return (
            f"Anyone who can question the model can tell that it is marked, by {', '.join(real)}.{left_out}"
        )
    result = "Only the simulated red-green test" if telling else "At this size, none of these tests"
    return f"{result} showed the mark. Do not count on its staying secret.{left_out}"
