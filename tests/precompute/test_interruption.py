"""Whatever stops a build, the file is the old one or the new one, and a rerun finishes the job."""

import dataclasses
import itertools
import os
import signal
import subprocess
import sys
import threading

import numpy as np
import pytest

import hexlos
from tests.precompute.builds import (
    SWEPT,
    Stop,
    built,
    exit_code,
    forking,
    hills,
    names,
    once_at,
    resumed_share,
    start_child,
    stop_at,
)

DISK_CALLS = {
    *("mkdir", "open", "flock", "write", "flush", "truncate", "fsync"),
    *("chmod", "replace", "unlink", "rmdir"),
}
EDITED = hills(1).replace(obstacle={100: 9, 1500: 9})
JOBS = {
    "build": lambda path, **options: hexlos.build(EDITED, path, **options).close(),
    "update": lambda path, **options: hexlos.update(path, EDITED, **options),
}


def watch_disk_calls(job, path, on_call):
    def profile(frame, event, function):
        if event == "c_call" and function.__name__ in DISK_CALLS:
            on_call()

    sys.setprofile(profile)
    try:
        job(path, threads=2)
    finally:
        sys.setprofile(None)


def signal_at(moment, number, job, path):
    calls = itertools.count()
    signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        watch_disk_calls(job, path, lambda: next(calls) == moment and signal.raise_signal(number))
    except KeyboardInterrupt:
        os._exit(130)


@pytest.mark.parametrize("name", ["SIGKILL", "SIGINT"])
@pytest.mark.parametrize("kind", JOBS)
def test_a_signal_at_any_moment(kind, name, earlier, long_build):
    def job(path, **options):
        if kind == "build":
            hexlos.build(edited, path, **options).close()
        else:
            hexlos.update(path, edited, **options)

    forking()
    edited = hills(1, side=24).replace(obstacle={100: 9})  # more batches would only repeat moments
    old, new, calls, outcomes = built(hills(1, side=24)), built(edited), itertools.count(), set()
    earlier.write_bytes(old)
    job(earlier)  # loads the kernel, which opens files too
    earlier.write_bytes(old)
    watch_disk_calls(job, earlier, calls.__next__)
    count, number = next(calls), getattr(signal, name)
    at_random = np.random.default_rng(number).integers(0, count, 8).tolist()
    for moment in [*at_random, *range(count - 16, count)]:  # the last ones swap the files
        earlier.write_bytes(old)
        child = start_child(signal_at, moment, number, job, earlier)
        assert exit_code(child) == (130 if name == "SIGINT" else -number)
        outcomes.add((old, new).index(earlier.read_bytes()))
        job(earlier)
        assert (earlier.read_bytes() == new, names(earlier.parent)) == (True, ["map.h5"])
    assert outcomes == {0, 1}


@pytest.mark.parametrize("share", [0.5, 0.95])
@pytest.mark.parametrize("job", JOBS.values(), ids=JOBS)
def test_a_killed_job_resumes_from_its_finished_tiles(job, share, earlier, long_build):
    die = once_at(share, lambda: signal.raise_signal(signal.SIGKILL))
    assert exit_code(start_child(lambda: job(earlier, progress=die))) == -signal.SIGKILL
    assert resumed_share(job, earlier) >= min(share, SWEPT)
    assert (earlier.read_bytes(), names(earlier.parent)) == (built(EDITED), ["map.h5"])


def interrupt(path, job=JOBS["build"], error=Stop):
    with pytest.raises(error):
        job(path, progress=stop_at(0.5, error))
    return path.with_name("map.h5.hexlos-work") / "sweeps"


@pytest.mark.parametrize("error", [KeyboardInterrupt, OSError])
def test_a_short_build_saves_its_tiles_when_it_is_stopped(error, earlier):
    interrupt(earlier, error=error)
    assert not [thread for thread in threading.enumerate() if thread.name.startswith("hexlos")]
    assert resumed_share(hexlos.build, EDITED, earlier, threads=3) >= 0.5
    assert earlier.read_bytes() == built(EDITED)


@pytest.mark.parametrize(
    ("hexmap", "rules"),
    [
        (EDITED.replace(obstacle={5: 9}), None),
        (dataclasses.replace(EDITED, level_height=1), None),
        (EDITED, hexlos.Rules(eye=1)),
        (EDITED, hexlos.Rules(hexside="both")),
    ],
)
def test_tiles_of_another_map_or_rules_are_never_used(hexmap, rules, earlier):
    interrupt(earlier)
    assert resumed_share(hexlos.build, hexmap, earlier, rules=rules) == 0
    assert (earlier.read_bytes(), names(earlier.parent)) == (built(hexmap, rules), ["map.h5"])


def test_the_partial_tiles_of_an_update_serve_no_other_job(earlier):
    interrupt(earlier, JOBS["update"])
    assert resumed_share(JOBS["build"], earlier) == 0
    earlier.write_bytes(built(hills(1)))
    interrupt(earlier, JOBS["update"])
    earlier.write_bytes(built(hills(1).replace(obstacle={2000: 9})))
    assert resumed_share(JOBS["update"], earlier) == 0
    assert earlier.read_bytes() == built(EDITED)


def test_a_damaged_working_file_costs_only_time(earlier):
    random, shares = np.random.default_rng(0), []
    for cut in (True, False) * 6:
        sweeps = interrupt(earlier)
        data = bytearray(sweeps.read_bytes())
        place = int(len(data) * random.random() ** 4)
        data[place] ^= 1 << int(random.integers(8))
        sweeps.write_bytes(data[:place] if cut else data)
        shares.append(resumed_share(hexlos.build, EDITED, earlier))
        assert earlier.read_bytes() == built(EDITED)
    assert 0 < max(shares) < 0.5


CTRL_C_AT_A_CALL = """
import itertools, signal, sys
import hexlos.precompute
from hexlos.cli import main

_, name, number, *command = sys.argv
calls = itertools.count(1)

def profile(frame, event, _):
    if event == "call" and frame.f_code.co_qualname.endswith(name) and next(calls) == int(number):
        sys.setprofile(None)
        signal.raise_signal(signal.SIGINT)

signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job inherits "ignore"
sys.setprofile(profile)
main(command)
"""


@pytest.mark.parametrize(
    ("function", "call", "resumed"),
    [("Journal.add", 21, "Resuming from 44%"), ("_raw_object_cache_getbuffer", 1, None)],
    ids=["while sweeping", "in a callback from LLVM"],
)
def test_ctrl_c_stops_the_command_and_the_same_command_resumes(
    function, call, resumed, tmp_path, sample_maps, cli
):
    expected = built(hexlos.load(sample_maps / "ridge.csv"))
    command = ["build", str(sample_maps / "ridge.csv"), "-o", str(tmp_path / "map.h5")]
    script = [sys.executable, "-c", CTRL_C_AT_A_CALL, function, str(call)]
    result = subprocess.run([*script, *command], capture_output=True, text=True)
    assert result.returncode == 130
    assert result.stderr.endswith("Run the same command to resume.\n")
    assert "Traceback" not in result.stderr
    messages = cli(*command).stderr
    assert resumed in messages if resumed else "Resuming" not in messages
    assert ((tmp_path / "map.h5").read_bytes(), names(tmp_path)) == (expected, ["map.h5"])
