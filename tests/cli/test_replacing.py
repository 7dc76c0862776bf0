"""`--force` replaces a file's contents, and nothing else about it."""

import stat
import sys

import pytest

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX modes and links")

COMMANDS = [
    "convert knoll.csv out.csv",
    "render knoll.h5 --width 480 -o out.png",
    *(f"export knoll.h5 -o out.{ending}" for ending in ("npy", "h5", "csv", "tif", "geojson")),
]


@pytest.mark.parametrize("linked", [False, True], ids=["file", "link"])
@pytest.mark.parametrize("command", COMMANDS)
def test_the_mode_is_kept_and_a_link_is_written_through(
    cli, tmp_path, monkeypatch, command, linked
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "knoll.csv").write_text("hex,level\n01.01,0\n01.02,3\n01.03,1\n")
    cli("build", "knoll.csv")
    named = tmp_path / command.split()[-1]
    assert cli(*command.split()).exit_code == 0
    fresh = named.read_bytes()

    (tmp_path / "private").mkdir()
    real = named.rename(tmp_path / "private" / "kept") if linked else named
    if linked:
        named.symlink_to(real)
    real.write_text("old")
    real.chmod(0o600)
    before = set(tmp_path.rglob("*"))
    assert cli(*command.split(), "--force").exit_code == 0
    assert real.read_bytes() == fresh
    assert stat.S_IMODE(real.stat().st_mode) == 0o600
    assert named.is_symlink() == linked
    assert set(tmp_path.rglob("*")) == before
