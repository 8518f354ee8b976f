"""A transformer as an OpenVINO graph, built straight from its published weights."""

import sys
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open

from snapfind.arrays import F32
from snapfind.embedding.layout import WIDTH
from snapfind.errors import StoredFormatError
from snapfind.parallel import CORES

# OpenVINO imports its model converter if it can, and that reports the import to Intel.
sys.modules["openvino.tools.ovc"] = None  # type: ignore[assignment]

import openvino  # noqa: E402
import openvino.opset15 as ops  # noqa: E402

__all__ = ["HEADS", "HEAD_WIDTH", "Network", "Node", "Tower", "ops", "standardized", "token_input"]

Node = Any
HEADS, LAYERS = 12, 12
HEAD_WIDTH = WIDTH // HEADS
# Activations are rounded to 8 bits in groups of this many. With one scale for a whole layer, its
# few huge activations would wipe out the rest. Larger groups are faster and less exact.
GROUP = 64


class Tower:
    """The weights under one prefix of a safetensors file, and the layers made of them."""

    def __init__(self, path: Path, prefix: str) -> None:
        self._path, self._prefix = path, prefix
        try:
            self._file = safe_open(path, "np", backend="pread")
        except SafetensorError as error:
            raise self._damaged(error) from error

    def __getitem__(self, name: str) -> F32:
        try:
            return np.asarray(self._file.get_tensor(f"{self._prefix}.{name}"), np.float32)
        except SafetensorError as error:
            raise self._damaged(error) from error

    def linear(self, x: Node, *names: str) -> Node:
        """The named layers side by side, with 8-bit weights."""
        weights = np.concatenate([self[f"{name}.weight"] for name in names])
        scales = np.abs(weights).max(axis=1, keepdims=True) / np.float32(127)
        weights /= scales
        stored = ops.constant(np.rint(weights, out=weights).astype(np.int8))
        # OpenVINO recognises this pattern, and multiplies in integers where the processor can.
        restored = ops.multiply(ops.convert(stored, "f32"), scales)
        biases = np.concatenate([self[f"{name}.bias"] for name in names])
        return ops.add(ops.matmul(x, restored, False, True), biases)

    def exact_linear(self, x: Node, name: str) -> Node:
        return ops.add(ops.matmul(x, self[f"{name}.weight"], False, True), self[f"{name}.bias"])

    def norm(self, x: Node, name: str) -> Node:
        return ops.add(ops.multiply(standardized(x), self[f"{name}.weight"]), self[f"{name}.bias"])

    def perceptron(self, x: Node, name: str) -> Node:
        return self.linear(ops.gelu(self.linear(x, f"{name}.fc1"), "TANH"), f"{name}.fc2")

    def encode(self, x: Node) -> list[Node]:
        """The (1, tokens, WIDTH) output of each layer."""
        outputs = []
        for number in range(LAYERS):
            layer = f"encoder.layers.{number}"
            x = ops.add(x, self._attention(self.norm(x, f"{layer}.layer_norm1"), layer))
            x = ops.add(x, self.perceptron(self.norm(x, f"{layer}.layer_norm2"), f"{layer}.mlp"))
            outputs.append(x)
        return outputs

    def _attention(self, x: Node, layer: str) -> Node:
        joined = self.linear(x, *(f"{layer}.self_attn.{part}_proj" for part in "qkv"))
        parts = [
            ops.transpose(ops.reshape(part, [1, -1, HEADS, HEAD_WIDTH], False), [0, 2, 1, 3])
            for part in ops.split(joined, 2, 3).outputs()
        ]
        mixed = ops.transpose(ops.scaled_dot_product_attention(*parts), [0, 2, 1, 3])
        return self.linear(ops.reshape(mixed, [1, -1, WIDTH], False), f"{layer}.self_attn.out_proj")

    def _damaged(self, error: Exception) -> StoredFormatError:
        return StoredFormatError(f"{self._path} is damaged, or of another model: {error}")


class Network:
    """A compiled graph. Calls from several threads take turns, and each uses every core."""

    def __init__(self, source: Node, outputs: Sequence[Node]) -> None:
        settings = {
            "INFERENCE_PRECISION_HINT": "f32",
            "DYNAMIC_QUANTIZATION_GROUP_SIZE": GROUP,
            "INFERENCE_NUM_THREADS": CORES,
            "ENABLE_CPU_PINNING": False,
        }
        model = openvino.Model(list(outputs), [source])
        self._request = openvino.compile_model(model, "CPU", settings).create_infer_request()
        self._turn = threading.Lock()

    def __call__(self, tokens: F32) -> tuple[F32, ...]:
        with self._turn:
            return tuple(self._request.infer(tokens[None]).to_tuple())


def token_input(count: int) -> Node:
    return ops.parameter([1, count, WIDTH], np.float32)


def standardized(x: Node) -> Node:
    return ops.mvn(x, np.array([-1]), True, 1e-6, "inside_sqrt")
