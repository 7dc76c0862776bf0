"""A window chooses the hexes, and never their heights."""

import warnings

import numpy as np
import pytest
from affine import Affine
from rasterio.warp import transform

import hexlos

DEGREES = "EPSG:4326"


def world(longitude, latitude):
    """Smooth over the whole globe, and steep at 180 degrees and at the poles."""
    lon, lat = np.radians(longitude), np.radians(latitude)
    return 4000 + np.cos(lat) * (3000 * np.sin(lon) + 1000 * np.cos(lon))


@pytest.fixture
def globe(raster):
    def globe(place, shape=(180, 360), name="globe.tif"):
        cols, rows = np.meshgrid(np.arange(shape[1]) + 0.5, np.arange(shape[0]) + 0.5)
        return raster(world(*place @ (cols, rows)), name, crs=DEGREES, transform=place)

    return globe


def assert_is_the_world(hexmap, within):
    assert hexmap.present.all()
    assert hexmap.level == pytest.approx(world(*hexmap.xy(range(hexmap.grid.size))), abs=within)


@pytest.mark.parametrize("sample", ["max", "mean", "centre"])
@pytest.mark.parametrize("hex_size", [7.0137, 100.37])
def test_a_hex_has_the_height_that_it_has_without_the_window(raster, sample, hex_size):
    path = raster(np.random.default_rng(1).uniform(0, 900, (120, 120)))
    options = {"sample": sample, "hex_size": hex_size, "level_height": 1}
    part = hexlos.load(path, bounds=(500_303, 6_649_207, 500_811, 6_649_702), **options)
    rows, cols = part.shape
    larger = f"{cols + 4}x{rows + 4}"
    whole = hexlos.load(path, anchor=("02.02", *part.xy(0)), size=larger, **options)
    assert part.present.all()
    inner = whole.level.reshape(whole.shape)[2:-2, 2:-2]
    assert np.array_equal(part.level.reshape(part.shape), inner)


GLOBES = {
    "from -180": (Affine(1, 0, -180, 0, -1, 90), (180, 360)),
    "from 0": (Affine(1, 0, 0, 0, -1, 90), (180, 360)),
    "with both edges": (Affine(1, 0, -180.5, 0, -1, 90.5), (181, 361)),
    "westwards": (Affine(-1, 0, 180, 0, 1, -90), (180, 360)),
    "transposed": (Affine(0, 1, -180, 1, 0, -90), (360, 180)),
}
WINDOWS = [
    *((170, -10, 190, 10), (170, -10, -170, 10), (-190, -10, -170, 10), (160, -10, 180, 10)),
    *((-10, 30, 10, 50), (350, 30, 10, 50), (-180, 80, 180, 90), (0, -90, 360, -80)),
    (-60, 82, 60, 90),
]


@pytest.mark.parametrize("stored", GLOBES)
def test_windows_across_180_degrees_and_round_a_pole(globe, stored):
    path = globe(*GLOBES[stored])
    warnings.filterwarnings("ignore", ".*cannot be flat")
    for bounds in WINDOWS:
        hexmap = hexlos.load(path, bounds=bounds, hex_size="50km", level_height=1, sample="mean")
        assert_is_the_world(hexmap, within=30)
        assert 18 <= min(hexmap.shape) <= max(hexmap.shape) <= 53, bounds


def test_a_summit_at_the_pole_is_in_the_middle_of_a_polar_cap(raster):
    heights = np.zeros((40, 360))
    heights[0] = 900
    path = raster(heights, crs=DEGREES, transform=Affine(1, 0, -180, 0, -0.25, 90))
    for bounds in (None, (-180, 85, 180, 90)):
        hexmap = hexlos.load(path, bounds=bounds, hex_size="100km", level_height=100)
        assert hexmap.level[hexmap.id(x=0, y=90)] == 9
        summit = np.unravel_index(hexmap.id(x=0, y=90), hexmap.shape)
        assert summit == pytest.approx(np.divide(hexmap.shape, 2), abs=1.5)


def test_anchors_and_tiles_on_both_sides_of_180_degrees(globe):
    halves = [globe(Affine(1, 0, west, 0, -1, 90), (180, 180), f"{west}.tif") for west in (-180, 0)]
    anchors = [("00.00", 175, 5), ("20.00", -175, 5)]
    for source in (halves, globe(*GLOBES["from -180"])):
        hexmap = hexlos.load(source, anchor=anchors, size="21x9", level_height=1, sample="mean")
        assert_is_the_world(hexmap, within=30)


def test_a_window_may_count_longitude_the_other_way(globe, ground):
    path = globe(Affine(1, 0, 190, 0, -1, 30), (20, 20))
    east, west = (
        hexlos.load(path, bounds=(w, 15, w + 5, 20), hex_size="50km") for w in (195, -165)
    )
    assert ground(east) == ground(west)


def test_cover_in_degrees_reaches_the_pole_of_a_projected_map(raster):
    place = Affine(2e4, 0, -4e5, 0, -2e4, 4e5)
    dem = raster(np.zeros((40, 40)), crs="EPSG:3031", transform=place)
    classes = np.ones((100, 360), "uint8")
    classes[-10:] = 41
    cover = raster(classes, "cover.tif", crs=DEGREES, transform=Affine(1, 0, -180, 0, -0.1, -80))
    options = {"cover": cover, "cover_classes": {1: "clear", 41: "woods"}, "hex_size": "50km"}
    hexmap = hexlos.load(dem, bounds=(-180, -90, 180, -88), lonlat=True, **options)
    assert hexmap.present.all()
    latitude = np.array(transform("EPSG:3031", DEGREES, *hexmap.xy(range(hexmap.grid.size)))[1])
    assert set(hexmap.obstacle[latitude < -89.2].tolist()) == {3}
    assert set(hexmap.obstacle[latitude > -88.8].tolist()) == {0}


def test_a_window_across_the_edge_of_a_projection_is_refused(raster, refusal):
    place = Affine(1e6, 0, -2e7, 0, -1e6, 2e6)
    path = raster(np.zeros((4, 40)), crs="EPSG:3857", transform=place)
    assert "crosses the edge" in refusal(path, bounds=(170, -5, -170, 5), lonlat=True)
    assert "add `lonlat`" in refusal(path, bounds=(170, -5, -170, 5))
