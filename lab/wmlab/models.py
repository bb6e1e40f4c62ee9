"""Loading transformers' models, with errors that a user can act on."""

from typing import Any

import torch
import transformers
from huggingface_hub.errors import GatedRepoError

from wmcore.arrays import Floats
from wmcore.errors import WmlensError


def load(name: str, kind: Any = None) -> tuple[Any, Any]:
    """The model, causal unless `kind` is another auto class, and its tokenizer. `name` may be a folder."""
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    kind = kind or transformers.AutoModelForCausalLM
    try:
        model = kind.from_pretrained(name, dtype=torch.float32, trust_remote_code=False)
        tokenizer = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
    except Exception as error:  # The hub's errors, its HTTP client's and transformers' share no base class.
        if isinstance(error.__cause__, GatedRepoError):
            cure = (
                f"Accept its terms at https://huggingface.co/{name}, then set HF_TOKEN to your access token."
            )
            raise WmlensError(f"the model {name} is gated", cure) from error
        reason = str(error).partition("\n")[0].rstrip(".")
        cure = "Check the connection, and name a language model on the Hugging Face Hub or its folder."
        raise WmlensError(f"the model {name} could not be loaded ({reason})", cure) from error
    return model.eval().requires_grad_(False), tokenizer


def prompt_ids(tokenizer: Any, prompt: str, *, chat: bool = True) -> list[int]:
    """A chat model is asked; any other continues the prompt."""
    if chat and tokenizer.chat_template:
        asked = [{"role": "user", "content": prompt}]
        text = tokenizer.apply_chat_template(asked, add_generation_prompt=True, tokenize=False)
        return list(tokenizer.encode(text, add_special_tokens=False))
    return list(tokenizer.encode(prompt))


def read(model: Any, start: int, ids: list[int]) -> tuple[Floats, Floats]:
    """What `Helper.read` gives, from transformers' own code, for a helper to be compared with."""
    with torch.inference_mode():
        logs = model(torch.tensor([[start, *ids[:-1]]]), use_cache=False).logits[0].log_softmax(-1)
        chosen, entropies = logs[torch.arange(len(ids)), ids], -(logs.exp() * logs).sum(-1)
    return chosen.double().numpy(), entropies.double().numpy()


def room(model: Any) -> int:
    """The most tokens that the model can hold."""
    return int(getattr(model.config.get_text_config(), "max_position_embeddings", None) or 2**31)


def unwritable(tokenizer: Any, width: int) -> list[int]:
    """Tokens that leave no text, the end of the text among them."""
    special = [token for token, added in tokenizer.added_tokens_decoder.items() if added.special]
    every = {*special, *tokenizer.all_special_ids, *range(len(tokenizer), width)}
    return sorted(token for token in every if token < width)


def width_of(model: Any) -> int:
    return int(model.config.get_text_config().vocab_size)
