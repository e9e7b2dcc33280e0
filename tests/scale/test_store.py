"""The store spares the work of looking, and never changes a result."""

import os
import sqlite3
import stat
import tarfile

import pytest
from PIL import Image

import logocli
from support import detections_in, toy_pixels, write_toy_folder

LEFT, RIGHT = (10, 20, 50, 40), (90, 50, 50, 40)
PHOTOS = {"a.png": [("Ruby", *LEFT)], "b.png": [("Moss", *LEFT), ("Ruby", *RIGHT)], "c.png": []}


@pytest.fixture
def folder(tmp_path):
    return write_toy_folder(tmp_path / "photos", PHOTOS)


def test_another_question_is_answered_from_the_store_as_a_fresh_run_would(folder, detect, store):
    assert detect(folder).stored == 0
    question = {"brands": ["Moss"], "min_score": 0.2}
    second, fresh = (
        detect(folder, "b.json", **question),
        detect(folder, "c.json", fresh=True, **question),
    )
    assert (second.stored, fresh.stored) == (3, 0)
    assert second.output.read_bytes() == fresh.output.read_bytes()
    assert {stat.S_IMODE(path.stat().st_mode) & 0o77 for path in (store, *store.iterdir())} == {0}


def test_a_moved_photo_is_known_and_a_changed_photo_or_option_is_not(folder, detect):
    detect(folder)
    (folder / "a.png").rename(folder / "z.png")
    before = (folder / "c.png").stat()
    Image.fromarray(toy_pixels([("Moss", *RIGHT)])).save(folder / "c.png")
    os.utime(folder / "c.png", ns=(before.st_atime_ns, before.st_mtime_ns))
    again = detect(folder, "b.json")
    assert (again.stored, detections_in(again.output)["c.png"]) == (2, [("Moss", *RIGHT)])
    other = detect(folder, "c.json", settings={"blobs": {"least_area": 5000}})
    assert (other.stored, other.found) == (0, {})


@pytest.mark.parametrize("harm", ["overwritten", "cut short", "wrong values", "not a folder"])
def test_a_damaged_store_costs_only_time(folder, detect, store, monkeypatch, harm):
    first, file = detect(folder), store / "store-2.sqlite"
    if harm == "wrong values":
        with sqlite3.connect(file) as database:
            database.execute("UPDATE entries SET value = (SELECT max(value) FROM entries)")
        database.close()
    elif harm == "not a folder":
        monkeypatch.setenv("LOGOCLI_STORE", str(first.output / "store"))
    else:
        file.write_bytes(b"x" * 9000 if harm == "overwritten" else file.read_bytes()[:9000])
    assert detect(folder, "b.json").output.read_bytes() == first.output.read_bytes()


def test_with_room_for_most_of_a_job_that_much_is_found_again(
    cli, detect, monkeypatch, tmp_path, caplog
):
    photos = {f"{n:03}.png": [("Ruby", n % 100, n // 100, 30, 30)] for n in range(300)}
    folder = write_toy_folder(tmp_path / "many", photos)
    detect(folder)
    assert "full" not in caplog.text
    limit = 0.8 * logocli.clear_store().size
    monkeypatch.setenv("LOGOCLI_STORE_GB", str(limit / 1e9))
    hits = [detect(folder, f"{run}.json").stored for run in range(4)]
    assert hits[0] == 0 and all(0.7 * 300 < count < 0.85 * 300 for count in hits[1:])
    assert caplog.text.count("The store is full") == 4
    assert logocli.store_info().size <= limit

    # Another job takes its room from what was used longest ago.
    other = {"blobs": {"least_area": 21}}
    assert [detect(folder, f"{n}.json", settings=other).stored > 150 for n in "ab"] == [False, True]
    assert "pictures" in cli("store", "info").stdout
    cli("store", "clear")
    assert logocli.store_info().size == 0


def test_a_locked_store_is_still_read_and_costs_one_note(folder, cli, toy_model, store):
    cli("detect", folder / "a.png", "--model", toy_model, "-o", "first.json")
    holder = sqlite3.connect(store / "store-2.sqlite")
    holder.execute("BEGIN IMMEDIATE")
    done = cli("detect", folder, "--model", toy_model)
    holder.close()
    assert done.stderr.count("database is locked") == 1
    assert "The store held 1 picture" in done.stdout


def test_a_store_that_cannot_be_opened_costs_one_note(folder, cli, toy_model, monkeypatch):
    monkeypatch.setenv("LOGOCLI_STORE", str(folder / ("x" * 300) / "store"))
    assert cli("detect", folder, "--model", toy_model).stderr.count("LOGOCLI_STORE") == 1
    assert "Cannot use the store" in cli("store", "info", status=1).stderr


@pytest.mark.parametrize("scheme", ["file", "tar"])
def test_a_changed_file_of_the_same_size_and_time_is_searched_again(detect, tmp_path, scheme):
    (folder := tmp_path / "photos").mkdir()
    url = folder.as_uri() if scheme == "file" else f"tar://::{tmp_path / 'photos.tar'}"
    for brand in "Ruby", "Moss":
        Image.fromarray(toy_pixels([(brand, *LEFT)])).save(folder / "a.bmp")
        os.utime(folder / "a.bmp", (1e9, 1e9))
        with tarfile.open(tmp_path / "photos.tar", "w") as archive:
            archive.add(folder / "a.bmp", "a.bmp")
        assert detections_in(detect(url).output) == {"a.bmp": [(brand, *LEFT)]}


def test_search_gives_the_same_whatever_the_store_holds(toy_model, tmp_path, monkeypatch):
    monkeypatch.setattr("logocli._jobs.search.ranking._SHORTLIST", 2)
    brands = ["Ruby", "Navy Blue", "Moss"] * 7
    photos = {f"{n:02}.png": [(brand, 5 * n, 20, 30, 30)] for n, brand in enumerate(brands)}
    folder = write_toy_folder(tmp_path / "many", photos)
    Image.fromarray(toy_pixels([("Moss", 1, 1, 28, 28)], (30, 30))).save(tmp_path / "moss.png")
    choices = {"like": tmp_path / "moss.png", "model": toy_model, "top": 2, "jobs": 1}
    first, second = (logocli.search(folder, tmp_path / f"{n}.json", **choices) for n in "ab")
    assert (first.searched, second.searched) == (21, 21)
    assert (first.summary.stored, second.summary.stored) == (0, 21)
    assert [brands[int(match.name[:2])] for match in first.matches] == ["Moss", "Moss"]
    assert first.summary.output.read_bytes() == second.summary.output.read_bytes()


def test_search_ranks_by_likeness_and_writes_ordinary_results(folder, cli, toy_model, tmp_path):
    Image.fromarray(toy_pixels([("Moss", 1, 1, 28, 28)], (30, 30))).save(tmp_path / "moss.png")
    cli("search", folder, "--like", "moss.png", "--model", toy_model, "--top", 1, "--crops", "cut")
    assert detections_in(tmp_path / "matches.json") == {"b.png": [("moss", *LEFT)]}
    assert len(list(tmp_path.glob("cut/moss/*.jpg"))) == 1
    assert logocli.report(tmp_path / "matches.json", tmp_path / "r.html").unread == []
    with pytest.raises(logocli.UsageError, match="reads no text"):
        logocli.search(folder, tmp_path / "t.json", text="moss", model=toy_model)
