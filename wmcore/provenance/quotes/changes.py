"""From the words that a quote shares with its source, to what was changed between them."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise, takewhile

from wmcore.provenance.quotes.alignment import Pairs
from wmcore.provenance.quotes.comparable_words import LINE_END_HYPHEN, Part, Words, punctuation
from wmcore.provenance.quotes.negation import negation_after, negation_before, negations
from wmcore.provenance.quotes.report import DECLARED, Change, ChangeKind
from wmcore.text.prose import Prose

_SHOWN = 400
_FEW_WORDS = 3
"""An ellipsis over more than this has cut a clause, whose "not" may well be its own."""
_SENTENCE_ENDS = set(".?!")


def shortened(text: str, room: int) -> str:
    """Also without lone surrogates, which JSON in UTF-8 cannot hold."""
    text = text if len(text) <= room else f"{text[: room // 2]} […] {text[-room // 2 :]}"
    return text.encode(errors="replace").decode()


@dataclass(frozen=True)
class Comparison:
    quote: Prose
    parts: list[Part]
    source: Words
    pairs: Pairs
    seams: tuple[int, ...] = ()
    """Where the pieces of a split quotation meet, in the quote as it was given."""

    def extent(self) -> tuple[int, int]:
        """The source's words that the quote stands for, the changed ones at its edges included."""
        (first_part, first), (last_part, last) = self.pairs[0], self.pairs[-1]
        start = self._reach(self.parts[:first_part][::-1], first, -1)
        stop = self._reach(self.parts[last_part + 1 :], last, 1) + 1
        # "Resigned" stands for all of "did not resign", and not only for "did".
        if (
            stop > last + 1
            and (negation := negation_after(self.source, last + 1, stop - last + 1)) is not None
        ):
            is_last = (
                negation + 1 == len(self.source.written)
                or self.source.between(negation, negation + 1).strip()
            )
            stop = max(stop, negation + (1 if is_last else 2))
        return start, stop

    def _reach(self, parts: list[Part], word: int, step: int) -> int:
        """How far the parts beyond a shared word go in the source: word for word, within the sentence."""
        for part in takewhile(lambda part: part.kind != "ellipsis", parts):
            for spelt in part.words[::step]:
                beyond = word + step
                if not 0 <= beyond < len(self.source.written):
                    return word
                same = self.source.plain(beyond, beyond + 1) == [spelt]
                ends = _SENTENCE_ENDS & set(self.source.between(min(word, beyond), max(word, beyond)))
                if not same and (ends or not part.has_own_letters):
                    return word
                word = beyond
        return word

    def changes(self) -> list[Change]:
        first, last = self.extent()
        bounds = [(-1, first - 1), *self.pairs, (len(self.parts), last)]
        inside = [change for left, right in pairwise(bounds) for change in self._changes(left, right)]
        before, after = negation_before(self.source, first), negation_after(self.source, last)
        return [
            *([] if before is None else [self._cut(self.parts[0], 0, before, first)]),
            *inside,
            *([] if after is None else [self._cut(self.parts[-1], len(self.quote.text), last, after + 1)]),
        ]

    def _cut(self, edge: Part, at: int, first: int, last: int) -> Change:
        """Words beside the quote that hold a negation. The quote's own words are still exact."""
        in_source = self.source.start(first), self.source.end(last - 1)
        if edge.kind == "ellipsis":
            return self._change("ellipsis", (edge.start, edge.end), in_source, last - first, True, False)
        return self._change("dropped", (at, at), in_source, last - first, True, False)

    def _changes(self, left: tuple[int, int], right: tuple[int, int]) -> Iterator[Change]:
        parts, first, last = self.parts[left[0] + 1 : right[0]], left[1] + 1, right[1]
        if not parts and first == last:
            yield from self._punctuation(left[0], left[1])
            return
        quoted, original = [word for part in parts for word in part.words], self.source.plain(first, last)
        if quoted == original:
            return  # The source has the dots or the brackets too, or only a letter's case was fitted in.
        if (
            parts
            and original
            and "".join(quoted) == "".join(original)
            and self._is_broken(parts, first, last)
        ):
            return
        kind = _kind(parts, bool(original))
        negation = negations(quoted) != negations(original)
        turned = negation and (kind == "brackets" or len(original) <= _FEW_WORDS)
        at = self.parts[left[0]].end
        in_quote = (parts[0].start, parts[-1].end) if parts else (at, at)
        at = self.source.end(left[1]) if left[0] >= 0 else self.source.start(last)
        in_source = (self.source.start(first), self.source.end(last - 1)) if original else (at, at)
        change = self._change(
            kind, in_quote, in_source, len(original), negation, kind not in DECLARED or turned
        )
        moved = kind not in DECLARED and len(quoted) >= _FEW_WORDS and self.source.has(quoted)
        yield change.model_copy(update={"moved": moved})

    def _is_broken(self, parts: list[Part], first: int, last: int) -> bool:
        """Whether either text has a hyphen at a line's end here, which may or may not be part of the word."""
        stretches = [
            (self.quote, parts[0].start, parts[-1].end),
            (self.source.prose, self.source.start(first), self.source.end(last - 1)),
        ]
        return any(LINE_END_HYPHEN.search(prose.source, *prose.to_source(a, b)) for prose, a, b in stretches)

    def _punctuation(self, part: int, word: int) -> Iterator[Change]:
        """After a shared word. The quote's last mark belongs to the sentence around it, unless it asks."""
        if part < 0:
            return
        at_end = part + 1 == len(self.parts)
        in_quote = self.parts[part].end, len(self.quote.text) if at_end else self.parts[part + 1].start
        in_source = self.source.end(word), self.source.start(word + 1)
        quoted = punctuation(self.quote.text[slice(*in_quote)])
        original = punctuation(self.source.prose.text[slice(*in_source)])
        if at_end:
            differs = ("?" in quoted) != ("?" in original) and bool(_SENTENCE_ENDS & set(quoted))
        else:
            start, end = self.quote.to_source(*in_quote)
            at_seam = any(start <= seam < end for seam in self.seams)
            differs = ("?" in quoted) != ("?" in original) if at_seam else quoted != original
        if differs:
            yield self._change("punctuation", in_quote, in_source, 0, False, True)

    def _change(
        self,
        kind: ChangeKind,
        in_quote: tuple[int, int],
        in_source: tuple[int, int],
        words: int,
        negation: bool,
        alters: bool,
    ) -> Change:
        quote_start, quote_end = self.quote.to_source(*in_quote)
        start, end = self.source.prose.to_source(*in_source)
        return Change(
            kind=kind,
            quoted=self.quote.text[slice(*in_quote)].strip(),
            original=shortened(self.source.prose.text[slice(*in_source)].strip(), _SHOWN),
            words=words,
            quote_start=quote_start,
            quote_end=quote_end,
            start=start,
            end=end,
            negation=negation,
            alters=alters,
        )


def _kind(parts: list[Part], has_original: bool) -> ChangeKind:
    kinds = {part.kind for part in parts}
    if "word" in kinds:
        return "replaced" if has_original else "added"
    return "brackets" if "brackets" in kinds else "ellipsis" if kinds else "dropped"
