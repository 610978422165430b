"""The encoder's layers as an int8 ONNX Runtime graph for one post.

Writing the graph from the weights takes a fraction of a second, so there is no converted copy to keep or repair.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

from engine.encoder.weights import DEPTH, EPSILON, HEADS, LAYERS, WIDTH, Weights

FUSED = "com.microsoft"
# Seven bits: without VNNI, x86 adds pairs of products in 16 bits, which eight-bit weights overflow.
WEIGHT_RANGE = 63


def build_graph(weights: Weights) -> bytes:
    """A model from `embedded` (1 x tokens x WIDTH) to `states` (1 x tokens x WIDTH for each of LAYERS)."""
    graph = _Graph(weights)
    states = [graph.norm("embedded", "embeddings")]
    for layer in range(DEPTH):
        states.append(graph.layer(states[-1], f"encoder.layer.{layer}"))
    graph.nodes.append(helper.make_node("Concat", [states[layer] for layer in LAYERS], ["states"], axis=2))
    ends = [
        [helper.make_tensor_value_info(name, TensorProto.FLOAT, [1, "tokens", width])]
        for name, width in (("embedded", WIDTH), ("states", WIDTH * len(LAYERS)))
    ]
    model = helper.make_model(
        helper.make_graph(graph.nodes, "encoder", *ends, graph.constants),
        opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid(FUSED, 1)],
        ir_version=8,
    )
    return model.SerializeToString()


class _Graph:
    """Nodes and constants so far. Each method returns the name of the value that it adds."""

    def __init__(self, weights: Weights) -> None:
        self.weights = weights
        self.nodes: list[Any] = []
        self.constants: list[Any] = []

    def add(self, operator: str, *inputs: str, **attributes: Any) -> str:
        output = f"value{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, inputs, [output], **attributes))
        return output

    def constant(self, array: NDArray[Any]) -> str:
        name = f"constant{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(array, name))
        return name

    def norm(self, value: str, block: str) -> str:
        terms = [self.constant(self.weights[f"{block}.LayerNorm.{part}"]) for part in ("weight", "bias")]
        return self.add("LayerNormalization", value, *terms, epsilon=EPSILON)

    def dense(self, value: str, block: str) -> str:
        weight = self.weights[f"{block}.weight"]
        scale = np.abs(weight).max(axis=1) / WEIGHT_RANGE
        rounded = np.rint(weight / scale[:, None]).astype(np.int8).T
        bias = self.constant(self.weights[f"{block}.bias"])
        return self.add(
            "DynamicQuantizeMatMul", value, self.constant(rounded), self.constant(scale), "", bias, domain=FUSED
        )

    def residual(self, value: str, skipped: str, block: str) -> str:
        # Two operators, because the fused SkipLayerNormalization takes three times as long.
        return self.norm(self.add("Add", self.dense(value, f"{block}.dense"), skipped), block)

    def layer(self, state: str, layer: str) -> str:
        views = [self.dense(state, f"{layer}.attention.self.{part}") for part in ("query", "key", "value")]
        attended = self.add("MultiHeadAttention", *views, num_heads=HEADS, domain=FUSED)
        state = self.residual(attended, state, f"{layer}.attention.output")
        widened = self.add("Gelu", self.dense(state, f"{layer}.intermediate.dense"), domain=FUSED)
        return self.residual(widened, state, f"{layer}.output")
