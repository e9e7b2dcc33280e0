"""How well the default method finds brands by name: new brands, broadcasts and prose.

Every row has the default options. Each photo passes through the networks once; see --work.
"""

import logocli
from common import make_parser, print_table
from deep_bench import SETS, Bench
from prose_pages import draw_pages


def accuracy(bench: Bench, sets: list[str]) -> None:
    rows = []
    for labels in sets:
        scores = bench.score(labels, "by-name", SETS[labels], brands=bench.brands(labels)).overall
        shares = (
            scores.placement_precision,
            scores.placement_recall,
            scores.precision,
            scores.recall,
        )
        rows.append([labels, scores.logos, *(f"{s:.1%}" for s in shares), f"{scores.map50:.3f}"])
    measures = ["Placement precision", "Placement recall", "Precision", "Recall", "mAP@0.5"]
    print_table("By name", ["Set", "Logos", *measures], rows)


def proposals(bench: Bench) -> None:
    photos, output = bench.data / "squash/test", bench.work / "proposals.json"
    logocli.propose(photos, output, proposer="deep", progress=True)
    evaluation = logocli.evaluate(photos, output)
    regions = evaluation.overall.detections / evaluation.photos
    row = ["squash/test", f"{evaluation.overall.coverage:.1%}", f"{regions:.0f}"]
    print_table("Proposals", ["Set", "Labels proposed at IoU 0.5", "Regions a frame"], [row])


def false_alarms(bench: Bench) -> None:
    pages = draw_pages(bench.work / "prose", bench.bundled.brands, 50)
    rows = [
        [title, f"{bench.named_share(photos, 'all'):.0%}"]
        for title, photos in (("no-logo/val", "no-logo/val"), ("50 pages of prose", pages))
    ]
    print_table("All bundled brands", ["Set", "Pictures with a brand"], rows)


def score_bar(bench: Bench) -> None:
    found = bench.detect("clips/batting.mp4", "by-name", brands=["Toyota", "Marsh"]).found
    rows = [[name, found[name].seconds if name in found else 0] for name in ("Toyota", "Marsh")]
    print_table("clips/batting.mp4", ["Brand", "Seconds"], rows)


def main() -> None:
    steps = {step.__name__: step for step in (proposals, false_alarms, score_bar)}
    parser = make_parser(__doc__)
    parser.add_argument("--only", nargs="*", choices=[*SETS, *steps], default=[*SETS, *steps])
    arguments = parser.parse_args()
    bench = Bench(arguments.data, arguments.work)
    if sets := [name for name in arguments.only if name in SETS]:
        accuracy(bench, sets)
    for name in arguments.only:
        if name in steps:
            steps[name](bench)


if __name__ == "__main__":
    main()
