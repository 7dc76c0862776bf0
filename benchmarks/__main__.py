"""`python -m benchmarks`: builds beside their baselines, as tables, JSON and a plot."""

import json
import tempfile
from pathlib import Path

import click

import hexlos
from benchmarks import builds, costs, grounds, report, rules, searching

PARTS = ("builds", "costs", "rules", "searching")
_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.command()
@click.option("--quick", is_flag=True, help="Smaller maps and samples.")
@click.option("--map", "maps", type=_FILE, multiple=True, help="Also build this map.")
@click.option(
    "--synthetic",
    type=(click.Choice(list(grounds.SYNTHETIC)), click.IntRange(1, 4096)),
    metavar="GROUND SIDE",
    multiple=True,
    help=f"Also build this ground: {', '.join(grounds.SYNTHETIC)}.",
)
@click.option(
    "--peaks", type=_FILE, help="The raster for peak-to-peak lines.  [default: Jacksboro]"
)
@click.option("--board", type=_FILE, help="A MegaMek board to build under rules with tests.")
@click.option("--only", type=click.Choice([*PARTS, "maps"]), help="maps: just those that you name.")
@click.option("--out", type=click.Path(path_type=Path), default="out/benchmarks", show_default=True)
def main(
    quick: bool,
    maps: tuple[Path, ...],
    synthetic: tuple[tuple[str, int], ...],
    peaks: Path | None,
    board: Path | None,
    only: str | None,
    out: Path,
) -> None:
    """Benchmark hexlos. The full run takes about 15 minutes, and 1 GB of disk under --out."""
    out.mkdir(parents=True, exist_ok=True)
    machine = report.machine()
    click.echo(", ".join(f"{name} {value}" for name, value in machine.items() if value))
    standard = builds.standard_cases(quick) if only in (None, "builds") else ()
    named = [builds.Case(name, grounds.SYNTHETIC[name](side)) for name, side in synthetic]
    named += [builds.Case(path.name, hexlos.load(path)) for path in maps]
    ratios = []
    # Beside the results, since the system's temporary folder may be in memory.
    with tempfile.TemporaryDirectory(dir=out) as folder:
        scratch = Path(folder).absolute()
        results = list(builds.measure_all([*standard, *named], scratch, quick))
        if only in (None, "costs"):
            for part in (costs.range_limit, costs.updates, costs.start_up):
                ratios += part(scratch, quick)
            if peaks or not quick:
                source, hex_size = (
                    (peaks, "330ft") if peaks else (grounds.MAPS / "jacksboro.tif", "300m")
                )
                ratios += costs.peak_lines(
                    source.name, hexlos.load(source, hex_size=hex_size), scratch
                )
        if only in (None, "rules"):
            ratios += [*rules.heights(scratch, quick), *rules.woods_and_walls(scratch, quick)]
            ratios += rules.own_slopes(scratch, quick)
            ratios += rules.on_board(board, scratch, quick) if board else []
        if only in (None, "searching"):
            ratios += [*searching.steps(scratch, quick), *searching.id_lists(scratch, quick)]

    everything = {"machine": machine, "builds": results, "ratios": [r._asdict() for r in ratios]}
    (out / "results.json").write_text(json.dumps(everything, indent=1), encoding="utf-8")
    if results:
        click.echo("\n" + report.build_tables(results))
        report.plot(results, out / "time.png")
    if ratios:
        click.echo("\n" + report.ratio_table(ratios))
    click.echo(f"\nResults are in {out}")


if __name__ == "__main__":
    main()
