"""A small builder of ONNX graphs, with the layers that transformers are made of."""

import io
from collections.abc import Mapping, Sequence
from typing import Any, Literal

import lazy_loader
import numpy as np

onnx = lazy_loader.load("onnx")

# int8 and uint8 hold the same 8-bit weights; which of them a CPU multiplies exactly differs.
Precision = Literal["fp32", "int8", "uint8"]

_FUSED = "com.microsoft"
_GELU_MINIMUM = 0.2  # A GELU never falls further below zero than this.


class Graph:
    """Collects nodes and weights. Each method adds a layer and returns the name of its output."""

    def __init__(self, precision: Precision = "fp32") -> None:
        self.precision = precision
        self._nodes: list[Any] = []
        self._weight_count = 0
        self._file = io.BytesIO()
        self._inputs: list[Any] = []

    def input(self, name: str, dtype: type, shape: Sequence[int | str]) -> str:
        kind = onnx.helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
        self._inputs.append(onnx.helper.make_tensor_value_info(name, kind, shape))
        return name

    def constant(self, value: Any) -> str:
        array = np.asarray(value)
        if array.dtype.kind == "f":
            array = array.astype(np.float32)
        name = f"weight{self._weight_count}"
        self._weight_count += 1
        # Protobuf merges messages that follow each other. So each weight is written at once, and
        # the memory never holds several copies of a whole network.
        part = onnx.ModelProto()
        part.graph.initializer.append(onnx.numpy_helper.from_array(array, name))
        self._file.write(part.SerializeToString())
        return name

    def op(self, kind: str, *inputs: Any, domain: str = "", **attributes: Any) -> str:
        """Add any operator. An input that is not the name of a value becomes a constant."""
        names = [value if isinstance(value, str) else self.constant(value) for value in inputs]
        output = f"{kind}{len(self._nodes)}"
        self._nodes.append(
            onnx.helper.make_node(kind, names, [output], domain=domain, **attributes)
        )
        return output

    def linear(self, x: str, weight: np.ndarray, bias: np.ndarray, *, exact: bool = False) -> str:
        """`x @ weight.T + bias`, in the graph's precision unless `exact`."""
        if exact or self.precision == "fp32":
            return self.op("Add", self.op("MatMul", x, weight.T), bias)
        scale = np.maximum(np.abs(weight).max(axis=1), 1e-12) / 127
        zero_point = 128 if self.precision == "uint8" else 0
        quantised = (np.rint(weight.T / scale) + zero_point).astype(self.precision)
        zero_points = np.full(len(scale), zero_point, self.precision)
        return self.op(
            "DynamicQuantizeMatMul", x, quantised, scale, zero_points, bias, domain=_FUSED
        )

    def per_token_linear(
        self, x: str, weight: np.ndarray, bias: np.ndarray, *, exact: bool = False
    ) -> str:
        """`linear` with per-token quantisation, since after a GELU a few tokens are huge."""
        if exact or self.precision == "fp32":
            return self.linear(x, weight, bias, exact=True)
        peak = self.op("Max", self.op("ReduceMax", x, [-1]), _GELU_MINIMUM)
        product = self.linear(self.op("Div", x, peak), weight, np.zeros_like(bias))
        return self.op("Add", self.op("Mul", product, peak), bias)

    def layer_norm(self, x: str, weight: np.ndarray, bias: np.ndarray, epsilon: float) -> str:
        return self.op("LayerNormalization", x, weight, bias, axis=-1, epsilon=epsilon)

    def attention(self, query: str, key: str, value: str, heads: int) -> str:
        return self.op("MultiHeadAttention", query, key, value, domain=_FUSED, num_heads=heads)

    def gelu(self, x: str, *, tanh: bool) -> str:
        return self.op("FastGelu" if tanh else "Gelu", x, domain=_FUSED)

    def serialise(self, outputs: Mapping[str, str]) -> bytes:
        """The finished model. `outputs` maps each public name to a value."""
        ends = [
            onnx.helper.make_node("Identity", [value], [name]) for name, value in outputs.items()
        ]
        declared = [
            onnx.helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, None)
            for name in outputs
        ]
        graph = onnx.helper.make_graph(self._nodes + ends, "logocli", self._inputs, declared)
        opsets = [onnx.helper.make_opsetid("", 18), onnx.helper.make_opsetid(_FUSED, 1)]
        model = onnx.helper.make_model(graph, opset_imports=opsets, ir_version=9)
        self._file.write(model.SerializeToString())
        return self._file.getvalue()
