"""The model as it was published, run in float32, to calibrate the export and to judge it."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from wmcore.arrays import Array
from wmcore.helper.export.layers import Linear, Norm

TINY = 1e-8


@dataclass(frozen=True)
class Seen:
    """What a linear layer met on the calibration text, start token aside. Each has a value for each channel."""

    centre: Array
    """Zero if the layer has no bias, which could make up for taking it away at no cost."""
    size: Array
    """The usual distance from the centre, as a share of the token's greatest."""
    at_start: Array
    """The layer's output for the start token."""


class Original:
    """A value has a row for each token of `texts`, one text after the other.

    The first `calibrating` texts are watched. `tick` is called once in each layer.
    """

    def __init__(self, texts: list[list[int]], calibrating: int, tick: Callable[[], None]) -> None:
        self.seen: dict[str, Seen] = {}
        self._tick = tick
        self._ids = np.concatenate(texts)
        self._places = np.concatenate([np.arange(len(text)) for text in texts])
        self._watched = np.flatnonzero(self._places[: sum(map(len, texts[:calibrating]))])

    def by_text(self, x: Array) -> list[Array]:
        return np.split(x, np.flatnonzero(self._places == 0)[1:])

    def embed(self, tokens: Array, places: Array | None = None) -> Array:
        return np.asarray(tokens[self._ids] + (0 if places is None else places[self._places]))

    def linears(self, x: Array, *layers: Linear, norm: Norm | None = None) -> list[Array]:
        x = _normed(x, norm)
        outputs = [x @ layer.weight + (0 if layer.bias is None else layer.bias) for layer in layers]
        if len(self._watched):
            centre = np.median(x[self._watched], axis=0) * (layers[0].bias is not None)
            distances = np.abs(x[self._watched] - centre)
            size = np.sqrt(np.square(distances / (distances.max(axis=1, keepdims=True) + TINY)).mean(axis=0))
            for layer, y in zip(layers, outputs, strict=True):
                self.seen[layer.name] = Seen(centre, size, y[0].copy())
        return outputs

    def rotate(self, x: Array, heads: int, angles: Array, norm: Norm | None) -> Array:
        first, second = np.split(_normed(x.reshape(len(x), heads, -1), norm), 2, axis=-1)
        cos, sin = (turn(angles[self._places, None]).astype(np.float32) for turn in (np.cos, np.sin))
        return np.concatenate([first * cos - second * sin, second * cos + first * sin], -1).reshape(x.shape)

    def keep_start(self, y: Array, layer: Linear) -> Array:
        return y

    def attend(self, query: Array, key: Array, value: Array, heads: int, key_heads: int) -> Array:
        self._tick()
        mixed = []
        for text in zip(*map(self.by_text, (query, key, value)), strict=True):
            length, width = len(text[0]), query.shape[1] // heads
            q, k, v = (x.reshape(length, key_heads, -1, width).transpose(1, 2, 0, 3) for x in text)
            scores = np.where(np.tri(length, dtype=bool), q @ k.swapaxes(-1, -2) * width**-0.5, -np.inf)
            weights = np.exp(scores - scores.max(axis=-1, keepdims=True))
            means = weights @ v / weights.sum(axis=-1, keepdims=True)
            mixed.append(means.transpose(2, 0, 1, 3).reshape(length, -1))
        return np.concatenate(mixed)

    def gate(self, gate: Array, x: Array) -> Array:
        return np.asarray(gate * (1 + np.tanh(gate / 2)) / 2 * x)

    def gelu(self, x: Array) -> Array:
        return np.asarray(x * (1 + np.tanh((2 / np.pi) ** 0.5 * (x + 0.044715 * x * x * x))) / 2)

    def add(self, x: Array, y: Array) -> Array:
        return np.asarray(x + y)

    def logits(self, x: Array, head: Linear, norm: Norm) -> Array:
        # The graph gives the head a bias, so its input is centred.
        return self.linears(x, Linear(head.name, head.weight, np.zeros(1, np.float32)), norm=norm)[0]


def _normed(x: Array, norm: Norm | None) -> Array:
    if norm is None:
        return x
    if norm.bias is not None:
        x = x - x.mean(axis=-1, keepdims=True)
    x = x / np.sqrt(np.square(x).mean(axis=-1, keepdims=True) + norm.epsilon) * norm.weight
    return np.asarray(x if norm.bias is None else x + norm.bias)
