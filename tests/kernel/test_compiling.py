"""The kernel in fresh processes: from its cache, with bounds checks, and for another CPU."""

import json
import os
import subprocess
import sys
from pathlib import Path

import hexlos
from hexlos.kernel.compiler import kernel, on_compile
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
    return [hexlos.build(hexmap, rules=rules).exposure().tolist() for hexmap, rules in gentle]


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
