"""The install of docs/compatibility.md for a bot that only looks answers up."""

import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import hexlos

LOOKUPS = """
los.sees("38.07", "44.05"), los.sees_many([0, 1], [5, 900]).tolist(), los.map.label(77),
los.viewshed("20.12").sum(), los.seen_by(["20.12", "43.20"], max_range=9).sum(),
los.count_seen_by([3, 4]).sum(), los.exposure().sum(), len(los.visible_ids("20.12")),
los.explain("38.07", "44.05").verdict, hexlos.Watch(los, "20.12", hidden=True).sentence,
"""
NEED_MORE = [
    'los.sees("38.07", "44.05", heights=(7, 0))',
    'los.overlay(opaque=["40.06"]).viewshed("38.07")',
    'los.live().hindrance("38.07", "44.05", heights=(7, 0))',
    "hexlos.build(los.map)",
    'hexlos.load("maps/ridge.csv")',
    'hexlos.load("maps/jacksboro.tif")',
    "hexlos.render(los)",
    'hexlos.export(los, "never.tif", exposure=True)',
    "hexlos.jit",
    "hexlos.tactics.move",
]


@pytest.fixture(scope="module")
def run(tmp_path_factory, ridge_file, sample_maps):
    """Runs code in a Python that finds only its standard library, NumPy and hexlos."""
    packages = tmp_path_factory.mktemp("packages")
    for folder in (*Path(np.__path__[0]).parent.glob("numpy*"), *hexlos.__path__, sample_maps):
        unused = shutil.ignore_patterns("tests", "*.nb?")
        shutil.copytree(folder, packages / Path(folder).name, ignore=unused)

    def run(code):
        start = f"import hexlos\nlos = hexlos.open({str(ridge_file)!r})\n"
        command = [sys.executable, "-S", "-E", "-X", "utf8", "-c", start + code]
        done = subprocess.run(command, cwd=packages, capture_output=True, encoding="utf-8")
        assert done.returncode == 0, done.stderr
        return done.stdout.splitlines()

    return run


def test_stored_lookups_give_the_same_answers(run, ridge_file):
    with hexlos.open(ridge_file) as los:
        wanted = eval(f"({LOOKUPS})", {"los": los, "hexlos": hexlos})
    assert run(f"print(({LOOKUPS}))") == [str(wanted)]


def test_anything_else_says_what_to_install(run):
    code = f"""
for call in {NEED_MORE!r}:
    try:
        eval(call)
    except Exception as error:
        print(call, type(error).__name__, "pip install" in str(error))
"""
    assert run(code) == [f"{call} MissingExtra True" for call in NEED_MORE]


def test_so_does_the_command(run):
    code = "from hexlos.__main__ import run\ntry: run()\nexcept SystemExit as stop: print(stop)"
    assert run(code)[0].startswith("Error: The hexlos command needs click; ")
