"""`update`: brings a file in line with an edited map, sweeping only what the edits can affect."""

import json
import os
from contextlib import suppress
from dataclasses import astuple, dataclass

import numpy as np

from hexlos.errors import MapError
from hexlos.precompute.edits import locate_edits
from hexlos.precompute.pipeline import Progress, Run
from hexlos.precompute.plan import Plan, thread_count
from hexlos.precompute.workspace import Workspace
from hexlos.sources.recipes import as_first_built
from hexlos.store import FORMAT_VERSION, Contents, StoredFile, contents_for
from hexlos.store.preparing import require_map
from hexlos.terrain import HexMap
from hexlos.terrain.compare import different_frame, different_hexes


@dataclass(frozen=True)
class Changes:
    """What an update did. Pairs are unordered; those of a new or removed hex count too.

    A file with no matrix has no pairs to count, so `opened` and `closed` are None.
    """

    hexes: int
    opened: int | None
    closed: int | None


def update(
    path: str | os.PathLike[str],
    hexmap: HexMap,
    *,
    threads: int | None = None,
    progress: Progress | None = None,
) -> Changes:
    """Makes the file what its build would make of `hexmap` now.

    So the map's own rules count, unless the build was given `rules`; and any rule flags that it
    was given are laid over them. The map must have the file's shape, layout, numbering and scale.

    The old file stays as it was until the new one is whole, and those who have it open go on
    reading it. Raises MapError for a map that does not fit, and FileError for a file that is
    damaged or cannot be replaced.

    >>> hexmap = hexlos.HexMap.from_arrays([[0, 0, 0]], layout="odd-r")
    >>> hexlos.build(hexmap, "strip.h5").close()
    >>> hexlos.update("strip.h5", hexmap.replace(obstacle={1: 2}))
    Changes(hexes=1, opened=0, closed=1)
    """
    StoredFile(path)  # so that a missing or foreign file is refused as one that cannot be read
    require_map(hexmap)
    with Workspace(path) as space:
        changes, written = _write_update(space, hexmap, thread_count(threads), progress)
        if written:
            space.publish()  # only now is the old file unmapped, as Windows requires
    return changes


def _write_update(
    space: Workspace, hexmap: HexMap, threads: int, progress: Progress | None
) -> tuple[Changes, bool]:
    file = StoredFile(space.target, space.name)
    old = file.contents.hexmap
    if difference := different_frame(old, hexmap):
        raise MapError(f"{file.name} cannot be updated to this map: {difference}. Build it again")
    contents = contents_for(as_first_built(hexmap, old, file.name), None, file.header.has_matrix)
    edited = different_hexes(old, contents.hexmap, contents.rules)
    if file.matrix is None:
        if stale := not file.holds(contents):
            with space.writing(contents) as writer:
                writer.finish_without_matrix()
        return Changes(len(edited), None, None), stale

    # Damage must not be copied into a new file, where it would get a true checksum.
    file.check_matrix()
    if file.holds(contents):
        return Changes(0, 0, 0), False
    versions = (file.header.fingerprint + contents.fingerprint).hex()
    if (counted := _recall(space, versions)) and space.has_finished(contents):
        return counted, True

    can_copy = contents.rules == file.rules and file.header.version == FORMAT_VERSION
    plan = Plan(contents, locate_edits(contents, edited) if can_copy else None)
    run = Run(plan, threads, None, progress, file)
    run.to_file(space)
    opened = (run.opened - _new_self_pairs(file.contents, contents)) // 2
    gained = (run.clear - int(file.matrix.exposure.sum(dtype=np.int64))) // 2
    changes = Changes(len(edited), opened, opened - gained)
    with suppress(OSError):  # without it, a rerun after a refused rename merely starts again
        space.changes.write_text(json.dumps({versions: astuple(changes)}))
    return changes, True


def _new_self_pairs(old: Contents, new: Contents) -> int:
    """A hex sees itself between any two stored heights. Those are bits of the matrix too."""
    lasting = int(np.count_nonzero(old.hexmap.present & new.hexmap.present))
    shared = set(old.rules.heights) & set(new.rules.heights)
    return new.hexmap.hex_count * len(new.rules.heights) ** 2 - lasting * len(shared) ** 2


def _recall(space: Workspace, versions: str) -> Changes | None:
    """What an earlier run of this very update counted."""
    try:
        return Changes(*json.loads(space.changes.read_bytes())[versions])
    except (OSError, ValueError, LookupError, TypeError):
        return None
