"""Live play, from Python and from Numba, against the twin."""

import importlib
import pickle
import sys
from typing import NamedTuple

import numba
import numpy as np
import pytest

import hexlos
from hexlos import HexMap, QueryError, Rules, UnknownHex, jit
from tests import naive
from tests.lookup.twins import any_heights, assert_queries_equal_twin, assert_same
from tests.random_maps import cases, random_walls, rich_case, some_hexes

LEVEL, OBSTACLE, OPAQUE, SMOKE, MARK, UNDO, SEES, HINDRANCE, DISTANCE, VIEWSHED = range(10)
FLAGS = ("opaque", "enemy", "friendly")

pytestmark = pytest.mark.filterwarnings("ignore:hindrance with no height")


@numba.njit
def in_numba(compiled, call, a, b, x, y, out):
    """All of `hexlos.jit` in one function, since each function costs a compile."""
    if call == LEVEL:
        jit.set_level(compiled, a, b)
    elif call == OBSTACLE:
        jit.set_obstacle(compiled, a, b)
    elif call == OPAQUE:
        jit.set_opaque(compiled, a, b)
    elif call == SMOKE:
        jit.set_smoke(compiled, a, b, x)
    elif call == MARK:
        return jit.mark(compiled)
    elif call == UNDO:
        jit.undo(compiled, a)
    elif call == SEES:
        return int(jit.sees(compiled, a, b, x, y))
    elif call == HINDRANCE:
        return jit.hindrance(compiled, a, b, x, y)
    elif call == DISTANCE:
        return jit.distance(compiled, a, b)
    else:
        jit.viewshed(compiled, a, out, x, y)
    return 0


@numba.njit(parallel=True)
def sights_and_count(compiled, lines):
    answers, seen = np.empty(len(lines), np.int64), 0
    for i in numba.prange(len(lines)):
        answers[i] = jit.sight(compiled, lines[i, 0], lines[i, 1], lines[i, 2], lines[i, 3])
        seen += jit.sees(compiled, lines[i, 0], lines[i, 1])
    return answers, seen


def in_parallel(compiled, lines):
    return sights_and_count(compiled, lines)[0]


def count_in_parallel(compiled, a, ids):
    return sights_and_count(compiled, np.array([[a, b, 0, 0] for b in ids]))[1]


def call(view, what, a=0, b=0, x=0, y=0, out=None):
    out = np.empty(0, bool) if out is None else out
    return in_numba(view.compiled, what, int(a), int(b), int(x), int(y), out)


class Model(NamedTuple):
    """What a game should hold: every change so far, by field and then by hex or side."""

    built: HexMap
    changes: dict

    def after(self, name, values):
        return Model(self.built, self.changes | {name: self.changes.get(name, {}) | values})

    @property
    def map(self):
        lasting = self.changes.keys() - {*FLAGS, "smoke"}
        return self.built.replace(**{name: self.changes[name] for name in lasting})

    @property
    def layers(self):
        flags = {name: [i for i, on in self.changes.get(name, {}).items() if on] for name in FLAGS}
        return flags | {"smoke": self.changes.get("smoke")}


def change(random, game, model, names):
    """Makes one random change in the game, and gives the model that has it."""
    name, hexmap = str(random.choice(names)), model.built
    if name == "walls":
        walls = random_walls(random, hexmap, 2, heights=(0, 1, 3))
        walls |= {side: 0 for side in hexmap.walls if random.random() < 0.05}
        for side, levels in walls.items():
            game.set_wall(*side, levels)
            model = model.after(name, {tuple(sorted(side)): levels})
        return model
    hexes = sorted(set(some_hexes(random, hexmap, random.choice([2, 2, 4, 40]))))
    if name == "smoke":
        given = tuple(random.integers(3, size=2).tolist())
        values = [given] * len(hexes)
    else:
        values = random.integers(2 if name in ("crest", *FLAGS) else 4, size=len(hexes))
        given = values = (values + (hexmap.level[hexes] - 1) * (name == "level")).tolist()
    setter = {"level": LEVEL, "obstacle": OBSTACLE, "opaque": OPAQUE, "smoke": SMOKE}.get(name)
    if setter is None or random.integers(2):
        game.set(hexes, **{name: given})
    else:
        for hex_id, value in zip(hexes, values, strict=True):
            call(game, setter, hex_id, *np.atleast_1d(value))
    return model.after(name, dict(zip(hexes, values, strict=True)))


def assert_numba_equals_twin(random, view, hexmap, rules, **layers):
    hexes = np.flatnonzero(hexmap.present)
    lines = np.hstack(
        [random.choice(hexes, (300, 2)), random.choice([*rules.heights, 4], (300, 2))]
    )
    points = naive.points(hexmap, rules, *lines.T[:2], lines.T[2:], **layers)
    assert_same(in_parallel(view.compiled, lines), points >= 0)
    for line, expected in zip(lines[:15], points, strict=False):
        assert call(view, HINDRANCE, *line) == expected
        assert call(view, SEES, *line) == (expected >= 0)
        assert call(view, DISTANCE, *line) == hexmap.distance(*line[:2])
    seen, (a, _, *heights) = np.ones_like(hexmap.present), lines[0]
    call(view, VIEWSHED, a, 0, *heights, out=seen)
    assert_same(seen, naive.sees(hexmap, rules, a, range(len(seen)), heights, **layers))


@pytest.mark.parametrize("case", cases(4, peak=1), ids=str)
def test_any_sequence_of_play(case):
    random, hexmap, rules = rich_case(*case)
    names = ["level", "crest", "obstacle", "hindrance", *FLAGS]
    names += ["walls"] * (rules.sightline == "centre") + ["smoke"] * bool(rules.hindrance_limit)
    los = hexlos.build(hexmap, rules=rules, matrix=case[0] != 2)
    game = hexlos.live(hexmap, rules) if case[0] == 3 else los.live()
    model, marks = Model(hexmap, {}), []
    left_behind = [(los, model)]
    for _ in range(25):
        move = random.choice(["change"] * 7 + ["mark", "mark", "undo", "undo", "copy", "pickle"])
        if move == "mark":
            marks.append((game.mark() if random.integers(2) else call(game, MARK), model))
        elif move == "undo" and marks:
            del marks[random.integers(len(marks)) + 1 :]
            mark, model = marks[-1]
            game.undo(mark) if random.integers(2) else call(game, UNDO, mark)
        elif move == "copy":
            left_behind += [(game, model), (game.overlay(), model)]
            game = game.copy()
        elif move == "pickle":
            game, marks = pickle.loads(pickle.dumps(game)), []
        else:
            model = change(random, game, model, names)
        a, heights = some_hexes(random, hexmap)[0], random.choice(rules.heights, 2).tolist()
        expected = naive.sees(model.map, rules, a, range(hexmap.grid.size), heights, **model.layers)
        assert_same(game.viewshed(a, heights=heights), expected)

    for heights in ((0, rules.heights[-1]), any_heights(random, hexmap, rules)):
        assert_queries_equal_twin(random, game, model.map, rules, heights, **model.layers)
    assert hexlos.build(game.map, rules=rules).fingerprint == (
        hexlos.build(model.map, rules=rules).fingerprint
    )
    for view, as_left in [*left_behind[:3], (game, model)]:
        assert_numba_equals_twin(random, view, as_left.map, rules, **as_left.layers)


@pytest.fixture
def game():
    """Id 6 is a hole, and id 3 is near the highest level."""
    level, present = [[0, 0, 0, 15_990, 0, 0, 0]], [[1] * 6 + [0]]
    hexmap = HexMap.from_arrays(level, present=present, layout="odd-r")
    return hexlos.build(hexmap, rules=Rules(hindrance_limit=3)).live()


def state(game):
    return game._state.differences().tolist()


@pytest.mark.parametrize(
    ("error", "attempt"),
    [
        (UnknownHex, lambda game: game.set([1, 6], obstacle=1)),
        (UnknownHex, lambda game: game.set([1, -1], obstacle=1)),
        (UnknownHex, lambda game: game.set_wall(5, 6, 1)),
        (QueryError, lambda game: game.set(1, level=2, obstacle=-1)),
        (QueryError, lambda game: game.set(1, level=0.5)),
        (QueryError, lambda game: game.set([1, 2], level=[1, 2, 3])),
        (QueryError, lambda game: game.set([1, 3], crest=True, obstacle=11)),
        (QueryError, lambda game: game.set(1, hindrance=256)),
        (QueryError, lambda game: game.set(1, opaque=2)),
        (QueryError, lambda game: game.set(1, obstacle=1, smoke=2)),
        (QueryError, lambda game: game.set(3, smoke=(11, 1))),
        (QueryError, lambda game: game.set_wall(0, 2, 1)),
        (QueryError, lambda game: game.set_wall(0, 1, -1)),
        (QueryError, lambda game: game.set_wall(2, 3, 11)),
        (QueryError, lambda game: game.set_wall(3, 4, 11)),
        (QueryError, lambda game: game.undo(0)),
        (QueryError, lambda game: game.undo("start")),
        (UnknownHex, lambda game: call(game, LEVEL, 6, 1)),
        (UnknownHex, lambda game: call(game, OPAQUE, -1, 1)),
        (QueryError, lambda game: call(game, LEVEL, 1, -16_001)),
        (QueryError, lambda game: call(game, OBSTACLE, 3, 11)),
        (QueryError, lambda game: call(game, OBSTACLE, 1, 1 << 16)),
        (QueryError, lambda game: call(game, SMOKE, 1, 2, 256)),
        (QueryError, lambda game: call(game, SMOKE, 3, 11, 1)),
        (QueryError, lambda game: call(game, VIEWSHED, 0)),
        (QueryError, lambda game: call(game, UNDO, -1)),
        (QueryError, lambda game: call(game.overlay(), LEVEL, 1, 1)),
        (QueryError, lambda game: game.overlay().set(1, level=1)),
        (QueryError, lambda game: game.overlay().mark()),
        (QueryError, lambda game: call(hexlos.build(game.map), MARK)),
    ],
)
def test_a_bad_call_raises_and_changes_nothing(game, error, attempt):
    start = game.mark()
    game.set(1, smoke=(2, 1))
    before = state(game)
    with pytest.raises(error):
        attempt(game)
    assert (state(game), game.hindrance(0, 2)) == (before, 1)
    game.undo(start)
    assert (state(game), game.hindrance(0, 2)) == ([], 0)


def test_a_mark_that_was_taken_back_is_refused_even_with_another_in_its_place(game):
    start = game.mark()
    game.set(1, obstacle=1)
    stale = game.mark()
    game.undo(start)
    game.set(1, obstacle=2)
    game.mark()
    game.set(1, obstacle=3)
    for undo in (game.undo, lambda mark: call(game, UNDO, mark)):
        with pytest.raises(QueryError, match="has been undone"):
            undo(stale)
    assert game.map.obstacle[1] == 3


def test_a_mark_that_is_too_old_is_refused(game):
    start = game.mark()
    game.set(np.ones(1 << 18, int), obstacle=np.arange(1 << 18) % 2 + 1)
    with pytest.raises(QueryError, match="too old"):
        game.undo(start)
    assert game.map.obstacle[1] == 2


def test_a_change_to_every_hex_of_a_large_map_can_be_undone():
    game = hexlos.live(HexMap.from_arrays(np.zeros((330, 330), int)))
    start = game.mark()
    game.set(game.map.present, level=1, obstacle=1, opaque=True)
    game.undo(start)
    assert state(game) == []


def test_a_line_from_a_hex_to_itself_meets_no_wall(game):
    game.set_wall(0, 1, 2)
    assert (len(game.explain(0, 0).walls), len(game.explain(0, 1).walls)) == (0, 1)


def test_a_large_set_that_is_refused_leaves_the_marks(game):
    start = game.mark()
    game.set(1, obstacle=1)
    hexes = np.append(np.ones(1 << 18, int), 3)
    with pytest.raises(QueryError, match=r"03\.00 above the limit"):
        game.set(hexes, obstacle=np.arange(len(hexes)) % 2 + 11)
    assert game.map.obstacle[1] == 1
    game.undo(start)
    assert state(game) == []


def test_one_change_may_make_room_for_another_in_the_same_set(game):
    game.set(1, obstacle=15_000)
    game.set(1, level=15_000, obstacle=0)
    assert game.map.top[1] == 15_000


def test_a_count_under_prange_passes_over_holes_and_bad_ids(sample_maps):
    hexmap = hexlos.load(sample_maps / "ridge.csv")
    los = hexlos.build(hexmap.replace(present=np.arange(2240) % 7 != 0))
    assert count_in_parallel(los.compiled, 877, np.arange(-5, 2300)) == los.viewshed(877).sum()


@pytest.mark.parametrize("line", [(0, 6), (6, 6), (-1, 0), (0, 7), (0, 2, -1), (3, 0, 11)], ids=str)
def test_what_is_not_on_the_map_sees_nothing(game, line):
    assert (call(game, SEES, *line), call(game, HINDRANCE, *line)) == (0, -1)


def test_a_hole_has_a_distance_but_no_viewshed(game):
    assert [call(game, DISTANCE, 0, b) for b in (6, 7, -1)] == [6, 2**31 - 1, 2**31 - 1]
    seen = np.ones(7, bool)
    call(game, VIEWSHED, 6, out=seen)
    assert not seen.any()


@pytest.mark.filterwarnings("ignore:Cannot cache")
def test_a_cached_function_never_answers_from_an_old_global(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "cached_bot.py").write_text(
        "import numba, hexlos, hexlos.jit\n"
        "COMPILED = hexlos.open('map.h5').compiled\n"
        "@numba.njit(cache=True)\n"
        "def sees(a, b): return hexlos.jit.sees(COMPILED, a, b)\n"
    )
    for middle, expected in (0, True), (5, False):
        hexlos.build(HexMap.from_arrays([[0, middle, 0]], layout="odd-r"), "map.h5").close()
        monkeypatch.delitem(sys.modules, "cached_bot", raising=False)
        assert importlib.import_module("cached_bot").sees(0, 2) == expected


def test_sight_reports_bad_input_under_prange(game):
    good, bad_ids = [[0, 2, 0, 0], [0, 5, 0, 0]], [[0, 6, 0, 0], [-1, 0, 0, 0], [0, 7, 0, 0]]
    lines = np.array([*good, *bad_ids, [0, 2, -1, 0], [3, 0, 11, 0]])
    assert in_parallel(game.compiled, lines).tolist() == [1, 0, -1, -1, -1, -1, -1]


def test_compiled_can_be_returned_and_pickled(game):
    returned = numba.njit(lambda compiled: compiled)(game.compiled)
    game.set(1, opaque=True)
    for compiled in (returned, pickle.loads(pickle.dumps(returned))):
        assert in_parallel(compiled, np.array([[0, 2, 0, 0], [0, 1, 0, 0]])).tolist() == [0, 1]


def test_the_functions_take_keywords_in_numba_and_in_python(game):
    game.set(1, obstacle=2)

    def over(compiled):
        return jit.sees(compiled, 0, 2), jit.sees(compiled, 0, 2, to_height=9)

    assert numba.njit(over)(game.compiled) == (False, True)
    assert jit.distance(game.compiled, a=0, b=2) == 2


def test_compiled_code_does_not_read_a_file_that_was_overwritten(tmp_path, monkeypatch):
    monkeypatch.setattr("hexlos.store.reader.MOST_BYTES_READ_WHOLE", 0)
    levels = np.random.default_rng(0).integers(0, 3, (30, 30))
    for name, level in ("ours", levels), ("theirs", levels.T):
        hexlos.build(HexMap.from_arrays(level), tmp_path / name).close()
    los, ids = hexlos.open(tmp_path / "ours"), np.arange(900)
    compiled, game, expected = los.compiled, los.live(), los.exposure() + 1
    with (tmp_path / "ours").open("r+b") as file:
        file.write((tmp_path / "theirs").read_bytes())
    assert [count_in_parallel(compiled, a, ids) for a in range(50)] == expected[:50].tolist()
    for view in los, game:
        with pytest.raises(hexlos.FileError, match="overwritten"):
            view.viewshed(0)


def test_compiled_may_be_a_global_unless_it_can_change(game):
    def frozen_in(view):
        compiled = view.compiled
        return numba.njit(lambda a, b: jit.sees(compiled, a, b))

    sees = frozen_in(hexlos.build(game.map).overlay(opaque=[1]))
    assert (sees(0, 1), sees(0, 2), sees(2, 4)) == (True, False, False)
    with pytest.raises(QueryError, match="as an argument"):
        frozen_in(game)(0, 2)
