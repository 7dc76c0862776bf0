"""Units and tables for the tests."""

import math
from dataclasses import replace
from pathlib import Path

import numpy as np
import shapely

from hexlos.tactics import Area, Table, Unit, Wheel

EXAMPLES = Path(__file__).resolve().parents[2] / "examples" / "tactics"


def blue(name="Blue", at=(0, 0), **keys):
    """By default 10 cm wide and 8 deep, facing up the page."""
    return Unit(name, at=at, **{"side": "blue", "models": 20, "files": 5, "move": 10, **keys})


def red(name="Red", at=(0, -10), **keys):
    return blue(name, at, **{"side": "red", "facing": 180, **keys})


def box(left, top, right, bottom, kind="impassable", name="the rocks"):
    return Area(name, kind, [(left, top), (right, top), (right, bottom), (left, bottom)])


def rules_of(verdict):
    return [violation.rule for violation in verdict.violations]


def random_table(seed):
    """Blue, Red somewhere ahead, and up to two bystanders and three patches of ground."""
    rng = np.random.default_rng(seed)

    def unit(make, name, at, facing):
        files = int(rng.integers(2, 7))
        models = files * int(rng.integers(1, 4)) + int(rng.integers(files))
        return make(name, at, facing=facing, files=files, models=models, move=14)

    def patch(kind):
        angles = np.radians(np.arange(5) * 72 + rng.uniform(0, 60, 5))
        spokes = np.column_stack([np.cos(angles), np.sin(angles)]) * rng.uniform(1, 5, (5, 1))
        return Area(kind, kind, spokes + rng.uniform((-16, -16), (16, 4)))

    target = unit(red, "Red", rng.uniform((-16, -26), (16, -16)), rng.uniform(0, 360))
    units, areas = [unit(blue, "Blue", (0, 0), 0), target], []
    solid = [shapely.Polygon(u.corners) for u in units]
    for name in ("Friend", "Ally"):
        other = unit(blue, name, rng.uniform((-20, -20), (20, 6)), rng.uniform(0, 360))
        if not shapely.intersects(shapely.Polygon(other.corners), solid).any():
            units.append(other)
            solid.append(shapely.Polygon(other.corners))
    for area in map(patch, ("hindering", "obstacle", "impassable")):
        in_a_unit = shapely.intersects(shapely.Polygon(area.outline), solid).any()
        areas += [] if area.kind == "impassable" and in_a_unit else [area]
    return Table(units, areas)


def relocated(table, degrees, offset):
    """The whole table rotated clockwise and then shifted, and the function that does it."""
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))

    def carry(points):
        return np.array(points) @ np.array([[cos, sin], [-sin, cos]]) + offset

    units = [replace(u, at=carry(u.at), facing=(u.facing + degrees) % 360) for u in table.units]
    return Table(units, [replace(a, outline=carry(a.outline)) for a in table.areas]), carry


def footprints(start, steps, count=40):
    """The unit at many moments of its steps, as Shapely polygons."""
    units = []
    for before, step in zip([start, *(s.after for s in steps)], steps, strict=False):
        for share in np.linspace(0, 1, count):
            if isinstance(step.order, Wheel):
                units.append(before.wheeled(step.order.sign * step.order.degrees * share))
            elif step.order.order == "advance":
                units.append(before.advanced(step.order.distance * share))
        units.append(step.after)
    return shapely.polygons([unit.corners for unit in units or [start]])


def worst_overlap(table, start, steps):
    """The most area shared with anything solid, found without the product's own geometry."""
    solid = [shapely.Polygon(unit.corners) for unit in table.units if unit.name != start.name]
    solid += [shapely.Polygon(area.outline) for area in table.areas if area.kind == "impassable"]
    return shapely.area(footprints(start, steps) & shapely.union_all(solid)).max()
