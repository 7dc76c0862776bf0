"""Situation files: the TOML that each command reads."""

from pathlib import Path
from typing import Any

from hexlos import lookup, sources
from hexlos.files.built import is_hexlos_file
from hexlos.files.text import is_remote
from hexlos.tactics import records
from hexlos.tactics.charges.phase import Decisions, Declaration, Phase, charge_phase
from hexlos.tactics.combat.fight import Fight
from hexlos.tactics.combat.resolution import Comparison, Melee, compare, melee
from hexlos.tactics.combat.system import System, is_system_file, load_system
from hexlos.tactics.dice import Seed
from hexlos.tactics.records import (
    FilePath,
    Items,
    Record,
    TacticsError,
    Text,
    checked,
    prefixed,
    refuse,
)
from hexlos.tactics.tabletop.battlefield import Battlefield
from hexlos.tactics.tabletop.manoeuvre import Move, move
from hexlos.tactics.tabletop.orders import Orders
from hexlos.tactics.tabletop.table import Table

_Keys = dict[str, Any]


class MoveSituation(Record):
    """The arguments of `move`."""

    table: Table
    unit: Text
    orders: Orders
    march: bool = False

    def resolve(self) -> Move:
        return move(self.table, self.unit, self.orders, march=self.march)


class ChargeSituation(Record):
    """The arguments of `charge_phase`."""

    table: Table
    charges: Items[Declaration] = ()
    decisions: Items[Decisions] = ()
    side: Text | None = None
    seed: Seed = 0

    def resolve(self) -> Phase:
        return charge_phase(
            self.table, self.charges, self.decisions, side=self.side, seed=self.seed
        )


class MeleeSituation(Record):
    """The arguments of `melee`."""

    fight: Fight
    system: System
    seed: Seed | None = None

    def resolve(self) -> Melee:
        return melee(self.fight, self.system, seed=self.seed)

    def compare(self) -> Comparison:
        return compare(self.fight, self.system, seed=self.seed)


def load_move(path: FilePath) -> MoveSituation:
    """Read a TOML situation for `move`. A TacticsError names the file and the key at fault."""
    with prefixed(f"{path}: "):
        return MoveSituation(**_with_table(path, MoveSituation))


def load_charge(path: FilePath) -> ChargeSituation:
    """Read a TOML situation for `charge_phase`. It fails as `load_move` does."""
    with prefixed(f"{path}: "):
        return ChargeSituation(**_with_table(path, ChargeSituation))


def load_melee(path: FilePath) -> MeleeSituation:
    """Read a TOML situation for `melee`, and the system it names. It fails as `load_move` does."""
    with prefixed(f"{path}: "):
        fight, keys = _read(path, Fight, MeleeSituation)
        if "system" in keys:
            system = checked(keys["system"], Text, "system")
            own = is_system_file(system)
            keys["system"] = load_system(_beside(path, system, "system") if own else system)
        return MeleeSituation(Fight(**fight), **keys)


def _read(path: FilePath, inner: type[Record], outer: type[Record]) -> tuple[_Keys, _Keys]:
    """A file's top-level keys, split into the table's or the fight's, and the situation's own."""
    inner_names = records.key_names(inner)
    keys = records.read_keys(path, inner_names + records.key_names(outer)[1:])
    return {name: keys.pop(name) for name in inner_names if name in keys}, keys


def _beside(path: FilePath, name: str, key: str) -> Path:
    """The file that a situation names, relative to it. It may be a stranger's, so no network."""
    if is_remote(name):
        raise refuse(key, name, "it must be a file on this computer")
    return Path(path).parent / name.replace("\\", "/")  # as written on Windows


def _with_table(path: FilePath, situation: type[Record]) -> _Keys:
    table, keys = _read(path, Table, situation)
    if "battlefield" in table:
        table["battlefield"] = _battlefield(path, table["battlefield"])
    units = table.get("units")
    for number, unit in enumerate(units if isinstance(units, list) else (), 1):
        if isinstance(unit, dict) and "at" in unit:
            key = records.item_key("units", number, unit)
            unit["at"] = _point(unit["at"], f"{key}.at", table.get("battlefield"))
    return {**keys, "table": Table(**table)}


def _point(at: object, key: str, battlefield: Battlefield | None) -> object:
    """A hex's label as a point on the table. Anything else is left for `Unit` to check."""
    if battlefield and isinstance(at, int | float):
        raise refuse(key, at, 'put a label in quotes, as in "12.34"')
    if not isinstance(at, str):
        return at
    if battlefield is None:
        raise refuse(key, at, "give [x, y], or add a [battlefield] to use labels")
    with prefixed(f"{key}: "):
        return battlefield.centre(at)


def _battlefield(path: FilePath, keys: object) -> Battlefield:
    if not isinstance(keys, dict) or "map" not in keys:
        raise TacticsError("battlefield.map is missing; name a built .h5 file, or a map")
    with prefixed("battlefield."):
        records.require_known(keys, ["map", *records.key_names(Battlefield)[1:]])
        source = _beside(path, checked(keys.pop("map"), Text, "map"), "map")
        with prefixed("map: "):
            is_built = is_hexlos_file(source)
            los = lookup.open(source) if is_built else lookup.live(sources.load(source))
        return Battlefield(los, **keys)
