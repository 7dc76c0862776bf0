"""Situation files: the TOML that each command reads."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

from hexlos import lookup, sources
from hexlos.errors import HexlosError
from hexlos.tactics.battlefield import Battlefield
from hexlos.tactics.combat import Comparison, Melee, compare, melee
from hexlos.tactics.dice import Seed
from hexlos.tactics.fight import Fight
from hexlos.tactics.files import FilePath, beside, naming, read_toml
from hexlos.tactics.manoeuvre import Move, move
from hexlos.tactics.orders import Orders
from hexlos.tactics.phase import charge_phase
from hexlos.tactics.phase_values import Decisions, Declaration, Phase
from hexlos.tactics.records import Record, TacticsError, checked, item_key, refuse, require_known
from hexlos.tactics.system import System, is_system_file, load_system
from hexlos.tactics.table import Table

MAX_HEXES_TO_BUILD = 40_000
"""A larger map must be built once, rather than each time that its situation is read."""


@dataclass(frozen=True)
class MoveSituation(Record):
    """The arguments of `move`."""

    table: Table
    unit: str
    orders: Orders
    march: bool = False

    def resolve(self) -> Move:
        return move(self.table, self.unit, self.orders, march=self.march)


@dataclass(frozen=True)
class ChargeSituation(Record):
    """The arguments of `charge_phase`."""

    table: Table
    charges: tuple[Declaration, ...] = ()
    decisions: tuple[Decisions, ...] = ()
    side: str | None = None
    seed: Seed = 0

    def resolve(self) -> Phase:
        return charge_phase(
            self.table, self.charges, self.decisions, side=self.side, seed=self.seed
        )


@dataclass(frozen=True)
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
    """Read a situation for `move`."""
    with naming(path):
        return MoveSituation.from_keys(_with_table(path, MoveSituation))


def load_charge(path: FilePath) -> ChargeSituation:
    """Read a situation for `charge_phase`."""
    with naming(path):
        return ChargeSituation.from_keys(_with_table(path, ChargeSituation))


def load_melee(path: FilePath) -> MeleeSituation:
    """Read a situation for `melee`."""
    with naming(path):
        fight, keys = _split(read_toml(path), Fight, MeleeSituation)
        if "system" in keys:
            system = checked(keys["system"], str, "system")
            own = is_system_file(system)
            keys["system"] = load_system(beside(path, system, "system") if own else system)
        return MeleeSituation.from_keys({**keys, "fight": Fight.from_keys(fight)})


def _split(
    keys: Mapping[str, Any], inner: type[Record], outer: type[Record]
) -> tuple[dict[str, Any], dict[str, Any]]:
    """A file holds the keys of a situation's first field at its top level, among the rest."""
    inner_keys = [field.name for field in fields(inner)]
    require_known(keys, inner_keys + [field.name for field in fields(outer)[1:]])
    return (
        {key: value for key, value in keys.items() if key in inner_keys},
        {key: value for key, value in keys.items() if key not in inner_keys},
    )


def _with_table(path: FilePath, situation: type[Record]) -> dict[str, Any]:
    table, keys = _split(read_toml(path), Table, situation)
    if "battlefield" in table:
        table["battlefield"] = _battlefield(path, table["battlefield"])
    if isinstance(table.get("units"), list):
        table["units"] = [
            _placed(unit, item_key("units", number, unit), table.get("battlefield"))
            for number, unit in enumerate(table["units"], 1)
        ]
    return {**keys, "table": Table.from_keys(table)}


def _placed(unit: object, key: str, battlefield: Battlefield | None) -> object:
    """The unit's keys, with a hex's label turned into a point."""
    if not isinstance(unit, dict) or not isinstance(unit.get("at"), str):
        if battlefield and isinstance(unit, dict) and isinstance(unit.get("at"), int | float):
            raise refuse(f"{key}.at", unit["at"], 'put a label in quotes, as in "12.34"')
        return unit
    if battlefield is None:
        raise refuse(f"{key}.at", unit["at"], "give [x, y], or add a [battlefield] to use labels")
    try:
        return {**unit, "at": battlefield.centre(unit["at"])}
    except HexlosError as error:
        raise TacticsError(f"{key}.at: {error}") from None


def _battlefield(path: FilePath, given: object) -> Battlefield:
    if not isinstance(given, dict) or "map" not in given:
        raise TacticsError("battlefield.map is missing; name a built .h5 file, or a map")
    keys = dict(given)
    source = beside(path, checked(keys.pop("map"), str, "battlefield.map"), "battlefield.map")
    try:
        require_known(keys, ["map", *(field.name for field in fields(Battlefield)[1:])])
        return Battlefield.from_keys({**keys, "los": _line_of_sight(source)})
    except TacticsError as error:
        raise TacticsError(f"battlefield.{error}") from None
    except HexlosError as error:
        raise TacticsError(f"battlefield.map: {error}") from None


def _line_of_sight(source: Path) -> lookup.LineOfSight:
    if source.suffix.lower() in (".h5", ".hdf5"):
        return lookup.open(source)
    hexmap = sources.load(source)
    if hexmap.grid.size > MAX_HEXES_TO_BUILD:
        raise TacticsError(
            f"map has {hexmap.grid.size:,} hexes, too many to build at each run; "
            "use hexlos build, and name the .h5 file"
        )
    from hexlos.precompute import build  # loads Numba, which nothing else here needs

    return build(hexmap)
