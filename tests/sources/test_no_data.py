"""However a cell is marked as missing, it is never ground at 0 m."""

import numpy as np
import pytest
import rasterio
import rasterio.shutil
from rasterio.crs import CRS
from rasterio.enums import ColorInterp
from rasterio.vrt import WarpedVRT

import hexlos
from hexlos.sources.raster import text_grid

SCALE = {"hex_size": 20, "level_height": 1}
HEIGHTS = np.tile(np.arange(-90, -30, 5), (8, 1))
VOID = np.tile(np.arange(12) < 5, (8, 1))
ARCGIS = "ncols 12\nnrows 8\nxllcorner 500000\nyllcorner 6649920\ncellsize 10\n"
GRASS = "north: 6650000\nsouth: 6649920\neast: 500120\nwest: 500000\nrows: 8\ncols: 12\n"


@pytest.fixture
def twin(raster, ground):
    path = raster(np.where(VOID, -9999, HEIGHTS).astype("int16"), "twin.tif", nodata=-9999)
    return ground(hexlos.load(path, **SCALE))


def values(mark, separator=" "):
    return "".join(separator.join(row) + "\n" for row in np.where(VOID, mark, HEIGHTS.astype(str)))


@pytest.mark.parametrize("dtype", ["int16", "int32", "float32"])
def test_alpha_of_any_type(raster, ground, twin, dtype):
    path = raster(np.array([HEIGHTS * ~VOID, 255 * ~VOID], dtype))
    with rasterio.open(path, "r+") as file:
        file.colorinterp = ColorInterp.gray, ColorInterp.alpha
    assert ground(hexlos.load(path, **SCALE)) == twin


@pytest.mark.parametrize("header", [ARCGIS, GRASS], ids=["ArcGIS", "GRASS"])
def test_any_word_or_sign_in_a_text_grid(load, ground, twin, header, monkeypatch):
    monkeypatch.setattr(text_grid, "_CHUNK", 101)
    declared = "null: {}\n" if header is GRASS else "NODATA_value {}\n"
    for mark in ("*", "NA", "nan", "null", "-", ".", "e", "#N/A", "-1.#IND", "—"):
        for line in ("", declared.format(mark), declared.format(-9999)):
            assert ground(load(header + line + values(mark), "a.asc", **SCALE)) == twin, mark


@pytest.mark.parametrize("name", ["a.asc", "a.txt"])
def test_a_text_grid_however_it_was_saved(load, write, ground, twin, name):
    write(CRS.from_epsg(32632).to_wkt(), "a.prj")
    header = ARCGIS + "NODATA_value -9999\n"
    text = header + values("-9999")
    for saved in (
        *(text.encode(encoding) for encoding in ("utf-8-sig", "utf-16")),
        *(text.replace("\n", "\r\n"), "\n  " + text.upper(), text + "\x1a", text + "The end\n"),
        *(header + values("-9999", separator) for separator in (",", ", ", ";", "\t")),
    ):
        hexmap = load(saved, name, **SCALE)
        assert ground(hexmap) == twin, saved
        assert "UTM zone 32N" in hexmap.placement.crs


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (ARCGIS + values("12O"), "'12O'"),
        (ARCGIS + values("", ";"), "has 56 values, and its header says 96"),
        (ARCGIS + "unit metres\n" + values("1"), "has 98 values"),
        (ARCGIS.replace("ncols 12", "ncols 11") + values("1"), "has 96 values, and its header"),
        (GRASS.replace("6650000", "46:30N") + values("1"), "'46:30N'"),
        (GRASS + "multiplier: 0.1\n" + values("1"), "multiplier"),
    ],
    ids=range(6),
)
def test_a_text_grid_that_would_be_misread_is_refused(write, refusal, text, cause):
    assert cause in refusal(write(text, "a.asc"))


def mosaic(name, left=0, width=12, kind="Simple", more="", band=""):
    return f"""<VRTDataset rasterXSize="12" rasterYSize="8">
      <SRS>EPSG:32632</SRS><GeoTransform>500000, 10, 0, 6650000, 0, -10</GeoTransform>
      <VRTRasterBand dataType="Int16" band="1">{band}<{kind}Source>
        <SourceFilename relativeToVRT="1">{name}</SourceFilename>{more}
        <SrcRect xOff="0" yOff="0" xSize="{width}" ySize="8"/>
        <DstRect xOff="{left}" yOff="0" xSize="{width}" ySize="8"/>
      </{kind}Source></VRTRasterBand></VRTDataset>"""


@pytest.mark.parametrize("allow_remote", [None, True])
def test_whatever_no_source_of_a_mosaic_fills(raster, write, ground, twin, allow_remote):
    raster(HEIGHTS[:, 5:].astype("int16"), "east.tif")
    raster(np.where(VOID, 7, HEIGHTS).astype("int16"), "seven.tif")
    write(mosaic("../east.tif", 5, 7), "inner/b.vrt")
    hidden = "<NoDataValue>0</NoDataValue><HideNoDataValue>1</HideNoDataValue>"
    for text in (
        mosaic("east.tif", 5, 7),
        mosaic("east.tif", 5, 7, band=hidden),
        mosaic("inner/b.vrt"),
        mosaic("inner/b.vrt", band="<NoDataValue>-9999</NoDataValue>"),
        mosaic("twin.tif"),
        mosaic("seven.tif", kind="Complex", more="<NODATA>7</NODATA>"),
    ):
        hexmap = hexlos.load(write(text, "a.vrt"), allow_remote=allow_remote, **SCALE)
        assert ground(hexmap) == twin, text


def test_a_mosaic_keeps_ground_that_is_at_0_m(raster, load):
    raster(np.zeros((8, 12), "int16"))
    assert load(mosaic("dem.tif"), "a.vrt", **SCALE).present.all()


@pytest.mark.parametrize("allow_remote", [None, True])
def test_a_mosaic_of_text_grids_with_marks_is_refused(write, refusal, allow_remote):
    write(ARCGIS + values("*"), "a.asc")
    assert "name the tiles" in refusal(write(mosaic("a.asc"), "a.vrt"), allow_remote=allow_remote)
    write(GRASS + values("*"), "a.asc")
    assert "name the tiles" in refusal(write(mosaic("a.asc"), "a.vrt"), allow_remote=allow_remote)


def warped(source, name, driver="VRT", **options):
    """The source in another zone of UTM, where it lies askew."""
    with rasterio.open(source) as file, WarpedVRT(file, crs="EPSG:32635", **options) as warp:
        rasterio.shutil.copy(warp, source.with_name(name), driver=driver)
    return source.with_name(name)


@pytest.mark.parametrize("allow_remote", [None, True])
def test_whatever_a_warp_does_not_cover(raster, write, ground, twin, allow_remote):
    whole = raster(HEIGHTS.astype("float32"))
    raster(HEIGHTS[:, 5:].astype("int16"), "east.tif")
    gap, voids = write(mosaic("east.tif", 5, 7), "gap.vrt"), whole.with_name("twin.tif")
    for source, alike, options in (
        (whole, whole, {}),
        (whole, whole, {"add_alpha": True}),
        (voids, voids, {}),
        (gap, voids, {}),
    ):
        right = hexlos.load(warped(alike, "right.tif", "GTiff", nodata=-9999), **SCALE)
        hexmap = hexlos.load(warped(source, "a.vrt", **options), allow_remote=allow_remote, **SCALE)
        assert ground(hexmap) == ground(right), source
        assert not right.present.all()


def test_the_gaps_of_a_computed_band(raster, load, ground, twin):
    raster(HEIGHTS[:, 5:].astype("int16"), "east.tif")
    text = mosaic("east.tif", 5, 7, band="<PixelFunctionType>real</PixelFunctionType>")
    text = text.replace('band="1"', 'band="1" subClass="VRTDerivedRasterBand"')
    assert ground(load(text, "a.vrt", allow_remote=True, **SCALE)) == twin


@pytest.mark.parametrize("feet", [100, 500, 1240, -60])
def test_a_void_in_flat_ground_on_a_contour_is_filled_level(raster, feet):
    heights = np.full((30, 30), feet, "int16")
    heights[10:20, 10:20] = -9999
    hexmap = hexlos.load(raster(heights, nodata=-9999), z_unit="ft", hex_size=20)
    assert any("voids filled" in note for note in hexmap.notes)
    assert set(hexmap.level[hexmap.present].tolist()) == {feet // 20}
