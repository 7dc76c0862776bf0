"""Small files as people really get them, in maps/, with their right values."""

import warnings
from pathlib import Path

import numpy as np
import pytest

import hexlos

pytestmark = pytest.mark.usefixtures("holes_and_width_may_warn")

MAPS = Path(__file__).with_name("maps")


@pytest.fixture
def holes_and_width_may_warn(unexpected_warnings_fail):
    warnings.filterwarnings("ignore", ".*(holes inside the map|cannot be flat)")


def loaded(name, **options):
    return hexlos.load(MAPS / name, **{"level_height": "1m"} | options)


def span(hexmap):
    levels = hexmap.level[hexmap.present]
    return levels.min(), levels.max()


@pytest.mark.parametrize(
    ("name", "options", "metres"),
    [
        ("feet-mosaic.vrt", {}, (304, 609)),
        ("tile-nw.tif", {"crs": "EPSG:26913+6360"}, (243, 243)),
        ("globe.tif", {"bounds": (170, -10, 190, 10), "hex_size": "250km"}, (100, 900)),
        ("terrain-rgb.tif", {"rgb": "mapbox"}, (300, 900)),
        ("heightmap.r16", {"cell_size": "30m", "z_range": ("0m", "600m")}, (300, 300)),
    ],
)
def test_the_ground_is_at_its_height(name, options, metres):
    assert span(loaded(name, **options)) == metres


def test_a_mosaic_is_its_tiles(ground):
    for name, tiles in (("feet-mosaic.vrt", "feet-*.tif"), ("three-tiles.vrt", "tile-*.tif")):
        joined = hexlos.load(sorted(MAPS.glob(tiles)), level_height="1m")
        assert ground(loaded(name)) == ground(joined)
    assert not loaded("three-tiles.vrt").present[-1]


def test_a_void_in_a_ridge_lets_no_sight_through():
    filled, holed = (
        loaded("void-in-ridge.asc", crs="EPSG:32632", hex_size="100m", fill_voids=fill)
        for fill in (None, False)
    )
    ends = [filled.id(x=x, y=5_000_600) for x in (500_050, 501_090)]
    assert hexlos.build(holed).sees(*ends)
    assert not hexlos.build(filled).sees(*ends)


def test_depths_are_below_the_sea(ground):
    depth = loaded("depth.nc")
    assert ground(depth) == ground(loaded("depth-control.nc"))
    assert span(depth) == (-690, -100)


def test_no_data_is_found_however_it_is_marked(ground):
    names = ("alpha-float.tif", "alpha-control.tif", "grass-star.asc")
    alpha, control, star = (loaded(name, fill_voids=False) for name in names)
    assert ground(alpha) == ground(control)
    assert np.count_nonzero(~alpha.present) == 12
    assert (np.count_nonzero(~star.present), span(star)) == (6, (-50, -50))


@pytest.mark.parametrize("crs", [None, "EPSG:4326"])
def test_netcdf_in_degrees(ground, crs):
    usual, swapped = (loaded(f"{n}.nc", hex_size="1km", crs=crs) for n in ("lat-lon", "lon-lat"))
    assert usual.shape == (12, 18)
    assert ground(swapped) == ground(usual)


def test_netcdf_in_kilometres():
    rows, cols = loaded("km-axes.nc", hex_size="2km").shape
    assert (cols * np.sqrt(3), rows * 2) == pytest.approx((40, 20), abs=2)


def test_boards_scenarios_and_lists():
    assert hexlos.load(MAPS / "industrial.board").obstacle.tolist() == [0, 4, 4, 4, 0]
    assert hexlos.load(MAPS / "plus.toml").level[4] == 9
    assert hexlos.load(MAPS / "seam.toml").hex_count == 10
    assert loaded("qgis.csv").level.reshape(3, 2).tolist() == [[100, 200], [110, 210], [120, 220]]


def test_a_line_over_a_gap_says_so(cli, tmp_path):
    cli("build", MAPS / "gap.csv", "-o", tmp_path / "gap.h5")
    explained = cli("explain", tmp_path / "gap.h5", "10.10", "10.15").stdout
    assert "crosses 4 holes" in explained


@pytest.mark.parametrize(
    ("name", "advice"),
    [
        ("terrain-rgb.tif", "`rgb` mapbox"),
        ("terrain-only.csv", "no level column among id, name, q, r, terrain; call one level"),
        ("points.txt", "looks like a list of points"),
        ("gsi-style.txt", "looks like a grid of heights"),
    ],
)
def test_a_refusal_says_what_would_load_the_file(refusal, name, advice):
    assert advice in refusal(MAPS / name)


def test_the_advice_works(load):
    points = load((MAPS / "points.txt").read_text(), "points.xyz", level_height="1m")
    assert span(points)[1] == 45
    header = "ncols 4\nnrows 4\nxllcorner 0\nyllcorner 0\ncellsize 100\n"
    grid = load(header + (MAPS / "gsi-style.txt").read_text(), "gsi.txt", level_height="1m")
    assert span(grid) == (100, 101)
    assert not grid.present.all()
