"""Exports against their source rasters, by way of rasterio alone."""

import json

import numpy as np
import pytest
import rasterio
from PIL import Image
from rasterio.features import rasterize
from rasterio.transform import Affine, rowcol
from rasterio.warp import transform

import hexlos

GROUNDS = {
    "utm": ("EPSG:32611", Affine(30, 0, 380_000, 0, -30, 3_800_000), {}),
    "degrees": ("EPSG:4326", Affine(5e-4, 0, 10, 0, -3e-4, 60), {"layout": "even-r"}),
    "mercator": ("EPSG:3857", Affine(50, 0, 1e6, 0, -50, 7e6), {"rows_from": "bottom"}),
    "feet": ("EPSG:2229", Affine(100, 0, 6.5e6, 0, -100, 1.9e6), {"z_unit": "m"}),
    "past-180": ("EPSG:4326", Affine(3e-4, 0, 179.985, 0, -3e-4, -17), {}),
    "turned": (
        "EPSG:32611",
        Affine(30, 0, 380_000, 0, -30, 3_800_000),
        {"size": "8x6", "anchor": [("00.00", 380_900, 3_799_500), ("06.00", 381_900, 3_799_800)]},
    ),
}


def levels_of(source, hexmap):
    with rasterio.open(source) as raster:
        return np.floor(
            raster.read(1, masked=True).astype(float).filled(-np.inf) / hexmap.level_height
        )


def build_max(source, **options):
    """Each hex's level is that of the highest cell whose centre it holds."""
    return hexlos.build(
        hexlos.load(source, level_height="1m", **options), rules=hexlos.Rules(max_range=9)
    )


@pytest.fixture(scope="module", params=GROUNDS)
def noise(request, tmp_path_factory):
    """Random heights, so that a hex out of place has another highest cell."""
    crs, affine, options = GROUNDS[request.param]
    source = tmp_path_factory.mktemp("noise") / "noise.tif"
    heights = np.random.default_rng(5).integers(0, 4000, (1, 70, 90), np.int16)
    with rasterio.open(source, "w", "GTiff", 90, 70, 1, crs, affine, "int16") as raster:
        raster.write(heights)
    return source, build_max(
        source, **({} if "anchor" in options else {"hex_size": "200m"}), **options
    )


def share_of_polygons_in_place(source, los, path):
    hexlos.export(los, path)
    features = json.loads(path.read_bytes())["features"]
    assert len(features) == los.map.hex_count
    rings = np.array([feature["geometry"]["coordinates"][0] for feature in features])
    with rasterio.open(source) as raster:
        x, y = np.reshape(transform("EPSG:4326", raster.crs, *rings.reshape(-1, 2).T), (2, -1, 7))
        x = x % 360 if raster.crs.is_geographic and raster.bounds.right > 180 else x
        shapes = [{"type": "Polygon", "coordinates": [r]} for r in np.stack([x, y], 2).tolist()]
        numbered = zip(shapes, range(1, len(shapes) + 1), strict=True)
        owner = rasterize(numbered, raster.shape, transform=raster.transform, dtype="int32")
    highest = np.full(len(shapes) + 1, -np.inf)
    np.maximum.at(highest, owner, levels_of(source, los.map))
    return np.mean(highest[1:] == [feature["properties"]["level"] for feature in features])


def test_each_polygon_holds_the_cells_that_made_its_hex(noise, tmp_path):
    # A cell's centre may lie on a hexside, and then either hex may have it.
    assert share_of_polygons_in_place(*noise, tmp_path / "out.geojson") > 0.98


def test_polygons_are_closed_anticlockwise_and_only_those_seen(noise, tmp_path):
    _, los = noise
    observer = int(los.exposure().argmax())
    hexlos.export(los, tmp_path / "out.geojson", observers=observer)
    features = json.loads((tmp_path / "out.geojson").read_bytes())["features"]
    ids = [feature["properties"]["id"] for feature in features]
    assert ids == np.flatnonzero(los.viewshed(observer)).tolist()
    rings = np.array([feature["geometry"]["coordinates"][0] for feature in features])
    assert np.array_equal(rings[:, 0], rings[:, -1])
    assert np.abs(rings).max() < 180.01
    x, y = (rings - rings[:, :1]).T
    assert ((x[:-1] * y[1:] - x[1:] * y[:-1]).sum(axis=0) > 0).all()


def assert_raster_in_place(source, los, path):
    """Every cell of the export holds the value of the hex under its centre."""
    hexlos.export(los, path, exposure=True)
    hexmap, exposure = los.map, los.exposure()
    with rasterio.open(path) as out, rasterio.open(source) as original:
        assert out.crs == original.crs
        assert np.sign(out.transform.e) == np.sign(original.transform.e)
        values, ids = out.read(1, masked=True), np.flatnonzero(hexmap.present)
        assert np.array_equal(values[rowcol(out.transform, *hexmap.xy(ids))], exposure[ids])
        assert values.count() / hexmap.hex_count == pytest.approx(16 * 3**0.5 / 2, rel=0.03)
        some = np.random.default_rng(1).permutation(np.argwhere(~values.mask))[:100]
        under = [hexmap.id(x=x, y=y) for x, y in zip(*out.xy(*some.T), strict=True)]
        assert np.array_equal(values[*some.T], exposure[under])


def test_a_geotiff_lies_on_its_hexes(noise, tmp_path):
    assert_raster_in_place(*noise, tmp_path / "out.tif")


def test_exported_levels_follow_the_sample_raster(sample_maps, tmp_path):
    source = sample_maps / "jacksboro.tif"
    los = build_max(source, hex_size="400m", sample="centre")
    hexlos.export(los, tmp_path / "out.tif")
    with rasterio.open(tmp_path / "out.tif") as out, rasterio.open(source) as original:
        levels = out.read(1, masked=True)
        rows, cols = np.nonzero(~levels.mask[8:-8, 8:-8])
        rows, cols = np.array(rowcol(original.transform, *out.xy(rows + 8, cols + 8)))
        heights = original.read(1)
    levels = levels[8:-8, 8:-8].compressed()
    misses = {
        (down, right): np.abs(heights[rows + down, cols + right] - levels).mean()
        for down in (-1, 0, 1)
        for right in (-1, 0, 1)
    }
    assert min(misses, key=misses.get) == (0, 0)


@pytest.mark.parametrize("name", ["bigtujunga.tif", "terra_elev.tif"])
def test_real_rasters(real_maps, tmp_path, name):
    source = real_maps / name
    los = build_max(source, hex_size="500m" if name.startswith("big") else "3km")
    assert_raster_in_place(source, los, tmp_path / "out.tif")
    assert share_of_polygons_in_place(source, los, tmp_path / "out.geojson") > 0.98


@pytest.mark.filterwarnings("ignore::rasterio.errors.NotGeoreferencedWarning")
def test_a_heightmap_keeps_its_pixel_coordinates(tmp_path):
    source = tmp_path / "heights.png"
    Image.fromarray(np.random.default_rng(2).integers(0, 255, (60, 80), np.uint8)).save(source)
    los = build_max(source, cell_size="20m", z_range=("0m", "255m"))
    assert_raster_in_place(source, los, tmp_path / "out.tif")


def test_a_map_with_no_raster_is_placed_in_metres(ridge, tmp_path):
    hexlos.export(ridge, tmp_path / "out.tif")
    hexlos.export(ridge, tmp_path / "out.geojson")
    features = json.loads((tmp_path / "out.geojson").read_bytes())["features"]
    centres = np.array([f["geometry"]["coordinates"][0][:6] for f in features]).mean(axis=1)
    assert centres[ridge.map.ids(["01.01", "01.03"])] == pytest.approx(
        np.array([(0, 0), (0, -2 * ridge.map.hex_size)]), abs=1e-3
    )
    with rasterio.open(tmp_path / "out.tif") as out:
        assert out.crs is None
        assert np.array_equal(out.read(1)[rowcol(out.transform, *centres.T)], ridge.map.level)
