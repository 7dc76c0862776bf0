"""The flags that give a question's two unit heights."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import click

from hexlos.limits import MAX_HEIGHT
from hexlos.lookup.heights import Heights

_LEVELS = click.IntRange(0, 2 * MAX_HEIGHT)


def height_options(command: Callable[..., None]) -> Callable[..., None]:
    """Adds --from-height and --to-height, which reach the command as `heights`."""

    def flag(end: str, whose: str) -> Any:
        help_ = f"The unit height of {whose}."
        return click.option(
            f"--{end}-height", type=_LEVELS, default=0, metavar="LEVELS", help=help_
        )

    @flag("from", "the one who looks")
    @flag("to", "what is looked at")
    @wraps(command)
    def with_heights(from_height: int, to_height: int, **others: Any) -> None:
        command(heights=(from_height, to_height), **others)

    return with_heights  # type: ignore[no-any-return]


def height_facts(heights: Heights) -> dict[str, int]:
    """JSON fields, unless both ends are on the ground."""
    return {"from_height": heights[0], "to_height": heights[1]} if any(heights) else {}
