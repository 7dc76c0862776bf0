"""Several printed sheets, joined into one map."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from hexlos.checks import shown
from hexlos.errors import MapError
from hexlos.grid import NOWHERE, Grid, Ints, from_axial, to_axial
from hexlos.grid.labels import label_key
from hexlos.sources import values
from hexlos.sources.hexlist import HexList, assemble
from hexlos.sources.options import MapOptions
from hexlos.sources.remarks import ListedWall
from hexlos.sources.walls import walls_of, with_listed_walls
from hexlos.terrain import HexMap
from hexlos.terrain.edits import with_default_terrain, with_rules
from hexlos.terrain.fields import VALUE_FIELDS


@dataclass(frozen=True)
class Sheet:
    """The hex with the id `pin` lies at `col` and `row` of the joined map."""

    name: str
    hexmap: HexMap
    pin: int
    col: int
    row: int

    @classmethod
    def placed(cls, name: str, hexmap: HexMap, settings: Mapping[str, object]) -> "Sheet":
        """A sheet that is not pinned keeps its own numbers."""
        given = {"hex", "col", "row"} & set(settings)
        if not given:
            return cls(name, hexmap, 0, *hexmap.grid.numbers(0))
        if len(given) < 3:
            raise MapError(f'place the sheet with all three: hex = "{name}01.01", col and row')
        label = values.text(settings["hex"], "hex")
        spellings = (label, label.upper().removeprefix(name), name + label)
        pin = next((i for i in map(hexmap.labels.find, spellings) if i != NOWHERE), None)
        if pin is None:
            raise MapError(f"the sheet has no hex {shown(label)}")
        col, row = (values.number(settings[k], k) for k in ("col", "row"))
        return cls(name, hexmap, pin, col, row)

    @property
    def ids(self) -> Ints:
        return np.flatnonzero(self.hexmap.present)

    def numbers(self, joined: Grid) -> tuple[Ints, Ints]:
        """Its hexes' columns and rows on the joined map. An axial shift keeps its shape."""
        down = 1 if joined.rows_from == "top" else -1
        own = self.hexmap.grid
        (q, r), (pin_q, pin_r) = own.axial(self.ids), own.axial(self.pin)
        to_q, to_r = to_axial(joined.layout, self.col, self.row * down)
        col, row = from_axial(joined.layout, q - pin_q + to_q, r - pin_r + to_r)
        return col, row * down

    def label(self, hex_id: int) -> str:
        label = self.hexmap.labels.label(hex_id)
        rest = label[len(self.name) :].strip()
        if label.upper().startswith(self.name) and len(rest) > 2 and not rest[0].isalpha():
            return label  # A12.34 and A1234 are on sheet A already; A7 is in column A
        # Without the dash, column B of sheet A would be column AB.
        return self.name + "-" * label[0].isalpha() + label


def join_sheets(
    sheets: list[Sheet],
    options: MapOptions,
    walls: Mapping[str, list[ListedWall]],
    settled: Mapping[str, set[str]],
) -> HexMap:
    """A hex that two sheets share answers to both labels, and must be the same on both.

    `settled` gives, by label, the fields that may differ, since an edit replaces them.
    """
    first = sheets[0].hexmap
    joined = Grid(1, 1, options.layout or first.layout, rows_from=first.grid.rows_from)
    scale = {name: getattr(first, name) for name in ("hex_size", "level_height", "contours")}
    for sheet in sheets:
        other = sheet.hexmap
        if other.curved:
            raise MapError(f"sheet {sheet.name} is curved about its own middle, so it cannot join")
        if any(getattr(other, name) != value for name, value in scale.items()):
            raise MapError(f"sheet {sheet.name} has another scale; set one for all under [map]")
        if other.grid.flat_topped != joined.flat_topped:
            raise MapError(f"the hexes of sheet {sheet.name} point another way; check the layouts")
    rules = [sheet.hexmap.rules for sheet in sheets if sheet.hexmap.rules]
    if any(each != rules[0] for each in rules):
        raise MapError("the sheets' files name different rules; make them agree")
    # Sheets are compared without their rules' terrain, which the joined map takes as a whole.
    sheets = [replace(s, hexmap=with_default_terrain(s.hexmap, None)) for s in sheets]
    texts: list[str] = []
    traits: dict[tuple[str, str], int] = {}
    codes = []
    for sheet in sheets:
        assert sheet.hexmap.terrain is not None
        codes.append(len(texts) + sheet.hexmap.terrain.codes[sheet.ids].astype(int))
        texts += sheet.hexmap.terrain.kinds
        traits |= values.traits_of(sheet.hexmap.terrain)
    col, row = np.hstack([sheet.numbers(joined) for sheet in sheets])
    fields = {
        field.name: np.concatenate([getattr(s.hexmap, field.name)[s.ids] for s in sheets])
        for field in VALUE_FIELDS
    }
    labels = [sheet.label(hex_id) for sheet in sheets for hex_id in sheet.ids.tolist()]
    keys = {label_key(label): names for label, names in settled.items()}
    for entry, label in enumerate(labels if keys else ()):
        for name in keys.get(label_key(label), set()) & fields.keys():
            fields[name][(col == col[entry]) & (row == row[entry])] = fields[name][entry]
    hexes = HexList(col, row, fields.pop("level"), texts, np.concatenate(codes), fields, labels)
    shared = MapOptions(layout=joined.layout, rows_from=joined.rows_from, terrain=traits, **scale)
    whole = assemble(hexes, shared)
    assert whole.terrain is not None
    terrain = replace(whole.terrain, overridden={})  # every value was handed over as an override
    zones: dict[str, Ints] = {}
    moved: list[ListedWall] = []
    for sheet in sheets:
        assert sheet.hexmap.terrain is not None
        new_ids = np.full(sheet.hexmap.grid.size, NOWHERE)
        new_ids[sheet.ids] = whole.grid.id_at(*sheet.numbers(joined))
        for name, ids in sheet.hexmap.terrain.overridden.items():
            terrain = terrain.overriding(name, new_ids[ids])
        for name, ids in sheet.hexmap.zones.items():
            zones[name] = np.append(new_ids[ids], zones.get(name, ids[:0]))
        own = walls.get(sheet.name) or walls_of(sheet.hexmap, f"sheet {sheet.name}")
        moved += (wall._replace(hex_id=new_ids.item(wall.hex_id)) for wall in own)
    whole = with_rules(replace(whole, terrain=terrain, zones=zones), next(iter(rules), None))
    return with_listed_walls(whole, moved)
