"""Stored values become the right heights, and no-data never does."""

import numpy as np
import pytest
import rasterio
import rasterio.shutil

import hexlos
from hexlos.sources.raster import sampling
from hexlos.terrain import NO_GROUND

METRES = {"hex_size": "100m", "level_height": "1m"}


def nearest_hexes(hexmap, shape, cell):
    """For each cell, by brute force: the hex whose centre is nearest, and how near."""
    y, x = (np.indices(shape).reshape(2, -1, 1) + 0.5) * cell
    across, down = hexmap.grid.centres(range(hexmap.grid.size))
    distance = np.hypot(x - 50 - 100 * across, y - 50 - 100 * down)
    return distance.argmin(axis=1), distance.min(axis=1).round(4)


@pytest.mark.parametrize("sample", ["max", "mean", "centre"])
@pytest.mark.parametrize("layout", ["odd-q", "even-r"])
def test_a_hex_takes_its_height_from_the_cells_in_it(raster, sample, layout):
    rng = np.random.default_rng(5)
    heights = rng.integers(0, 40, (50, 60)) / 4
    heights[rng.random(heights.shape) < 0.3] = np.nan
    hexmap = hexlos.load(raster(heights, cell=13), sample=sample, layout=layout, **METRES)
    owner, distance = nearest_hexes(hexmap, heights.shape, 13)
    flat = heights.ravel()
    for hex_id in np.arange(hexmap.grid.size).reshape(hexmap.shape)[1:-1, 1:-1].flat:
        inside = np.flatnonzero(owner == hex_id)
        by_distance = inside[np.argsort(distance[inside], kind="stable")]
        valid = by_distance[~np.isnan(flat[by_distance])]
        expected = {"max": flat[valid].max(), "mean": flat[valid].mean(), "centre": flat[valid[0]]}
        assert hexmap.level[hex_id] == np.floor(expected[sample])
        if sample == "max":
            assert hexmap.fine.peak[hex_id] == valid[flat[valid].argmax()]
            assert hexmap.fine.middle[hex_id] == by_distance[0]
            assert np.flatnonzero(hexmap.fine.owner == hex_id).tolist() == inside.tolist()
    if sample == "max":
        assert np.array_equal(hexmap.fine.level, np.nan_to_num(np.floor(heights), nan=NO_GROUND))
    else:
        assert hexmap.fine is None
        assert "`sample` max" in hexmap.why_no_fine


def test_hexes_between_coarse_cells_are_interpolated(raster):
    heights = np.tile(np.arange(6) * 100.0 + 50, (6, 1))
    heights[0, 0] = np.nan
    hexmap = hexlos.load(raster(heights, cell=1000), **METRES)
    ids = np.flatnonzero(hexmap.present)
    x, y = hexmap.xy(ids)
    east, south = x - 500_000, 6_650_000 - y
    assert not ((east < 1000) & (south < 1000)).any()
    away = (east > 1500) & (east < 5500)
    error = hexmap.level[ids][away] - np.floor(east[away] / 10)
    assert np.abs(error).max() <= 6  # a hex that holds a cell's centre takes that cell
    assert np.mean(error == 0) > 0.98
    assert hexmap.fine is None
    assert "not finer" in hexmap.why_no_fine


def test_too_many_cells_are_not_kept(raster, monkeypatch):
    monkeypatch.setattr(sampling, "MAX_FINE_CELLS", 99)
    hexmap = hexlos.load(raster(np.zeros((10, 10))))
    assert hexmap.fine is None
    assert "`bounds`" in hexmap.why_no_fine


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_a_height_on_a_contour_belongs_to_the_upper_level(raster, dtype):
    for level in (-7, 3, 11, 49, 333):
        for below, expected in ((0, level), (0.002, level - 1)):
            heights = np.full((10, 10), level * 6.096 - below, dtype)
            assert hexlos.load(raster(heights)).level[0] == expected


@pytest.mark.parametrize(
    ("dtype", "mark", "profile", "options"),
    [
        ("int16", 32767, {"nodata": 32767}, {}),
        ("float32", np.nan, {"nodata": -9999}, {}),
        ("float32", -3.402823e38, {}, {}),
        ("float32", -9999.9, {}, {"nodata": -9999.9}),
        ("uint8", 255, {"nodata": 0}, {"nodata": 255}),
    ],
)
def test_no_data_is_never_a_height(raster, dtype, mark, profile, options):
    heights = np.full((40, 60), 77, dtype)
    heights[:, 30:] = mark
    hexmap = hexlos.load(raster(heights, **profile), **METRES, **options)
    assert set(hexmap.level[hexmap.present].tolist()) == {77}
    assert hexmap.present.reshape(hexmap.shape).any(axis=0).tolist() == [True] * 4 + [False] * 3


def test_a_mask_band_hides_cells(raster):
    path = raster(np.tile(np.repeat([5.0, 500.0], 20), (40, 1)))
    with rasterio.open(path, "r+") as file:
        file.write_mask(file.read(1) < 100)
    assert hexlos.load(path, **METRES).level.max() == 5


@pytest.mark.parametrize("mark", [-9999, -999, -32767, -32768, 32767, 9999])
def test_an_undeclared_mark_is_refused_with_the_option_that_mends_it(raster, refusal, mark):
    heights = np.full((20, 20), 300, "int16")
    heights[0, 0] = mark
    path = raster(heights)
    assert f"`nodata` {mark}" in refusal(path)
    assert hexlos.load(path, nodata=mark, **METRES).level.max() == 300


def test_a_depth_that_looks_like_a_mark_is_a_depth_among_its_like(raster):
    heights = np.arange(-9999, -9599, dtype="int16").reshape(20, 20)
    assert hexlos.load(raster(heights), **METRES).fine.level.min() == -9999


def test_enclosed_voids_are_filled_unless_they_are_to_stay(raster):
    heights = np.full((100, 100), 80.5)
    heights[35:65, 35:65] = heights[:, :20] = np.nan
    path = raster(heights)
    holed, filled = hexlos.load(path, fill_voids=False, **METRES), hexlos.load(path, **METRES)
    assert filled.hex_count > holed.hex_count
    assert set(filled.level[filled.present].tolist()) == {80}
    assert not filled.present[0]
    assert filled.fine.level.flat[filled.fine.peak[filled.id(x=500_500, y=6_649_500)]] == 80


@pytest.mark.parametrize(
    ("profile", "options", "metres", "note"),
    [
        ({}, {}, 1000, "metres, assumed"),
        (
            {"crs": "EPSG:2263", "transform": rasterio.Affine(30, 0, 1e6, 0, -30, 2e5)},
            {},
            304,
            "feet, assumed",
        ),
        ({"band": {"units": "ft"}}, {}, 304, "feet, as the band says"),
        ({"crs": "EPSG:26915+6360"}, {}, 304, "feet, as the band says"),
        ({"band": {"units": "ft"}}, {"z_unit": "m"}, 1000, "metres, as `z_unit` says"),
    ],
)
def test_the_unit_of_height_is_worked_out_and_noted(raster, profile, options, metres, note):
    hexmap = hexlos.load(raster(np.full((20, 20), 1000.0), **profile), **METRES, **options)
    assert hexmap.level[0] == metres
    assert any(note in line for line in hexmap.notes)


def test_a_heightmap_is_scaled_and_not_flipped(raster, refusal):
    grey = np.repeat([65535, 0], 400).reshape(40, 20).astype("uint16")
    path = raster(grey, "a.png", driver="PNG", crs=None, transform=None)
    assert "`cell_size`" in refusal(path)
    hexmap = hexlos.load(path, cell_size="10m", z_range=("-10m", 400), **METRES)
    assert hexmap.level.reshape(hexmap.shape)[:, 0].tolist() == [400, 400, -10, -10]
    assert hexmap.xy(0) == pytest.approx((5, 5))


def test_a_colour_picture_is_refused_but_grey_in_three_bands_is_not(raster, refusal):
    bands = np.full((3, 20, 20), 255, "uint8")
    picture = {"driver": "PNG", "crs": None, "transform": None}
    options = {"cell_size": "10m", "z_range": (0, 90), **METRES}
    assert hexlos.load(raster(bands, "a.png", **picture), **options).level[0] == 90
    bands[2] = 0
    assert "colour" in refusal(raster(bands, "a.png", **picture), **options)


def test_a_band_or_variable_can_be_chosen(raster, refusal, tmp_path):
    path = raster(np.stack([np.full((20, 20), 1.0), np.full((20, 20), 2.0)]))
    assert "`band` 1" in refusal(path)
    assert hexlos.load(path, band=2, **METRES).level[0] == 2
    rasterio.shutil.copy(path, tmp_path / "two.nc", driver="netCDF")
    assert "Band1, Band2" in refusal(tmp_path / "two.nc")
    assert hexlos.load(tmp_path / "two.nc", band="Band2", **METRES).level[0] == 2


def test_unusable_rasters_are_refused(raster, write, refusal):
    whole = raster(np.ones((200, 200))).read_bytes()
    assert "damaged" in refusal(write(whole[: len(whole) // 2], "cut.tif"))
    assert "not a raster" in refusal(write("hello", "text.tif"))
    assert "not a raster" in refusal(write("0,0,1\n1,0,1\n0,1,1\n1,1,1\n", "hexes.dat"))
    assert "empty" in refusal(write("", "empty.tif"))
    assert "no data" in refusal(raster(np.full((9, 9), np.nan)))
    assert "`z_unit`" in refusal(raster(np.ones((9, 9)), band={"units": "degC"}))
    assert "`level_height`" in refusal(raster(np.full((9, 9), 500.0)), level_height="1mm")


def test_an_ascii_grid_saved_as_txt_is_a_raster(load):
    text = "ncols 2\nnrows 1\nxllcorner 0\nyllcorner 0\ncellsize 20\n7 9\n"
    assert load(text, "dem.txt", **METRES).level.tolist() == [9]


def test_the_band_that_is_named_as_heights_is_read(raster):
    path = raster(np.stack([np.full((20, 20), 1.0), np.full((20, 20), 2.0)]))
    with rasterio.open(path, "r+") as file:
        file.descriptions = ("uncertainty", "Elevation")
    assert hexlos.load(path, **METRES).level[0] == 2


@pytest.mark.parametrize(
    ("white", "name", "profile"),
    [
        (np.uint8(255), "a.png", {"driver": "PNG", "crs": None, "transform": None}),
        (np.uint8(255), "placed.png", {"driver": "PNG"}),
        (np.float32(1), "a.tif", {"crs": None, "transform": None}),
    ],
)
def test_greys_are_not_taken_for_heights(raster, refusal, white, name, profile):
    path = raster(np.tri(20, dtype=white.dtype) * white, name, **profile)
    options = {"cell_size": "10m" if "crs" in profile else None, **METRES}
    assert "`z_range` LOW HIGH" in refusal(path, **options)
    assert hexlos.load(path, z_range=(0, 600), **options).level.max() == 600
    assert hexlos.load(path, z_unit="m", **options).level.max() == white


def test_a_placed_geotiff_of_bytes_holds_heights(raster):
    assert hexlos.load(raster(np.full((20, 20), 200, "uint8")), **METRES).level[0] == 200


def test_a_picture_of_16_bits_holds_heights_only_if_they_are_possible(raster, refusal):
    picture = {"name": "a.png", "driver": "PNG", "crs": None, "transform": None}
    options, ramp = (
        {"cell_size": "10m", "hex_size": 10},
        np.arange(400, dtype="uint16").reshape(20, 20),
    )
    assert hexlos.load(raster(ramp, **picture), **options).level.max() == 399 // 6.096
    path = raster(ramp * 160, **picture)
    assert refusal(path, **options).endswith("heights in metres already, add `nodata` none")
    assert hexlos.load(path, nodata="none", **options).level.max() == 399 * 160 // 6.096
