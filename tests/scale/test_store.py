"""The store spares the work of looking, and never changes a result."""

import os
import sqlite3
import stat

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
            database.execute("UPDATE arrays SET value = (SELECT max(value) FROM arrays)")
        database.close()
    elif harm == "not a folder":
        monkeypatch.setenv("LOGOCLI_STORE", str(first.output / "store"))
    else:
        file.write_bytes(b"x" * 9000 if harm == "overwritten" else file.read_bytes()[:9000])
    assert detect(folder, "b.json").output.read_bytes() == first.output.read_bytes()


def test_the_oldest_entries_go_at_the_limit_and_the_rest_on_request(
    cli, detect, monkeypatch, tmp_path
):
    photos = {f"{n:03}.png": [("Ruby", n % 100, n // 100, 30, 30)] for n in range(400)}
    folder = write_toy_folder(tmp_path / "many", photos)
    monkeypatch.setenv("LOGOCLI_STORE_GB", "0.0001")
    detect(folder)
    held = logocli.store_info()
    assert 0 < held.pictures < 400 and held.size <= 100_000
    assert detect(folder / "399.png", "new.json").stored == 1
    assert detect(folder / "000.png", "old.json").stored == 0
    assert "store" in cli("store", "info").stdout
    cli("store", "clear")
    assert logocli.store_info().size == 0


def test_search_ranks_by_likeness_and_writes_ordinary_results(folder, cli, toy_model, tmp_path):
    Image.fromarray(toy_pixels([("Moss", 1, 1, 28, 28)], (30, 30))).save(tmp_path / "moss.png")
    cli("search", folder, "--like", "moss.png", "--model", toy_model, "--top", 1, "--crops", "cut")
    assert detections_in(tmp_path / "matches.json") == {"b.png": [("moss", *LEFT)]}
    assert len(list(tmp_path.glob("cut/moss/*.jpg"))) == 1
    assert logocli.report(tmp_path / "matches.json", tmp_path / "r.html").unread == []
    with pytest.raises(logocli.UsageError, match="reads no text"):
        logocli.search(folder, tmp_path / "t.json", text="moss", model=toy_model)
