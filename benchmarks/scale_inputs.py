"""Checks a folder of awkward inputs, each against the result that its place there implies.

photos/same/*/   every photo gives the detections of the clean.png beside it
photos/close/    lossy copies of clean.png
photos/broken/   files that must be skipped, each for its own reason
labels/right/*/  label sets that give mAP 1 with labels/detections.json
labels/wrong/*/  label sets that must be refused
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np

import logocli
from common import print_table, temporary_store


def check_photos(
    folder: Path, model: Path | None, proposer: str | None
) -> dict[str, dict[str, bool]]:
    with tempfile.TemporaryDirectory() as work:
        output = Path(work, "found.json")
        logocli.detect(folder, output, model=model, proposer=proposer, min_score=0)
        results = logocli.read_results(output)
    found = {photo.name: photo.detections for photo in results.photos}
    reasons = {item.name: item.reason for item in results.skipped}

    def files(kind: str) -> list[str]:
        paths = (path for path in (folder / kind).rglob("*") if path.is_file())
        return sorted(path.relative_to(folder).as_posix() for path in paths)

    def is_same(name: str) -> bool:
        if name.endswith(".xmp") or Path(name).name.startswith("."):
            return name not in found and name not in reasons
        clean = found["/".join([*name.split("/")[:2], "clean.png"])]
        return len(clean) > 0 and found.get(name) == clean

    def is_close(name: str) -> bool:
        pixels, clean = (
            logocli.read_photo(folder / file).pixels for file in (name, "close/clean.png")
        )
        return (
            name in found
            and pixels.shape == clean.shape
            and np.abs(pixels - 1.0 * clean).mean() < 2
        )

    def has_unique_reason(name: str) -> bool:
        return name in reasons and list(reasons.values()).count(reasons[name]) == 1

    checks = {"same": is_same, "close": is_close, "broken": has_unique_reason}
    return {
        f"photos/{kind}": {name: check(name) for name in files(kind)}
        for kind, check in checks.items()
    }


def check_labels(folder: Path) -> dict[str, dict[str, bool]]:
    def is_perfect(labels: Path) -> bool:
        return logocli.evaluate(labels, folder / "detections.json").overall.map > 0.9999

    def is_refused(labels: Path) -> bool:
        try:
            logocli.read_dataset([labels])
        except logocli.LogocliError as error:
            return "annotations.json" in str(error)
        return False

    return {
        f"labels/{kind}": {path.name: check(path) for path in sorted((folder / kind).iterdir())}
        for kind, check in (("right", is_perfect), ("wrong", is_refused))
    }


@temporary_store()
def main() -> None:
    style = argparse.RawDescriptionHelpFormatter
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=style)
    parser.add_argument("inputs", type=Path, help="the folder with photos and labels")
    parser.add_argument("--proposer", help="use this proposer's bundled model")
    parser.add_argument("--model", type=Path, help="use this model")
    arguments = parser.parse_args()
    outcomes = check_photos(arguments.inputs / "photos", arguments.model, arguments.proposer)
    outcomes |= check_labels(arguments.inputs / "labels")
    rows = [
        (
            kind,
            len(checks),
            sum(checks.values()),
            ", ".join(name for name in checks if not checks[name]),
        )
        for kind, checks in outcomes.items()
    ]
    print_table("Awkward inputs", ["Folder", "Inputs", "Right", "Wrong"], rows)
    raise SystemExit(any(row[-1] for row in rows))


if __name__ == "__main__":
    main()
