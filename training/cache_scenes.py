"""Draw the head's training scenes and store them with their DINOv2 tokens. Resumes if stopped."""

import argparse
import json
import os
from functools import cache, partial
from multiprocessing import get_context
from pathlib import Path

import cv2
import numpy as np

from logocli import thread_count
from logocli_deep.backbones import networks, weights
from real_photos import find_text_boxes, labelled_examples, read_photos
from scenes import Scenes

SHARD = 50
LETTERING = "lettering.json"


@cache
def _scenes(data: Path, icons: Path, fonts: Path, folder: Path) -> Scenes:
    cv2.setNumThreads(1)
    return Scenes(*read_photos(data, folder / LETTERING), icons, fonts)


def _write_shard(args: argparse.Namespace, number: int) -> None:
    encoder = networks.image_encoder(weights.DINO, "tokens", True)
    source = _scenes(args.data, args.icons, args.fonts, args.cache)
    scenes = [source.draw(number * SHARD + index) for index in range(SHARD)]
    tokens = np.stack([encoder(scene.pixels[None])[0][0] for scene in scenes])
    # One byte a value keeps thousands of scenes in memory.
    mean, step = tokens.mean(axis=(0, 1)), tokens[:, ::7].std(axis=(0, 1)) / 24
    partial_file = args.cache / f"{number:04}.partial"
    with partial_file.open("wb") as file:
        np.savez(
            file,
            tokens=np.clip(np.rint((tokens - mean) / step), -127, 127).astype(np.int8),
            mean=mean,
            step=step,
            pixels=np.stack([scene.pixels for scene in scenes]),
            boxes=[[index, *box] for index, scene in enumerate(scenes) for box in scene.boxes],
        )
    partial_file.replace(partial_file.with_suffix(".npz"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds flickr32, many-brands and no-logo")
    parser.add_argument("icons", type=Path, help="the icons folder of npm's simple-icons")
    parser.add_argument("fonts", type=Path, help="fonts, one folder a family")
    parser.add_argument("cache", type=Path)
    parser.add_argument("--scenes", type=int, default=10_000)
    args = parser.parse_args()
    args.cache.mkdir(parents=True, exist_ok=True)
    networks.prepare_image_encoder(weights.DINO, "tokens", True)
    missing = [n for n in range(args.scenes // SHARD) if not (args.cache / f"{n:04}.npz").exists()]
    workers = thread_count()
    os.environ.update(LOGOCLI_THREADS="1", OMP_NUM_THREADS="1")
    with get_context("spawn").Pool(workers) as pool:
        if not (lettering := args.cache / LETTERING).exists():
            examples = labelled_examples(args.data)
            found = zip(examples, pool.map(find_text_boxes, examples), strict=True)
            lettering.write_text(json.dumps({example.name: boxes for example, boxes in found}))
        pool.map(partial(_write_shard, args), missing, chunksize=1)


if __name__ == "__main__":
    main()
