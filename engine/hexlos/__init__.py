"""Exact line of sight between every pair of hexes on a map.

hexmap = hexlos.load("ridge.csv")
with hexlos.build(hexmap, "ridge.h5") as los:
    los.sees("12.34", "20.05")
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from hexlos.errors import (
    BuildError,
    FileError,
    HexlosError,
    MapError,
    MapWarning,
    MissingExtra,
    QueryError,
    RulesError,
    StaleFile,
    UnknownHex,
)
from hexlos.version import VERSION

if TYPE_CHECKING:
    from hexlos import jit
    from hexlos import tactics as tactics
    from hexlos.exports import Exported, export
    from hexlos.lookup import Difference, Game, LineOfSight, Overlay, Watch, diff, open, verify
    from hexlos.pictures import Picture, render
    from hexlos.precompute import Changes, Estimate, build, estimate, update
    from hexlos.rules import Rules, Sight
    from hexlos.sources import load
    from hexlos.terrain import HexMap

__version__ = VERSION

__all__ = [
    "BuildError",
    "Changes",
    "Difference",
    "Estimate",
    "Exported",
    "FileError",
    "Game",
    "HexMap",
    "HexlosError",
    "LineOfSight",
    "MapError",
    "MapWarning",
    "MissingExtra",
    "Overlay",
    "Picture",
    "QueryError",
    "Rules",
    "RulesError",
    "Sight",
    "StaleFile",
    "UnknownHex",
    "Watch",
    "build",
    "diff",
    "estimate",
    "export",
    "jit",
    "load",
    "open",
    "render",
    "update",
    "verify",
]

# Loaded on first use, so that a program which only looks answers up never pays for numba.
_LAZY = {
    "exports": ("Exported", "export"),
    "lookup": ("Difference", "Game", "LineOfSight", "Overlay", "Watch", "diff", "open", "verify"),
    "pictures": ("Picture", "render"),
    "precompute": ("Changes", "Estimate", "build", "estimate", "update"),
    "rules": ("Rules", "Sight"),
    "sources": ("load",),
    "terrain": ("HexMap",),
}


def __getattr__(name: str) -> Any:
    if name in ("jit", "tactics"):
        return import_module(f"hexlos.{name}")
    for module, names in _LAZY.items():
        if name in names:
            globals()[name] = value = getattr(import_module(f"hexlos.{module}"), name)
            return value
    raise AttributeError(f"module 'hexlos' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
