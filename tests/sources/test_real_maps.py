"""Other people's files, as they were published."""

import numpy as np
import pytest

import hexlos

# file, options, width and height in km, lowest and highest ground in metres
RASTERS = [
    ("bigtujunga.tif", {}, (35.9, 19.3), (315, 2295)),
    ("SainteHelens.dem", {}, (9.8, 14.0), (682, 2543)),
    ("N44W072.hgt", {}, (80.3, 111.3), (115, 1908)),
    ("pysheds_roi_usft.tif", {"hex_size": "10m"}, (0.640, 0.914), (308, 386)),
    ("tidegates_dem.tif", {"hex_size": "20m"}, (4.5, 3.87), (-1.6, 81)),
    ("meras_100m_dem.tif", {"z_unit": "ft"}, (39.4, 33.9), (30, 47)),
    ("dem_min_elevs_1000.tif", {"hex_size": "1km"}, (640, 663), (-21, 1743)),
    ("terra_elev.tif", {"hex_size": "500m"}, (57.4, 83.5), (141, 547)),
    ("HI_topo_04.nc", {"hex_size": "5km"}, (1602, 805), (-5784, 2804)),
    ("hugo_site.asc", {"hex_size": "10m"}, (0.76, 0.55), (1660, 1711)),
    ("hugo_site_filled.asc", {"nodata": -9999, "hex_size": "10m"}, (0.76, 0.55), (1660, 1711)),
    ("srtmgl3_colorado.asc", {"crs": "EPSG:4326"}, (17.0, 13.3), (1943, 3286)),
    ("alps-montblanc.png", {"cell_size": "92.7m", "z_range": (454, 4810)}, (60, 60), (454, 4810)),
]


@pytest.mark.parametrize(("name", "options", "extent", "heights"), RASTERS)
def test_a_real_raster_has_the_right_extent_and_heights(real_maps, name, options, extent, heights):
    hexmap = hexlos.load(real_maps / name, level_height="1m", **options)
    rows, cols = np.multiply(hexmap.shape, hexmap.hex_size / 1000)
    assert (cols * np.sqrt(3) / 2, rows) == pytest.approx(extent, rel=0.02)
    levels, (low, high) = hexmap.level[hexmap.present], heights
    assert levels.max() == pytest.approx(high, abs=1)
    assert low - 1 <= levels.min() <= low + 0.02 * (high - low) + 1  # a hex takes its highest cell


@pytest.mark.parametrize(
    ("name", "option"),
    [
        ("dem_min_elevs_1000.tif", "`hex_size` 300m"),
        ("HI_topo_04.nc", "`hex_size` 600m"),
        ("hugo_site_filled.asc", "`nodata` -9999"),
        ("srtmgl3_colorado.asc", "`crs` EPSG:4326,"),
        ("alps-montblanc.png", "`cell_size`"),
    ],
)
def test_an_ambiguous_real_raster_is_refused_with_its_option(real_maps, refusal, name, option):
    assert option in refusal(real_maps / name)


@pytest.mark.parametrize(
    ("name", "shape", "levels"),
    [("urbanruins.board", (50, 50), (-8, 7)), ("i81_115x90.board", (90, 115), (-1, 9))],
)
def test_a_real_board_loads(real_maps, name, shape, levels):
    hexmap = hexlos.load(real_maps / name)
    assert (hexmap.shape, (hexmap.level.min(), hexmap.level.max())) == (shape, levels)


def test_the_sample_maps_load(sample_maps):
    ridge, summer = (hexlos.load(sample_maps / name) for name in ("ridge.csv", "ridge.toml"))
    assert (ridge.shape, ridge.label(0), summer.rules.name) == ((35, 64), "01.01", "lob")
    assert (len(summer.walls), summer.terrain.name(summer.id("62.28"))) == (3, "tower")
    jacksboro = hexlos.load(sample_maps / "jacksboro.tif", level_height="1m")
    assert jacksboro.level.max() == 1076
    assert jacksboro.xy(jacksboro.id(col=9, row=9)) == pytest.approx((-84.40, 36.72), abs=0.01)
