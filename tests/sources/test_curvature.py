import math
from dataclasses import replace

import numpy as np
import pytest

import hexlos

SCALE = {"hex_size": "1km", "level_height": "1m"}


@pytest.fixture
def sea(raster):
    """80 km square."""
    return raster(np.zeros((320, 320), np.int16), cell=250)


def test_the_horizon_at_sea_is_the_formulas_from_anywhere(sea):
    hexmap = hexlos.load(sea, curvature=True, **SCALE)
    los = hexlos.build(hexmap, rules=replace(hexmap.rules, eye=20))
    horizon = 2 * math.sqrt(2 * 6_371_000 * 20 / (1 - 1 / 7)) / 1000
    x, y = hexmap.grid.centres(np.arange(hexmap.grid.size))
    for col, row in ((46, 40), (0, 40), (0, 0)):
        observer = hexmap.id(col=col, row=row)
        km, seen = np.hypot(x - x[observer], y - y[observer]), los.viewshed(observer)
        assert km[seen].max() == pytest.approx(horizon, rel=0.07)
        # Whole levels make the rim ragged, so a few hexes just inside it are hidden.
        assert seen[hexmap.present & (km < 0.9 * horizon)].all()


@pytest.mark.parametrize(("refraction", "k"), [(None, 1 / 7), (0, 0), ("1/4", 0.25)])
@pytest.mark.parametrize("cell", [1000, 8000])
def test_the_ground_drops_by_the_formula(raster, refraction, k, cell):
    heights = np.zeros((80_000 // cell,) * 2, np.float32)
    heights[2:4, 2:4] = np.nan
    options = {"hex_size": "4km", "level_height": "1m", "sample": "mean"}
    hexmap = hexlos.load(
        raster(heights, cell=cell), curvature=True, refraction=refraction, **options
    )
    x, y = hexmap.grid.centres(np.arange(hexmap.grid.size))
    away = np.hypot(x - x[-1] / 2, y - y[-1] / 2) * 4000
    # The cells that give a hex its height lie up to 2.4 km from its centre.
    near, far = ((1 - k) * np.maximum(away + d, 0) ** 2 / 12_742_000 for d in (-2400, 2400))
    assert ((near <= -hexmap.level) & (-hexmap.level <= far + 1))[hexmap.present].all()
    assert any("levels shown are lowered" in note for note in hexmap.notes)


def test_fine_ground_is_lowered_with_the_hexes(sea, load):
    hexmap = load('[map]\nsource = "dem.tif"\ncurvature = true', "s.toml", size="80x70", **SCALE)
    assert hexmap.level.min() < -100
    assert np.array_equal(hexmap.fine.level.ravel()[hexmap.fine.peak], hexmap.level)


@pytest.mark.parametrize("name", ["slope", "lob", "battletech", "battletech-diagram"])
def test_a_coarse_rule_set_is_warned_of_even_for_a_built_files_map(sea, tmp_path, name):
    hexmap = hexlos.load(sea, curvature=True, hex_size="20km")
    built = hexlos.build(hexmap, tmp_path / "sea.h5", rules=hexlos.Rules("exact"))
    with built, pytest.warns(hexlos.MapWarning, match="too coarse for the Earth's curvature"):
        hexlos.build(built.map, rules=hexlos.Rules(name))


def test_curvature_is_for_rasters_and_refraction_needs_it(sea, write, refusal):
    assert "does not apply to a CSV file" in refusal(write("1,2\n"), curvature=True)
    assert "a map without `curvature`" in refusal(sea, refraction=0)
    for bad in (7, "1/0", "much", math.nan, True):
        with pytest.raises(hexlos.MapError, match="refraction"):
            hexlos.load(sea, curvature=True, refraction=bad)


def test_a_curved_map_is_built_exactly_and_stays_curved_as_a_list(sea, tmp_path, cli, load):
    flags = ("--curvature", "--hex-size", "8km", "--level-height", "1m")
    cli("build", sea, *flags, "--eye", 20, "-o", tmp_path / "sea.h5")
    assert not cli("convert", sea, tmp_path / "sea.csv", *flags).stderr
    cli("convert", tmp_path / "sea.h5", tmp_path / "built.csv")
    with hexlos.open(tmp_path / "sea.h5") as built:
        assert (built.rules.name, built.rules.eye) == ("exact", 20)
        for name in ("sea.csv", "built.csv"):
            listed = hexlos.load(tmp_path / name)
            assert (listed.curved, listed.rules.name) == (True, "exact")
            assert np.array_equal(listed.level, built.map.level)
    scenario = '[map]\nsource = "dem.tif"\ncurvature = true\n[rules]\neye = 2'
    assert load(scenario, "s.toml", hex_size="8km").rules.name == "exact"
    assert load("# curved = true\n# rules.eye = 2\n0,0\n").rules.name == "exact"
    assert load("# rules.eye = 2\n0,0\n", curved=True).rules == hexlos.Rules("exact", eye=2)


def test_rules_that_name_no_set_are_exact_on_a_curved_map(sea):
    hexmap = hexlos.load(sea, curvature=True, hex_size="20km")
    assert hexlos.live(hexmap, rules=hexlos.Rules(eye=2)).rules == hexlos.Rules("exact", eye=2)
