"""Seeded random maps and rules, with every awkward feature in the mix."""

import dataclasses

import numpy as np

from hexlos import HexMap, Rules
from hexlos.grid import LAYOUTS, Grid, Labels
from hexlos.rules import RULE_SETS
from hexlos.terrain import NO_GROUND, FineGround

PEAK_SETS = ["slope", "lob", "exact", "own slopes"]
"""The kinds of rule that peak-to-peak lines can have."""
KINDS = [*RULE_SETS, "own slopes", "own tests"]


def cases(centre, peak=0):
    """Arguments for `random_case` and `rich_case`: so many seeds of each kind of rule."""
    return [
        *((seed, name, "centre") for seed in range(centre) for name in KINDS),
        *((seed, name, "peak") for seed in range(peak) for name in PEAK_SETS),
    ]


def random_levels(random, shape):
    rows, cols = np.indices(shape)
    hills = sum(
        np.sin(rows * random.normal(0, 0.3) + cols * random.normal(0, 0.3) + random.uniform(0, 7))
        for _ in range(3)
    )
    bowl = np.hypot(rows - shape[0] / 2, cols - shape[1] / 2) ** 2 / max(shape)
    kinds = (
        lambda: random.random(shape) < 0.03,  # nearly flat
        lambda: hills * random.choice([0.6, 2, 10]),
        lambda: hills * 400 + random.integers(0, 60, shape),  # steep, with wide keys
        lambda: bowl * random.choice([0.5, 4]) + (random.random(shape) < 0.05),
        lambda: random.integers(0, random.choice([2, 4, 30]), shape),
        lambda: rows * random.normal() + cols * random.normal(),
    )
    return np.floor(kinds[random.integers(len(kinds))]() + random.choice([0, -7, 300, -9000]))


def random_map(random, shape=None):
    if shape is None:
        strip = (int(random.integers(1, 3)), int(random.integers(65, 150)))
        shape = [strip, strip[::-1], *random.integers(1, 23, (6, 2)).tolist()][random.integers(8)]
    first = random.integers(-3, 4, 2).tolist()
    grid = Grid(*shape, str(random.choice(LAYOUTS)), *first, str(random.choice(["top", "bottom"])))
    present = random.random(shape) >= random.choice([0, 0, 0.05, 0.4])
    present.flat[random.integers(present.size)] = True
    scales = [("330ft", "20ft")] * 3 + [("30m", "6m"), ("100m", "1m"), ("1km", "1m"), ("2m", "50m")]
    hex_size, level_height = scales[random.integers(len(scales))]
    return HexMap(
        Labels(grid),
        random_levels(random, shape),
        random.integers(1, 4, shape) * (random.random(shape) < random.choice([0, 0.03, 0.2])),
        random.random(shape) < random.choice([0, 0.05]),
        present,
        hex_size=hex_size,
        level_height=level_height,
    )


def random_slopes(random):
    """A table that never falls with the rise nor grows with the run. Some have many values."""
    shape = random.integers(1, random.choice([4, 12, 30]), 2)
    steps = random.integers(0, random.choice([2, 3, 500]), shape) * (random.random(shape) < 0.5)
    return steps.cumsum(axis=0)[:, ::-1].cumsum(axis=1)[:, ::-1].tolist()


def random_number(random, depth=2):
    """An expression without `rise`, using every operation."""
    if depth == 0:
        return str(random.choice(["climb", "run", "range", "run", "1", "2", "-3", "5"]))
    a, b, c = (random_number(random, random.integers(depth)) for _ in range(3))
    by, sign = random.integers(1, 6), random.choice(["<", "<=", "==", "!=", ">", ">="])
    forms = [
        *(f"({a} + {b})", f"({a} - {b})", f"({a} * {b})", f"({a} // {by})", f"({a} % {by})"),
        *(f"min({a}, {b})", f"max({a}, {b}, {c})", f"line({a})", f"grid({a}, {b})", f"(-{a})"),
        f"({a} if not {b} {sign} {c} else {c})",
    ]
    return str(random.choice(forms))


def random_test(random):
    """A test under which a taller top never stops blocking."""
    a, b = random_number(random), random_number(random)
    forms = [
        f"rise > {a}",
        f"rise * range >= {a} * run + climb",
        f"run <= shadow(rise, {a})",
        f"{a} < rise > {b}",
        f"rise > climb // 2 and {a} != {b}",
        f"rise >= 3 + climb or (rise >= 1 and run == {a})",
    ]
    return str(random.choice(forms))


def random_rule_set(random, name, sightline):
    if name in RULE_SETS:
        return {"name": name}
    corners = sightline == "centre" and bool(random.random() < 0.3)
    keys = {
        "corners": corners,
        "close_range": 0 if corners else int(random.choice([0, 0, 2, 3, 4])),
    }
    if name == "own slopes":
        return keys | {"slopes": random_slopes(random)}
    return keys | {
        "slopes": [None, None, None, random_slopes(random), "formula", "exact"][random.integers(6)],
        "blocks": {f"test {n}": random_test(random) for n in range(random.integers(1, 3))},
        "tables": {
            "line": random.integers(-2, 9, 5).tolist(),
            "grid": random.integers(-2, 9, (3, 4)).tolist(),
            "shadow": random.integers(0, 3, (4, 3)).cumsum(axis=0).tolist(),
        },
    }


def random_rules(random, name, sightline="centre"):
    """`name` is one of KINDS."""
    return Rules(
        **random_rule_set(random, name, sightline),
        hexside=str(random.choice(["either", "both"])),
        overtop=bool(random.integers(2)),
        max_range=[None, None, None, 1, 3, 9, 17][random.integers(7)],
        eye=int(random.choice([0, 0, 1, 3])),
        sightline=sightline,
    )


def with_fine_ground(random, hexmap, cells_a_hex=2.6):
    """The map over a raster of its own, in which each hex's level is that of one peak cell."""
    x, y = hexmap.grid.centres(np.arange(hexmap.grid.size))
    across, down = (np.arange(v.min() - 0.8, v.max() + 0.8, 1 / cells_a_hex) for v in (x, y))
    owner = hexmap.grid.id_at_point(*np.meshgrid(across, down)).astype(np.int32)
    level = hexmap.level[owner] - random.integers(0, 3, owner.shape).astype(np.int16)
    level[random.random(owner.shape) < 0.03] = NO_GROUND
    cells = [np.flatnonzero(owner == hex_id) for hex_id in range(hexmap.grid.size)]
    peak, middle = (np.array([random.choice(own) for own in cells], np.int32) for _ in range(2))
    level.flat[peak] = hexmap.level
    return dataclasses.replace(hexmap, fine=FineGround(level, owner, peak, middle))


def random_case(seed, name, sightline="centre"):
    random = np.random.default_rng([seed, *name.encode(), *sightline.encode()])
    if sightline == "peak":
        hexmap = with_fine_ground(random, random_map(random, random.integers(1, 12, 2).tolist()))
    else:
        hexmap = random_map(random)
    return random, hexmap, random_rules(random, name, sightline)


def some_hexes(random, hexmap, most=12):
    return random.choice(np.flatnonzero(hexmap.present), random.integers(1, most)).tolist()


def random_walls(random, hexmap, count, heights=(1, 1, 2, 5)):
    hexes = random.choice(np.flatnonzero(hexmap.present), count).tolist()
    return {
        (a, int(random.choice(around))): int(random.choice(heights))
        for a in hexes
        if len(around := hexmap.neighbours(a))
    }


def random_smoke(random, hexmap, rules, most=25):
    hexes = some_hexes(random, hexmap, most) if rules.hindrance_limit else []
    return {i: (int(random.choice([0, 1, 2, 9])), int(random.choice([0, 1, 1, 2]))) for i in hexes}


def rich_case(seed, name, sightline="centre", shape=None):
    """`random_case` with unit heights and, between centres, woods, walls and a hindrance limit.

    Most of the ground is gentle, so that those decide many lines.
    """
    random = np.random.default_rng([seed, *name.encode(), *sightline.encode(), 1])
    shapes = [(3, 40), (40, 2), *random.integers(5, 12 if sightline == "peak" else 16, (8, 2))]
    hexmap = random_map(random, shape or tuple(map(int, shapes[random.integers(10)])))
    size, stored = hexmap.grid.size, random.choice([1, 2, 3, 10, 700], random.integers(3))
    if random.random() < 0.7:
        bumps = random.integers(-2, 3, size) * (random.random(size) < random.choice([0.03, 0.3]))
        hexmap = hexmap.replace(level=bumps + random.choice([0, -5]))
    rules = dataclasses.replace(
        random_rules(random, name, sightline),
        hexside=("either", "both")[seed % 2],
        max_range=[None, None, None, None, 4, 9][random.integers(6)],
        heights=stored.tolist(),
        hindrance_total="max" if seed % 3 == 2 else "sum",
        units_block=[4, 0, "any", 4, 7][seed % 5],
    )
    if sightline == "peak":
        return random, with_fine_ground(random, hexmap), rules
    woods = random.random(size) < random.choice([0.05, 0.3, 0.6])
    hexmap = hexmap.replace(
        obstacle=np.where(woods, random.integers(1, 5, size), hexmap.obstacle),
        hindrance=woods * random.choice([1, 1, 1, 1, 1, 2, 2, 3, 255], size),
        walls=random_walls(random, hexmap, int(size * random.choice([0, 0.1, 0.6]))),
    )
    limit = [None, 1, 3, 3, 6, 300][random.integers(6)]
    return random, hexmap, dataclasses.replace(rules, hindrance_limit=limit)
