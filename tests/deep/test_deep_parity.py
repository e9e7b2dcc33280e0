"""The ONNX graphs give what transformers gives."""

import numpy as np
import pytest

from logocli import unit
from logocli_deep.backbones import networks, weights

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")

IMAGENET = [0.485, 0.456, 0.406], [0.229, 0.224, 0.225]


def pictures(height, width):
    y, x = np.indices((height, width))
    rings = [127 + 120 * np.sin(np.hypot(x - 30 * c, y - 20) / (4 + c)) for c in range(6)]
    return np.reshape(rings, (2, 3, height, width)).transpose(0, 2, 3, 1).astype(np.uint8)


def as_tensor(pixels, mean, std):
    return torch.tensor((pixels / 255 - mean) / std, dtype=torch.float32).permute(0, 3, 1, 2)


def dino_reference(folder, pixels):
    with torch.no_grad():
        model = transformers.Dinov2Model.from_pretrained(folder)
        output = model(as_tensor(pixels, *IMAGENET), output_hidden_states=True)
    states, last = output.hidden_states, output.last_hidden_state
    third = (len(states) - 1) // 3
    taps = [torch.layer_norm(state, state.shape[-1:], eps=1e-6) for state in states[third::third]]
    return torch.cat(taps, 2)[:, 1:].numpy(), torch.cat(
        [last[:, 0], last[:, 1:].mean(1)], 1
    ).numpy()


@pytest.mark.parametrize("size", [(98, 98), (56, 154)])
def test_dino(tiny_dino, own_cache, size):
    pixels = pictures(*size)
    for output, expected in zip(
        ["tokens", "embedding"], dino_reference(tiny_dino, pixels), strict=True
    ):
        actual = networks.ImageEncoder(tiny_dino, output, False)(pixels)[0]
        np.testing.assert_allclose(actual, expected, atol=2e-4)


def test_the_real_dino_in_eight_bits():
    pixels = pictures(112, 168)
    folder = weights.fetch(weights.DINO, "model.safetensors").parent
    weights.fetch(weights.DINO, "config.json")
    actual = networks.image_encoder(weights.DINO, "tokens", True)(pixels)[0]
    assert (unit(actual) * unit(dino_reference(folder, pixels)[0])).sum(axis=2).mean() > 0.985


@pytest.mark.parametrize("size", [(96, 96), (64, 64)])
def test_siglip_pictures(tiny_siglip, own_cache, size):
    pixels = pictures(*size)
    model = transformers.SiglipModel.from_pretrained(tiny_siglip).vision_model
    with torch.no_grad():
        expected = model(as_tensor(pixels, 0.5, 0.5), interpolate_pos_encoding=True).pooler_output
    actual = networks.ImageEncoder(tiny_siglip, "embedding", False)(pixels)[0]
    np.testing.assert_allclose(actual, expected.numpy(), atol=2e-4)


def test_siglip_text(tiny_siglip, own_cache):
    texts = ["the Coca-Cola logo", "Ben & Jerry's", "  Haagen   Dazs ", "7 Up", "long " * 80]
    tokeniser = transformers.SiglipTokenizer(f"{tiny_siglip}/spiece.model")
    ids = tokeniser(texts, padding="max_length", truncation=True, return_tensors="pt").input_ids
    np.testing.assert_array_equal(networks.token_ids(tiny_siglip, texts, 64), ids)
    # A letter that the vocabulary lacks is spelt in plain ones.
    np.testing.assert_array_equal(networks.token_ids(tiny_siglip, ["Häagen Dazs"], 64)[0], ids[2])
    with torch.no_grad():
        expected = transformers.SiglipModel.from_pretrained(tiny_siglip).text_model(ids)
    actual = networks.embed_texts(tiny_siglip, texts)
    np.testing.assert_allclose(actual, expected.pooler_output.numpy(), atol=2e-4)
