"""The browser extension: the time from click to highlight, and the evidence that survives rendered Markdown.

`python -m bench.browser [chromium] [firefox]` drives the real browsers and the real daemon.
"""

import sys
import tempfile
from pathlib import Path
from statistics import median
from typing import Any

from markdown_it import MarkdownIt

from bench import table
from bench.browser_answers import KEY, answers
from testkit.chromium import chromium
from testkit.classroom import PASSAGE
from testkit.corpora import human_words
from testkit.extension_user import Account
from testkit.firefox import firefox
from testkit.sites import html_of, serving_sites
from wmcore import Checker, Report

BROWSERS = {"chromium": chromium, "firefox": firefox}
RUNS = 5

# The frame after the one in which the ranges are first seen has been drawn with them.
_WATCH = """
  window.paintedAt = new Promise((painted) => {
    const look = () => CSS.highlights.has("wmlens-mark")
      ? requestAnimationFrame(() => painted(Date.now())) : setTimeout(look, 2);
    look();
  });
"""


def _article(words: int, run: int) -> str:
    """News that no earlier run has used, with a marked paragraph in the middle and a menu of 300 links."""
    own = human_words()[run * words :][: words - len(PASSAGE.split())]
    paragraphs = [" ".join(own[start : start + 80]) for start in range(0, len(own), 80)]
    paragraphs.insert(len(paragraphs) // 2, PASSAGE)
    menu = "".join(f"<li><a href=/{n}>Section {n}</a>" for n in range(300))
    return f"<article>{html_of(paragraphs)}</article><nav><ul>{menu}</ul></nav>"


def _milliseconds(user: Any, url: str, *, asleep: bool) -> list[float]:
    """From the click: to the highlight, and to the full result. Then from the page being read to the first result."""
    user.open(url)
    user.in_page(_WATCH)
    user.record_panel()
    if asleep:
        user.put_background_to_sleep()
    clicked_at = user.click_toolbar()
    painted_at = user.in_page("return window.paintedAt")
    user.outcome()
    screens = user.recorded()
    results = [at for text, at in screens.items() if "Marked passages" in text]
    read_at = max(at for at in screens.values() if at < results[0])
    return [painted_at - clicked_at, results[-1] - clicked_at, results[0] - read_at]


def _speed(user: Any, sites: Any, keys: str, cases: list[tuple[int, bool]]) -> None:
    user.open(sites.add(html_of()))
    user.check()  # Starts the daemon, and opens the panel.
    for words, asleep in cases:
        runs = range(RUNS if words <= 1000 else 3)
        times = [_milliseconds(user, sites.add(_article(words, run)), asleep=asleep) for run in runs]
        medians = [f"{median(column):.0f} ms" for column in zip(*times, strict=True)]
        table.row(user.name, keys, f"{words:,}", "asleep" if asleep else "awake", *medians)


def _reports(user: Any, sites: Any) -> dict[str, list[Report]]:
    render = MarkdownIt(options_update={"html": False}).enable("table").render
    checker = Checker([KEY], helper=False)
    of_extension, of_copy = [], []
    for answer in answers():
        user.open(sites.add(render(answer)))
        of_extension.append(Report.model_validate(user.check()["result"]["report"]))
        user.select("body")
        of_copy.append(checker.check(user.in_page("return getSelection().toString()")))
    raw = [checker.check(answer) for answer in answers()]
    return {"the raw answer": raw, "the extension": of_extension, "the browser's own copy": of_copy}


def _evidence(reports: dict[str, list[Report]]) -> None:
    raw = reports["the raw answer"]
    table.head("text", "mean −log₁₀ p", "share of the raw answer's", "worst answer's share", "found")
    for name, own in reports.items():
        total = sum(report.log10_p for report in own)
        shares = [
            mine.log10_p / its.log10_p for mine, its in zip(own, raw, strict=True) if its.verdict == "found"
        ]
        found = sum(report.verdict == "found" for report in own)
        share = total / sum(report.log10_p for report in raw)
        table.row(
            name, f"{-total / len(own):.1f}", f"{share:.0%}", f"{min(shares):.0%}", f"{found} of {len(own)}"
        )


def main() -> None:
    reports: dict[str, list[Report]] = {}
    times = ("click to highlight", "click to full result", "page read to own key's result")
    table.head("browser", "keys", "words", "background script", *times)
    with serving_sites() as sites:
        for name in sys.argv[1:] or BROWSERS:
            with tempfile.TemporaryDirectory() as folder, BROWSERS[name](Account(Path(folder))) as user:
                _speed(user, sites, "1", [(1000, False), (1000, True), (20_000, False)])
                reports = reports or _reports(user, sites)
                user.account.run("stop")
                with user.account.serving(WMLENS_CATALOGUE="on") as daemon:
                    _speed(user, sites, str(len(daemon.check(PASSAGE)["keys"])), [(1000, False)])
    _evidence(reports)


if __name__ == "__main__":
    main()
