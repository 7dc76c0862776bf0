"""Heights in the unit and the direction that the CRS states."""

import numpy as np
import pytest
from rasterio.crs import CRS

import hexlos

STATED = [
    ("EPSG:26913+6360", 304),  # US feet on a plane in metres
    ("EPSG:26913+8228", 304),
    ("EPSG:2232+5703", 1000),  # metres on a plane in US feet
    ("EPSG:26913+5715", -1000),  # depth in metres
    ("EPSG:26913+6358", -305),  # depth in US feet
    ("+proj=utm +zone=13 +datum=NAD83 +vunits=ft", 304),
]


@pytest.mark.parametrize(("crs", "metres"), STATED)
def test_the_crs_gives_the_unit_in_any_format(raster, write, crs, metres):
    values = np.full((20, 20), 1000, "int16")
    wkt = CRS.from_user_input(crs).to_wkt(version="WKT2_2019")
    picture = raster(values.astype("uint16"), "a.png", driver="PNG", crs=wkt)
    plain, wrong = raster(values, "plain.tif"), raster(values, "wrong.tif", crs="EPSG:26913+5703")
    sources = [(picture, None), (plain, crs), (wrong, crs)]
    if crs.startswith("EPSG"):
        sources.append((raster(values, crs=crs), None))
    for path, given in sources:
        hexmap = hexlos.load(path, crs=given, hex_size=20, level_height=1)
        assert set(hexmap.level[hexmap.present].tolist()) == {metres}, path
        assert any("depths" in note for note in hexmap.notes) == (metres < 0)


def test_a_band_and_a_crs_that_disagree_are_refused_until_z_unit_settles_it(raster, refusal):
    path = raster(np.full((20, 20), 1000.0), crs="EPSG:26913+6360", band={"units": "m"})
    assert "in metres, but its CRS says feet; add `z_unit` m to follow the band" in refusal(path)
    assert hexlos.load(path, level_height=1, z_unit="m").level[0] == 1000
    assert hexlos.load(path, level_height=1, z_unit="ft").level[0] == 304


def test_a_band_in_centimetres_agrees_with_a_crs_in_metres(raster):
    path = raster(np.full((20, 20), 1000.0), crs="EPSG:26913+5703", band={"units": "cm"})
    assert hexlos.load(path, level_height=1).level[0] == 10


@pytest.mark.parametrize("stored", [40.0, -40.0])
def test_what_is_called_depth_lies_below_the_sea_whatever_its_sign(raster, stored):
    path = raster(np.full((20, 20), stored), band={"descriptions": "Depth"})
    assert hexlos.load(path, level_height=1).level[0] == -40
