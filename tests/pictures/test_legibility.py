"""Symbols, markers, contours and captions."""

import numpy as np
import pytest

import hexlos
from hexlos import HexMap
from hexlos.pictures import borders, colours
from hexlos.pictures.image_pen import ImagePen
from hexlos.pictures.lettering import Font
from hexlos.pictures.pen import INK
from hexlos.pictures.view import Viewport
from hexlos.terrain.known import TERRAINS
from hexlos.terrain.looks import map_looks
from tests.pictures.test_render import hexes_of, is_warm, sample, where
from tests.walled import RULES


def test_two_terrains_never_share_a_symbol_or_a_colour(tmp_path):
    names = [
        *(t.name for t in TERRAINS[:-1]),
        "forest",
        "jungle",
        "river",
        "rock",
        "rocks",
        "ruin",
        "r",
        "森",
        "山",
        "łąka",
        "laka",
        "1",
        "2",
    ]
    lines = [f"{col},0,0,{name}\n" for col, name in enumerate(names)]
    (tmp_path / "map.csv").write_text("col,row,level,terrain\n" + "".join(lines), encoding="utf-8")
    hexmap = hexlos.load(tmp_path / "map.csv", terrain=dict.fromkeys(names, 0))
    found = map_looks(hexmap).looks
    drawn = set()
    for symbol in ("", "crest", "smoke", "opaque", *(look.symbol for look in found)):
        pen = ImagePen((40, 40), Font())
        pen.moved(20, 20).symbol(symbol, 8, INK)
        drawn.add(pen.image.tobytes())
    assert len(drawn) - 4 == len({look.colour for look in found}) == len(names)


@pytest.mark.parametrize("layout", ["odd-q", "odd-r"])
@pytest.mark.parametrize("wanted", [{}, {"target": "06.00"}])
def test_no_marker_hides_a_level(layout, wanted):
    """In each hex, the level's darkest pixels are those of the bare map, and no others."""
    level = np.array([[2, 1, 0, 14, 0, 1, 3]] * 2)
    los = hexlos.build(HexMap.from_arrays(level, layout=layout))
    same = {"around": "03.00", "radius": 9, "width": 700}
    bare, marked = hexlos.render(los, **same), hexlos.render(los, observers=0, **same, **wanted)
    for hex_id in range(14):
        glyphs = []
        for picture in (bare, marked):
            x, y = picture.centres(hex_id).round().astype(int)
            patch = np.asarray(picture.image.convert("L")).astype(int)[y - 5 : y + 9, x - 6 : x + 6]
            glyphs.append(patch.ravel())
        # Hidden ground has light text.
        assert abs(np.corrcoef(*glyphs)[0, 1]) > 0.9, hex_id


def test_contours_part_the_levels_and_keep_their_weight():
    steps = HexMap.from_arrays(np.indices((2, 8))[1] // 2 + 1, layout="odd-q")

    def weight(width):
        picture = hexlos.render(steps, width=width)
        pixels = where(picture, borders.CONTOUR)
        for col in range(7):
            middle = picture.centres([8 + col, 9 + col]).mean(axis=0)
            assert (np.linalg.norm(pixels - middle, axis=1) < 3).any() == bool(col % 2)
        return len(pixels) / width**2

    assert weight(4800) > 0.9 * weight(2400)


def test_contours_among_small_hexes_lie_at_their_heights():
    ramp = HexMap.from_arrays(np.indices((40, 200))[1] * 3 - 100, layout="odd-q")
    view = Viewport.whole(ramp.grid).scaled(3)
    light, heavy = borders.Contours(ramp, view, borders.inner_sides(ramp, view), False).weights
    assert heavy[0] == 5 * light[0]
    for interval, strokes, _ in (light, heavy):
        heights = strokes[..., 0] / view.pitch / (3**0.5 / 2) * 3 - 100 + 0.5
        assert heights.size
        assert heights / interval == pytest.approx((heights / interval).round())


@pytest.mark.parametrize(
    "wanted", [{"observers": 0}, {"observers": 0, "target": 3}, {"exposure": True}]
)
def test_the_caption_states_range_heights_and_smoke(wanted):
    los = hexlos.build(HexMap.from_arrays([[0] * 9], layout="odd-r"), rules=RULES)
    plain = hexlos.render(los, **wanted).caption
    assert plain.endswith("No limit on range. Both ends on the ground.")
    game = los.live()
    game.set(1, smoke=(2, 1))
    night = game.overlay(max_range=5, smoke={2: (3, 1)}, opaque=[7], obstacles={8: 2})
    assert hexlos.render(night, heights=(1, 0), **wanted).caption.endswith(
        "Within range 5. From unit height 1 to unit height 0. Smoke in 01.00, 02.00: 2 to 3 levels "
        "high, 1 point. Obstacles raised to 2 levels in 08.00. Opaque: 07.00."
    )


def test_dead_ground_is_drawn_only_where_it_was_asked_for(ridge):
    zone = np.flatnonzero(ridge.map.distance("43.20", hexes_of(ridge)) <= 8)[::2]
    asked = {"hidden": True, "within": zone, "max_range": 6, "facing": 200, "arc": 180}
    picture = hexlos.render(ridge, observers="43.20", around="43.20", radius=7, **asked)
    ids = np.flatnonzero(np.isin(ridge.map.distance("43.20", hexes_of(ridge)), range(2, 8)))
    watch, pixels = hexlos.Watch(ridge, "43.20", **asked), sample(picture, ids)
    grey = np.ptp(pixels, axis=1) < 6
    assert np.array_equal(grey, ~watch.area[ids])
    assert np.array_equal(~grey & ~is_warm(pixels), watch.mask[ids])
    assert picture.title == "Hidden from 43.20"
    assert picture.caption.startswith(f"{watch.mask.sum()} of {watch.area.sum()} hexes")
    assert all(words in picture.caption for words in ("facing 200°", "Within range 6."))


@pytest.mark.parametrize("nobody", [[], (), set(), np.array([], int), np.zeros(2240, bool)])
def test_no_observers_see_nothing(ridge, nobody):
    with pytest.raises(hexlos.QueryError, match="not both"):
        hexlos.render(ridge, observers=nobody, exposure=True)
    picture = hexlos.render(ridge, observers=nobody, width=480)
    assert (picture.shows, picture.title) == ("viewshed", "Seen from 0 hexes")
    assert picture.caption.startswith("0 of 2,240")
    assert len(where(picture, colours.SEEN)) < 600  # the key's swatch


def test_the_flags_narrow_the_picture(cli, ridge, ridge_file, tmp_path):
    command = ("render", ridge_file, "-o", tmp_path / "out.png")
    flags = ("--hidden", "--max-range", 4, "--facing", 0, "--arc", 120)
    dead = hexlos.Watch(ridge, "20.12", hidden=True, max_range=4, facing=0, arc=120)
    said = cli(*command, "--from", "20.12", *flags).stdout
    assert said.startswith(f"Hidden from 20.12. {dead.mask.sum()} of {dead.area.sum()} hexes")
    for others in ((), ("--exposure",), ("--from", "20.12", "--to", "20.13")):
        assert cli(*command, *flags, *others).exit_code == 2
