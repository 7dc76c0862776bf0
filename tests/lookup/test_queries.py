"""Every query against the naive twin's dense matrix."""

import multiprocessing
import pickle
import subprocess
import sys
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numba
import numpy as np
import pytest

import hexlos
from hexlos import FileError, QueryError, Rules, UnknownHex
from hexlos.matrix import rows as matrix_rows
from tests import naive
from tests.random_maps import random_map


@pytest.fixture(scope="module")
def case():
    random = np.random.default_rng(5)
    shape = (19, 27)
    level = np.add.outer(np.arange(19) // 6, np.arange(27) // 9) + (random.random(shape) < 0.03)
    present = random.random(shape) < 0.93
    present[0, :2], present[8:16, 8:16] = (True, False), False
    hexmap, rules = hexlos.HexMap.from_arrays(level, present=present), Rules(max_range=14)
    return hexmap, rules, naive.matrix(hexmap, rules)


@pytest.fixture(scope="module")
def built(case, tmp_path_factory):
    (hexmap, rules, expected), path = case, tmp_path_factory.mktemp("built") / "map.h5"
    hexlos.build(hexmap, path, rules=rules).close()
    return path, expected, np.flatnonzero(hexmap.present)


@pytest.fixture(params=["matrix", "no matrix"])
def los(request, built, case, either_size, tmp_path):
    hexmap, rules, _ = case
    if request.param == "matrix":
        los = hexlos.open(built[0])
    else:
        los = hexlos.build(hexmap, tmp_path / "bare.h5", rules=rules, matrix=False)
    with los:
        yield los


def test_single_pairs_by_id_and_by_label(los, built):
    _, expected, hexes = built
    some = hexes[::7].tolist()
    labels = [los.map.label(i) for i in some]
    for names in (some, labels, hexes[::7]):
        answers = [[los.sees(a, b) for b in names] for a in names]
        assert answers == expected[np.ix_(some, some)].tolist()
        assert {type(answer) for row in answers for answer in row} == {bool}


def test_batches_broadcast(los, built):
    _, expected, hexes = built
    assert (los.sees_many(hexes[:3], hexes[3:6]) == expected[hexes[:3], hexes[3:6]]).all()
    assert (los.sees_many(hexes[:, None], hexes) == expected[np.ix_(hexes, hexes)]).all()
    assert (los.sees_many("00.00", hexes.astype(np.uint16)) == expected[0, hexes]).all()
    assert los.sees_many([], []).shape == (0,)
    assert los.sees_many(0, 0).shape == ()
    with pytest.raises(QueryError, match="shape"):
        los.sees_many(hexes[:2], hexes[:3])


def test_the_memory_of_many_pairs_follows_the_answer(ridge_file):
    with hexlos.open(ridge_file) as los:
        ids = np.arange(2240)
        expected, tall = los.matrix(), ids[:, None] * 0
        tracemalloc.start()
        found = los.sees_many(ids[:, None], ids, heights=(tall, 0))
        _, peak = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        assert np.array_equal(found, expected)
        assert peak < 2 * found.nbytes
        many = np.zeros(10**6, int)
        for query in los.sees_many, los.hindrance:
            with pytest.raises(QueryError, match="1,000,000,000,000 pairs"):
                query(many[:, None], many)


def test_masks_and_counts(los, built):
    _, expected, hexes = built
    for units in (hexes[:1], hexes[[3, 3, 90]], hexes[:0], hexes[::5]):
        assert (los.seen_by(units) == expected[units].any(axis=0)).all()
        assert (los.count_seen_by(units) == expected[units].sum(axis=0)).all()
        assert (los.matrix(units) == expected[np.ix_(units, units)]).all()
    assert (los.matrix() == expected).all()
    assert (los.exposure() == expected.sum(axis=0) - los.map.present).all()
    assert (los.seen_by("00.00") == los.viewshed(0)).all()


@pytest.mark.parametrize("matrix", [True, False])
def test_in_memory_from_a_file_and_pickled(matrix, case, tmp_path, either_size):
    hexmap, rules, expected = case
    hexes = np.flatnonzero(hexmap.present)
    some, smoke = hexes[::41], {"opaque": hexes[::30]}
    under_smoke = hexlos.build(hexmap, rules=rules).overlay(**smoke).seen_by(some)
    for path in (None, tmp_path / "map.h5"):
        original = hexlos.build(hexmap, path, rules=rules, matrix=matrix)
        for los in (pickle.loads(pickle.dumps(original)), original):
            assert (los.format_version, los.has_matrix) == (2, matrix)
            for a in some.tolist():
                assert [los.sees(a, b) for b in some] == expected[a, some].tolist()
                assert los.explain(a, 0).clear == expected[a, 0]
                assert (los.viewshed(a) == expected[a]).all()
            assert (los.sees_many(some[:, None], hexes) == expected[np.ix_(some, hexes)]).all()
            assert (los.seen_by(some) == expected[some].any(axis=0)).all()
            assert (los.count_seen_by(some) == expected[some].sum(axis=0)).all()
            assert (los.matrix() == expected).all()
            assert (los.exposure() == expected.sum(axis=0) - hexmap.present).all()
            assert (los.overlay(**smoke).seen_by(some) == under_smoke).all()
            assert (dense_by_jit(los.compiled, some) == expected[np.ix_(some, some)]).all()
        assert (pickle.loads(pickle.dumps(original)).viewshed(0) == expected[0]).all()  # now busy


@pytest.mark.parametrize(
    ("reads", "room"),
    [(10**9, 0), (0, 10**9), (2, 10_000)],
    ids=["in place", "unpacked", "overflowing"],
)
def test_every_viewshed_of_a_packed_matrix(reads, room, case, monkeypatch, tmp_path):
    monkeypatch.setattr(matrix_rows, "MOST_BYTES_DENSE", 0)
    monkeypatch.setattr(matrix_rows, "_READS_BEFORE_UNPACKING", reads)
    monkeypatch.setattr(matrix_rows, "MOST_BYTES_UNPACKED", room)
    hexmap, rules, expected = case
    los = hexlos.build(hexmap, tmp_path / "map.h5", rules=rules)
    hexes = np.flatnonzero(hexmap.present)
    assert (np.array([los.viewshed(a) for a in hexes]) == expected[hexes]).all()
    assert (los.seen_by(hexes[::9]) == expected[hexes[::9]].any(axis=0)).all()
    kept = sum(full.nbytes for _, full in los._built._rows._unpacked.values())
    assert (kept > 0) == (room > 0)
    assert kept <= room + 12 * 512  # and the last tile's blocks


def test_out(los, built):
    mask, counts = np.ones(len(built[1]), bool), np.ones(len(built[1]), np.int64)
    assert los.viewshed(0, out=mask) is mask
    assert los.count_seen_by([0], out=counts) is counts
    assert (mask == built[1][0]).all()
    assert (counts == built[1][0]).all()
    for wrong in (mask[1:], list(mask)):
        with pytest.raises(QueryError, match="out must be"):
            los.viewshed(0, out=wrong)
    with pytest.raises(QueryError, match="out must be"):
        los.exposure(out=mask)


@pytest.mark.parametrize("bad", [-1, 1, 19 * 27, "01.00", "99.99", 0.0, None, False])
def test_a_bad_hex_is_an_error_never_blocked(los, bad):
    for _ in range(40):  # on to the fast path
        los.sees(0, 0)
    for query in (
        lambda: los.sees(0, bad),
        lambda: los.sees(bad, 0),
        lambda: los.sees_many([0, bad], 0),
        lambda: los.viewshed(bad),
        lambda: los.seen_by([0, bad]),
        lambda: los.explain(0, bad),
        lambda: los.overlay(opaque=[0, bad]),
    ):
        with pytest.raises(UnknownHex):
            query()
    with pytest.raises(QueryError if bad is False else UnknownHex):  # bools are a misshapen mask
        los.sees_many(np.zeros(9999, int), np.array([bad] * 9999))


def test_a_closed_file_says_so(los):
    for _ in range(40):
        los.sees(0, 0)
    los.close()
    for query in (lambda: los.sees(0, 0), lambda: los.viewshed(0), los.exposure):
        with pytest.raises(FileError, match="closed"):
            query()


def test_threads_share_one_reader(los, built):
    _, expected, hexes = built

    def row(a):
        return [los.sees(a, b) for b in hexes], los.viewshed(a)[hexes].tolist()

    with ThreadPoolExecutor(8) as pool:
        for a, answers in zip(hexes[:60], pool.map(row, hexes[:60]), strict=True):
            assert answers == (expected[a, hexes].tolist(),) * 2


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="no fork here")
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_forked_child_reads_its_parents_file(los, built):
    context = multiprocessing.get_context("fork")
    ours, theirs = context.Pipe()
    child = context.Process(target=lambda: theirs.send(los.viewshed(0)))
    child.start()
    assert ours.poll(60)
    assert (ours.recv() == built[1][0]).all()
    child.join()


def test_pickling(tmp_path, monkeypatch):
    hexmap = random_map(np.random.default_rng(1), (9, 10))
    monkeypatch.chdir(tmp_path)
    on_disk, in_memory = hexlos.build(hexmap, "map.h5"), hexlos.build(hexmap)
    pickled = pickle.dumps(on_disk)
    monkeypatch.chdir(tmp_path.parent)
    assert len(pickled) < 400
    for original in (on_disk, in_memory, in_memory.overlay(max_range=2)):
        assert (pickle.loads(pickle.dumps(original)).matrix() == original.matrix()).all()
    on_disk.close()
    hexlos.build(hexmap, tmp_path / "map.h5", rules=Rules(eye=1)).close()
    with pytest.raises(FileError, match="changed"):
        pickle.loads(pickled)


@numba.njit
def dense_by_jit(compiled, hexes):
    return [[hexlos.jit.sees(compiled, a, b) for b in hexes] for a in hexes]


def test_the_users_own_numba_code(los, built):
    _, expected, hexes = built
    compiled = los.compiled
    los.close()
    assert (dense_by_jit(compiled, hexes) == expected[np.ix_(hexes, hexes)]).all()
    for bad in (-1, 1, 19 * 27):
        assert dense_by_jit(compiled, np.array([0, bad])) == [[True, False], [False, False]]


def test_queries_import_nothing_slow(built):
    code = (
        "import sys, hexlos; los = hexlos.open(sys.argv[1]); los.sees(0, '00.00');"
        "los.viewshed(0); los.hindrance(0, 0); los.explain(0, 0); los.exposure();"
        "los.count_seen_by([[0], [0]], axis=-1, max_range=3, facing=0, arc=60, weights=0.5);"
        "los.seen_by([0], heights=([0], [0] * 19 * 27)); hexlos.Watch(los, max_range=3).mask;"
        "print(sorted({'numba', 'rasterio', 'pyproj', 'affine', 'h5py'} & set(sys.modules)))"
    )
    result = subprocess.run([sys.executable, "-c", code, built[0]], capture_output=True, text=True)
    assert (result.stdout, result.stderr) == ("[]\n", "")
