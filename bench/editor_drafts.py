"""False alarms over the whole life of a draft, and what keeping that promise costs in passages found.

The language server's own `Draft` is driven without its timers, with a `Checker` in the daemon's place.
"""

import argparse
import asyncio
import random
from collections import Counter
from collections.abc import AsyncIterator, Iterator

from bench.editor_speed import scratch_home
from testkit.corpora import human_words, random_key, real_key, texts
from wmcore import Checker, Report
from wmlsp.draft import Draft
from wmlsp.edits import Stretch
from wmlsp.excerpts import Excerpt
from wmlsp.history import History, StoredHistory
from wmlsp.languages import Language

PLAIN = Language("text", is_live=True)
KEYS = ("transformers-kgw lefthash", "transformers-synthid", "vllm", "unigram")
WORDS, SITTINGS = 600, 3
WORDS_AT_A_TIME = 4
REVISIONS, RESTS = 0.25, 0.15
"""The share of edits that change earlier words, and of pauses that last long enough for a whole check."""


class Writer:
    def __init__(self, checker: Checker, text: str, history: History) -> None:
        self._checker = checker
        self.draft = Draft(text, PLAIN, history, checker.false_alarm)
        self.has_seen_mark = False

    async def read(self) -> None:
        await self._watch(self.draft.check_whole(self._check))

    async def edit(self, stretch: Stretch, new: str, *, rests: bool) -> None:
        self.draft.edit(stretch, new)
        windows = await self.draft.plan()
        await (
            self.read() if windows is None else self._watch(self.draft.check_windows(windows, self._check))
        )
        if rests and self.draft.wants_reading:
            await self.read()

    async def append(self, new: str, *, rests: bool) -> None:
        await self.edit(Stretch(len(self.draft.text), len(self.draft.text)), new, rests=rests)

    async def _watch(self, results: AsyncIterator[None]) -> None:
        async for _ in results:
            self.has_seen_mark |= bool(self.draft.marks.standing)

    async def _check(self, excerpt: Excerpt, false_alarm: float) -> AsyncIterator[Report]:
        yield self._checker.check(excerpt.text, false_alarm=false_alarm)


def unmarked(words: int, chance: random.Random) -> list[str]:
    start = chance.randrange(len(human_words()) - words)
    return human_words()[start : start + words]


def bursts(words: list[str]) -> Iterator[str]:
    return (" " + " ".join(words[at : at + WORDS_AT_A_TIME]) for at in range(0, len(words), WORDS_AT_A_TIME))


async def alarms(checker: Checker, uri: str, chance: random.Random) -> Counter[str]:
    """Writes one draft, and says which ways of checking it would ever have raised an alarm."""
    words, text, seen = unmarked(WORDS, chance), "", Counter[str]()
    for sitting in range(SITTINGS):
        writer = Writer(checker, text, StoredHistory(uri, text))
        await writer.read()
        for burst in bursts(words[sitting * WORDS // SITTINGS : (sitting + 1) * WORDS // SITTINGS]):
            edits = [(Stretch(len(text), len(text)), burst)]
            if text and chance.random() < REVISIONS / (1 - REVISIONS):
                start = chance.randrange(len(text))
                old = Stretch(start, min(len(text), start + chance.randrange(30)))
                edits.append((old, " ".join(unmarked(chance.randrange(6), chance))))
            for stretch, new in edits:
                await writer.edit(stretch, new, rests=chance.random() < RESTS)
                text = writer.draft.text
                seen["edits"] += 1
                seen["every edit"] = seen["every edit"] or checker.check(text).verdict == "found"
        writer.draft.history.save(text)
        seen["editor"] |= writer.has_seen_mark
    seen["once"] = checker.check(text).verdict == "found"
    return seen


async def false_alarms(drafts: int, rate: float) -> None:
    chance = random.Random(5)
    print(
        f"Unmarked drafts of {WORDS} words in {SITTINGS} sittings, each under a new key, at a stated {rate:.0%}\n"
    )
    seen = Counter[str]()
    for number in range(drafts):
        checker = Checker([random_key(KEYS[number % len(KEYS)], chance)], false_alarm=rate, helper=False)
        seen.update(await alarms(checker, f"file:///{number}", chance))
    shares = " | ".join(f"{seen[way] / drafts:.1%}" for way in ("once", "every edit", "editor"))
    print("| drafts | edits each | one check at the end | a check after every edit | the editor |")
    print(f"|---|---|---|---|---|\n| {drafts} | {seen['edits'] // drafts} | {shares} |", flush=True)


async def finds(checker: Checker, passage: list[str], chance: random.Random) -> list[bool]:
    before, added = " ".join(unmarked(2_000, chance)) + "\n\n", " ".join(passage)
    opened = Writer(checker, f"{before} {added}", History())
    pasted, typed = Writer(checker, before, History()), Writer(checker, before, History())
    for writer in (opened, pasted, typed):
        await writer.read()
    await pasted.append(f" {added}", rests=True)
    for burst in bursts(passage):
        await typed.append(burst, rests=chance.random() < RESTS)
    if typed.draft.wants_reading:
        await typed.read()
    alone = checker.check(opened.draft.text).verdict == "found"
    return [alone, *(bool(writer.draft.marks.standing) for writer in (opened, pasted, typed))]


async def passages_found(passages: int) -> None:
    chance, checker = random.Random(6), Checker([real_key("opt-synthid")], helper=False)
    marked = [words for text in texts("opt-synthid") if len(words := text.split(" ")) > 120][:passages]
    print(
        f"\n{len(marked)} SynthID passages after 2,000 unmarked words, at {checker.false_alarm:g}, no helper\n"
    )
    print("| words | a single check | file opened | pasted | typed |\n|---|---|---|---|---|")
    for length in (40, 60, 100):
        found = [await finds(checker, words[10 : 10 + length], chance) for words in marked]
        shares = " | ".join(f"{sum(way) / len(marked):.0%}" for way in zip(*found, strict=True))
        print(f"| {length} | {shares} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--drafts", type=int, default=80)
    parser.add_argument("--rate", type=float, default=0.25)
    parser.add_argument("--passages", type=int, default=40)
    options = parser.parse_args()
    with scratch_home():
        if options.drafts:
            asyncio.run(false_alarms(options.drafts, options.rate))
        if options.passages:
            asyncio.run(passages_found(options.passages))


if __name__ == "__main__":
    main()
