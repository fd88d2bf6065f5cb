"""Makes a quantised ONNX model from a BERT that is published only as safetensors."""

import json
import os
import sys
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from safetensors import safe_open

_ROWS_AT_ONCE = 8_192  # A large vocabulary is most of the model, and need never be in memory as floats.
_GRAPH = """
<ir_version: 9, opset_import: ["" : 20]>
bert (int64[1, tokens] input_ids) => (float[1, tokens, width] {last})
<int64 zero = {{0}}, int64 one = {{1}}, uint8 middle = {{128}}, float sharpness = {{{sharpness}}},
 int64[4] by_head = {{1, 0, {heads}, -1}}, int64[3] whole = {{1, 0, -1}}>
{{
    count = Size(input_ids)
    places = Range(zero, count, one)
    rows = Gather(words, input_ids)
    steps = Gather(words_step, input_ids)
    figures = Cast<to = 1>(rows)
    meanings = Mul(figures, steps)
    placed = Gather(positions, places)
    embedded = Add(meanings, placed)
    x0 = LayerNormalization<epsilon = {epsilon}>(embedded, x0_weight, x0_bias)
    {layers}
}}
"""
_LAYER = """
    q{n}_heads = Reshape(q{n}, by_head)
    k{n}_heads = Reshape(k{n}, by_head)
    v{n}_heads = Reshape(v{n}, by_head)
    q{n}_turned = Transpose<perm = [0, 2, 1, 3]>(q{n}_heads)
    k{n}_turned = Transpose<perm = [0, 2, 3, 1]>(k{n}_heads)
    v{n}_turned = Transpose<perm = [0, 2, 1, 3]>(v{n}_heads)
    likeness{n} = MatMul(q{n}_turned, k{n}_turned)
    scaled{n} = Mul(likeness{n}, sharpness)
    attention{n} = Softmax(scaled{n})
    gathered{n} = MatMul(attention{n}, v{n}_turned)
    gathered{n}_turned = Transpose<perm = [0, 2, 1, 3]>(gathered{n})
    context{n} = Reshape(gathered{n}_turned, whole)
    {mixed}
    first_sum{n} = Add(x{before}, mixed{n})
    h{n} = LayerNormalization<epsilon = {epsilon}>(first_sum{n}, h{n}_weight, h{n}_bias)
    {widened}
    active{n} = Gelu(widened{n})
    {narrowed}
    second_sum{n} = Add(h{n}, narrowed{n})
    x{n} = LayerNormalization<epsilon = {epsilon}>(second_sum{n}, x{n}_weight, x{n}_bias)
"""
_DENSE = """
    {out}_bytes, {out}_scale, {out}_offset = DynamicQuantizeLinear({of})
    {out}_whole = MatMulInteger({out}_bytes, {out}_weight, {out}_offset, middle)
    {out}_figures = Cast<to = 1>({out}_whole)
    {out}_steps = Mul({out}_scale, {out}_step)
    {out}_product = Mul({out}_figures, {out}_steps)
    {out} = Add({out}_product, {out}_bias)
"""


def convert(weights: Path, config_file: Path, target: Path) -> None:
    config = json.loads(config_file.read_text(encoding="utf-8"))
    if (config.get("model_type"), config.get("hidden_act")) != ("bert", "gelu"):
        sys.exit("it is no BERT. Choose a model that has an ONNX file.")
    with safe_open(weights, "np") as file:
        graph = _Graph(file, config["layer_norm_eps"])
        heads, depth = config["num_attention_heads"], config["num_hidden_layers"]
        text = _GRAPH.format(
            layers="".join(map(graph.layer, range(1, depth + 1))),
            last=f"x{depth}",
            heads=heads,
            sharpness=(config["hidden_size"] / heads) ** -0.5,
            epsilon=config["layer_norm_eps"],
        )
        graph.embeddings()
    model = onnx.parser.parse_model(text)
    while graph.arrays:
        name, array = graph.arrays.popitem()
        model.graph.initializer.append(onnx.numpy_helper.from_array(array, name))
    onnx.save(model, draft := target.with_suffix(f".{os.getpid()}"), "protobuf")
    draft.replace(target)


class _Graph:
    """Writes each part of the model in ONNX's text syntax, and collects its weights in `arrays`."""

    def __init__(self, file: Any, epsilon: float) -> None:
        self._file, self._epsilon = file, epsilon
        self._prefix = "bert." * ("bert.embeddings.LayerNorm.bias" in file.keys())  # noqa: SIM118 - it is no dict
        self.arrays: dict[str, NDArray[np.generic]] = {}

    def embeddings(self) -> None:
        table = self._file.get_slice(f"{self._prefix}embeddings.word_embeddings.weight")
        size = table.get_shape()[0]
        blocks = [_quantised(table[at : min(at + _ROWS_AT_ONCE, size)]) for at in range(0, size, _ROWS_AT_ONCE)]
        self.arrays["words"], self.arrays["words_step"] = map(np.vstack, zip(*blocks, strict=True))
        first_segment = self._read("embeddings.token_type_embeddings.weight")[0]
        self.arrays["positions"] = self._read("embeddings.position_embeddings.weight") + first_segment
        self._norm("x0", "embeddings")

    def layer(self, n: int) -> str:
        source = f"encoder.layer.{n - 1}"
        self._norm(f"h{n}", f"{source}.attention.output")
        self._norm(f"x{n}", f"{source}.output")
        parts = ("query", "key", "value")
        views = "".join(self._dense(f"{it[0]}{n}", f"x{n - 1}", f"{source}.attention.self.{it}") for it in parts)
        return views + _LAYER.format(
            n=n,
            before=n - 1,
            epsilon=self._epsilon,
            mixed=self._dense(f"mixed{n}", f"context{n}", f"{source}.attention.output.dense"),
            widened=self._dense(f"widened{n}", f"h{n}", f"{source}.intermediate.dense"),
            narrowed=self._dense(f"narrowed{n}", f"active{n}", f"{source}.output.dense"),
        )

    def _dense(self, out: str, of: str, source: str) -> str:
        rows, steps = _quantised(self._read(f"{source}.weight"))
        # The weights are stored unsigned, because signed products overflow on processors without VNNI.
        self.arrays[f"{out}_weight"] = (rows.T.astype(np.int16) + 128).astype(np.uint8, order="C")
        self.arrays[f"{out}_step"], self.arrays[f"{out}_bias"] = steps[:, 0], self._read(f"{source}.bias")
        return _DENSE.format(out=out, of=of)

    def _norm(self, out: str, source: str) -> None:
        self.arrays |= {f"{out}_{part}": self._read(f"{source}.LayerNorm.{part}") for part in ("weight", "bias")}

    def _read(self, name: str) -> NDArray[np.float32]:
        return np.asarray(self._file.get_tensor(self._prefix + name), dtype=np.float32)


def _quantised(rows: NDArray[np.float32]) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
    """Each row as signed bytes, and the scale that turns each row back into floats."""
    steps = np.maximum(np.abs(rows).max(axis=1, keepdims=True), 1e-9).astype(np.float32) / 127
    return np.round(rows / steps).astype(np.int8), steps


if __name__ == "__main__":
    convert(*map(Path, sys.argv[1:]))
