"""Coordinates, layouts, labels, and the hexes on a line."""

from hexlos.grid.labels import Labels, label_key, plain_label
from hexlos.grid.layout import LAYOUTS, NOWHERE, Grid, Ints, from_axial, hex_distance, to_axial
from hexlos.grid.lines import NEIGHBOURS, positions_along

__all__ = [
    "LAYOUTS",
    "NEIGHBOURS",
    "NOWHERE",
    "Grid",
    "Ints",
    "Labels",
    "from_axial",
    "hex_distance",
    "label_key",
    "plain_label",
    "positions_along",
    "to_axial",
]
