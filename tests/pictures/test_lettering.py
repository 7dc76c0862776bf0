"""Labels in other languages, and users' fonts."""

import shutil
import unicodedata
import warnings
from pathlib import Path

import numpy as np
import pytest

import hexlos
from tests.pictures.test_print import texts

JAPANESE = Path("/usr/share/fonts/opentype/noto/NotoSansCJK-Regular.ttc")
needs_japanese = pytest.mark.skipif(not JAPANESE.exists(), reason="Noto CJK is not installed")
needs_poppler = pytest.mark.skipif(not shutil.which("pdftotext"), reason="Poppler is not installed")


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


@needs_poppler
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


@needs_poppler
@needs_japanese
def test_a_font_serves_japanese_and_leaves_polish_whole(tmp_path):
    hexmap = labelled(tmp_path, "森", "山", "関ヶ原", "Łąka")
    with warnings.catch_warnings(action="error"):
        assert len({*looks(hexlos.render(hexmap, font=JAPANESE))}) == 4
        hexlos.render(hexmap, tmp_path / "map.pdf", font=f"{JAPANESE}#2")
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
