"""The accuracy of the bundled models on photos that they did not learn from."""

from pathlib import Path

import logocli
from common import cached, make_parser, print_table

MEASURES = {"map50": "mAP@0.5", "map": "mAP", "precision": "Precision", "recall": "Recall"}


def detections(data: Path, work: Path, proposer: str, folder: str) -> logocli.Summary:
    output = work / f"{proposer}-{folder.replace('/', '-')}.coco.json"
    return logocli.detect(data / folder, output, proposer=proposer, fresh=True, progress=True)


def labelled(data: Path, work: Path, proposer: str, folder: str) -> list[float]:
    def measure() -> list[float]:
        output = detections(data, work, proposer, folder).output
        scores = logocli.evaluate(data / folder, output).overall
        return [getattr(scores, name) for name in MEASURES]

    return cached(work, f"accuracy-{proposer}-{folder.replace('/', '-')}", measure)


def false_alarms(data: Path, work: Path, proposer: str) -> float:
    def measure() -> float:
        photos = logocli.read_results(detections(data, work, proposer, "no-logo/val").output).photos
        return sum(len(photo.detections) > 0 for photo in photos) / len(photos)

    return cached(work, f"accuracy-{proposer}-no-logo", measure)


def main() -> None:
    parser = make_parser(__doc__)
    parser.add_argument("--proposers", nargs="+", default=["mser", "ess"])
    arguments = parser.parse_args()
    data, work = arguments.data, arguments.work
    rows = [
        [f"`{name}`", folder, *(f"{value:.3f}" for value in labelled(data, work, name, folder))]
        for name in arguments.proposers
        for folder in ("shoes/test", "flickr32/val")
    ]
    print_table("Bundled models", ["Model", "Photos", *MEASURES.values()], rows)
    rows = [[f"`{name}`", f"{false_alarms(data, work, name):.0%}"] for name in arguments.proposers]
    print_table("Photos of no-logo/val with a detection", ["Model", "Share"], rows)


if __name__ == "__main__":
    main()
