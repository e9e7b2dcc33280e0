"""Running the command as it was at any commit, in today's environment."""

import ast
import io
import os
import subprocess
import sys
import tarfile
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

from common import STORE_VARIABLE

PROJECT = Path(__file__).resolve().parents[1]


class Cost(NamedTuple):
    """What one command took, with all its processes. `largest_gigabytes` is the peak of any one."""

    seconds: float
    cpu_seconds: float
    peak_gigabytes: float
    largest_gigabytes: float = 0


class Checkout:
    """The source at a `commit`, or else the working tree, with a `folder` for its files."""

    def __init__(self, work: Path, commit: str | None = None) -> None:
        self.title = commit or "now"
        self.folder = work.resolve() / self.title
        self.folder.mkdir(parents=True, exist_ok=True)
        self.source = self.folder / "source" if commit else PROJECT
        if commit and not self.source.exists():
            archive = subprocess.check_output(["git", "archive", commit], cwd=PROJECT)
            with tarfile.open(fileobj=io.BytesIO(archive)) as files:
                files.extractall(self.source, filter="data")

    def run(self, *arguments: object, store: str = "store") -> Cost:
        """Run logocli in `folder`, with a store of that name there."""
        environment = os.environ | {
            "PYTHONPATH": os.pathsep.join(map(str, [self.source, self.source / "plugins"])),
            "ORT_DISABLE_TELEMETRY": "1",
            STORE_VARIABLE: str(self.folder / store),
        }
        command = [sys.executable, "-P", "-m", "logocli", *map(str, arguments)]
        before, started, peak, largest = os.times(), time.perf_counter(), 0, 0
        process = psutil.Popen(command, cwd=self.folder, env=environment, stdout=subprocess.DEVNULL)
        while process.poll() is None:
            with suppress(psutil.Error):
                sizes = [member.memory_info().rss for member in (process, *process.children())]
                peak, largest = max(peak, sum(sizes)), max(largest, *sizes)
            time.sleep(0.1)
        if process.returncode:
            raise SystemExit(f"logocli {arguments[0]} failed at {self.title}.")
        after = os.times()
        user = after.children_user - before.children_user
        system = after.children_system - before.children_system
        return Cost(time.perf_counter() - started, user + system, peak / 1e9, largest / 1e9)

    def count_statements(self, *places: str) -> int:
        """Count the Python statements in these files and folders, without docstrings."""
        paths = [self.source / place for place in places]
        files = [file for path in paths for file in [path, *path.rglob("*.py")] if file.is_file()]
        return sum(
            isinstance(node, ast.stmt)
            and not (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant))
            for file in files
            for node in ast.walk(ast.parse(file.read_bytes()))
        )


def run_command(*arguments: object) -> tuple[float, float]:
    """Run the working tree's logocli in an empty folder. Return its seconds and peak gigabytes."""
    with tempfile.TemporaryDirectory() as folder:
        cost = Checkout(Path(folder)).run(*arguments, store=os.environ[STORE_VARIABLE])
    return cost.seconds, cost.peak_gigabytes
