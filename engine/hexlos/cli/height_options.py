"""The flags that give a question's two unit heights."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import click

from hexlos.limits import MAX_ABOVE_GROUND
from hexlos.lookup.heights import Heights

_LEVELS: dict[str, Any] = {
    "type": click.IntRange(0, MAX_ABOVE_GROUND),
    "default": 0,
    "metavar": "LEVELS",
}


def height_options(command: Callable[..., None]) -> Callable[..., None]:
    """Adds --from-height and --to-height, which reach the command as `heights`."""

    @click.option("--from-height", help="The unit height of the one who looks.", **_LEVELS)
    @click.option("--to-height", help="The unit height of what is looked at.", **_LEVELS)
    @wraps(command)
    def with_heights(from_height: int, to_height: int, **others: Any) -> None:
        command(heights=(from_height, to_height), **others)

    return with_heights


def height_facts(heights: Heights) -> dict[str, int]:
    """JSON fields, unless both ends are on the ground."""
    return {"from_height": heights[0], "to_height": heights[1]} if any(heights) else {}
