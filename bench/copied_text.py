"""How much evidence survives copying: of plain continuations, and of chat answers whose Markdown was rendered."""

import argparse
import re
import shutil
import sys
import time

from testkit import corpora
from testkit.evidence_kept import (
    COPIES,
    RENDERINGS,
    Copy,
    evidence,
    markdown_answers,
    measure,
    read,
    uncleaned,
)
from wmcore import Checker
from wmcore.text.readings import readings


def _chosen(copies: list[Copy], pattern: str) -> list[Copy]:
    chosen = [copy for copy in copies if re.search(pattern, copy.label)]
    for copy in [copy for copy in chosen if copy.needs and not shutil.which(copy.needs)]:
        print(f"Left out, because {copy.needs} is not installed: {copy.label}", file=sys.stderr)
        chosen.remove(copy)
    return chosen


def chat_answers(copies: list[Copy], count: int) -> None:
    answers, checker = markdown_answers()[:count], Checker([corpora.real_key("qwen-chat")], helper=False)
    total = evidence(map(checker.check, answers))
    print(f"| {len(answers)} chat answers as | evidence kept | from the visible text alone |\n|---|---|---|")
    for copy in copies:
        proses = [read(copy.suffix, data) for data in copy.make(answers)]
        restored, visible = map(checker.check, proses), uncleaned(checker, [prose.text for prose in proses])
        print(
            f"| {copy.label} | {evidence(restored) / total:.1%} | {evidence(visible) / total:.0%} |",
            flush=True,
        )


def continuations(copies: list[Copy], count: int) -> None:
    marked = corpora.texts("opt-synthid")[:count]
    checker = Checker([corpora.real_key("opt-synthid")], helper=False)
    reference = uncleaned(checker, marked)
    print(f"| copy | evidence kept | worst tenth | if left as it is | found of {len(marked)} |", end="")
    print(" span overlap | readings |\n|---|---|---|---|---|---|---|")
    for copy in copies:
        figures = measure(copy, checker, marked, reference)
        print(
            "| {} | {:.1%} | {:.0%} | {:.0%} | {} | {:.2f} | {:.1f} |".format(copy.label, *figures),
            flush=True,
        )


def speed(copies: list[Copy]) -> None:
    long_text = "\n\n".join(corpora.texts("human-news"))[:600_000]
    print("| 600,000 characters | reading, ms | cleaning, ms |\n|---|---|---|")
    for copy in copies:
        (data,) = copy.make([long_text])
        started = time.process_time()
        prose = read(copy.suffix, data)
        was_read = time.process_time()
        readings(prose)
        reading, cleaning = was_read - started, time.process_time() - was_read
        print(f"| {copy.label} | {reading * 1e3:.0f} | {cleaning * 1e3:.0f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "table", nargs="?", choices=["chat", "continuations", "speed"], help="print only this one"
    )
    parser.add_argument("--texts", type=int, default=500, help="how many marked texts to copy")
    parser.add_argument("--only", default="", help="a pattern for the labels of the copies to make")
    options = parser.parse_args()
    if options.table in (None, "chat"):
        chat_answers(_chosen(RENDERINGS, options.only), options.texts)
    if options.table in (None, "continuations"):
        continuations(_chosen(COPIES, options.only), options.texts)
    if options.table in (None, "speed"):
        speed(_chosen(COPIES, options.only))


if __name__ == "__main__":
    main()
