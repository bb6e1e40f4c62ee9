"""A sequence-to-sequence model that rewords the audit's own text, a sentence at a time."""

import re
from collections.abc import Callable
from functools import lru_cache, partial
from itertools import pairwise
from typing import Any

import numpy as np
import torch
import transformers

from wmlab import models
from wmlab.audit.results import Row
from wmlab.audit.testbed import Testbed

_REQUEST = "{}\nRewrite the sentence above in other words:"
_LONGEST_SENTENCE = 30
"""Words. A small model drops the end of a longer one."""
_TEXTS_AT_ONCE = 5
_CANDIDATES = 8
_RECENT = 6

Penalty = Callable[[str, list[str]], list[float]]
"""From the words so far, and those words after each candidate, to what is taken from each candidate's logit."""


@lru_cache(maxsize=1)
def _load(name: str) -> tuple[Any, Any]:
    return models.load(name, transformers.AutoModelForSeq2SeqLM)


def paraphrased(testbed: Testbed, copied: int, name: str = "", penalty: Penalty | None = None) -> list[str]:
    """The first marked texts, with at most `copied` tokens in a row kept. `name` tells one penalty from another."""
    texts, reworded = testbed.marked[: testbed.plan.texts], []
    for start in range(0, len(texts), _TEXTS_AT_ONCE):
        some = texts[start : start + _TEXTS_AT_ONCE]
        reworded += testbed.keep(
            (testbed.plan.paraphraser, copied, name, some), partial(_reword, testbed, some, copied, penalty)
        )
    return reworded


def faithfulness(originals: list[str], reworded: list[str]) -> Row:
    """How much of the wording is left: the longer words, and pairs of neighbouring words."""
    words, pairs = [], []
    for texts in zip(originals, reworded, strict=False):
        old, new = (re.findall(r"\w+", text.lower()) for text in texts)
        words += [word in new for word in set(old) if len(word) > 4]
        pairs += [pair in set(pairwise(new)) for pair in set(pairwise(old))]
    return {"words_kept": float(np.mean(words or [False])), "pairs_kept": float(np.mean(pairs or [False]))}


def _sentences(text: str) -> list[str]:
    split = [sentence.split() for sentence in re.split(r"(?<=\w{3}[.!?])\s+", text)]
    return [
        " ".join(part)
        for words in filter(None, split)
        for part in np.array_split(words, -(-len(words) // _LONGEST_SENTENCE))
    ]


def _reword(testbed: Testbed, texts: list[str], copied: int, penalty: Penalty | None) -> list[str]:
    model, tokenizer = _load(testbed.plan.paraphraser)
    split = [_sentences(text) for text in texts]
    inputs = tokenizer(
        [_REQUEST.format(s) for some in split for s in some], return_tensors="pt", padding=True
    )

    def steer(so_far: Any, logits: Any) -> Any:
        testbed.tick()
        if penalty is None:
            return logits
        top, steered = logits.topk(_CANDIDATES), torch.full_like(logits, -torch.inf)
        for row, recent in enumerate(so_far[:, -_RECENT:].tolist()):
            endings = [recent] + [[*recent, token] for token in top.indices[row].tolist()]
            before, *after = tokenizer.batch_decode(endings, skip_special_tokens=True)
            steered[row, top.indices[row]] = top.values[row] - torch.tensor(penalty(before, after))
        return steered

    output = model.generate(
        **inputs,
        do_sample=False,
        num_beams=1,
        max_new_tokens=_LONGEST_SENTENCE * 3 // 2,
        encoder_no_repeat_ngram_size=copied + 1,
        no_repeat_ngram_size=3,
        logits_processor=[steer],
    )
    sentences = iter(tokenizer.batch_decode(output, skip_special_tokens=True))
    return [" ".join(next(sentences) for _ in some) for some in split]
