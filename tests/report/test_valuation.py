"""What exposure is worth: prices, events, assets, rate cards and joined results."""

import openpyxl
import pytest

import logocli
from logocli._formats.money import read_money
from pages import write_blank_video
from support import write_toy_folder

FULL = (56, 40, 48, 40)  # A tenth of the picture, in its middle: it counts in full.
QUARTER = (68, 50, 24, 20)  # A quarter of that area, which counts half.
EVENTS = "file,event,date,price\na.mp4,Final,2026-05-01,€3000\nb.mp4,Heat,,€600\n"


def on(brand, box, asset, **keys):
    return brand, *box, 0.9, {"asset": asset, **keys}


SECONDS = {
    ("a.mp4", 0): [on("Ruby", FULL, "floor", clarity=0.5), on("Moss", QUARTER, "floor")],
    ("a.mp4", 1): [on("Ruby", FULL, "Shirt", clarity=0.5, cut_off=0.2)],
    ("b.mp4", 0): [on("Ruby", QUARTER, "shirt", clarity=1)],
    ("b.mp4", 1): [],
}


@pytest.fixture
def write_seconds(write_found, tmp_path):
    folder = write_toy_folder(tmp_path / "photos", {"c.png": []})
    for file in "a.mp4", "b.mp4":
        write_blank_video(folder / file, seconds=2)

    def write(seconds, name="detections.json"):
        images = [
            {"id": number, "file_name": file, "width": 160, "height": 120}
            | ({} if time is None else {"timestamp": time, "duration": 1})
            for number, (file, time) in enumerate(seconds)
        ]
        return write_found(dict(enumerate(seconds.values())), name, images=images)

    return write


@pytest.fixture
def figures(write_seconds, tmp_path):
    """Return a report's tables, as {title: {row: {column: value}}}."""

    def report(results=None, events=None, rate_card=None, **options):
        for option, text in ("events", events), ("rate_card", rate_card):
            if text is not None:
                options[option] = tmp_path / f"{option}.txt"
                options[option].write_text(text, "utf-8")
        written = logocli.report(results or write_seconds(SECONDS), tmp_path / "r.xlsx", **options)
        return {
            table.title: {
                row[0]: {column.title: x for column, x in zip(table.columns, row, strict=True)}
                for row in filter(None, [*table.rows, table.total])
            }
            for table in written.tables
        }

    return report


def column(table, title):
    return {name: pytest.approx(row[title]) for name, row in table.items()}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        *((text, "€12,000") for text in ("€12,000", "12 000 EUR", "12.000,00 €", "eur 12000")),
        ("CHF 12'000.50", "12,000.50 CHF"),
        ("$1,234,567.5", "$1,234,567.50"),
        ("1.200.000", "1,200,000"),
        ("₹1,20,000", "₹120,000"),
        ("12,5", "12.50"),
        ("0.125", "0.12"),
    ],
)
def test_amounts_are_read_as_people_write_them(text, expected):
    assert str(read_money(text)) == expected


@pytest.mark.parametrize("text", ["12.000", "€12k", "12k", "-5", "1,2,3", "nan", "", "€5 USD"])
def test_an_unclear_amount_is_refused(figures, text):
    with pytest.raises(logocli.UsageError, match="Write"):
        figures(price=text)


def test_values_by_brand_event_and_asset_add_up_alike(figures, tmp_path):
    tables = figures(events=EVENTS)
    assert column(tables["Brands"], "Media value") == {"Ruby": 210, "Moss": 50, "Total": 260}
    assert column(tables["By event"], "Media value") == {"Final": 250, "Heat": 10, "Total": 260}
    assert column(tables["By asset"], "Media value") == {"Floor": 150, "Shirt": 110}
    book = openpyxl.load_workbook(tmp_path / "r.xlsx")
    assert [row[:4] for row in list(book["By event"].values)[1:]] == [
        ("Final", "Ruby", 2, pytest.approx(2 / 3)),
        ("Final", "Moss", 1, pytest.approx(1 / 3)),
        ("Heat", "Ruby", 1, 1),
    ]
    assert "€" in book["Totals"]["F2"].number_format
    assert "€3,000 for Final" in dict(book["Method"].values)["Media value"]


def test_quality_is_averaged_over_a_brands_seconds(figures):
    ruby = figures()["Quality of exposure"]["Ruby"]
    measured = [ruby[title] for title in ("Clarity", "In view", "Clutter", "Time alone")]
    assert measured == pytest.approx([2 / 3, 2.8 / 3, 1 / 3, 2])


def test_a_photo_changes_no_size_in_video(figures, write_seconds):
    results = write_seconds(SECONDS | {("c.png", None): [on("Ruby", (0, 0, 160, 120), "")]})
    ruby = figures(results)["Quality of exposure"]["Ruby"]
    assert (ruby["Size"], ruby["Size in photos"]) == pytest.approx((0.075, 1))


@pytest.mark.parametrize(
    ("card", "weighted"),
    [
        ("", 2.5),
        ("[weights]\nsize = 0", 3),
        ("[weights]\nclarity = 1", 1.5),
        ("[weights]\nin_view = 1", 2.3),
        ("[weights]\nclutter = 1", 2),
        ("[weights]\nalone = 2", 4),
        ("[assets]\nSHIRT = 3", 5.5),
        ("[least]\nsize = 0.05", 2),
        ("[least]\nseconds = 1.5", 2),
    ],
)
def test_a_rate_card_weighs_each_moment(figures, card, weighted):
    assert figures(rate_card=card)["Brands"]["Ruby"]["Weighted seconds"] == pytest.approx(weighted)


@pytest.mark.parametrize(
    "events",
    [
        "\ufeffSeason 2026\n\nFILE ; Match ; Price (EUR)\n\nA.MP4;Final;3 000\nb;Heat;600,00\n",
        "file\tevent\taudience\tCPM\nC:\\tv\\a.mp4\tFinal\t300,000\t€10\nb.*\tHeat\t60000\t€10\n",
    ],
)
def test_events_are_read_as_people_save_them(figures, events):
    prices = {x: row["Price of 30 s"] for x, row in figures(events=events)["By event"].items()}
    assert prices == {"Final": "€3,000", "Heat": "€600", "Total": ""}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"events": EVENTS.replace("€600", "$600")}, "one currency"),
        ({"events": EVENTS.replace("€600", "")}, "b.mp4 has no price"),
        ({"events": EVENTS.replace("€600", "6.000")}, "row 3: '6.000' may mean"),
        ({"events": EVENTS.replace("€600", "6,000")}, "row 3 has more cells"),
        ({"events": EVENTS + "a.mp4,Heat,,€600"}, "two rows"),
        ({"events": "a.mp4,Final"}, "no heading"),
        ({"rate_card": "[weights]\nsise = 1"}, "sise"),
    ],
)
def test_what_would_give_a_wrong_value_is_refused(figures, options, message):
    with pytest.raises(logocli.UsageError, match=message):
        figures(**options)


def test_joined_results_give_the_figures_of_one(figures, write_seconds):
    parts = [
        write_seconds({key: x for key, x in SECONDS.items() if key[0] == file}, f"{file}.json")
        for file in ("a.mp4", "b.mp4")
    ]
    assert figures(parts, EVENTS) == figures(events=EVENTS)
    with pytest.raises(logocli.UsageError, match="counted twice"):
        figures([parts[0], write_seconds(SECONDS)])
