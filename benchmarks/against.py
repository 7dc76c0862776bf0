"""`python -m benchmarks.against`: this checkout beside an earlier one, in the same run."""

import io
import json
import os
import shutil
import subprocess
import sys
import tempfile
import zipfile
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from statistics import median
from typing import Any

import click

from benchmarks import report
from benchmarks.cases import CASES, Figure

ROOT = Path(__file__).resolve().parents[1]
_FILE = click.Path(exists=True, dir_okay=False, resolve_path=True)


def copy_engine(source: str, folder: Path) -> Path:
    """A folder is copied too, so that no compiled code is left in it."""
    engine = folder / "engine"
    if Path(source, "engine", "hexlos").is_dir():
        return shutil.copytree(Path(source, "engine"), engine)
    command = "git", "archive", "--format=zip", "--end-of-options", source, "engine"
    archive = subprocess.run(command, cwd=ROOT, stdout=subprocess.PIPE, check=False)
    if archive.returncode:
        raise click.UsageError(f"{source} is neither a commit nor a checkout of hexlos")
    zipfile.ZipFile(io.BytesIO(archive.stdout)).extractall(folder)
    return engine


@contextmanager
def side(name: str, engine: Path, options: dict[str, Any]) -> Iterator[Callable[[], list[Figure]]]:
    """A process for one case on one engine, and a function that has it take a turn."""
    with subprocess.Popen(
        [sys.executable, "-m", "benchmarks.cases", name, str(engine), json.dumps(options)],
        cwd=ROOT,
        env={**os.environ, "PYTHONPATH": os.pathsep.join([str(engine), str(ROOT)])},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    ) as process:

        def take_turn() -> list[Figure]:
            assert process.stdin and process.stdout
            print(file=process.stdin, flush=True)
            if not (line := process.stdout.readline()):
                raise click.ClickException(f"{name} failed on {engine}")
            return [Figure(*fields) for fields in json.loads(line)]

        yield take_turn


def compare(
    name: str, engines: list[Path], scratch: Path, options: dict[str, Any]
) -> Iterator[tuple[str, ...]]:
    """A table's rows: each figure's median on the two engines, and their ratio."""
    values: dict[tuple[str, str], list[list[float]]] = defaultdict(list)
    with ExitStack() as stack:
        sides = [
            stack.enter_context(side(name, engine, options | own))
            for n, engine in enumerate(engines)
            for own in [{"folder": str(scratch / str(n)), "is_earlier": n == 0}]
        ]
        for number in range(1 if options["quick"] else CASES[name].rounds):
            click.echo(f"Round {number + 1}: {name}", err=True)
            order = -1 if number % 2 else 1  # so that neither side always goes first
            turns = [take_turn() for take_turn in sides[::order]][::order]
            for old, new in zip(*turns, strict=True):
                if old.answers != new.answers:
                    raise click.ClickException(f"{new.what}: the two sides' answers differ")
                values[new.what, new.unit].append([old.value, new.value])
    for (what, unit), rounds in values.items():
        before, now = map(median, zip(*rounds, strict=True))
        ratio = report.quantity(before / now, "×") if now else ""
        yield what, report.quantity(before, unit), report.quantity(now, unit), ratio


@click.command(epilog=f"Cases: {', '.join(CASES)}.")
@click.argument("earlier", metavar="COMMIT_OR_FOLDER")
@click.argument("names", nargs=-1, type=click.Choice(list(CASES)), metavar="[--only CASE...]")
@click.option("--only", multiple=True, type=click.Choice(list(CASES)), metavar="CASE...")
@click.option("--large", type=_FILE, help="The raster for the large build and its lookups.")
@click.option("--peaks", type=_FILE, help="The raster for peak-to-peak lines.")
@click.option("--board", type=_FILE, help="A MegaMek board, for rules with tests.")
@click.option("--quick", is_flag=True, help="Small maps and one round, to see that it works.")
@click.option("--out", type=click.Path(path_type=Path), default="out/benchmarks", show_default=True)
def main(
    earlier: str, names: tuple[str, ...], only: tuple[str, ...], out: Path, **options: Any
) -> None:
    """Measure this checkout beside an earlier one. The maps are built under --out."""
    possible = [name for name, case in CASES.items() if not case.needs or options[case.needs]]
    chosen = [*only, *names] or possible
    for name in chosen:
        if name not in possible:
            raise click.UsageError(f"{name} needs --{CASES[name].needs}")
    out.mkdir(parents=True, exist_ok=True)
    # Not in the system's temporary folder, which may be in memory.
    with tempfile.TemporaryDirectory(dir=out) as folder:
        scratch = Path(folder).resolve()
        engines = [copy_engine(earlier, scratch), ROOT / "engine"]
        click.echo(f"| Case | {earlier} | Now | Earlier ÷ now |\n|---|---|---|---|")
        for name in chosen:
            for row in compare(name, engines, scratch, options):
                click.echo(f"| {' | '.join(row)} |")


if __name__ == "__main__":
    main()
