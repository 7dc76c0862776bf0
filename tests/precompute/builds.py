"""Maps to build, and ways to stop a build."""

import functools
import multiprocessing
import tempfile
from pathlib import Path

import numpy as np
import pytest

import hexlos
from hexlos.precompute.pipeline import JOIN_STEPS, SWEEP_STEPS

SWEPT = SWEEP_STEPS / (SWEEP_STEPS + JOIN_STEPS)
"""The share of a build's progress at which its sweep ends."""


@functools.cache
def hills(seed=0, side=48):
    random = np.random.default_rng(seed)
    row, col = np.indices((side, side)) + 100 * random.random()
    level = np.rint(4 * np.sin(row / 5) + 4 * np.cos(col / 7))
    return hexlos.HexMap.from_arrays(level, obstacle=2 * (random.random(level.shape) < 0.05))


@functools.cache
def built(hexmap, rules=None):
    """The bytes of an undisturbed build."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "map.h5"
        hexlos.build(hexmap, path, rules=rules, threads=1).close()
        return path.read_bytes()


def names(folder):
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*"))


class Stop(Exception):
    pass


def once_at(share, action):
    """A `progress` that acts when this share of the work is done."""
    actions = [action]

    def progress(done, total):
        if actions and done >= share * total:
            actions.pop()()

    return progress


def stop_at(share, error=Stop):
    def stop():
        raise error

    return once_at(share, stop)


def resumed_share(job, *args, **options):
    """Runs `build` or `update` to its end. Gives the share that was done before it began."""
    shares = []
    job(*args, progress=lambda done, total: shares.append(done / total), **options)
    return shares[0]


def forking():
    if "fork" not in multiprocessing.get_all_start_methods():
        pytest.skip("this platform cannot fork")
    return multiprocessing.get_context("fork")


def start_child(work, *args):
    """A fork starts with the kernel loaded, so a test can afford many."""
    child = forking().Process(target=work, args=args)
    child.start()
    return child


def exit_code(child):
    child.join(120)
    code = child.exitcode
    child.kill()
    return code
