"""What the benchmarks share: their arguments, a cache of finished steps, and Markdown tables."""

import argparse
import json
import os
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

STORE_VARIABLE = "LOGOCLI_STORE"


class _Parser(argparse.ArgumentParser):
    def parse_args(self, *args: Any, **kwargs: Any) -> Any:
        """Also move the store into the work folder, away from the user's."""
        arguments = super().parse_args(*args, **kwargs)
        os.environ[STORE_VARIABLE] = str(arguments.work.resolve() / "store")
        return arguments


def make_parser(description: str | None) -> argparse.ArgumentParser:
    parser = _Parser(description=description)
    parser.add_argument("data", type=Path, help="the folder of photo sets; see docs/benchmarks.md")
    parser.add_argument(
        "--work",
        type=Path,
        default=Path("build/benchmarks"),
        help="keeps finished steps, so that a run can go on; delete it to measure afresh",
    )
    return parser


@contextmanager
def temporary_store() -> Iterator[None]:
    """Keep a script that has no --work folder away from the user's store."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        os.environ[STORE_VARIABLE] = folder
        yield


def timed(function: Callable[..., object], *args: Any, **kwargs: Any) -> float:
    """Return the seconds that a call takes."""
    start = time.perf_counter()
    function(*args, **kwargs)
    return time.perf_counter() - start


def cached(work: Path, step: str, measure: Callable[[], Any]) -> Any:
    """Return a step's JSON result, measuring it only if `work` does not hold it yet."""
    path = work / f"{step}.json"
    if not path.exists():
        work.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(measure(), indent=1))
    return json.loads(path.read_text())


def print_table(title: str, headers: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print(f"\n{title}\n")
    for row in [headers, ["---"] * len(headers), *rows]:
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
