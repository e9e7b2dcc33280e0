"""Draw the head's training scenes and store them with their DINOv2 tokens. Resumes if stopped."""

import argparse
import os
from functools import cache, partial
from multiprocessing import get_context
from pathlib import Path

import cv2
import numpy as np

from halves import read_photos
from logocli import thread_count
from logocli_deep.backbones import networks
from logocli_deep.backbones import weights
from marks import Marks
from scenes import Scenes

SHARD = 50


@cache
def _scenes(data: Path, icons: Path, fonts: Path, half: int | None) -> Scenes:
    cv2.setNumThreads(1)
    return Scenes(*read_photos(data, half), Marks(icons, fonts))


def _write_shard(args: argparse.Namespace, number: int) -> None:
    tower = networks.picture_tower(weights.DINO, "tokens", True)
    source = _scenes(args.data, args.icons, args.fonts, args.half)
    draw = source.draw if number * SHARD < args.scenes else source.draw_extreme
    first = number * SHARD + {None: 0, 0: 10**6, 1: 2 * 10**6}[args.half]
    scenes = [draw(first + index) for index in range(SHARD)]
    tokens = np.stack([tower(scene.pixels[None])[0][0] for scene in scenes])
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
    parser.add_argument("data", type=Path, help="holds flickr32/train and no-logo/train")
    parser.add_argument("icons", type=Path, help="the icons folder of npm's simple-icons")
    parser.add_argument("fonts", type=Path, help="fonts, one folder a family")
    parser.add_argument("cache", type=Path)
    parser.add_argument("--scenes", type=int, default=2000)
    parser.add_argument("--extreme-scenes", type=int, default=1300)
    parser.add_argument("--half", type=int, choices=[0, 1], help="use only half of the brands")
    args = parser.parse_args()
    args.cache.mkdir(parents=True, exist_ok=True)
    networks.prepare_picture_tower(weights.DINO, "tokens", True)
    shards = range((args.scenes + args.extreme_scenes) // SHARD)
    missing = [n for n in shards if not (args.cache / f"{n:04}.npz").exists()]
    workers = thread_count()
    os.environ.update(LOGOCLI_THREADS="1", OMP_NUM_THREADS="1")
    with get_context("spawn").Pool(workers) as pool:
        pool.map(partial(_write_shard, args), missing, chunksize=1)


if __name__ == "__main__":
    main()
