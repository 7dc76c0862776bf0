"""Hexes lie at true distances on the ground, however the raster is stored."""

import numpy as np
import pytest
from affine import Affine
from rasterio.warp import transform

import hexlos
from hexlos.sources.raster import cells, locating

TRUE = "+proj=tmerc +lat_0=60 +lon_0=9 +datum=WGS84"
FEET = "+proj=tmerc +lat_0=60 +lon_0=9 +datum=WGS84 +units=us-ft"
NORTH_UP = Affine.scale(1, -1)


def tilted(crs, x, y):
    east, north = np.array(transform(crs, TRUE, np.ravel(x), np.ravel(y)))
    return (500 + 0.05 * east + 0.02 * north).reshape(np.shape(x))


def stored(crs, width, height, turn, count=150):
    """A square of about 1.5 km around 60 N, 9 E."""
    (x,), (y,) = transform(TRUE, crs, [0], [0])
    place = Affine.translation(x, y) @ Affine.scale(width, height) @ turn
    place @= Affine.translation(-count / 2, -count / 2)
    return tilted(crs, *(place @ np.meshgrid(*[np.arange(count) + 0.5] * 2))), place


STORAGE = {
    "UTM": ("EPSG:32632", 10, 10, NORTH_UP),
    "degrees": ("EPSG:4326", 18e-5, 9e-5, NORTH_UP),
    "feet": (FEET, 32.8, 32.8, NORTH_UP),
    "Web Mercator": ("EPSG:3857", 20, 20, NORTH_UP),
    "equirectangular": ("EPSG:4087", 20, 10, NORTH_UP),
    "south-up": ("EPSG:32632", 10, 10, Affine.identity()),
    "rotated": ("EPSG:32632", 10, 10, Affine.rotation(30) @ NORTH_UP),
    "scaled integers": ("EPSG:32632", 10, 10, NORTH_UP),
}


@pytest.mark.parametrize("name", STORAGE)
def test_one_tilted_plane_gives_the_same_ground_however_it_is_stored(raster, name):
    crs = STORAGE[name][0]
    heights, place = stored(*STORAGE[name])
    band = None
    if name == "feet":
        heights /= 0.3048
    elif name == "scaled integers":
        heights, band = (
            np.rint((heights - 400) * 100).astype("int16"),
            {"scales": 0.01, "offsets": 400},
        )
    path = raster(heights, crs=crs, transform=place, band=band)
    (x,), (y,) = transform(TRUE, crs, [0], [0])
    options = {"hex_size": "100m", "level_height": "10cm", "sample": "mean"}

    fitted = hexlos.load(path, size="9x9", anchor=("04.04", x, y), **options)
    across, down = np.subtract(fitted.grid.centres(range(81)), np.c_[list(fitted.grid.centres(40))])
    assert fitted.level / 10 == pytest.approx(500 + 5 * across - 2 * down, abs=0.35)

    covering = hexlos.load(path, **options)
    assert 1500**2 < covering.hex_count * 100**2 * np.sqrt(3) / 2 < 1700**2
    middle = covering.id(x=x, y=y)
    ring = covering.neighbours(middle)
    east, north = np.array(transform(crs, TRUE, *covering.xy([middle, *ring])))
    assert np.hypot(east - east[0], north - north[0])[1:] == pytest.approx([100] * 6, rel=1e-3)
    assert covering.level[ring] / 10 == pytest.approx(tilted(crs, *covering.xy(ring)), abs=0.35)


@pytest.mark.parametrize("layout", ["odd-q", "even-q", "odd-r", "even-r"])
def test_the_first_hex_is_half_a_hex_in_and_coordinates_go_both_ways(raster, layout):
    hexmap = hexlos.load(raster(np.zeros((80, 100))), hex_size="100m", layout=layout)
    assert hexmap.xy(0) == pytest.approx((500_050, 6_649_950), abs=1e-6)
    assert hexmap.shape == ((8, 12) if layout.endswith("q") else (10, 10))
    ids = np.flatnonzero(hexmap.present)
    assert [hexmap.id(x=x + 20, y=y - 20) for x, y in zip(*hexmap.xy(ids), strict=True)] == [*ids]


def test_longitudes_past_180_stay_as_the_raster_has_them(raster):
    path = raster(
        np.zeros((20, 20)), crs="EPSG:4326", transform=Affine(1e-3, 0, 179.99, 0, -1e-3, 20)
    )
    hexmap = hexlos.load(path)
    last = hexmap.id(x=180.009, y=19.99)
    assert hexmap.xy(last) == pytest.approx((180.009, 19.99), abs=1e-3)
    for x, y in ((0, 1000), (np.nan, 0)):
        with pytest.raises(hexlos.UnknownHex):
            hexmap.id(x=x, y=y)


@pytest.mark.parametrize("rows_from", ["top", "bottom"])
@pytest.mark.parametrize("size", ["6x5", None])
def test_two_anchors_set_rotation_and_hex_size_and_the_label_style(raster, rows_from, size):
    anchors = [("B2", 500_300, 6_649_500), ("F2", 500_540, 6_649_680)]
    path = raster(np.zeros((100, 100)))
    hexmap = hexlos.load(path, anchor=anchors, size=size, first_row=1, rows_from=rows_from)
    assert hexmap.hex_size == pytest.approx(300 / (4 * np.sqrt(3) / 2))
    for label, x, y in anchors:
        assert hexmap.xy(label) == pytest.approx((x, y), abs=1e-6)
        assert hexmap.label(hexmap.id(x=x, y=y)) == label
    assert (hexmap.xy("B3")[1] < 6_649_500) == (rows_from == "top")


def test_anchors_that_disagree_with_the_hex_size_are_refused(raster, refusal):
    path = raster(np.zeros((50, 50)))
    anchors = [("0000", 500_100, 6_649_900), ("0004", 500_100, 6_649_700)]
    message = refusal(path, anchor=anchors, hex_size="100m")
    assert "make a hex 50 m, not 100m" in message
    assert "leave out `hex_size`" in message
    hexmap = hexlos.load(path, anchor=anchors)
    assert hexmap.hex_size == hexlos.load(path, anchor=anchors, hex_size="50.2m").hex_size == 50
    assert hexmap.label(hexmap.id(col=3, row=2)) == "0302"


def test_only_the_ground_around_the_window_is_read(raster):
    heights = np.full((100, 100), -9999.0)  # refused, if read
    heights[5:80, 15:] = 70
    hexmap = hexlos.load(
        raster(heights), bounds=(500_300, 6_649_400, 500_900, 6_649_800), hex_size=100
    )
    assert hexmap.shape == (4, 7)
    assert hexmap.xy(0) == pytest.approx((500_350, 6_649_750), abs=1e-6)


@pytest.mark.parametrize("sample", ["max", "centre"])
def test_pieces_and_interpolated_projection_change_nothing(raster, ground, monkeypatch, sample):
    _, place = stored(*STORAGE["degrees"])
    heights = np.random.default_rng(3).integers(0, 900, (150, 150)).astype("int16")
    path = raster(
        heights, crs="EPSG:4326", transform=place, tiled=True, blockxsize=32, blockysize=16
    )
    at_once = hexlos.load(path, sample=sample)
    monkeypatch.setattr(cells, "PIECE_CELLS", 1024)
    monkeypatch.setattr(locating, "BATCH", 200)
    in_pieces = hexlos.load(path, sample=sample)
    assert ground(in_pieces) == ground(at_once)
    monkeypatch.setattr(locating, "_EXACT_CELLS", 0)
    interpolated = hexlos.load(path, sample=sample)
    assert np.mean(interpolated.level == at_once.level) > 0.99
    if sample == "max":
        assert np.array_equal(in_pieces.fine.peak, at_once.fine.peak)
        assert np.mean(interpolated.fine.owner == at_once.fine.owner) > 0.999


@pytest.mark.parametrize(
    ("profile", "options", "named"),
    [
        ({}, {"hex_size": "1mm"}, "`hex_size` 0.2m"),
        ({}, {"size": "5000x5"}, "size limit"),
        ({}, {"bounds": (0, 0, 1, 1)}, "500000 6649500 500500 6650000"),
        ({}, {"anchor": ("00.00", 0, 0), "size": "3x3"}, "off the raster"),
        ({}, {"anchor": ("05.05", 500_000, 6_650_000), "size": "3x3"}, "`first_col`"),
        ({}, {"anchor": [("1.01", 500_000, 6_650_000)] * 2}, "same hex"),
        ({}, {"crs": "EPSG:4326"}, "not on the Earth"),
        ({}, {"crs": "EPSG:0"}, "give a code"),
        ({}, {"cell_size": "5m"}, "`cell_size` does not apply"),
        ({"crs": None, "transform": Affine(1e-3, 0, 9, 0, -1e-3, 60)}, {}, "`crs` EPSG:4326"),
        ({"crs": "EPSG:4326", "transform": Affine(7.2, 0, -180, 0, -3.6, 90)}, {}, "`bounds`"),
    ],
)
def test_a_grid_that_cannot_be_laid_is_refused(raster, refusal, profile, options, named):
    assert named in refusal(raster(np.zeros((50, 50)), **profile), **options)


@pytest.mark.parametrize("layout", ["odd-q", "even-r"])
@pytest.mark.parametrize("size", ["12x10", "20x6", "6x20"])
def test_a_size_and_a_window_fit_the_grid_to_the_window(raster, layout, size):
    west, south, east, north = window = (500_200, 6_647_400, 503_200, 6_649_900)
    hexmap = hexlos.load(
        raster(np.zeros((300, 300)), cell=50), bounds=window, size=size, layout=layout
    )
    assert "{1}x{0}".format(*hexmap.shape) == size
    x, y = hexmap.xy(np.flatnonzero(hexmap.present))
    short = np.array([x.min() - west, north - y.max(), east - x.max(), y.min() - south])
    assert (short < 0.58 * hexmap.hex_size).all()
    assert short[2:].max() > -0.58 * hexmap.hex_size  # and no larger than it must be
    assert not any("a hex assumed" in note for note in hexmap.notes)


def test_info_shows_the_ground_covered_and_an_assumed_scale(raster, cli):
    path = raster(np.zeros((100, 100)), cell=30)
    text = cli("info", path, "--no-estimate", "--size", "10x30").stdout
    assert "0.8711 by 3.018 km" in text
    assert "330ft a hex assumed (--hex-size)" in text
    assert "20ft a level assumed (--level-height)" in text
    assert "covers W S E N 500000 " in text
    assert "only the top left 29% of the raster" in text
    text = cli("info", path, "--no-estimate", "--hex-size", "100m", "--level-height", "5m").stdout
    assert not any(words in text for words in ("a hex assumed", "a level assumed", "top left"))
