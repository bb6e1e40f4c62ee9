import random

import pytest
import torch
import transformers

from wmcore.keys.generating import new_key
from wmlab import models

GPT2 = "openai-community/gpt2"


@pytest.fixture(scope="session")
def make_key():
    return lambda format, seed=0, **params: new_key("test", format, GPT2, params, random.Random(seed))


@pytest.fixture(scope="session")
def babbler_folder(tmp_path_factory):
    """A real GPT-2, tiny and untrained, that says common words at random. It is a hundred times faster."""
    folder, tokenizer = tmp_path_factory.mktemp("babbler"), transformers.AutoTokenizer.from_pretrained(GPT2)
    torch.manual_seed(0)
    config = transformers.GPT2Config(n_embd=8, n_layer=1, n_head=1, tie_word_embeddings=False)
    model = transformers.GPT2LMHeadModel(config).requires_grad_(False)
    words = [
        token for token in range(1500) if (text := tokenizer.decode([token]))[0] == " " and text[1:].isalpha()
    ]
    model.transformer.ln_f.weight[0], model.transformer.ln_f.bias[0] = 0, 1
    model.lm_head.weight *= 10
    model.lm_head.weight[words, 0] = 20
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return str(folder)


@pytest.fixture(scope="session")
def babbler(babbler_folder):
    return models.load(babbler_folder)
