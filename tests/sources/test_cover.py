import numpy as np
import pytest
from affine import Affine
from rasterio.warp import transform

import hexlos

CLASSES = {41: "woods", 22: "town+crest", 1: "clear"}


def test_the_commonest_class_in_a_hex_wins(raster):
    rng = np.random.default_rng(6)
    cover = rng.choice([0, 1, 22, 41], (60, 60)).astype("uint8")
    dem, path = raster(np.zeros((60, 60))), raster(cover, "cover.tif", nodata=0)
    hexmap = hexlos.load(dem, cover=path, cover_classes=CLASSES)
    for hex_id in np.flatnonzero(hexmap.present):
        counts = np.bincount(cover[(hexmap.fine.owner == hex_id) & (cover != 0)])
        expected = {1: (0, False), 22: (2, True), 41: (3, False)}[counts.argmax()]
        assert (hexmap.obstacle[hex_id], hexmap.crest[hex_id]) == expected


@pytest.mark.parametrize("cell", [2e-4, 5e-3], ids=["finer", "coarser"])
def test_cover_in_another_crs_lands_in_the_right_place(raster, write, cell):
    raster(np.zeros((150, 150)))
    count = round(0.05 / cell)
    longitude = 8.99 + (np.arange(count) + 0.5) * cell
    cover = np.tile(np.where(longitude < 9.015, 41, 1), (count, 1)).astype("uint8")
    raster(cover, "cover.tif", crs="EPSG:4326", transform=Affine(cell, 0, 8.99, 0, -cell, 60))
    scenario = '[map]\nsource = "dem.tif"\ncover = "cover.tif"\n[cover]\n41 = "woods"\n1 = "field"'
    hexmap = hexlos.load(write(scenario, "s.toml"))
    ids = np.flatnonzero(hexmap.present)
    east = np.array(transform("EPSG:32632", "EPSG:4326", *hexmap.xy(ids))[0]) - 9.015
    assert set(hexmap.obstacle[ids[east < -5e-4]].tolist()) == {3}
    assert set(hexmap.obstacle[ids[east > 5e-4]].tolist()) == {0}


def test_unnamed_classes_give_warnings_and_no_data_is_clear(raster):
    classes = np.full((60, 60), 7, "uint8")
    classes[20:] = 0
    dem, cover = raster(np.zeros((60, 60))), raster(classes, "cover.tif", nodata=0)
    with pytest.warns(hexlos.MapWarning) as caught:
        hexmap = hexlos.load(dem, cover=cover, cover_classes=CLASSES)
    assert any("the cover has no data in" in note for note in hexmap.notes)
    assert str(caught[0].message).endswith("add no height: 7")
    assert str(caught[1].message).endswith("do nothing: 1 (clear), 22 (town+crest), 41 (woods)")


def test_a_cover_that_ends_short_is_refused_unless_the_rest_is_named(raster, refusal, cli):
    dem, cover = raster(np.zeros((60, 60))), raster(np.full((20, 60), 41, "uint8"), "cover.tif")
    assert "`cover_classes` -1=clear" in refusal(dem, cover=cover, cover_classes={41: "woods"})
    classes = ("--cover-class", "41=woods", "--cover-class", "-1=clear")
    text = cli("info", dem, "--no-estimate", "--cover", cover, *classes).stdout
    assert "clear 28, woods 14" in text
    nearly = raster(np.full((1, 1), 41, "uint8"), "nearly.tif", cell=540)
    assert hexlos.load(dem, cover=nearly, cover_classes={41: "woods"}).obstacle[0] == 3


def test_a_named_class_that_wins_no_hex_gives_a_warning(raster):
    classes = np.ones((60, 60), "uint8")
    classes[30, 30] = 41
    dem, cover = raster(np.zeros((60, 60))), raster(classes, "cover.tif")
    with pytest.warns(hexlos.MapWarning, match=r"in no hex do nothing: 41 \(woods\)$"):
        hexlos.load(dem, cover=cover, cover_classes={1: "clear", 41: "woods"})


def test_unusable_cover_is_refused(raster, refusal):
    dem = raster(np.zeros((20, 20)))
    elsewhere = raster(np.ones((5, 5), "uint8"), "far.tif", transform=Affine(10, 0, 0, 0, -10, 0))
    fractions = raster(np.full((20, 20), 0.5), "half.tif")
    assert "`cover_classes`" in refusal(dem, cover=elsewhere)
    assert "no data under the map" in refusal(dem, cover=elsewhere, cover_classes=CLASSES)
    assert "0.5" in refusal(dem, cover=fractions, cover_classes=CLASSES)
    assert "without `cover`" in refusal(dem, cover_classes=CLASSES)
