"""New keys, each with as large a secret as its engine can take."""

import random
import secrets
from typing import Any

from wmcore.errors import WmlensError
from wmcore.formats import publicly_detectable
from wmcore.keys.key import Key, checked

_DEFAULTS: dict[str, dict[str, Any]] = {
    "transformers-synthid": {"ngram_len": 5},
    "markllm": {"algorithm_name": "SynthID"},
}
# Placeholders for the secrets that have no default, so that the other parameters can be checked first.
_REQUIRED: dict[str, dict[str, Any]] = {
    "transformers-synthid": {"keys": [0]},
    "kuditipudi": {"seed": 0},
    "vllm": {"key": 0},
    "tensorrt-llm": {"key": 0},
    publicly_detectable.NAME: {"public_key": "0" * 64},
}


def new_key(
    name: str, format: str, tokenizer: str, params: dict[str, Any], source: random.Random | None = None
) -> Key:
    """Give a `source` only for a throwaway key that must be repeatable."""
    source = source or secrets.SystemRandom()
    params = _DEFAULTS.get(format, {}) | params
    sglang = {"keys": [0]} if params.get("algorithm") == "synthid" else {"key": "0"}
    settings = checked(format, (sglang if format == "sglang" else _REQUIRED.get(format, {})) | params)
    field = settings.secret_fields[0]
    if field in params:
        raise WmlensError(f"{field} is the secret, which a new key makes itself", "Leave it out.")
    if field == "keys":
        secret: Any = source.sample(range(2**31), 30)
    elif format == "sglang":
        secret = source.randbytes(8).hex()
    elif format == publicly_detectable.NAME:
        secret = source.randbytes(32).hex()
        params["public_key"] = publicly_detectable.public_half(secret)
    else:
        # Most engines multiply the key by a token id, and need the product to fit in 63 bits.
        secret = source.getrandbits(64 if format in ("vllm", "tensorrt-llm") else 43) | 1
    if format == "lm-watermarking" and params.get("seeding_scheme") != "simple_1":
        # The extended module takes a key only at the end of a free-form scheme.
        seeding = settings.seeding()  # type: ignore[attr-defined]
        field, secret = (
            "seeding_scheme",
            f"ff-{seeding.prf}_prf-{seeding.width}-{seeding.self_salted}-{secret}",
        )
    return Key(name, format, tokenizer, params | {field: secret})
