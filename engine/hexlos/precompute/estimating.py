"""Expected time and size, from a sample of tiles, and the refusal of a build that cannot fit."""

import shutil
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import psutil

from hexlos.errors import BuildError
from hexlos.kernel.upward import NUMBER
from hexlos.lengths import format_bytes
from hexlos.matrix.tiling import BLOCK_BYTES
from hexlos.precompute.batch import BatchSweeper
from hexlos.precompute.plan import Plan, thread_count
from hexlos.precompute.threads import in_threads
from hexlos.precompute.workspace import Workspace
from hexlos.rules import Rules
from hexlos.store import contents_for
from hexlos.terrain import HexMap

_MOST_SAMPLES, _LEAST_SAMPLES, _SAMPLING_SECONDS = 192, 8, 0.6
_SAFE_MARGIN = 8
"""With this many times the room that a few tiles suggest, no more are tried."""
_KEPT_APART = 0.85
"""About this share of upward blocks is left, on real ground, once mirrors are joined."""
_WRITE_BYTES_A_SECOND = 300e6
"""An assumption: joining, checksums and a modest SSD together."""
_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")
_ADVICE = "Set a maximum range, or use larger hexes or a smaller window"


@dataclass(frozen=True)
class Estimate:
    seconds: float
    threads: int
    file_bytes: int
    disk_bytes: int
    """The most that the build needs at once: its working files and the new file."""


def estimate(hexmap: HexMap, *, rules: Rules | None = None, threads: int | None = None) -> Estimate:
    """What `build` would take on this machine. It sweeps a sample of tiles, for under a second."""
    return _sample(Plan(contents_for(hexmap, rules)), thread_count(threads))


def _sample(plan: Plan, threads: int, samples_wanted: int = _MOST_SAMPLES) -> Estimate:
    hexmap, tiling = plan.contents.hexmap, plan.tiling
    occupied = np.flatnonzero(tiling.pack(hexmap.present).repeat(plan.layers))
    sweeper = BatchSweeper.warmed_up(plan)

    def count_sample(tiers: list[int]) -> list[float]:
        totals = np.zeros(4)
        for tier in tiers:
            pairs, words = sweeper.sweep_tiers(range(tier, tier + 1))
            entries = np.maximum(-pairs[:, NUMBER], 1).sum()
            totals += np.array([1, entries, pairs.nbytes, words.nbytes])
            if totals[0] >= _LEAST_SAMPLES and time.perf_counter() - started > _SAMPLING_SECONDS:
                break
        return [float(total) for total in totals]

    sample = np.random.default_rng(0).permutation(occupied)[:samples_wanted].tolist()
    started = time.perf_counter()
    # On another thread, since Ctrl-C cannot break into a tile, and some take many seconds.
    [(samples, entries, listed, packed)] = in_threads(count_sample, [sample], 1, sweeper.stop)
    scale = len(occupied) / samples
    sweeping = (time.perf_counter() - started) * scale / min(threads, len(plan.batches))
    slots, working = len(occupied) * plan.tiers_in_reach, (packed + listed) * scale
    matrix = (packed + entries * 4) * scale * _KEPT_APART + slots / 8
    file_bytes = matrix + _bytes_beside_matrix(plan)
    seconds = sweeping + file_bytes / _WRITE_BYTES_A_SECOND
    return Estimate(seconds, threads, int(file_bytes), int(file_bytes + working))


def _bytes_beside_matrix(plan: Plan) -> int:
    datasets = sum(values.nbytes for values in plan.contents.datasets.values())
    return datasets + 5 * plan.layers**2 * plan.contents.hexmap.grid.size + (1 << 16)


def _need_beyond(plan: Plan, room: float) -> int | None:
    """The expected peak need, if that is more than `room`."""
    worst = 2 * plan.tier_count * plan.tiers_in_reach * (BLOCK_BYTES + 32)
    if worst + _bytes_beside_matrix(plan) <= room:
        return None
    if _SAFE_MARGIN * _sample(plan, 1, 2 * _LEAST_SAMPLES).disk_bytes <= room:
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


def _memory_bytes() -> int:
    """The machine's, or a container's share of it."""
    total: int = psutil.virtual_memory().total
    for limit in _CONTAINER_LIMITS:
        with suppress(OSError, ValueError):  # no such file, or "max"
            total = min(total, int(Path(limit).read_bytes()))
    return total


def require_memory(plan: Plan) -> None:
    if need := _need_beyond(plan, _memory_bytes() / 2):
        raise BuildError(
            f"this build needs about {format_bytes(need)}, too much to keep in memory. "
            f"Give it a path. Or: {_ADVICE.lower()}"
        )
