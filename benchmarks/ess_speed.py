"""A whole photo by the `ess` method with 32 brands, against OpenCV's SIFT on the same patches."""

import tempfile
from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np
from threadpoolctl import threadpool_limits

import logocli
from common import make_parser, print_table, timed
from ess_accuracy import trained_model
from logocli_ess.grids import Grid, photo_grids

_TIMED_EVERY = 48
_FOLDER_EVERY = 3


def keypoints(shape: tuple[int, int], cell: float) -> list[cv2.KeyPoint]:
    """Return upright points with our patches' windows. OpenCV's bins are 1.5 sizes wide."""
    return [
        cv2.KeyPoint((column + 0.5) * cell, (row + 0.5) * cell, cell / 1.5, 0)
        for row, column in np.ndindex(shape)
    ]


def contenders(model: logocli.Model, grids: list[Grid]) -> dict[str, Callable[[Path], float]]:
    """Return functions that time one photo. SIFT's decoding and keypoints are not counted."""
    step = model.parts.proposer.options.step
    sift = cv2.SIFT.create()
    in_photo = [point for grid in grids for point in keypoints(grid.shape, grid.cell[0])]
    in_copies = [keypoints(grid.shape, step) for grid in grids]

    def on_photo(path: Path) -> float:
        return timed(sift.compute, cv2.imread(str(path), cv2.IMREAD_GRAYSCALE), in_photo)

    def on_copies(path: Path) -> float:
        grey = cv2.imread(str(path), cv2.IMREAD_GRAYSCALE)
        assert grey is not None
        copies = [cv2.resize(grey, np.multiply(grid.shape[::-1], step)) for grid in grids]
        return timed(lambda: list(map(sift.compute, copies, in_copies)))

    return {
        "`ess`, from the file to its detections": lambda path: timed(
            lambda: model.find(logocli.read_photo(path))
        ),
        "OpenCV SIFT, the same patches of the photo": on_photo,
        "OpenCV SIFT, each scale on a copy shrunk beforehand": on_copies,
    }


def main() -> None:
    arguments = make_parser(__doc__).parse_args()
    model = logocli.load_model(trained_model(arguments.data, arguments.work)[0])
    paths = list(map(Path, logocli.read_dataset([arguments.data / "flickr32" / "val"]).paths))
    first = logocli.read_photo(paths[0])
    grids = list(photo_grids(first, model.parts.proposer.options))
    model.find(first)
    timers = contenders(model, grids)
    cv2.setNumThreads(1)
    with threadpool_limits(1):
        seconds = np.mean(
            [[timer(path) for timer in timers.values()] for path in paths[::_TIMED_EVERY]], 0
        )
    rows = [
        [title, f"{1000 * mean:.0f}", f"{seconds[0] / mean:.2f}"]
        for title, mean in zip(timers, seconds, strict=True)
    ]
    title = f"One thread, {sum(len(grid.flat) for grid in grids):,} patches a photo"
    print_table(title, ["Work", "ms a photo", "`ess` takes this share"], rows)

    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder) / "found.json"
        duration = timed(logocli.detect, paths[::_FOLDER_EVERY], output, model=model, jobs=2)
        rate = len(paths[::_FOLDER_EVERY]) / duration
    print(f"\nTwo workers, start-up included: {rate:.1f} photos a second.")


if __name__ == "__main__":
    main()
