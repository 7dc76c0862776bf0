"""Files written by earlier releases open, whole, and answer the same. Never regenerate them."""

import json
import shutil
from itertools import product
from pathlib import Path

import numpy as np
import pytest

import hexlos
from hexlos.store import FORMAT_VERSION
from tests.precompute.builds import built

HERE = Path(__file__).parent
ANSWERS = sorted(HERE.glob("version-*/*.json"))


def beyond_version_1(los, hexes):
    if los.rules.heights == (0,):
        return {}
    ids = np.array(hexes)
    return {
        "hindrance_limit": los.rules.hindrance_limit,
        "hindrance": "".join(map(str, los.map.hindrance[hexes])),
        "walls": [f"{a}/{b}={levels}" for (a, b), levels in los.map.walls.items()],
        "at_heights": {
            str(heights): {
                "exposure": " ".join(map(str, los.exposure(heights=heights))),
                "sees": np.packbits(los.matrix(heights=heights)).tobytes().hex(),
                "points": int(los.hindrance(ids[:, None], ids, heights).clip(0).sum()),
            }
            for heights in product(los.rules.heights, repeat=2)
        },
    }


def summary(los):
    hexmap = los.map
    hexes = np.flatnonzero(hexmap.present).tolist()
    first_centre = hexmap.placement and [round(float(v), 6) for v in hexmap.xy(hexes[0])]
    own = {} if los.rules.is_built_in else {"own": json.loads(json.dumps(los.rules.given()))}
    contours = {"contours": list(hexmap.contours)} if hexmap.contours else {}
    return (
        beyond_version_1(los, hexes)
        | own
        | contours
        | {
            "rules": [
                getattr(los.rules, name)
                for name in ("name", "hexside", "overtop", "max_range", "eye", "sightline")
            ],
            "grid": [*hexmap.shape, hexmap.layout, hexmap.first_col, hexmap.first_row],
            "scale": [hexmap.hex_size, hexmap.level_height],
            "first_centre": first_centre,
            "aliases": hexmap.labels.aliases,
            "hexes": {
                hexmap.label(i): " ".join(
                    [
                        *(
                            str(int(values[i]))
                            for values in (
                                hexmap.level,
                                hexmap.obstacle,
                                hexmap.crest,
                                los.exposure(),
                            )
                        ),
                        np.packbits(los.viewshed(i)).tobytes().hex(),
                        hexmap.terrain.name(i) if hexmap.terrain else "",
                    ]
                ).strip()
                for i in hexes
            },
        }
    )


def each(paths):
    return pytest.mark.parametrize("answers", paths, ids=lambda p: f"{p.parent.name}/{p.stem}")


each_file = each(ANSWERS)
# Others have none: the same map means something else today, as woods under battletech do.
each_scenario = each([path for path in ANSWERS if path.with_suffix(".toml").exists()])


@each_file
def test_a_built_file_answers_as_it_did(answers):
    with hexlos.open(answers.with_suffix(".h5")) as los:
        assert summary(los) == json.loads(answers.read_text())
        assert hexlos.verify(los.path).pairs >= 500 * los.has_matrix


@each_scenario
def test_its_scenario_builds_the_same_answers(answers):
    los = hexlos.build(hexlos.load(answers.with_suffix(".toml")))
    assert summary(los) == json.loads(answers.read_text())


@each_scenario
def test_an_update_writes_todays_format(answers, tmp_path):
    hexmap = hexlos.load(answers.with_suffix(".toml"))
    path = Path(shutil.copy(answers.with_suffix(".h5"), tmp_path))
    assert hexlos.verify(path, hexmap).pairs
    assert hexlos.update(path, hexmap) == hexlos.Changes(0, 0, 0)
    assert hexlos.open(path).format_version == FORMAT_VERSION
    # The last digits of a place on the earth differ between processors, and need no update.
    left_alone = hexmap.placement and path.read_bytes() == answers.with_suffix(".h5").read_bytes()
    assert left_alone or path.read_bytes() == built(hexmap)

    shutil.copy(answers.with_suffix(".h5"), path)
    edited = hexmap.replace(obstacle={int(np.flatnonzero(hexmap.present)[40]): 30})
    assert hexlos.update(path, edited).closed
    assert path.read_bytes() == built(edited)


@each_file
def test_building_it_again_brings_it_up_to_date_whole(answers, tmp_path, cli):
    old, new = answers.with_suffix(".h5"), tmp_path / "new.h5"
    assert cli("build", old, "-o", new).exit_code == 0
    with hexlos.open(old) as before, hexlos.open(new) as after:
        assert summary(after) == json.loads(answers.read_text())
        assert (after.format_version, after.rules) == (FORMAT_VERSION, before.rules)
        assert (after.map.placement, after.map.notes) == (before.map.placement, before.map.notes)
        assert str(after.map.zones) == str(before.map.zones)
        assert after.map.curved == before.map.curved
        assert after.fingerprint == before.fingerprint or before.format_version == 1


def test_every_format_version_has_its_files():
    folders = {path.parent.name for path in ANSWERS}
    assert folders == {f"version-{version}" for version in range(1, FORMAT_VERSION + 1)}
