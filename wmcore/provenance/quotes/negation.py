"""Negations, and whether a quote was cut out from under one."""

import re

from wmcore.provenance.quotes.comparable_words import Words

_NEGATION = re.compile(
    r"not|no|never|none|nor|neither|nothing|nobody|nowhere|cannot|without|hardly|scarcely|.+n't"
    r"|nicht|nie|kein(?:e[mnrs]?)?|pas|jamais|non|nunca|não|niet|не|нет|不|没|沒"
)
_DENIAL = re.compile(r"den(?:y|ies|ied|ying|ial)|refus(?:e[sd]?|ing)|untrue|false(?:ly)?|unable|unlikely")
"""Such a word turns round what follows it, as in "she denied that"."""
_NEW_CLAUSE = re.compile(
    "and|but|because|although|though|while|whereas|however|until|unless|when|aber|mais|pero"
)
_HARMLESS = {("not", "only"), ("not", "just"), ("no", "doubt"), ("no", "wonder"), ("without", "doubt")}
_CLAUSE_END = re.compile(r"[.?!;:。？！；：“«„]|\s\"")
_ASIDE = re.compile(r"[,，()—–]|\s-+\s")
_TITLES = {"mr", "mrs", "ms", "dr", "prof", "st"}
_REACH = 12
"""Words, from a negation to what it denies, or in an aside between them."""


def negations(words: list[str]) -> int:
    return sum(bool(_NEGATION.fullmatch(word)) for word in words)


def negation_before(source: Words, first: int) -> int | None:
    """The word that denies the clause in which a quote starts at the word `first`, if any."""
    start = _clause_start(source, first)
    if (found := _last_denial(source, start, first)) is not None or first - start > 1:
        return found
    # As in "has never, at any time, paid": the negation stands just before an aside.
    opening = _clause_start(source, start - 1) if start and _is_aside(source, start) else 0
    if not (opening and _is_aside(source, opening)) or source.plain(opening - 1, opening) == ["no"]:
        return None
    return _last_denial(source, max(_clause_start(source, opening - 1), opening - 2), opening)


def negation_after(source: Words, last: int, within: int = 1) -> int | None:
    """A negation among the next words from `last` on, if no punctuation comes first."""
    for word in range(last, min(last + within, len(source.written))):
        this, *following = source.plain(word, word + 2)
        if _ends_clause(source, word) or _is_aside(source, word) or _NEW_CLAUSE.fullmatch(this):
            break
        if (
            _NEGATION.fullmatch(this)
            and this not in ("without", "non")
            and (this, *following) not in _HARMLESS
        ):
            return word
    return None


def _last_denial(source: Words, start: int, stop: int) -> int | None:
    for word in reversed(range(start, stop)):
        pair = tuple(source.plain(word, word + 2))
        if pair not in _HARMLESS and (_NEGATION.fullmatch(pair[0]) or _DENIAL.fullmatch(pair[0])):
            return word
    return None


def _clause_start(source: Words, word: int) -> int:
    for start in range(word, max(0, word - _REACH), -1):
        (spelt,) = source.plain(start, start + 1)
        if _NEW_CLAUSE.fullmatch(spelt) or _ends_clause(source, start) or _is_aside(source, start):
            return start
    return max(0, word - _REACH)


def _ends_clause(source: Words, word: int) -> bool:
    """Whether a clause ends just before the word."""
    between = source.between(word - 1, word)
    if between.startswith(".") and source.plain(word - 1, word)[0] in _TITLES:
        return False
    return bool(_CLAUSE_END.search(between)) or (
        between.count("\n") > 1 and source.written[word][0].isupper()
    )


def _is_aside(source: Words, word: int) -> bool:
    """Whether a comma, a dash or a bracket stands just before the word."""
    return bool(_ASIDE.search(source.between(word - 1, word))) and not _ends_clause(source, word)
