"""What a verdict may say, written once for the terminal, the page, the editor and the browser."""

import math
from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel

from wmcore.report import NotChecked, RemoteCheck, Report, Span, Verdict

Group = Literal[Verdict, "vendor_marked"]
LABELS: dict[Verdict, str] = {
    "found": "Mark found",
    "not_found": "No mark found",
    "too_short": "Too short",
    "incomplete": "Incomplete",
}
_LEFT_OVER = 0.25
"""Tokens scored for each word. Below this, it is the text to ignore that makes a text too short."""
_UNSCORED_START = 4
"""The first tokens of any text have too little context to be scored."""
FOOTNOTES = ("settings", "published")
"""The kinds of `NotChecked` that a front end lists in small print."""


@dataclass(frozen=True)
class Vendor:
    name: str
    why: str
    """Why its text cannot be checked here."""
    apply: str
    """How a school or newsroom gets it checked."""
    link: str


VENDORS = (
    Vendor(
        "ChatGPT",
        "OpenAI keeps its key secret.",
        "OpenAI approves organisations for its own detector case by case.",
        "https://developers.openai.com/api/docs/guides/content-provenance",
    ),
    Vendor(
        "Claude",
        "Anthropic keeps its key secret.",
        "Educational bodies, media and fact-checkers can apply for Anthropic's private preview.",
        "https://www.anthropic.com/news/claude-text-watermark",
    ),
    Vendor(
        "Gemini",
        "Google keeps its key secret.",
        "Google has no text checker that is open to the public; its SynthID site takes images, video and audio.",
        "https://synthid.com",
    ),
)

FOUND_MEANS = (
    "The model was involved. It may have translated or tidied a person's own work, "
    "and the words may have been edited since."
)
NOT_FOUND_MEANS = (
    "This says nothing about who wrote the text. Many models leave no mark, or one whose key we do not hold, "
    "and rewording can remove a mark."
)
INCOMPLETE_MEANS = (
    "This is no result yet. What could be checked showed no mark, but there may be one in what could not. "
    "Check again once that is mended."
)
NOTHING_CHECKED = "This is no result yet, since no key could be checked. Check again once that is mended."
SECRET_KEYS = "Text from ChatGPT, Claude and Gemini cannot be checked: their makers keep the keys secret."
FORGEABLE = "This key is published, so anyone can forge its mark."
MAY_BE_FORGED = (
    "This mark may be forged: it follows common phrases, as it would if someone had learnt it from samples. "
    "About 1 in 100 long texts with a real mark look like this too."
)
OPENING_SIGNED = (
    "The key's holder signed only the first words of a marked passage. Anyone who has seen that passage could "
    "have written the rest anew."
)
THIN = "The mark is spread thinly over this text: no single passage can be pointed to, and parts may be unmarked."
SHORT_FOR_SOME = "For some of the keys the text is so short that their mark would usually be missed."
NO_HELPER = "This check ran without the helper model, which finds shorter passages."
COARSE = (
    "A shared server shows passages as whole sentences and blurs their edges, so a sentence at either end "
    "may be unmarked."
)
VENDOR_MEANS = (
    "That is the vendor's own statement: it names no passage, and how often it is wrong is not known."
)
QUOTED = "This passage is inside quotation marks, so it may be a quoted source."


class Wording(BaseModel, frozen=True):
    label: str
    """Two or three words, for a table or a status bar."""
    headline: str
    meaning: str
    cautions: list[str]
    chance: str
    """How often a false alarm happens."""


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def one_in(log10_p: float) -> str:
    """An upper bound in words, rounded towards the likelier, and no finer than the statistics can vouch for."""
    if log10_p <= -12:
        return "less than 1 in a trillion"
    inverse = 10 ** (1e-9 - log10_p)
    unit = 10 ** max(0, int(math.log10(inverse)) - 1)
    rounded = int(inverse // unit * unit)
    for size, name in ((10**9, "billion"), (10**6, "million")):
        if rounded >= size:
            return f"at most 1 in {rounded / size:g} {name}"
    return f"at most 1 in {rounded:,}"


def key_names(names: list[str]) -> str:
    quoted = [f"“{name}”" for name in names]
    return f"key {quoted[0]}" if len(quoted) == 1 else f"keys {', '.join(quoted[:-1])} and {quoted[-1]}"


def _chance_of(log10_p: float) -> str:
    return f"Text written without the key shows evidence this strong in {one_in(log10_p)} checks."


def forgeable(report: Report, names: list[str]) -> list[str]:
    """Every reason why these keys' marks may not be what they seem."""
    keys = [key for key in report.keys if key.name in names]
    forged, signed = any(key.may_be_forged for key in keys), any(key.opening_signed for key in keys)
    published = _published([key.name for key in keys if key.published], names)
    return published + [MAY_BE_FORGED] * forged + [OPENING_SIGNED] * signed


def _published(published: list[str], names: list[str]) -> list[str]:
    if published and len(names) > 1:
        return [f"The {key_names([name])} is published, so anyone can forge its mark." for name in published]
    return [FORGEABLE] if published else []


def is_all_ignored(report: Report) -> bool:
    scored = min((key.tokens_scored for key in report.keys), default=0)
    mostly_unscored = scored + _UNSCORED_START < _LEFT_OVER * report.words
    return report.verdict == "too_short" and report.ignoring and mostly_unscored


def more_needed(report: Report) -> str:
    return f"it needs about {count(max(1, report.words_needed - report.words), 'more word')}, repeats aside"


def vendors_that_found(report: Report) -> list[str]:
    return list(dict.fromkeys(remote.vendor for remote in report.remotes if remote.vendor and remote.marked))


def group_of(report: Report) -> tuple[Group, str]:
    """What a document is counted as among many, and that count's label."""
    if report.verdict != "found" and (vendors := vendors_that_found(report)):
        return "vendor_marked", f"{' and '.join(vendors)} says marked"
    return report.verdict, LABELS[report.verdict]


def describe(report: Report) -> Wording:
    """What a remote found, or failed to look for, must not hide under a headline that says no mark is here."""
    said = _of_verdict(report)
    labels, headlines, cautions = [said.label], [said.headline], list(said.cautions)
    for vendor in vendors_that_found(report):
        labels.append(f"{vendor} says marked")
        headlines.append(f"{vendor} says that its own mark is here.")
    for note in _beside_the_verdict(report):
        cautions.append(left_out(note, report))
        if note.kind != "content" and report.verdict in ("not_found", "too_short"):
            labels.append(f"{note.name} not {'asked' if note.on_purpose else 'checked'}")
    cautions += [COARSE] * any(span.coarse and not span.thin for span in report.spans) + where_sent(report)
    return said.model_copy(
        update={"label": "; ".join(labels), "headline": " ".join(headlines), "cautions": cautions}
    )


def left_out(note: NotChecked, report: Report) -> str:
    """What was not checked, why, and what to do."""
    states = {remote.name: remote.state for remote in report.remotes}
    if note.kind == "key":
        return f"The key “{note.name}” was not checked. {note.why}"
    if note.kind == "content" or note.on_purpose:
        return f"{note.name}: {note.why}" if note.on_purpose else f"{note.name} was not checked. {note.why}"
    who = f"The remote “{note.name}”" if note.name in states else note.name
    return f"{who} did not check the text{' in full' * (states.get(note.name) == 'answered')}. {note.why}"


def _beside_the_verdict(report: Report) -> list[NotChecked]:
    """What the headline does not hold, and is too weighty for a footnote."""
    asked = {remote.name for remote in report.remotes}
    return [
        note
        for note in report.not_checked
        if note.kind not in FOOTNOTES
        and (note.kind != "vendor" or note.name in asked)
        and not (note.is_gap and report.verdict == "incomplete")
    ]


def footnotes(report: Report) -> list[NotChecked]:
    """What was not checked and `describe` does not speak of."""
    return [note for note in report.not_checked if note.kind in FOOTNOTES]


def where_sent(report: Report) -> list[str]:
    return [_of_remote(remote) for remote in report.remotes if remote.state != "unreached"]


def _of_remote(remote: RemoteCheck) -> str:
    sent = f"The text was sent to “{remote.name}” at {remote.address}"
    if remote.marked is None:
        return f"{sent}."
    reason = f" (“{remote.reason}”)" if remote.reason else ""
    said = f"{remote.vendor} says that it {'found' if remote.marked else 'did not find'} its mark{reason}."
    ignored = " The vendor also read the text that was to be ignored." * remote.read_ignored
    return f"{sent}. {said} {VENDOR_MEANS}{ignored}"


def _of_verdict(report: Report) -> Wording:
    promise = f"Unmarked text is reported in {one_in(math.log10(report.false_alarm))} checks."
    if report.verdict == "found":
        names = list(dict.fromkeys(span.key for span in report.spans))
        thin = all(span.thin for span in report.spans)
        where = "in this text" if thin else f"in {count(len(report.spans), 'passage')}"
        return Wording(
            label=LABELS["found"],
            headline=f"Text from a model using {key_names(names)} is {where}.",
            meaning=FOUND_MEANS,
            cautions=forgeable(report, names) + ([THIN] if any(span.thin for span in report.spans) else []),
            chance=_chance_of(report.log10_p),
        )
    if report.verdict == "incomplete":
        return Wording(
            label=LABELS["incomplete"],
            headline=" ".join(left_out(note, report) for note in report.gaps),
            meaning=INCOMPLETE_MEANS if report.keys else NOTHING_CHECKED,
            cautions=[SECRET_KEYS],
            chance=promise,
        )
    if is_all_ignored(report):
        return Wording(
            label="All ignored",
            headline="Almost nothing is left to check: this text is nearly all text to ignore.",
            meaning="What is left is so short that a mark in it would usually be missed.",
            cautions=[SECRET_KEYS],
            chance=promise,
        )
    if report.verdict == "too_short":
        return Wording(
            label=LABELS["too_short"],
            headline=f"Too short to tell: {more_needed(report)}.",
            meaning="Even a marked text of this length would usually be missed.",
            cautions=[SECRET_KEYS],
            chance=promise,
        )
    if report.preliminary:
        return Wording(
            label="Still checking",
            headline="Your own keys have shown no mark so far. The rest of the check is under way.",
            meaning=NOT_FOUND_MEANS,
            cautions=[SECRET_KEYS],
            chance=promise,
        )
    keys = len(report.keys)
    short = any(key.tokens_scored < key.tokens_needed for key in report.keys)
    absent = f"None of these {keys:,} keys' marks is here."
    return Wording(
        label=LABELS["not_found"],
        headline=absent
        if keys > 1
        else f"The mark of {key_names([report.keys[0].name])} was not found here.",
        meaning=NOT_FOUND_MEANS,
        cautions=[SECRET_KEYS] + [SHORT_FOR_SOME] * short + [NO_HELPER] * _lacked_helper(report),
        chance=promise,
    )


def _lacked_helper(report: Report) -> bool:
    """A member's own keys are the server's, and so is the helper that matters."""
    asked_server = any(remote.state == "answered" and not remote.vendor for remote in report.remotes)
    return report.helper == "absent" and not asked_server


def passage(span: Span, report: Report) -> Wording:
    edges = [THIN] if span.thin else [COARSE] * span.coarse
    return Wording(
        label="Thin mark" if span.thin else "Marked passage",
        headline=f"Text from a model using {key_names([span.key])} is in this {'text' if span.thin else 'passage'}.",
        meaning=FOUND_MEANS,
        cautions=forgeable(report, [span.key]) + edges + [QUOTED] * span.quoted,
        chance=_chance_of(span.log10_p),
    )


def class_chance(documents: int, false_alarm: float) -> str:
    """Documents can share text, so this is the sum of their chances, which holds regardless."""
    total = documents * false_alarm
    if total > 0.5:
        return f"Among {count(documents, 'unmarked document')}, expect up to {total:.2g} false alarms."
    odds = one_in(math.log10(max(total, false_alarm)))
    return f"If none of {count(documents, 'document')} were marked, the chance of any false alarm would be {odds}."
