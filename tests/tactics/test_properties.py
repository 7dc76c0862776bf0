from dataclasses import replace

import numpy as np
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

from hexlos import tactics
from hexlos.tactics import Advance, ChangeFormation, Combatant, Fight, Reform, Turn, Wheel
from hexlos.tactics.charges import zones
from tests.tactics.tables import random_table, relocated, rules_of, worst_overlap

tables = st.integers(0, 10**6).map(random_table)
angles = st.floats(0, 360)
offsets = st.tuples(st.floats(-1000, 1000), st.floats(-1000, 1000))
orders = st.lists(
    st.builds(Advance, st.integers(0, 12))
    | st.builds(Wheel, st.sampled_from(["left", "right"]), st.integers(0, 120))
    | st.builds(Turn, st.sampled_from(["left", "right", "about"]))
    | st.builds(ChangeFormation, st.just(2), st.sampled_from(["left", "right", "both"]))
    | st.builds(Reform, files=st.just(2), facing=st.integers(0, 359)),
    min_size=1,
    max_size=3,
)


@settings(max_examples=40)
@given(tables, orders, st.booleans(), angles, offsets)
def test_moving_the_table_changes_no_move(table, orders, march, degrees, offset):
    other, carry = relocated(table, degrees, offset)
    carried = [
        replace(o, facing=(o.facing + degrees) % 360) if isinstance(o, Reform) else o
        for o in orders
    ]
    here = tactics.move(table, "Blue", orders, march=march)
    there = tactics.move(other, "Blue", carried, march=march)
    assert sorted(rules_of(there)) == sorted(rules_of(here))
    assert there.cost == approx(here.cost, abs=1e-6)
    assert there.final.corners == approx(carry(here.final.corners), abs=1e-6)


@settings(max_examples=60)
@given(tables, orders)
def test_a_move_collides_just_when_it_overlaps_something(table, orders):
    verdict = tactics.move(table, "Blue", orders)
    overlap = worst_overlap(table, verdict.start, verdict.steps)
    assert overlap > 0 if "collision" in rules_of(verdict) else overlap < 0.003


@settings(max_examples=6)
@given(tables, angles, offsets)
def test_moving_the_table_changes_no_charge(table, degrees, offset):
    here = tactics.charge(table, "Blue", "Red")
    there = tactics.charge(relocated(table, degrees, offset)[0], "Blue", "Red")
    assert (rules_of(there), there.face, there.zones) == (rules_of(here), here.face, here.zones)
    assert there.cost == approx(here.cost, abs=2e-3)


@pytest.mark.parametrize("seed", range(8))
def test_a_charge_touches_its_face_overlaps_nothing_and_is_not_beaten(seed):
    table = random_table(seed)
    table = table.with_unit(replace(table.unit("Blue"), move=50))
    table = replace(table, settings=tactics.Settings(front_arc=360))
    verdict = tactics.charge(table, "Blue", "Red")
    face = shapely.LineString(zones.face_edge(verdict.target, verdict.face))
    if verdict.legal:
        assert worst_overlap(table, verdict.start, verdict.steps) < 0.003
        assert shapely.LineString(verdict.final.corners[:2]).distance(face) < 1e-4

    rng = np.random.default_rng(seed)
    for before, degrees in rng.uniform((0, -70), (12, 70), (60, 2)):
        turned = verdict.start.advanced(before).wheeled(degrees)
        half = turned.frontage / 2
        ahead = shapely.LineString(turned.to_own(face.coords)) & shapely.box(-half, 0, half, 99)
        if ahead:
            wheel = Wheel("right" if degrees > 0 else "left", abs(degrees))
            path = [Advance(before), wheel, Advance(ahead.bounds[1])]
            rival = tactics.move(table, "Blue", path, march=False)
            if "collision" not in rules_of(rival):
                assert verdict.cost <= rival.cost + 0.002


combatants = st.builds(
    Combatant,
    st.just("unit"),
    st.integers(1, 30),
    morale=st.integers(0, 7),
    formation=st.sampled_from(["column", "line", "skirmish", "square"]),
    armour=st.sampled_from([0, 0, 0, 1, 3]),
)
sides = st.lists(combatants, min_size=1, max_size=4)


@pytest.mark.parametrize(
    "system", [*map(tactics.load_system, tactics.SYSTEMS)], ids=tactics.SYSTEMS
)
@settings(max_examples=40)
@given(sides, sides, combatants)
def test_more_attacking_strength_never_lowers_the_column(system, attackers, defenders, extra):
    def column(side):
        return system.columns.index(tactics.melee(Fight(side, defenders), system).column)

    stronger = replace(attackers[0], strength=attackers[0].strength + extra.strength)
    assert column([stronger, *attackers[1:]]) >= column(attackers)
    assert column([*attackers, extra]) >= column(attackers)
