"""Times whole builds, file included, each in a process of its own so that its memory shows."""

import multiprocessing
import re
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

import hexlos
from hexlos import HexMap, LineOfSight, Rules

_REPEAT_SECONDS, _MOST_REPEATS = 1, 5


@dataclass(frozen=True)
class Timing:
    threads: int
    seconds: float
    phases: dict[str, float]
    peak_memory_bytes: int
    file_bytes: int


def time_build(hexmap: HexMap, rules: Rules, threads: int, path: Path) -> Timing:
    """One build, or the best of a few short ones, with the kernel loaded. The file is kept."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh:
        return fresh.submit(_best_build, hexmap, rules, threads, path).result()


def _best_build(hexmap: HexMap, rules: Rules, threads: int, path: Path) -> Timing:
    load_kernels(hexmap, rules, path.parent)
    runs: list[dict[str, float]] = []
    while len(runs) < _MOST_REPEATS and sum(sum(run.values()) for run in runs) < _REPEAT_SECONDS:
        path.unlink(missing_ok=True)
        spent = phases(hexmap, path, rules=rules, threads=threads)
        runs.append({phase: wall for phase, (wall, _) in spent.items()})
    best = min(runs, key=lambda run: sum(run.values()))
    return Timing(threads, sum(best.values()), best, peak_memory(), path.stat().st_size)


def load_kernels(hexmap: HexMap, rules: Rules, scratch: Path) -> None:
    """Sweeps the first batch of this map, and then joins and writes a small one."""

    def stop(done: int, total: int) -> None:
        if done:
            raise InterruptedError

    with tempfile.TemporaryDirectory(dir=scratch) as folder:
        with suppress(InterruptedError):
            hexlos.build(hexmap, Path(folder, "begun.h5"), rules=rules, progress=stop)
        hexlos.build(HexMap.from_arrays(np.eye(16, dtype=int)), Path(folder, "small.h5")).close()


def phases(hexmap: HexMap, path: Path, **options: Any) -> dict[str, list[float]]:
    """Builds, and gives each phase's seconds: on the clock, and of this process's CPU time."""
    # Progress counts the sweep first, and then one step for each tile at each height.
    layers = len((options.get("rules") or Rules()).heights)
    tiles = -(-hexmap.shape[0] // 8) * -(-hexmap.shape[1] // 8) * layers
    reached: dict[str, tuple[float, float]] = {}

    def now() -> tuple[float, float]:
        return time.perf_counter(), time.process_time()

    def note(done: int, total: int) -> None:
        if phase := {0: "prepare", total - tiles: "sweep", total: "join and write"}.get(done):
            reached[phase] = now()

    started = now()
    hexlos.build(hexmap, path, progress=note, **options).close()
    if len(reached) != 3:
        raise RuntimeError("the build's progress does not show its phases")
    reached["finish and sync"] = now()
    return dict(zip(reached, np.diff([started, *reached.values()], axis=0).tolist(), strict=True))


def peak_memory() -> int:
    """The most that this process has had resident, mapped pages included."""
    status = Path("/proc/self/status")
    if status.exists():  # getrusage would count the parent's peak too
        return 1024 * int(re.findall(r"VmHWM:\s*(\d+)", status.read_text())[0])
    if sys.platform == "win32":
        import psutil

        return psutil.Process().memory_info().peak_wset
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss


def check_against_twin(los: LineOfSight, observers: int = 40) -> int:
    """Works sampled pairs, half of them clear, by the tests' naive twin. Gives their number."""
    from tests import naive

    random, hexes = np.random.default_rng(0), np.flatnonzero(los.map.present)
    firsts = random.choice(hexes, observers)
    pools = [(hexes, np.flatnonzero(los.viewshed(first))) for first in firsts]
    seconds = np.ravel([random.choice(pool, 5) for pair in pools for pool in pair])
    firsts = np.repeat(firsts, 10)
    expected = naive.sees(los.map, los.rules, firsts, seconds)
    if not np.array_equal(los.sees_many(firsts, seconds), expected):
        raise AssertionError(f"the engine and its naive twin differ on {los.map}")
    return len(firsts)
