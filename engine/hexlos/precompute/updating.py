"""`update`: brings a file in line with an edited map, sweeping only what the edits can affect."""

import json
import os
from contextlib import suppress
from dataclasses import astuple, dataclass, replace

import numpy as np

from hexlos.errors import MapError
from hexlos.precompute.edits import locate_edits
from hexlos.precompute.joining import MissingBlock
from hexlos.precompute.pipeline import Progress, Run
from hexlos.precompute.plan import Plan, thread_count
from hexlos.precompute.workspace import Workspace, workspace
from hexlos.store import StoredFile
from hexlos.store.header import missing_block
from hexlos.terrain import HexMap
from hexlos.terrain.compare import different_frame, different_hexes


@dataclass(frozen=True)
class Changes:
    """What an update did. Pairs are unordered; those of a new or removed hex count too."""

    hexes: int
    opened: int
    closed: int


def update(
    path: str | os.PathLike[str],
    hexmap: HexMap,
    *,
    threads: int | None = None,
    progress: Progress | None = None,
) -> Changes:
    """Makes the file what building `hexmap` with the file's rules and format would make it.

    The map must have the file's shape, layout, numbering and scale. The old file stays as it was
    until the new one is whole, and those who have it open go on reading it. Raises MapError
    for a map that does not fit, and FileError for a file that is damaged or cannot be replaced.

    >>> hexmap = hexlos.HexMap.from_arrays([[0, 0, 0]], layout="odd-r")
    >>> hexlos.build(hexmap, "strip.h5").close()
    >>> hexlos.update("strip.h5", hexmap.replace(obstacle={1: 2}))
    Changes(hexes=1, opened=0, closed=1)
    """
    StoredFile(path)  # so that a missing or foreign file is refused as one that cannot be read
    with workspace(path) as space:
        changes, written = _write_update(space, hexmap, thread_count(threads), progress)
        if written:
            space.publish()  # only now is the old file unmapped, as Windows requires
    return changes


def _write_update(
    space: Workspace, hexmap: HexMap, threads: int, progress: Progress | None
) -> tuple[Changes, bool]:
    file = StoredFile(space.target, space.name)
    old = file.contents.hexmap
    if isinstance(hexmap, HexMap) and (difference := different_frame(old, hexmap)):
        raise MapError(f"{file.name} cannot be updated to this map: {difference}. Build it again")
    plan = Plan.for_map(hexmap, file.rules, file.header.version)
    # Damage must not be copied into a new file, where it would get a true checksum.
    file.check_matrix()
    if plan.contents.same_as(file.contents):
        return Changes(0, 0, 0), False
    versions = (file.header.fingerprint + plan.contents.fingerprint).hex()
    if (counted := _recall(space, versions)) and space.has_finished(plan):
        return counted, True

    edited = different_hexes(old, hexmap, file.rules)
    edits = locate_edits(plan.contents, edited)
    run = Run(replace(plan, edits=edits), threads, None, progress, file.matrix)
    try:
        run.to_file(space)
    except MissingBlock:
        raise missing_block(file.name) from None
    # A hex sees itself at all heights, and every other pair was counted both ways.
    itself = plan.layers**2
    opened = (run.opened - itself * np.count_nonzero(hexmap.present & ~old.present)) // 2
    closed = (run.closed - itself * np.count_nonzero(old.present & ~hexmap.present)) // 2
    changes = Changes(len(edited), int(opened), int(closed))
    with suppress(OSError):  # without it, a rerun after a refused rename merely starts again
        space.changes.write_text(json.dumps({versions: astuple(changes)}))
    return changes, True


def _recall(space: Workspace, versions: str) -> Changes | None:
    """What an earlier run of this very update counted."""
    try:
        return Changes(*json.loads(space.changes.read_bytes())[versions])
    except (OSError, ValueError, LookupError, TypeError):
        return None
