"""What a shared server's noise and rounding cost its members, on outside text."""

import numpy as np

from bench import table
from bench.pastes import pasted
from testkit.corpora import real_key, rows, texts
from wmcore import Checker, Prose, Report
from wmcore.check.member_view.question import Question
from wmcore.check.member_view.view import member_report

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


def main() -> None:
    detection()
    passages()
    false_alarms()


if __name__ == "__main__":
    main()
