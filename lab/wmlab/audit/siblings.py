"""Throwaway keys of the same kind as the audited one."""

import random
from dataclasses import replace

from wmcore.formats.lm_watermarking import LmWatermarking
from wmcore.formats.scheme import Scheme
from wmcore.keys.generating import new_key
from wmcore.keys.key import Key
from wmcore.laws.green_list import GreenList
from wmcore.marking.rules import scheme_of


def sibling(key: Key, number: int) -> Key:
    """The same settings with another secret, which depends on `number` alone."""
    settings = key.settings
    secret = set(settings.secret_fields) - {"initial_seed"}
    params = {name: value for name, value in key.params.items() if name not in secret}
    if isinstance(settings, LmWatermarking):
        scheme = scheme_of(key, 0)
        assert isinstance(scheme, Scheme) and isinstance(scheme.law, GreenList)
        seeding = settings.seeding()
        params |= {"seeding_scheme": f"ff-{seeding.prf}_prf-{seeding.width}-{seeding.self_salted}"}
        params["gamma"] = settings.gamma or round(scheme.law.share, 2)
    if key.format == "sglang":
        params["algorithm"] = settings.model_dump()["algorithm"]
    if key.format == "kuditipudi" and "seed" not in key.params:
        params["method"] = "gumbel"
    source = random.Random(number)
    made = new_key(f"{key.name[:100]}, sibling {number}", key.format, key.tokenizer, params, source)
    if "keys" not in made.params:
        return made
    return replace(made, params=made.params | {"keys": source.sample(range(2**31), len(settings.secrets()))})
