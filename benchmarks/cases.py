"""What `benchmarks.against` measures. A case is a function of one turn, and a row of CASES.

Both engines run this code, so it and its imports use only hexlos's public names. A side keeps one
process for all the turns of a case, and is idle during the other's.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
import zlib
from collections.abc import Callable, Iterator
from contextlib import redirect_stdout, suppress
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple
from unittest.mock import patch

import numpy as np

import hexlos
from benchmarks import grounds
from benchmarks.engine import load_kernels, phases
from hexlos import HexMap, LineOfSight, Rules

NEAR = 20
_DISK_SAMPLE_SECONDS = 0.2
_COMMAND_THEN_MEMORY = """
import atexit, runpy
from benchmarks.engine import peak_memory
atexit.register(lambda: print(peak_memory()))
runpy.run_module("hexlos", run_name="__main__")
"""
_FIRST_QUESTIONS = """
import hexlos, sys
with hexlos.open(sys.argv[1]) as los:
    los.hindrance("38.07", "44.05")
    game = los.live()
    game.set("39.07", opaque=True)
    game.seen_by(["38.07"])
"""


class Figure(NamedTuple):
    what: str
    value: float
    unit: str = "s"
    answers: int | None = None
    """A digest, which must be the same on both sides."""


Figures = Iterator[Figure]


@dataclass(frozen=True)
class Turn:
    folder: Path
    """This side's own, for the whole run."""
    random: np.random.Generator
    """Gives fresh numbers in each turn, and the same on both sides."""
    quick: bool
    large: str
    peaks: str
    board: str
    is_earlier: bool

    @property
    def side(self) -> int:
        return 32 if self.quick else 256

    @property
    def path(self) -> Path:
        return self.folder / "built.h5"

    @property
    def large_path(self) -> Path:
        return self.folder / "large" / "built.h5"

    def demo(self) -> HexMap:
        return hexlos.load(grounds.MAPS / ("ridge.csv" if self.quick else "jacksboro.tif"))


def timed(job: Callable[..., Any], *arguments: Any, **options: Any) -> tuple[float, Any]:
    started = time.perf_counter()
    result = job(*arguments, **options)
    return time.perf_counter() - started, result


def digest(answers: Any) -> int:
    return zlib.crc32(np.ascontiguousarray(answers, np.int64))


def digest_file(path: Path) -> int:
    """Of every hex's exposure, and 50 viewsheds."""
    with hexlos.open(path) as los:
        hexes = np.random.default_rng(0).choice(np.flatnonzero(los.map.present), 50).tolist()
        return digest([digest(los.exposure()), *(digest(los.viewshed(i)) for i in hexes)])


def sizes(turn: Turn) -> Figures:
    maps = {
        f"{make.__name__} {turn.side}²": make(turn.side)
        for make in (grounds.jacksboro, grounds.flat, grounds.noise)
    }
    for name, hexmap in {**maps, "the demo": turn.demo()}.items():
        hexlos.build(hexmap, turn.path).close()
        yield Figure(f"File: {name}", turn.path.stat().st_size, "bytes", digest_file(turn.path))


def _one_thread(what: str, hexmap: HexMap, rules: Rules, path: Path) -> Figure:
    load_kernels(hexmap, rules, path.parent)
    path.unlink(missing_ok=True)
    seconds, _ = timed(lambda: hexlos.build(hexmap, path, rules=rules, threads=1).close())
    return Figure(f"{what}, one thread, file included", seconds, answers=digest_file(path))


def jacksboro(turn: Turn) -> Figures:
    yield _one_thread(f"Jacksboro {turn.side}²", grounds.jacksboro(turn.side), Rules(), turn.path)


def other_ground(turn: Turn) -> Figures:
    bare, side = grounds.jacksboro(turn.side), turn.side
    for what, hexmap, rules in (
        (f"Jacksboro {side}², lob", bare, Rules("lob")),
        ("A quarter wooded, limit 3", grounds.with_soft_woods(bare), Rules(hindrance_limit=3)),
        ("With walls", grounds.with_walls(bare, 2000 * side**2 // 256**2), Rules()),
        (f"Flat {2 * side}²", grounds.flat(2 * side), Rules()),
    ):
        yield _one_thread(what, hexmap, rules, turn.path)


def board(turn: Turn) -> Figures:
    """The earlier engine may have no rules of a user's own, so it builds battletech for those."""
    hexmap, name = hexlos.load(turn.board), Path(turn.board).name
    usual, diagram = (Rules(each, heights=(0, 1)) for each in ("battletech", "battletech-diagram"))
    yield (first := _one_thread(f"{name}, battletech", hexmap, usual, turn.path))
    yield _one_thread(f"{name}, battletech-diagram", hexmap, diagram, turn.path)
    if not turn.is_earlier:
        first = _one_thread("", hexmap, grounds.blind_hexes(heights=(0, 1)), turn.path)
    yield Figure(f"{name}, blind hexes, against the earlier battletech", first.value)
    fields = ("level", "obstacle", "hindrance")
    arrays = {name: getattr(hexmap, name).reshape(hexmap.shape)[:40, :40] for name in fields}
    cut = partial(hexlos.build, HexMap.from_arrays(**arrays), rules=usual, threads=1)
    answers, seconds = digest(cut().matrix()), median(timed(cut)[0] for _ in range(5))
    yield Figure("40×40 of it, battletech, in memory", seconds, answers=answers)


def peaks(turn: Turn) -> Figures:
    what, rules = f"Peak lines, {Path(turn.peaks).name}", Rules(sightline="peak")
    yield _one_thread(what, hexlos.load(turn.peaks, hex_size="330ft"), rules, turn.path)


def small(turn: Turn) -> Figures:
    def matrix(levels: Any) -> Any:
        return hexlos.build(HexMap.from_arrays(levels, layout="odd-r")).matrix()

    seeds = turn.random.integers(2**32, size=5 if turn.quick else 100).tolist()
    maps = [grounds.rolling_levels(32, seed) for seed in seeds]
    matrix(grounds.rolling_levels(32))
    runs = [(seconds, digest(seen)) for seconds, seen in map(partial(timed, matrix), maps)]
    times, answers = zip(*runs, strict=True)
    yield Figure("32² from an array, in memory, then matrix()", median(times), "s", digest(answers))


def update(turn: Turn) -> Figures:
    hexmap, rebuilt = grounds.jacksboro(turn.side), turn.folder / "rebuilt.h5"
    hexlos.build(hexmap.replace(crest={0: True}), turn.path).close()
    hexlos.update(turn.path, hexmap)  # loads the kernels
    edited, change = int(turn.random.integers(hexmap.hex_count)), turn.random.choice([-5, 5])
    hexmap = hexmap.replace(level={edited: hexmap.level[edited] + change})
    seconds, _ = timed(hexlos.update, turn.path, hexmap, threads=1)
    rebuild = _one_thread("Its rebuild", hexmap, Rules(), rebuilt)
    what = f"Update of one hex, Jacksboro {turn.side}²"
    yield Figure(what, seconds, answers=digest_file(turn.path))
    yield rebuild
    yield Figure("The update's share of a rebuild's time", 100 * seconds / rebuild.value, "%")


def first_compile(turn: Turn) -> Figures:
    """Whole processes, each job with a compile cache that starts empty."""
    build = "-m", "hexlos", "build", grounds.MAPS / "ridge.csv", "-o", turn.path
    jobs = {
        "hexlos build, the ridge, compiling": [build],
        "The same under battletech, then a first hindrance and a first live seen_by": [
            (*build, "--rules", "battletech", "--terrain", "woods=3"),
            ("-c", _FIRST_QUESTIONS, turn.path),
        ],
    }
    run = partial(subprocess.run, check=True, stdout=subprocess.DEVNULL)
    run([sys.executable, "-m", "compileall", "-q", Path(hexlos.__file__).parent])
    for what, commands in jobs.items():
        turn.path.unlink(missing_ok=True)
        with tempfile.TemporaryDirectory(dir=turn.folder) as empty:
            cold = {**os.environ, "NUMBA_CACHE_DIR": empty}
            seconds = sum(timed(run, [sys.executable, *each], env=cold)[0] for each in commands)
        yield Figure(what, seconds, answers=digest_file(turn.path))


def _disk_used(folder: Path) -> int:
    by_inode = {}  # so that a file counts once if it is renamed meanwhile
    for parent, _, names in os.walk(folder):
        for name in names:
            with suppress(FileNotFoundError):
                status = Path(parent, name).stat()
                by_inode[status.st_ino] = 512 * status.st_blocks
    return sum(by_inode.values())


def large_build(turn: Turn) -> Figures:
    path, name, disk = turn.large_path, Path(turn.large).name, 0
    load_kernels(hexlos.load(turn.large), Rules(), turn.folder)
    path.parent.mkdir(exist_ok=True)
    path.unlink(missing_ok=True)
    command = sys.executable, "-c", _COMMAND_THEN_MEMORY, "build", turn.large, "-o", path
    started = time.perf_counter()
    with subprocess.Popen([*command, "--threads", "2"], stdout=subprocess.PIPE) as process:
        while process.returncode is None:
            with suppress(subprocess.TimeoutExpired):
                output, _ = process.communicate(timeout=_DISK_SAMPLE_SECONDS)
            disk = max(disk, _disk_used(path.parent))
    seconds = time.perf_counter() - started
    if process.returncode:
        raise RuntimeError(f"hexlos build failed on {name}")
    yield Figure(f"{name}: hexlos build, two threads", seconds, answers=digest_file(path))
    yield Figure(f"{name}: peak memory", int(output.split()[-1]), "bytes")
    yield Figure(f"{name}: peak disk", disk, "bytes")
    yield Figure(f"{name}: file", path.stat().st_size, "bytes")


@cache
def _open_large(turn: Turn) -> LineOfSight:
    """With the file in the page cache, and whatever is made on first use."""
    if not turn.large_path.exists():
        list(large_build(turn))
    with turn.large_path.open("rb") as file:
        while file.read(1 << 24):
            pass
    los = hexlos.open(turn.large_path)
    hexes = np.flatnonzero(los.map.present)[:2]
    los.sees(*hexes.tolist()), los.sees_many(hexes, hexes[::-1]), los.viewshed(hexes[0])
    return los


def _random_pairs(hexmap: HexMap, random: np.random.Generator, count: int) -> Any:
    return random.choice(np.flatnonzero(hexmap.present), (2, count))


def _near_pairs(hexmap: HexMap, random: np.random.Generator, count: int) -> Any:
    """About `count` of them."""
    a = _random_pairs(hexmap, random, count * 4 // 3)[0]
    down, across = random.integers(-NEAR, NEAR + 1, (2, len(a)))
    b = a + down * hexmap.shape[1] + across
    pairs = np.stack([a, b])[:, np.isin(b, np.flatnonzero(hexmap.present))]
    return np.ascontiguousarray(pairs[:, hexmap.distance(*pairs) <= NEAR])


def large_lookups(turn: Turn) -> Figures:
    """No hexes are asked about twice, since a reader may keep what it has unpacked."""
    los, name = _open_large(turn), Path(turn.large).name
    count = 10_000 if turn.quick else 1_000_000
    openings = [timed(lambda: hexlos.open(turn.large_path).close())[0] for _ in range(9)]
    yield Figure(f"{name}: open", median(openings))
    for kind, pairs in ("near", _near_pairs), ("random", _random_pairs):
        a, b = pairs(los.map, turn.random, count // 20).tolist()
        seconds, seen = timed(list, map(los.sees, a, b))
        yield Figure(f"{name}: sees, a {kind} pair", seconds / len(a), answers=digest(seen))
        a, b = pairs(los.map, turn.random, count)
        seconds, seen = timed(los.sees_many, a, b)
        yield Figure(f"{name}: sees_many, a {kind} pair", seconds / len(a), answers=digest(seen))
    observers = _random_pairs(los.map, turn.random, 200)[0].tolist()
    views = map(partial(timed, los.viewshed), observers)
    times, answers = zip(*((s, digest(np.packbits(seen))) for s, seen in views), strict=True)
    yield Figure(f"{name}: viewshed", sum(times) / len(times), answers=digest(answers))


def cluster(turn: Turn) -> Figures:
    """The demo on two Dask workers. They and the scheduler have processes of their own."""
    from distributed import Client, SubprocessCluster
    from distributed.comm import tcp

    hexmap, received, decode = turn.demo(), [], tcp.from_frames

    def count_and_decode(frames: Any, **options: Any) -> Any:
        received.append(sum(memoryview(frame).nbytes for frame in frames))
        return decode(frames, **options)

    load_kernels(hexmap, Rules(), turn.folder)
    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": 40}
    with SubprocessCluster(n_workers=2, threads_per_worker=1, **local) as up, Client(up) as client:
        client.wait_for_workers(2)
        client.run(load_kernels, hexmap, Rules(), turn.folder)
        turn.path.unlink(missing_ok=True)
        with patch.object(tcp, "from_frames", count_and_decode):
            spent = phases(hexmap, turn.path, executor=client)
    total = sum(wall for wall, _ in spent.values())
    yield Figure("The demo on two Dask workers", total, answers=digest_file(turn.path))
    for phase, (wall, cpu) in spent.items():
        yield Figure(f"The client: {phase}", wall)
        yield Figure(f"The client: {phase}, its own CPU time", cpu)
    yield Figure("The client: received", sum(received), "bytes")


def live(turn: Turn) -> Figures:
    """A fresh battle in each turn. The overlays are made and used once beforehand."""
    ours, theirs, others = grounds.armies(turn.random)
    los = _battlefield()
    overlays = {
        "under one smoke hex": los.overlay(opaque=others[:1]),
        "under ten": los.overlay(opaque=others[:10]),
        "among 60 blocking units": los.overlay(opaque=[*ours, *theirs]),
    }
    questions = {what: partial(overlay.seen_by, ours) for what, overlay in overlays.items()}
    questions["within 12"] = partial(los.seen_by, ours, max_range=12)
    questions = {f"seen_by, 30 units, {what}": ask for what, ask in questions.items()}
    questions["sees_many, one against 30"] = partial(los.sees_many, int(ours[0]), theirs)
    for what, ask in questions.items():
        answers = digest(ask())
        yield Figure(what, median(timed(ask)[0] for _ in range(9)), answers=answers)


@cache
def _battlefield() -> LineOfSight:
    return hexlos.build(grounds.jacksboro(grounds.BATTLEFIELD))


class Case(NamedTuple):
    measure: Callable[[Turn], Figures]
    rounds: int
    needs: str | None = None
    """The option that names its map."""


CASES = {
    "sizes": Case(sizes, 1),
    "jacksboro": Case(jacksboro, 7),
    "ground": Case(other_ground, 3),
    "board": Case(board, 3, needs="board"),
    "small": Case(small, 5),
    "update": Case(update, 15),
    "live": Case(live, 15),
    "compile": Case(first_compile, 2),
    "peaks": Case(peaks, 3, needs="peaks"),
    "cluster": Case(cluster, 3),
    "large-build": Case(large_build, 1, needs="large"),
    "large-lookups": Case(large_lookups, 7, needs="large"),
}


def serve(name: str, engine: str, options: str) -> None:
    """Takes a turn for each line of input, and prints its figures as a line of JSON."""
    if Path(hexlos.__file__).parents[1] != Path(engine):
        raise RuntimeError(f"hexlos comes from {hexlos.__file__}, not from {engine}")
    given = json.loads(options)
    turn = Turn(Path(given.pop("folder")), np.random.default_rng(0), **given)
    turn.folder.mkdir(exist_ok=True)
    for _ in sys.stdin:
        with redirect_stdout(sys.stderr):
            figures = list(CASES[name].measure(turn))
        print(json.dumps(figures), flush=True)


if __name__ == "__main__":
    serve(*sys.argv[1:])
