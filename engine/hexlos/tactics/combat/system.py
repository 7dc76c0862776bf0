"""A melee system: one game's odds table and modifiers, as data."""

import os
import re
from dataclasses import KW_ONLY, field
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field

from hexlos.checks import choice
from hexlos.tactics.combat.odds import require_ascending
from hexlos.tactics.records import (
    ByName,
    FilePath,
    Items,
    Real,
    Record,
    TacticsError,
    Text,
    Whole,
    key_names,
    prefixed,
    read_keys,
    refuse,
)

SYSTEMS = ("waterloo-1815", "bitwy-ii-ws", "ostroleka-1831")
"""The names of the systems that ship."""

Method = Literal["best-unit", "proportional"]
Columns = Annotated[Whole, Field(ge=-100, le=100)]
Percent = Annotated[Real, Field(ge=-100, le=1000)]
Strength = Annotated[Real, Field(ge=0.001, le=1_000_000)]


class Modifier(Record):
    """What something is worth: columns by the best-unit method, or a share of a unit's strength."""

    shift: Columns = 0
    percent: Percent = 0


class Morale(Modifier):
    """The worth of each point of morale above the other side's."""

    highest: Annotated[Whole, Field(ge=1, le=100)] = 100


class Armour(Record):
    """When attackers may use their armour. `percent` is the worth of each point of it."""

    least_strength: Strength
    terrain: Items[Text]
    percent: Percent = 0


class System(Record):
    """The keys of a system file. docs/tactics.md describes each."""

    name: Text
    columns: Annotated[tuple[Text, ...], Field(min_length=2, max_length=100)]
    _: KW_ONLY
    method: Method = "best-unit"
    lowest: Text | None = None
    highest: Text | None = None
    lowest_against: ByName[Text] = field(default_factory=dict)
    mixed_corps: bool = True
    morale: Morale | None = None
    formations: ByName[Modifier] = field(default_factory=dict)
    armour: Armour | None = None
    terrain: ByName[Columns] = field(default_factory=dict)
    dice: Annotated[Whole, Field(ge=1, le=10)] = 2
    sides: Annotated[Whole, Field(ge=2, le=100)] = 6
    results: ByName[Items[Text]] = field(default_factory=dict)
    legend: ByName[Text] = field(default_factory=dict)
    examples: Items[Text] = ()

    def __post_init__(self) -> None:
        require_ascending(self.columns)
        lows = {f"lowest_against.{name}": low for name, low in self.lowest_against.items()}
        lows["lowest"] = self.lowest or self.columns[0]
        highest = self.highest or self.columns[-1]
        for key, column in {"highest": highest, **lows}.items():
            if column not in self.columns:
                raise refuse(key, column, f"use one of the columns, {', '.join(self.columns)}")
            if self.columns.index(column) > self.columns.index(highest):
                raise refuse(key, column, f"it must not be above highest, {highest}")
        for name in self.lowest_against:
            if name not in self.formations:
                raise TacticsError(f"lowest_against.{name} is not among the formations; add it")
        for name in self.armour.terrain if self.armour else ():
            choice(name, "armour.terrain", self.terrains, TacticsError)
        self._check_results()

    def _check_results(self) -> None:
        for total, row in self.results.items():
            if not re.fullmatch("0|-?[1-9][0-9]{0,3}", total):
                raise TacticsError(f"results.{total} is not a dice total; use a whole number")
            if len(row) != len(self.columns):
                fix = f"give one outcome for each of the {len(self.columns)} columns"
                raise refuse(f"results.{total}", row, fix)
            for outcome in row:
                if self.legend and outcome not in self.legend:
                    raise refuse(f"results.{total}", outcome, "that is not in the legend; add it")
        for missing in (row for row in self.rows if str(row) not in self.results):
            raise TacticsError(f"results.{missing} is missing; leave no gap between the rows")

    @property
    def rows(self) -> range:
        """The dice totals that the results table has."""
        totals = [int(total) for total in self.results]
        return range(min(totals, default=0), max(totals, default=-1) + 1)

    @property
    def terrains(self) -> dict[str, int]:
        """The shift for each terrain. Every system knows clear ground."""
        return {"clear": 0, **self.terrain}


def system_text(name: str) -> str:
    """The TOML of a shipped system, to copy and change. An unknown name is a TacticsError."""
    return _shipped(name).read_text(encoding="utf-8")


def load_system(system: FilePath) -> System:
    """A shipped system by its name, or your own by the path of its .toml file.

    A TacticsError names an unknown system, or the file and the key at fault.
    """
    path = system if isinstance(system, os.PathLike) or is_system_file(system) else _shipped(system)
    with prefixed(f"{path}: "):
        return System(**read_keys(path, key_names(System)))


def is_system_file(system: object) -> bool:
    return isinstance(system, str) and system.lower().endswith(".toml")


def _shipped(name: str) -> Path:
    if name not in SYSTEMS:
        raise refuse("system", name, f"use {', '.join(SYSTEMS)}, or the path of a .toml file")
    return Path(__file__).parent / "systems" / f"{name}.toml"
