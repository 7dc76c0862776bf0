"""Terrain-RGB, Terrarium and raw heightmaps, each against its GeoTIFF twin."""

import io
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from rasterio.transform import from_origin

import hexlos

MAPS = Path(__file__).with_name("maps")
SCALE = {"hex_size": 50, "level_height": 1}
RAW = {"cell_size": 10, "z_range": (0, 600), **SCALE}


def hills(rows, cols):
    y, x = np.mgrid[:rows, :cols]
    return 300 + 140 * np.sin(x / 9 + 1) + 130 * np.cos(y / 11 + x / 31)


def colours(metres, kind):
    number = np.rint((metres + 10_000) * 10 if kind == "mapbox" else (metres + 32_768) * 256)
    return np.array([number // 65536, number // 256 % 256, number % 256], np.uint8)


def png(bands, palette=False):
    file, picture = io.BytesIO(), Image.fromarray(np.dstack(bands))
    (picture.quantize() if palette else picture).save(file, "PNG")
    return file.getvalue()


def test_terrain_rgb_needs_its_option(refusal):
    path = MAPS / "terrain-rgb.tif"
    assert "ground from 300 to 900 m" in hexlos.load(path, rgb="mapbox").notes
    assert "`rgb`" in refusal(path)
    assert "the other kind of `rgb`" in refusal(path, rgb="terrarium")
    assert "`z_unit` does not apply" in refusal(path, rgb="mapbox", z_unit="ft")
    assert "red, green and blue" in refusal(MAPS / "tile-nw.tif", rgb="mapbox")


@pytest.mark.parametrize("kind", ["mapbox", "terrarium"])
@pytest.mark.parametrize("void", ["alpha", "black", "nodata"])
def test_colours_give_the_map_of_their_heights(raster, ground, kind, void):
    metres = np.rint(hills(30, 40) * 2) / 2 - 200
    bands = colours(metres, kind)
    metres[:, :12] = np.nan
    if void == "alpha":
        bands = np.array([*bands, 255 * ~np.isnan(metres)], np.uint8)
    else:
        bands[:, :, :12] = 0 if void == "black" else 128
    path = raster(bands, "rgb.tif", nodata=128 if void == "nodata" else None)
    twin = hexlos.load(raster(metres), **SCALE)
    assert ground(hexlos.load(path, rgb=kind, **SCALE)) == ground(twin)


def test_a_palette_is_decoded_and_jpeg_is_refused(load, raster, ground, refusal):
    bands = colours(hills(30, 40).round(-2), "mapbox")
    maps = (load(png(bands, p), "a.png", rgb="mapbox", cell_size=10, **SCALE) for p in (0, 1))
    assert ground(next(maps)) == ground(next(maps))
    assert "JPEG" in refusal(raster(bands, compress="jpeg"), rgb="mapbox")


def test_web_tiles_are_placed_by_their_paths(write, raster, ground):
    metres = hills(32, 64).round()
    halves = {"12_2126_1459.png": metres[:, :32], "12_2127_1459.png": metres[:, 32:]}
    tiles = [write(png(colours(half, "terrarium")), name) for name, half in halves.items()]
    cell = 9783.93962050256 / 32
    transform = from_origin(763147.2903992, 5762740.43647601, cell, cell)
    twin = hexlos.load(raster(metres, crs="EPSG:3857", transform=transform), hex_size=700)
    joined = hexlos.load(tiles, rgb="terrarium", hex_size=700)
    assert ground(joined) == ground(twin)
    assert np.allclose(joined.xy(0), twin.xy(0), rtol=0, atol=0.01)


def test_a_flat_heightmap(refusal):
    path = MAPS / "heightmap.r16"
    assert "ground from 300 to 300 m" in hexlos.load(path, cell_size=30, z_range=(0, 600)).notes
    assert "`z_range` LOW HIGH, and `cell_size`" in refusal(path)


@pytest.mark.parametrize(
    ("shape", "order", "options"),
    [
        ((33, 33), "<u2", {}),
        ((33, 33), ">u2", {"byte_order": "big"}),
        ((30, 50), "<u2", {"raw_size": "50x30"}),
    ],
)
def test_raw_gives_the_map_of_its_picture(load, raster, ground, shape, order, options):
    values = (hills(*shape) * 100).astype(np.uint16)
    twin = hexlos.load(raster(values, crs=None, transform=None), **RAW)
    assert ground(load(values.astype(order).tobytes(), "a.RAW", **options, **RAW)) == ground(twin)


def test_raw_files_that_leave_doubt(write, load, refusal):
    def raw(rows, cols, order="<u2"):
        return (hills(rows, cols) * 100).astype(order).tobytes()

    assert "`byte_order` big" in refusal(write(raw(33, 33, ">u2"), "a.r16"), **RAW)
    assert "looks like `raw_size` 50x30" in refusal(write(raw(30, 50), "a.r16"), **RAW)
    assert "is not 9x9" in refusal(write(raw(30, 50), "a.r16"), raw_size="9x9", **RAW)
    assert "with 16 bits" in refusal(write(bytes(33 * 33), "a.r16"), **RAW)
    assert "does not apply" in refusal(MAPS / "tile-nw.tif", byte_order="big")


@pytest.mark.parametrize(("rows", "cols"), [(32, 128), (128, 32)])
def test_raw_rows_that_do_not_line_up_are_refused(write, refusal, rows, cols):
    path = write((hills(rows, cols) * 100).astype("<u2").tobytes(), "a.r16")
    message = refusal(path, **RAW)
    assert f"looks like `raw_size` {cols}x{rows}" in message
    assert "give `raw_size` 64x64" in message
    assert "columns first" in refusal(path, raw_size=f"{rows}x{cols}", **RAW)
    assert hexlos.load(path, raw_size="64x64", **RAW).shape == (13, 15)
    assert not any(
        "line up" in note for note in hexlos.load(path, raw_size=f"{cols}x{rows}", **RAW).notes
    )


@pytest.mark.parametrize("axis", [0, 1])
def test_a_raw_square_that_slopes_one_way_lines_up(load, axis):
    ramp = (np.indices((64, 64))[axis] * 901).astype("<u2")
    assert load(ramp.tobytes(), "a.r16", **RAW).shape == (13, 15)


def test_a_raw_file_with_a_header_is_read_by_it(raster, ground):
    values = hills(30, 50).astype(np.float32)
    with_header = hexlos.load(raster(values, "a.raw", driver="ENVI"), **SCALE)
    assert ground(with_header) == ground(hexlos.load(raster(values), **SCALE))


@pytest.mark.parametrize("border", [1, 2])
def test_a_web_tile_with_a_border_lies_where_the_bare_one_does(write, ground, border):
    bands = colours(hills(256 + 2 * border, 256 + 2 * border), "mapbox")
    bare = write(png(bands[:, border:-border, border:-border]), "bare/12-2126-1459.png")
    options = {"rgb": "mapbox", "bounds": (764e3, 5754e3, 767e3, 5757e3), "level_height": 1}
    bordered = hexlos.load(write(png(bands), "12-2126-1459.png"), **options)
    assert ground(bordered) == ground(hexlos.load(bare, **options))


def test_webp_loads_only_if_it_is_lossless(tmp_path, load, ground, refusal):
    bands, path = colours(hills(30, 40), "mapbox"), tmp_path / "a.webp"
    options = {"rgb": "mapbox", "cell_size": 10, **SCALE}
    Image.fromarray(np.dstack(bands)).save(path, lossless=True)
    assert ground(hexlos.load(path, **options)) == ground(load(png(bands), "a.png", **options))
    Image.fromarray(np.dstack(bands)).save(path, quality=100)
    assert "lossy WebP" in refusal(path, **options)


@pytest.mark.parametrize("dtype", ["u1", "<f4"])
def test_a_raw_square_of_another_depth_says_so(write, refusal, dtype):
    path = write((hills(32, 32) / 4).astype(dtype).tobytes(), "a.raw")
    assert "8 or 32 bits" in refusal(path, byte_order="little", **RAW)


@pytest.mark.parametrize(
    ("name", "kind"), [("rgb-voids.png", "mapbox"), ("terrarium-spike.png", "terrarium")]
)
def test_a_mark_or_a_stray_colour_is_no_data(name, kind):
    hexmap = hexlos.load(MAPS / name, rgb=kind, cell_size="30m", level_height=1)
    assert set(hexmap.level[hexmap.present].tolist()) == {500}


def test_nodata_applies_to_colours(write, refusal):
    bands = colours(np.full((30, 30), 500.0), "terrarium")
    bands[:, :, :15] = 255
    path, options = write(png(bands), "a.png"), {"rgb": "terrarium", "cell_size": 10, **SCALE}
    mark = refusal(path, **options).rpartition("`nodata` ")[2]
    hexmap = hexlos.load(path, nodata=mark, **options)
    assert (hexmap.present[0], hexmap.level.max()) == (False, 500)
    kept = hexlos.load(MAPS / "rgb-voids.png", rgb="mapbox", cell_size="30m", nodata="none")
    assert kept.level.min() < -1000


def test_tiles_count_from_the_south_beside_a_tms_description(ground):
    tms, xyz = (
        hexlos.load(sorted(MAPS.glob(f"{folder}/12/2126/*.png")), rgb="mapbox", hex_size=500)
        for folder in ("tms", "xyz-control")
    )
    assert ground(tms) == ground(xyz)
    assert np.allclose(tms.xy(0), xyz.xy(0))


@pytest.mark.parametrize("name", ["10-543-357.terrain.png", "10_543_357@2x_dem.png"])
def test_a_tile_may_have_words_after_its_place(load, name):
    content = (MAPS / "10-543-357.terrain.png").read_bytes()
    named, plain = (
        load(content, n, rgb="mapbox", hex_size="5km") for n in (name, "10-543-357.png")
    )
    assert named.xy(0) == plain.xy(0)
