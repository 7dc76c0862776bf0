"""Walls, hindrance and unit heights in pictures."""

import numpy as np
import pytest

import hexlos
from hexlos.pictures import borders, marks, profile
from hexlos.pictures.image_pen import ImagePen
from hexlos.pictures.lettering import Font
from tests.pictures.test_render import where
from tests.walled import RULES, STORED


@pytest.mark.parametrize("layout", ["odd-q", "even-r"])
def test_a_wall_lies_along_its_hexside(layout):
    flat = hexlos.HexMap.from_arrays(np.zeros((3, 3), int), layout=layout)
    for other in flat.neighbours(4).tolist():
        picture = hexlos.render(flat.replace(walls={(4, other): 1}), width=480)
        ends, pixels = picture.centres([4, other]), where(picture, borders.WALL)
        to_a, to_b = (np.linalg.norm(pixels - end, axis=1) for end in ends)
        on_the_map = to_a < picture.hex_pixels * 0.7  # the rest are in the key
        assert np.abs(to_a - to_b)[on_the_map].max() < 9
        length = np.linalg.norm(np.ptp(pixels[on_the_map], axis=0))
        assert length == pytest.approx(picture.hex_pixels / 3**0.5, abs=10)


def test_hindrance_is_marked_unless_the_rules_ignore_it(walled):
    ids = np.flatnonzero(walled.map.present)
    picture = hexlos.render(walled)
    pixels = where(picture, marks.POINTS)
    badges = picture.centres(ids) + np.array([0.385 * picture.hex_pixels, 0])
    marked = [(np.linalg.norm(pixels - badge, axis=1) < 6).any() for badge in badges]
    assert np.array_equal(marked, walled.map.hindrance[ids] > 0)
    unlimited = hexlos.build(walled.map, rules=hexlos.Rules())
    assert not len(where(hexlos.render(unlimited), marks.POINTS))


def test_exposure_follows_the_heights(walled):
    caption = hexlos.render(walled, exposure=True, heights=STORED, width=480).caption
    assert f"seen from {walled.exposure(heights=STORED).max()} other" in caption
    with pytest.raises(hexlos.QueryError, match="unit heights need"):
        hexlos.render(walled, heights=STORED)


def test_the_profile_shows_units_walls_and_soft_tops_to_scale():
    lane = hexlos.HexMap.from_arrays([[0] * 6], obstacle=[[0, 4, 0, 0, 0, 0]], layout="odd-r")
    lane = lane.replace(hindrance={1: 1}, walls={(3, 4): 1})
    sight = hexlos.build(lane, rules=RULES).explain(0, 5, (3, 2))
    pen = ImagePen((760, profile.HEIGHT), Font())
    profile.draw_profile(pen, lane, 0, 5, sight, 760)
    pixels = np.asarray(pen.image)
    soft, wall, unit = (
        (pixels == colour).all(axis=2).sum(axis=0).max()
        for colour in (profile.SOFT, borders.WALL, profile.CLEAR)
    )
    assert (soft / wall, unit / wall) == pytest.approx((4, 3), abs=0.3)
