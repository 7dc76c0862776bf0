import json

import numpy as np
import pytest
from PIL import Image

import hexlos
from hexlos import HexMap
from hexlos.grid import NOWHERE
from hexlos.pictures import colours, profile
from hexlos.pictures.lettering import printable
from hexlos.pictures.view import Viewport

LUMA = (0.3, 0.59, 0.11)
BESIDE_THE_TEXT = (-0.38, 0.1)
HEIGHTMAP_SCENARIO = '[map]\nsource = "heights.png"\ncell_size = "30m"\nz_range = ["0m", "255m"]\n'


def sample(picture, ids, offset=BESIDE_THE_TEXT):
    """The colour at the same spot of each hex; `offset` is from the centre, in hexes."""
    x, y = (picture.centres(ids) + np.multiply(offset, picture.hex_pixels)).astype(int).T
    return np.asarray(picture.image)[y, x].astype(int)


def is_warm(pixels):
    return pixels[:, 0] > pixels[:, 2]


def has_colour(image, colour):
    red, green, blue = (
        np.asarray(band) == part for band, part in zip(image.split(), colour, strict=True)
    )
    return red & green & blue


def where(picture, colour):
    """The (x, y) of every pixel of exactly this colour."""
    return np.argwhere(has_colour(picture.image, colour))[:, ::-1]


def hexes_of(los):
    return np.flatnonzero(los.map.present)


def test_pixels_belong_to_the_hex_that_the_grid_says(hills):
    grid = hills.map.grid
    view = Viewport(grid, range(1, 5), range(3, 9), 17.3)
    view = view.moved(*-view.bounds()[0])
    x, y = (np.arange(-20, size + 20) + 0.37 for size in view.bounds()[1])
    ids = grid.id_at_point(*np.meshgrid((x - view.origin[0]) / 17.3, (y - view.origin[1]) / 17.3))
    drawn = np.append(view.ids, NOWHERE)[view.places_at(x, y)]
    assert np.array_equal(drawn, np.where(np.isin(ids, view.ids), ids, NOWHERE))


def test_a_viewshed_colours_exactly_the_hexes_seen(hills):
    picture = hexlos.render(hills, observers="05.03")
    ids = hexes_of(hills)
    seen = hills.viewshed("05.03")[ids]
    pixels = sample(picture, ids)
    assert np.array_equal(is_warm(pixels), seen)
    assert (pixels[seen] @ LUMA).min() > (pixels[~seen] @ LUMA).max() + 30
    assert picture.caption.startswith(f"{seen.sum()} of 53 hexes")


def test_the_map_lies_as_its_layout_says(hills):
    picture = hexlos.render(hills)
    odd, next_col, next_row = picture.centres(["03.03", "04.03", "03.04"])
    layout, step = hills.map.layout, picture.hex_pixels
    assert next_col[0] > odd[0]
    assert (next_row[1] > odd[1]) == (hills.map.grid.rows_from == "top")
    shift = odd[1] - next_col[1] if layout.endswith("q") else odd[0] - next_row[0]
    assert shift == pytest.approx(step / 2 if layout.startswith("odd") else -step / 2)
    hole = 2 * picture.centres("03.01") - picture.centres("05.01")
    assert picture.image.getpixel(tuple(hole.astype(int).tolist())) == (255, 255, 255)


def test_more_observers_are_lighter(ridge):
    observers = ["43.20", "42.23", "46.13"]
    picture = hexlos.render(ridge, observers=[*observers, "43.20"], width=800)
    ids = hexes_of(ridge)
    ids = ids[(ridge.map.distance(ids[:, None], observers) > 8).all(axis=1)]
    counts, light = ridge.count_seen_by(observers)[ids], sample(picture, ids, (0, 0)) @ LUMA
    for count in range(3):
        assert light[counts == count].max() < light[counts == count + 1].min()


def test_exposure_is_lighter_where_more_hexes_see(hills):
    picture = hexlos.render(hills, exposure=True)
    ids = hexes_of(hills)
    counts = hills.exposure()[ids]
    light = (sample(picture, ids) @ LUMA)[counts.argsort()]
    assert np.array_equal(np.diff(light) > 0, np.diff(np.sort(counts)) > 0)
    assert f"{hills.map.label(ids[counts.argmax()])} is seen from {counts.max()}" in picture.caption


def test_an_overlay_is_drawn_as_it_answers(ridge):
    night = ridge.overlay(max_range=6)
    picture = hexlos.render(night, observers="20.12", around="20.12", radius=9)
    ids = np.flatnonzero(np.isin(ridge.map.distance("20.12", hexes_of(ridge)), range(2, 10)))
    assert np.array_equal(is_warm(sample(picture, ids)), night.viewshed("20.12")[ids])
    assert not np.array_equal(night.viewshed("20.12")[ids], ridge.viewshed("20.12")[ids])


def test_terrain_and_slopes_show_on_an_unbuilt_map(ridge):
    hexmap, ids = ridge.map, hexes_of(ridge)
    red, green, blue = sample(hexlos.render(hexmap, width=800), ids, (0, 0)).T
    names = np.array([hexmap.terrain.name(i) for i in ids])
    assert np.array_equal((green > red) & (green > blue), np.isin(names, ["woods", "orchard"]))
    assert np.array_equal(blue > green, np.isin(names, ["stream", "town", "tower"]))

    cone = HexMap.from_arrays(9 - np.hypot(*(np.indices((13, 13)) - 6)).round())
    towards, away = sample(hexlos.render(cone), ["04.04", "08.08"]) @ LUMA
    assert towards > away + 15


def test_each_hex_carries_its_own_label_and_level():
    level = np.zeros((1, 3), int)
    picture = hexlos.render(HexMap.from_arrays(level, layout="odd-r"))

    def text_of(hex_id, top, bottom):
        x, y = picture.centres(hex_id).round().astype(int)
        step = picture.hex_pixels
        return np.asarray(picture.image)[
            y + int(top * step) : y + int(bottom * step), x - 28 : x + 28
        ]

    assert picture.labelled
    assert text_of(0, -0.1, 0.2).min() < 80
    assert np.array_equal(text_of(0, -0.1, 0.2), text_of(1, -0.1, 0.2))
    assert not np.array_equal(text_of(0, -0.35, -0.15), text_of(1, -0.35, -0.15))


def test_a_line_marks_the_blocker_and_what_is_in_the_way(hills):
    ids = hexes_of(hills)
    far = ids[hills.map.distance("02.02", ids) > 3]
    target = far[~hills.viewshed("02.02")[far]][-1]
    sight, picture = (
        hills.explain("02.02", target),
        hexlos.render(hills, observers="02.02", target=target),
    )
    assert picture.title.endswith("blocked")
    assert f"Range {sight.range}. {sight.verdict} Rules" in picture.caption
    assert sample(picture, [sight.blocker], (-0.39, 0.09)).tolist() == [list(colours.BLOCKED)]
    assert not len(where(picture, colours.CLEAR))


@pytest.mark.parametrize("ends", [(0, 8), (8, 0)])
def test_the_profile_runs_from_the_observer(ends):
    level = [[0, 0, 5, 0, 0, 0, 0, 0, 1]]
    los = hexlos.build(HexMap.from_arrays(level, layout="odd-r"))
    picture = hexlos.render(los, observers=ends[0], target=ends[1])
    bars, wall = where(picture, profile.GROUND), where(picture, profile.IN_THE_WAY)
    base = np.bincount(bars[:, 1]).argmax()
    bars, wall = (points[points[:, 1] == base, 0] for points in (bars, wall))
    assert (wall.mean() - bars.min()) / np.ptp(bars) * 9 - 0.5 == pytest.approx(
        abs(2 - ends[0]), abs=0.1
    )


def test_a_clear_line_has_nothing_in_the_way(ridge):
    target = np.flatnonzero(ridge.viewshed("20.12"))[-1]
    picture = hexlos.render(ridge, observers="20.12", target=target, width=700)
    assert picture.title.endswith("clear")
    assert len(where(picture, colours.CLEAR)) > 500
    assert not len(where(picture, colours.BLOCKED))


@pytest.mark.parametrize(
    ("rules", "overlay", "words"),
    [
        (hexlos.Rules(max_range=3), {}, "range 4 is beyond the maximum"),
        (hexlos.Rules("lob"), {}, "at close range"),
        (hexlos.Rules(), {"opaque": [3]}, "Blocked by 03.00: something put there"),
    ],
)
def test_the_caption_gives_the_reason(rules, overlay, words):
    hexmap = HexMap.from_arrays([[0, 0, 0, 0, 9]], obstacle=[[0, 0, 1, 0, 0]], layout="odd-r")
    los = hexlos.build(hexmap, rules=rules).overlay(**overlay)
    assert words in hexlos.render(los, observers=0, target=4).caption


@pytest.mark.parametrize("shape", [(1, 1), (1, 700), (700, 1)])
@pytest.mark.parametrize("layout", ["odd-q", "even-r"])
def test_the_thinnest_maps_are_drawn_whole(shape, layout):
    los = hexlos.build(HexMap.from_arrays(np.zeros(shape, int), layout=layout))
    ids = hexes_of(los)
    for wanted in ({"exposure": True}, {"observers": 0, "target": ids[-1]}, {"observers": 0}):
        picture = hexlos.render(los, **wanted)
        assert max(picture.image.size) < 7000
        assert ((picture.centres(ids) > 0) & (picture.centres(ids) < picture.image.size)).all()
    assert is_warm(sample(picture, ids[6:], (0, 0))).all()


def test_a_million_hexes_fit_a_screen_and_can_be_looked_at_closely():
    hexmap = HexMap.from_arrays(np.indices((1000, 1000)).sum(axis=0) // 40)
    whole, part = hexlos.render(hexmap), hexlos.render(hexmap, around="500.500", radius=4)
    assert max(whole.image.size) < 2000
    assert (whole.labelled, part.labelled) == (False, True)
    low, high = sample(whole, ["100.100", "900.900"]) @ LUMA
    assert low > high + 40


def test_a_viewshed_is_cropped_to_the_maximum_range():
    los = hexlos.build(HexMap.from_arrays(np.zeros((90, 90), int)), rules=hexlos.Rules(max_range=4))
    picture = hexlos.render(los, observers="45.45")
    seen = picture.centres(np.flatnonzero(los.viewshed("45.45")))
    assert picture.labelled
    assert ((seen > 0) & (seen < picture.image.size)).all()


def test_any_label_is_drawn_as_text(awkward):
    assert (
        hexlos.render(awkward, observers=["=1+1", "<script>", "Żar"]).title
        == "Seen from =1+1, <script>, Żar"
    )
    assert printable("Łąka\n森" + "x" * 30) == "Łąka 森" + "x" * 17 + "…"


@pytest.mark.parametrize(
    ("wanted", "words"),
    [
        ({"target": "01.01"}, "exactly one observer"),
        ({"observers": "01.01", "exposure": True}, "not both"),
        ({"observers": "99.99"}, "no hex '99.99'"),
        ({"radius": 3}, "needs a hex"),
        ({"around": "01.01", "radius": -1}, "radius is -1"),
        ({"width": 10}, "from 480 to 16,000"),
        ({"width": 16_000}, "lower `width`"),
    ],
)
def test_bad_arguments_are_refused(ridge, tmp_path, wanted, words):
    with pytest.raises(hexlos.QueryError, match=words):
        hexlos.render(ridge, tmp_path / "out.png", **wanted)
    assert not list(tmp_path.iterdir())


def test_the_command_writes_the_picture_that_the_library_draws(cli, ridge, ridge_file, tmp_path):
    out = tmp_path / "out.png"
    for observer in ("01.01", "20.12"):  # the second replaces the first
        result = cli("render", ridge_file, "-o", out, "--from", observer, "--width", 600, "--json")
    picture = hexlos.render(ridge, observers="20.12", width=600)
    with Image.open(out) as image:
        assert np.array_equal(image, picture.image)
    assert json.loads(result.stdout) == {
        **{"path": str(out), "width": 600, "height": picture.image.height, "shows": "viewshed"},
        **{"title": "Seen from 20.12", "caption": picture.caption},
        **{"hex_pixels": picture.hex_pixels, "labelled": False},
    }


def test_the_command_draws_an_unbuilt_map_but_no_sight_on_it(cli, tmp_path):
    (tmp_path / "flat.csv").write_text(("0," * 39 + "0\n") * 20)
    command = ("render", tmp_path / "flat.csv", "-o", tmp_path / "out.png", "--width", 600)
    result = cli(*command, "--layout", "odd-r")
    assert "odd-r" in result.stdout
    assert "--around" in result.stderr
    result = cli(*command, "--exposure")
    assert result.exit_code == 1
    assert "hexlos build" in result.stderr


@pytest.mark.parametrize(
    "flags",
    ["--to 01.01", "--from 01.01 --exposure", "--radius 3", "--layout odd-r", "--first-col 0"],
)
def test_wrong_usage(cli, ridge_file, tmp_path, flags):
    assert cli("render", ridge_file, "-o", tmp_path / "out.png", *flags.split()).exit_code == 2


def test_a_heightmap_is_never_drawn_over(cli, ridge_file, tmp_path):
    heights = tmp_path / "heights.png"
    Image.new("L", (20, 20), 9).save(heights)
    before = heights.read_bytes()
    flags = ("--cell-size", "30m", "--z-range", "0m", "255m", "--force")
    assert "being read" in cli("render", heights, "-o", heights, *flags).stderr
    assert "--force" in cli("render", ridge_file, "-o", heights).stderr
    assert "end in .png" in cli("render", ridge_file, "-o", tmp_path / "out.jpg").stderr
    assert heights.read_bytes() == before
    cli("render", ridge_file, "-o", heights, "--force", "--width", 480)
    assert heights.read_bytes() != before


def test_a_tall_thin_map_takes_any_width():
    picture = hexlos.render(HexMap.from_arrays(np.zeros((4096, 1), int)), width=900)
    assert picture.image.width == 900
    assert picture.image.height < 7000


def test_a_scenarios_heightmap_is_never_drawn_over(tmp_path):
    heights = tmp_path / "heights.png"
    Image.new("L", (20, 20), 9).save(heights)
    before = heights.read_bytes()
    (tmp_path / "map.toml").write_text(HEIGHTMAP_SCENARIO)
    with pytest.raises(hexlos.FileError, match="being read"):
        hexlos.render(hexlos.load(tmp_path / "map.toml"), heights, force=True)
    assert heights.read_bytes() == before
