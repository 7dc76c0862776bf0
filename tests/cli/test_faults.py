"""Full disks, signals, broken streams and odd names, as a real process meets them."""

import errno
import json
import os
import shutil
import signal
import subprocess
import sys
import time

import click
import numpy as np
import pytest

import hexlos
from hexlos.cli import streams
from hexlos.files.writing import replacing
from tests.precompute.builds import exit_code, names, start_child
from tests.precompute.test_disk import fill, small_disk  # noqa: F401

HEXLOS = [sys.executable, "-m", "hexlos"]
linux = pytest.mark.skipif(sys.platform != "linux", reason="this needs Linux's devices and signals")


@pytest.mark.parametrize("free", [0, 5_000, 40_000, 150_000])
@pytest.mark.parametrize("ending", ["h5", "tif"])
def test_an_export_to_a_full_disk(small_disk, ridge_file, ending, free):  # noqa: F811
    disk = small_disk.parent
    fill(disk, leaving=free if ending == "h5" else free // 10)

    def export():
        with pytest.raises(hexlos.FileError, match="cannot be written"):
            hexlos.export(hexlos.open(ridge_file), disk / f"x.{ending}", exposure=ending == "tif")

    assert exit_code(start_child(export)) == 0
    assert names(disk) == ["filler", "map.h5"]


def test_a_full_disk_ends_the_command_with_one_line(small_disk, ridge_file):  # noqa: F811
    fill(small_disk.parent, leaving=50_000)
    path = small_disk.with_name("x.h5")
    done = subprocess.run([*HEXLOS, "export", ridge_file, "-o", path], capture_output=True)
    assert done.returncode == 1
    assert done.stderr.decode() == f"Error: {path} cannot be written: No space left on device\n"


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    """A map whose matrix takes seconds to export."""
    path = tmp_path_factory.mktemp("plain") / "plain.h5"
    flat = hexlos.HexMap.from_arrays(np.zeros((170, 170)))
    hexlos.build(flat, path, rules=hexlos.Rules(max_range=12)).close()
    return path


def export_under_way(source, target):
    process = subprocess.Popen(
        [*HEXLOS, "export", source, "-o", target],
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    while not any(file.stat().st_size for file in target.parent.glob(f"*.partial/{target.name}")):
        assert process.poll() is None
        time.sleep(0.01)
    return process


@linux
@pytest.mark.parametrize("name", ["x.h5", "x.csv"])
def test_ctrl_c_stops_an_export_and_leaves_nothing(plain, tmp_path, name):
    with export_under_way(plain, tmp_path / name) as process:
        process.send_signal(signal.SIGINT)
        assert (process.stderr.read(), process.wait()) == (b"Stopped.\n", 130)
    assert names(tmp_path) == []


@linux
def test_the_next_write_removes_what_a_killed_export_left_and_no_more(plain, tmp_path, cli):
    (mine := tmp_path / "hexlos-notes.partial").mkdir()
    (mine / "notes.txt").touch()
    with export_under_way(plain, tmp_path / "x.h5") as process:
        process.send_signal(signal.SIGSTOP)
        try:
            cli("new", tmp_path / "a.csv", "--size", "2x2")
            assert list(tmp_path.glob("*.partial/x.h5"))
        finally:
            process.kill()
    cli("new", tmp_path / "b.csv", "--size", "2x2")
    assert names(tmp_path) == ["a.csv", "b.csv", mine.name, f"{mine.name}/notes.txt"]


def test_an_empty_folder_is_abandoned_only_once_it_is_old(tmp_path):
    fresh, old = (tmp_path / f"hexlos-{digit * 32}.partial" for digit in "01")
    fresh.mkdir()
    old.mkdir()
    os.utime(old, (0, 0))
    with replacing(tmp_path / "x") as partial:
        partial.touch()
    assert names(tmp_path) == [fresh.name, "x"]


def run_with(fault, number, *words):
    """Runs a command, with one of its standard streams spoilt."""

    def spoil():
        if fault == "closed":
            os.close(number)
        else:
            os.dup2(os.pipe()[1] if fault == "unread" else os.open("/dev/full", os.O_RDWR), number)

    request = b'{"op": "info"}\n'
    return subprocess.run([*HEXLOS, *words], preexec_fn=spoil, capture_output=True, input=request)


@linux
@pytest.mark.parametrize("command", ["viewshed {} 38.07", "query {}", "--version"])
@pytest.mark.parametrize(
    ("fault", "status", "message"),
    [
        ("closed", 0, b""),
        ("unread", 1, b""),
        ("full", 1, b"Error: cannot write to standard output: No space left on device\n"),
    ],
)
def test_a_spoilt_standard_output(ridge_file, command, fault, status, message):
    done = run_with(fault, 1, *(word.format(ridge_file) for word in command.split()))
    assert (done.returncode, done.stderr) == (status, message)


@linux
def test_a_closed_standard_input_asks_nothing(ridge_file):
    done = run_with("closed", 0, "query", ridge_file)
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")


@linux
@pytest.mark.parametrize("fault", ["closed", "unread", "full"])
def test_a_spoilt_standard_error_does_not_stop_a_build(tmp_path, cli, fault):
    (doubtful := tmp_path / "m.csv").write_text("hex,level,terrain\n1.1,0,wods\n1.2,0,\n")
    assert "Warning" in cli("info", doubtful, "--no-estimate").stderr
    done = run_with(fault, 2, "build", doubtful, "-o", tmp_path / "m.h5", "--json")
    assert done.returncode == 0
    assert json.loads(done.stdout)["file_bytes"] == hexlos.verify(tmp_path / "m.h5").bytes


def test_the_closed_pipe_of_windows_is_quiet_too():
    ending = streams._ending(OSError(errno.EINVAL, "Invalid argument"))
    assert isinstance(ending, click.exceptions.Exit)


@linux
def test_names_that_are_not_utf8(cli, sample_maps, tmp_path):
    (folder := tmp_path / os.fsdecode(b"caf\xe9")).mkdir()
    odd = folder / folder.name
    shutil.copy(sample_maps / "ridge.csv", f"{odd}.csv")
    shutil.copy(sample_maps / "jacksboro.tif", f"{odd}.tif")
    for line, status in {
        "build @.csv -o @.h5": 0,
        "update @.h5 @.csv": 0,
        "verify @.h5 --map @.csv": 0,
        "convert @.h5 @2.csv": 0,
        "render @.h5 -o @.png --around 38.07 --radius 2": 0,
        "diff @.h5 @.h5 -o @.png": 0,
        "export @.h5 -o @2.h5 --exposure": 0,
        "export @.h5 -o @2.tif": 1,
        "info @.tif": 1,
    }.items():
        result = cli(*(word.replace("@", str(odd)) for word in line.split()))
        assert (result.exit_code, "must be valid UTF-8" in result.stderr) == (status, status), line


@pytest.mark.parametrize("name", ["ridge.los", "ridge.csv"])
def test_a_built_file_is_known_by_its_contents(cli, ridge_file, tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    shutil.copy(ridge_file, name)
    for line in ("info @", "render @ -o x.png --from 38.07 --around 38.07", "convert @ x.csv"):
        assert cli(*line.replace("@", name).split()).exit_code == 0, line
    assert cli("build", name, "-o", "x.h5").exit_code == 0


@pytest.mark.parametrize("command", ["viewshed {} 38.07", "query {}"])
def test_a_reader_that_has_left_on_any_platform(ridge_file, command):
    reading, writing = os.pipe()
    os.close(reading)
    words = [word.format(ridge_file) for word in command.split()]
    with os.fdopen(writing, "wb") as unread:
        done = subprocess.run(
            [*HEXLOS, *words], input=b'{"op": "info"}\n', stdout=unread, stderr=subprocess.PIPE
        )
    assert (done.returncode, done.stderr) == (1, b"")
