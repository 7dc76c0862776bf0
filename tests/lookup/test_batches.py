"""`axis`, `where` and `weights`, against a loop over the twin's matrix."""

import numpy as np
import pytest

import hexlos
from hexlos import HexMap, QueryError, UnknownHex
from hexlos.lookup import answering
from tests import naive
from tests.lookup.test_sectors import in_sector
from tests.walled import RULES, walled_hills

OWN_HEIGHTS = 0, 3, 5


@pytest.fixture(scope="module")
def twin():
    """By own height, looking at units of height 3."""
    return {own: naive.matrix(walled_hills(), RULES, (own, 3)) for own in OWN_HEIGHTS}


@pytest.mark.parametrize("method", ["stencils", "listing", "one at a time"])
@pytest.mark.parametrize("kind", ["file", "game", "no build"])
def test_many_sides_at_once(walled, twin, kind, method, monkeypatch):
    if method == "listing":
        monkeypatch.setattr(answering, "_MOST_TILES_MASKED", 0)
    elif method == "one at a time":
        monkeypatch.setattr(answering, "_WORDS_AT_ONCE", 0)
    random, hexmap = np.random.default_rng(8), walled.map
    view = hexlos.open(walled.path)
    view = {"file": view, "game": view.live(), "no build": hexlos.live(hexmap, RULES)}[kind]

    def any_of(values, shape):
        """For each unit, or broadcast along some axes."""
        return random.choice(values, [side if random.random() < 0.7 else 1 for side in shape])

    for shape in [(4,), (3, 5), (2, 3, 2), (3, 1), (0, 2), (2, 0)] * 3:
        axis, there = int(random.integers(-len(shape), len(shape))), any_of([1, 1, 0], shape) > 0
        units = np.where(there, random.choice(np.flatnonzero(hexmap.present), shape), -1)
        own = any_of(OWN_HEIGHTS[: random.integers(2, 4)], shape)
        weights = any_of([[1, 7, -2], [0.5, 2.25]][random.integers(2)], shape)
        sector = {"max_range": 99, "facing": 0, "arc": 360}
        asked = {"axis": axis, "where": there, "heights": (own, 3)}
        if random.integers(2):
            sector["max_range"] = asked["max_range"] = any_of([0, 3, 9], shape)
        if random.integers(2):
            sector["facing"] = asked["facing"] = np.where(there, any_of([0, 100.5], shape), np.nan)
            sector["arc"] = asked["arc"] = any_of([60, 200], shape)
        sees = np.zeros((*shape, hexmap.grid.size), bool)
        for at in filter(lambda at: units[at] >= 0, np.ndindex(shape)):
            height, *limits = (np.broadcast_to(v, shape)[at] for v in (own, *sector.values()))
            sees[at] = twin[height][units[at]] & in_sector(hexmap, units[at], *limits)
        along = axis % len(shape)
        assert np.array_equal(view.seen_by(units, **asked), sees.any(along))
        assert np.array_equal(view.count_seen_by(units, **asked), sees.sum(along))
        threat = view.count_seen_by(units, weights=weights, **asked)
        assert np.array_equal(threat, (sees * weights[..., None]).sum(along))
        assert threat.dtype == (np.float64 if weights.dtype.kind == "f" else np.int32)


@pytest.fixture(scope="module")
def los():
    """Ids 0 and 1 do not see id 3, and id 4 is a hole."""
    level, present = [[0, 0, 5, 0, 0]], [[1, 1, 1, 1, 0]]
    return hexlos.build(HexMap.from_arrays(level, present=present, layout="odd-r"))


def test_an_absent_unit_may_be_anything(los):
    for units in [0, 4], [0, -1], ["00.00", "dead"], [0, None], np.array([0, 255], np.uint8):
        found = los.seen_by(units, where=[True, False], heights=([0, -9], 0))
        assert found.tolist() == los.viewshed(0).tolist()
    assert not los.seen_by("00.00", where=False).any()
    assert (los.seen_by(np.uint64([0, 2**64 - 1]), where=[True, False]) == los.viewshed(0)).all()
    with pytest.raises(UnknownHex):
        los.seen_by([0, 4], where=[False, True])


def test_nested_lists_and_labels_have_axes_too(los):
    expected = [los.seen_by([0, 1]).tolist(), los.seen_by([3]).tolist()]
    for units in [[0, 1], [3, 3]], [["00.00", "01.00"], ["03.00", "03.00"]]:
        assert los.seen_by(units, axis=1).tolist() == expected
    assert los.count_seen_by([3] * 5, axis=0)[3] == 5


def test_totals_keep_their_type_and_never_overflow(los):
    for weights, total, dtype in (
        (np.float32([0.5, 1]), 1.5, np.float32),
        (0.25, 0.5, np.float64),
        (np.uint8([200, 200]), 400, np.int32),
        ([True, True], 2, np.int32),
        ([2**31, 2**31], 2**32, np.int64),
    ):
        counts = los.count_seen_by([0, 1], weights=weights)
        assert (counts[0], counts.dtype) == (total, dtype)
    assert los.count_seen_by([0] * 300)[0] == 300
    out = np.empty((1, 5), np.float32)
    assert los.count_seen_by([[0]], axis=-1, weights=0.5, out=out) is out


@pytest.mark.parametrize(
    ("units", "asked", "cause"),
    [
        ([[0, 1, 3]], {"axis": 2}, "`axis`"),
        (0, {"axis": 0}, "an array of units"),
        (np.ones((2, 5), bool), {"axis": 1}, "not a mask"),
        ([(0, 0), (1, 0)], {"axis": 0}, "col, row"),
        (np.array([0, 2, 0, 1, 0]), {"where": np.array([0, 2, 0, 1, 0]) > 0}, "value for each id"),
        ([0, 1], {"where": [1, 0]}, "true or false"),
        ([0, 1], {"where": [True] * 3}, "3 values, for 2 units"),
        ([[0, 1, 3]], {"axis": 1, "weights": [1, 2]}, r"shape \(2,\), for units of shape \(1, 3\)"),
        ([0, 1], {"weights": [1, np.nan]}, "finite"),
        ([0, 1], {"weights": "heavy"}, "give a number"),
        ([0, 1], {"weights": [2**62, 2**62]}, "as floats"),
    ],
    ids=str,
)
def test_bad_batches(los, units, asked, cause):
    with pytest.raises(QueryError, match=cause):
        los.count_seen_by(units, **asked)
