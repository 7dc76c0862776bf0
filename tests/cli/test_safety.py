"""No command writes over what it reads, or lets a map's text drive the terminal."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import hexlos

VRT = """<VRTDataset rasterXSize="9" rasterYSize="9"><VRTRasterBand dataType="Byte" band="1">
<SimpleSource><SourceFilename relativeToVRT="1">hill.png</SourceFilename></SimpleSource>
</VRTRasterBand></VRTDataset>"""
HEIGHTS = "--cell-size 100m --z-range 0m 50m"


@pytest.fixture
def folder(tmp_path, monkeypatch, cli):
    monkeypatch.chdir(tmp_path)
    Path("knoll.csv").write_text("hex,level\n01.01,0\n01.02,3\n01.03,1\n")
    Path("knoll.toml").write_text('[map]\nsource = "knoll.csv"\n')
    Image.fromarray(np.arange(81, dtype=np.uint8).reshape(9, 9)).save("hill.png")
    Path("hill.toml").write_text(
        '[map]\nsource = "hill.png"\ncell_size = "100m"\nz_range = ["0m", "50m"]\n'
    )
    Path("hill.vrt").write_text(VRT)
    os.link("knoll.csv", "linked.csv")
    cli("build", "knoll.csv")
    shutil.copy("knoll.h5", "built.csv")
    return tmp_path


@pytest.mark.parametrize(
    "command",
    [
        "build knoll.toml -o knoll.csv",
        "build knoll.toml -o knoll.toml",
        "build knoll.toml -o linked.csv --no-matrix",
        "build knoll.h5",
        f"build hill.vrt -o hill.png {HEIGHTS}",
        "render hill.toml -o hill.png",
        f"render hill.vrt -o hill.png {HEIGHTS}",
        "convert knoll.csv knoll.csv",
        "convert knoll.toml knoll.csv",
        "convert built.csv built.csv",
        "export built.csv -o built.csv",
    ],
)
def test_force_spares_every_input(cli, folder, command):
    before = {path: path.read_bytes() for path in folder.iterdir()}
    result = cli(*command.split(), "--force")
    assert (result.exit_code, "being read" in result.stderr) == (1, True), result.stderr
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


def test_python_spares_a_maps_sources_too(folder):
    hexmap = hexlos.load("knoll.toml").replace(level={0: 1})
    with pytest.raises(hexlos.FileError, match="being read"):
        hexlos.build(hexmap, "knoll.csv", force=True)
    with pytest.raises(hexlos.FileError, match="being read"):
        hexlos.export(hexlos.build(hexmap), "knoll.csv", force=True)


@pytest.fixture
def hostile(folder):
    """A label that would retitle the window, clear the screen and reverse the line."""
    hexmap = hexlos.load("knoll.csv")
    labels = hexlos.grid.Labels(hexmap.grid, ["a\x1b]0;x\x07\x1b[2J\x9b\r\u202e", "b", "c"])
    hexlos.build(hexlos.HexMap(labels, hexmap.level, hex_size=1, level_height=1), "odd.h5")


@pytest.mark.parametrize(
    "command", ["viewshed odd.h5 b", "info odd.h5", "sees odd.h5 b nowhere", "verify \x1b[2J.h5"]
)
def test_terminal_escapes_are_shown_and_not_obeyed(cli, hostile, command):
    output = cli(*command.split()).output
    assert r"\x1b[2J" in output
    assert all(line.isprintable() for line in output.split("\n"))


@pytest.mark.skipif(sys.platform == "win32", reason="this needs a pseudo-terminal")
def test_a_real_terminal_in_ascii_gets_no_escape(hostile):
    screen, terminal = os.openpty()
    command = [sys.executable, "-m", "hexlos", "viewshed", "odd.h5", "b"]
    subprocess.run(command, stdout=terminal, env=os.environ | {"PYTHONIOENCODING": "ascii"})
    shown = os.read(screen, 1000)
    os.close(screen)
    os.close(terminal)
    assert shown.split()[0] == rb"a\x1b]0;x\x07\x1b[2J\x9b\r\u202e"


def test_help_comes_in_groups(cli):
    headings = re.findall(r"^(\w.*):$", cli("build", "--help").stdout, re.MULTILINE)
    assert headings[:3] == ["Options", "Rules", "Any map"]
    assert "Rasters" in headings
