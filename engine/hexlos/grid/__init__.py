"""Coordinates, layouts, labels, and the hexes on a line."""

from hexlos.grid.labels import Labels, label_key, plain_label
from hexlos.grid.layout import LAYOUTS, NOWHERE, Grid, Ints, from_axial, hex_distance, to_axial
from hexlos.grid.lines import NEIGHBOURS, line_offsets, line_steps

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
    "line_offsets",
    "line_steps",
    "plain_label",
    "to_axial",
]
