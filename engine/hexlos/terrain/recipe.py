"""What a map was loaded and built with. A built file keeps it, for `update` and `verify`."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Recipe:
    """Options are JSON values. A file among them is named relative to the map's folder."""

    map_options: Mapping[str, Any] = field(default_factory=dict)
    """What `load` was given, but never `allow_remote`."""
    rule_flags: Mapping[str, Any] = field(default_factory=dict)
    """What was laid over the map's own rules."""
    fixed_rules: bool = False
    """Whether the build was given whole rules, so that the map's own do not count."""

    # These two hold absolute paths, so a built file never keeps them.
    folder: Path | None = None
    """The map's."""
    inputs: frozenset[Path] = frozenset()
    """Every file that was read for the map."""
