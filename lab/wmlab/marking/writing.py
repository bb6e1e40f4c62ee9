"""Writing one marked text."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import torch

from wmcore.errors import WmlensError
from wmcore.formats.publicly_detectable import PubliclyDetectable
from wmcore.keys.key import Key
from wmcore.text.tokens import tokenizers
from wmlab import models
from wmlab.marking.processor import WatermarkProcessor
from wmlab.marking.sampling import Sampling
from wmlab.marking.signed import BlockWriter

_PROBE = "The harbour's 27 lighthouses were rebuilt, unexpectedly, in Zürich-style granite."


def check_pairing(key: Key, tokenizer: Any) -> None:
    """Refuse a key and a model that could not make a mark which the key then finds."""
    key.require_active()
    if isinstance(key.settings, PubliclyDetectable):
        if not key.settings.private_key:
            raise WmlensError(
                f"key {key.name!r} is only the public half", "Mark with the one that has private_key."
            )
    elif tokenizers.load(key.tokenizer).encode_each([_PROBE]) != [
        tokenizer.encode(_PROBE, add_special_tokens=False)
    ]:
        raise WmlensError(
            f"{tokenizer.name_or_path} does not use the key's tokenizer ({key.tokenizer}), so no mark would be found",
            "Choose a model that does, or make a key for this one with `wmlens keys new`.",
        )


def mark(
    key: Key,
    model: Any,
    tokenizer: Any,
    prompt: str,
    *,
    tokens: int = 300,
    may_stop: bool = False,
    sampling: Sampling | None = None,
    seed: int | None = None,
    progress: Callable[[float], None] = lambda _: None,
) -> str:
    """The reply alone. With `may_stop` the model can end it early; a publicly detectable one is whole blocks."""
    check_pairing(key, tokenizer)
    if not prompt.strip():
        raise WmlensError("the prompt is empty", "Give a request, or the first words of the text.")
    ids, sampling = models.prompt_ids(tokenizer, prompt), sampling or Sampling()
    if isinstance(key.settings, PubliclyDetectable):
        (scheme,) = key.settings.schemes()
        spell = partial(scheme.spell, private_key=key.settings.private_key or "")
        writer = BlockWriter(model, tokenizer, scheme, sampling, np.random.default_rng(seed))
        return writer.write(ids, tokens, spell, progress)
    if len(ids) + tokens > models.room(model):
        cause = f"the model holds {models.room(model):,} tokens, and the prompt takes {len(ids):,} of them"
        raise WmlensError(cause, "Shorten the prompt, or ask for fewer with --tokens.")

    def never_stop(so_far: Any, _: Any, **__: Any) -> Any:
        progress((so_far.shape[1] - len(ids)) / tokens)
        return torch.zeros(1, dtype=torch.bool, device=so_far.device)

    ends = np.ravel(model.generation_config.eos_token_id or []).tolist() if may_stop else []
    banned = [token for token in models.unwritable(tokenizer, models.width_of(model)) if token not in ends]
    inputs = torch.tensor([ids], device=model.device)
    with torch.random.fork_rng():
        torch.manual_seed(int(np.random.default_rng(seed).integers(2**63)))
        output = model.generate(
            inputs,
            attention_mask=torch.ones_like(inputs),
            max_new_tokens=tokens,
            suppress_tokens=banned,
            stopping_criteria=[never_stop],
            **WatermarkProcessor(key, sampling, seed=seed, varied=True).arguments,
        )
    return str(tokenizer.decode(output[0, len(ids) :], skip_special_tokens=True))
