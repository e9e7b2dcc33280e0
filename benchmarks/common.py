"""What the benchmarks share: their arguments, a cache of finished steps, and Markdown tables."""

import argparse
import json
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any


def make_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="the folder of photo sets; see docs/benchmarks.md")
    parser.add_argument(
        "--work",
        type=Path,
        default=Path("build/benchmarks"),
        help="keeps finished steps, so that a run can go on; delete it to measure afresh",
    )
    return parser


def remembered(work: Path, step: str, measure: Callable[[], Any]) -> Any:
    """Return a step's JSON result, measuring it only if `work` does not hold it yet."""
    path = work / f"{step}.json"
    if not path.exists():
        work.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(measure(), indent=1))
    return json.loads(path.read_text())


def print_table(title: str, headers: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print(f"\n{title}\n")
    for row in [headers, ["---"] * len(headers), *rows]:
        print("| " + " | ".join(map(str, row)) + " |")
