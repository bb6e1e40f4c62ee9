"""Running the audited model, with someone else choosing each token."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import torch

from wmcore.arrays import Floats, Ints
from wmcore.marking.rules import Step, draw
from wmlab import models
from wmlab.audit import prompts
from wmlab.marking.sampling import PLAIN_GENERATION, Sampling

_WORTH_A_STATIC_CACHE = 50
"""Tokens. A cache that grows is copied at every token, which takes a third of the time on a long text."""


@dataclass
class Hand:
    """Whoever chooses the tokens of one text."""

    random: np.random.Generator
    notes: dict[str, int] = field(default_factory=dict)
    """Counts that are kept with the text."""

    def pick(self, step: Step, chances: Floats) -> int:
        return int(step.tokens[draw(chances, self.random)[0]])


Choose = Callable[[Step, Hand], int]


class Writer:
    def __init__(self, name: str, sampling: Sampling, tick: Callable[[], None]) -> None:
        self.model, self.tokenizer = models.load(name)
        self._sampling, self._tick = sampling, tick

    @cached_property
    def _banned(self) -> list[int]:
        """A text is one paragraph of a set length: small models otherwise fill pages with blank lines."""
        spelled = self.tokenizer.batch_decode([[token] for token in range(len(self.tokenizer))])
        breaks = [token for token, text in enumerate(spelled) if "\n" in text or "\xa0" in text]
        return breaks + models.unwritable(self.tokenizer, models.width_of(self.model))

    def prompt(self, number: int) -> list[int]:
        request = "Continue this article at length: " if self.tokenizer.chat_template else ""
        return models.prompt_ids(self.tokenizer, request + prompts.opening(number))

    def candidates(self, logits: Any) -> list[tuple[Ints, Floats]]:
        return self._sampling.candidates(logits.index_fill(1, torch.tensor(self._banned), -torch.inf))

    def write(
        self, asked: list[list[int]], choosers: list[tuple[Choose, Hand]], tokens: int
    ) -> list[list[int]]:
        width = max(map(len, asked))
        ids = torch.tensor([[0] * (width - len(prompt)) + prompt for prompt in asked])
        mask = torch.tensor([[0] * (width - len(prompt)) + [1] * len(prompt) for prompt in asked])
        offsets = [int(hand.random.integers(2**31)) for _, hand in choosers]

        def steer(so_far: Any, logits: Any) -> Any:
            self._tick()
            chosen, written = torch.zeros_like(logits), so_far.shape[1] - width
            for row, candidates in enumerate(self.candidates(logits)):
                choose, hand = choosers[row]
                chosen[row, choose(Step(so_far[row].numpy(), written, *candidates, offsets[row]), hand)] = 1
            return chosen

        options = PLAIN_GENERATION | {"do_sample": False, "max_new_tokens": tokens, "pad_token_id": 0}
        if tokens > _WORTH_A_STATIC_CACHE:
            options |= {"cache_implementation": "static", "disable_compile": True}
        output = self.model.generate(ids, attention_mask=mask, logits_processor=[steer], **options)
        return list(output[:, width:].tolist())

    def logits(self, ids: list[int]) -> Any:
        """After each token."""
        self._tick()
        with torch.no_grad():
            return self.model(torch.tensor([ids]), use_cache=False).logits[0]

    def steps(self, prompt: list[int], reply: list[int]) -> Iterator[Step]:
        """The choices that the model had while it wrote `reply`."""
        ids = np.array(prompt + reply)
        for written, candidates in enumerate(
            self.candidates(self.logits(prompt + reply)[len(prompt) - 1 : -1])
        ):
            yield Step(ids[: len(prompt) + written], written, *candidates)
