"""Checks that a map and rules suit each other, before a build or a game."""

import warnings
from dataclasses import replace
from functools import cache

import numpy as np

from hexlos.checks import LISTED, listed
from hexlos.errors import BuildError, MapError, MapWarning, RulesError
from hexlos.grid import NOWHERE
from hexlos.limits import MAX_HEIGHT
from hexlos.rules import Rules
from hexlos.store.contents import Contents
from hexlos.terrain import HexMap
from hexlos.terrain.edits import with_rules
from hexlos.terrain.recipe import Recipe

_default_rules = cache(Rules)


def contents_for(hexmap: HexMap, rules: Rules | None = None, has_matrix: bool = True) -> Contents:
    """With the map's own rules, unless others are given. Raises RulesError if they do not suit."""
    require_map(hexmap)
    recipe = hexmap.recipe
    if rules is None:
        rules = hexmap.rules or _default_rules()
    else:
        recipe = replace(recipe or Recipe(), rule_flags={}, fixed_rules=True)
    if not isinstance(rules, Rules):
        raise RulesError(f'rules is {rules!r:.40}; give a Rules, such as hexlos.Rules("lob")')
    if hexmap.curved:
        rules = rules.by_default("exact")
    hexmap = with_rules(hexmap, rules)
    highest = int(hexmap.ground[hexmap.present].max()) + rules.eye + rules.heights[-1]
    if highest > MAX_HEIGHT:
        raise RulesError(
            f"with eye {rules.eye} and a unit height of {rules.heights[-1]}, an end is at "
            f"{highest:,} levels; the limit is {MAX_HEIGHT:,}"
        )
    if rules.sightline == "peak":
        _require_peaks(hexmap, rules)
        if not has_matrix:
            raise BuildError(
                "readers cannot work out peak-to-peak lines, so these need a matrix; "
                "build one, or use lines between centres"
            )
    _warn_of_flat_hindrance(hexmap, rules)
    _warn_of_coarse_curvature(hexmap, rules)
    table = rules.rule_set.table(hexmap.hex_size, hexmap.level_height, hexmap.grid.diameter)
    return Contents(hexmap, rules, table, recipe)


def require_map(hexmap: object) -> None:
    if not isinstance(hexmap, HexMap):
        raise MapError(f"expected a HexMap, not {type(hexmap).__name__}; hexlos.load makes one")


def _require_peaks(hexmap: HexMap, rules: Rules) -> None:
    if hexmap.fine is None:
        raise RulesError(f"this map cannot have peak-to-peak lines: {hexmap.why_no_fine}")
    bare = np.flatnonzero(hexmap.present & (hexmap.fine.peak == NOWHERE))
    if len(bare):
        raise RulesError(
            f"this map cannot have peak-to-peak lines: hex {hexmap.label(bare[0])} has no raster "
            "cell under it"
        )
    for_centres = {
        f"the tests of {rules.name}": rules.rule_set.tests,
        "corners": rules.rule_set.corners,
        "a hindrance limit": rules.hindrance_limit,
        "walls": hexmap.walls,
    }
    for part, used in for_centres.items():
        if used:
            raise RulesError(
                f"peak-to-peak lines cannot have {part}, whose rule is for the hexes and "
                "sides between two centres; use lines between centres"
            )


def _warn_of_flat_hindrance(hexmap: HexMap, rules: Rules) -> None:
    flat = (
        np.flatnonzero((hexmap.hindrance > 0) & (hexmap.obstacle == 0))
        if rules.hindrance_limit
        else ()
    )
    if len(flat):
        labels = listed([hexmap.label(hex_id) for hex_id in flat[:LISTED]], len(flat))
        message = f"hindrance with no height adds to hardly any line: give an obstacle to {labels}"
        warnings.warn(message, MapWarning, stacklevel=5)


def _warn_of_coarse_curvature(hexmap: HexMap, rules: Rules) -> None:
    if hexmap.curved and rules.rule_set.slopes != "exact":
        message = (
            f"the rule set {rules.name} is too coarse for the Earth's curvature, and misplaces "
            "the horizon; use the rule set exact"
        )
        warnings.warn(message, MapWarning, stacklevel=5)
