"""The example package and the tutorial, installed and run as their pages say."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sysconfig
import venv
from pathlib import Path

import pytest

REPOSITORY = Path(__file__).parents[2]
# Nothing is fetched: the libraries, build tools included, are borrowed from this environment.
OFFLINE_INSTALL = ["--no-index", "--no-deps", "--no-build-isolation", "--ignore-installed", "-q"]


@pytest.fixture(scope="module")
def scripts(tmp_path_factory):
    """The scripts folder of a new environment that has logocli from a wheel."""
    home = tmp_path_factory.mktemp("environment")
    venv.create(home, symlinks=os.name != "nt")
    paths = sysconfig.get_paths("venv", {"base": home, "platbase": home})
    # A plain path runs none of its own .pth files, so the checkout stays out of reach.
    Path(paths["purelib"], "libraries.pth").write_text(sysconfig.get_path("purelib"))
    run(Path(paths["scripts"]), home, f"pip install {shlex.quote(str(REPOSITORY))}")
    return Path(paths["scripts"])


@pytest.fixture
def folder(tmp_path):
    shutil.copytree(REPOSITORY / "examples", tmp_path / "examples")
    return tmp_path


def run(scripts, folder, line, status=0):
    program, *arguments = shlex.split(line)
    start = [scripts / program] if program == "logocli" else [scripts / "python", "-m", program]
    done = subprocess.run(
        [*start, *arguments, *OFFLINE_INSTALL * (arguments[0] == "install")],
        cwd=folder,
        env={name: value for name, value in os.environ.items() if name != "PYTHONPATH"},
        capture_output=True,
        encoding="utf-8",
    )
    assert done.returncode == status, f"{line}\n{done.stdout}{done.stderr}"
    return done


def commands_in(page):
    return "".join(re.findall(r"```sh\n(.*?)```", page, re.DOTALL)).splitlines()


def test_the_example_package_trains_and_detects_with_two_workers(scripts, folder):
    for line in commands_in((folder / "examples/plugin/README.md").read_text("utf-8")):
        run(scripts, folder, line)
    scores = json.loads((folder / "scores.json").read_text())
    assert min(scores["precision"], scores["recall"]) >= 0.9

    run(scripts, folder, "pip uninstall --yes logocli-outlines")
    refusal = run(scripts, folder, "logocli detect examples/photos --model outlines.model", 1)
    assert "Install the package 'logocli-outlines'" in refusal.stderr


def test_the_tutorial_makes_a_working_plugin_in_under_40_lines(scripts, folder):
    page = (REPOSITORY / "docs/writing-a-plugin.md").read_text("utf-8")
    files = dict(re.findall(r"^`(inkspots/\S+)`[^\n]*:\n\n```\w+\n(.*?)```", page, re.S | re.M))
    assert len(files) == 3
    assert sum(text.count("\n") for name, text in files.items() if "test_" not in name) < 40
    (folder / "inkspots").mkdir()
    for name, text in files.items():
        (folder / name).write_text(text)
    for line in commands_in(page):
        run(scripts, folder, line)
    assert json.loads((folder / "coverage.json").read_text())["coverage"] >= 0.9
