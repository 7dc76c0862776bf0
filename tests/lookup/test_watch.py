"""`Watch`, held to the naive twin."""

import dataclasses

import numpy as np
import pytest

import hexlos
from hexlos.grid import LAYOUTS
from tests import naive

SHAPE = 11, 27


@pytest.fixture(scope="module")
def los():
    random = np.random.default_rng(17)
    present = random.random(SHAPE) > 0.1
    present[0, :3] = True
    hexmap = hexlos.HexMap.from_arrays(random.integers(0, 6, SHAPE), present=present)
    hexmap = dataclasses.replace(
        hexmap, zones={"north": np.arange(22), "south": np.arange(250, 297)}
    )
    return hexlos.build(hexmap, rules=hexlos.Rules(heights=(0, 3)))


def any_question(random, hexes):
    def some():
        return (
            random.choice(hexes, random.choice([0, 1, 5, 60, 200]))
            if random.random() < 0.7
            else None
        )

    question = {"observers": some(), "within": some(), "hidden": bool(random.integers(2))}
    question["heights"] = tuple(random.choice([0, 3, 5], 2).tolist())
    if random.random() < 0.5:
        question["max_range"] = int(random.choice([0, 2, 5, 9, 900]))
    if random.random() < 0.4:
        question |= {"facing": 30 * int(random.integers(-3, 14)), "arc": 60 * random.integers(7)}
    return question


@pytest.mark.parametrize("kind", ["file", "overlay", "game", "no build"])
def test_every_answer_is_the_twins(los, kind):
    random, hexmap, layers = np.random.default_rng(3), los.map, {}
    hexes = np.flatnonzero(hexmap.present)
    view = los
    if kind == "overlay":
        layers = {"opaque": hexes[::9].tolist(), "enemy": hexes[4::13].tolist()}
        view = los.overlay(**layers)
    elif kind != "file":
        view = los.live() if kind == "game" else hexlos.live(hexmap, los.rules)
        view.set(hexes[::7], level=0)
        hexmap = view.map
    twins = {}
    a, b = hexes[:, None], hexes
    for _ in range(50):
        question = any_question(random, hexes)
        heights = question["heights"]
        if heights not in twins:
            twins[heights] = naive.all_points(hexmap, los.rules, heights, **layers)[a, b] >= 0
        looking, asked = (
            np.isin(hexes, hexes if question[name] is None else question[name])
            for name in ("observers", "within")
        )
        lines = looking[:, None] & asked & (hexmap.distance(a, b) <= question.get("max_range", 99))
        if "arc" in question:
            cosine = np.cos(np.radians(hexmap.bearing(a, b) - question["facing"]))
            lines &= (cosine >= np.cos(np.radians(question["arc"] / 2)) - 1e-9) | (a == b)
        area = lines.any(axis=0) if {"max_range", "arc"} & question.keys() else asked
        clear = lines & twins[heights]
        mask = area & ~clear.any(axis=0) if question["hidden"] else clear.any(axis=0)

        watch = hexlos.Watch(view, **question)
        assert np.flatnonzero(watch.area).tolist() == hexes[area].tolist(), question
        assert np.flatnonzero(watch.mask).tolist() == hexes[mask].tolist(), question
        assert watch.counts[hexes].tolist() == clear.sum(axis=0).tolist(), question
        seen = (clear & (a != b)).sum(axis=1)
        ranked = sorted(
            zip(hexes[looking].tolist(), seen[looking].tolist(), strict=True),
            key=lambda pair: pair[1] if question["hidden"] else -pair[1],
        )
        assert watch.commanding(70) == ranked[:70], question
        spaced = []
        for pair in ranked:
            if all(view.map.distance(pair[0], better) >= 3 for better, _ in spaced):
                spaced.append(pair)
        assert watch.commanding(5, apart=3) == spaced[:5], question


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("reach", [None, 17])
def test_one_pass_over_the_file_counts_as_viewsheds_do(layout, reach):
    random = np.random.default_rng(5)
    level = np.ma.masked_equal(random.choice([0, 1, 4, 9], (27, 35), p=[0.9, 0.04, 0.03, 0.03]), 9)
    hexmap = hexlos.HexMap.from_arrays(level, layout=layout)
    los = hexlos.build(hexmap, rules=hexlos.Rules(max_range=reach))
    flat = hexlos.build(hexmap.replace(level=np.zeros(level.shape)))
    for sector in ({"max_range": 8}, {"max_range": 9}, {"facing": 100, "arc": 200}):
        expected = los.count_seen_by(hexmap.present, **sector)
        assert hexlos.Watch(los, **sector).counts.tolist() == expected.tolist()
        few = random.choice(np.flatnonzero(hexmap.present), 4)
        assert (hexlos.Watch(los, few, **sector).area == flat.seen_by(few, **sector)).all()


def test_a_watch_on_a_game_is_about_the_game_as_it_stood(los):
    game = los.live()
    early, late = hexlos.Watch(game, "@north"), hexlos.Watch(los, "@north")
    game.set(los.map.present, opaque=True)
    assert (early.sentence, early.commanding()) == (late.sentence, late.commanding())
    assert hexlos.Watch(game, "@north").sentence != late.sentence


@pytest.mark.parametrize(
    "nobody", [(), [], set(), np.empty(0, int), np.zeros(SHAPE, bool)], ids=repr
)
def test_any_empty_set_is_nobody(los, nobody):
    assert not hexlos.Watch(los, nobody).mask.any()
    assert not hexlos.Watch(los, within=nobody).area.any()
    assert not los.seen_by(nobody).any()
    assert los.matrix(nobody).shape == (0, 0)


def test_the_sentence_states_the_whole_question(los):
    sector = {"max_range": 30, "facing": -180, "arc": 90.5}
    watch = hexlos.Watch(los, ["@north", "1.0"], within="@south", heights=(3, 0), **sector)
    assert watch.sentence == (
        f"Seen from @north, 01.00: {watch.mask.sum()} of {len(los.map.zones['south'])} hexes "
        f"({watch.share:.1%}), in @south, within range 30, facing 180° over an arc of 90.5°, "
        "from unit height 3 to unit height 0."
    )
    assert hexlos.Watch(los, [], within=[]).sentence.startswith("Seen from 0 hexes: 0 of 0 hexes")


@pytest.mark.parametrize(
    ("question", "message"),
    [
        ({"observers": "@nort"}, "did you mean north"),
        ({"within": "99.99"}, "there is no hex"),
        ({"facing": 3}, "together"),
        ({"max_range": [1, 2]}, "one number"),
        ({"max_range": 8.7}, "whole number"),
        ({"hidden": "no"}, "true or false"),
        ({"heights": 3}, "one for each end"),
    ],
)
def test_a_bad_question_is_refused_at_once(los, question, message):
    with pytest.raises(hexlos.QueryError, match=message):
        hexlos.Watch(los, **question)
