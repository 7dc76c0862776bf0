"""What a build writes, and what it leaves alone."""

import errno
import json
import os
import sys

import numpy as np
import pytest

import hexlos
from tests.precompute.builds import (
    Stop,
    built,
    exit_code,
    hills,
    names,
    once_at,
    start_child,
    stop_at,
)


@pytest.mark.parametrize("threads", [2, 16])
@pytest.mark.parametrize("rules", [None, hexlos.Rules("lob", max_range=20, overtop=False)])
def test_the_file_is_the_same_whatever_the_threads(
    threads, rules, tmp_path, long_build, monkeypatch
):
    expected, path = built(hills(side=130), rules), tmp_path / "map.h5"
    monkeypatch.setattr("hexlos.precompute.joining._LEAST_BAND_BYTES", 1)  # many, as on a large map
    hexlos.build(hills(side=130), path, rules=rules, threads=threads).close()
    assert path.read_bytes() == expected
    assert names(tmp_path) == ["map.h5"]


def test_progress_rises_to_its_total_and_nothing_is_printed(capfd):
    calls = []
    hexlos.build(hills(), progress=lambda *call: calls.append(call))
    done, totals = zip(*calls, strict=True)
    assert (done[0], {done[-1]}) == (0, set(totals))
    assert list(done) == sorted(set(done))
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("share", [0, 0.4, 1])
@pytest.mark.parametrize(
    "error",
    [Stop(), BrokenPipeError(errno.EPIPE, "a log"), StopIteration(), KeyboardInterrupt()],
    ids=repr,
)
def test_an_error_from_progress_reaches_the_caller_and_the_earlier_file_stays(
    error, share, earlier
):
    for job in (
        lambda progress: hexlos.build(hills(), progress=progress),
        lambda progress: hexlos.build(hills(), earlier, progress=progress),
        lambda progress: hexlos.update(earlier, hills(2), progress=progress),
    ):
        with pytest.raises(type(error)) as caught:
            job(stop_at(share, error))
        assert caught.value is error
        assert earlier.read_bytes() == built(hills(1))


def test_only_force_replaces_a_foreign_file(tmp_path, cli, sample_maps):
    (path := tmp_path / "notes.txt").write_text("mine")
    result = cli("build", sample_maps / "ridge.csv", "-o", path)
    assert (result.exit_code, path.read_text(), names(tmp_path)) == (1, "mine", ["notes.txt"])
    assert "--force" in result.stderr
    assert cli("build", sample_maps / "ridge.csv", "-o", path, "--force").exit_code == 0
    assert hexlos.verify(path).pairs


def test_a_foreign_file_that_appears_during_the_build_is_kept(tmp_path):
    path = tmp_path / "map.h5"
    with pytest.raises(hexlos.FileError, match="not a hexlos file"):
        hexlos.build(hills(), path, progress=once_at(0.5, lambda: path.write_text("mine")))
    assert path.read_text() == "mine"


def test_a_damaged_file_of_ours_needs_no_force(earlier):
    earlier.write_bytes(built(hills(1))[:100])
    hexlos.build(hills(), earlier).close()
    assert earlier.read_bytes() == built(hills())


@pytest.mark.parametrize("name", [".", "missing/map.h5", "a\0b", "x" * 300])
def test_a_path_that_cannot_be_a_file(name, tmp_path):
    with pytest.raises(hexlos.FileError, match="cannot write"):
        hexlos.build(hills(), tmp_path / name, force=True)
    assert names(tmp_path) == []


def test_a_file_in_the_place_of_the_working_folder(tmp_path):
    (tmp_path / "map.h5.hexlos-work").write_text("mine")
    with pytest.raises(hexlos.FileError, match="in the way"):
        hexlos.build(hills(), tmp_path / "map.h5")
    assert (tmp_path / "map.h5.hexlos-work").read_text() == "mine"


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such modes, and guards links")
def test_a_rebuild_keeps_links_and_permissions(earlier):
    earlier.chmod(0o640)
    (link := earlier.with_name("łącze z mapą.h5")).symlink_to(earlier)
    hexlos.build(hills(), link).close()
    assert link.is_symlink()
    assert (earlier.read_bytes(), earlier.stat().st_mode & 0o777) == (built(hills()), 0o640)


def test_a_change_of_folder_during_the_build_does_not_return_another_file(earlier, monkeypatch):
    (start := earlier.parent / "start").mkdir()
    monkeypatch.chdir(start)
    move = once_at(0.5, lambda: os.chdir(earlier.parent))
    with hexlos.build(hills(), "map.h5", progress=move) as los:
        assert los.path.samefile(start / "map.h5")
        assert np.array_equal(los.map.level, hills().level)


def test_a_forked_child_builds_after_its_parent(earlier):
    hexlos.build(hills(2), earlier, threads=2).close()
    assert exit_code(start_child(lambda: hexlos.build(hills(), earlier, threads=2))) == 0
    assert earlier.read_bytes() == built(hills())


@pytest.mark.parametrize("rules", [None, hexlos.Rules(max_range=20)])
def test_the_estimate_is_near_the_size(rules):
    expected = hexlos.estimate(hills(side=130), rules=rules, threads=3)
    assert 0.6 < expected.file_bytes / len(built(hills(side=130), rules)) < 1.6
    assert expected.file_bytes < expected.disk_bytes < 3 * expected.file_bytes
    assert (expected.threads, expected.seconds > 0) == (3, True)


def test_a_long_build_starts_with_its_estimate(tmp_path, cli, sample_maps, monkeypatch):
    command = ("build", sample_maps / "ridge.csv", "-o", tmp_path / "map.h5")
    assert "Expect" not in cli(*command).stderr
    monkeypatch.setattr("hexlos.cli.build._LONG_BUILD", 0)
    assert "Expect about" in cli(*command).stderr


def test_the_update_command_reports(tmp_path, cli, sample_maps):
    cli("build", sample_maps / "ridge.csv", "-o", path := tmp_path / "map.h5")
    report = json.loads(cli("update", path, sample_maps / "ridge.toml", "--json").stdout)
    assert list(report) == ["file", "hexes", "opened", "closed", "seconds"]
    assert report["hexes"] > 0
