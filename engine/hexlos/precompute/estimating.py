"""Expected time and size, from a sample of tiles, and the refusal of a build that cannot fit."""

import shutil
import time
from dataclasses import dataclass

import numpy as np
import psutil

from hexlos.errors import BuildError
from hexlos.kernel.upward import NUMBER, TARGET
from hexlos.lengths import format_bytes
from hexlos.limits import MAX_HEIGHT
from hexlos.matrix.tiling import BLOCK_BYTES
from hexlos.precompute.batch import make_sweeper
from hexlos.precompute.plan import Plan, thread_count
from hexlos.precompute.threads import in_threads
from hexlos.precompute.workspace import Workspace
from hexlos.rules import Rules
from hexlos.terrain import HexMap

_MOST_SAMPLES, _LEAST_SAMPLES, _SAMPLING_SECONDS = 192, 8, 1.5
_WRITE_BYTES_A_SECOND = 400e6
"""An assumption: joining, checksums and a modest SSD together."""
_ADVICE = "Set a maximum range, or use larger hexes or a smaller window"


@dataclass(frozen=True)
class Estimate:
    seconds: float
    threads: int
    file_bytes: int
    disk_bytes: int
    """The most that the build needs at once: its working files and the new file."""


def estimate(hexmap: HexMap, *, rules: Rules | None = None, threads: int | None = None) -> Estimate:
    """What `build` would take on this machine. It sweeps a sample of tiles, for a second or two."""
    return _sample(Plan.for_map(hexmap, rules), thread_count(threads))


def _sample(plan: Plan, threads: int) -> Estimate:
    hexmap, tiling = plan.contents.hexmap, plan.tiling
    occupied = np.flatnonzero(tiling.pack(hexmap.present))
    present, ground = hexmap.present, hexmap.ground
    highest = tiling.by_tile(np.where(present, ground, -MAX_HEIGHT), -MAX_HEIGHT).max(axis=1)
    lowest = tiling.by_tile(np.where(present, ground, MAX_HEIGHT), MAX_HEIGHT).min(axis=1)
    sweeper = make_sweeper(plan)

    def count(tile: int) -> tuple[int, int, int, float]:
        upward = sweeper.sweep(np.array([tile], np.int64)).pairs
        targets = upward[upward[:, NUMBER] >= 0, TARGET]
        # An upward block gives two in the file. Where the tiles' heights overlap, it mostly
        # shares them with the upward block that comes the other way.
        joined = np.where(lowest[targets] > highest[tile], 2, 1.2).sum()
        return 1, len(upward), len(targets), joined

    def count_sample(tiles: list[int]) -> list[float]:
        totals = np.zeros(4)
        for tile in tiles:
            totals += count(tile)
            if totals[0] >= _LEAST_SAMPLES and time.perf_counter() - started > _SAMPLING_SECONDS:
                break
        return [float(total) for total in totals]

    sample = np.random.default_rng(0).permutation(occupied)[:_MOST_SAMPLES].tolist()
    started = time.perf_counter()
    # On another thread, since Ctrl-C cannot break into a tile, and some take many seconds.
    [(samples, pairs, blocks, joined)] = in_threads(count_sample, [sample], 1, sweeper.stop)
    scale = len(occupied) / samples
    sweeping = (time.perf_counter() - started) * scale / min(threads, len(plan.batches))
    index = 4 * len(occupied) * plan.tiles_in_reach
    file_bytes = joined * scale * BLOCK_BYTES + index + _bytes_beside_matrix(plan)
    working = (blocks * BLOCK_BYTES + pairs * 12) * scale + index
    seconds = sweeping + file_bytes / _WRITE_BYTES_A_SECOND
    return Estimate(seconds, threads, int(file_bytes), int(file_bytes + working))


def _bytes_beside_matrix(plan: Plan) -> int:
    datasets = sum(values.nbytes for values in plan.contents.datasets.values())
    return datasets + 5 * plan.contents.hexmap.grid.size + (1 << 16)


def _need_beyond(plan: Plan, room: float) -> int | None:
    """The expected peak need, if that is more than `room`."""
    worst = 2 * plan.tiling.count * plan.tiles_in_reach * (BLOCK_BYTES + 12)
    if worst + _bytes_beside_matrix(plan) <= room:
        return None
    need = _sample(plan, 1).disk_bytes
    return need if need > room else None


def require_disk(plan: Plan, space: Workspace, already_written: int) -> None:
    room = shutil.disk_usage(space.folder).free + already_written
    if need := _need_beyond(plan, room):
        raise BuildError(
            f"building {space.name} needs about {format_bytes(need)} of disk, and "
            f"{format_bytes(room)} is free. Make room or write elsewhere. Or: {_ADVICE.lower()}"
        )


def require_memory(plan: Plan) -> None:
    if need := _need_beyond(plan, psutil.virtual_memory().total / 2):
        raise BuildError(
            f"this build needs about {format_bytes(need)}, too much to keep in memory. "
            f"Give it a path. Or: {_ADVICE.lower()}"
        )
