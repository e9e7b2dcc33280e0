"""Photos on a real S3 server, and work on a real Dask cluster, all on this machine."""

import json
import shutil
import subprocess
import sys
from contextlib import ExitStack

import psutil
import pytest

import logocli
from clips import steady, write_clip
from faults import CRASHES, HANGS, is_alive, numbered, wait_until, write_wide
from support import cli_environment, detections_in, write_toy_folder


@pytest.fixture
def bucket(monkeypatch, tmp_path):
    """An empty `s3://photos`, and a file system that writes to it."""
    s3fs, moto = pytest.importorskip("s3fs"), pytest.importorskip("moto.server")
    server = moto.ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    settings = {
        "AWS_ENDPOINT_URL": f"http://127.0.0.1:{server.get_host_and_port()[1]}",
        "AWS_ACCESS_KEY_ID": "dummy",
        "AWS_SECRET_ACCESS_KEY": "dummy",
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_CONFIG_FILE": str(tmp_path / "none"),
        "AWS_SHARED_CREDENTIALS_FILE": str(tmp_path / "none"),
        "no_proxy": "127.0.0.1",
    }
    for name, value in settings.items():
        monkeypatch.setenv(name, value)
    system = s3fs.S3FileSystem(skip_instance_cache=True)
    system.mkdir("photos")
    yield system
    server.stop()


def test_a_folder_on_s3_gives_the_same_results_as_on_disk(bucket, detect, tmp_path):
    odd = {"may/靴 café 50% #1[a].png": [("Ruby", 9, 9, 30, 30)], "may/.hidden.png": []}
    folder = write_toy_folder(tmp_path / "photos", numbered(4) | odd)
    shutil.copy(folder / "000.png", folder / "no-suffix")
    (folder / "empty.jpg").touch()
    write_clip(folder / "clip.mp4", steady(30), lambda time: [("Moss", 8, 8, 40, 40)] * (time > 22))
    local = detect(folder, "local.json", draw=folder / "drawn")
    for path in filter(lambda path: path.is_file(), folder.rglob("*")):
        bucket.pipe_file(f"photos/2026/{path.relative_to(folder)}", path.read_bytes())

    remote = detect("s3://photos/2026/")
    expected, found = (json.loads(summary.output.read_text()) for summary in (local, remote))
    expected["info"]["root"] = "s3://photos/2026"
    assert found == expected
    assert (remote.photos, remote.found["Moss"].seconds, len(remote.skipped)) == (6, 7.96, 1)
    assert detect("s3://photos/2026/", "moss.json", brands=["Moss"]).stored >= 6
    results = logocli.read_results(remote.output)
    assert {results.picture(photo).width for photo in results.photos[::9]} == {160}
    assert logocli.evaluate(folder / "annotations.json", remote.output).overall.recall == 1

    bucket.pipe_file("photos/2026/001.png", (folder / "002.png").read_bytes())
    assert detect("s3://photos/2026").reused == 5 + 30
    assert detections_in(remote.output)["001.png"] == numbered(4)["002.png"]
    with pytest.raises(logocli.LogocliError, match="Cannot list s3://photos/nothing"):
        detect("s3://photos/nothing")


def test_several_urls_are_named_from_their_common_folder(cli, tmp_path, toy_model):
    for name in "may", "june":
        write_toy_folder(tmp_path / name, {"a.png": []})
    cli("detect", f"file://{tmp_path}/may", f"file://{tmp_path}/june/a.png", "--model", toy_model)
    assert list(detections_in(tmp_path / "detections.json")) == ["june/a.png", "may/a.png"]


@pytest.fixture
def cluster(tmp_path, faulty_plugin):
    """The address and the process of a scheduler, and its two workers' processes."""
    pytest.importorskip("distributed")
    meeting = tmp_path / "scheduler.json"
    with ExitStack() as stack:

        def start(kind, *options):
            local = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"
            command = sys.executable, "-m", f"distributed.cli.dask_{kind}", *local, *options
            process = subprocess.Popen(
                [*command, "--scheduler-file", meeting],
                env=cli_environment(faulty_plugin),
                stderr=stack.enter_context((tmp_path / f"{kind}.log").open("a")),
            )
            stack.callback(stop, process)
            return process

        def stop(process):
            if process.poll() is None:
                for child in psutil.Process(process.pid).children():
                    child.terminate()
                process.kill()
            process.wait()

        scheduler = start("scheduler", "--port", "0")
        options = "--nthreads", "1", "--local-directory", str(tmp_path)
        # Under its nanny, as by default, a worker is a daemon; without, it stays dead when killed.
        workers = [start("worker", *options, nanny) for nanny in ("--nanny", "--no-nanny")]
        wait_until(lambda: (tmp_path / "worker.log").read_text().count("Registered to") == 2)
        yield json.loads(meeting.read_text())["address"], scheduler, workers


def test_a_cluster_that_loses_a_worker_gives_the_local_results(cluster, job, tmp_path):
    address, scheduler, (_, doomed) = cluster
    folder = write_toy_folder(tmp_path / "photos", numbered(90))
    write_clip(folder / "clip.mp4", steady(4), lambda time: [("Moss", 8, 8, 40, 40)])
    write_wide(folder / "crash.png", CRASHES)
    job.run("-o", "local.json", "--fresh", pause=0.02, status=3)
    (tmp_path / "work.log").unlink()

    process = job.start("--scheduler", address, pause=0.02)
    wait_until(lambda: sum(parent == doomed.pid for _, parent, _ in job.work()) >= 5)
    doomed.kill()
    assert len(job.work()) < 90
    shown = process.communicate(timeout=120)[0]
    assert process.returncode == 3, shown
    assert (tmp_path / "detections.json").read_bytes() == (tmp_path / "local.json").read_bytes()
    loaded = set(job.work())
    assert len(loaded) == len({pid for pid, *_ in loaded}), "a process loaded the model twice"
    wait_until(lambda: not any(is_alive(pid) for pid, *_ in loaded), 10)

    # A killed command leaves nothing running on the cluster either.
    write_wide(folder / "a-hang.png", HANGS)
    (folder / "crash.png").unlink()
    begun, process = len(job.work()), job.start("--scheduler", address, pause=0.02)
    job.wait_for_work(begun + 1)
    process.kill()
    process.communicate()
    wait_until(lambda: not is_alive(job.work()[-1][0]), 20)

    process = job.start("--scheduler", address, pause=0.02)
    job.wait_for_work(begun + 2)
    scheduler.kill()
    shown = process.communicate(timeout=120)[0]
    assert (process.returncode, "Traceback" in shown) == (1, False), shown
    assert "run the same command" in shown


def test_search_runs_on_a_cluster_and_draws_the_best_frames(cluster, cli, toy_model, tmp_path):
    folder = write_toy_folder(tmp_path / "photos", {"a.png": [("Ruby", 8, 8, 40, 40)]})
    write_clip(folder / "clip.mp4", steady(3), lambda time: [("Moss", 8, 8, 40, 40)])
    query = write_toy_folder(tmp_path / "query", {"moss.png": [("Moss", 1, 1, 28, 28)]}, (30, 30))
    command = "search", folder, "--like", query / "moss.png", "--model", toy_model, "--top", 1
    cli(*command, "--scheduler", cluster[0], "--crops", "cut")
    (match,) = logocli.read_results(tmp_path / "matches.json").photos
    assert (match.name, match.timestamp, match.duration) == ("clip.mp4", 0, None)
    assert len(list(tmp_path.glob("cut/moss/clip.mp4/*.jpg"))) == 1
    # The cluster's work has reached this machine's store.
    assert "The store held 2 pictures" in cli(*command, "-o", "local.json").stdout
    assert (tmp_path / "local.json").read_bytes() == (tmp_path / "matches.json").read_bytes()
