"""Marks belong to the pictures: they outlast the results, merge, and reach the commands."""

import json
import shutil
import subprocess
from pathlib import Path
from types import SimpleNamespace
from urllib.error import HTTPError

import openpyxl
import pytest

import logocli
from pages import amounts, ask, converted, decide, write_match
from support import COMMAND, write_toy_folder

LEFT, RIGHT = (10, 20, 50, 40), (90, 50, 50, 40)
FOUND = {
    "a.png": [("Ruby", *LEFT, 0.9), ("Teal", *RIGHT, 0.8)],
    "b.png": [("Moss", *LEFT, 0.7), ("Ruby", *RIGHT, 0.3)],
}
STORED = Path(__file__).parents[1] / "stored/review"


def brands_in(results, **options):
    return {name: [row[0] for row in rows] for name, rows in converted(results, **options).items()}


def seconds_in(results):
    book = logocli.report(results, results.with_suffix(".xlsx")).output
    _, *rows = openpyxl.load_workbook(book)["Totals"].values
    return {brand: seconds for brand, seconds, *_ in rows if seconds}


def colleague(serve, results):
    return serve(shutil.copy(results, results.with_name("theirs.json")))


def test_an_action_survives_a_kill_and_the_commands_use_it_unasked(write_found, cli, tmp_path):
    results = write_found(FOUND)
    command = [*COMMAND, "review", "--no-browser"]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, text=True) as process:
        app = SimpleNamespace(url=process.stdout.readline().split()[-1])
        decide(app, "Moss", brand="Fern")
        ask(app, "threshold", {"score": 0.25})
        process.kill()
    assert (
        "review in detections.marks.jsonl"
        in cli("convert", results.name, "--to", "csv", "-o", "a.csv").stdout
    )
    assert "review in detections.marks.jsonl" in cli("report", "--brand", "fern").stdout
    assert "from a score of 0.25" in (tmp_path / "report.html").read_text("utf-8")
    assert brands_in(results)["b.png"] == ["Fern", "Ruby"]
    assert brands_in(results, min_score=0.85) == {"a.png": ["Ruby"], "b.png": ["Fern"]}
    assert (
        "review" not in cli("convert", results, "--to", "csv", "-o", "b.csv", "--no-marks").stdout
    )
    assert "Fern" not in (tmp_path / "b.csv").read_text("utf-8")


def test_a_line_that_a_kill_cut_short_costs_only_itself(write_found, serve, caplog):
    app = serve(results := write_found(FOUND))
    decide(app, "Moss", wrong=True)
    app.marks.write_text(app.marks.read_text() + app.marks.read_text()[:70])
    decide(serve(results), "Teal", wrong=True)
    assert brands_in(results) == {"a.png": ["Ruby"], "b.png": []}
    assert "Line 2" in caplog.text


def test_marks_survive_a_grown_and_moved_folder_and_a_renamed_photo(toy_model, serve, tmp_path):
    folder = write_toy_folder(tmp_path / "photos", {"m.png": [("Ruby", *LEFT)], "n.png": []})
    results = logocli.detect(folder, tmp_path / "found.json", model=toy_model, jobs=1).output
    app = serve(results)
    ask(app, "draw", {"picture": 0, "box": RIGHT, "brand": "moss"})
    ask(app, "rename", {"old": "Ruby", "new": "Garnet"})
    folder = folder.rename(tmp_path / "moved")
    (folder / "m.png").rename(folder / "z.png")
    write_toy_folder(folder, {"a.png": [], "m.png": [("Ruby", *RIGHT)]})
    logocli.detect(folder, results, model=toy_model, jobs=1)
    found = converted(results)
    assert (found["z.png"], found["m.png"]) == (
        [("Garnet", *LEFT), ("Moss", *RIGHT)],
        [("Garnet", *RIGHT)],
    )


def test_marks_follow_the_boxes_of_another_model(write_found, serve):
    app = serve(results := write_found(FOUND))
    decide(app, "Teal", brand="Fern")
    decide(app, "Moss", wrong=True)
    ask(app, "decide", {"tracks": [ask(app, "pictures/1")["logos"][1]["row"]]})
    write_found(
        {
            "a.png": [("Moss", 88, 50, 50, 42, 0.9), ("Ruby", 0, 90, 20, 20, 0.6)],
            "b.png": [("Moss", 12, 22, 50, 40, 0.9), ("Teal", *LEFT, 0.6)],
        }
    )
    assert converted(results) == {
        "a.png": [("Fern", 88, 50, 50, 42), ("Ruby", 0, 90, 20, 20)],
        "b.png": [("Ruby", *RIGHT), ("Teal", *LEFT)],
    }


def test_crowded_marks_pair_one_to_one(write_found, serve):
    """Both marks are nearest to the first new box. The best pair first would leave one without."""
    app = serve(results := write_found({"a.png": [("Ruby", x, 0, 40, 40, 0.9) for x in (30, 10)]}))
    decide(app, "Ruby", wrong=True)
    write_found({"a.png": [("Ruby", x, 0, 40, 40, 0.9) for x in (24, 42)]})
    assert converted(results) == {"a.png": []}


def test_marks_on_tracks_survive_another_fps(toy_model, serve, tmp_path):
    place_at = write_match(clip := tmp_path / "match.mp4")
    results = logocli.detect(clip, tmp_path / "found.json", model=toy_model, jobs=1).output
    app = serve(results)
    assert amounts(app) == {"Moss": "4.4 s", "Ruby": "4.4 s", "Navy Blue": "0 s"}
    decide(app, "Ruby", wrong=True)
    decide(app, "Moss", brand="Fern")
    ask(app, "draw", {"picture": 5, "box": place_at(5), "brand": "Zel"})
    ask(app, "confirm", {"picture": 3})
    for fps in 1, 5, 0.7, 0.1:
        logocli.detect(clip, results, model=toy_model, jobs=1, fps=fps)
        assert seconds_in(results) == {"Zel": 4.6, "Fern": 4.4}, fps
    ask(serve(results), "save", {"what": "labels"})
    (frame,) = logocli.read_dataset([tmp_path / "found-labels.json"]).examples
    assert frame.truth.labels.tolist() == ["Zel"]
    assert frame.truth.boxes[0, 0] == pytest.approx(place_at(3)[0], abs=2)


def test_a_box_without_a_track_ends_at_the_cut(write_found, serve):
    frames = [{"timestamp": 0, "shot": 1}, {"timestamp": 1, "shot": 2}]
    images = [
        {"id": number, "file_name": "v.mp4", "width": 160, "height": 120, "duration": 1} | frame
        for number, frame in enumerate(frames)
    ]
    tracked = {"track_id": 1, "start": 0.4, "end": 2}
    found = {"0.png": [("Ruby", *LEFT, 0.3)], "1.png": [("Moss", *LEFT, 0.9, tracked)]}
    app = serve(write_found(found, images=images))
    decide(app, "Ruby")
    assert amounts(app) == {"Moss": "1.6 s", "Ruby": "0.4 s"}


def test_a_drawn_box_leaves_the_detection_under_it(write_found, serve):
    app = serve(results := write_found(FOUND))
    ask(app, "draw", {"picture": 1, "box": LEFT, "brand": "Fern"})
    assert (
        "model had found"
        in ask(app, "draw", {"picture": 0, "box": LEFT, "brand": "Ruby"})["message"]
    )
    assert brands_in(results) == {"a.png": ["Ruby", "Teal"], "b.png": ["Fern", "Moss"]}


def test_two_peoples_files_merge_by_union_in_any_order(write_found, serve, tmp_path, caplog):
    mine = serve(results := write_found(FOUND))
    theirs = colleague(serve, results)
    decide(mine, "Moss", brand="Fern")
    ask(mine, "rename", {"old": "Ruby", "new": "Garnet"})
    ask(theirs, "undo", {"id": decide(theirs, "Moss", wrong=True)["summary"]["undo"]})
    ask(theirs, "rename", {"old": "Teal", "new": "Aqua"})
    joined = tmp_path / "joined.jsonl"
    joined.write_text(theirs.marks.read_text() + mine.marks.read_text() * 2)
    expected = {"a.png": ["Aqua", "Garnet"], "b.png": ["Fern"]}
    assert brands_in(results, marks=theirs.marks) == expected
    assert brands_in(results, marks=joined, saved_marks=False) == expected
    serve(results, marks=theirs.marks)
    assert brands_in(results) == expected
    assert amounts(mine).keys() == {"Aqua", "Garnet", "Fern"}
    assert not caplog.text


@pytest.mark.parametrize(
    ("path", "first", "second"),
    [
        ("rename", {"old": "Moss", "new": "Lichen"}, {"old": "Moss", "new": "Fern"}),
        ("threshold", {"score": 0.2}, {"score": 0.6}),
        ("decide", {"rows": [2], "wrong": True}, {"rows": [2], "brand": "Fern"}),
        ("move", {"row": 2, "box": RIGHT}, {"row": 2, "box": (0, 0, 9, 9)}),
    ],
)
def test_a_conflict_is_announced_and_a_change_of_mind_is_none(
    write_found, serve, caplog, path, first, second
):
    mine = serve(results := write_found(FOUND))
    theirs = colleague(serve, results)
    ask(mine, path, first)
    ask(theirs, path, second)
    newer = converted(results, marks=theirs.marks, saved_marks=False)
    assert converted(results, marks=theirs.marks) == newer
    assert "Conflicts between marks: 1" in caplog.text
    caplog.clear()
    ask(mine, path, second)
    converted(results)
    assert not caplog.text


def test_a_rename_and_a_threshold_of_another_folder_are_not_applied(write_found, serve, tmp_path):
    app = serve(write_found(FOUND))
    ask(app, "rename", {"old": "Ruby", "new": "Garnet"})
    ask(app, "threshold", {"score": 0.95})
    results = write_found({"other.png": [("Ruby", *LEFT, 0.9)]})
    assert brands_in(results) == {"other.png": ["Ruby"]}
    with pytest.raises(logocli.LogocliError, match="of other pictures"):
        converted(results, marks=shutil.copy(app.marks, tmp_path / "given.jsonl"))


def test_a_name_can_be_used_again_after_its_brand_was_renamed(write_found, serve):
    app = serve(results := write_found(FOUND))
    ask(app, "rename", {"old": "Ruby", "new": "Garnet"})
    decide(app, "Moss", brand="Ruby")
    ask(app, "rename", {"old": "Teal", "new": "TEAL"})
    assert brands_in(results) == {"a.png": ["Garnet", "TEAL"], "b.png": ["Ruby"]}
    ask(app, "rename", {"old": "Garnet", "new": "Ruby"})
    assert brands_in(results) == {"a.png": ["Ruby", "TEAL"], "b.png": ["Ruby"]}


def test_marks_of_version_1_open_from_a_saved_page(tmp_path):
    """Release 0.1.0 wrote these. The page's styles and code are cut."""
    results = Path(shutil.copy(STORED / "detections.json", tmp_path))
    expected = {"a.png": [("Fern", *RIGHT)], "b.png": [("Moss", *LEFT), ("Ruby", *RIGHT)]}
    assert converted(results, marks=STORED / "reviewed.html") == expected


@pytest.mark.parametrize("file", ["marks-2.json", "reviewed-2.html"])
def test_marks_of_version_2_open_and_can_be_undone(serve, tmp_path, file):
    """Release 0.2.0 wrote these, and converted them to `expected`. The page's code is cut."""
    results = Path(shutil.copy(STORED / "detections.json", tmp_path))
    expected = json.loads((STORED / "converted-2.json").read_text())
    app = serve(results, marks=[STORED / file] * 2)
    assert json.loads(json.dumps(converted(results))) == expected
    for action in ask(app, "history")["actions"]:
        ask(app, "undo", {"id": action["id"]})
    assert converted(results, marks=STORED / file) == converted(results, saved_marks=False)


def test_a_page_of_an_earlier_release_is_never_replaced(write_found, tmp_path):
    shutil.copy(STORED / "reviewed-2.html", tmp_path / "report.html")
    logocli.report(write_found(FOUND), tmp_path / "report.html")
    assert (tmp_path / "report.1.html").read_bytes() == (STORED / "reviewed-2.html").read_bytes()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"images": []}', "does not hold a review's marks"),
        ("[" * 5000, "does not hold a review's marks"),
        ("<<<<<<< mine", "line 1 is not an action"),
        ('{"marks_version": 2, "pictures": [{}]}', "does not hold a review's marks"),
        ('{"marks_version": 3, "id": "a"}', "does not hold a review's marks"),
        ('{"marks_version": 2}', "are empty"),
        ('{"marks_version": 4}', "newer logocli"),
    ],
    ids=range(7),
)
def test_what_is_not_marks_is_refused(write_found, tmp_path, text, message):
    (tmp_path / "marks.json").write_text(text)
    with pytest.raises(logocli.LogocliError, match=message):
        logocli.report(write_found(FOUND), tmp_path / "r.html", marks=tmp_path / "marks.json")


def test_an_action_that_cannot_be_saved_does_not_count(write_found, serve):
    app = serve(write_found(FOUND))
    app.marks.mkdir()
    with pytest.raises(HTTPError, match="409"):
        decide(app, "Moss", wrong=True)
    app.marks.rmdir()
    assert "Moss" in amounts(app)
