"""A refusal says what the file looks like and what would load it, and comes before the work."""

import gzip
import zipfile
from pathlib import Path

import numpy as np
import pytest
import rasterio
import rasterio.shutil
from affine import Affine

import hexlos

POINTS = "".join(f"{400_000 + 7 * n * n} {5_800_000 + 11 * n} 40\n" for n in range(9))
FILES = {
    "dem.tif.gz": (gzip.compress(b"II*\0"), "unpack it"),
    "tile.laz": (b"LASF" + bytes(200), "point cloud"),
    "sheet.pdf": ("%PDF-1.7\n", "not a raster"),
    "contours.shp": (b"\0\0\x27\x0a" + bytes(96), "vector data"),
    "lfs.tif": ("version https://git-lfs.example/spec/v1\nsize 5\n", "git lfs pull"),
    "page.tif": ("<!DOCTYPE html><html>Sign in</html>", "web page"),
    "walk.kml": ('<?xml version="1.0"?><kml><Placemark/></kml>', "vector data"),
    "woods.geojson": ('{"type": "FeatureCollection", "features": []}', "`features`"),
    "level.json": ('{"orientation": "hexagonal"}', ".tmj"),
    "renamed.hgt": (bytes(5000), "N44W072.hgt"),
    "alone.bil": (bytes(5000), ".hdr"),
    "dem.tfw": ("10\n0\n0\n-10\n5\n5\n", "the raster itself"),
    "hexes.dat": ("hex,level\n01.01,2\n", ".csv"),
    "points.txt": (POINTS, "list of points"),
    "points.pts": (POINTS, "list of points"),
    "points.csv": ("lon,lat,elevation\n8.1,46.2,900\n8.3,46.1,950\n", "list of points"),
    "noise.xqz": (bytes(range(256)), "not a raster"),
    "cut.vrt": ('<VRTDataset rasterXSize="2"', "not valid XML"),
    "note.vrt": ("<VRTDataset><!-- mine --></VRTDataset>", "comment"),
}


@pytest.mark.parametrize("name", FILES)
def test_a_file_with_nothing_remote_is_told_what_it_is(write, refusal, name):
    content, advice = FILES[name]
    message = refusal(write(content, name))
    assert advice in message
    assert "allow_remote" not in message


@pytest.mark.parametrize("name", ["esri.json", "world.wxx", "codes.map"])
def test_another_programs_map_gets_no_advice_that_would_fail(refusal, name):
    message = refusal(Path(__file__).with_name("maps") / name)
    assert "its ending is not that of another map" in message
    assert not any(words in message for words in ("looks like", "unpack", "`"))


def test_a_slip_in_a_grid_of_levels_is_not_taken_for_a_raster(write, refusal):
    assert "looks like" not in refusal(write("1,2,3\n1,2.5,3\n1,2,3\n"))


def test_a_zip_is_not_unpacked(tmp_path, refusal):
    with zipfile.ZipFile(tmp_path / "dem.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("dem.tif", bytes(1 << 22))
    assert "an archive; unpack it" in refusal(tmp_path / "dem.zip")


def sparse(path, side, block, dtype="uint8"):
    blocks = {"tiled": True, "blockxsize": block, "blockysize": block, "compress": "deflate"}
    place = {"crs": "EPSG:32632", "transform": Affine(0.1, 0, 500_000, 0, -0.1, 6_650_000)}
    rasterio.open(
        path, "w", "GTiff", side, side, 1, dtype=dtype, sparse_ok=True, **blocks, **place
    ).close()
    return path


def test_a_small_file_of_very_many_cells_is_refused_but_for_a_window(tmp_path, raster, refusal):
    path = sparse(tmp_path / "dem.tif", 40_000, 512)
    rasterio.shutil.copy(path, tmp_path / "dem.vrt", driver="VRT")
    small = raster([[1.0]], "small.tif", cell=4000)
    cover = {"cover": path, "cover_classes": {0: "clear"}}
    for source, options in ((path, {}), (tmp_path / "dem.vrt", {}), (small, cover)):
        assert "past 268,435,456 cells the limit is 100 a byte" in refusal(source, **options)
    assert hexlos.load(path, bounds=(500_000, 6_649_980, 500_020, 6_650_000), hex_size=10).hex_count


def test_a_small_file_of_one_vast_block_is_refused(tmp_path, refusal):
    path = sparse(tmp_path / "dem.tif", 8192, 8192, "float64")
    assert "the limit is 100 times the file" in refusal(path)


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("a.nc", {"driver": "netCDF", "format": "NC"}),
        ("a.nc", {"driver": "netCDF", "format": "NC2"}),
        ("a.img", {"driver": "ENVI"}),
    ],
)
def test_cells_that_are_cut_off_are_not_read_as_0(tmp_path, raster, refusal, name, settings):
    path, mosaic = tmp_path / name, tmp_path / "a.vrt"
    rasterio.shutil.copy(raster(np.full((20, 20), 61, "int16")), path, **settings)
    rasterio.shutil.copy(path, mosaic, driver="VRT")
    assert hexlos.load(path).level[0] == 10
    path.write_bytes(path.read_bytes()[:-2])
    assert "cut short: it has" in refusal(path)
    assert "cut short: it has" in refusal(path, allow_remote=True)
    assert name != "a.nc" or "cut short: it has" in refusal(mosaic)


@pytest.mark.parametrize(
    ("driver", "name", "cells"),
    [("EHdr", "a.flt", "a.flt"), ("RRASTER", "a.grd", "a.gri"), ("PCRaster", "a.map", "a.map")],
)
def test_bare_cells_must_all_be_there(tmp_path, raster, refusal, driver, name, cells):
    path, cells = tmp_path / name, tmp_path / cells
    rasterio.shutil.copy(raster(np.full((60, 60), 61, "float32")), path, driver=driver)
    assert hexlos.load(path).level[0] == 10
    cells.write_bytes(cells.read_bytes()[:-4])
    assert "cut short" in refusal(path)


def test_a_netcdf_file_must_hold_all_its_records(write, refusal):
    """Each of its three records holds a time and 5 by 5 heights, both padded by two bytes."""
    whole = (Path(__file__).with_name("maps") / "records.nc").read_bytes()
    assert hexlos.load(write(whole, "a.nc"), band=3).level[0] == 10
    assert "cut short: it has" in refusal(write(whole[:-3], "a.nc"), band=3)
