"""Fog of war in the C and JavaScript readers, beside the same walks from Numba.

    python -m benchmarks.readers [--release CHECKOUT]

The map is the ridge, with woods that hinder and 10 hexes of smoke. A round is the fog of 20 sides
of 12 units. Each program takes turns with its baseline, and its best round of CPU time counts.
`--release` also compares stored lookups with the readers of an earlier checkout.
"""

import argparse
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numba
import numpy as np
from numpy.typing import NDArray

import hexlos
from benchmarks import grounds, report
from hexlos import jit
from hexlos.readers import FOLDER

HERE = Path(__file__).resolve().parent
SIDES, UNITS, SMOKE_HEXES, SMOKE = 20, 12, 10, (2, 1)
TURNS, ROUNDS = 3, 15

Round = Callable[[], tuple[float, int]]
"""Gives its best time in seconds, and how many of its answers were "clear"."""


def programs(readers: dict[str, Path], script: str, folder: Path) -> dict[str, list[Any]]:
    """The commands that run one of the scripts beside this file, with the given readers."""
    folder.mkdir()
    for source in (*readers.values(), HERE / f"{script}.mjs"):
        shutil.copy(source, folder)
    subprocess.run(
        ["cc", "-O2", "-I", folder, HERE / f"{script}.c", "-o", folder / "c"], check=True
    )
    return {"C": [folder / "c"], "Node": ["node", folder / f"{script}.mjs"]}


def readers_in(folder: Path) -> dict[str, Path]:
    return {name: next(folder.rglob(name)) for name in ("hexlos.h", "hexlos.mjs")}


def run(*command: Any) -> tuple[float, int]:
    seconds, clear = subprocess.check_output([str(word) for word in command]).split()
    return float(seconds), int(clear)


@numba.njit
def fog_by_lines(compiled: Any, sides: NDArray[np.int64], size: int) -> int:
    """As the readers do it: a hex that one unit sees is not tried from the next."""
    clear = 0
    for units in sides:
        seen = np.zeros(size, np.bool_)
        for unit in units:
            for other in range(size):
                seen[other] = seen[other] or jit.sees(compiled, unit, other)
        clear += seen.sum()
    return clear


def from_numba(game: hexlos.Game, sides: NDArray[np.int64]) -> tuple[float, int]:
    """The quicker of a user's own loop and `seen_by`, which is compiled too."""
    ways = (
        partial(fog_by_lines, game.compiled, sides, game.map.present.size),
        lambda: sum(int(game.seen_by(units).sum()) for units in sides),
    )
    rounds = []
    for way in ways * ROUNDS:
        start = time.process_time()
        clear = way()
        rounds.append((time.process_time() - start, clear))
    return min(rounds)


def side_by_side(rounds: dict[str, Round]) -> dict[str, float]:
    turns = [{name: timed() for name, timed in rounds.items()} for _ in range(TURNS)]
    if len({clear for turn in turns for _, clear in turn.values()}) > 1:
        raise RuntimeError(f"the answers differ: {turns[0]}")
    return {name: min(turn[name][0] for turn in turns) for name in rounds}


def row(case: str, seconds: float, baseline: str, floor: float, target: float) -> str:
    ratio = seconds / floor
    verdict = f"{target}×, {'met' if ratio <= target else 'missed'}"
    times = report.duration(seconds), baseline, report.duration(floor)
    return f"| {' | '.join((case, *times, f'{ratio:.2f}×', verdict))} |"


def fog(folder: Path) -> Iterator[str]:
    ridge, rng = hexlos.load(grounds.MAPS / "ridge.csv"), np.random.default_rng(1)
    ridge = ridge.replace(hindrance=ridge.obstacle > 0)
    hexes = np.flatnonzero(ridge.present)
    smoke, sides = rng.choice(hexes, SMOKE_HEXES, replace=False), rng.choice(hexes, (SIDES, UNITS))
    commands = programs(readers_in(FOLDER), "fog", folder / "fog")
    for name, matrix in (("slope", False), ("slope", True), ("battletech", False)):
        path, rules = folder / f"{name}-{matrix}.h5", hexlos.Rules(name, hindrance_limit=3)
        with hexlos.build(ridge, path, rules=rules, matrix=matrix) as los:
            game = los.live()
            game.set(smoke, smoke=SMOKE)
            arguments = path, ROUNDS, *smoke, *sides.flat
            rounds = {who: partial(run, *command, *arguments) for who, command in commands.items()}
            best = side_by_side({"Numba": partial(from_numba, game, sides), **rounds})
        for who, target in (("C", 1.5), ("Node", 4)):
            case = f"Fog in {who}, `{name}`, {'with' if matrix else 'no'} matrix"
            yield row(case, best[who] / SIDES, "Numba", best["Numba"] / SIDES, target)


def stored(folder: Path, release: Path) -> Iterator[str]:
    path = folder / "ridge.h5"
    hexlos.build(hexlos.load(grounds.MAPS / "ridge.csv"), path).close()
    now = programs(readers_in(FOLDER), "stored", folder / "now")
    before = programs(readers_in(release), "stored", folder / "before")
    for who in now:
        for query, count in (("sees", 1_000_000), ("viewshed", 2_000)):
            commands = {"now": now[who], "before": before[who]}
            arguments = path, ROUNDS, query, count
            best = side_by_side({k: partial(run, *v, *arguments) for k, v in commands.items()})
            times = best["now"] / count, "The release", best["before"] / count
            yield row(f"Stored `{query}` in {who}", *times, 1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--release", type=Path, metavar="CHECKOUT")
    release = parser.parse_args().release
    print("| Case | Time | Baseline | Time | Ratio | Target |\n|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for line in fog(Path(folder)):
            print(line, flush=True)
        for line in stored(Path(folder), release) if release else ():
            print(line, flush=True)


if __name__ == "__main__":
    main()
