"""Set up a private environment in .venv, then run the demo or the tests.

python3 run.py demo
python3 run.py test [PYTEST ARGUMENTS]
python3 run.py setup [--parity]
"""

import hashlib
import os
import platform
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
MAC_LOCK = "mac-x86_64.lock" if platform.machine() == "x86_64" else "mac-aarch64.lock"
LOCK = ROOT / "requirements" / (MAC_LOCK if sys.platform == "darwin" else "dev.lock")


def python(*arguments):
    """Run the environment's Python, and stop if it fails."""
    if status := subprocess.call([PYTHON, *arguments], cwd=ROOT):
        sys.exit(status)


def install(name, *requirements):
    """Install at the locked versions, unless that is done already."""
    sources = [ROOT / "pyproject.toml", *sorted(LOCK.parent.glob("*.lock"))]
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()
    stamp = ENVIRONMENT / f"{name}.installed"
    if stamp.exists() and stamp.read_text() == digest:
        return
    print(f"Installing the {name} packages in {ENVIRONMENT} ...", file=sys.stderr)
    if not (ENVIRONMENT / "pyvenv.cfg").exists():
        venv.create(ENVIRONMENT, with_pip=True, symlinks=os.name != "nt")
    python("-m", "pip", "install", "--quiet", "--constraint", LOCK, *requirements)
    stamp.write_text(digest)


def demo():
    install("runtime", "--editable", ".")
    model, photos = "build/demo/examples.model", "examples/photos"
    (ROOT / model).unlink(missing_ok=True)
    python("-m", "logocli", "train", "examples/train", "--method", "mser", "-o", model)
    outputs = "-o", "build/demo/detections.json", "--draw", "build/demo/drawn"
    python("-m", "logocli", "detect", photos, "--model", model, *outputs)
    print("The photos with their boxes are in build/demo/drawn.")


def setup(*flags):
    install("development", "--requirement", LOCK, "--editable", ".")
    if "--parity" in flags:
        install("parity", "--requirement", LOCK.with_name("parity.lock"))


def test(*arguments):
    setup()
    python("-m", "pytest", "--numprocesses=2", "--dist=loadfile", *arguments)


if __name__ == "__main__":
    if sys.version_info < (3, 11):  # noqa: UP036 This script runs before any check by pip.
        sys.exit("logocli needs Python 3.11 or later.")
    command = {"demo": demo, "test": test, "setup": setup}.get("".join(sys.argv[1:2]))
    if command is None:
        sys.exit(__doc__)
    command(*sys.argv[2:])
