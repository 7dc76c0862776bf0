"""Changes, written into a CSV map in list form or grid form."""

import math
import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np

from hexlos.checks import shown
from hexlos.editor.changes import MapChanges, terrain_texts
from hexlos.editor.saving import csv_options
from hexlos.editor.saving.map_text import MapText, Settings
from hexlos.editor.saving.records import Records
from hexlos.errors import MapError
from hexlos.exports.map_csv import as_text
from hexlos.lengths import FOOT
from hexlos.rules import Rules
from hexlos.sources.csv import read_table
from hexlos.sources.csv.grid_form import GridCells, split_cell
from hexlos.sources.csv.header import ListHeader
from hexlos.sources.csv.option_lines import OptionLines, terrain_key
from hexlos.sources.csv.rule_lines import rule_lines
from hexlos.sources.heights import heights_of
from hexlos.sources.options import OPTIONS, MapOptions
from hexlos.sources.printed import labels_like, letter_style
from hexlos.sources.remarks import Remarks
from hexlos.sources.walls import side_towards, with_wall
from hexlos.terrain import HexMap
from hexlos.terrain.fields import OPTIONAL_FIELDS

Edits = dict[int, dict[str, Any]]
"""As `MapChanges.hexes`, with "walls": for each side that changes, its name and its levels."""


class CsvText(MapText):
    settings_in = staticmethod(csv_options.options_in)
    with_settings = staticmethod(csv_options.with_options)

    def _load(self, like: Self | None) -> Remarks:
        self._table = read_table(str(self.path), self.text, self.reading, remarks := Remarks())
        self.map = self.unedited = self._table.hexmap
        self.zone_items, form = OptionLines(self.text, Remarks()).zones, self._table.form
        self.has_heights = isinstance(form, ListHeader) and form.heights[0] != "level"
        return remarks

    @staticmethod
    def settings_for(options: Mapping[str, Any], folder: Path) -> Settings:
        checked, settings = MapOptions.checked(options), {}
        checked.refuse((name for name in options if not OPTIONS[name].line), "a CSV file")
        for name, value in options.items():
            if name != "terrain":
                settings[name] = " ".join(str(value).lower().split())
        for (name, trait), amount in (checked.terrain or {}).items():
            settings[terrain_key(name, trait)] = str(amount)
        return settings

    def _rule_settings(self, rules: Rules, whole: bool = False) -> Settings:
        stale = (key for key in self.settings_in(self.text) if whole and key.startswith("rules."))
        return dict.fromkeys(stale) | dict(rule_lines(rules))

    def _with_changes(self, changes: MapChanges, wanted: HexMap, again: bool) -> str:
        form, grid = self._table.form, self.map.grid
        if again and self.has_heights and any("level" in edit for edit in changes.hexes.values()):
            raise MapError(
                "its levels count from its lowest hex, so every other level would move. "
                "Give `base_height` a length, in place of lowest"
            )
        edits: Edits = defaultdict(dict, {i: dict(edit) for i, edit in changes.hexes.items()})
        typed = terrain_texts(wanted)
        for hex_id, edit in edits.items():
            if "crest" in edit:  # it is typed among the terrain, and the other fields stay
                edit |= {"crest": "", "terrain": typed[hex_id]}
            elif "terrain" in edit:  # what overrode the old terrain goes with it
                edit |= {field.name: "" for field in OPTIONAL_FIELDS}
        for (a, b), levels in changes.walls.items():  # either hex may have named it
            edits[a].setdefault("walls", []).append((side_towards(grid, a, b), levels))
            edits[b].setdefault("walls", []).append((side_towards(grid, b, a), 0))
        records = Records(self.text, form.separator)
        if isinstance(form, ListHeader):
            self._edit_list(records, form, edits)
        else:
            self._edit_grid(records, form, edits)
        # A new hex has no label until the next pass, and one that goes must leave its zones now.
        labelled = replace(self.map, present=self.map.present & wanted.present, zones=wanted.zones)
        text = csv_options.with_zones(str(records), changes.zones, labelled)
        if self._table.stagger or _empty_lines(wanted) <= _empty_lines(self.map):
            return text
        edge_rows = {(1, 0), (1, grid.rows - 1)}
        if isinstance(form, GridCells) and not form.margin and edge_rows & _empty_lines(wanted):
            raise MapError("a grid with no numbered edges cannot start or end with a row of holes")
        # Nothing else in a list, or in a grid with no numbers, tells of a row or column of holes.
        frame: Settings = {"size": f"{grid.cols}x{grid.rows}"}
        if isinstance(form, ListHeader):
            frame |= {"first_col": str(grid.first_col), "first_row": str(grid.first_row)}
        return self.with_settings(text, frame)

    def _cell_of(self, hex_id: int) -> tuple[int, int]:
        """The column and row that the text gives it."""
        numbers, stagger = self.map.grid.numbers(hex_id), self._table.stagger
        return stagger.cell_of(*numbers) if stagger else numbers

    def _edit_grid(self, records: Records, form: GridCells, edits: Edits) -> None:
        for hex_id, edit in edits.items():
            if (name := edit.get("terrain")) and split_cell(f"0 {name}") != ("0", name, ""):
                raise MapError(
                    f"in a grid, the terrain {shown(name)} would be read as a height or a wall; "
                    "use a name that does not start with a number"
                )
            col, row = self._cell_of(hex_id)
            if row not in form.lines:
                raise MapError(f"it has no cell for {self.map.labels.label(hex_id)}")
            place = form.lines[row], form.margin + col - self.map.first_col
            level, terrain, walls = split_cell(records.get(*place)) or ("", "", "")
            parts = edit.get("level", level), edit.get("terrain", terrain), _walls(walls, edit)
            records.set(*place, "" if "hole" in edit else " ".join(filter(None, map(str, parts))))

    def _edit_list(self, records: Records, header: ListHeader, edits: Edits) -> None:
        hexes, lines_of = self._table.hexes, defaultdict(list)
        assert hexes.lines is not None
        ids = self.map.grid.id_at(hexes.col, hexes.row).tolist()
        for hex_id, line in zip(ids, hexes.lines.tolist(), strict=True):
            lines_of[hex_id].append(line)
        columns, width = self._read_columns(header), len(header.titles)
        notes = [index for index in range(width) if index not in columns.values()]
        if "hex" in columns and self.map.labels.typed and not self._labels:  # they are names
            notes.append(columns["hex"])
        for role in ("terrain", "walls"):
            if role not in columns and any(edit.get(role) for edit in edits.values()):
                columns[role], width = width, width + 1
                for line in (header.line, *hexes.lines.tolist()):
                    records.set(line, columns[role], role * (line == header.line))
        for hex_id, edit in edits.items():
            if not lines_of[hex_id]:
                cells = self._position(hex_id) | self._cells(edit, header, "")
                by_index = {columns[role]: cells[role] for role in cells.keys() & columns}
                records.add([by_index.get(index, "") for index in range(width)])
            for line in lines_of[hex_id]:
                walls = records.get(line, columns["walls"]) if "walls" in columns else ""
                for role, value in self._cells(edit, header, walls).items():
                    if role in columns and value != records.get(line, columns[role]):
                        records.set(line, columns[role], value)
                if "hole" in edit and any(records.get(line, index) for index in notes):
                    records.comment_out(line, "Now a hole, but was:")
                elif "hole" in edit:
                    records.remove(line)

    def _read_columns(self, header: ListHeader) -> dict[str, int]:
        """Without those that the reader passes over, such as words under the title "hindrance"."""
        hexes = self._table.hexes
        unread = {*header.heights[1:], *(f.name for f in OPTIONAL_FIELDS)} - hexes.overrides.keys()
        if hexes.walls is None:
            unread.add("walls")
        return {role: index for role, index in header.columns.items() if role not in unread}

    def _cells(self, edit: dict[str, Any], header: ListHeader, walls: str) -> dict[str, str]:
        """By the role of their columns."""
        cells = {key: str(value) for key, value in edit.items()}
        if "terrain" in edit:
            cells["terrain"] = as_text(edit["terrain"])
        if "level" in edit and (unit := header.heights[0]) != "level":
            cells[unit] = self._height(int(cells.pop("level")), FOOT if unit == "ft" else 1)
        return cells | {"walls": _walls(walls, edit)} if "walls" in edit else cells

    def _height(self, level: int, unit: float) -> str:
        """A round number within a level. It is whole if it can be, to need no decimal mark."""
        options = self._table.options
        low, high = (metres / unit for metres in heights_of(level, options))
        if (whole := math.ceil(low - 1e-9)) < high - 1e-9:
            return str(whole)
        return f"{(low + high) / 2:.6g}".replace(".", "," if options.decimal == "comma" else ".")

    def _position(self, hex_id: int) -> dict[str, str]:
        grid = self.map.grid
        numbers = (*self._cell_of(hex_id), *grid.axial(hex_id), hex_id)
        cells = dict(zip(("col", "row", "q", "r", "id"), map(str, numbers), strict=True))
        label = self._labels[hex_id] if self._labels else self.map.labels.label(hex_id)
        return cells | {"hex": as_text(label)}

    @cached_property
    def _labels(self) -> list[str] | None:
        """For holes too, in the file's style. None where CC.RR will do."""
        grid, typed = self.map.grid, [*filter(None, self.map.labels.typed or ())]
        if not typed:
            return None
        prefixes = {re.sub("[^A-Z]", "", label.upper()) for label in typed}
        letters = self._table.options.letters or letter_style(prefixes)
        try:
            like = labels_like(typed[0], grid, letters)
        except MapError:  # they are names, and other columns place the hexes
            return None
        width = min(len(label.rpartition(".")[2]) for label in typed)
        return like or [f"{c}.{r:0{width}d}" for c, r in map(grid.numbers, range(grid.size))]


def _empty_lines(hexmap: HexMap) -> set[tuple[int, int]]:
    """The columns and rows with no hex, each as an axis and an index."""
    present = hexmap.present.reshape(hexmap.shape)
    return {(axis, i) for axis in (0, 1) for i in np.flatnonzero(~present.any(axis)).tolist()}


def _walls(cell: str, edit: dict[str, Any]) -> str:
    for side, levels in edit.get("walls", ()):
        cell = with_wall(cell, side, levels)
    return cell
