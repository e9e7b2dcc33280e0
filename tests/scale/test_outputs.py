"""No output is lost to another job, to a second run or to a full disk."""

import os
import resource
import signal
import subprocess
import sys

import openpyxl
import pytest
from PIL import Image

import logocli
from clips import steady, write_clip
from logocli._formats.scratch import scratch_folder
from support import COMMAND, cli_environment, detections_in, toy_pixels, write_toy_folder

BOX = (20, 10, 40, 30)
PHOTOS = {"a.png": [("Ruby", *BOX)], "b.png": [("Moss", *BOX)]}


@pytest.fixture
def folder(tmp_path):
    return write_toy_folder(tmp_path / "photos", PHOTOS)


def write_query(path, brand):
    path.parent.mkdir(exist_ok=True)
    Image.fromarray(toy_pixels([(brand, 1, 1, 28, 28)], (30, 30))).save(path)
    return path


def test_two_queries_of_one_name_keep_both_results(folder, cli, toy_model, tmp_path):
    for brand in "Ruby", "Moss":
        query = write_query(tmp_path / brand / "logo.png", brand)
        cli("search", folder, "--like", query, "--model", toy_model, "--top", 1, "--crops", "cut")
    assert list(detections_in(tmp_path / "matches.1.json")) == ["a.png"]
    assert list(detections_in(tmp_path / "matches.json")) == ["b.png"]
    crops = sorted(path.relative_to(tmp_path).as_posix() for path in tmp_path.glob("cut*/*/*.jpg"))
    assert crops == ["cut.1/logo/a.png.1.jpg", "cut/logo/b.png.1.jpg"]


def test_matches_in_a_video_have_no_seconds_and_no_price(cli, toy_model, tmp_path):
    write_clip(tmp_path / "clip.mp4", steady(3), lambda time: PHOTOS["a.png"])
    cli(
        "search",
        "clip.mp4",
        "--like",
        write_query(tmp_path / "q.png", "Ruby"),
        "--model",
        toy_model,
    )
    assert "no seconds to price" in cli("report", "matches.json", "--price", 100, status=2).stderr
    assert (
        logocli.totals_by_brand(logocli.read_results(tmp_path / "matches.json").photos)["q"].seconds
        == 0
    )
    cli("report", "matches.json", "--brand", "q")
    assert "seconds" not in (tmp_path / "report.html").read_text().partition("<body>")[2]
    cli("report", "matches.json", "-o", "book.xlsx")
    assert next(openpyxl.load_workbook(tmp_path / "book.xlsx")["Totals"].values)[:2] == (
        "Brand",
        "Logos",
    )


@pytest.mark.parametrize("other", [{"results": "b.json"}, {"brand": "Ruby"}])
def test_a_page_replaces_only_one_about_the_same_thing(
    folder, detect, tmp_path, other, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    detect(folder)
    detect(folder / "b.png", "b.json")
    logocli.report(title="Draft")
    first = logocli.report(title="Final").output.read_bytes()
    logocli.report(**other)
    assert [path.read_bytes() for path in tmp_path.glob("report.*.html")] == [first]


def test_an_accuracy_page_of_other_results_is_kept(folder, detect, tmp_path):
    for results in detect(folder), detect(folder / "b.png", "b.json"):
        logocli.evaluate(folder, results.output, report=tmp_path / "eval.html")
    assert (tmp_path / "eval.1.html").exists()


def test_what_a_killed_run_left_is_removed_but_not_a_live_runs(folder, detect, tmp_path):
    script = (
        "import os, pathlib\nfrom logocli._formats.scratch import scratch_folder\n"
        "with scratch_folder(pathlib.Path('other.html')): os.kill(os.getpid(), 9)"
    )
    with scratch_folder(tmp_path / "live.html") as live:
        assert subprocess.call([sys.executable, "-c", script], cwd=tmp_path) == -signal.SIGKILL
        assert len(list(tmp_path.glob(".*.partial"))) == 2
        detect(folder)
        assert list(tmp_path.glob(".*.partial")) == [live.parent]
    assert not list(tmp_path.glob(".*.partial"))


def test_the_temporary_folder_is_not_needed(folder, toy_model, cli, tmp_path, monkeypatch):
    write_clip(folder / "clip.mp4", steady(2), lambda time: PHOTOS["a.png"])
    (unused := tmp_path / "guard").mkdir()
    (unused / "sitecustomize.py").write_text("import tempfile; tempfile.tempdir = '/dev/null/full'")
    cli("detect", folder, "--model", toy_model, "--draw", "drawn", plugins=[unused])
    cli("report", "-o", "book.xlsx", plugins=[unused])
    clip = logocli.detect(tmp_path / "drawn/clip.mp4.mp4", tmp_path / "x.json", model=toy_model)
    assert clip.seconds == pytest.approx(2, abs=0.05)


def run_with_little_space(folder, limit, *arguments):
    done = subprocess.run(
        [*COMMAND, *map(str, arguments)],
        cwd=folder,
        env=cli_environment() | {"LOGOCLI_STORE_GB": "0"},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)),
        capture_output=True,
        text=True,
    )
    assert (done.returncode, "Traceback" in done.stderr) == (1, False), done.stderr
    assert "Free some space" in done.stderr
    assert not list(folder.glob(".*.partial"))
    return done.stderr


def test_a_clip_that_does_not_fit_is_an_error(toy_model, tmp_path):
    noise = [Image.frombytes("L", (320, 240), os.urandom(76_800)) for _ in range(60)]
    noise[0].save(tmp_path / "a.gif", save_all=True, append_images=noise[1:], duration=40)
    arguments = "detect", "a.gif", "--model", toy_model, "--draw", "drawn"
    assert ".mp4" in run_with_little_space(tmp_path, 400_000, *arguments)
    assert not list(tmp_path.rglob("*.mp4"))


@pytest.mark.parametrize("limit", [1000, 3000, 6000])
def test_a_workbook_that_does_not_fit_is_an_error(folder, detect, tmp_path, limit):
    detect(folder)
    run_with_little_space(tmp_path, limit, "report", "-o", "book.xlsx")
    assert not (tmp_path / "book.xlsx").exists()
