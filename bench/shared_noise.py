"""What a shared server's noise and rounding cost its members, on outside text.

`python -m bench.shared_noise helped timing` runs the parts that need the helper model.
"""

import sys
import time

import numpy as np

from bench import chat, table
from bench.pastes import pasted
from testkit.chat import qwen
from testkit.corpora import real_key, rows, texts
from wmcore import Checker, Prose, Report
from wmcore.check.member_view.question import Question
from wmcore.check.member_view.view import member_report
from wmlab.audit.siblings import sibling

SECRETS = [bytes([number]) for number in range(8)]
"""Each stands for one server."""


def told(checker: Checker, some: list[str], secret: bytes) -> list[Report]:
    return [member_report(checker, secret, Question(Prose.of(text))) for text in some]


def points_found(reports: list[Report]) -> float:
    return 100 * float(np.mean([report.verdict == "found" for report in reports]))


def marked(name: str) -> list[str]:
    return [row["text"] for row in rows(name) if row["watermarked"]]


def openings(words: int) -> list[str]:
    return [" ".join(text.split(" ")[:words]) for text in marked("opt-synthid")]


def detection() -> None:
    table.head(
        "marked text", "texts", "servers", "found with the key", "by a member", "points lost", "at worst"
    )
    sets = [
        ("OPT SynthID", "opt-synthid", marked("opt-synthid"), SECRETS[:1]),
        ("Mistral KGW", "mistral-kgw", marked("mistral-kgw"), SECRETS),
        ("Mistral Unigram", "mistral-unigram", marked("mistral-unigram"), SECRETS),
        ("OPT SynthID, cut to 30 words", "opt-synthid", openings(30), SECRETS[:4]),
    ]
    for label, key, some, secrets in sets:
        checker = Checker([real_key(key)], helper=False)
        plain = points_found([checker.check(text) for text in some])
        noised = np.array([points_found(told(checker, some, secret)) for secret in secrets])
        figures = f"{plain:.1f}%", f"{noised.mean():.1f}%", f"{plain - noised.mean():.1f}"
        table.row(label, len(some), len(secrets), *figures, f"{plain - noised.min():.1f}")


def passages() -> None:
    checker, pastes = Checker([real_key("opt-synthid")], helper=False), pasted(openings(75)[:150], 1000)
    some = [paste.text for paste in pastes]
    table.head("75 marked words pasted mid-sentence into 1,000", "found", "mean overlap")
    plain = [checker.check(text) for text in some]
    for label, reports in ("with the key", plain), ("by a member", told(checker, some, SECRETS[0])):
        overlaps = [
            paste.overlap([(span.start, span.end) for span in report.spans])
            for paste, report in zip(pastes, reports, strict=True)
            if report.spans
        ]
        table.row(label, f"{points_found(reports):.1f}%", f"{np.mean(overlaps):.2f}")


def false_alarms() -> None:
    keys = [real_key(name) for name in ("opt-synthid", "mistral-kgw", "mistral-unigram")]
    reports = told(Checker(keys, helper=False), texts("human-essays") + texts("human-news"), SECRETS[0])
    table.head("human texts, against all three keys", "found by a member")
    table.row(len(reports), sum(report.verdict == "found" for report in reports))


def helped() -> None:
    """Chat answers in DOCX essays. They are cut short so that many lie near the threshold, where noise costs most."""
    table.head(
        "chat answer in an essay, with the helper", "essays", "servers", "found with the key", "by a member"
    )
    checker = Checker([real_key("qwen-chat")], helper=chat.helper())
    for words in 60, 100:
        proses = [essay.docx for essay in chat.pasted(qwen(), words)]
        members = [
            member_report(checker, secret, Question(prose), helpers=checker.helpers)
            for prose in proses
            for secret in SECRETS[:4]
        ]
        figures = points_found([checker.check(prose) for prose in proses]), points_found(members)
        table.row(f"{words} words", len(proses), 4, *(f"{points:.1f}%" for points in figures))


def timing() -> None:
    """Among essays in which nothing is found, does a check take longer when the mark is nearly found?

    Each essay is checked under its own key and under another, so that only the evidence differs. The helper's
    reading, which is the same for both, is remembered and left out.
    """
    key = real_key("qwen-chat")
    near, far = (Checker([each], helper=chat.helper()) for each in (key, sibling(key, 1)))

    def milliseconds(checker: Checker, prose: Prose) -> float:
        start = time.process_time()
        member_report(checker, SECRETS[0], Question(prose), helpers=checker.helpers)
        return 1e3 * (time.process_time() - start)

    pairs = []
    for prose in (essay.docx for essay in chat.pasted(qwen(), 60)[:50]):
        if not member_report(near, SECRETS[0], Question(prose), helpers=near.helpers).spans:
            pairs.append([min(milliseconds(checker, prose) for _ in range(2)) for checker in (near, far)])
    more = np.subtract(*np.transpose(pairs))
    table.head("essays that were missed", "with a faint mark", "with none", "difference")
    spread = f"{more.mean():.1f} ± {more.std(ddof=1) / np.sqrt(len(more)):.1f} ms"
    table.row(len(pairs), *(f"{mean:.0f} ms" for mean in np.mean(pairs, axis=0)), spread)


def main() -> None:
    parts = {part.__name__: part for part in (detection, passages, false_alarms, helped, timing)}
    for name in sys.argv[1:] or list(parts)[:3]:
        parts[name]()


if __name__ == "__main__":
    main()
