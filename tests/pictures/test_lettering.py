"""Labels in other languages, and users' fonts."""

import subprocess
import sys
import unicodedata
import warnings
from pathlib import Path

import numpy as np
import pytest
from PIL import features

import hexlos
from hexlos.pictures.image_pen import ImagePen
from hexlos.pictures.lettering import Font
from hexlos.pictures.printing.paper import Page
from hexlos.pictures.printing.pdf import pdf_bytes
from tests import tools
from tests.pictures.test_print import grey, texts


def installed(name):
    return next(Path("/usr/share/fonts").rglob(name), None) or tools.missing(f"the font {name}")


def labelled(folder, *names):
    lines = [f"{name},{col},0,0\n" for col, name in enumerate(names)]
    (folder / "map.csv").write_text("hex,col,row,level\n" + "".join(lines), encoding="utf-8")
    return hexlos.load(folder / "map.csv", position="col-row", layout="odd-r")


def looks(picture):
    """The pixels of each hex's label."""
    centres = picture.centres(range(picture._map.hex_count)).round().astype(int)
    return [
        np.asarray(picture.image)[y - 32 : y - 10, x - 20 : x + 20].tobytes() for x, y in centres
    ]


def test_polish_is_drawn_as_typed(tmp_path):
    names = ("Łąka", "Laka", "Żółć", "Źdźbło", unicodedata.normalize("NFD", "Gęś"), "Ночь")
    hexmap = labelled(tmp_path, *names)
    with warnings.catch_warnings(action="error"):
        assert len({*looks(hexlos.render(hexmap))}) == len(names)
        hexlos.render(hexmap, tmp_path / "map.pdf", title="Ostrołęka")
    assert {*names[:4], "Gęś", "Ночь", "Ostrołęka"} <= {*texts(tmp_path / "map.pdf")[0].split()}


@pytest.mark.parametrize("name", ["map.png", "map.pdf"])
def test_a_letter_that_cannot_be_drawn_gives_one_warning(cli, tmp_path, name):
    labelled(tmp_path, "森", "山", "A")
    result = cli("render", tmp_path / "map.csv", "--position", "col-row", "-o", tmp_path / name)
    assert result.exit_code == 0
    assert result.stderr.count("cannot draw") == 1
    assert all(part in result.stderr for part in ("森 (U+68EE)", "山", "--font"))


def test_a_font_serves_japanese_and_leaves_polish_whole(tmp_path):
    hexmap = labelled(tmp_path, "森", "山", "関ヶ原", "Łąka")
    japanese = installed("NotoSansCJK-Regular.ttc")
    with warnings.catch_warnings(action="error"):
        assert len({*looks(hexlos.render(hexmap, font=japanese))}) == 4
        hexlos.render(hexmap, tmp_path / "map.pdf", font=f"{japanese}#2")
    assert {"森", "山", "関ヶ原", "Łąka"} <= {*texts(tmp_path / "map.pdf")[0].split()}
    assert (tmp_path / "map.pdf").stat().st_size < 100_000  # only the letters used


def test_what_is_no_font_is_refused(tmp_path):
    hexmap = labelled(tmp_path, "A", "B")
    whole = next(Path(hexlos.__file__).parent.rglob("*.ttf")).read_bytes()
    (tmp_path / "cut.ttf").write_bytes(whole[: len(whole) // 2])
    for name in ("map.csv", "absent.ttf", "cut.ttf", "."):
        with pytest.raises(hexlos.FileError, match="cannot be read as a font"):
            hexlos.render(hexmap, tmp_path / "map.pdf", font=tmp_path / name)
    assert not (tmp_path / "map.pdf").exists()


def ink(text, font, path):
    """The darkness of each pixel of a line of text, in a PNG or a PDF."""
    if not features.check("raqm"):
        tools.missing("FriBiDi")
    page = Page("", np.array([700, 100]), lambda pen: pen.text(20, 60, text, 50, anchor="ls"))
    if path.suffix == ".pdf":
        path.write_bytes(pdf_bytes([page], "", "", font))
        return 255 - grey(path, 1)
    pen = ImagePen(page.size, font, 2)
    page.draw(pen)
    return 255 - np.asarray(pen.image.convert("L")).astype(int)


@pytest.mark.parametrize("name", ["line.png", "line.pdf"])
@pytest.mark.parametrize(
    ("font", "typed", "from_the_left"),
    [
        ("DejaVuSans.ttf", "שלום", "םולש"),
        ("DejaVuSans.ttf", "from תל 12", "from 12 לת"),
        ("DejaVuSans.ttf", "جبل", "\ufede\ufe92\ufe9f"),  # the joined forms
        # This font has no Latin letters or digits, so the built-in one draws those.
        ("NotoSansHebrew-Regular.ttf", "תל 12.5 צפון", "ןופצ 12.5 לת"),
        ("NotoSansHebrew-Regular.ttf", "at תל 7 גל, in", "at לג 7 לת, in"),
    ],
)
def test_right_to_left_text_is_ordered_and_joined(tmp_path, name, font, typed, from_the_left):
    font = Font(installed(font))
    drawn, pen = ink(typed, font, tmp_path / name), ImagePen((700, 100), font, 2)
    for place, letter in enumerate(from_the_left):
        x = 20 + sum(font.width(before, 50) for before in from_the_left[:place])
        pen.text(x, 60, letter, 50, anchor="ls")
    wanted = 255 - np.asarray(pen.image.convert("L")).astype(int)
    assert np.corrcoef(drawn[:200, :1400].ravel(), wanted.ravel())[0, 1] > 0.8


def test_text_that_cannot_be_shaped_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(features, "check", lambda feature: False)
    font = installed("DejaVuSans.ttf")
    assert hexlos.render(labelled(tmp_path, "Łąka", "B"), font=font).labelled
    with pytest.raises(hexlos.MissingExtra, match="FriBiDi"):
        hexlos.render(labelled(tmp_path, "שלום", "B"), font=font)


def test_only_a_pdf_needs_the_print_extra(tmp_path):
    (tmp_path / "map.csv").write_text("0,1\n2,3\n")
    script = """
import sys
sys.modules.update(fpdf=None, fontTools=None, uharfbuzz=None)
import hexlos
for name in ("map.png", "map.pdf"):
    hexlos.render(hexlos.load("map.csv"), name)
"""
    said = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True).stderr
    assert b"MissingExtra: A PDF needs the 'print' extra" in said
    assert sorted(path.name for path in tmp_path.iterdir()) == ["map.csv", "map.png"]
