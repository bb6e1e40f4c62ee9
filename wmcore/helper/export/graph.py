"""Writing an ONNX graph node by node, with every linear layer in 8-bit integers."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from wmcore.arrays import Array
from wmcore.helper.export.layers import Linear, Norm
from wmcore.helper.export.original import TINY, Seen
from wmcore.helper.manifest import BLOCK, WEIGHTS

_WEIGHT_RANGE = 64
"""Without VNNI, x86 adds pairs of byte products in 16 bits: 2 × 255 × 64 is the most that cannot saturate."""
_STEP, _ZERO = np.array(1 / 127, np.float32), np.array(128, np.uint8)
"""An input between −1 and 1 becomes a byte with this step and this zero."""
_FIRST, _LAST = np.array([0]), np.array([-1])
_OUTPUTS = ("scores", "scales", "offsets")
_INLINE_BYTES = 1024
_ALIGNMENT = 64


class Graph:
    """A value is the name of a tensor of shape (1, tokens, channels). An array in its place becomes a constant.

    Large constants go to `weights` at once. `tick` is called once in each layer.
    """

    def __init__(
        self, weights: BinaryIO, seen: dict[str, Seen], start: int, tick: Callable[[], None]
    ) -> None:
        self._weights, self._seen, self._tick = weights, seen, tick
        self._nodes: list[Any] = []
        self._constants: list[Any] = []
        self._turns: list[str] = []
        before = self._op("Concat", np.array([start]), self._op("Slice", "ids", _FIRST, _LAST), axis=0)
        length = self._op("Shape", "ids")
        places = self._op("Slice", np.arange(BLOCK), _FIRST, length)
        self._ids, self._places = (self._op("Unsqueeze", value, _FIRST) for value in (before, places))
        self._zeros = self._op("Expand", _ZERO, length)

    def embed(self, tokens: Array, places: Array | None = None) -> str:
        """The table is kept in bytes, with a scale for each column and each row."""
        columns = np.abs(tokens).mean(axis=0) + TINY
        tokens = tokens / columns
        rows = np.abs(tokens).max(axis=1, keepdims=True) / 127 + TINY
        x = self._op("Gather", np.rint(tokens / rows).astype(np.int8), self._ids)
        x = self._op("Mul", self._op("Cast", x, to=TensorProto.FLOAT), self._op("Gather", rows, self._ids))
        x = self._op("Mul", x, columns)
        return x if places is None else self.add(x, self._op("Gather", places, self._places))

    def linears(self, x: str, *layers: Linear, norm: Norm | None = None) -> list[str]:
        products, step = self._products(x, layers, norm)
        outputs = []
        for layer, product in zip(layers, products, strict=True):
            y, centre = self._op("Mul", product, step), self._seen[layer.name].centre
            outputs.append(
                y if layer.bias is None else self._op("Add", y, layer.bias + centre @ layer.weight)
            )
        return outputs

    def rotate(self, x: str, heads: int, angles: Array, norm: Norm | None) -> str:
        if norm:
            x = self._normed(self._op("Reshape", x, np.array([0, 0, heads, -1])), norm)
            x = self._op("Reshape", x, np.array([0, 0, -1]))
        self._turns = self._turns or [
            self._constant(turn(angles).astype(np.float32)) for turn in (np.cos, np.sin)
        ]
        return self._op("RotaryEmbedding", x, *self._turns, self._places, num_heads=heads)

    def keep_start(self, y: str, layer: Linear) -> str:
        rest = self._op("Slice", y, np.array([1]), np.array([BLOCK]), np.array([1]))
        return self._op("Concat", self._seen[layer.name].at_start[None, None], rest, axis=1)

    def attend(self, query: str, key: str, value: str, heads: int, key_heads: int) -> str:
        self._tick()
        return self._op(
            "Attention", query, key, value, is_causal=1, q_num_heads=heads, kv_num_heads=key_heads
        )

    def gate(self, gate: str, x: str) -> str:
        return self._op("Mul", self._op("QuickGelu", gate, alpha=1.0, domain="com.microsoft"), x)

    def gelu(self, x: str) -> str:
        return self._op("Gelu", x, approximate="tanh")

    def add(self, x: str, y: str) -> str:
        return self._op("Add", x, y)

    def logits(self, x: str, head: Linear, norm: Norm) -> str:
        """Logits are by far the largest value. Their last two steps are left to `summarise`, which saves two copies."""
        # What all logits share cancels in the softmax, and would only use up the weights' range.
        head = Linear(head.name, head.weight - head.weight.mean(axis=1, keepdims=True))
        _, step = self._products(x, (head,), norm)
        self._nodes[-1].output[0] = _OUTPUTS[0]
        rest: list[str | Array] = [step, self._seen[head.name].centre @ head.weight]
        for name, value in zip(_OUTPUTS[1:], rest, strict=True):
            self._op("Reshape", value, _LAST)
            self._nodes[-1].output[0] = name
        return _OUTPUTS[0]

    def save(self, path: Path) -> None:
        graph = helper.make_graph(
            self._nodes,
            "helper",
            [helper.make_tensor_value_info("ids", TensorProto.INT64, ["tokens"])],
            [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in _OUTPUTS],
            self._constants,
        )
        opsets = [helper.make_opsetid("", 23), helper.make_opsetid("com.microsoft", 1)]
        onnx.save_model(helper.make_model(graph, opset_imports=opsets, ir_version=11), path)

    def _products(self, x: str, layers: tuple[Linear, ...], norm: Norm | None) -> tuple[list[str], str]:
        """The input is quantised once, with a step for each token, by which the products must be multiplied."""
        x, balance = self._balanced(x, layers, norm)
        peak = self._op("ReduceMax", self._op("Abs", x), _LAST)
        step = self._op("Mul", self._op("Add", peak, np.array(TINY, np.float32)), _STEP)
        # onnxruntime 1.23, the last for Intel Macs, cannot run the standard operator of this name.
        steps = self._op("Reshape", step, _LAST)
        x = self._op("QuantizeLinear", x, steps, self._zeros, axis=1, domain="com.microsoft")

        def product(layer: Linear) -> str:
            weight = layer.weight * balance[:, None]
            scales = np.abs(weight).max(axis=0) / _WEIGHT_RANGE + TINY
            weight, one = np.rint(weight / scales).astype(np.int8), np.array(1, np.float32)
            return self._op("MatMulIntegerToFloat", x, weight, one, scales, _ZERO, domain="com.microsoft")

        return [product(layer) for layer in layers], step

    def _balanced(self, x: str, layers: tuple[Linear, ...], norm: Norm | None) -> tuple[str, Array]:
        """The input after `norm`, centred, and divided by a balance for each channel that the weights must undo.

        A few channels are hundreds of times larger than the rest, which one scale would round to nothing.
        """
        seen = self._seen[layers[0].name]
        weight_size = np.sqrt(sum(np.square(layer.weight).sum(axis=1) for layer in layers))
        balance = np.sqrt((seen.size + 0.1 * np.median(seen.size) + TINY) / (weight_size + TINY))
        if norm:
            bias = None if norm.bias is None else norm.bias / balance
            x = self._normed(x, Norm(norm.weight / balance, norm.epsilon, bias))
        else:
            x = self._op("Mul", x, 1 / balance)
        return self._op("Sub", x, seen.centre / balance) if seen.centre.any() else x, balance

    def _normed(self, x: str, norm: Norm) -> str:
        if norm.bias is None:
            return self._op("RMSNormalization", x, norm.weight, epsilon=norm.epsilon)
        return self._op("LayerNormalization", x, norm.weight, norm.bias, epsilon=norm.epsilon)

    def _op(self, kind: str, *inputs: str | Array, **attributes: Any) -> str:
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        self._nodes.append(helper.make_node(kind, names, [f"v{len(self._nodes)}"], **attributes))
        return str(self._nodes[-1].output[0])

    def _constant(self, value: Array) -> str:
        inline = value.nbytes < _INLINE_BYTES
        tensor = numpy_helper.from_array(value if inline else value[:0], f"c{len(self._constants)}")
        if not inline:
            self._weights.write(bytes(-self._weights.tell() % _ALIGNMENT))
            onnx.external_data_helper.set_external_data(tensor, WEIGHTS, self._weights.tell(), value.nbytes)
            tensor.ClearField("raw_data")
            tensor.dims[0] = len(value)
            self._weights.write(value.tobytes())
        self._constants.append(tensor)
        return str(tensor.name)
