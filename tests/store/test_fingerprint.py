"""The fingerprint is of what decides the answers and names the hexes, and of nothing else."""

from dataclasses import replace

import numpy as np
import pytest

import hexlos
from hexlos import Changes, Rules
from hexlos.grid import Labels
from hexlos.terrain import TerrainNames
from tests.precompute.builds import built


@pytest.fixture(scope="module")
def hexmap(sample_maps):
    hexmap = hexlos.load(sample_maps / "jacksboro.tif", size="12x10", hex_size="200m")
    return named(hexmap, "road")


def named(hexmap, name, every=2):
    codes = (np.arange(hexmap.grid.size) % every == 0).astype(np.uint16)
    return replace(hexmap, terrain=TerrainNames(("", name), codes))


def placed(hexmap, change):
    affine = tuple(change(np.array(hexmap.placement.affine)).tolist())
    return replace(hexmap, placement=replace(hexmap.placement, affine=affine))


def fingerprint(hexmap, **options):
    return hexlos.build(hexmap, **options).fingerprint


def assert_left_alone(path, hexmap):
    before = path.stat().st_ino, path.read_bytes()
    assert hexlos.update(path, hexmap) == Changes(0, 0, 0)
    assert (path.stat().st_ino, path.read_bytes()) == before


def test_naming_the_default_layout_changes_nothing(tmp_path, saved):
    (source := tmp_path / "map.csv").write_text("hex,level\n01.01,0\n02.01,3\n03.01,1\n")
    assumed, stated = hexlos.load(source), hexlos.load(source, layout="odd-q")
    assert assumed.notes != stated.notes
    assert fingerprint(assumed) == fingerprint(stated)
    assert hexlos.update(saved(built(assumed)), stated) == Changes(0, 0, 0)


def test_notes_and_last_digits_change_nothing(hexmap, saved):
    for other in (
        replace(hexmap, notes=("assumed nothing",)),
        placed(hexmap, lambda affine: np.nextafter(affine, np.inf)),
    ):
        assert fingerprint(other) == fingerprint(hexmap)
        assert_left_alone(saved(built(hexmap)), other)


@pytest.mark.filterwarnings("ignore:.*too coarse for the Earth's curvature")
def test_what_is_only_shown_keeps_the_fingerprint_but_is_written(hexmap, saved):
    for other in (
        named(hexmap, "track"),
        named(hexmap, "road", every=3),
        replace(hexmap, terrain=None),
        placed(hexmap, lambda affine: affine + np.array([0, 0, 0.01, 0, 0, 0])),
        replace(hexmap, placement=None),
        replace(hexmap, zones={"ford": [3, 4]}),
        replace(hexmap, curved=True, rules=Rules("slope")),
    ):
        path = saved(built(hexmap))
        assert hexlos.update(path, other) == Changes(0, 0, 0)
        assert path.read_bytes() == built(other) != built(hexmap)
        with hexlos.open(path) as los:
            assert los.fingerprint == fingerprint(hexmap)


def test_whatever_decides_an_answer_or_names_a_hex_changes_it(hexmap):
    grid, fine, peak = hexmap.grid, hexmap.fine, Rules(sightline="peak")
    grids = [{"layout": "even-r"}, {"first_col": 7}, {"first_row": 7}, {"rows_from": "bottom"}]
    maps = [
        hexmap,
        hexmap.replace(level={5: 999}),
        hexmap.replace(obstacle={5: 1}),
        hexmap.replace(crest={5: True}),
        hexmap.replace(present={5: False}),
        replace(hexmap, hex_size=100),
        replace(hexmap, level_height=1),
        *(replace(hexmap, labels=Labels(replace(grid, **change))) for change in grids),
        *(replace(hexmap, labels=Labels(grid, [f"{c}{i}" for i in range(120)])) for c in "AB"),
        *(replace(hexmap, labels=Labels(grid, None, {"seam": i})) for i in (1, 2)),
    ]
    rules = [Rules("lob"), Rules("exact"), Rules(hexside="both"), Rules(overtop=False)]
    rules += [Rules(eye=1), Rules(max_range=5), peak]
    lower = fine.level.copy()
    lower.flat[np.setdiff1d(np.flatnonzero(fine.owner >= 0), fine.peak)[0]] -= 1
    found = [
        *map(fingerprint, maps),
        *(fingerprint(hexmap, rules=each) for each in rules),
        fingerprint(replace(hexmap, fine=replace(fine, level=lower)), rules=peak),
    ]
    assert len(set(found)) == len(found)
