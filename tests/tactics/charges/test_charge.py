import math
from dataclasses import replace

import numpy as np
import pytest
from pytest import approx

import hexlos
from hexlos import tactics
from hexlos.tactics import Advance, Battlefield, Settings, Table, TacticsError, charge, move
from tests.tactics.tables import blue, box, red, rules_of


def attack(*others, areas=(), settings=None, charger=None, **options):
    table = Table([charger or blue(), *others], areas, settings=settings or Settings())
    return charge(table, "Blue", "Red", **options)


def test_a_charge_goes_up_to_twice_the_allowance():
    verdict = attack(red(at=(0, -20)))
    assert (verdict.legal, verdict.face) == (True, "front")
    assert [step.order for step in verdict.steps] == [Advance(20)]
    assert verdict.contact == approx((0, -20))
    (broken,) = attack(red(at=(0, -21.5))).violations
    assert (broken.rule, broken.excess) == ("reach", approx(1.5))
    assert "at least 80 cm short" in attack(red(at=(0, -100))).violations[0].message


def test_corner_to_corner_is_contact():
    verdict = attack(red(at=(10, -20)))
    assert (verdict.legal, verdict.cost) == (True, approx(20))
    assert verdict.contact == approx((5, -20), abs=1e-4)
    assert rules_of(attack(red(at=(10.01, -15)), may_wheel=False)) == ["face-blocked"]
    assert [step.order.order for step in attack(red(at=(10.01, -15))).steps].count("wheel") == 1


def test_the_wheel_is_the_one_that_touches_soonest():
    # The near corner is 12 ahead and 5 to the side of ours, so 13 away at 22.6°.
    verdict = attack(red(at=(15, -12)))
    assert verdict.cost == approx(13 + 20 * math.sin(math.atan2(5, 12) / 2), abs=1e-3)
    assert verdict.steps[0].order.degrees == approx(22.62, abs=0.01)


def test_a_unit_hemmed_in_by_friends_advances_before_it_wheels():
    verdict = attack(red(at=(13, -25)), blue("Left", (-10, 0)), charger=blue(move=20))
    assert [step.order.order for step in verdict.steps] == ["advance", "wheel", "advance"]
    assert verdict.legal


def test_a_slanting_gap_of_exactly_the_frontage_is_found():
    turned = blue().wheeled(17.3)
    posts = [
        red(name, turned.to_table((side * 6, 14)), facing=17.3, models=1, files=1)
        for name, side in (("Left", -1), ("Right", 1))
    ]
    target = red(at=turned.to_table((0, 16)), facing=197.3)
    verdict = attack(target, *posts)
    assert verdict.legal
    assert verdict.final.facing == approx(17.3, abs=0.01)


def test_hindering_ground_shortens_a_charge():
    verdict = attack(red(at=(0, -15)), areas=[box(-50, -20, 50, -7, "hindering")])
    assert (rules_of(verdict), verdict.cost) == (["reach"], approx(23))


def test_the_target_must_be_in_the_front_arc():
    target = red(at=(20, -2))  # its best corner is at (15, -10): just on the 45° line
    assert attack(target).visible
    (broken,) = attack(target, settings=Settings(front_arc=60)).violations
    assert (broken.rule, broken.excess) == ("front-arc", approx(15, abs=0.01))
    assert rules_of(attack(red(at=(0, 30)))) == ["front-arc"]
    assert attack(red(models=60, files=60)).legal  # every corner is outside the arc


@pytest.mark.parametrize(
    ("facing", "face"), [(180, "front"), (90, "right"), (0, "rear"), (270, "left")]
)
def test_the_face_is_that_of_the_zone(facing, face):
    verdict = attack(red(at=(0, -18), facing=facing))
    assert (verdict.legal, verdict.face, verdict.tied) == (True, face, ())


def on_the_boundary(x, **options):
    """One rank of five, by the line from Red's corner at (5, -10), which passes (15, 0)."""
    return attack(red(), charger=blue(at=(x, 0), models=5, move=15), **options)


def test_models_across_a_boundary_are_not_counted():
    assert on_the_boundary(14).zones == {"front": 3, "left": 1}
    assert on_the_boundary(18).zones == {"front": 1, "left": 3}
    assert on_the_boundary(18, choice="front").face == "left"
    assert on_the_boundary(18, settings=Settings(zone_angle=70)).zones == {"front": 5}


def test_a_tie_is_reported_and_settled_by_choice_or_roll():
    verdict = on_the_boundary(16, choice="left")
    assert (verdict.tied, verdict.face) == (("front", "left"), "left")
    assert [on_the_boundary(16, seed=seed).face for seed in (0, 1, 0)] == ["left", "front", "left"]
    with pytest.raises(TacticsError, match="choice is 'rear'; the tie is between front and left"):
        on_the_boundary(16, choice="rear")


def test_a_blocked_face_fails_though_another_is_open():
    charger = blue(at=(11, 2), models=3, files=3, move=15)
    screen = box(-8, -10, 6, -9)
    verdict = attack(red(), areas=[screen, box(6, -10, 7, -9)], charger=charger)
    assert (verdict.face, rules_of(verdict)) == ("front", ["face-blocked"])
    assert verdict.final == charger


def test_a_friend_cannot_be_charged():
    with pytest.raises(TacticsError, match="same side"):
        attack(red(side="blue"))


@pytest.fixture(scope="module")
def walled():
    """Flat ground with a ridge across row 5, from column 0 to 7."""
    level = np.zeros((12, 16), int)
    level[5, :8] = 3
    return hexlos.build(hexlos.HexMap.from_arrays(level))


def across_the_wall(los, x):
    units = [blue(at=(x, 28), models=3, files=3), red(at=(x, 12), models=3, files=3)]
    return charge(Table(units, battlefield=Battlefield(los, 4)), "Blue", "Red")


def test_the_engine_decides_sight(walled):
    hidden, seen = across_the_wall(walled, 10), across_the_wall(walled, 40)
    assert rules_of(hidden) == ["line-of-sight"]
    assert walled.map.level[walled.map.id(hidden.view.blocker)] == 3
    assert seen.legal
    assert walled.sees(seen.view.from_hex, seen.view.to_hex)


def test_smoke_in_an_overlay_hides_a_target(walled):
    smoke = walled.overlay(opaque=[walled.map.id(col=col, row=5) for col in range(8, 16)])
    assert rules_of(across_the_wall(smoke, 40)) == ["line-of-sight"]


def test_a_unit_off_the_map_is_an_error(walled):
    with pytest.raises(TacticsError, match=r"units\['Blue'\].at is off the map"):
        across_the_wall(walled, -50)


def test_the_maps_terrain_hinders_or_stops(tmp_path):
    rows = [",".join(["0 woods" if row == 4 else "0"] * 9) for row in range(9)]
    (tmp_path / "belt.csv").write_text("\n".join(rows))
    los = hexlos.build(hexlos.load(tmp_path / "belt.csv"))

    def advance(**terrains):
        field = Battlefield(los, 4, **terrains)
        unit = blue(at=field.centre(los.map.id(col=4, row=6)), models=1, files=1)
        assert field.terrain_at(unit.to_table((0, 8))) == "woods"
        return move(Table([unit], battlefield=field), "Blue", [Advance(7)])

    assert advance().cost == approx(8)
    assert advance(hindering=[]).cost == 7
    assert "runs into the woods after 6 cm" in advance(impassable=["woods"]).violations[0].message


@pytest.mark.parametrize(("before", "degrees"), [(3.3, 30), (7.07, -41.5), (1.9, 12.25)])
def test_a_slanting_lane_of_just_the_units_width_is_found(before, degrees):
    charger = blue(move=30)
    lined_up = charger.advanced(before).wheeled(degrees)
    walls = [
        tactics.Area("wall", "impassable", lined_up.to_table([(x, 14), (x, 24), (3 * x, 24)]))
        for x in (-5, 5)
    ]
    target = red(at=lined_up.to_table((0, 24)), facing=(degrees + 180) % 360)
    verdict = tactics.charge(Table([charger, target], walls), "Blue", "Red")
    assert verdict.legal
    assert verdict.cost == approx(before + tactics.wheel_cost(10, degrees) + 24, abs=0.01)


@pytest.mark.parametrize(
    ("terrain", "keys", "cost"),
    [
        *((name, {}, 8) for name in ("woods", "forest", "light woods", "jungle", "village")),
        ("woods", {"hindering": ["forest"]}, 8),
        ("stream", {"hindering": ["stream"]}, 8),
        ("stream", {"hindering": ["water"]}, 4),
        ("road", {}, 4),
    ],
)
def test_terrain_hinders_under_any_of_its_names(tmp_path, terrain, keys, cost):
    (tmp_path / "map.csv").write_text(f"0 {terrain},0 {terrain}\n" * 2)
    battlefield = Battlefield(hexlos.build(hexlos.load(tmp_path / "map.csv")), 50, **keys)
    assert move(Table([blue()], battlefield=battlefield), "Blue", [Advance(4)]).cost == cost


def test_a_refusal_names_the_test_of_a_users_rule():
    lane = hexlos.HexMap.from_arrays([[0], [0], [1], [0], [9]])
    table = Table(
        [blue(facing=180, models=1, files=1), red(at=(0, 16), models=1, files=1, facing=0)]
    )
    for test, rules in (("run <= rise", []), ("run <= 2 * rise", ["line-of-sight"])):
        los = hexlos.live(lane, hexlos.Rules("hedgerows", blocks={"blind": test}))
        verdict = charge(replace(table, battlefield=Battlefield(los, 4)), "Blue", "Red")
        assert rules_of(verdict) == rules
    assert "Blocked by 00.02" in verdict.violations[0].message
    assert "the test blind: run <= 2 * rise" in verdict.violations[0].message
