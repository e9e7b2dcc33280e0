"""Words, their context and their likeness to names, on readings that are given."""

import numpy as np
import pytest

from logocli import box_corners
from logocli_deep.text import ocr
from logocli_deep.text.context import Page
from logocli_deep.text.lines import Line
from logocli_deep.text.matching import Matcher
from logocli_deep.text.words import split_words

FREQUENCIES = {"victory": -11.0, "shell": -11.0, "sports": -10.0, "electric": -10.5}


def words(text):
    return [text[span] for span in split_words(text, np.arange(len(text), dtype=float))]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("YONEX YONEX ", ["YONEX", "YONEX"]),
        ("YONEXYONEXYON", ["YONEX", "YONEX", "YON"]),
        ("南北乐康南北乐康", ["南北乐康", "南北乐康"]),
        ("COCACOLA", ["COCACOLA"]),
        ("G U E S S", ["G U E S S"]),
        ("STRAßESTRAßE", ["STRAßE", "STRAßE"]),
        (" ", []),
    ],
)
def test_a_line_is_split_into_words(text, expected):
    assert words(text) == expected


def test_a_row_that_starts_within_a_board_is_split_at_the_gaps():
    text = "NEXYONEXYONEX"
    centres = np.cumsum([1.8 if letter == "Y" else 1 for letter in text])
    assert [text[span] for span in split_words(text, centres)] == ["NEX", "YONEX", "YONEX"]


@pytest.mark.parametrize(
    ("text", "name", "similarity"),
    [
        ("CITROEN", "Citroën", 1),
        ("SQUASH TV", "SquashTV", 1),
        ("MITSUBISHI\nELECTRIC", "Mitsubishi Electric", 1),
        ("OPEN CHINA", "China Open", 1),
        ("McDONALDS®", "McDonald's", 1),
        ("三菱电机空调", "三菱电机", 1),
        ("GAZPROM", "Газпром", 1),
        ("eeYond", "FreeYond", 0.75),
        ("Gym", "Gap", 1 / 3),
        ("", "Gap", 0),
    ],
)
def test_how_much_of_a_name_is_read(text, name, similarity):
    found = Matcher(["Other", name], FREQUENCIES).match([text])
    assert found.similarity[0, 1] == pytest.approx(similarity)


def test_everyday_words_say_little():
    matcher = Matcher(["Shell", "Voltano", "Victor", "Juss Sports"], FREQUENCIES)
    found = matcher.match(["SHELL", "VOLTANO", "VICTORY", "VICTOB", "JUSS", "SPORTS"])
    assert found.surprisal[0, 0] == 11 < found.surprisal[1, 1]
    assert found.everyday[2:4, 2].tolist() == found.everyday[[5, 4], 3].tolist() == [1, 0]
    assert found.explained[4:, 3].tolist() == [1, 1]


@pytest.mark.parametrize(
    ("text", "name", "distinctive", "starts"),
    [
        ("Takeaway.com", "Just Eat Takeaway", 15, 0),
        ("Takeawaycom", "Just Eat Takeaway", 15, 0),
        ("FLYEMIRATES", "Emirates Airline", 15, 1),
        ("CEVA", "CEVA Logistics", 13.2, 1),
        ("INTERCONTINENTAL", "Continental", 0, 0),
        ("PERCEVAL", "CEVA Logistics", 0, 0),
        ("SPORTS", "Juss Sports", 10, 0),
        ("Lavazza", "La Nueva Seguros", 0, 0),
    ],
)
def test_the_words_of_a_long_name_count_by_their_rarity(text, name, distinctive, starts):
    found = Matcher([name], FREQUENCIES).match([text])
    assert (found.distinctive.item(), found.starts.item()) == pytest.approx((distinctive, starts))


def test_a_slanted_box_reads_its_own_line_and_not_the_one_under_it():
    def slanted(text, top):
        level = line(text, 100, top)
        return Line(level.corners + level.corners[:, :1] * [0, 0.5], level.transcript)

    upper, lower = slanted("ESTRELLA", 100), slanted("SEATSEAT", 122)
    page = Page([upper, lower], 400)
    assert page.read(upper.corners)[0] == "ESTRELLA"


def test_the_scripts_that_the_ocr_knows():
    readable = [ocr.can_read(name) for name in ("Škoda", "三菱电机", "Газпром", "삼성")]
    assert readable == [True, True, False, False]


def line(text, left, top):
    """Each character is 10 pixels wide and 20 high."""
    right, count = left + 10 * len(text), len(text)
    corners = np.array([[left, top], [right, top], [right, top + 20], [left, top + 20]], np.float32)
    return Line(corners, ocr.Transcript(text, np.ones(count), (np.arange(count) + 0.5) / count))


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ([line("MARSH MARSH MARSH", 100, 200)], {}),
        ([line("the MARSH is Wet", 60, 200)], {"beside": 3, "lower_case": 2}),
        ([line("MARSH", 100, 200), line("35 42", 250, 200), line("9", 250, 300)], {"scores": 2}),
        ([line("MARSH", 100, 200), line("AND SO ON", 100, 224)], {"paragraph": 3}),
        ([line("MARSHMALLOW", 100, 200)], {"cut": 1}),
    ],
)
def test_the_context_of_a_word(lines, expected):
    text, context = Page(lines, 400).read(box_corners(np.array([[100, 200, 150, 220]]))[0])
    noted = {name: value for name, value in context._asdict().items() if value and name != "fill"}
    assert (text, noted) == ("MARSH", {"confidence": 1, **expected})
