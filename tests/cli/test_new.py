import json

import pytest

import hexlos
from hexlos.cli.map_facts import map_summary
from hexlos.grid import Grid


@pytest.mark.parametrize(
    ("flags", "grid", "last"),
    [
        ("--size 62x34", Grid(34, 62), "61.33"),
        ("--size 1x1", Grid(1, 1), "00.00"),
        (
            "--size 3x2 --first-col -1 --first-row 5 --layout even-r",
            Grid(2, 3, "even-r", -1, 5),
            "01.06",
        ),
        ("--size 2x3 --rows-from bottom", Grid(3, 2, rows_from="bottom"), "01.00"),
        ("--size 28x2 --letters doubled", Grid(2, 28, first_col=1), "BB1"),
        ("--size 28x2 --letters spreadsheet", Grid(2, 28, first_col=1), "AB1"),
    ],
)
@pytest.mark.filterwarnings("error::hexlos.MapWarning")
def test_a_new_grid_loads_as_flat_ground(cli, tmp_path, flags, grid, last):
    result = cli("new", tmp_path / "a.csv", "--hex-size", "50m", "--json", *flags.split())
    assert json.loads(result.stdout)["columns"] == grid.cols
    hexmap = hexlos.load(tmp_path / "a.csv")
    assert (hexmap.grid, hexmap.label(grid.size - 1), hexmap.hex_size) == (grid, last, 50)
    assert not hexmap.level.any()


def test_what_is_typed_into_an_empty_grid_is_understood(cli, tmp_path):
    path = tmp_path / "a.csv"
    cli("new", path, "--size", "3x2", "--empty", "--terrain", "corn=1")
    path.write_text(path.read_text().replace("1,,,", "1,-2 corn,,4 woods+crest"))
    hexmap = hexlos.load(path)
    facts, lines = map_summary(hexmap)
    assert (facts["hexes"], facts["holes"], facts["lowest_level"]) == (2, 4, -2)
    assert facts["terrain"] == {"corn": 1, "crest": 1, "woods": 1}
    assert dict(lines)["Scale"] == "330ft a hex, 20ft a level"


def test_bad_requests_write_nothing(cli, tmp_path):
    path = tmp_path / "a.csv"
    assert cli("new", path).exit_code == 2
    assert "62x34" in cli("new", path, "--size", "62").stderr
    assert "size limit" in cli("new", path, "--size", "5000x5").stderr
    assert (
        "--first-col" in cli("new", path, "--size=2x2", "--letters=doubled", "--first-col=0").stderr
    )
    assert list(tmp_path.iterdir()) == []
    path.write_text("an evening's typing")
    assert "--force" in cli("new", path, "--size", "2x2").stderr
    assert path.read_text() == "an evening's typing"
