"""How two maps differ, in the ways that matter to sight."""

import dataclasses
import re

import numpy as np

from hexlos.grid import NOWHERE, Ints, plain_label
from hexlos.lengths import format_length
from hexlos.rules import Rules
from hexlos.terrain.fields import FIELDS, HINDRANCE
from hexlos.terrain.hexmap import HexMap
from hexlos.terrain.placement import Placement
from hexlos.terrain.walls import Side

_NUMBER = re.compile(r"-?\d+\.?\d*(?:e[-+]?\d+)?")


def different_frame(old: HexMap, new: HexMap) -> str | None:
    """What keeps the maps from being compared hex by hex, if anything."""
    before, after = _frame(old), _frame(new)
    changed = (name for name in before if before[name] != after[name])
    return next(
        (f"the {name} was {before[name]} and is now {after[name]}" for name in changed), None
    )


def different_hexes(old: HexMap, new: HexMap, rules: Rules) -> Ints:
    """The ids at which two maps with the same frame differ, in what counts under `rules`.

    Fine ground counts if `old` has it.
    """
    differs = np.zeros(old.grid.size, np.bool_)
    for field in FIELDS:
        if field is not HINDRANCE or rules.hindrance_limit:
            differs |= getattr(old, field.name) != getattr(new, field.name)
    for side in different_walls(old, new):
        differs[list(side)] = True
    if old.fine is not None:
        if new.fine is None or not np.array_equal(old.fine.owner, new.fine.owner):
            return np.flatnonzero(old.present | new.present)
        owners = old.fine.owner[old.fine.level != new.fine.level]
        differs[owners[owners != NOWHERE]] = True
        differs |= old.fine.peak != new.fine.peak
    return np.flatnonzero(differs)


def different_walls(old: HexMap, new: HexMap) -> list[Side]:
    """In order, the sides whose wall came, went or changed."""
    return sorted({side for side, _ in old.walls.items() ^ new.walls.items()})


def same_place(old: Placement | None, new: Placement | None) -> bool:
    """Whether hexes lie at the same coordinates, but for last digits that differ between CPUs."""
    if old is None or new is None:
        return old is new

    def parts(placement: Placement) -> tuple[str, list[float]]:
        text = repr(dataclasses.astuple(placement))
        return _NUMBER.sub("", text), [float(number) for number in _NUMBER.findall(text)]

    (old_words, old_numbers), (new_words, new_numbers) = parts(old), parts(new)
    return old_words == new_words and np.allclose(old_numbers, new_numbers, 1e-11, 1e-7)


def _frame(hexmap: HexMap) -> dict[str, str]:
    grid = hexmap.grid
    return {
        "shape": f"{grid.cols} columns by {grid.rows} rows",
        "layout": grid.layout,
        "numbering": f"from {plain_label(grid.first_col, grid.first_row)} at the {grid.rows_from}",
        "hex size": format_length(hexmap.hex_size),
        "level height": format_length(hexmap.level_height),
    }
