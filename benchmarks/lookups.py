"""Each way to look an answer up, beside the least that it could cost.

    python -m benchmarks.lookups [--quick] [--json OUT]

The floor is a dense bit matrix in memory, read with no checks. A query and its floor take turns
on the same random hexes, after their answers have been compared, and the best round counts.
"""

import argparse
import ctypes
import json
import shutil
import subprocess
import sys
import tempfile
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numba
import numpy as np
from numpy.typing import NDArray

import hexlos
from benchmarks import grounds, report
from hexlos.jit import sees as jit_sees

C_LOOPS = Path(__file__).resolve().with_suffix(".c")
C_READER = Path(hexlos.__file__).with_name("readers")
UNITS, SMOKE_HEXES, SMOKE_HEIGHT = 100, 50, 3

Ids = NDArray[np.int64]
Answers = Callable[[], Iterable[Any]]
"""Lazy where it can be, so that a timed round does not pay to keep its answers."""


class Case(NamedTuple):
    name: str
    answers: Answers
    floor_name: str
    floor: Answers
    per_round: int
    """How many of `unit` a round has."""
    unit: str = "pair"
    target: float | None = None
    """The most that the ratio should be."""
    expected: Answers | None = None
    """The right answers, where they are not the floor's."""


@dataclass(frozen=True)
class Bench:
    """A built file, the same matrix as dense bits, and random pairs of ids."""

    path: Path
    los: hexlos.LineOfSight
    dense: NDArray[np.uint8]
    a: Ids
    b: Ids

    @classmethod
    def of(cls, los: hexlos.LineOfSight, path: Path, pairs: int) -> "Bench":
        size = los.map.hex_count
        dense = np.empty((size, size // 8), np.uint8)
        for hex_id in range(size):
            dense[hex_id] = np.packbits(los.viewshed(hex_id), bitorder="little")
        a, b = np.random.default_rng(6).integers(0, size, (2, pairs))
        return cls(path, los, dense, a, b)

    def some_pairs(self, one_in: int) -> tuple[list[int], list[int]]:
        return self.a[::one_in].tolist(), self.b[::one_in].tolist()

    def beside_bare_function(
        self, name: str, answers: Answers, a: list[int], b: list[int], target: float | None = None
    ) -> Case:
        bits, stride = self.dense.data.cast("B"), self.dense.shape[1]

        def bit(a: int, b: int) -> int:
            return bits[a * stride + (b >> 3)] >> (b & 7) & 1

        floor_name = "A bare Python function"
        return Case(name, answers, floor_name, lambda: map(bit, a, b), len(a), target=target)


def single_pairs(bench: Bench) -> Iterator[Case]:
    los, (a, b) = bench.los, bench.some_pairs(one_in=4)
    yield bench.beside_bare_function("sees, ids", lambda: map(los.sees, a, b), a, b, target=2.5)
    labels = [los.map.label(hex_id) for hex_id in range(los.map.hex_count)]
    first, second = [labels[i] for i in a], [labels[i] for i in b]
    yield bench.beside_bare_function("sees, labels", lambda: map(los.sees, first, second), a, b)


def arrays(bench: Bench) -> Iterator[Case]:
    los, dense, a, b = bench.los, bench.dense, bench.a, bench.b
    flat, words, stride = dense.reshape(-1), dense.view(np.uint64), dense.shape[1]
    yield Case(
        f"sees_many, {len(a):,} pairs",
        lambda: [los.sees_many(a, b)],
        "NumPy take and shift",
        lambda: [flat.take(a * stride + (b >> 3)) >> (b.astype(np.uint8) & 7) & 1],
        len(a),
        target=2,
    )
    observers = a[::200].tolist()
    yield Case(
        "viewshed",
        lambda: (los.viewshed(hex_id) for hex_id in observers),
        "np.unpackbits of a row",
        lambda: (np.unpackbits(dense[hex_id], bitorder="little") for hex_id in observers),
        len(observers),
        unit="call",
        target=5,
    )
    # The reader unpacks a tile that it is asked about repeatedly, so no two of these share one.
    shuffled = np.random.default_rng(7).permutation(los.map.hex_count)
    down, across = np.divmod(shuffled, los.map.shape[1])
    _, firsts = np.unique([down // 8, across // 8], axis=1, return_index=True)
    one_a_tile = shuffled[np.sort(firsts)].tolist()

    def first_viewsheds() -> Iterator[NDArray[np.bool_]]:
        with hexlos.open(bench.path) as fresh:
            yield from map(fresh.viewshed, one_a_tile)

    yield Case(
        "viewshed, the first in its tile since opening",
        first_viewsheds,
        "np.unpackbits of a row",
        lambda: (np.unpackbits(dense[i], bitorder="little") for i in one_a_tile),
        len(one_a_tile),
        unit="call",
    )
    armies = list(a.reshape(-1, UNITS)[::50])

    def union(units: Ids) -> NDArray[np.uint8]:
        return np.unpackbits(np.bitwise_or.reduce(words[units]).view(np.uint8), bitorder="little")

    yield Case(
        f"seen_by, {UNITS} units",
        lambda: map(los.seen_by, armies),
        "OR of the rows, then unpack",
        lambda: map(union, armies),
        len(armies),
        unit="call",
        target=3,
    )


def numba_loops(bench: Bench) -> Iterator[Case]:
    @numba.njit
    def reader_loop(compiled: Any, a: Ids, b: Ids) -> NDArray[np.bool_]:
        answers = np.empty(len(a), np.bool_)
        for i in range(len(a)):
            answers[i] = jit_sees(compiled, a[i], b[i])
        return answers

    @numba.njit
    def dense_loop(dense: NDArray[np.uint8], a: Ids, b: Ids) -> NDArray[np.bool_]:
        answers = np.empty(len(a), np.bool_)
        for i in range(len(a)):
            # Unsigned, so that Numba adds no test for a negative index.
            answers[i] = dense[np.uint64(a[i]), np.uint64(b[i] >> 3)] >> (b[i] & 7) & 1
        return answers

    yield Case(
        "hexlos.jit.sees",
        lambda: [reader_loop(bench.los.compiled, bench.a, bench.b)],
        "One bit in the same loop",
        lambda: [dense_loop(bench.dense, bench.a, bench.b)],
        len(bench.a),
        target=2,
    )


def c_loops(bench: Bench) -> Iterator[Case]:
    compiler = shutil.which("cc") or shutil.which("gcc") or shutil.which("clang")
    if compiler is None:
        print("The C reader is left out: there is no C compiler.", file=sys.stderr)
        return
    built = bench.path.with_suffix(".dll" if sys.platform == "win32" else ".so")
    flags = "-O2", "-shared", *(() if sys.platform == "win32" else ("-fPIC",))
    subprocess.run([compiler, *flags, "-I", C_READER, C_LOOPS, "-o", built], check=True)
    library = ctypes.CDLL(str(built))
    library.open_file.restype = ctypes.c_void_p
    los = ctypes.c_void_p(library.open_file(str(bench.path).encode()))
    if not los:
        raise RuntimeError("the C reader cannot open the file")
    answers = np.empty((2, len(bench.a)), np.int8)
    pairs = bench.a.ctypes, bench.b.ctypes, ctypes.c_int64(len(bench.a))

    def reader_loop() -> Iterator[NDArray[np.int8]]:
        library.reader_loop(los, *pairs, answers[0].ctypes)
        yield answers[0]

    def dense_loop() -> Iterator[NDArray[np.int8]]:
        stride = ctypes.c_int64(bench.dense.shape[1])
        library.dense_loop(bench.dense.ctypes, stride, *pairs, answers[1].ctypes)
        yield answers[1]

    floor_name = "One bit in the same loop"
    yield Case("hexlos_sees, in C", reader_loop, floor_name, dense_loop, len(bench.a), target=2)
    library.close_file(los)


def pipe(bench: Bench) -> Iterator[Case]:
    command = sys.executable, "-m", "hexlos", "query", bench.path
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:

        def sees(op: str, a: int | list[int], b: int | list[int]) -> Any:
            assert process.stdin and process.stdout
            process.stdin.write(json.dumps({"op": op, "from_id": a, "to_id": b}).encode() + b"\n")
            process.stdin.flush()
            return json.loads(process.stdout.readline())["clear"]

        a, b = bench.some_pairs(one_in=200)
        yield bench.beside_bare_function(
            "The pipe, a round trip a pair", lambda: map(sees, ["sees"] * len(a), a, b), a, b
        )
        yield bench.beside_bare_function(
            f"The pipe, {len(a):,} pairs a request", lambda: sees("sees_many", a, b), a, b
        )


def overlays(bench: Bench) -> Iterator[Case]:
    los, a, b = bench.los, bench.a, bench.b
    hexes = np.random.default_rng(5).choice(los.map.hex_count, SMOKE_HEXES, replace=False)
    smoke = dict.fromkeys(hexes.tolist(), SMOKE_HEIGHT)
    overlay = los.overlay(obstacles=smoke)

    def rebuilt() -> hexlos.LineOfSight:
        return hexlos.build(los.map.replace(obstacle=smoke))

    yield Case(
        f"sees_many under {SMOKE_HEXES} smoke hexes",
        lambda: [overlay.sees_many(a, b)],
        "sees_many with no overlay",
        lambda: [los.sees_many(a, b)],
        len(a),
        target=5,
        expected=lambda: [rebuilt().sees_many(a, b)],
    )
    # An overlay puts work off until it meets a clear line, so its cost must include one.
    clear = int(los.sees_many(a, b).argmax())
    line = a.item(clear), b.item(clear)
    yield Case(
        "Making that overlay, and one sees",
        lambda: [los.overlay(obstacles=smoke).sees(*line)],
        "A rebuild in memory",
        lambda: [rebuilt().sees(*line)],
        1,
        unit="call",
    )


def seconds(answers: Answers) -> float:
    start = time.perf_counter()
    deque(answers(), maxlen=0)
    return time.perf_counter() - start


def measure(case: Case, rounds: int) -> dict[str, Any]:
    # This also compiles, and warms whatever is made on first use.
    compared = zip(case.answers(), (case.expected or case.floor)(), strict=True)
    if not all(np.array_equal(answer, right) for answer, right in compared):
        raise RuntimeError(f"{case.name}: the answers are wrong")
    times = [(seconds(case.answers), seconds(case.floor)) for _ in range(rounds)]
    best, floor = (min(side) / case.per_round for side in zip(*times, strict=True))
    return {
        "query": case.name,
        "unit": case.unit,
        "seconds": best,
        "floor": case.floor_name,
        "floor_seconds": floor,
        "ratio": best / floor,
        "target": case.target,
    }


def measure_all(side: int, pairs: int, rounds: int) -> Iterator[dict[str, Any]]:
    # Windows cannot delete the C library while it is loaded.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        path = Path(folder) / "jacksboro.h5"
        with hexlos.build(grounds.jacksboro(side), path) as los:
            bench = Bench.of(los, path, pairs)
            for cases in single_pairs, arrays, numba_loops, c_loops, pipe, overlays:
                yield from (measure(case, rounds) for case in cases(bench))


def table_row(result: dict[str, Any]) -> str:
    ratio, target = result["ratio"], result["target"]
    cells = (
        result["query"],
        f"{report.duration(result['seconds'])} a {result['unit']}",
        result["floor"],
        report.duration(result["floor_seconds"]),
        f"{ratio:,.0f}×" if ratio >= 100 else f"{ratio:.3g}×",
        "" if target is None else f"{target}×, {'met' if ratio <= target else 'missed'}",
    )
    return f"| {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--quick", action="store_true", help="a small map, to see that it works")
    parser.add_argument("--json", type=Path, metavar="OUT", help="also write the results here")
    arguments = parser.parse_args()
    side, pairs, rounds = (64, 100_000, 2) if arguments.quick else (256, 1_000_000, 7)
    print(f"Jacksboro, {side}×{side}; the best of {rounds} rounds\n")
    print("| Query | Time | Floor | Time | Ratio | Target |\n|---|---|---|---|---|---|")
    results = []
    for result in measure_all(side, pairs, rounds):
        if arguments.quick:
            result["target"] = None  # the targets are for a dense matrix too large for the cache
        print(table_row(result), flush=True)
        results.append(result)
    if arguments.json:
        run = {"machine": report.machine(), "side": side, "rounds": rounds, "lookups": results}
        arguments.json.parent.mkdir(parents=True, exist_ok=True)
        arguments.json.write_text(json.dumps(run, indent=1), encoding="utf-8")


if __name__ == "__main__":
    main()
