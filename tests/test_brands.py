"""Lists of brands, artwork files, and what `logocli brands` refuses."""

import numpy as np
import pytest
from PIL import Image

from logocli import (
    Brand,
    LogocliError,
    Photo,
    UsageError,
    load_model,
    read_artwork,
    read_brands,
)
from support import toy_pixels


def names_in(text_or_path):
    return [brand.name for brand in read_brands(text_or_path)]


NAMES = ["Nike", "Red Bull", "Citroën"]
SVG = '<svg xmlns="http://www.w3.org/2000/svg" {}>{}</svg>'
LEFT_HALF = '<rect width="50%" height="100%" fill="red"/>'


@pytest.mark.parametrize(
    "text",
    [
        "Nike,Red Bull,Citroën",
        " Nike ,  Red   Bull, Citroën, ",
        "Nike; Red Bull; Citroën",
        "Nike\nRed Bull\nCitroën",
        'Nike,"Red Bull",Citroën,NIKE,redbull',
    ],
)
def test_typed_names(text):
    assert names_in(text) == NAMES


@pytest.mark.parametrize(
    "content",
    [
        "Nike\nRed Bull\nCitroën\n",
        "\ufeffNike\r\n\r\n  Red Bull \r\n# cars\r\nCitroën",
        "Nike, Red Bull, Citroën\n",
        "Nike,\nRed Bull,\n,\nCitroën,\n",
        "Brand\nNike\nRed Bull\nCitroën\n",
        "id,Brand Name,tier\n1,Nike,gold\n2,Red Bull,gold\n,,\n3,Citroën,silver\n",
        "Sponsors 2026;;\n;;\nname;BRAND;fee\nAnn;Nike;1,5\nBo;Red Bull;2,5\nCy;Citroën;3\n",
        "id\tname\n1\tNike\n2\tRed Bull\n3\tCitroën\n",
        'notes,brand\n"kit,\n\n#1 in boots",Nike\n# drinks,all\n,"Red\nBull"\n,Citroën\n',
    ],
)
def test_files_as_people_save_them(tmp_path, content):
    file = tmp_path / "brands.csv"
    file.write_bytes(content.encode())
    assert names_in(str(file)) == NAMES


def test_names_may_hold_commas_and_slashes_and_be_many():
    assert names_in('"Acme, Inc.",AC/DC') == ["Acme, Inc.", "AC/DC"]
    assert len(names_in(",".join(f"brand {n}" for n in range(900)))) == 900


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "No brand is named"),
        (b"Nike,gold\nPuma,silver\n", "several columns"),
        ("Citroën".encode("cp1252"), "not UTF-8"),
        ("Nike".encode("utf-16"), "not UTF-8"),
        (b'brand,notes\nNike,"kit\nPuma,boots\n', "quotes"),
        (b'["Nike", "Puma"]', "not a plain list"),
        (b"Nike\nUnknown\n", "logos without a name"),
        (b"Nike\n---\n", "not a brand's name"),
    ],
)
def test_unclear_files_are_refused(tmp_path, content, cause):
    (tmp_path / "brands.txt").write_bytes(content)
    with pytest.raises(UsageError, match=cause):
        names_in(tmp_path / "brands.txt")


def test_a_missing_file_is_not_taken_for_a_name():
    with pytest.raises(UsageError, match="no file of brands"):
        names_in("sponsors.TXT")


@pytest.mark.parametrize(
    "size", ['viewBox="0 0 20 10"', 'width="2in" height="1in"', 'width="2e5" height="1e5"']
)
def test_svg_is_rendered_at_one_size(tmp_path, size):
    (tmp_path / "mark.svg").write_text(SVG.format(size, LEFT_HALF))
    pixels = read_artwork(tmp_path / "mark.svg")
    assert pixels.shape == (256, 512, 4)
    assert pixels[100, 100].tolist() == [255, 0, 0, 255]
    assert pixels[100, 400, 3] == 0


@pytest.mark.parametrize(
    ("name", "mode"),
    [("a.png", "RGBA"), ("a.png", "P"), ("a.png", "LA"), ("a.png", "I;16"), ("a.JPG", "CMYK")],
)
def test_pictures_in_any_mode(tmp_path, name, mode):
    grey = np.full((40, 60), 255, np.uint8)
    grey[10:30, 10:30] = 102
    wide = mode == "I;16"
    image = Image.fromarray(grey.astype(np.uint16) * 257) if wide else Image.fromarray(grey)
    image.convert(mode).save(tmp_path / name)
    pixels = read_artwork(tmp_path / name)
    np.testing.assert_allclose(pixels[20, [20, 50]], [[102] * 3 + [255], [255] * 4], atol=4)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "neither a picture"),
        ("<html></html>", "Cannot read"),
        (SVG.format('viewBox="0 0 9 9"', ""), "is blank"),
        (SVG.format('viewBox="0 0 9 9"', '<image href="other.png"/>'), "links to another file"),
    ],
)
def test_bad_artwork(tmp_path, content, cause):
    (tmp_path / "mark.svg").write_text(content)
    with pytest.raises(LogocliError, match=cause):
        read_artwork(tmp_path / "mark.svg")


def test_a_closed_model_lists_and_drops_brands_but_takes_none(cli, toy_model, tmp_path):
    model = tmp_path / "toy.model"
    model.write_bytes(toy_model.read_bytes())
    assert "labelled photos" in cli("brands", "add", "Gold", "--model", model, status=2).stderr
    assert "no brand" in cli("brands", "remove", "Ruby", "Mos", "--model", model, status=2).stderr
    assert model.read_bytes() == toy_model.read_bytes()
    cli("brands", "remove", "navy-blue", "--model", model)
    listed = cli("brands", "list", "--model", model).stdout
    assert "Ruby" in listed and "Moss" in listed and "Navy" not in listed


def test_a_file_that_is_no_model_is_never_replaced(cli, tmp_path):
    (tmp_path / "notes").write_text("precious")
    assert (
        "not a logocli model" in cli("brands", "add", "Nike", "--model", "notes", status=1).stderr
    )
    assert (tmp_path / "notes").read_text() == "precious"


@pytest.mark.parametrize(
    "content",
    [
        'brand,other names,artwork\nBKT,"Balkrishna, Ltd., 三菱电机",art/a.svg\nNike,,\n',
        "Sponsors;;\nBrand;Aliases;Artwork\n"
        "BKT;Balkrishna, Ltd. | 三菱电机;art\\a.svg\nNike;-;n/a\n",
        "Alias 1\tAlias 2\tNAME\tLogo file\n"
        '"Balkrishna, Ltd."\t三菱电机\tBKT\tart/a.svg\n\t\tNike\n',
        'brand,AKA,artwork\nBKT,"Balkrishna, Ltd.",art/a.svg\nNike,NIKE\nbkt,三菱电机,art/a.svg\n',
    ],
)
def test_a_table_gives_other_names_and_artwork(tmp_path, content):
    (tmp_path / "art").mkdir()
    (tmp_path / "art/a.svg").write_text(SVG.format('viewBox="0 0 20 10"', LEFT_HALF))
    (tmp_path / "brands.csv").write_text(content, "utf-8")
    read = [(b.name, b.other_names, len(b.artwork)) for b in read_brands(tmp_path / "brands.csv")]
    assert read == [("BKT", ["Balkrishna, Ltd.", "三菱电机"], 1), ("Nike", [], 0)]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("brand,artwork\nBKT,gone.png\n", "artwork column.*no artwork file.*gone.png"),
        ("brand,other names\nBKT,Balkrishna,BKT Tyres\n", "more cells than headings"),
        ("brand,other names\nBKT,\n,Balkrishna\n", "'Balkrishna' has no brand"),
    ],
)
def test_unclear_tables_are_refused(tmp_path, content, cause):
    (tmp_path / "brands.csv").write_text(content)
    with pytest.raises(UsageError, match=cause):
        read_brands(tmp_path / "brands.csv")


def test_a_brand_is_asked_for_by_any_of_its_names_and_no_name_stands_for_two(toy_model):
    model = load_model(toy_model).looking_for([Brand("Moss", other_names=["Lichen"]), "Ruby"])
    photo = Photo(toy_pixels([("Moss", 30, 20, 50, 40)]))
    assert model.looking_for(["LICHEN"]).find(photo).detections.labels.tolist() == ["LICHEN"]
    with pytest.raises(UsageError, match="name of both 'Ruby' and 'Moss'"):
        model.looking_for([Brand("Moss", other_names=["ruby"]), "Ruby"])
