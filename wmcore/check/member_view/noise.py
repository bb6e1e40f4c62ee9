"""Gaussian noise that is a keyed function of the question, so that asking again draws the same."""

import hmac
import json
import math
from statistics import NormalDist

from wmcore.evidence.budget import LOG_NOISE_PRICE, NOISE_SIGMA


class Noise:
    def __init__(self, secret: bytes, *question: str) -> None:
        """`secret` must owe nothing to any watermark key: the promise needs noise that is independent of it."""
        self._seed = hmac.digest(secret, json.dumps(question).encode(), "sha256")

    def uniform(self, *name: object) -> float:
        """Between 0 and 1, and independent for each name."""
        bits = int.from_bytes(hmac.digest(self._seed, repr(name).encode(), "sha256")) >> 204
        return (bits + 0.5) / 2**52

    def normal(self, *name: object) -> float:
        return NormalDist().inv_cdf(self.uniform(*name))

    @property
    def leeway(self) -> float:
        """The factor by which this question's threshold on p is moved. Its mean over questions is 1."""
        return math.exp(NOISE_SIGMA * self.normal("threshold") - LOG_NOISE_PRICE)
