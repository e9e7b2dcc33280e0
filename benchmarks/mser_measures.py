"""The first paper's two measurements, on all the shoe photos, for any choice of plugins."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import logocli
from common import cached

# Each row of the paper's Table 1: its title, the published ABO, and the options that select it.
MSER_ROWS = [
    ("Grey MSER", 49.36, {"planes": "grey", "merge": "none"}),
    ("Colour planes", 59.26, {"merge": "none"}),
    ("Colour planes, merged anywhere", 64.83, {"merge": "anywhere"}),
    ("Colour planes, merged when near (default)", None, {}),
]


def shoe_folders(data: Path) -> list[Path]:
    return [data / "shoes" / "learn", data / "shoes" / "test"]


def proposal_quality(
    data: Path, work: Path, proposer: str, options: dict[str, Any] | None = None
) -> dict[str, float]:
    """Return `abo`, `coverage`, and the mean `regions` and `most_regions` of a photo."""
    step = "-".join(["proposals", proposer, *map(str, (options or {}).values())])

    def measure() -> dict[str, float]:
        folders, output = shoe_folders(data), work / f"{step}.coco.json"
        settings = {proposer: options or {}}
        logocli.propose(folders, output, proposer=proposer, settings=settings, progress=True)
        evaluation = logocli.evaluate(folders, output)
        output.unlink()
        return {
            "abo": evaluation.overall.abo,
            "coverage": evaluation.overall.coverage,
            "regions": evaluation.overall.detections / evaluation.photos,
            "most_regions": max(len(photo.detections) for photo in evaluation.comparisons),
        }

    return cached(work, step, measure)


def cross_validation(
    data: Path, work: Path, step: str, **choices: Any
) -> dict[str, dict[str, float]]:
    """Return `mean`, `std`, `max` and `min` by measure. `choices` go to `logocli.crossval`."""

    def measure() -> dict[str, dict[str, float]]:
        outcome = logocli.crossval(shoe_folders(data), progress=True, **choices)
        return {name: asdict(spread) for name, spread in outcome.measures.items()}

    return cached(work, f"crossval-{step}", measure)


def mser_cross_validation(data: Path, work: Path) -> dict[str, dict[str, float]]:
    return cross_validation(data, work, "mser", method="mser")
