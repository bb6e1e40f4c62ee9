"""Finds invisible and disguised characters. Each is judged by its neighbours, never by its code point alone."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import islice

import regex

from wmcore.provenance import payloads
from wmcore.provenance.payloads import SELECTORS
from wmcore.provenance.signatures.carriers import WRAPPER
from wmcore.report import Hidden, HiddenKind
from wmcore.text.cleaning.lookalikes import without_lookalikes
from wmcore.text.prose import Prose

MAX_ENTRIES = 1_000
"""Of one kind."""
MAX_DECODED = 2_000

Run = re.Match[str]
Found = tuple[int, int, HiddenKind, str | None]

_NEAR = 40
"""Runs that no more than this many characters part are read as one message."""
_MOST_APART = 20
_ZERO_WIDTHS = "\u034f\u180e\u200b-\u200f\u202a-\u202d\u2060-\u2064\ufeff"
_TAGS = "\U000e0001\U000e0020-\U000e007f"
_ANY = re.compile(f"[{_ZERO_WIDTHS}\u202e\ue200{SELECTORS}{_TAGS}]")

_MICROSOFT = re.compile("\u200b\u034f\u2060\u200b")
_CITATION = re.compile("\ue200([^\ue200\ue201\n]{1,500})\ue201")
_OVERRIDE = re.compile("\u202e([ -~]*[A-Za-z][ -~]*)\u202c?")
_TAG_RUN = re.compile(f"[{_TAGS}]+")
# A region's two letters, and the code of one of its parts.
_FLAG = re.compile(
    "\U0001f3f4[\U000e0061-\U000e007a]{2}[\U000e0030-\U000e0039\U000e0061-\U000e007a]{1,3}\U000e007f"
)
_ZERO_WIDTH_RUN = re.compile(f"[{_ZERO_WIDTHS}]+")
_SELECTOR_RUN = re.compile(f"[{SELECTORS}]+")
_PRESENTATION = "\ufe0e\ufe0f"
_JOINERS = "\u200b\u200c\u200d\u2060\ufeff"
_LATIN = regex.compile(r"\p{Latin}")
_HAN = regex.compile(r"\p{Han}")
_ADDRESS = re.compile(r"(?:://|www\.|@)\S*\Z")
_WORD = regex.compile(r"\p{L}+")


def hidden_in(prose: Prose) -> list[Hidden]:
    """By start, with offsets into the source. Markup is not searched, but its entities are."""
    if prose.text.isascii():
        return []
    found = list(islice(_lookalikes(prose.text), MAX_ENTRIES))
    if _ANY.search(prose.text):
        unnamed = _blanked(prose.text, WRAPPER, _MICROSOFT)
        for entries in (
            ((*run.span(), "c2pa", None) for run in WRAPPER.finditer(prose.text)),
            ((*run.span(), "microsoft", None) for run in _MICROSOFT.finditer(prose.text)),
            _citations(unnamed),
            _overrides(unnamed),
            _tags(unnamed),
            _zero_widths(unnamed),
            _selectors(unnamed),
        ):
            found += islice(entries, MAX_ENTRIES)
    return [_placed(entry, prose) for entry in sorted(found, key=lambda entry: entry[:2])]


def _placed(entry: Found, prose: Prose) -> Hidden:
    start, end = prose.to_source(*entry[:2])
    decoded = entry[3]
    if decoded and len(decoded) > MAX_DECODED:
        decoded = decoded[:MAX_DECODED] + "…"
    return Hidden(start=start, end=end, kind=entry[2], decoded=decoded)


def _blanked(text: str, *patterns: re.Pattern[str]) -> str:
    for pattern in patterns:
        text = pattern.sub(lambda run: " " * len(run[0]), text)
    return text


def _groups(runs: Iterable[Run], gap: int = _NEAR) -> Iterator[list[Run]]:
    group: list[Run] = []
    for run in runs:
        if group and run.start() - group[-1].end() > gap:
            yield group
            group = []
        group.append(run)
    if group:
        yield group


def _spelt(runs: list[Run]) -> str:
    return "".join(run[0] for run in runs)


def _entry(runs: list[Run], kind: HiddenKind, decoded: str | None) -> Found:
    return runs[0].start(), runs[-1].end(), kind, decoded


def _before(run: Run) -> str:
    return run.string[max(0, run.start() - 1) : run.start()]


def _citations(text: str) -> Iterator[Found]:
    for run in _CITATION.finditer(text):
        yield *run.span(), "chatgpt_citation", re.sub("[\ue202\ue203]", " ", run[1])


def _overrides(text: str) -> Iterator[Found]:
    """The decoded text is what a reader sees: the stored letters backwards."""
    for run in _OVERRIDE.finditer(text):
        yield *run.span(), "direction_override", run[1][::-1]


def _tags(text: str) -> Iterator[Found]:
    for runs in _groups(_TAG_RUN.finditer(_blanked(text, _FLAG)), gap=1):
        yield _entry(runs, "tag_text", payloads.from_tags(_spelt(runs)))


def _zero_widths(text: str) -> Iterator[Found]:
    for runs in _groups(_ZERO_WIDTH_RUN.finditer(text)):
        if suspects := list(filter(_is_suspect_zero_width, runs)):
            yield from _messages(suspects, "zero_width", payloads.from_bits)
        elif _is_spread_over_latin(runs) and (message := payloads.from_bits(_spelt(runs))):
            yield _entry(runs, "zero_width", message)


def _is_suspect_zero_width(run: Run) -> bool:
    """Typists double a joiner and editors leave a few of one kind behind, but neither mixes several."""
    marks, text = run[0], run.string
    joiners = [mark for mark in marks if mark in _JOINERS]
    if len(marks) >= 12 or len(joiners) >= 8 or (len(joiners) >= 4 and len(set(joiners)) > 1):
        return len(set(marks)) > 1 or bool(joiners)
    if not (joiners and _LATIN.match(_before(run)) and _LATIN.match(text, run.end())):
        return False
    parts_ligature = marks == "\u200c" and _before(run) in "fſ"
    return not (parts_ligature or _ADDRESS.search(text, max(0, run.start() - 200), run.start()))


def _is_spread_over_latin(runs: list[Run]) -> bool:
    """One bit after each word. In Persian or Hindi, joiners that happen to spell something are spelling."""
    return len(runs) >= 16 and all(_before(run).isascii() for run in runs)


def _selectors(text: str) -> Iterator[Found]:
    for runs in _groups(_SELECTOR_RUN.finditer(text)):
        if (payload := payloads.vsrmark_payload(payloads.from_selectors(_spelt(runs)))) is not None:
            yield _entry(runs, "vsrmark", payloads.readable(payload))
            continue
        suspects = [run for chain in _groups(runs, gap=2) for run in _suspect_selectors(chain)]
        if suspects:
            yield from _messages(suspects, "variation_selectors", _selectors_text)


def _suspect_selectors(chain: list[Run]) -> list[Run]:
    """`chain` has a selector after every character or two, as a row of emoji or a Han name can."""
    if len(chain) >= 8 and len(set(_spelt(chain))) > 4:
        return chain
    after_letters = sum(_before(run).isascii() and _before(run).isalpha() for run in chain)
    return chain if after_letters >= 3 else list(filter(_is_suspect_selector, chain))


def _is_suspect_selector(run: Run) -> bool:
    if not run[0].strip(_PRESENTATION):  # Deleting an emoji often leaves its selector behind.
        return len(run[0]) >= 8
    if len(run[0]) > 1:
        return True
    base = _before(run)
    return bool(_LATIN.match(base)) if run[0] < _PRESENTATION else not _HAN.match(base)


def _selectors_text(selectors: str) -> str | None:
    # A payload often follows an emoji's own selector.
    return payloads.readable(payloads.from_selectors(selectors.lstrip(_PRESENTATION)))


def _messages(runs: list[Run], kind: HiddenKind, decode: Callable[[str], str | None]) -> Iterator[Found]:
    """Long runs that each spell something are apart; otherwise all are taken for parts of one message."""
    few_and_long = len(runs) <= _MOST_APART and all(len(run[0]) > 8 for run in runs)
    if few_and_long and all(apart := [decode(run[0]) for run in runs]):
        yield from (_entry([run], kind, message) for run, message in zip(runs, apart, strict=True))
    else:
        yield _entry(runs, kind, decode(_spelt(runs)))


def _lookalikes(text: str) -> Iterator[Found]:
    """Disguised words that follow one another are one entry. The decoded text has the Latin letters."""
    latin = without_lookalikes(Prose.of(text)).text
    if latin is text:
        return
    start = end = 0
    for word in _WORD.finditer(text):
        if latin.startswith(word[0], word.start()) or _is_full_width(word[0]):
            continue
        if end and text[end : word.start()] != " ":
            yield start, end, "lookalikes", latin[start:end]
            end = 0
        start, end = start if end else word.start(), word.end()
    if end:
        yield start, end, "lookalikes", latin[start:end]


def _is_full_width(word: str) -> bool:
    """Chinese and Japanese keyboards type such letters, and they deceive no eye."""
    return any("Ａ" <= letter <= "ｚ" for letter in word)
