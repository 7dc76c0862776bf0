"""Uneven levels: a hex's level is the number of contours at or below its height."""

import json

import numpy as np
import pytest

import hexlos

CONTOURS = "0m,10m,25m,60m"
HEIGHTS, LEVELS = [-4, 0, 9.9, 10, 24, 25, 59, 60, 900], [0, 1, 1, 2, 2, 3, 3, 4, 4]


@pytest.fixture
def dem(raster):
    """A row of hexes of 100 m, with a cell in each."""
    return raster(np.array([HEIGHTS], np.float32), cell=100)


@pytest.mark.parametrize("given", [CONTOURS, "0 m; 10 m; 25 m; 60 m", [0, "10m", 25.0, "0.06km"]])
def test_rasters_and_lists_of_heights_take_the_same_levels(dem, load, given):
    hexmap = hexlos.load(dem, contours=given, hex_size=100, layout="odd-r", size="9x1")
    assert hexmap.level.tolist() == hexmap.fine.level[0].tolist() == LEVELS
    assert (hexmap.contours, hexmap.level_height) == ((0, 10, 25, 60), 20)
    text = "col,row,elevation_m\n" + "".join(f"{c},0,{h}\n" for c, h in enumerate(HEIGHTS))
    assert load(text, contours=given).level.tolist() == LEVELS


def test_a_height_in_feet_that_is_on_a_contour_is_above_it(raster):
    path = raster(np.full((9, 9), 1100, "int16"), band={"units": "ft"})
    assert hexlos.load(path, contours="700ft,1100ft,1101ft").level[0] == 2


def test_contours_last_through_built_files_lists_and_info(dem, tmp_path, cli, write):
    write('[map]\nsource = "dem.tif"\ncontours = ["0m", "10m", "25m", "60m"]', "s.toml")
    cli("build", tmp_path / "s.toml", "-o", tmp_path / "a.h5")
    cli("convert", tmp_path / "a.h5", tmp_path / "a.csv")
    for name in ("a.h5", "a.csv"):
        flags = ["--no-estimate"] * (name == "a.csv")
        assert "0m, 10m, 25m, 60m" in cli("info", tmp_path / name, *flags).stdout
        facts = json.loads(cli("info", tmp_path / name, *flags, "--json").stdout)
        assert (facts["contours"], facts["level_height"]) == ([0, 10, 25, 60], 20)


def test_contours_that_cannot_be_used_are_refused(dem, refusal):
    for other in ({"base_height": "lowest"}, {"base_height": "5m"}, {"curvature": True}):
        assert "does not apply to a map with `contours`" in refusal(dem, contours=CONTOURS, **other)
    for bad in ("10m,5m", "5m,5m", "", "10,20", [[1]], range(1001)):
        with pytest.raises(hexlos.MapError, match="contours"):
            hexlos.load(dem, contours=bad)
