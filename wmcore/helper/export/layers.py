"""The steps that a language model is made of. `Original` computes them, and `Graph` writes them down."""

from dataclasses import dataclass
from typing import Protocol, TypeVar

from wmcore.arrays import Array

Value = TypeVar("Value")


@dataclass(frozen=True)
class Linear:
    name: str
    weight: Array
    """Shape (inputs, outputs)."""
    bias: Array | None = None


@dataclass(frozen=True)
class Norm:
    """A layer norm if it has a bias, and otherwise a root-mean-square norm."""

    weight: Array
    epsilon: float
    bias: Array | None = None


class Layers(Protocol[Value]):
    def embed(self, tokens: Array, places: Array | None = None) -> Value:
        """Each token's row of the first table, plus its place's row of the second."""

    def linears(self, x: Value, *layers: Linear, norm: Norm | None = None) -> list[Value]:
        """Layers that share the input `x`, after `norm`."""

    def rotate(self, x: Value, heads: int, angles: Array, norm: Norm | None) -> Value:
        """The rotary embedding, after `norm` on each head. `angles` has a row for each place."""

    def keep_start(self, y: Value, layer: Linear) -> Value:
        """Every token attends heavily to the start token, so what `layer` gave for it must stay exact."""

    def attend(self, query: Value, key: Value, value: Value, heads: int, key_heads: int) -> Value:
        """Causal attention."""

    def gate(self, gate: Value, x: Value) -> Value:
        """SiLU(gate) × x."""

    def gelu(self, x: Value) -> Value: ...

    def add(self, x: Value, y: Value) -> Value: ...

    def logits(self, x: Value, head: Linear, norm: Norm) -> Value: ...
