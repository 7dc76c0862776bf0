"""What a reader cannot answer, it refuses, and a game is left as it was."""

import struct

import pytest

import hexlos
from tests.readers.asking import NO_SUCH_HEIGHT, NO_SUCH_HEX, ROOT, check, digits, spelled
from tests.readers.forging import FEATURES

BAD_VALUE = "a value is out of range"
STORED_ONLY = "the file has stored answers only"
OLD_FILES = ROOT / "tests" / "compatibility"


@pytest.fixture(scope="module")
def fields(tmp_path_factory):
    """A row of hexes with a hole at the end, without a hindrance limit and with one."""
    hexmap = hexlos.HexMap.from_arrays([[0] * 6], present=[[1] * 5 + [0]], layout="odd-r")
    paths = [tmp_path_factory.mktemp("field") / "map.h5" for _ in range(2)]
    for path, limit in zip(paths, (None, 3), strict=True):
        hexlos.build(hexmap, path, rules=hexlos.Rules(hindrance_limit=limit)).close()
    return paths


def test_bad_heights_and_sectors(ask, fields):
    lines = "sees_at 0 4", "hindrance 0 4", "explain 0 4", "viewshed_at 0"
    heights = "-1 0", "0 -1", "16001 0", "0 32001", f"{2**31 - 1} 0", f"{2**16} 0"
    expected = {f"{line} {pair}": BAD_VALUE for line in lines for pair in heights}
    expected |= {"sector 0 0 0 3 0 3601": BAD_VALUE, "sector 0 0 0 3 0 -1": BAD_VALUE}
    templates = "hex {}", "neighbours {}", "wall 4 {}", "hindrance {} 0 0 0", "explain 0 {} 0 0"
    expected |= {template.format(a): NO_SUCH_HEX for template in templates for a in (-1, 5, 6)}
    check(ask, fields[1], expected | {"sees_at 0 4 16000 0": "1"})


def test_a_refused_change_changes_nothing(ask, fields):
    bad_fields = {0: (16001, -16001), 2: (-1, 16001, 2**16), 3: (256,), 4: (16001,), 5: (256, -1)}
    steps = [(f"open {fields[1]}", "1 6"), ("live", "ok"), ("mark", "ok")]
    steps += [("set_wall 1 2 9000", "ok"), ("set 2 7001 0 0 0 0 0 0 0 0", BAD_VALUE)]
    for field, bad in bad_fields.items():
        for value in bad:
            values = [value if n == field else 1 for n in range(9)]
            steps.append((spelled("set", 3, *values), BAD_VALUE))
    steps += [(f"set {a} 0 0 0 0 0 0 0 0 0", NO_SUCH_HEX) for a in (-1, 5, 6)]
    steps += [("set_wall 2 3 -1", BAD_VALUE), ("set_wall 2 3 16001", BAD_VALUE)]
    steps += [(f"set_wall 1 {b} 1", "the two hexes do not touch") for b in (1, 3)]
    steps += [(f"hex {a}", "0 0 0 0 0 0 0 0 0 ") for a in (2, 3)]
    steps += [("wall 3 2", "0"), ("viewshed 0", "111000"), ("undo 0", "ok")]
    steps += [("viewshed 0", "111110"), (f"open {fields[0]}", "1 6"), ("live", "ok")]
    steps += [("set 2 0 0 0 0 2 1 0 0 0", "smoke needs a hindrance limit")]
    requests = [request for request, _ in steps]
    assert list(zip(requests, ask(requests), strict=True)) == steps


def test_a_copy_has_the_marks_made_so_far(ask, fields):
    requests = [f"open {fields[0]}", "live", "mark", "set_wall 1 2 4", "live", "mark"]
    requests += ["set_wall 1 2 5", "undo 1", "wall 1 2", "undo 0", "wall 1 2", "undo 1"]
    assert ask(requests)[-5:] == ["ok", "4", "ok", "0", "no such mark"]


def test_a_refused_change_takes_no_room_in_a_full_log(cpp, fields):
    changes = f"churn_wall 1 2 {2**19 - 1}"
    requests = [f"open {fields[0]}", "live", "mark", changes, "set_wall 1 2 16001", "undo 0"]
    assert cpp(requests)[-3:] == ["ok", BAD_VALUE, "ok"]


def test_a_long_game_forgets_only_its_oldest_marks(ask, fields):
    changes = f"churn_wall 1 2 {2**18 - 2}"
    requests = [f"open {fields[0]}", "live", "mark", changes, "set_wall 1 2 7", "churn_wall 1 2 4"]
    requests += ["set_wall 1 2 5", "mark", changes, "undo 0", "undo 1", "wall 1 2"]
    assert ask(requests)[-3:] == ["no such mark", "ok", "5"]


@pytest.fixture(scope="module")
def peaks(tmp_path_factory):
    path = tmp_path_factory.mktemp("peaks") / "map.h5"
    hexlos.build(hexlos.load(OLD_FILES / "version-1" / "peaks.toml"), path).close()
    return path


@pytest.mark.parametrize("kind", ["older", "peak-to-peak"])
def test_a_file_with_no_rule_gives_its_stored_answers_and_its_map(ask, peaks, kind):
    path = peaks if kind == "peak-to-peak" else OLD_FILES / "version-2" / "farm.h5"
    with hexlos.open(path) as los:
        a = int(los.exposure().argmax())
        around = los.map.neighbour_table[a]
        expected = {
            f"viewshed {a}": digits(los.viewshed(a)),
            f"sector {a} 0 0 3 900 1200": digits(los.viewshed(a, max_range=3, facing=90, arc=120)),
            f"neighbours {a}": spelled(*around[around >= 0]),
        }
    templates = "sees_at {a} {a} {h} 0", "viewshed_at {a} 0 {h}", "seen_by_at {a} {h} 0"
    heights = 77, -1, 2**16
    expected |= {each.format(a=a, h=h): NO_SUCH_HEIGHT for each in templates for h in heights}
    walks = "live", f"hindrance {a} {a} 0 0", f"explain {a} {a} 0 0"
    check(ask, path, expected | dict.fromkeys(walks, STORED_ONLY))


def test_format_1_is_refused_and_its_migration_opens(ask, cli, tmp_path):
    old, new = OLD_FILES / "version-1" / "sheets.h5", tmp_path / "new.h5"
    assert cli("build", old, "-o", new).exit_code == 0
    with hexlos.open(old) as los:
        a = int(los.exposure().argmax())
        seen = digits(los.viewshed(a, heights=(1, 0)))
    refusal, _, answer = ask([f"open {old}", f"open {new}", f"viewshed_at {a} 1 0"])
    assert refusal.endswith("convert it with `hexlos build OLD.h5 -o NEW.h5`")
    assert answer == seen


def test_a_file_with_no_matrix_asks_for_a_newer_reader(tmp_path):
    """Earlier readers refuse any feature. They would take its first datasets for the matrix."""
    hexlos.build(hexlos.HexMap.from_arrays([[0, 1]]), tmp_path / "map.h5", matrix=False).close()
    assert struct.unpack_from("<I", (tmp_path / "map.h5").read_bytes(), FEATURES) == (1,)
