"""What the viewer is answered from, for a map that is not built."""

import secrets
import warnings
from pathlib import Path

from hexlos.lookup import LineOfSight
from hexlos.precompute import build
from hexlos.protocol.deadline import Deadline
from hexlos.server.latest import Build
from hexlos.store import contents_for
from hexlos.terrain import HexMap


def shown(hexmap: HexMap, path: Path) -> tuple[Build, list[str]]:
    """With the warnings that a build would give. Raises HexlosError if its rules cannot take it."""
    with warnings.catch_warnings(record=True, action="always") as caught:
        los = LineOfSight(contents_for(hexmap))
    los.path = path
    built: list[LineOfSight] = []

    def in_full(deadline: Deadline) -> LineOfSight:
        if not built:
            built.append(build(hexmap, progress=lambda *_: deadline.check()))
        return built[0]

    messages = [str(warning.message) for warning in caught]
    return Build(los, secrets.token_hex(8), in_full), messages
