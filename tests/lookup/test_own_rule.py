"""A user's own rule, in every way of asking."""

import json

import pytest

import hexlos
from hexlos import HexMap, Rules
from hexlos.protocol.messages import reply_to_bytes
from hexlos.protocol.play import Play

RULES = Rules(
    "hedgerows",
    blocks={"blind": "run <= shadow(rise)"},
    tables={"shadow": [1, 2]},
    hindrance_limit=3,
    hindrance_total="max",
    units_block="any",
    terrain={"woods": {"height": 2, "hindrance": 2}},
)
STRIP = HexMap.from_arrays([[0] * 9], layout="odd-r").replace(terrain={3: "woods", 5: "woods"})


@pytest.fixture(params=["a file", "a file with no matrix", "no build"])
def game(request, tmp_path):
    if request.param == "no build":
        return hexlos.live(STRIP, RULES)
    hexlos.build(STRIP, tmp_path / "map.h5", rules=RULES, matrix=request.param == "a file").close()
    return hexlos.open(tmp_path / "map.h5").live()


def test_the_rules_terrain_is_soft_and_the_greatest_points_count(game):
    assert game.hindrance(0, 8) == game.explain(0, 8).hindrance == 2
    game.set(4, smoke=(1, 3))
    assert (game.viewshed(0)[8], game.explain(0, 8).blocker) == (False, "04.00")


def test_a_test_is_a_reason(game):
    game.set(2, obstacle=2)
    for heights, reason in ((0, 9), "blind"), ((1, 9), "clear"):
        assert game.explain(0, 8, heights).reason == reason
        assert game.sees(0, 8, heights) == (reason == "clear")


def test_units_block_at_any_range(game):
    game.set(7, enemy=True)
    assert game.viewshed(0).tolist() == [True] * 8 + [False]
    assert game.explain(0, 8).reason == "overlay"


def test_cleared_woods_stay_cleared_in_a_rebuild(game):
    game.set([3, 5], obstacle=0, hindrance=0)
    for rules in RULES, Rules("battletech"), Rules():
        assert hexlos.build(game.map, rules=rules).map.obstacle.tolist() == [0] * 9


def test_requests_follow_the_rule():
    los = hexlos.build(STRIP, rules=RULES)
    line = {"from_id": 0, "to_id": 8}
    requests = [{"op": "info"}, {"op": "hindrance", **line}]
    requests += [
        {"op": "set", "hex_id": 1, "obstacle": 1},
        {"op": "explain", **line, "to_height": 9},
    ]
    reply = reply_to_bytes(los, json.dumps(requests).encode(), Play(los))
    info, points, _, sight = json.loads(reply.body)
    assert Rules(**info["rules"]) == RULES
    assert points == {"hindrance": 2}
    assert (sight["reason"], sight["line"][0]["blocks"]) == ("blind", "blind")
    assert "blind" in sight["verdict"]
