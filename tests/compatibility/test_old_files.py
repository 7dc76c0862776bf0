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
    return beyond_version_1(los, hexes) | {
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
                        for values in (hexmap.level, hexmap.obstacle, hexmap.crest, los.exposure())
                    ),
                    np.packbits(los.viewshed(i)).tobytes().hex(),
                    hexmap.terrain.name(i) if hexmap.terrain else "",
                ]
            ).strip()
            for i in hexes
        },
    }


@pytest.fixture(params=ANSWERS, ids=lambda path: f"{path.parent.name}/{path.stem}")
def answers(request):
    return request.param


def test_a_built_file_answers_as_it_did(answers):
    with hexlos.open(answers.with_suffix(".h5")) as los:
        assert summary(los) == json.loads(answers.read_text())
    assert hexlos.verify(answers.with_suffix(".h5")).pairs > 500


def test_its_scenario_builds_the_same_answers(answers):
    los = hexlos.build(hexlos.load(answers.with_suffix(".toml")))
    assert summary(los) == json.loads(answers.read_text())


def test_an_update_keeps_its_format_and_writes_only_a_change(answers, tmp_path):
    original, hexmap = answers.with_suffix(".h5"), hexlos.load(answers.with_suffix(".toml"))
    path = Path(shutil.copy(original, tmp_path))
    assert hexlos.update(path, hexmap) == hexlos.Changes(0, 0, 0)
    assert path.read_bytes() == original.read_bytes()
    assert hexlos.verify(path, hexmap).pairs

    edited = hexmap.replace(obstacle={int(np.flatnonzero(hexmap.present)[40]): 30})
    assert hexlos.update(path, edited).closed
    version = int(answers.parent.name.removeprefix("version-"))
    assert path.read_bytes() == built(edited, format=version)


def test_every_format_version_has_its_files():
    folders = {path.parent.name for path in ANSWERS}
    assert folders == {f"version-{version}" for version in range(1, FORMAT_VERSION + 1)}
