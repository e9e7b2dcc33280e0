"""No moment of a video counts twice, and unknown texts are held against the listed names."""

from pathlib import Path

import numpy as np
import pytest

import logocli
from logocli._exposure.unlisted import count_unlisted, merge_misreadings
from logocli._formats.results.box_table import BoxTable


def frame(timestamp, shot, *spans):
    columns = {
        "text": ["Zelmira"] * len(spans),
        "start": [x for x, _ in spans],
        "end": [x for _, x in spans],
    }
    found = logocli.Regions(
        [[0, 0, 9, 9]] * len(spans), labels=["unknown"] * len(spans), data=columns
    )
    return logocli.PhotoResult("a.mp4", 99, 99, found, logocli.Regions.empty(), timestamp, 1, shot)


def unlisted_in(frames):
    table, totals = BoxTable.of(frames), {}
    count_unlisted(table, np.arange(len(table)), totals)
    return merge_misreadings(totals)


def seconds(frames):
    unlisted = unlisted_in(frames)["zelmira"]
    return unlisted.seconds, logocli.totals_by_brand(frames)["unknown"].seconds


def test_tracks_that_overlap_count_once():
    assert seconds([frame(0, 1, (0, 3)), frame(1, 1, (0.5, 2)), frame(2, 1, (2, 3), (1.5, 3))]) == (
        3,
        3,
    )


def test_a_box_without_a_track_ends_where_the_next_shot_shows_its_brand():
    assert seconds([frame(0, 1, (0, 0)), frame(1, 2, (0.4, 2))]) == (2, 2)


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("Takeaway.com", "Just Eat Takeaway"),
        ("LA NUEVA", "La Nueva Seguros"),
        ("CEVA", "CEVA Logistics"),
        ("HEINEKFN", "Heineken"),
        ("BET", None),
        ("Santander", None),
        ("Nueve de Julio", None),
    ],
)
def test_an_unknown_text_is_suggested_for_the_listed_name_that_it_is_near(text, name):
    listed = ["Just Eat Takeaway", "La Nueva Seguros", "CEVA Logistics", "Heineken", "Betway"]
    assert logocli.Summary(Path(), "", [], listed=listed).suggestion(text) == name


def test_misreadings_of_an_unknown_logo_in_video_are_one_row():
    frames = []
    for time, text in enumerate(["Zelmira", "Zelmira", "Ze1mira", "elmira", "Korvath"]):
        logo = logocli.Regions([[0, 0, 9, 9]], [0.9], [logocli.UNKNOWN], {logocli.TEXT: [text]})
        frames.append(logocli.PhotoResult("v", 99, 99, logo, logo[:0], time, 1))
    rows = [(row.text, row.seconds) for row in unlisted_in(frames).values()]
    assert rows == [("Zelmira", 4), ("Korvath", 1)]
