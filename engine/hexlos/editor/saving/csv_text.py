"""Changes, written into a CSV map in list form or grid form."""

import math
import re
from collections import defaultdict
from functools import cached_property
from pathlib import Path
from typing import Any

from hexlos.checks import shown
from hexlos.editor.changes import Changes
from hexlos.editor.saving.records import Records
from hexlos.errors import MapError
from hexlos.exports.map_csv import as_text
from hexlos.lengths import FOOT
from hexlos.sources.csv import read_table
from hexlos.sources.csv.grid_form import GridCells, split_cell
from hexlos.sources.csv.header import Header
from hexlos.sources.csv.option_lines import zone_lines, zone_of_line
from hexlos.sources.options import MapOptions
from hexlos.sources.printed import labels_like, letter_style
from hexlos.sources.remarks import Remarks
from hexlos.sources.walls import side_towards, with_wall
from hexlos.terrain.fields import OPTIONAL_FIELDS

Edits = dict[int, dict[str, Any]]
"""As `Changes.hexes`, with "walls": for each side that changes, its name and its levels."""


class CsvText:
    def __init__(self, path: Path, text: str, options: MapOptions) -> None:
        self.text, self._table = text, read_table(path.name, text, options, Remarks())
        self.map = self._table.hexmap

    def with_changes(self, changes: Changes) -> str:
        form, grid = self._table.form, self.map.grid
        edits: Edits = defaultdict(dict, {i: dict(edit) for i, edit in changes.hexes.items()})
        for (a, b), levels in changes.walls.items():  # either hex may have named it
            edits[a].setdefault("walls", []).append((side_towards(grid, a, b), levels))
            edits[b].setdefault("walls", []).append((side_towards(grid, b, a), 0))
        records = Records(self.text, form.separator)
        if isinstance(form, Header):
            self._edit_list(records, form, edits)
        else:
            self._edit_grid(records, form, edits)
        return self._with_zones(str(records), changes)

    def _edit_grid(self, records: Records, form: GridCells, edits: Edits) -> None:
        for hex_id, edit in edits.items():
            if (name := edit.get("terrain")) and split_cell(f"0 {name}") != ("0", name, ""):
                raise MapError(
                    f"in a grid, the terrain {shown(name)} would be read as a height or a wall; "
                    f"paint {self.map.labels.label(hex_id)} with another name"
                )
            col, row = self.map.grid.numbers(hex_id)
            place = form.lines[row], form.margin + col - self.map.first_col
            level, terrain, walls = split_cell(records.get(*place)) or ("", "", "")
            parts = edit.get("level", level), edit.get("terrain", terrain), _walls(walls, edit)
            records.set(*place, "" if "hole" in edit else " ".join(filter(None, map(str, parts))))

    def _edit_list(self, records: Records, header: Header, edits: Edits) -> None:
        hexes, lines_of = self._table.hexes, defaultdict(list)
        assert hexes.lines is not None
        ids = self.map.grid.id_at(hexes.col, hexes.row).tolist()
        for hex_id, line in zip(ids, hexes.lines.tolist(), strict=True):
            lines_of[hex_id].append(line)
        columns, width = dict(header.columns), len(header.titles)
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
                if "hole" in edit:
                    records.remove(line)

    def _cells(self, edit: dict[str, Any], header: Header, walls: str) -> dict[str, str]:
        """By the role of their columns."""
        cells = {key: str(value) for key, value in edit.items()}
        if "terrain" in edit:  # what overrode the old terrain goes with it
            cells |= {field.name: "" for field in OPTIONAL_FIELDS}
            cells["terrain"] = as_text(edit["terrain"])
        if "level" in edit and (unit := header.heights[0]) != "level":
            cells[unit] = self._height(int(cells.pop("level")), FOOT if unit == "ft" else 1)
        return cells | {"walls": _walls(walls, edit)} if "walls" in edit else cells

    def _height(self, level: int, unit: float) -> str:
        """A round number within a level. It is whole if it can be, to need no decimal mark."""
        options = self._table.options
        base = options.base_height if isinstance(options.base_height, float) else 0.0
        low, high = ((base + n * options.metres_a_level) / unit for n in (level, level + 1))
        if (whole := math.ceil(low - 1e-9)) < high - 1e-9:
            return str(whole)
        return f"{(low + high) / 2:.6g}".replace(".", "," if options.decimal == "comma" else ".")

    def _position(self, hex_id: int) -> dict[str, str]:
        grid = self.map.grid
        numbers = (*grid.numbers(hex_id), *grid.axial(hex_id), hex_id)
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
        try:
            like = labels_like(
                typed[0], grid, self._table.options.letters or letter_style(prefixes)
            )
        except MapError:  # they are names, and other columns place the hexes
            return None
        width = min(len(label.rpartition(".")[2]) for label in typed)
        return like or [f"{c}.{r:0{width}d}" for c, r in map(grid.numbers, range(grid.size))]

    def _with_zones(self, text: str, changes: Changes) -> str:
        """They go under the comments at the top. A new hex has no label until the next pass."""
        lines = [line for line in text.split("\n") if zone_of_line(line) not in changes.zones]
        top = next(n for n, line in enumerate(lines) if not line.startswith(("# ", '"#', "sep=")))
        lines[top:top] = [
            f"# {key} = {value}"
            for name, ids in changes.zones.items()
            for key, value in zone_lines(self.map, name, ids[self.map.present[ids]])
        ]
        return "\n".join(lines)


def _walls(cell: str, edit: dict[str, Any]) -> str:
    for side, levels in edit.get("walls", ()):
        cell = with_wall(cell, side, levels)
    return cell
