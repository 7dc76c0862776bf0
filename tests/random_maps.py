"""Seeded random maps and rules, with every awkward feature in the mix."""

import dataclasses

import numpy as np

from hexlos import HexMap, Rules
from hexlos.grid import LAYOUTS, Grid, Labels
from hexlos.terrain import NO_GROUND, FineGround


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


def random_rules(random, name, sightline="centre"):
    return Rules(
        name,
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
