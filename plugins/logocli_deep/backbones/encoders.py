"""DINOv2 and SigLIP as ONNX graphs, built from the tensors that the hub publishes.

The image encoders take patches (batch, tokens, patch * patch * 3) of RGB values in 0..255 and
the position vectors (tokens, width) of their grid, so that one graph serves every picture size.
The first layer of each encoder stays in fp32: it alone causes most of the error of 8-bit weights.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from logocli_deep.backbones.graph import Graph, Precision

Tensors = Callable[[str], np.ndarray]
Config = Mapping[str, Any]
Affine = tuple[np.ndarray, np.ndarray]

_IMAGENET = np.array([0.485, 0.456, 0.406]), np.array([0.229, 0.224, 0.225])
_HALF = np.full(3, 0.5), np.full(3, 0.5)
# SigLIP's config.json leaves out whatever equals these defaults.
_SIGLIP_DEFAULTS = {"num_hidden_layers": 12, "num_attention_heads": 12, "layer_norm_eps": 1e-6}


@dataclass(frozen=True)
class _Block:
    """The weights of one pre-norm transformer layer."""

    norm1: Affine
    query: Affine
    key: Affine
    value: Affine
    output: Affine
    norm2: Affine
    fc1: Affine
    fc2: Affine


def dino_patches(tensors: Tensors, config: Config, precision: Precision) -> bytes:
    """Outputs `tokens`: patch tokens after a third, two thirds and all of the layers, joined."""
    graph = Graph(precision)
    states = _dino_states(graph, tensors, config)
    ones = np.ones(config["hidden_size"])
    taps = [states[max(len(states) * third // 3 - 1, 0)] for third in (1, 2, 3)]
    joined = graph.op("Concat", *(graph.layer_norm(x, ones, 0 * ones, 1e-6) for x in taps), axis=2)
    return graph.serialise({"tokens": graph.op("Slice", joined, [1], [2**31], [1])})


def dino_embedding(tensors: Tensors, config: Config, precision: Precision) -> bytes:
    """Outputs `embedding` (class token, then mean patch) and the `middle` layer's patches."""
    graph = Graph(precision)
    states = _dino_states(graph, tensors, config)
    last = graph.layer_norm(states[-1], *_affine(tensors, "layernorm"), config["layer_norm_eps"])
    class_token = graph.op("Gather", last, 0, axis=1)
    mean = graph.op("ReduceMean", graph.op("Slice", last, [1], [2**31], [1]), [1], keepdims=0)
    middle = graph.op("Slice", states[len(states) // 2], [1], [2**31], [1])
    return graph.serialise(
        {"embedding": graph.op("Concat", class_token, mean, axis=1), "middle": middle}
    )


def position_embeddings(tensors: Tensors, family: str) -> np.ndarray:
    """Return the image encoder's (patches, width) learned positions."""
    if family == "dinov2":
        return tensors("embeddings.position_embeddings")[0, 1:]
    return tensors("vision_model.embeddings.position_embedding.weight")


def siglip_embedding(tensors: Tensors, config: Config, precision: Precision) -> bytes:
    """Outputs `embedding`, the image encoder's pooled vector, and the `middle` layer's patches."""
    graph = Graph(precision)
    settings = _SIGLIP_DEFAULTS | config["vision_config"]
    epsilon = settings["layer_norm_eps"]
    x = _embed_patches(graph, _affine(tensors, "vision_model.embeddings.patch_embedding"), *_HALF)
    states = _siglip_states(graph, x, tensors, "vision_model", settings)
    x = graph.layer_norm(states[-1], *_affine(tensors, "vision_model.post_layernorm"), epsilon)

    head = "vision_model.head"
    weights = np.split(tensors(f"{head}.attention.in_proj_weight"), 3)
    biases = np.split(tensors(f"{head}.attention.in_proj_bias"), 3)
    query = _repeat_over_batch(graph, tensors(f"{head}.probe") @ weights[0].T + biases[0], x)
    key, value = (graph.linear(x, weights[i], biases[i]) for i in (1, 2))
    x = graph.attention(query, key, value, settings["num_attention_heads"])
    x = graph.linear(x, *_affine(tensors, f"{head}.attention.out_proj"), exact=True)
    y = graph.layer_norm(x, *_affine(tensors, f"{head}.layernorm"), epsilon)
    y = graph.gelu(graph.linear(y, *_affine(tensors, f"{head}.mlp.fc1"), exact=True), tanh=True)
    y = graph.linear(y, *_affine(tensors, f"{head}.mlp.fc2"), exact=True)
    pooled = graph.op("Squeeze", graph.op("Add", x, y), [1])
    return graph.serialise({"embedding": pooled, "middle": states[len(states) // 2]})


def siglip_text(tensors: Tensors, config: Config, precision: Precision) -> bytes:
    """Takes `ids` (batch, length), padded to the full length, and outputs `embedding`."""
    graph = Graph(precision)
    settings = _SIGLIP_DEFAULTS | config["text_config"]
    positions = tensors("text_model.embeddings.position_embedding.weight")
    ids = graph.input("ids", np.int64, ["batch", len(positions)])
    words = graph.op("Gather", tensors("text_model.embeddings.token_embedding.weight"), ids)
    x = graph.op("Add", words, positions)
    x = graph.op(
        "Gather", _siglip_states(graph, x, tensors, "text_model", settings)[-1], -1, axis=1
    )
    norm = _affine(tensors, "text_model.final_layer_norm")
    x = graph.layer_norm(x, *norm, settings["layer_norm_eps"])
    x = graph.linear(x, *_affine(tensors, "text_model.head"), exact=True)
    return graph.serialise({"embedding": x})


def _affine(tensors: Tensors, name: str) -> Affine:
    return tensors(f"{name}.weight"), tensors(f"{name}.bias")


def _embed_patches(graph: Graph, convolution: Affine, mean: np.ndarray, std: np.ndarray) -> str:
    """The first convolution as a matrix product, with the colour normalisation folded in."""
    kernel, bias = convolution
    kernel = kernel.transpose(0, 2, 3, 1) / std
    bias = bias - (kernel * mean).sum(axis=(1, 2, 3))
    weight = kernel.reshape(len(kernel), -1) / 255
    patches = graph.input("patches", np.float32, ["batch", "tokens", weight.shape[1]])
    positions = graph.input("positions", np.float32, ["tokens", len(weight)])
    return graph.op("Add", graph.linear(patches, weight, bias, exact=True), positions)


def _repeat_over_batch(graph: Graph, token: np.ndarray, like: str) -> str:
    """Repeat a (1, 1, width) token over the batch of `like`."""
    shape = graph.op("Concat", graph.op("Shape", like, end=1), [1, 1], axis=0)
    return graph.op("Expand", token, shape)


def _dino_states(graph: Graph, tensors: Tensors, config: Config) -> Sequence[str]:
    projection = _affine(tensors, "embeddings.patch_embeddings.projection")
    x = _embed_patches(graph, projection, *_IMAGENET)
    first = tensors("embeddings.cls_token") + tensors("embeddings.position_embeddings")[:, :1]
    x = graph.op("Concat", _repeat_over_batch(graph, first, x), x, axis=1)
    layers = range(config["num_hidden_layers"])
    blocks = (_dino_block(tensors, f"encoder.layer.{index}") for index in layers)
    return _add_blocks(graph, x, blocks, config, tanh=False)


def _dino_block(tensors: Tensors, layer: str) -> _Block:
    def part(name: str) -> Affine:
        return _affine(tensors, f"{layer}.{name}")

    def scaled(name: str, number: int) -> Affine:
        weight, bias = part(name)
        scale = tensors(f"{layer}.layer_scale{number}.lambda1")
        return weight * scale[:, None], bias * scale

    return _Block(
        norm1=part("norm1"),
        query=part("attention.attention.query"),
        key=part("attention.attention.key"),
        value=part("attention.attention.value"),
        output=scaled("attention.output.dense", 1),
        norm2=part("norm2"),
        fc1=part("mlp.fc1"),
        fc2=scaled("mlp.fc2", 2),
    )


def _siglip_states(
    graph: Graph, x: str, tensors: Tensors, prefix: str, settings: Config
) -> Sequence[str]:
    attention = [f"self_attn.{name}_proj" for name in ("q", "k", "v", "out")]
    names = ["layer_norm1", *attention, "layer_norm2", "mlp.fc1", "mlp.fc2"]
    blocks = (
        _Block(*(_affine(tensors, f"{prefix}.encoder.layers.{index}.{name}") for name in names))
        for index in range(settings["num_hidden_layers"])
    )
    return _add_blocks(graph, x, blocks, settings, tanh=True)


def _add_blocks(
    graph: Graph, x: str, blocks: Iterable[_Block], settings: Config, *, tanh: bool
) -> list[str]:
    """Add the transformer layers, and return the hidden state after each."""
    epsilon = settings["layer_norm_eps"]
    states = []
    for index, block in enumerate(blocks):
        exact = index == 0
        norm, projections = _smooth_quant(block.norm1, [block.query, block.key, block.value])
        y = graph.layer_norm(x, *norm, epsilon)
        query, key, value = (graph.linear(y, *affine, exact=exact) for affine in projections)
        y = graph.attention(query, key, value, settings["num_attention_heads"])
        x = graph.op("Add", x, graph.linear(y, *block.output, exact=exact))
        norm, (fc1,) = _smooth_quant(block.norm2, [block.fc1])
        y = graph.linear(graph.layer_norm(x, *norm, epsilon), *fc1, exact=exact)
        y = graph.per_token_linear(graph.gelu(y, tanh=tanh), *block.fc2, exact=exact)
        x = graph.op("Add", x, y)
        states.append(x)
    return states


def _smooth_quant(norm: Affine, linears: Sequence[Affine]) -> tuple[Affine, list[Affine]]:
    """SmoothQuant (Xiao et al., 2023): move per-channel scale from a norm into the next layers.

    The function stays the same, but no outlier channel takes up most of the 8-bit range.
    """
    gain, shift = norm
    rms = np.sqrt(np.mean(np.concatenate([weight for weight, _ in linears]) ** 2, axis=0))
    factor = np.sqrt(np.maximum(np.abs(gain), 1e-4) / np.maximum(rms, 1e-5))
    layers = [(weight * factor, bias + weight @ shift) for weight, bias in linears]
    return (gain / factor, np.zeros_like(shift)), layers
