"""The results as tables and as a plot."""

import platform
import re
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any

import rasterio

import hexlos
from benchmarks import peers
from benchmarks.costs import Ratio
from hexlos.lengths import format_bytes
from hexlos.precompute.plan import thread_count

Result = dict[str, Any]

FOOTNOTE = (
    "~ marks a time scaled up from a sample of observers. GDAL and WhiteboxTools use square cells\n"
    "and another rule, and keep no matrix. Ratios are against hexlos on one thread, file included."
)


def machine() -> dict[str, Any]:
    cpuinfo = Path("/proc/cpuinfo").read_text() if Path("/proc/cpuinfo").exists() else ""
    names = re.findall(r"model name\s*:\s*(.*)", cpuinfo)
    return {
        "cpu": names[0] if names else platform.processor(),
        "vectors": [name for name in ("avx2", "avx512bw", "asimd") if f" {name} " in cpuinfo],
        "cores": thread_count(None),
        "system": f"{platform.system()} {platform.machine()}",
        "python": platform.python_version(),
        "hexlos": hexlos.__version__,
        **{name: version(name) for name in ("numba", "numpy", "h5py")},
        "gdal": rasterio.__gdal_version__,
        "whitebox_tools": peers.whitebox_version(),
    }


def _markdown(heading: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(heading, *rows, strict=True)]
    lines = [heading, ["-" * width for width in widths], *rows]
    return "\n".join("| " + " | ".join(map(str.ljust, line, widths)) + " |" for line in lines)


def _figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}" if value >= 1 else f"{value:.2g}"


def duration(time: float) -> str:
    scales = (1e-9, "ns"), (1e-6, "µs"), (1e-3, "ms")
    scale, unit = next((pair for pair in scales if time < 999.5 * pair[0]), (1, "s"))
    return f"{time / scale:.3g} {unit}"


def quantity(value: float, unit: str) -> str:
    spell = {"s": duration, "bytes": format_bytes}.get(unit)
    return spell(value) if spell else f"{_figure(value)}{unit}"


def title(result: Result) -> str:
    rows, cols = result["shape"]
    rules = "" if result["rules"] == "slope" else f", {result['rules']}"
    return f"{result['ground']}{rules}, " + (f"{rows}²" if rows == cols else f"{cols}×{rows}")


def _other(other: Result | None) -> str:
    if other is None:
        return ""
    return f"{'~' * other['extrapolated']}{_figure(other['seconds'])} s, {_figure(other['ratio'])}×"


def build_tables(results: Sequence[Result]) -> str:
    speed, phases, others = [], [], []
    for result in results:
        one, many = result["builds"][0], result["builds"][-1]
        speed.append(
            [
                title(result),
                f"{result['visible_share']:.1%}",
                f"{_figure(one['seconds'])} s",
                f"{_figure(one['pairs_a_second'] / 1e9)} G",
                _other(result["others"].get("compiled walk")),
                f"{_figure(many['seconds'])} s, {one['seconds'] / many['seconds']:.2f}×",
                format_bytes(max(one["peak_memory_bytes"], many["peak_memory_bytes"])),
                format_bytes(one["file_bytes"]),
            ]
        )
        phases.append([title(result), *(f"{_figure(time)} s" for time in one["phases"].values())])
        found = [result["others"].get(name) for name in ("GDAL viewshed", "WhiteboxTools")]
        others += [[title(result), speed[-1][2], *map(_other, found)]] if any(found) else []
    threads = f"{results[0]['builds'][-1]['threads']} threads"
    heading = (
        "Map",
        "Visible",
        "1 thread",
        "Pairs/s",
        "Compiled walk",
        threads,
        "Peak memory",
        "File",
    )
    tables = [_markdown(heading, speed)]
    tables += (
        [_markdown(("Map", "hexlos", "GDAL viewshed", "WhiteboxTools"), others)] if others else []
    )
    tables.append(_markdown(("Phases, 1 thread", *results[0]["builds"][0]["phases"]), phases))
    return "\n\n".join([*tables, FOOTNOTE])


def ratio_table(ratios: Sequence[Ratio]) -> str:
    rows = [
        [
            what,
            f"{_figure(value)} {unit}",
            against,
            f"{_figure(baseline)} {unit}",
            f"{value / baseline:.2f}",
        ]
        for what, value, against, baseline, unit in ratios
    ]
    return _markdown(("Case", "Measured", "Against", "Measured", "Ratio"), rows)


def plot(results: Sequence[Result], path: Path) -> None:
    """Time on one core against hex count."""
    from matplotlib.figure import Figure

    series: dict[tuple[str, str], list[tuple[int, float]]] = {}
    for result in results:
        if result["rules"] == "slope" and "," not in result["ground"]:
            points = {"hexlos": result["builds"][0]}
            points |= result["others"] if result["ground"] == "Jacksboro" else {}
            for program, timing in points.items():
                line = series.setdefault((program, result["ground"]), [])
                line.append((result["hexes"], timing["seconds"]))
    figure = Figure(figsize=(9, 5), layout="constrained")
    axes = figure.subplots()
    okabe_ito = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#000000")
    ours = [key for key in series if key[0] == "hexlos"]
    for number, key in enumerate([key for key in series if key not in ours]):
        style = {
            "color": "#666666",
            "linestyle": "--",
            "marker": "xs^"[number],
            "fillstyle": "none",
        }
        axes.loglog(*zip(*series[key], strict=True), label=", ".join(key), **style)
    for number, key in enumerate(ours):
        style = {"color": okabe_ito[number % 7], "marker": "oDvPsX*"[number % 7]}
        axes.loglog(*zip(*series[key], strict=True), label=", ".join(key), **style)
    axes.set(xlabel="hexes", ylabel="seconds, one core", title="Sight between every pair of hexes")
    sizes = sorted({hexes for line in series.values() for hexes, _ in line})
    axes.set_xticks(sizes, [f"{hexes:,}" for hexes in sizes])
    axes.set_xticks([], minor=True)
    axes.grid(which="major", color="#dddddd")
    figure.legend(loc="outside right center", frameon=False)
    figure.savefig(path, dpi=110)
