import itertools
import math

import numpy as np
import pytest
import shapely
from pytest import approx

from hexlos.tactics import (
    Advance,
    ChangeFormation,
    Rally,
    Reform,
    Settings,
    Table,
    TacticsError,
    Turn,
    Wheel,
    move,
    wheel_clearance,
    wheel_cost,
)
from hexlos.tactics.tabletop.assignment import longest_walk
from tests.tactics.tables import blue, box, footprints, red, rules_of


def alone(*orders, march=False, **keys):
    return move(Table([blue(**keys)]), "Blue", orders, march=march)


@pytest.mark.parametrize(("method", "cost"), [("arc", 15.7), ("chord", 14.1), ("corrected", 15.1)])
def test_a_quarter_wheel_on_10_cm(method, cost):
    assert round(wheel_cost(10, 90, method), 1) == round(wheel_cost(10, -90, method), 1) == cost
    table = Table([blue()], settings=Settings(wheel=method))
    assert round(move(table, "Blue", [Wheel("left", 90)]).cost, 1) == cost


def test_chords_are_the_default_and_are_summed_a_quarter_at_a_time():
    assert wheel_cost(10, 150) == approx(10 * math.sqrt(2) + 10)
    assert wheel_cost(10, 180) == approx(20 * math.sqrt(2))


@pytest.mark.parametrize("arguments", [(math.nan, 90), (10, math.inf), (-1, 5), (10, 5, "tape")])
def test_wheel_cost_checks_its_arguments(arguments):
    with pytest.raises(TacticsError):
        wheel_cost(*arguments)


@pytest.mark.parametrize(("files", "ranks", "room"), [(5, 2, 0.96), (5, 5, 5.18), (3, 8, 13.86)])
@pytest.mark.parametrize(("direction", "side"), [("right", -1), ("left", 1)])
def test_a_wheel_needs_just_its_clearance(files, ranks, room, direction, side):
    unit = blue(files=files, models=files * ranks, base=(2.5, 2.5), move=30)
    assert round(wheel_clearance(unit.frontage, unit.depth), 2) == room
    for gap, rules in ((room + 0.01, []), (room - 0.01, ["collision"])):
        wall = box(side * (unit.frontage / 2 + gap), -50, side * 60, 50)
        assert rules_of(move(Table([unit], [wall]), "Blue", [Wheel(direction, 90)])) == rules


def test_a_wheel_pivots_on_a_front_corner():
    final = alone(Wheel("right", 90)).final
    assert final.facing == 90
    assert final.corners == approx(np.array([(5, -10), (5, 0), (-3, 0), (-3, -10)]))


@pytest.mark.parametrize("order", [Wheel("right", 20), Wheel("left", 130), Advance(7)])
def test_the_swept_outline_is_the_ground_passed_over(order):
    verdict = alone(order, facing=33)
    sampled = shapely.union_all(footprints(verdict.start, verdict.steps, 300))
    swept = shapely.Polygon(verdict.steps[0].swept)
    assert (swept ^ sampled).area < 0.005 * swept.area


@pytest.mark.parametrize(("allowance", "cost"), [(m, 1.5 + (m - 6) / 4) for m in range(6, 21, 2)])
def test_a_turn_costs_a_quarter(allowance, cost):
    assert alone(Turn("left"), move=allowance).cost == cost


@pytest.mark.parametrize(
    ("out", "back", "at"),
    [("right", "left", (5, 0)), ("left", "right", (-5, 0)), ("about", "about", (0, 5))],
)
def test_moving_sideways_or_back_leaves_half(out, back, at):
    verdict = alone(Turn(out), Advance(5), Turn(back), models=11, base=(2.5, 5))
    assert verdict.legal
    assert verdict.final.corners == approx(blue(at=at, models=11, base=(2.5, 5)).corners)
    (broken,) = alone(Turn(out), Advance(5.5), Turn(back)).violations
    assert (broken.rule, broken.excess, broken.measure) == ("allowance", 0.5, "cm")


@pytest.mark.parametrize("direction", ["left", "right", "about"])
def test_models_turn_on_the_spot(direction):
    verdict = alone(Turn(direction), models=13, base=(2.5, 5), facing=20)
    assert verdict.final.model_centres == approx(verdict.start.model_centres)


@pytest.mark.parametrize(("files", "cost"), [(5, 0), (6, 5), (10, 5), (11, 10), (15, 10)])
def test_changing_to_five_files(files, cost):
    verdict = alone(ChangeFormation(5), files=files)
    assert (verdict.legal, verdict.cost, verdict.final.files) == (True, cost, 5)


@pytest.mark.parametrize("facing", [270, -90, 360])
def test_keeping_the_formation_is_free_however_the_facing_is_written(facing):
    assert alone(ChangeFormation(5), facing=facing).cost == 0


def test_a_change_of_more_than_ten_is_refused():
    (broken,) = alone(ChangeFormation(5), files=17).violations
    assert (broken.rule, broken.excess, broken.measure) == ("formation-change", 2, "models")


def test_either_flank_may_grow_if_it_has_room():
    table = Table([blue(), blue("Friend", (11, 0))])
    left = move(table, "Blue", [ChangeFormation(8, "left")])
    assert left.legal
    assert left.final.corners[:2, 0] == approx([-11, 5])
    for flank, depth in (("right", 5), ("both", 2)):
        (broken,) = move(table, "Blue", [ChangeFormation(8, flank)]).violations
        assert (broken.rule, broken.excess) == ("collision", approx(depth))


@pytest.mark.parametrize(
    ("allowance", "longest", "full_ranks"), [(6, 17, 3), (8, 21, 4), (10, 25, 5), (12, 29, 5)]
)
def test_the_longest_rank_that_can_reform_to_five_files(allowance, longest, full_ranks):
    verdicts = [alone(Reform(files=5), models=n, files=n, move=allowance) for n in range(5, 35)]
    best = [verdict.final for verdict in verdicts if verdict.legal][-1]
    assert (best.models, best.models // best.files) == (longest, full_ranks)
    (broken,) = verdicts[longest + 1 - 5].violations
    assert (broken.rule, broken.excess) == ("reform-distance", approx(1))


@pytest.mark.parametrize("seed", range(30))
def test_the_assignment_is_the_best_of_all(seed):
    models, places = np.random.default_rng(seed).integers(0, 9, (2, 6, 2)).astype(float)
    walks = np.linalg.norm(models[:, None] - places, axis=-1)
    orders = np.array(list(itertools.permutations(range(6))))
    assert longest_walk(models, places) == walks[np.arange(6), orders].max(axis=1).min()


def test_a_reform_keeps_the_front_rank_centre_and_takes_the_whole_turn():
    verdict = alone(Reform(facing=135, files=7), fleeing=True)
    assert (verdict.legal, verdict.cost, verdict.may_shoot) == (True, 10, False)
    assert verdict.final.front_rank.mean(axis=0) == approx([0, 1])
    assert (verdict.final.facing, verdict.final.fleeing) == (135, True)
    assert rules_of(alone(Reform(), Advance(1))) == ["allowance"]
    assert alone(Advance(1)).may_shoot


def test_a_rally_is_a_reform_that_ends_flight():
    verdict = alone(Rally(facing=180), fleeing=True)
    assert (verdict.cost, verdict.may_shoot, verdict.final.fleeing) == (10, False, False)


@pytest.mark.parametrize(("distance", "cost"), [(2, 2), (3, 4), (13, 24), (15, 26)])
def test_hindering_ground_slows_until_the_rear_is_clear(distance, cost):
    table = Table([blue()], [box(-20, -5, 20, -2, "hindering")])
    assert move(table, "Blue", [Advance(distance)]).cost == approx(cost)


def test_overlapping_patches_slow_once_and_by_the_setting():
    patches = [box(-9, -9, 9, 9, "hindering"), box(-1, -3, 1, -1, "obstacle")]
    table = Table([blue()], patches, settings=Settings(hindered_speed=0.25))
    assert move(table, "Blue", [Advance(4)]).cost == approx(16)


def test_a_wheel_is_slowed_for_the_angle_spent_in_hindering_ground():
    table = Table([blue()], [box(-20, -30, 20, -5, "hindering")])  # entered at 30°
    (step,) = move(table, "Blue", [Wheel("right", 60)]).steps
    assert (step.cost, step.hindrance) == approx((15, 5), abs=1e-3)


def test_a_march_doubles_the_allowance_for_advances_and_wheels_only():
    assert alone(Advance(10), Wheel("left", 60), march=True).legal
    assert rules_of(alone(Advance(20.1), march=True)) == ["allowance"]
    for order in (Turn("left"), ChangeFormation(4), Reform()):
        assert rules_of(alone(order, march=True)) == ["march-orders"]


@pytest.mark.parametrize("kind", ["hindering", "obstacle"])
def test_no_march_through_slow_ground(kind):
    table = Table([blue()], [box(4, -7, 20, -6, kind)])
    assert move(table, "Blue", [Advance(6)], march=True).legal
    (broken,) = move(table, "Blue", [Advance(8)], march=True).violations
    assert (broken.rule, broken.excess, broken.step) == ("march-ground", approx(2), 1)


def test_no_march_with_an_enemy_within_16_cm():
    def march(other, **settings):
        table = Table([blue(), other], settings=Settings(**settings))
        return move(table, "Blue", [Advance(3)], march=True)

    (broken,) = march(red(at=(0, -15))).violations
    assert (broken.rule, broken.excess) == ("march-enemy", approx(1))
    assert march(red(at=(0, -15), side="blue")).legal
    assert march(red(at=(0, -16))).legal
    assert march(red(at=(0, -16)), march_whole_path=True).violations[0].excess == approx(3)


def test_touching_is_no_collision_but_passing_through_is():
    table = Table([blue(move=40), blue("Beside", (10, 0)), red()])
    assert move(table, "Blue", [Advance(10)]).legal
    (broken,) = move(table, "Blue", [Advance(40)]).violations
    assert broken.message == "the advance runs into Red after 10 cm, and goes 30 cm too far"


def test_a_wheel_that_collides_says_by_how_many_degrees():
    verdict = move(Table([blue()], [box(-20, -30, 20, -5)]), "Blue", [Wheel("right", 50)])
    (broken,) = verdict.violations
    assert (broken.excess, broken.measure) == (approx(20, abs=0.01), "degrees")
