"""A toy model that records its work, and misbehaves on photos of certain widths."""

import subprocess
import time

import psutil
from PIL import Image

from support import COLOURS, COMMAND, cli_environment, toy_pixels

CRASHES, HANGS, RAISES, CRASHES_ONCE = 161, 162, 163, 164

PLUGIN = """
import ctypes, os, pathlib, time
import logocli, logocli_toy

class Faulty(logocli_toy.Blobs):
    class Options(logocli_toy.Blobs.Options):
        log: str = logocli.option("", "A folder for a line a photo.", tunable=True)
        pause: float = logocli.option(0.0, "Seconds for each photo.", tunable=True)

    name = "faulty"
    options_type = Options

    def propose(self, photo):
        folder = pathlib.Path(self.options.log)
        with (folder / "work.log").open("a") as log:
            log.write(f"{os.getpid()} {os.getppid()} {id(self)}\\n")
        time.sleep(self.options.pause)
        if photo.width == 164 and not (folder / "crashed").exists():
            (folder / "crashed").touch()
            os._exit(9)
        if photo.width == 161:
            ctypes.string_at(0)
        if photo.width == 162:
            ctypes.PyDLL(None).sleep(600)  # Holds the interpreter's lock, as compiled code may.
        if photo.width == 163:
            raise ZeroDivisionError("a plugin's fault")
        return super().propose(photo)

@logocli.hookimpl
def register_proposers():
    return [Faulty]
"""


def numbered(count):
    brands = list(COLOURS)
    return {f"{n:03}.png": [(brands[n % 3], 5 + n % 90, 5 + n // 9, 30, 20)] for n in range(count)}


def write_wide(path, width):
    path.parent.mkdir(exist_ok=True)
    Image.fromarray(toy_pixels([("Ruby", 5, 5, 30, 20)], (width, 120))).save(path)


class Job:
    """`detect` on `folder/photos` with the faulty proposer."""

    def __init__(self, folder, model, plugin):
        self.folder, self.model, self.plugin = folder, model, plugin

    def arguments(self, *more, pause=0):
        options = "--set", f"faulty.log={self.folder}", "--set", f"faulty.pause={pause}"
        return ["detect", "photos", "--model", self.model, "--proposer", "faulty", *options, *more]

    def start(self, *more, pause=0, **popen):
        return subprocess.Popen(
            [*COMMAND, *map(str, self.arguments(*more, pause=pause))],
            cwd=self.folder,
            env=cli_environment(self.plugin),
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            **popen,
        )

    def run(self, *more, pause=0, status=0, **popen):
        process = self.start(*more, pause=pause, **popen)
        shown = process.communicate(timeout=300)[0]
        assert "Traceback" not in shown, shown
        assert process.returncode == status, shown
        return shown

    def work(self):
        """Return the process, its parent and the plugin's identity for each photo begun."""
        log = self.folder / "work.log"
        lines = log.read_text().splitlines() if log.exists() else []
        return [tuple(map(int, line.split())) for line in lines]

    def wait_for_work(self, photos):
        wait_until(lambda: len(self.work()) >= photos)


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.005)


def is_alive(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
