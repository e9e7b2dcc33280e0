import json
import os
import random
import resource
import shutil
import signal
import time

import psutil
import pytest

import logocli
from clips import steady, write_clip
from faults import CRASHES, CRASHES_ONCE, HANGS, RAISES, is_alive, numbered, wait_until, write_wide
from support import detections_in, write_toy_folder


def test_twenty_kills_lose_and_duplicate_nothing(job, tmp_path):
    photos = numbered(60)
    write_toy_folder(tmp_path / "photos", photos)
    write_clip(
        tmp_path / "photos/z.mp4",
        steady(90, 1),
        lambda time: [("Moss", 8 + int(time * 7) % 90, 8, 40, 40)],
    )
    options, pause = ("--jobs", 2, "--fps", 5, "--summary", "totals.csv"), 0.02
    job.run(*options, "--fresh", pause=pause)
    looks = len(job.work())
    outputs = [tmp_path / "detections.json", tmp_path / "totals.csv"]
    unbroken = [path.read_bytes() for path in outputs]
    for path in *outputs, tmp_path / ".detections.json.journal", tmp_path / "work.log":
        path.unlink()

    rng = random.Random(5)
    for kill in range(20):
        # Every fifth kill comes as the command starts; the others, among photos or among frames.
        begun, deadline = len(job.work()), time.monotonic() + rng.uniform(0, 1)
        goal = begun + max(1, round((0.9 * looks - begun) / (20 - kill)))
        if kill == 19:  # By then at least one of the video's three segments is done.
            goal = begun + 65
        process = job.start(*options, pause=pause)
        if kill % 5:
            job.wait_for_work(goal)
        while not kill % 5 and time.monotonic() < deadline and len(job.work()) == begun:
            time.sleep(0.005)
        process.kill()
        process.communicate(timeout=60)  # The pipe closes when the last child is gone.
        assert process.returncode == -signal.SIGKILL
    begun = len(job.work())
    job.run(*options, pause=pause)

    assert [path.read_bytes() for path in outputs] == unbroken
    assert photos.items() <= detections_in(outputs[0]).items()
    assert 0 < len(job.work()) - begun < looks - len(photos), (
        "the photos and a segment were done before"
    )
    left = {path.name for path in tmp_path.iterdir()}
    assert left == {"photos", "work.log", ".detections.json.journal", *(x.name for x in outputs)}


def test_a_kill_while_the_results_are_written_leaves_no_litter(job, tmp_path):
    write_toy_folder(tmp_path / "photos", numbered(400), size=(128, 72))
    process = job.start("-o", "table.csv")
    wait_until(lambda: any(tmp_path.glob(".*.partial")) or process.poll() is not None)
    process.kill()
    process.communicate()
    job.run("-o", "table.csv")
    assert len(job.work()) == 400
    assert len((tmp_path / "table.csv").read_text().splitlines()) == 401
    assert not [*tmp_path.glob(".*.partial"), *tmp_path.glob("table.1.*")]


@pytest.mark.parametrize("left", [[], ["lock"]])
def test_a_kill_just_before_or_after_the_writing_leaves_no_litter(job, tmp_path, left):
    write_toy_folder(tmp_path / "photos", numbered(1))
    folder = tmp_path / ".logocli-0123456789ab.partial"
    folder.mkdir()
    for name in left:
        (folder / name).touch()
    os.utime(folder, (0, 0))
    job.run()
    assert not folder.exists()


def test_ctrl_c_says_how_to_go_on(job, tmp_path):
    write_toy_folder(tmp_path / "photos", numbered(60))
    process = job.start("--jobs", 2, pause=0.02, start_new_session=True)
    job.wait_for_work(10)
    os.killpg(process.pid, signal.SIGINT)
    shown = process.communicate(timeout=60)[0]
    assert process.returncode == 130
    assert "same command" in shown
    assert "Traceback" not in shown
    assert "An earlier run had done" in job.run("--jobs", 2, pause=0.02)
    assert detections_in(tmp_path / "detections.json") == numbered(60)
    assert len(job.work()) <= 64


def test_a_full_disk_is_an_error_and_the_run_goes_on_afterwards(job, tmp_path):
    write_toy_folder(tmp_path / "photos", numbered(80))

    def little_space():
        resource.setrlimit(resource.RLIMIT_FSIZE, (300_000, 300_000))

    assert "Free some space" in job.run("--jobs", 1, status=1, preexec_fn=little_space)
    assert 3 < len(job.work()) < 80
    assert not (tmp_path / "detections.json").exists()
    job.run("--jobs", 1)
    assert detections_in(tmp_path / "detections.json") == numbered(80)
    assert len(job.work()) <= 82


def test_a_crash_a_hang_or_an_exception_costs_that_photo_alone(job, tmp_path):
    write_toy_folder(tmp_path / "photos", numbered(6))
    widths = {"crash": CRASHES, "hang": HANGS, "raise": RAISES, "unlucky": CRASHES_ONCE}
    for name, width in widths.items():
        write_wide(tmp_path / f"photos/002-{name}.png", width)
    job.run("--jobs", 2, "--timeout", 2, status=3)
    skipped = logocli.read_results(tmp_path / "detections.json").skipped
    assert {item.name: item.reason for item in skipped} == {
        "002-crash.png": "its worker crashed (exit code -11)",
        "002-hang.png": "not done after 2 seconds",
        "002-raise.png": "ZeroDivisionError: a plugin's fault",
    }
    unlucky = {"002-unlucky.png": [("Ruby", 5, 5, 30, 20)]}
    assert detections_in(tmp_path / "detections.json") == numbered(6) | unlucky


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGTERM, signal.SIGINT])
def test_no_worker_outlives_the_command_even_if_stuck(job, tmp_path, ending):
    write_wide(tmp_path / "photos/a.png", HANGS)
    process = job.start()
    job.wait_for_work(1)
    children = [child.pid for child in psutil.Process(process.pid).children(recursive=True)]
    assert job.work()[0][0] in children
    if ending == signal.SIGKILL:
        assert "Another run is writing detections.json" in job.run(status=1)
    process.send_signal(ending)
    process.communicate(timeout=30)
    wait_until(lambda: not any(map(is_alive, children)), 10)


def test_two_runs_at_once_leave_one_whole_file(job, tmp_path):
    write_toy_folder(tmp_path / "photos", numbered(40))
    runs = [job.start("--jobs", 1, pause=0.02) for _ in range(2)]
    shown = [run.communicate(timeout=120)[0] for run in runs]
    for run, text in zip(runs, shown, strict=True):
        assert run.returncode == 0 or "Another run is writing" in text
    assert detections_in(tmp_path / "detections.json") == numbered(40)
    assert len(job.work()) == 40


def test_a_grown_folder_costs_only_what_is_new_or_changed(detect, tmp_path):
    photos = {name.replace("png", "bmp"): logos for name, logos in numbered(5).items()}
    folder = write_toy_folder(tmp_path / "photos", photos)
    assert detect(folder).reused == 0
    shutil.copy(folder / "000.bmp", folder / "new.bmp")
    (folder / "004.bmp").unlink()
    before = (folder / "001.bmp").stat()
    shutil.copyfile(folder / "002.bmp", folder / "001.bmp")  # The same size, and the same time:
    os.utime(folder / "001.bmp", ns=(before.st_atime_ns, before.st_mtime_ns))

    summary = detect(folder)
    assert (summary.photos, summary.reused, summary.moved_aside) == (5, 3, {})
    detect(folder, "unbroken.json")
    assert (tmp_path / "unbroken.json").read_bytes() == summary.output.read_bytes()
    assert detections_in(summary.output)["001.bmp"] == photos["002.bmp"]
    assert detect(folder, fresh=True).reused == 0


def test_another_model_or_option_reuses_nothing(detect, tmp_path, toy_data, toy_model):
    folder = write_toy_folder(tmp_path / "photos", numbered(1))
    model = logocli.load_model(toy_model)
    state = model.parts.classifier.state()
    model.parts.classifier.restore({**state, "means": state["means"] + 0.01})
    logocli.save_model(model, tmp_path / toy_model.name)
    changes = [
        {"model": tmp_path / toy_model.name},
        {"min_score": 0.2},
        {"brands": ["Ruby"]},
        {"settings": {"blobs": {"least_area": 21}}},
        {"fps": 2},
    ]
    detect(folder)
    for number, change in enumerate(changes):
        summary = detect(folder, **change)
        assert summary.reused == 0, change
        assert summary.moved_aside
        if number % 2:  # A mistyped command must not cost a night's work.
            assert detect(folder).reused == 1


def test_results_for_other_files_or_edited_by_hand_are_kept(detect, tmp_path):
    folder = write_toy_folder(tmp_path / "photos", numbered(2))
    output = detect(folder).output
    assert list(detections_in(detect(folder / "001.png").moved_aside[output])) == list(numbered(2))
    output.write_text(edited := json.dumps(json.loads(output.read_text()) | {"annotations": []}))
    assert detect(folder / "001.png").moved_aside[output].read_text() == edited


def test_pictures_follow_the_results(detect, tmp_path):
    folder = write_toy_folder(tmp_path / "photos", numbered(3))
    crops = tmp_path / "crops"

    def cropped(folder):
        return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*.jpg"))

    detect(folder)
    assert detect(folder, crops=crops).reused == 0
    (crops / "Moss/002.png.1.jpg").unlink()
    shutil.copy(folder / "000.png", folder / "001.png")
    assert detect(folder, crops=crops).reused == 2
    expected = ["Ruby/000.png.1.jpg", "Ruby/001.png.1.jpg"]
    assert cropped(crops) == expected
    aside = detect(folder, crops=crops, brands=["Moss"]).moved_aside[crops]
    assert (cropped(crops), cropped(aside)) == (["Moss/002.png.1.jpg"], expected)
    with pytest.raises(logocli.UsageError, match="holds the input"):
        detect(crops, crops=crops)


def test_a_damaged_journal_is_named(detect, tmp_path):
    folder = write_toy_folder(tmp_path / "photos", numbered(1))
    (tmp_path / ".detections.json.journal").write_bytes(b"x" * 5000)
    with pytest.raises(logocli.LogocliError, match=r"journal is damaged.*Delete it"):
        detect(folder)


def test_a_run_in_which_every_picture_fails_alike_stops_early(job, tmp_path):
    for number in range(40):
        write_wide(tmp_path / f"photos/{number:02}.png", RAISES)
    assert "failed in the same way: ZeroDivisionError" in job.run(status=1)
    assert len(job.work()) < 15
    assert not (tmp_path / "detections.json").exists()

    write_wide(tmp_path / "photos/zz.png", 160)
    for _ in range(2):  # The second run tries only those that failed.
        assert "Skipped 40 files" in job.run(status=3)


def test_a_folder_of_which_nothing_can_be_read_is_a_failure(cli, toy_model, tmp_path):
    for name in "a.jpg", "b.jpg":
        (tmp_path / name).touch()
    shown = cli("detect", ".", "--model", toy_model, status=1).stderr
    assert "None of the 2 files can be read: the file is empty" in shown
