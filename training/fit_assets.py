"""Fit the weights that recognise assets, on `asset_labels.csv` and on pasted logos."""

import argparse
import csv
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from sklearn.neural_network import MLPClassifier
from sklearn.utils.class_weight import compute_sample_weight

import logocli
from logocli import Features, Floats, Labels, Photo, Regions, box_sides
from logocli_deep.assets.feature import Surroundings, perceptron_inputs
from logocli_deep.assets.perceptron import PERCEPTRON_FILE, PROMPTS_FILE, Perceptron
from logocli_deep.backbones.embedding import EMBEDDING, Embedding
from pasted_logos import paste_logos

HERE = Path(__file__).parent
MIN_PASTED_SIDE = 15
NETWORKS, HIDDEN_UNITS = 6, 64
DRAWS, EPOCHS, L2_STRENGTH = 20_000, 6, 0.2
# In standard deviations. The frames are of few matches, whose colours must not be learned by heart.
NOISE = 0.8
MIN_SCALE = 0.03


def read_labels(data: Path) -> dict[Path, Regions]:
    """Return each picture's logos, labelled by asset."""
    by_file = defaultdict(list)
    with (HERE / "asset_labels.csv").open(encoding="utf-8") as file:
        for row in csv.DictReader(file):
            box = [float(row[side]) for side in ("left", "top", "right", "bottom")]
            by_file[data / row["file"]].append(Regions(np.array([box]), labels=[row["asset"]]))
    return {path: Regions.merge(logos) for path, logos in by_file.items()}


def labelled_photos(data: Path, rng: np.random.Generator) -> Iterator[tuple[Photo, Regions]]:
    frames, boards = [], []
    for path, logos in read_labels(data).items():
        photo = logocli.read_photo(path)
        yield photo, logos
        yield _mirrored_closeup(photo, logos, rng)
        if path.parent.name == "unlabelled":
            frames.append(photo)
            is_board = np.char.endswith(logos.labels, "board")
            is_legible = box_sides(logos.boxes).min(axis=1) >= MIN_PASTED_SIDE
            for left, top, right, bottom in logos.boxes[is_board & is_legible].astype(int):
                boards.append(photo.pixels[top:bottom, left:right])
    for frame in frames:
        yield from paste_logos(frame, boards, rng)


def _mirrored_closeup(
    photo: Photo, logos: Regions, rng: np.random.Generator
) -> tuple[Photo, Regions]:
    """Return a random part of a photo that still holds its logos, mirrored."""
    size = np.array([photo.width, photo.height])
    corner, far_corner = logos.boxes[:, :2].min(axis=0), logos.boxes[:, 2:].max(axis=0)
    left, top = (corner * rng.uniform(0, 0.8, 2)).astype(int).clip(0)
    right, bottom = np.minimum(
        far_corner + (size - far_corner) * rng.uniform(0.2, 1, 2), size
    ).astype(int)
    boxes = logos.boxes[:, [2, 1, 0, 3]] * [-1, 1, -1, 1] + [right, -top, right, -top]
    return Photo(photo.pixels[top:bottom, left:right][:, ::-1]), Regions(boxes, labels=logos.labels)


def fit_perceptron(inputs: Floats, assets: Labels, rng: np.random.Generator) -> Perceptron:
    """Fit several networks, and join them into one whose logits are the mean of theirs."""
    means, scales = inputs.mean(axis=0), inputs.std(axis=0) + MIN_SCALE
    networks = [_fit_network((inputs - means) / scales, assets, rng) for _ in range(NETWORKS)]
    hidden = np.hstack([network.coefs_[0] for network in networks]) / scales[:, None]
    return Perceptron(
        assets=networks[0].classes_,
        hidden_weights=hidden,
        hidden_biases=np.hstack([network.intercepts_[0] for network in networks]) - means @ hidden,
        output_weights=np.vstack([network.coefs_[1] for network in networks]) / NETWORKS,
        output_biases=np.mean([network.intercepts_[1] for network in networks], axis=0),
    )


def _fit_network(inputs: Floats, assets: Labels, rng: np.random.Generator) -> MLPClassifier:
    """Fit on noisy copies of standardised rows, with as many of each asset."""
    weights = compute_sample_weight("balanced", assets)
    rows = rng.choice(len(inputs), DRAWS, p=weights / weights.sum())
    noisy = rng.normal(inputs[rows], NOISE).astype(np.float32)
    network = MLPClassifier(
        (HIDDEN_UNITS,), alpha=L2_STRENGTH, random_state=int(rng.integers(1000))
    )
    for _ in range(EPOCHS):
        network.partial_fit(noisy, assets[rows], classes=np.unique(assets))
    return network


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of photo sets; see docs/benchmarks.md")
    data, rng = parser.parse_args().data, np.random.default_rng(0)
    embedding, surroundings = Embedding(), Surroundings()
    embedding.prepare()
    prompts = (HERE / "asset_prompts.txt").read_text(encoding="utf-8").splitlines()
    vectors = embedding.describe_text(prompts)
    assert vectors
    np.save(PROMPTS_FILE, vectors[EMBEDDING].astype(np.float16))
    inputs, assets = [], []
    for photo, logos in labelled_photos(data, rng):
        blocks = {surroundings.name: surroundings.describe(photo, logos)}
        inputs.append(perceptron_inputs(Features({**embedding.describe(photo, logos), **blocks})))
        assets.append(logos.labels)
    fitted = fit_perceptron(np.vstack(inputs), np.concatenate(assets), rng)
    np.savez(PERCEPTRON_FILE, **vars(fitted))


if __name__ == "__main__":
    main()
