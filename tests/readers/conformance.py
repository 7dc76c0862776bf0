"""One set of cases for every reader: requests about random maps and games, and Python's answers."""

import dataclasses
import itertools
import warnings

import numpy as np

import hexlos
from hexlos import Rules
from hexlos.rules.tables import STEEPEST
from tests.random_maps import random_rule_set
from tests.readers.asking import digits, spelled

BUILT_IN = "slope", "lob", "exact", "battletech", "battletech-diagram"
STORED, HEIGHTS = (0, 2), (0, 0, 0, 2, 2, 1, 7)
FIELDS = "level", "crest", "obstacle", "hindrance"
FLAGS = "opaque", "enemy", "friendly"

# Between them these use every instruction, with negative operands and indices off the tables.
TESTS = {
    "blind": "run <= shadow(rise, (range - run) // {k} + 1)",
    "next door": "run == 1 or (range - run == 1 and rise > climb + {k})",
    "above-line": "(rise - 1) * range >= climb * run + {k}",
    "floors": "rise > (climb - 3 * run) // {k} + (run - range) % {k} + 3",
    "either-end": "rise >= (min(run, {k}) if climb != 1 else max(climb, range - run))",
    "listed": "not rise < steps(run - {k}) + climb",
}


def random_options(rng):
    return {
        "hexside": ("either", "both")[rng.integers(2)],
        "max_range": (None, None, 7)[rng.integers(3)],
        "eye": int(rng.random() < 0.3),
        "heights": STORED,
    }


def built_in_rule(name, number, rng):
    options = random_options(rng) | {"hexside": ("either", "both")[number % 2]}
    if not name.startswith("battletech"):
        options |= {"overtop": number < 2, "hindrance_limit": (3, 4, 3, None)[number]}
    return Rules(name, **options)


def random_rule(number, rng):
    names = list(TESTS)
    chosen = dict.fromkeys([names[number % len(names)], *rng.choice(names, rng.integers(2))])
    blocks = {str(name): TESTS[name].format(k=rng.integers(1, 4)) for name in chosen}
    tables = {
        "shadow": np.sort(rng.integers(0, 4, (3, 4)), axis=0).tolist(),
        "steps": rng.integers(0, 4, 5).tolist(),
    }
    # Each test first has a rule with no slopes. The last tables have more slopes than the formula.
    rises, runs, scale = (5, 6, 4) if number < 9 else (30, 20, 997)
    table = np.arange(1, rises + 1)[:, None] * scale // np.arange(1, runs + 1)
    slopes = None if number < len(TESTS) else "exact" if number % 3 == 1 else table.tolist()
    corners = bool(rng.integers(2))
    return Rules(
        "random",
        slopes=slopes,
        **({} if number in (8, 11) else {"blocks": blocks, "tables": tables}),
        corners=corners,
        close_range=0 if corners else int(rng.integers(5)),
        hindrance_total=("sum", "max")[number % 3 == 0],
        hindrance_limit=int(rng.integers(2, 5)),
        units_block=(0, 3, "any")[rng.integers(3)],
        overtop=bool(rng.integers(2)),
        **random_options(rng),
    )


def random_map(number, rng, folder):
    """Low hills with holes, woods, crests and walls, in every layout and numbering."""
    rows, cols = ((9, 11), (12, 7), (3, 26), (10, 10), (17, 4))[number % 5]
    first_col, first_row = rng.integers(-3, 4, 2)
    relief = rng.choice([1, 1, 3, 40])
    lines = ["col,row,level,terrain"]
    for y, x in np.ndindex(rows, cols):
        level = rng.integers(-relief, relief + 1) * (rng.random() < 0.3)
        terrain = rng.choice(["", "woods", "crest", "orchard+crest"], p=[0.8, 0.14, 0.04, 0.02])
        if rng.random() > 0.08 or (y, x) in ((0, 0), (rows - 1, cols - 1)):
            lines.append(f"{first_col + x},{first_row + y},{level},{terrain}")
    (folder / "map.csv").write_text("\n".join(lines))
    layout = ("odd-q", "even-q", "odd-r", "even-r")[number % 4]
    rows_from = ("top", "bottom")[rng.integers(2)]
    hexmap = hexlos.load(folder / "map.csv", layout=layout, rows_from=rows_from)
    soft = rng.integers(0, 3, rows * cols) * (hexmap.obstacle > 0)
    walls = {random_side(hexmap, rng): int(rng.integers(1, 4)) for _ in range(rows * cols // 4)}
    return hexmap.replace(hindrance=soft, walls=walls)


def random_side(hexmap, rng):
    a = int(rng.choice(np.flatnonzero((hexmap.neighbour_table >= 0).any(1) & hexmap.present)))
    return a, int(rng.choice(hexmap.neighbours(a)))


def ranked_slopes(rules):
    """A table's slopes in order, if a file holds their ranks in place of them; or else None."""
    is_table = not isinstance(rules.slopes, str | None)
    return np.union1d(0, rules.slopes) if is_table and np.max(rules.slopes) > STEEPEST else None


def spelled_sight(sight, ids, ranked):
    """The fields of a `Sight`."""

    def slope(value):
        return int(1000 * (value if ranked is None else ranked.searchsorted(value)))

    def wall(w):
        return ids[w.near], ids[w.far], w.run, w.height, w.top, int(w.own), w.blocks or "-"

    def passed(p):
        heights = p.run, p.level, p.top, slope(p.slope)
        return p.id, *heights, p.blocks or "-", ids[p.beside], p.points, int(p.counted)

    verdict = int(sight.clear), sight.reason, ids[sight.blocker], sight.hindrance
    ends = ids[sight.lower], ids[sight.higher], sight.lower_height, sight.higher_height
    head = *verdict, sight.range, *ends, slope(sight.overall_slope), len(sight.holes)
    walls = filter(None, [*sight.walls, sight.wall])
    return "|".join(spelled(*part) for part in [head, *map(passed, sight.line), *map(wall, walls)])


@dataclasses.dataclass
class Script:
    """Plays a game in Python, and keeps each request with its answer."""

    los: object
    rng: np.random.Generator
    unit_heights: tuple = HEIGHTS
    pairs: list = dataclasses.field(default_factory=list)

    def __post_init__(self):
        self.built, self.rules = self.los.map, self.los.rules
        self.hexes = np.flatnonzero(self.built.present).tolist()
        self.ids = {None: -1} | {self.built.label(a): a for a in self.hexes}
        self.state = {"hexes": {}, "walls": {}}
        self.marks, self.ranked = [], ranked_slopes(self.rules)

    def expect(self, answer, *request):
        self.pairs.append((spelled(*request), str(answer)))

    def some(self, count):
        return self.rng.choice(self.hexes, count).tolist()

    def heights(self, count=2):
        return tuple(self.rng.choice(self.unit_heights, count).tolist())

    def fields(self, a):
        built = [int(getattr(self.built, name)[a]) for name in FIELDS]
        return self.state["hexes"].get(a, [*built, 0, 0, 0, 0, 0])

    def ask_about_the_map(self):
        hexmap = self.built
        for a in self.some(15):
            around = hexmap.neighbour_table[a]
            terrain = hexmap.terrain.kinds[hexmap.terrain.codes[a]]
            self.expect(spelled(*around[around >= 0]), "neighbours", a)
            self.expect(spelled(*self.fields(a), terrain), "hex", a)
            side = tuple(sorted(random_side(hexmap, self.rng)))
            self.expect(self.state["walls"].get(side, hexmap.walls.get(side, 0)), "wall", *side)

    def ask_about_sight(self):
        los, rng = self.los, self.rng
        for a in self.some(30):
            heights = self.heights()
            self.expect(digits(los.viewshed(a, heights=heights)), "viewshed_at", a, *heights)
        for a, b in zip(self.some(50), self.some(50), strict=True):
            heights = self.heights()
            sight = los.explain(a, b, heights=heights)
            self.expect(spelled_sight(sight, self.ids, self.ranked), "explain", a, b, *heights)
            self.expect(los.hindrance(a, b, heights=heights), "hindrance", b, a, *heights[::-1])
            self.expect(int(sight.clear), "sees_at", a, b, *heights)
            self.expect(int(los.sees(a, b)), "sees", a, b)
        for a in self.some(6):
            reach, heights = int(rng.choice([-1, 0, 3, 9])), self.heights()
            facing = int(rng.choice([300 * rng.integers(-12, 24), rng.integers(3600)]))
            arc = int(rng.choice([0, 600, 1200, 1800, 3000, 3600, rng.integers(3600)]))
            sector = {"max_range": None if reach < 0 else reach, "facing": facing / 10}
            seen = los.viewshed(a, heights=heights, **sector, arc=arc / 10)
            self.expect(digits(seen), "sector", a, *heights, reach, facing, arc)
        units, (to, *theirs) = self.some(3), self.heights(4)
        seen = los.seen_by(units, heights=(theirs, to))
        self.expect(digits(seen), "seen_by_at", *units, *theirs, to)

    def start_a_game(self):
        self.los = self.los.copy() if self.marks else self.los.live()
        self.expect("ok", "live")
        self.mark()

    def change(self, may_open):
        """Without `may_open`, it only adds smoke and units, so blocked lines stay blocked."""
        rng, [a] = self.rng, self.some(1)
        fields, which = self.fields(a).copy(), rng.integers(0 if may_open else 4, 9)
        if which in (4, 5):
            fields[4:6] = rng.integers(0, 5), rng.integers(3) * bool(self.rules.hindrance_limit)
        else:
            fields[which] = (
                rng.integers(-2, 4) if which == 0 else rng.integers(2 + 2 * (which == 2))
            )
        values = dict(zip(FIELDS + FLAGS, fields[:4] + fields[6:], strict=True))
        self.los.set(a, **values, smoke=tuple(fields[4:6]))
        self.state["hexes"][a] = fields
        self.expect("ok", "set", a, *fields)
        if may_open and rng.random() < 0.4:
            side, levels = random_side(self.built, rng), int(rng.integers(3))
            self.los.set_wall(*side, levels)
            self.state["walls"][tuple(sorted(side))] = levels
            self.expect("ok", "set_wall", *side, levels)

    def mark(self):
        kept = {name: dict(values) for name, values in self.state.items()}
        self.marks.append((self.los.mark(), kept))
        self.expect("ok", "mark")

    def undo(self):
        number = self.rng.integers(len(self.marks))
        mark, kept = self.marks[number]
        try:
            self.los.undo(mark)
        except hexlos.QueryError:
            self.expect("no such mark", "undo", number)
        else:
            self.state = {name: dict(values) for name, values in kept.items()}
            self.expect("ok", "undo", number)

    def play(self):
        self.ask_about_the_map()
        self.ask_about_sight()
        self.start_a_game()
        for turn, changes in enumerate((5, 3, 30, 0)):
            for _ in range(changes):
                self.change(may_open=turn > 0)
                if self.rng.random() < 0.2:
                    self.mark()
            if turn == 1:
                self.start_a_game()
            for _ in range(3 * (turn == 3)):
                self.undo()
                self.change(may_open=True)
                self.mark()
            self.ask_about_the_map()
            self.ask_about_sight()


def extremes(rng):
    """(map, rules, unit heights) at the limits, which the random maps and rules do not reach."""

    def hills(shape, relief, layout, **fields):
        levels = rng.integers(-relief, relief + 1, shape) * (rng.random(shape) < 0.1)
        return hexlos.HexMap.from_arrays(levels, layout=layout, **fields)

    for layout, shape in itertools.product(("odd-q", "even-r"), ((1, 1), (1, 9), (9, 1))):
        yield hills(shape, 3, layout), Rules(overtop=False), HEIGHTS
    steps = np.arange(63)
    widest = (1000 * (1 + steps[:, None] * 64 + steps[::-1])).tolist()
    for rules in (Rules(), Rules("lob"), Rules("exact"), Rules("battletech-diagram")):
        yield hills((7, 8), 15_900, "even-q"), rules, (0, 1, 99)
    yield hills((5, 70), 30, "odd-r"), Rules("widest", slopes=widest), (0, 9, 15_000)
    # Lines are longer than those for which tests are tabulated, and their points pass 16 bits.
    woods = {"obstacle": np.full((2, 400), 9), "hindrance": np.full((2, 400), 255)}
    for name, limit in (("slope", 70_000), ("battletech-diagram", 10**9)):
        yield hills((2, 400), 0, "odd-q", **woods), Rules(name, hindrance_limit=limit), (0, 3, 20)


def make_cases(folder, seed=0):
    """(request, answer) for each rule in turn. Every third file has no matrix."""
    rng, pairs = np.random.default_rng(seed), []
    rules = [built_in_rule(name, number, rng) for name in BUILT_IN for number in range(4)]
    rules += [random_rule(number, rng) for number in range(12)]
    for kind in ("own tests", "own slopes") * 2:
        options = random_rule_set(rng, kind, "centre") | random_options(rng)
        rules.append(Rules(**options | {"hindrance_limit": 3}))
    for number, rule in enumerate(rules):
        path = folder / f"{number}.h5"
        with warnings.catch_warnings(action="ignore", category=hexlos.MapWarning):  # of the holes
            hexmap = random_map(number + seed, rng, folder)
            los = hexlos.build(hexmap, path, rules=rule, matrix=number % 3 > 0)
        with los:
            script = Script(los, rng)
            script.expect(spelled(*hexmap.shape), "open", path)
            script.play()
        pairs += script.pairs
    for number, (hexmap, rule, heights) in enumerate(extremes(rng), len(rules)):
        path = folder / f"{number}.h5"
        with hexlos.build(hexmap, path, rules=rule, matrix=number % 3 == 0) as los:
            script = Script(los, rng, heights)
            script.expect(spelled(*hexmap.shape), "open", path)
            script.ask_about_sight()
        pairs += script.pairs
    return pairs
