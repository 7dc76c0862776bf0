"""Times whole builds, file included, each in a process of its own so that its memory shows."""

import multiprocessing
import re
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np

import hexlos
from hexlos import HexMap, LineOfSight, Rules
from hexlos.precompute.pipeline import SWEEP_STEPS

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
    _load_kernels(hexmap, rules, path)
    runs: list[dict[str, float]] = []
    while len(runs) < _MOST_REPEATS and sum(sum(run.values()) for run in runs) < _REPEAT_SECONDS:
        path.unlink()
        runs.append(_phases(hexmap, rules, threads, path))
    best = min(runs, key=lambda phases: sum(phases.values()))
    return Timing(threads, sum(best.values()), best, _peak_memory(), path.stat().st_size)


def _load_kernels(hexmap: HexMap, rules: Rules, path: Path) -> None:
    def stop(done: int, total: int) -> None:
        raise InterruptedError

    try:
        hexlos.build(hexmap, rules=rules, progress=stop)
    except (InterruptedError, hexlos.BuildError):
        hexlos.build(HexMap.from_arrays([[0]]), path).close()


def _phases(hexmap: HexMap, rules: Rules, threads: int, path: Path) -> dict[str, float]:
    swept = SWEEP_STEPS * -(-hexmap.shape[0] // 8) * -(-hexmap.shape[1] // 8)
    reached: dict[str, float] = {}

    def note(done: int, total: int) -> None:
        if phase := {0: "prepare", swept: "sweep", total: "join and write"}.get(done):
            reached[phase] = time.perf_counter()

    started = time.perf_counter()
    hexlos.build(hexmap, path, rules=rules, threads=threads, progress=note).close()
    reached["finish and sync"] = time.perf_counter()
    return dict(zip(reached, np.diff([started, *reached.values()]).tolist(), strict=True))


def _peak_memory() -> int:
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
