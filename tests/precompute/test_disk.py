"""Disks that are full, or will not be written to."""

import contextlib
import gc
import os
import shutil
import subprocess
import sys
import tempfile
import types
from pathlib import Path

import numpy as np
import pytest

import hexlos
from tests.precompute.builds import SWEPT, built, exit_code, hills, names, once_at, start_child

NOBODY = 65534
JOBS = {
    "build": lambda path, **options: hexlos.build(hills(), path, **options).close(),
    "update": lambda path, **options: hexlos.update(path, hills(), **options),
}
each_job = pytest.mark.parametrize("job", JOBS.values(), ids=JOBS)


@pytest.fixture
def small_disk(tmp_path):
    """The earlier file, on a disk of 4 MB."""
    (disk := tmp_path / "disk").mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", "size=4m", "tmpfs", disk]
    if sys.platform != "linux" or not shutil.which("mount") or subprocess.run(mount).returncode:
        pytest.skip("this user cannot mount a small disk")
    try:
        (disk / "map.h5").write_bytes(built(hills(1)))
        yield disk / "map.h5"
    finally:
        subprocess.run(["umount", "--lazy", disk], check=True)


def fill(disk, leaving=0):
    (disk / "filler").write_bytes(bytes(max(shutil.disk_usage(disk).free - leaving, 0)))


@each_job
def test_a_job_that_cannot_fit_is_refused_before_it_starts(job, small_disk):
    fill(small_disk.parent, leaving=len(built(hills())) // 2)
    with pytest.raises(hexlos.BuildError, match=r"needs about .* of disk, and .* is free"):
        job(small_disk, progress=lambda *_: pytest.fail("it started"))
    assert names(small_disk.parent) == ["filler", "map.h5"]


def test_a_build_that_cannot_fit_in_memory_is_refused(monkeypatch):
    monkeypatch.setattr("psutil.virtual_memory", lambda: types.SimpleNamespace(total=10_000))
    with pytest.raises(hexlos.BuildError, match="Give it a path"):
        hexlos.build(hills(), progress=lambda *_: pytest.fail("it started"))


def test_a_containers_limit_on_memory_counts(tmp_path, monkeypatch):
    (tmp_path / "none").write_text("max\n")
    (tmp_path / "small").write_text("10000\n")
    limits = [tmp_path / name for name in ("missing", "none", "small")]
    monkeypatch.setattr("hexlos.precompute.estimating._CONTAINER_LIMITS", limits)
    with pytest.raises(hexlos.BuildError, match="Give it a path"):
        hexlos.build(hills(), progress=lambda *_: pytest.fail("it started"))


@each_job
@pytest.mark.parametrize("share", [0, 0.4, SWEPT, 1])
def test_a_disk_that_fills_up_meanwhile(job, share, small_disk, long_build):
    disk = small_disk.parent
    with pytest.raises(hexlos.FileError, match=r"cannot write .*map\.h5: No space left"):
        job(small_disk, progress=once_at(share, lambda: fill(disk)))
    assert small_disk.read_bytes() == built(hills(1))
    assert not list(disk.glob("*/draft"))
    (disk / "filler").unlink()
    job(small_disk)
    assert (small_disk.read_bytes(), names(disk)) == (built(hills()), ["map.h5"])


@each_job
@pytest.mark.parametrize("share", [0, 0.001, 0.1, 0.7, 0.97, 0.999999])
def test_a_limit_on_the_size_of_files(job, share, earlier, long_build):
    resource = pytest.importorskip("resource", reason="this platform has no such limit")
    limit = int(share * len(built(hills())))

    def limited():
        resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))
        with pytest.raises(hexlos.FileError, match=r"cannot write .*: File too large"):
            job(earlier)

    assert exit_code(start_child(limited)) == 0
    assert earlier.read_bytes() == built(hills(1))
    job(earlier)
    assert (earlier.read_bytes(), names(earlier.parent)) == (built(hills()), ["map.h5"])


@contextlib.contextmanager
def unprivileged():
    """Root may write anywhere."""
    user = os.geteuid()
    os.seteuid(user or NOBODY)
    try:
        yield
    finally:
        os.seteuid(user)


@pytest.fixture
def own_file(earlier):
    """The earlier file, in a folder that belongs to an ordinary user, as whom the test runs."""
    if sys.platform == "win32":
        pytest.skip("Windows has no read-only folders")
    built(hills())
    # That user may not be able to read the code, so all of it is loaded first.
    hexlos.update(earlier, hills(1).replace(obstacle={0: 9}))
    hexlos.verify(earlier)
    with unprivileged(), tempfile.TemporaryDirectory() as folder:
        (path := Path(folder) / "map.h5").write_bytes(built(hills(1)))
        yield path
        path.parent.chmod(0o700)


@each_job
def test_a_read_only_folder_can_be_read_and_not_written(job, own_file):
    own_file.chmod(0o444)
    own_file.parent.chmod(0o555)
    with pytest.raises(hexlos.FileError, match=r"cannot write .*: Permission denied"):
        job(own_file)
    assert names(own_file.parent) == ["map.h5"]
    assert hexlos.verify(own_file, hills(1)).pairs


@contextlib.contextmanager
def refused_rename(path):
    with pytest.raises(hexlos.FileError, match=r"The new file is .*finished\.h5") as caught:
        yield once_at(1, lambda: path.parent.chmod(0o555))
    path.parent.chmod(0o700)
    assert "\n" not in str(caught.value)
    assert path.read_bytes() == built(hills(1))


@each_job
def test_after_a_refused_rename_a_rerun_only_renames(job, own_file):
    undisturbed = job(own_file)
    own_file.write_bytes(built(hills(1)))
    with refused_rename(own_file) as progress:
        job(own_file, progress=progress)
    assert job(own_file, progress=lambda *_: pytest.fail("it started again")) == undisturbed
    assert (own_file.read_bytes(), names(own_file.parent)) == (built(hills()), ["map.h5"])


@pytest.mark.parametrize("fault", ["damage", "another map", "no matrix"])
def test_a_finished_file_that_is_not_the_one_asked_for_is_not_renamed(fault, own_file):
    hexmap = hills(2 * (fault == "another map"))
    with refused_rename(own_file) as progress:
        hexlos.build(hexmap, own_file, progress=progress)
    [finished] = own_file.parent.glob("*/finished.h5")
    if fault == "no matrix":
        hexlos.build(hexmap, finished, matrix=False)
    if fault == "damage":
        data = np.fromfile(finished, np.uint8)
        data[len(data) // 2] ^= 1
        data.tofile(finished)
    hexlos.build(hills(), own_file).close()
    assert (own_file.read_bytes(), names(own_file.parent)) == (built(hills()), ["map.h5"])


@each_job
@pytest.mark.skipif(sys.platform != "linux", reason="this looks in /proc")
def test_no_file_is_open_while_it_is_renamed_or_replaced(job, earlier, monkeypatch):
    """Windows would refuse."""
    replace, in_use = os.replace, []

    def checked_replace(*paths):
        held = Path("/proc/self/maps").read_text()
        held += " ".join(map(os.path.realpath, Path("/proc/self/fd").iterdir())) + " "
        in_use.extend(f"{path}\n" in held or f"{path} " in held for path in paths)
        replace(*paths)

    job(earlier)
    earlier.write_bytes(built(hills(1)))
    monkeypatch.setattr(os, "replace", checked_replace)
    gc.disable()
    try:
        job(earlier)
    finally:
        gc.enable()
    assert in_use == [False] * 4
