"""Situation and system files, through the command line."""

import json
import re
import runpy
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

import hexlos
from hexlos import tactics
from tests.pictures.test_render import HEIGHTMAP_SCENARIO, has_colour
from tests.tactics.tables import EXAMPLES

SIDES, ALARM = ((0, 114, 178), (230, 159, 0)), (213, 94, 0)
HEADLINES = {
    "charge-flank": "Knights against Orcs: contact",
    "charge-phase": "Knights against Orcs: contact, redirected",
    "charge-ridge-hidden": "Knights against Orcs: refused",
    "charge-ridge-seen": "Knights against Orcs: contact",
    "melee-armour": "bitwy-ii-ws: 5:1",
    "melee-elite": "waterloo-1815: 3:1",
    "melee-ostroleka": "ostroleka-1831: 2:1",
    "melee-waterloo": "waterloo-1815: 2:1",
    "move-march": "Spearmen: illegal march",
    "move-no-room": "Pikemen: illegal move",
    "move-reform": "Archers: legal move",
    "move-wheel": "Spearmen: legal move",
}


def kind_of(name):
    return name.split("-")[0]


@pytest.fixture
def edited(cli, tmp_path, sample_maps):
    """Runs a copy of an example, with one piece of its text replaced."""

    def run(name, old, new, *flags, encoding="utf-8"):
        text = (EXAMPLES / f"{name}.toml").read_text(encoding="utf-8")
        assert old in text
        text = text.replace(old, new, 1).replace("../../maps", sample_maps.as_posix())
        (tmp_path / "mine.toml").write_text(text, encoding=encoding)
        return cli("tactics", kind_of(name), tmp_path / "mine.toml", *flags)

    return run


@pytest.mark.parametrize("name", sorted(path.stem for path in EXAMPLES.glob("*.toml")))
def test_every_example_runs(cli, tmp_path, name):
    picture = tmp_path / "out.png"
    flags = [] if kind_of(name) == "melee" else ["--draw", picture]
    result = cli("tactics", kind_of(name), EXAMPLES / f"{name}.toml", *flags)
    assert result.stdout.startswith(HEADLINES[name])
    if flags:
        situation = getattr(tactics, f"load_{kind_of(name)}")(EXAMPLES / f"{name}.toml")
        with Image.open(picture) as image:
            assert_shows_units_where_they_end(image, situation.table, situation.resolve())


def assert_shows_units_where_they_end(image, table, verdict):
    """The solid colour fixes the picture's scale; then each model must be in its side's colour."""
    if isinstance(verdict, tactics.Move):
        units = [unit for unit in table.units if unit.name != verdict.start.name]
        units += [verdict.final] * verdict.legal
    else:
        closed = {outcome.charger: outcome.charge.closed_up for outcome in verdict.outcomes}
        units = [closed.get(unit.name) or unit for unit in verdict.units]
    sides = dict(zip(dict.fromkeys(unit.side for unit in table.units), SIDES, strict=False))
    pixels = np.asarray(image)
    coloured = np.any([has_colour(image, colour) for colour in (*SIDES, ALARM)], axis=0)
    for axis in (0, 1):  # leaves the middles of solid squares, 11 pixels across
        coloured = np.all([np.roll(coloured, shift, axis) for shift in range(-5, 6)], axis=0)
    solid, corners = np.argwhere(coloured)[:, ::-1], np.vstack([unit.corners for unit in units])
    scale = (np.ptp(solid, axis=0) + 14) / np.ptp(corners, axis=0)
    assert scale[0] == pytest.approx(scale[1], rel=0.06)
    for unit in units:
        x, y = (solid.min(axis=0) - 7 + (unit.model_centres - corners.min(axis=0)) * scale).T
        painted = (pixels[y.astype(int), x.astype(int)] == sides[unit.side]).all(axis=-1)
        assert painted.mean() > 0.3, unit.name  # its name or a collision covers the rest


def test_the_ridge_hides_the_target_from_a_built_file_too(edited, sample_maps, tmp_path):
    hexmap = hexlos.load(sample_maps / "ridge.csv")
    hexlos.build(hexmap, tmp_path / "ridge.los").close()
    result = edited("charge-ridge-hidden", "../../maps/ridge.csv", "ridge.los", "--json")
    charge = json.loads(result.stdout)["outcomes"][0]["charge"]
    assert [violation["rule"] for violation in charge["violations"]] == ["line-of-sight"]
    blocker, target = hexmap.ids([charge["view"]["blocker"], charge["view"]["to_hex"]])
    assert hexmap.obstacle[blocker] == 0
    assert hexmap.ground[blocker] > hexmap.ground[target]


def test_from_sight_to_melee(capsys):
    runpy.run_path(str(EXAMPLES / "sight_to_melee.py"), run_name="__main__")
    text = capsys.readouterr().out
    assert text.index("hides the orcs") < text.index(": contact") < text.index("waterloo-1815: 2:1")


def test_the_json_fields(cli):
    def answer(name, *flags):
        path = EXAMPLES / f"{name}.toml"
        return json.loads(cli("tactics", kind_of(name), path, "--json", *flags).stdout)

    move = answer("move-no-room")
    assert " ".join(move) == "legal march allowance cost may_shoot start final steps violations"
    assert " ".join(move["violations"][0]) == "rule message excess measure step"
    assert move["steps"][0]["order"] == {"order": "wheel", "direction": "right", "degrees": 60}
    phase = answer("charge-flank")
    assert " ".join(phase) == "outcomes events units"
    assert " ".join(phase["outcomes"][0]["charge"]) == (
        "legal start target view zones tied face allowance cost steps contact final violations "
        "closed_up"
    )
    both = answer("melee-elite", "--compare", "--seed", "1")
    assert (both["best_unit"]["column"], both["proportional"]["column"]) == ("3:1", "1:1")
    assert both["best_unit"]["roll"] == {"dice": [1, 6], "row": 7, "outcome": "DR"}
    assert both["best_unit"]["chances"][0]["exact"] == "1/36"


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("move-wheel", "files", "filez", "units['Spearmen'].filez is not a known key; did you"),
        ("move-wheel", "unit =", "colour = 1\nunit =", "colour is not a known key"),
        ("move-wheel", "models = 18", "models = 0", "units['Spearmen'].models is 0; it must be"),
        ("move-wheel", "models = 18", "models = true", "models is True; it must be a number"),
        ("move-wheel", '"Archers"', '"Arch\\u001bers"', "it must be one line"),
        ("move-wheel", 'order = "wheel", ', "", "orders[2] is a table of 2; it needs an order key"),
        ("move-wheel", "degrees = ", "degrees = -", "orders[2].degrees is -"),
        ("move-wheel", "models = 18", "", "units['Spearmen'].models is missing"),
        ("move-wheel", "[0, 0]", "[nan, 0]", "units['Spearmen'].at[1] is nan"),
        ("move-wheel", "[-13, 3]", "[-9, 3]", "units['Spearmen'].at puts it 2 cm into Archers"),
        ("move-wheel", "[0, 0]", '"12.34"', "add a [battlefield]"),
        ("move-wheel", '"wheel"', '"weel"', "orders[2].order is 'weel'; use one of advance, wheel"),
        ("move-wheel", "[9, -6]", "[9, -60]", "areas['the marsh'].outline crosses itself"),
        ("move-wheel", '"Archers"', '"Spearmen"', "units[2].name is 'Spearmen'"),
        ("move-reform", "files = 5", "files = 30", "orders[1].files is 30"),
        ("move-reform", "move = 8", "move = = 8", "not valid TOML"),
        ("melee-elite", "strength = 1,", "strength = 0,", "attackers['Guard'].strength is 0"),
        ("melee-elite", ", morale = 5", "", "attackers['Guard'].morale is missing"),
        ("melee-elite", "waterloo-1815", "wagram", "system is 'wagram'"),
        ("melee-waterloo", '"orchard"', '"wood"', "terrain is 'wood'; did you mean woods?"),
        ("charge-ridge-seen", '"17.15"', "17.15", "at is 17.15; put a label in quotes"),
        ("charge-ridge-seen", '"17.15"', '"99.99"', "units['Knights'].at: there is no hex"),
        ("charge-ridge-seen", "ridge.csv", "none.csv", "battlefield.map: "),
        ("charge-ridge-seen", "../../maps", "/vsimem", "must be a file on this computer"),
    ],
)
def test_a_bad_situation_names_the_file_and_the_key(edited, name, old, new, message):
    result = edited(name, old, new)
    assert (result.exit_code, result.stdout, len(result.stderr.splitlines())) == (1, "", 1)
    assert "mine.toml: " in result.stderr
    assert message in result.stderr


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_files_from_notepad(edited, encoding):
    assert "Légion takes" in edited("melee-elite", "Guard", "Légion", encoding=encoding).stdout


def test_a_system_can_be_copied_and_changed(cli, edited, tmp_path):
    text = cli("tactics", "system", "waterloo-1815").stdout
    (tmp_path / "house.toml").write_text(text.replace("[morale]\nshift = 1", "[morale]\nshift = 0"))
    assert edited("melee-elite", "waterloo-1815", "house.toml").stdout.startswith(
        "waterloo-1815: 1:1"
    )


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"1:1.5"', '"1:9"', r"columns\[4\] is '1:9'"),
        ('"1:1.5"', '"1:0"', r"columns\[4\] is '1:0'"),
        ('lowest = "1:2"', 'lowest = "4:1"', "lowest is '4:1'"),
        ('2  = ["AE", ', "2 = [", "results.2 is a list of 8"),
        ("\n7  =", "\n13 =", "results.7 is missing"),
        ('AE = "', 'XX = "', "results.2 is 'AE'"),
    ],
)
def test_a_bad_system_names_the_key(tmp_path, old, new, message):
    path = tmp_path / "house.toml"
    path.write_text(tactics.system_text("waterloo-1815").replace(old, new, 1))
    with pytest.raises(tactics.TacticsError, match=f"house.toml: {message}"):
        tactics.load_system(path)


def test_a_picture_that_cannot_be_written(cli, tmp_path):
    for path in (tmp_path / "none" / "out.png", tmp_path / "out.doc"):
        result = cli("tactics", "move", EXAMPLES / "move-wheel.toml", "--draw", path)
        assert (result.exit_code, str(path) in result.stderr) == (1, True)


def test_a_picture_replaces_only_a_picture_of_ours(cli, tmp_path):
    path = tmp_path / "heightmap.png"
    path.write_bytes(b"precious")
    command = ("tactics", "move", EXAMPLES / "move-wheel.toml", "--draw", path)
    assert "--force" in cli(*command).stderr
    assert path.read_bytes() == b"precious"
    assert cli(*command, "--force").exit_code == cli(*command).exit_code == 0
    assert path.read_bytes().startswith(b"\x89PNG")


def test_a_key_of_thousands_of_parts_is_refused_before_it_is_parsed(tmp_path):
    (tmp_path / "deep.toml").write_text("a." * 4000 + "a = 1")
    with pytest.raises(tactics.TacticsError, match="dotted parts"):
        tactics.load_move(tmp_path / "deep.toml")


def test_a_picture_never_replaces_the_battlefields_map(cli, tmp_path):
    heights = tmp_path / "heights.png"
    Image.new("L", (20, 20), 9).save(heights)
    before, text = heights.read_bytes(), (EXAMPLES / "move-wheel.toml").read_text(encoding="utf-8")
    (tmp_path / "map.toml").write_text(HEIGHTMAP_SCENARIO)
    (tmp_path / "move.toml").write_text(f'{text}\n[battlefield]\nmap = "map.toml"\ncm_per_hex = 5')
    result = cli("tactics", "move", tmp_path / "move.toml", "--draw", heights, "--force")
    assert "being read" in result.stderr
    assert heights.read_bytes() == before


@pytest.mark.parametrize("package", ["pydantic", "shapely"])
def test_without_its_extra_the_command_names_it(package):
    script = f"import sys; sys.modules['{package}'] = None; from hexlos.cli import main; main()"
    command = [sys.executable, "-c", script, "tactics", "move", EXAMPLES / "move-wheel.toml"]
    said = subprocess.run(command, capture_output=True, text=True, check=False).stderr
    assert said.endswith('pip install --prefer-binary ".[tactics]"\n')


def test_the_engine_and_the_help_do_not_load_tactics():
    script = "import sys, hexlos, hexlos.cli.tactics; sys.exit('hexlos.tactics' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0


ODD_VALUES = st.sampled_from(
    [
        *("0", "-1", "1", "500", "0.1", "1e-320", "1e308", "nan", "-inf", "0x" + "f" * 5000),
        *(
            "true",
            '""',
            '"\\u0000"',
            '"<1:4"',
            "[]",
            "[[]]",
            "[1, 1e6]",
            "{}",
            "{a = 1}",
            "07:32:00",
        ),
    ]
)
FUZZED = ["move-wheel", "move-march", "move-reform", "charge-phase", "melee-waterloo", "system"]


@settings(max_examples=100)
@given(st.sampled_from(FUZZED), st.integers(0, 10**4), ODD_VALUES)
def test_any_value_gives_a_result_or_a_short_error(tmp_path_factory, name, place, value):
    path = tmp_path_factory.getbasetemp() / "fuzzed.toml"
    if name == "system":
        text = tactics.system_text("waterloo-1815")
    else:
        text = (EXAMPLES / f"{name}.toml").read_text(encoding="utf-8")
    spots = list(re.finditer(r'(?<== )(?:"[^"]*"|[-\d.]+|true|\[[^\[\]{}]*\])', text))
    spot = spots[place % len(spots)]
    path.write_text(text[: spot.start()] + value + text[spot.end() :], encoding="utf-8")
    try:
        if name == "system":
            verdict = tactics.melee(
                tactics.load_melee(EXAMPLES / "melee-elite.toml").fight, str(path)
            )
        else:
            verdict = getattr(tactics, f"load_{kind_of(name)}")(path).resolve()
    except hexlos.HexlosError as error:
        assert len(str(error).splitlines()) == 1
    else:
        assert tactics.describe(verdict)
        json.dumps(tactics.to_json(verdict), allow_nan=False)
