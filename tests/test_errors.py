"""Each mistake gets one line that names the cause, the right exit status, and leaves no file."""

import shlex
import shutil

import pytest

from support import run_cli

MISTAKES = [
    ("detect nowhere --model toy.model", 1, "nowhere"),
    ("detect empty --model toy.model", 1, "no photos"),
    ("detect data --model nothing.model", 1, "nothing.model"),
    ("detect data --model cut.model", 1, "damaged"),
    ("detect data --proposer blob", 2, "Did you mean 'blobs'"),
    ("detect data --proposer blobs", 2, "No model is bundled"),
    ("detect data --model toy.model --set blobs.least=3", 2, "Did you mean 'least_area'"),
    ("detect data --model toy.model --set blobs.least_area=many", 2, "blobs.least_area"),
    ("detect data --model toy.model --set mser.delta=3", 2, "does not use"),
    ("detect data --model toy.model --set mean-colour.gain=2", 2, "fixed when"),
    ("detect data --model toy.model --set delta", 2, "PLUGIN.OPTION=VALUE"),
    ("detect data --model toy.model --config cut.json", 2, "TOML"),
    ("detect data --model toy.model --brands Rubi", 2, "'Rubi'"),
    ("detect data --model toy.model -o toy.model", 2, "also an input"),
    ("detect data --model toy.model --draw data", 2, "holds the input"),
    ("detect data/00.png --model toy.model --crops notes", 2, "holds other files"),
    ("detect data --model toy.model --wrong", 2, "--wrong"),
    ("train cut.json --method toy -o m", 1, "cut.json"),
    ("train empty --method toy -o m", 1, "empty"),
    ("train data --method toy --feature blobs -o m", 2, "no feature called 'blobs'"),
    ("train data --method toy -o data/annotations.json", 2, "also an input"),
    ("eval --gt data", 1, "logocli detect"),
    ("eval --gt data --pred cut.json", 1, "cut.json"),
    ("crossval data --method toy --folds 99", 2, "99 folds"),
    ("info cut.json", 1, "not a logocli model"),
]


@pytest.fixture(scope="module")
def folder(tmp_path_factory, toy_data, toy_model):
    folder = tmp_path_factory.mktemp("mistakes")
    shutil.copytree(toy_data, folder / "data")
    shutil.copy(toy_model, folder)
    (folder / "empty").mkdir()
    (folder / "notes").mkdir()
    (folder / "notes" / "mine.txt").touch()
    (folder / "cut.model").write_bytes(toy_model.read_bytes()[:-9])
    (folder / "cut.json").write_text((toy_data / "annotations.json").read_text()[:200])
    return folder


@pytest.mark.parametrize(("command", "status", "cause"), MISTAKES)
def test_mistake(folder, command, status, cause):
    before = {path: path.stat().st_mtime_ns for path in folder.rglob("*.*")}
    done = run_cli(*shlex.split(command), cwd=folder, status=status)
    said = (line for line in done.stderr.splitlines() if line.strip() and "|" not in line)
    (line,) = (line for line in said if not line.startswith("Read 1 brand"))
    assert cause in line
    assert {path: path.stat().st_mtime_ns for path in folder.rglob("*.*")} == before
