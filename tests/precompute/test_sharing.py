"""Builds beside other builds, and beside readers."""

import errno
import os
import shutil
import signal
import sys
import time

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
    start_child,
    stop_at,
)


@pytest.mark.parametrize("share", [0, 0.5, 1])
def test_a_second_job_on_one_path_is_refused(share, earlier, long_build):
    def intrude():
        with pytest.raises(hexlos.FileError, match="another build is writing"):
            hexlos.build(hills(2), earlier)
        with pytest.raises(hexlos.FileError, match="another build is writing"):
            hexlos.update(earlier, hills(2))

    def intrude_from_here_and_outside():
        intrude()
        codes.append(exit_code(start_child(intrude)))

    codes = []
    hexlos.build(hills(), earlier, progress=once_at(share, intrude_from_here_and_outside)).close()
    assert (codes, earlier.read_bytes(), names(earlier.parent)) == ([0], built(hills()), ["map.h5"])


def test_builds_that_race_for_one_path_each_get_their_own_file(earlier, long_build):
    maps = [hills(seed, side=16) for seed in range(4)]
    files = [built(hexmap) for hexmap in maps]

    def keep_building(hexmap):
        wins = 0
        while wins < 4:
            try:
                with hexlos.build(hexmap, earlier) as los:
                    assert np.array_equal(los.map.level, hexmap.level)
                wins += 1
            except hexlos.FileError as error:
                assert "another build is writing" in str(error)
                time.sleep(0.001)
            else:
                assert earlier.read_bytes() in files

    children = [start_child(keep_building, hexmap) for hexmap in maps]
    assert [exit_code(child) for child in children] == [0] * 4
    assert names(earlier.parent) == ["map.h5"]


@pytest.mark.skipif(sys.platform == "win32", reason="Windows will not delete an open file")
@pytest.mark.parametrize("share", [0.3, SWEPT, 1])
@pytest.mark.parametrize("fault", ["the folder is deleted", "the disk has no locks"])
def test_two_builds_never_mix_even_without_the_lock(fault, share, earlier, long_build, monkeypatch):
    def no_locks(*_):
        raise OSError(errno.ENOLCK, "No locks available")

    def intrude():
        if fault == "the folder is deleted":
            shutil.rmtree(f"{earlier}.hexlos-work")
        with pytest.raises(Stop):
            hexlos.build(hills(2), earlier, progress=stop_at(SWEPT))

    if fault == "the disk has no locks":
        monkeypatch.setattr("fcntl.flock", no_locks)
    with pytest.raises(hexlos.FileError, match="another build took it over"):
        hexlos.build(hills(), earlier, progress=once_at(share, intrude))
    assert earlier.read_bytes() == built(hills(1))
    hexlos.build(hills(2), earlier).close()
    assert (earlier.read_bytes(), names(earlier.parent)) == (built(hills(2)), ["map.h5"])


def test_a_worker_that_outlives_a_killed_build_does_not_block_the_next(earlier):
    forked = forking().Event()
    until_closed, keep_open = os.pipe()

    def fork_then_die():
        if not os.fork():
            os.close(keep_open)
            forked.set()
            os.read(until_closed, 1)
            os._exit(0)
        signal.raise_signal(signal.SIGKILL)

    child = start_child(lambda: hexlos.build(hills(), earlier, progress=once_at(0, fork_then_die)))
    try:
        assert forked.wait(120)
        while child.is_alive():  # `join` would wait for the worker too
            time.sleep(0.01)
        hexlos.build(hills(), earlier).close()
    finally:
        os.close(keep_open)
        os.close(until_closed)
    assert earlier.read_bytes() == built(hills())


@pytest.mark.skipif(sys.platform == "win32", reason="Windows will not overwrite a mapped file")
def test_an_update_whose_file_is_copied_over_leaves_nothing_to_be_taken_for_whole(
    earlier, monkeypatch
):
    def copy_over():
        with earlier.open("r+b") as file:
            file.write(built(hills(2))[:4096])

    monkeypatch.setattr("hexlos.store.reader.MOST_BYTES_READ_WHOLE", 0)
    edited = hills(1).replace(obstacle={100: 9})
    with pytest.raises(hexlos.FileError, match="overwritten"):
        hexlos.update(earlier, edited, progress=once_at(SWEPT, copy_over))
    assert not list(earlier.parent.glob("*/finished.h5"))


def test_eight_readers_during_a_rebuild_and_an_update(earlier, long_build):
    maps = [hills(1), hills(), hills().replace(obstacle={1000: 9})]
    units = range(0, 2304, 97)
    answers = {los.fingerprint: los.count_seen_by(units) for los in map(hexlos.build, maps)}
    ready, over = forking().Barrier(9), forking().Event()

    def read():
        held, last = hexlos.open(earlier), False
        ready.wait(120)
        while not last:
            last = over.wait(0.005)
            with hexlos.open(earlier) as fresh:
                for los in (held, fresh):
                    assert np.array_equal(los.count_seen_by(units), answers[los.fingerprint])
        assert [held.fingerprint, fresh.fingerprint] == [*answers][::2]

    readers = [start_child(read) for _ in range(8)]
    try:
        ready.wait(120)
        hexlos.build(maps[1], earlier).close()
        hexlos.update(earlier, maps[2])
    finally:
        over.set()
        codes = [exit_code(reader) for reader in readers]
    assert codes == [0] * 8
