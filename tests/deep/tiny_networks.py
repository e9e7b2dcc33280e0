"""Random networks with the shape and the files of DINOv2 and SigLIP, small enough for any test."""

import io
import json

import numpy as np
import sentencepiece
from safetensors.numpy import save_file

VOCABULARY = 60


class _Tensors(dict):
    def __init__(self, width, layers):
        self.width = width
        self.shape = {"hidden_size": width, "num_hidden_layers": layers, "num_attention_heads": 2}
        self.rng = np.random.default_rng(0)

    def table(self, name, *shape, spread=0.3, mean=0.0):
        self[name] = self.rng.normal(mean, spread, shape).astype(np.float32)

    def linear(self, name, outputs, *inputs):
        self.table(f"{name}.weight", outputs, *inputs, spread=np.prod(inputs) ** -0.5)
        self.table(f"{name}.bias", outputs, spread=0.1)

    def norm(self, name):
        self.table(f"{name}.weight", self.width, mean=1, spread=0.2)
        self.table(f"{name}.bias", self.width, spread=0.1)

    def mlp(self, name):
        self.linear(f"{name}.mlp.fc1", 4 * self.width, self.width)
        self.linear(f"{name}.mlp.fc2", self.width, 4 * self.width)

    def write(self, folder, config):
        folder.mkdir(parents=True)
        save_file(dict(self), folder / "model.safetensors", {"format": "pt"})
        (folder / "config.json").write_text(json.dumps(config))
        return folder


def write_dino(folder, width=32, layers=3):
    tensors = _Tensors(width, layers)
    tensors.table("embeddings.cls_token", 1, 1, width)
    tensors.table("embeddings.mask_token", 1, width)
    tensors.table("embeddings.position_embeddings", 1, 1 + 7 * 7, width)
    tensors.linear("embeddings.patch_embeddings.projection", width, 3, 14, 14)
    tensors.norm("layernorm")
    for layer in (f"encoder.layer.{index}" for index in range(layers)):
        for part in ("attention.query", "attention.key", "attention.value", "output.dense"):
            tensors.linear(f"{layer}.attention.{part}", width, width)
        for number in (1, 2):
            tensors.norm(f"{layer}.norm{number}")
            tensors.table(f"{layer}.layer_scale{number}.lambda1", width, mean=0.5)
        tensors.mlp(layer)
    config = {"model_type": "dinov2", "image_size": 98, "patch_size": 14, "layer_norm_eps": 1e-6}
    return tensors.write(folder, config | tensors.shape)


def write_siglip(folder, width=32, layers=3):
    tensors = _Tensors(width, layers)
    tensors.table("logit_scale", 1)
    tensors.table("logit_bias", 1)
    tensors.table("text_model.embeddings.token_embedding.weight", VOCABULARY, width)
    tensors.table("text_model.embeddings.position_embedding.weight", 64, width)
    tensors.norm("text_model.final_layer_norm")
    tensors.linear("text_model.head", width, width)
    tensors.linear("vision_model.embeddings.patch_embedding", width, 3, 16, 16)
    tensors.table("vision_model.embeddings.position_embedding.weight", 6 * 6, width)
    tensors.norm("vision_model.post_layernorm")
    tensors.table("vision_model.head.probe", 1, 1, width)
    tensors.table("vision_model.head.attention.in_proj_weight", 3 * width, width, spread=0.2)
    tensors.table("vision_model.head.attention.in_proj_bias", 3 * width, spread=0.1)
    tensors.linear("vision_model.head.attention.out_proj", width, width)
    tensors.norm("vision_model.head.layernorm")
    tensors.mlp("vision_model.head")
    for tower in ("text_model", "vision_model"):
        for layer in (f"{tower}.encoder.layers.{index}" for index in range(layers)):
            for part in ("q", "k", "v", "out"):
                tensors.linear(f"{layer}.self_attn.{part}_proj", width, width)
            tensors.norm(f"{layer}.layer_norm1")
            tensors.norm(f"{layer}.layer_norm2")
            tensors.mlp(layer)
    shape = tensors.shape | {"intermediate_size": 4 * width}
    text = shape | {"vocab_size": VOCABULARY, "bos_token_id": None, "eos_token_id": 1}
    config = {"text_config": text, "vision_config": shape | {"image_size": 96, "patch_size": 16}}
    tensors.write(folder, {"model_type": "siglip", **config})

    vocabulary = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(["the quick brown fox jumps over a lazy dog logo 0123456789"] * 9),
        model_writer=vocabulary,
        vocab_size=VOCABULARY,
        hard_vocab_limit=False,
        minloglevel=2,
        **{"pad_id": 0, "eos_id": 1, "unk_id": 2, "bos_id": -1},
    )
    (folder / "spiece.model").write_bytes(vocabulary.getvalue())
    return folder
