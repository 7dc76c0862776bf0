"""What an overlay adds to a map."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from hexlos.checks import whole
from hexlos.errors import QueryError
from hexlos.limits import MAX_HEIGHT, MAX_NUMBER
from hexlos.terrain import Hexes, HexMap


@dataclass(frozen=True)
class Layers:
    """Hexes are checked ids."""

    obstacles: dict[int, int] = field(default_factory=dict)
    opaque: frozenset[int] = frozenset()
    max_range: int | None = None
    enemy: frozenset[int] = frozenset()
    friendly: frozenset[int] = frozenset()

    def adding(
        self,
        hexmap: HexMap,
        obstacles: Mapping[Any, int] | None,
        opaque: Hexes,
        max_range: int | None,
        enemy: Hexes,
        friendly: Hexes,
    ) -> "Layers":
        """These layers and a caller's, together."""
        if obstacles is not None and not isinstance(obstacles, Mapping):
            raise QueryError('obstacles must map hexes to heights, as in {"12.34": 3}')
        raised = dict(self.obstacles)
        for hex_, height in (obstacles or {}).items():
            hex_id = hexmap.id(hex_)
            room = MAX_HEIGHT - hexmap.ground.item(hex_id)
            height = whole(height, f"the obstacle in {hex_}", 0, room, QueryError)
            raised[hex_id] = max(height, raised.get(hex_id, 0))
        if max_range is not None:
            max_range = whole(max_range, "max_range", 1, MAX_NUMBER, QueryError)
            max_range = min(max_range, self.max_range or max_range)

        def ids(hexes: Hexes | None) -> frozenset[int]:
            return frozenset(() if hexes is None else hexmap.ids(hexes).ravel().tolist())

        return Layers(
            raised,
            self.opaque | ids(opaque),
            max_range or self.max_range,
            self.enemy | ids(enemy),
            self.friendly | ids(friendly),
        )
