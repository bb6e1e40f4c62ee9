"""New keys, each with as large a secret as its engine can take."""

import random
import secrets
from typing import Any

from wmcore.errors import WmlensError
from wmcore.keys.key import Key, checked, format_named

DEFAULT_FORMAT = "vllm"
"""Gumbel-max with one key leaves the most evidence in a chat answer (bench/default_key.py)."""


def new_key(
    name: str, format: str, tokenizer: str, params: dict[str, Any], source: random.Random | None = None
) -> Key:
    """An empty `format` is the default kind. Give a `source` only for a throwaway key that must be repeatable."""
    format = format or DEFAULT_FORMAT
    engine = format_named(format)
    params = {**engine.new_defaults, **params}
    settings = checked(format, engine.stand_in_secret(params) | params)
    if (field := settings.secret_fields[0]) in params:
        raise WmlensError(f"{field} is the secret, which a new key makes itself", "Leave it out.")
    secret = engine.fresh_secret(settings, source or secrets.SystemRandom())
    return Key(name, format, tokenizer, params | secret)
