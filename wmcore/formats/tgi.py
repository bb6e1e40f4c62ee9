"""Hugging Face's Text Generation Inference."""

from wmcore.formats import models
from wmcore.formats.format import Fields, Format, PublishedKey
from wmcore.formats.green import KGW_KEY, LeftHash, OneSeed, ShuffledParams
from wmcore.formats.params import Bias, Params, Seed, Share
from wmcore.formats.scheme import Scheme


class Tgi(ShuffledParams):
    secret_fields = ("hash_key",)
    share_field = "gamma"

    gamma: Share = 0.5
    delta: Bias = 2.0
    hash_key: Seed = KGW_KEY

    def schemes(self) -> list[Scheme]:
        common = self.list_fields(self.gamma, self.delta)
        # A request that is not the longest in its batch reads padding as its previous token, so its seed is 0.
        # That list is the same under every key. Anyone can forge it, so it is no part of a secret one.
        keyed: list[Scheme] = [LeftHash(key=self.hash_key, **common)] if self.hash_key else []
        return [*keyed, OneSeed(key=0, **common)] if self.hash_key in TgiFormat.published_secrets else keyed


_SERVED = models.RESEARCH | {models.GEMMA_3, "Mistral Tekken"}


class TgiFormat(Format):
    name = "tgi"
    published_secrets = (0, KGW_KEY)
    # The default key tries the seed-0 list too. The first entry to hold a test is the one that is reported for it.
    published_keys = (
        PublishedKey("TGI seed-0 list", {"hash_key": 0}, _SERVED),
        PublishedKey("TGI default", {}, _SERVED),
    )

    def parse(self, params: Fields) -> Params:
        return Tgi.model_validate(params)
