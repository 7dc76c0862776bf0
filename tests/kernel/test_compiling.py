"""The kernel in fresh processes: from its cache, with bounds checks, and for another CPU."""

import ast
import importlib
import json
import os
import subprocess
import sys
from pathlib import Path
from unittest import mock

import pytest

import hexlos
from hexlos.kernel.compiler import SOURCES, kernel, on_compile
from tests.random_maps import random_case

ROOT = Path(__file__).resolve().parents[2]


def answers():
    """Maps that need only the commonest keys, since each kind compiles by itself."""
    cases = (random_case(seed, name) for seed in range(25) for name in ("slope", "lob"))
    gentle = [
        (hexmap, rules)
        for _, hexmap, rules in cases
        if hexmap.top.max() - hexmap.level[hexmap.present].min() < 200
    ]
    assert len(gentle) > 15
    one_hex = hexlos.HexMap.from_arrays([[0]], obstacle=[[1]])
    gentle += [(one_hex, hexlos.Rules()), (one_hex, hexlos.Rules(heights=(0, 300)))]
    found = []
    for most_walked in (10**6, 0):
        with mock.patch("hexlos.kernel.sweeper.MOST_WALKED_TIERS", most_walked):
            found += [hexlos.build(m, rules=rules).exposure().tolist() for m, rules in gentle]
    return found


def report():
    compiled = []
    with on_compile(lambda: compiled.append(True)):
        print(json.dumps({"answers": answers(), "compiled": bool(compiled)}))


def in_fresh_process(**environment):
    code = "from tests.kernel.test_compiling import report; report()"
    result = subprocess.run(
        [sys.executable, "-c", code],
        cwd=ROOT,
        env={**os.environ, **environment},
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


def test_checked_code_for_a_generic_cpu_gives_the_same_and_is_cached(tmp_path):
    settings = {
        "NUMBA_CACHE_DIR": str(tmp_path),
        "NUMBA_BOUNDSCHECK": "1",
        "NUMBA_CPU_NAME": "generic",
    }
    expected = answers()
    assert in_fresh_process(**settings) == {"answers": expected, "compiled": True}
    assert in_fresh_process(**settings) == {"answers": expected, "compiled": False}


def test_a_kernel_with_nowhere_to_be_cached_still_runs():
    namespace = {}
    exec("def twice(x): return 2 * x", namespace)  # it has no file, so Numba finds no folder
    assert kernel(namespace["twice"])(21) == 42


@pytest.mark.parametrize("ending", ["nbi", "nbc"])
@pytest.mark.parametrize("bytes_left", [0, 40])
def test_a_cache_that_was_cut_short_is_compiled_again(ending, bytes_left, tmp_path, monkeypatch):
    (tmp_path / "doubling.py").write_text("def twice(x): return 2 * x")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr("numba.config.CACHE_DIR", "")

    def compiles():
        sys.modules.pop("doubling", None)
        announced = []
        with on_compile(lambda: announced.append(True)):
            assert kernel(importlib.import_module("doubling").twice)(21) == 42
        return bool(announced)

    assert compiles()
    [cached] = tmp_path.rglob(f"*.{ending}")
    os.truncate(cached, bytes_left)
    assert [compiles(), compiles()] == [True, False]


def test_a_full_disk_under_the_cache_costs_only_the_caching(tmp_path):
    resource = pytest.importorskip("resource")
    (tmp_path / "doubling.py").write_text(
        "from hexlos.kernel.compiler import kernel\n"
        "@kernel\n"
        "def twice(x): return 2 * x\n"
        "print(twice(21))"
    )
    result = subprocess.run(
        [sys.executable, "-B", "doubling.py"],
        cwd=tmp_path,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0)),
        capture_output=True,
        text=True,
    )
    assert (result.stdout, result.returncode) == ("42\n", 0), result.stderr
    assert not list(tmp_path.rglob("*.nbc"))


def test_the_caches_key_covers_every_constant_that_a_kernel_imports():
    package = Path(hexlos.__file__).parent
    covered = [file for pattern in SOURCES for file in package.glob(pattern)]
    assert set(package.glob("kernel/**/*.py")) <= set(covered)
    defined, imported = set(), set()
    for file in covered:
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
                defined.add(node.id)
            if isinstance(node, ast.ImportFrom) and package / "kernel" in file.parents:
                imported.update(name.name for name in node.names if name.name.isupper())
    assert "CLOSE_RANGE" in imported
    assert imported <= defined
