"""What an overlay adds to a map."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Layers:
    """Hexes are checked ids."""

    obstacles: dict[int, int] = field(default_factory=dict)
    opaque: frozenset[int] = frozenset()
    max_range: int | None = None
    enemy: frozenset[int] = frozenset()
    friendly: frozenset[int] = frozenset()
