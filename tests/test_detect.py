import json

from PIL import Image
from pycocotools.coco import COCO

from support import detections_in, write_toy_folder

PHOTOS = {
    "a.png": [("Ruby", 10, 20, 30, 40)],
    "deep/er/a.png": [("Moss", 100, 50, 40, 30), ("Navy Blue", 20, 30, 50, 50)],
    "nothing.png": [],
}


def test_finds_exact_boxes_at_any_depth(cli, tmp_path, toy_model):
    write_toy_folder(tmp_path / "photos", PHOTOS)
    shown = cli("detect", "photos", "--model", toy_model).stdout
    assert detections_in(tmp_path / "detections.json") == PHOTOS
    assert "3 logos in 3 photos" in shown
    assert "toy.model" in shown

    coco = COCO(tmp_path / "detections.json")
    assert sorted(coco.imgs) == sorted(coco.anns) == [1, 2, 3]
    assert coco.dataset["info"]["root"] == str(tmp_path / "photos")
    assert coco.anns[1]["area"] == 1200
    assert all(0.5 < entry["score"] <= 1 for entry in coco.anns.values())


def test_any_number_of_jobs_writes_the_same_file(cli, tmp_path, toy_data, toy_model):
    for jobs in 1, 3:
        cli("detect", toy_data, "--model", toy_model, "--jobs", jobs, "-o", f"{jobs}.json")
    assert (tmp_path / "1.json").read_bytes() == (tmp_path / "3.json").read_bytes()


def test_several_paths_are_named_from_their_common_parent(cli, tmp_path, toy_model):
    for name in "may", "june":
        write_toy_folder(tmp_path / "year" / name, {"a.png": []})
    cli("detect", "year/may", "year/june/a.png", "year/may/a.png", "--model", toy_model)
    assert list(detections_in(tmp_path / "detections.json")) == ["june/a.png", "may/a.png"]


def test_an_unreadable_photo_is_listed_and_the_batch_goes_on(cli, tmp_path, toy_model):
    write_toy_folder(tmp_path / "photos", PHOTOS)
    (tmp_path / "photos" / "[red]bad.jpg").write_text("not a photo")
    shown = cli("detect", "photos", "--model", toy_model, status=3).stdout
    (skipped,) = json.loads((tmp_path / "detections.json").read_text())["skipped"]
    assert skipped["file_name"] == "[red]bad.jpg"
    assert "[red]bad.jpg" in shown
    assert detections_in(tmp_path / "detections.json") == PHOTOS


def test_min_score_zero_makes_every_candidate_a_detection(cli, tmp_path, toy_data, toy_model):
    cli("detect", toy_data, "--model", toy_model)
    cli("detect", toy_data, "--model", toy_model, "--min-score", 0, "-o", "all.json")
    usual, everything = (
        json.loads((tmp_path / name).read_text()) for name in ("detections.json", "all.json")
    )
    assert (len(usual["annotations"]), len(usual["candidates"])) == (12, 12)
    assert (len(everything["annotations"]), len(everything["candidates"])) == (24, 0)


def test_brands_are_reported_as_typed(cli, tmp_path, toy_model):
    write_toy_folder(tmp_path / "photos", PHOTOS)
    cli("detect", "photos", "--model", toy_model, "--brands", "NAVY-blue")
    found = detections_in(tmp_path / "detections.json")
    assert found == {
        "a.png": [],
        "deep/er/a.png": [("NAVY-blue", 20, 30, 50, 50)],
        "nothing.png": [],
    }


def test_pictures_mirror_the_folder_and_are_not_read_back(cli, tmp_path, toy_model):
    photos = write_toy_folder(tmp_path / "photos", PHOTOS)
    arguments = "--model", toy_model, "--draw", "photos/drawn", "--crops", "photos/crops"
    cli("detect", "photos", *arguments)
    cli("detect", "photos", *arguments)
    assert detections_in(tmp_path / "detections.json") == PHOTOS
    assert Image.open(photos / "drawn/deep/er/a.png.jpg").size == (160, 120)
    assert Image.open(photos / "crops/Ruby/a.png.1.jpg").size == (30, 40)


def test_another_jobs_results_are_moved_aside(cli, tmp_path, toy_data, toy_model):
    cli("detect", toy_data, "--model", toy_model)
    first = (tmp_path / "detections.json").read_bytes()
    cli("detect", toy_data, "--model", toy_model)
    assert not (tmp_path / "detections.1.json").exists()
    shown = cli("detect", toy_data, "--model", toy_model, "--min-score", 0.1).stdout
    assert (tmp_path / "detections.1.json").read_bytes() == first
    assert "detections.1.json" in shown


def test_tunable_options_come_from_a_file_and_the_command_line(cli, tmp_path, toy_model):
    write_toy_folder(tmp_path / "photos", PHOTOS)
    (tmp_path / "options.toml").write_text("[blobs]\nleast_area = 2000\n", "utf-8-sig")
    for extra, logos in ([], 1), (["--set", "blobs.least_area=3000"], 0):
        cli("detect", "photos", "--model", toy_model, "--config", "options.toml", *extra)
        assert sum(map(len, detections_in(tmp_path / "detections.json").values())) == logos
