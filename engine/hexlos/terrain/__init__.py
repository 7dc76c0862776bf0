"""The hex map, and what a map can carry beside its heights."""

from hexlos.terrain.fine import NO_GROUND, FineGround
from hexlos.terrain.hexmap import Hex, Hexes, HexMap
from hexlos.terrain.names import TERRAIN_HEIGHTS, TerrainNames
from hexlos.terrain.placement import Placement

__all__ = [
    "NO_GROUND",
    "TERRAIN_HEIGHTS",
    "FineGround",
    "Hex",
    "HexMap",
    "Hexes",
    "Placement",
    "TerrainNames",
]
