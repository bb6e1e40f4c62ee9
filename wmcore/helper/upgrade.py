"""Running a helper of format 1, whose graph kept its logits to itself. Its files are left as they are."""

from pathlib import Path

import onnx


def graph_with_logits(path: Path) -> bytes:
    """The graph, cut off before its softmax. It still names its weights' file, which is not read here."""
    model = onnx.load(path, load_external_data=False)
    nodes = model.graph.node
    cut = next(place for place, node in enumerate(nodes) if node.op_type == "LogSoftmax")
    logits = nodes[cut].input[0]
    del nodes[cut:], model.graph.output[:]
    for node in nodes:
        if node.op_type == "QuantizeLinear":
            node.domain = "com.microsoft"  # As in format 2, for onnxruntime 1.23.
    model.graph.output.append(onnx.helper.make_tensor_value_info(logits, onnx.TensorProto.FLOAT, None))
    return bytes(model.SerializeToString())
