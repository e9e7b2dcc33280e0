"""Run each `logocli` line of the README, on a copy of the examples."""

import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from huggingface_hub import file_exists
from huggingface_hub.errors import HfHubHTTPError

ROOT = Path(__file__).resolve().parents[1]
DEFAULT_NETWORK = "google/siglip-base-patch16-224"


def run(line, folder):
    print(f"$ {line}", flush=True)
    command = [sys.executable, "-m", *shlex.split(line, comments=True)]
    subprocess.run(command, cwd=folder, check=True)


def hub_serves_default_network():
    try:
        return file_exists(DEFAULT_NETWORK, "model.safetensors")
    except HfHubHTTPError:
        return False


def main():
    blocks = re.findall(r"```sh\n(.*?)```", (ROOT / "README.md").read_text("utf-8"), re.DOTALL)
    lines = "".join(blocks).splitlines()
    if not hub_serves_default_network():
        print(f"Skipped the README's commands: the hub does not serve {DEFAULT_NETWORK}.")
        return
    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree(ROOT / "examples", Path(folder, "examples"))
        for line in lines:
            if line.startswith("logocli "):
                run(line, folder)


if __name__ == "__main__":
    main()
