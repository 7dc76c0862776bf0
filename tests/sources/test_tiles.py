"""Several rasters as one map, windows in degrees, and the lowest hex as the base."""

import json
from pathlib import Path

import numpy as np
import pyproj
import pytest
from rasterio.transform import from_origin

import hexlos
from hexlos.lengths import FOOT

MAPS = Path(__file__).with_name("maps")
HEIGHTS = np.random.default_rng(1).integers(300, 600, (40, 60)).astype(np.int16)
SCALE = {"hex_size": 50, "level_height": 7}


@pytest.fixture
def tile(raster):
    def tile(values, left, top=0, cell=10, **profile):
        transform = from_origin(500_000 + 10 * left, 6_650_000 - 10 * top, cell, cell)
        return raster(values, f"{left}-{top}-{cell}.tif", **{"transform": transform} | profile)

    return tile


@pytest.mark.parametrize("sample", ["max", "mean", "centre"])
def test_tiles_in_any_order_give_the_map_of_the_whole(raster, tile, ground, sample):
    tiles = [tile(HEIGHTS[17:, 23:], 23, 17), tile(HEIGHTS[:18], 0), tile(HEIGHTS[17:, :24], 0, 17)]
    whole = hexlos.load(raster(HEIGHTS), sample=sample, **SCALE)
    for order in (tiles, tiles[::-1]):
        joined = hexlos.load(order, sample=sample, **SCALE)
        assert (ground(joined), joined.placement) == (ground(whole), whole.placement)
        assert sample != "max" or np.array_equal(joined.fine.level, whole.fine.level)


def test_a_missing_tile_is_holes():
    hexmap = hexlos.load([MAPS / f"tile-{side}.tif" for side in ("nw", "ne", "sw")], level_height=1)
    assert set(hexmap.level[hexmap.present].tolist()) == {800}
    present = hexmap.present.reshape(hexmap.shape)
    assert present[:5].all() and not present[-4:, -4:].any()


def test_each_tile_keeps_its_unit_and_its_mark_for_no_data(raster, tile, ground):
    metres = HEIGHTS + 0.5
    metres[:, -9:] = np.nan
    feet = np.nan_to_num(metres[:, 30:] / FOOT, nan=-1)
    tiles = [tile(metres[:, :30], 0), tile(feet, 30, nodata=-1, band={"units": "ft"})]
    assert ground(hexlos.load(tiles, **SCALE)) == ground(hexlos.load(raster(metres), **SCALE))


def test_a_coarser_tile_is_read_on_the_finer_cells(raster, tile, ground):
    coarse = HEIGHTS[::2, 30::2]
    whole = np.hstack([HEIGHTS[:, :30], coarse.repeat(2, 0).repeat(2, 1)])
    joined = hexlos.load([tile(coarse, 30, cell=20), tile(HEIGHTS[:, :30], 0)], **SCALE)
    assert ground(joined) == ground(hexlos.load(raster(whole), **SCALE))
    assert any("30-0-20.tif has other cells" in note for note in joined.notes)


def test_the_finer_tile_counts_and_a_wrong_unit_is_refused(tile, refusal):
    def overlapping(coarse):
        return [tile(np.full((20, 30), coarse), 0, cell=20), tile(np.full((40, 30), 70.0), 0)]

    treetops = hexlos.load(overlapping(90.0), **SCALE)
    assert treetops.level.reshape(treetops.shape)[2, [0, -2]].tolist() == [10, 12]
    assert any("0-0-20.tif differs by more than a level" in note for note in treetops.notes)
    with pytest.raises(hexlos.MapError, match="at 230 m where another raster has 70 m"):
        hexlos.load(overlapping(230.0), **SCALE)
    assert hexlos.load(overlapping(230.0), z_unit="m", **SCALE).level.max() == 32


def test_tiles_meet_across_180_degrees(raster, ground):
    def part(values, west):
        place = {"crs": "EPSG:4326", "transform": from_origin(west, -16, 0.001, 0.001)}
        return raster(values, f"{west}-{values.size}.tif", **place)

    joined = hexlos.load([part(HEIGHTS[:, :30], 179.97), part(HEIGHTS[:, 30:], -180)], hex_size=400)
    assert ground(joined) == ground(hexlos.load(part(HEIGHTS, 179.97), hex_size=400))


@pytest.mark.parametrize(
    ("other", "cause"),
    [
        ({"crs": "EPSG:32633"}, "UTM zone 33N, and .* in WGS 84 / UTM zone 32N; reproject"),
        ({"cell": 300}, "30.0 times as wide"),
        ({"crs": None}, "is in no CRS"),
        (
            {"transform": from_origin(5e5, 6.65e6, 10, 10) @ from_origin(0, 0, 1, 1).rotation(5)},
            "turned",
        ),
    ],
)
def test_tiles_that_cannot_join_are_refused(tile, other, cause):
    with pytest.raises(hexlos.MapError, match=cause):
        hexlos.load([tile(HEIGHTS, 0), tile(HEIGHTS, 60, **other)])


def test_a_bad_list_is_refused_by_the_file_at_fault(tile, write):
    first = tile(HEIGHTS, 0)
    for files, cause in [
        ([], "named by its path"),
        ([first, write("1,2\n3,4\n")], "map.csv: only rasters join"),
        ([first, first.with_name("lost.tif")], "lost.tif: no such file"),
        ([first, "http://127.0.0.1:9/a.tif"], "allow_remote"),
        ([f"{n}.tif" for n in range(201)], "limit is 200"),
    ]:
        with pytest.raises(hexlos.MapError, match=cause):
            hexlos.load(files)


def test_scenarios_and_commands_take_tiles(raster, tile, write, ground, cli, tmp_path):
    tiles = [tile(HEIGHTS[:, :30], 0), tile(HEIGHTS[:, 30:], 30)]
    whole = hexlos.load(raster(HEIGHTS))
    scenario = write(f"[map]\nsource = {[t.name for t in tiles]}", "both.toml")
    assert ground(hexlos.load(scenario)) == ground(whole)
    assert cli("convert", *tiles, tmp_path / "both.csv").exit_code == 0
    assert ground(hexlos.load(tmp_path / "both.csv")) == ground(whole)
    facts = json.loads(cli("info", *tiles, "--no-estimate", "--json").stdout)
    assert facts["hexes"] == whole.hex_count


def test_a_file_built_from_tiles_is_that_of_the_whole(raster, tile, cli, tmp_path):
    tiles, file = [tile(HEIGHTS[:, :30], 0), tile(HEIGHTS[:, 30:], 30)], tmp_path / "both.h5"
    assert cli("build", *tiles, "-o", file).exit_code == 0
    assert cli("verify", file, "--map", raster(HEIGHTS)).exit_code == 0
    assert cli("verify", file, "--map", tiles[0], "--map", tiles[1]).exit_code == 0
    assert json.loads(cli("update", file, *tiles, "--json").stdout)["hexes"] == 0
    assert "being read" in cli("build", *tiles, "-o", tiles[1], "--force").stderr


def test_lonlat_gives_the_map_of_the_projected_coordinates(raster, ground, refusal):
    path, degrees = raster(HEIGHTS), pyproj.Transformer.from_crs(32632, 4326, always_xy=True)
    anchors = [("0101", 500_101, 6_649_902), ("0504", 500_333, 6_649_707)]
    in_degrees = [(label, *degrees.transform(x, y)) for label, x, y in anchors]
    one = hexlos.load(path, anchor=anchors, size="6x5")
    other = hexlos.load(path, anchor=in_degrees, size="6x5", lonlat=True)
    assert np.array_equal(one.level, other.level)
    assert np.allclose(one.xy("0302"), other.xy("0302"), rtol=0, atol=1e-3)

    window = 500_102, 6_649_702, 500_412, 6_649_932
    bounds = *degrees.transform(*window[:2]), *degrees.transform(*window[2:])
    one = hexlos.load(path, bounds=window, **SCALE)
    other = hexlos.load(path, bounds=bounds, lonlat=True, **SCALE)
    assert one.shape == other.shape
    assert np.allclose(one.xy(0), other.xy(0), rtol=0, atol=0.1)

    swapped = [bounds[i] for i in (1, 0, 3, 2)]
    assert "in degrees are 9 59.98" in refusal(path, bounds=swapped, lonlat=True)
    assert "is in degrees" in refusal(path, bounds=window, lonlat=True)
    assert "without `bounds` or `anchor`" in refusal(path, lonlat=True)
    assert "`crs`" in refusal(raster(HEIGHTS, crs=None), bounds=bounds, lonlat=True)


def test_the_lowest_hex_is_at_level_0(raster, ground, load):
    path = raster(HEIGHTS)
    metres = hexlos.load(path, hex_size=50, level_height=1)
    lowest = hexlos.load(path, base_height="Lowest", **SCALE)
    twin = hexlos.load(path, base_height=int(metres.level[metres.present].min()), **SCALE)
    assert ground(lowest) == ground(twin)
    assert np.array_equal(lowest.fine.level, twin.fine.level)
    text = "# base_height = lowest\nhex,elevation_m\n01.01,412.5\n01.02,422.4\n01.03,422.5"
    assert load(text, level_height=10).level.tolist() == [0, 0, 1]


def test_a_survey_of_the_sea_floor_may_lie_under_one_of_its_surface(tile):
    floor, surface = tile(np.full((20, 30), -210.0), 0, cell=20), tile(np.zeros((40, 30)), 0)
    hexmap = hexlos.load([floor, surface], **SCALE)
    assert hexmap.level.reshape(hexmap.shape)[2, [0, -2]].tolist() == [0, -30]
