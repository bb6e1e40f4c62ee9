"""Meta's TextSeal: Gumbel-max with one key or two."""

from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from wmcore.arrays import Array, Hashes, Ints
from wmcore.formats import models
from wmcore.formats.format import Fields, Format, PublishedKey, Sibling
from wmcore.formats.params import Chance, Params, Signed, Unused
from wmcore.formats.scheme import GumbelScheme, Scheme, wrapped

_MULTIPLIERS = 10_000_000 + np.array([19, 247, 439, 643, 747, 867, 993, 1213, 1357, 1501])


@dataclass(frozen=True, repr=False, kw_only=True)
class TextSealScheme(GumbelScheme):
    keys: tuple[int, ...]

    def coins(self, windows: Ints) -> Hashes:
        """The hash sees only a weighted sum of the window, which different windows can share."""
        return np.asarray(windows @ np.append(_MULTIPLIERS[: self.context], 100000007), np.uint64)

    def pivots(self, windows: Ints) -> Array:
        keys = np.array([wrapped(500001713 * key) for key in self.keys])
        mixed = (self.coins(windows).astype(np.int64)[:, None] + keys) * (15485863 * 40499)
        return np.asarray(((mixed ^ mixed >> 13) % 8191).astype(np.float32) / np.float32(8191), np.float64)


class TextSeal(Params):
    secret_fields = ("secret_key", "secret_key_b")
    context_field = "ngram"

    watermark_type: Literal["gumbelmax", "openai", "textseal"] = "gumbelmax"
    secret_key: Signed = 42
    secret_key_b: Signed = -1
    ngram: Annotated[int, Field(ge=1, le=10)] = 1
    mixing_alpha: Chance = 0.5
    """The chance that a token uses the first key."""
    gumbel_val: Chance | None = None
    """The same, in an early revision."""

    scoring_method: Unused = None
    method: Unused = None
    gamma: Unused = None
    delta: Unused = None
    alpha: Unused = None
    depth: Unused = None
    after_topp: Unused = None
    k_morphmark: Unused = None
    p_0: Unused = None
    chunk_size: Unused = None
    num_drafts: Unused = None
    base_watermark: Unused = None
    attenuation: Unused = None
    attenuation_weight: Unused = None
    backprop_on_nonzero: Unused = None

    def secrets(self) -> list[int]:
        return [self.secret_key, max(self.secret_key_b, 0)]

    def schemes(self) -> list[Scheme]:
        second = self.secret_key_b if self.secret_key_b >= 0 else self.secret_key + 12345
        if self.watermark_type != "textseal" or second == self.secret_key:
            return [TextSealScheme(keys=(self.secret_key,), context=self.ngram)]
        first = self.mixing_alpha if self.gumbel_val is None else self.gumbel_val
        return [
            TextSealScheme(keys=(self.secret_key, second), chances=(first, 1 - first), context=self.ngram)
        ]


class TextSealFormat(Format):
    name = "textseal"
    sections = ("watermark",)
    published_secrets = (42,)
    published_keys = (
        PublishedKey("TextSeal default", {}, models.RESEARCH | {models.GEMMA_3, "Qwen3.5", "Llama 4"}),
        PublishedKey("TextSeal dual default", {"watermark_type": "textseal"}, models.RESEARCH),
    )

    def parse(self, params: Fields) -> Params:
        return TextSeal.model_validate(params)

    def siblings(self, settings: Params) -> list[Sibling]:
        return [Sibling(self.name, {"watermark_type": kind}) for kind in ("gumbelmax", "textseal")]
