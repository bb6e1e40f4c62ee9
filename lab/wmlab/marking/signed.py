"""Writing a publicly detectable mark: each segment is written again until it hashes to the bits that are due."""

import copy
import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch

from wmcore.arrays import Array, Flags, Floats, Ints
from wmcore.errors import WmlensError
from wmcore.formats.publicly_detectable import HEADER, HEADER_ERRORS, SignedBlocks
from wmcore.marking.rules import draw
from wmcore.text.tokens.letters import LETTERS
from wmlab import models
from wmlab.marking.sampling import Sampling

_ENOUGH = np.geomspace(0.1, 0.001, 12)
"""For each try at a segment: how likely the model must find an ending that fits, for one to be taken."""
_MEMORY = 384
"""Tokens of its reply that the model sees. A block is longer than some models can hold."""
_TOKENS_A_TRY = 48
_RECENT = 8
"""Tokens decoded before a candidate, since a character can be split among several."""

Speller = Callable[[Ints], Array]
"""From a block's opening to its symbols."""


@dataclass(frozen=True)
class _Draft:
    ids: list[int]
    letters: Ints
    cache: Any = None
    """The model's state before the last token. Reading that token changes it."""
    held: int = 0


@dataclass(frozen=True)
class _Options:
    """What may follow a draft, with the letters that each token would add."""

    tokens: Ints
    chances: Floats
    added: list[Ints]
    cache: Any
    held: int


class BlockWriter:
    def __init__(
        self,
        model: Any,
        tokenizer: Any,
        scheme: SignedBlocks,
        sampling: Sampling,
        random: np.random.Generator,
    ) -> None:
        self._model, self._tokenizer, self._scheme = model, tokenizer, scheme
        self._sampling, self._random = sampling, random
        self._banned = models.unwritable(tokenizer, models.width_of(model))
        # transformers is renaming this argument.
        self._cache = "cache" if "cache" in inspect.signature(model.forward).parameters else "past_key_values"
        self._prompt: list[int] = []

    def write(self, prompt: list[int], tokens: int, spell: Speller, progress: Callable[[float], None]) -> str:
        """Whole blocks, until there are at least so many tokens."""
        if len(prompt) + _MEMORY + 1 > models.room(self._model):
            raise WmlensError("the prompt leaves the model no room to write", "Shorten it.")
        self._prompt, scheme = prompt, self._scheme
        draft, start = _Draft([], np.zeros(0, np.int64)), 0
        while not start or len(draft.ids) < tokens:
            draft, _ = self._reach(draft, start + scheme.opening, lambda _: True)
            opening = draft.letters[start : start + scheme.opening]
            name, wrong = scheme.names(opening, scheme.opening), []
            for place, symbol in enumerate(spell(opening)):
                end = start + scheme.opening + (place + 1) * scheme.segment

                def fits(letters: Ints, place: int = place, symbol: int = symbol, end: int = end) -> bool:
                    segment = scheme.names(letters[end - scheme.segment : end], scheme.segment)
                    return bool(scheme.symbols(name, place, segment)[0] == symbol)  # noqa: B023

                draft, fitted = self._reach(draft, end, fits)
                wrong += [place] * (not fitted)
                self._refuse_if_lost(wrong)
                progress(place / scheme.segments)
            start += scheme.length
        return str(self._tokenizer.decode(draft.ids))

    def _refuse_if_lost(self, wrong: list[int]) -> None:
        in_header = sum(place < HEADER for place in wrong)
        spoilt = {(place - HEADER) // 4 for place in wrong if place >= HEADER}
        if in_header > HEADER_ERRORS or len(spoilt) > self._scheme.errors:
            cure = (
                "Raise --temperature, ask something more open, or make a key with a larger segment_letters."
            )
            raise WmlensError("the model's words are too predictable to carry a signature", cure)

    def _reach(self, start: _Draft, end: int, fits: Callable[[Ints], bool]) -> tuple[_Draft, bool]:
        """Write on until there are `end` letters, and say whether they could be made to fit."""
        if len(start.letters) >= end:
            return start, fits(start.letters)
        first, fallback = self._options(start), None
        for enough in _ENOUGH:
            draft, options = start, first
            for _ in range(_TOKENS_A_TRY):
                ends: Flags = np.array([len(draft.letters) + len(more) >= end for more in options.added])
                choice = int(draw(options.chances, self._random)[0])
                if ends[choice]:
                    good = ends.copy()
                    for at in np.flatnonzero(ends):
                        good[at] = fits(np.concatenate([draft.letters, options.added[at]]))
                    if options.chances[good].sum() >= enough * options.chances[ends].sum():
                        choice = int(draw(options.chances * good, self._random)[0])
                        return _extended(draft, options, choice, shared=False), True
                    fallback = _extended(draft, options, choice, shared=options is first)
                    break
                draft = _extended(draft, options, choice, shared=options is first)
                options = self._options(draft)
        if fallback is None:
            raise WmlensError("the model has stopped writing words", "Try again, or change the prompt.")
        return fallback, False

    def _options(self, draft: _Draft) -> _Options:
        if draft.cache is None or draft.held >= _MEMORY:
            recalled = draft.ids[-_MEMORY // 2 :]
            fed, cache, held = self._prompt + recalled, None, len(recalled)
        else:
            fed, cache, held = draft.ids[-1:], draft.cache, draft.held + 1
        with torch.no_grad():
            output = self._model(torch.tensor([fed]), use_cache=True, **{self._cache: cache})
        logits = output.logits[:, -1]
        logits[:, self._banned] = -torch.inf
        ((tokens, chances),) = self._sampling.candidates(logits)
        recent = draft.ids[-_RECENT:]
        known = len(LETTERS.encode(self._tokenizer.decode(recent)).ids)
        texts = self._tokenizer.batch_decode([[*recent, token] for token in tokens.tolist()])
        added = [LETTERS.encode(text).ids[known:] for text in texts]
        return _Options(tokens, chances, added, getattr(output, self._cache), held)


def _extended(draft: _Draft, options: _Options, choice: int, *, shared: bool) -> _Draft:
    """`shared` options will be tried again, so their cache must stay as it is."""
    letters = np.concatenate([draft.letters, options.added[choice]])
    cache = copy.deepcopy(options.cache) if shared else options.cache
    return _Draft([*draft.ids, int(options.tokens[choice])], letters, cache, options.held)
