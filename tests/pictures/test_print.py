"""PDFs, measured and read by Poppler."""

import json
import re
import subprocess
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

import hexlos
from hexlos import HexMap
from tests.tools import tool

POINT = 25.4 / 72
DOTS = 10
"""A millimetre, in a rendered page."""
WORD = re.compile(r'xMin="(.*?)" yMin="(.*?)" xMax="(.*?)" yMax="(.*?)">(.*?)<')


def poppler(program, *words):
    return subprocess.run(
        [tool(program), *map(str, words)], capture_output=True, check=True
    ).stdout.decode()


def texts(path):
    return [" ".join(page.split()) for page in poppler("pdftotext", path, "-").split("\f")[:-1]]


def labels(path):
    """For each page: its size, and the middle of each hex label, in millimetres."""
    pages = []
    for page in poppler("pdftotext", "-bbox", path, "-").split("<page ")[1:]:
        size = np.array(re.match(r'width="(.*?)" height="(.*?)"', page).groups(), float) * POINT
        words = {
            word: np.array(box, float).reshape(2, 2).mean(axis=0) * POINT
            for *box, word in WORD.findall(page)
            if re.fullmatch(r"\d\d\.\d\d", word)
        }
        pages.append((size, words))
    return pages


def grey(path, page):
    out = path.with_name("page")
    poppler("pdftoppm", "-gray", "-r", 254, "-f", page, "-l", page, "-singlefile", path, out)
    with Image.open(out.with_suffix(".pgm")) as image:
        return np.asarray(image).astype(int)


def rolling(rows, cols, layout="odd-q", step=3):
    return HexMap.from_arrays(np.indices((rows, cols)).sum(axis=0) // step, layout=layout)


@pytest.mark.parametrize(
    ("layout", "hex_mm", "paper", "sides"),
    [
        ("odd-q", 19, "A4", (210, 297)),
        ("even-r", 25.4, "letter", (215.9, 279.4)),
        ("even-q", 16, "200x150", (150, 200)),
    ],
)
def test_every_hex_is_printed_at_its_true_size(tmp_path, layout, hex_mm, paper, sides):
    hexmap, path = rolling(15, 17, layout), tmp_path / "map.pdf"
    picture = hexlos.render(hexmap, path, hex_mm=hex_mm, paper=paper)
    pages = labels(path)
    assert (picture.pages, picture.hex_mm) == (len(pages), hex_mm)
    assert len(pages) > 2
    for size, words in pages[1:]:
        assert sorted(size) == pytest.approx(sides, abs=0.01)
        offsets = np.array([*words.values()]) - hexmap.centres[hexmap.ids([*words])] * hex_mm
        assert np.ptp(offsets, axis=0).max() < 0.02
    assert {word for _, words in pages[1:] for word in words} == {*map(hexmap.label, range(255))}
    assert len(poppler("pdfimages", "-list", path).splitlines()) == 2  # only its heading


def test_pages_cut_at_their_marks_join_up(tmp_path):
    path = tmp_path / "map.pdf"
    hexlos.render(rolling(11, 12), path, hex_mm=19, paper="A5", title="Join")
    names = [re.search(r"([A-Z]\d) Join", text)[1] for text in texts(path)[1:]]
    assert set(names) <= set(poppler("pdftotext", "-raw", "-l", 1, path, "-").split())

    def marks(name):
        """The page, and its trim marks: left and right, then top and bottom."""
        page = grey(path, names.index(name) + 2)
        found = []
        above_the_footer = page[: -12 * DOTS]
        for pixels in (above_the_footer, above_the_footer.T):
            dark = (pixels < 128).any(axis=1)
            line = pixels[dark.argmax() + 2]  # the marks stand out furthest
            found.append(np.flatnonzero(line < 128)[[0, -1]])
        return page, *found

    def strip(page, x, rows):
        return page[slice(*rows), x - 45 : x + 45]

    (a, a_xs, a_ys), (b, b_xs, b_ys), (c, c_xs, c_ys) = map(marks, ("A1", "B1", "A2"))
    for one, other in (
        (strip(a, a_xs[1], a_ys), strip(b, b_xs[0], b_ys)),
        (strip(a.T, a_ys[1], a_xs), strip(c.T, c_ys[0], c_xs)),
    ):
        errors = {shift: np.abs(one - np.roll(other, shift, 1)).mean() for shift in range(-20, 21)}
        best = min(errors, key=errors.get)
        assert abs(best) <= 3  # the marks' own width, and rounding
        assert errors[best] < errors[20] / 3

    footer = a[-12 * DOTS :, a.shape[1] // 2 :] < 128
    runs = np.diff(
        np.flatnonzero(np.diff(footer[footer.sum(axis=1).argmax()], prepend=0, append=0))
    )
    assert runs.max() == pytest.approx(50 * DOTS, abs=2)


def test_a_small_map_takes_one_page_with_its_title_and_key(ridge, tmp_path):
    path = tmp_path / "map.pdf"
    hexlos.render(ridge, path, around="37.18", radius=3, hex_mm=19, title="The town")
    ((_, words),), (text,) = labels(path), texts(path)
    assert words["37.18"] - words["37.17"] == pytest.approx((0, 19), abs=0.02)
    assert all(part in text for part in ("The town", "woods", "road", "contour every level"))


@pytest.mark.parametrize("wanted", [{}, {"observers": 0}])
def test_the_key_names_uneven_contours(tmp_path, wanted):
    hexmap = replace(HexMap.from_arrays([[0, 1, 2, 3]]), contours=(0.0, 10.0, 25.0, 60.0))
    hexlos.render(hexlos.build(hexmap), tmp_path / "map.pdf", **wanted)
    (text,) = texts(tmp_path / "map.pdf")
    assert sorted(re.findall(r"level \d: \S+", text)) == [
        f"level {level}: {start}" for level, start in enumerate(["<0m", "0m", "10m", "25m"])
    ]
    assert "ft a level" not in text


def test_without_a_size_the_map_fits_one_page(tmp_path):
    picture = hexlos.render(rolling(300, 400, step=100), tmp_path / "map.pdf")
    assert (picture.pages, picture.labelled) == (1, False)
    page = grey(tmp_path / "map.pdf", 1)
    x, y = (picture.centres(["20.20", "380.280"]) * page.shape[1] / picture.image.width).T
    low, high = (
        np.median(page[int(v) - 9 : int(v) + 9, int(u) - 9 : int(u) + 9])
        for u, v in zip(x, y, strict=True)
    )
    assert 255 > low > high + 30


def test_a_page_with_no_hex_is_left_out(tmp_path):
    whole = rolling(12, 12)
    corner = (np.indices((12, 12)) > 3).all(axis=0)
    holed = HexMap.from_arrays(whole.level.reshape(12, 12), present=~corner)
    pages = [hexlos.render(m, tmp_path / "map.pdf", hex_mm=38).pages for m in (whole, holed)]
    assert pages[0] > pages[1] == len(texts(tmp_path / "map.pdf"))


def test_a_viewshed_reads_in_grey(ridge, tmp_path):
    path, asked = tmp_path / "seen.pdf", {"observers": "43.20", "max_range": 5}
    picture = hexlos.render(ridge, path, **asked)
    page, watch = grey(path, 1), hexlos.Watch(ridge, **asked)
    ids = ridge.map.ids([word for word in labels(path)[0][1] if word != "43.20"])
    places = picture.centres(ids) + np.array([-0.38 * picture.hex_pixels, 0])
    x, y = (places * page.shape[1] / picture.image.width).astype(int).T
    seen, area, light = watch.mask[ids], watch.area[ids], page[y, x]
    assert light[seen].min() > light[~area].max() + 30
    assert light[~area].min() > light[area & ~seen].max() + 30


def listed(hexmap, text):
    ids = []
    for run in text.split(", "):
        first, last = hexmap.ids([run[:5], run[-5:]])
        ids += range(first, last + 1, hexmap.shape[1])
    return sorted(ids)


@pytest.mark.parametrize(
    ("asked", "pages"), [({"max_range": 3}, 1), ({"max_range": 5, "hidden": True}, 2), ({}, 3)]
)
def test_each_card_lists_what_its_hex_sees(ridge, tmp_path, asked, pages):
    path, hexes = tmp_path / "cards.pdf", ["43.20", "20.12", "38.19"]
    picture = hexlos.render(ridge, path, cards=hexes, heights=(1, 0), hex_mm=19, **asked)
    assert (picture.shows, picture.pages) == ("cards", pages)
    text = " ".join(poppler("pdftotext", "-raw", path, "-").split())
    assert re.findall(r"from (\S+), level (\d)", text)[0] == ("43.20", "6")
    lists = re.findall(r"(?:Seen|Hidden): ((?:[\d.–]+, )*[\d.–]+\d)\.", text)
    for hex_, runs in zip(hexes, lists, strict=True):
        mask = hexlos.Watch(ridge, hex_, heights=(1, 0), **asked).mask
        assert listed(ridge.map, runs) == np.flatnonzero(mask).tolist()
    assert text.count("From unit height 1 to unit height 0.") == 3


@pytest.mark.parametrize(
    ("cards", "max_range", "pages"),
    [(2108, None, "2,108"), (2000, None, "2,000"), (2108, 5, "1,054"), (2108, 3, "527")],
)
def test_the_refusal_of_too_many_cards_counts_their_pages(ridge, tmp_path, cards, max_range, pages):
    with pytest.raises(hexlos.QueryError, match=f"take {pages} pages"):
        hexlos.render(ridge, tmp_path / "cards.pdf", cards=range(cards), max_range=max_range)


def test_the_command_prints_cards_for_a_zone(cli, tmp_path):
    (tmp_path / "map.csv").write_text("0,0,0\n0,3,0\n0,0,0\n")
    (tmp_path / "map.toml").write_text(
        '[map]\nsource = "map.csv"\n[zones]\nwest = ["00.00", "00.01", "00.02"]\n'
    )
    cli("build", tmp_path / "map.toml", "-o", tmp_path / "map.h5")
    out = tmp_path / "cards.pdf"
    command = ("render", tmp_path / "map.h5", "-o", out, "--hex-mm", 19, "--paper", "a4")
    facts = json.loads(cli(*command, "--cards", "@west", "--json").stdout)
    assert (facts["pages"], facts["paper"], facts["hex_mm"]) == (1, "A4", 19)
    assert sorted(re.findall(r"Seen from (\S+),", texts(out)[0])) == ["00.00", "00.01", "00.02"]
    assert "1 page of A4, with hexes of 19 mm" in cli(*command).stdout  # it replaces its own file
    assert texts(out)[0].startswith("map 3 columns")


def test_another_pdf_is_not_printed_over(cli, ridge_file, tmp_path):
    book = tmp_path / "rules.pdf"
    Image.new("L", (20, 20)).save(book)
    before, command = book.read_bytes(), ("render", ridge_file, "-o", book, "--around", "01.01")
    assert "--force" in cli(*command).stderr
    assert book.read_bytes() == before
    cli(*command, "--force", "--radius", 1)
    assert "02.02" in texts(book)[0]


@pytest.mark.parametrize(
    ("name", "wanted", "words"),
    [
        ("a.png", {"hex_mm": 19}, "ends in .pdf"),
        ("a.png", {"cards": "01.01"}, "ends in .pdf"),
        ("a.pdf", {"width": 900}, "is for a PNG"),
        ("a.pdf", {"hex_mm": float("nan")}, "from 1 to 200"),
        ("a.pdf", {"hex_mm": "19"}, "from 1 to 200"),
        ("a.pdf", {"hex_mm": 200}, "the limit is 500"),
        ("a.pdf", {"paper": "B4"}, "Letter"),
        ("a.pdf", {"paper": "10x20"}, "from 140"),
        ("a.pdf", {"cards": []}, "names no hex"),
        ("a.pdf", {"cards": "01.01", "observers": "01.01"}, "one hex's sight each"),
        ("a.pdf", {"cards": "@nowhere"}, "nowhere"),
    ],
)
def test_bad_arguments_are_refused(ridge, tmp_path, name, wanted, words):
    with pytest.raises(hexlos.QueryError, match=words):
        hexlos.render(ridge, tmp_path / name, **wanted)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("keys", "verdict", "tag"),
    [
        ({"blocks": {"blind": "run <= 2 * rise"}}, "by the test blind: run <= 2 * rise", ": blind"),
        ({"blocks": {"near": "run == 2"}, "corners": True}, "by the test near", ": near"),
        ({"slopes": [[9, 5, 1]]}, "its slope, 5, is greater", ""),
    ],
)
def test_a_users_rule_is_named_with_the_test_that_failed(tmp_path, keys, verdict, tag):
    lane = HexMap.from_arrays([[0, 0, 1, 0, 0, 0, 1]], layout="odd-r")
    los, path = hexlos.build(lane, rules=hexlos.Rules("hedgerows", **keys)), tmp_path / "a.pdf"
    picture = hexlos.render(los, path, observers=0, target=6)
    assert verdict in picture.caption
    assert f"02.00{tag}" in poppler("pdftotext", "-raw", path, "-").splitlines()
    hexlos.render(los, path, cards=[0])
    assert "Rules: hedgerows" in texts(path)[0]
    assert "Seen: 00.00, 01.00, 02.00." in texts(path)[0]
