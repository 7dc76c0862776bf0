import itertools
from collections import Counter
from dataclasses import replace
from fractions import Fraction

import pytest

from hexlos.tactics import SYSTEMS, Combatant, Fight, TacticsError, compare, load_system, melee

WATERLOO, BITWY, OSTROLEKA = map(load_system, SYSTEMS)


def unit(strength=4, **keys):
    return Combatant(keys.pop("name", "unit"), strength, **keys)


def odds(attack, defence, system=BITWY, **keys):
    return melee(Fight([unit(attack)], [unit(defence)], **keys), system)


@pytest.mark.parametrize(
    ("attack", "defence", "column"),
    [
        (24, 10, "2:1"),
        (25, 10, "2:1"),
        (26, 10, "3:1"),
        (10, 24, "1:2"),
        (10, 25, "1:3"),
        (10, 14, "1:1"),
        (10, 15, "1:2"),
        (0.45, 0.3, "1:1"),
        (10, 40, "1:4"),
        (10, 41, "<1:4"),
        (500, 1, "10:1"),
    ],
)
def test_the_nearest_column_with_halfway_to_the_defender(attack, defence, column):
    assert odds(attack, defence).column == column


@pytest.mark.parametrize(
    ("shift", "column"),
    [(1, "4:1"), (2, "5:1"), (-1, "2:1"), (-2, "1:1"), (50, "10:1"), (-50, "<1:4")],
)
def test_shifts_from_three_to_one(shift, column):
    assert odds(3, 1, shifts={"orders": shift}).column == column


def test_shifts_of_different_kinds_add_up():
    attackers = [unit(morale=5, formation="column")]
    fight = Fight(attackers, [unit(morale=3)], terrain="woods+town", shifts={"flank": 1})
    verdict = melee(fight, WATERLOO)
    assert [(s.kind, s.columns) for s in verdict.shifts] == [
        ("morale", 2),
        ("formation", 1),
        ("terrain", -2),
        ("other", 1),
    ]
    assert (verdict.base_column, verdict.shift, verdict.column) == ("1:1", 2, "2:1")


def test_only_shifts_reach_waterloos_outer_columns():
    assert [odds(9, 1, WATERLOO, shifts={"x": n}).column for n in range(4)] == [
        *("2:1", "3:1", "4:1", "4:1")
    ]
    assert [odds(1, 9, WATERLOO, shifts={"x": -n}).column for n in range(3)] == [
        *("1:2", "1:3", "1:4")
    ]
    assert melee(Fight([unit(1)], [unit(9, formation="square")]), WATERLOO).column == "1:3"


@pytest.mark.parametrize(
    ("morales", "stack", "morale"),
    [([5, 2, 3], None, 5), ([2] * 9 + [5], None, 5), ([5, 4, 3], "A", 5), ([3, 4, 5], "A", 3)],
)
def test_morale_is_the_best_units_or_the_top_of_the_stacks(morales, stack, morale):
    attackers = [unit(name=f"morale {m}", morale=m, stack=stack) for m in morales]
    verdict = melee(Fight(attackers, [unit(morale=4)]), WATERLOO)
    assert (verdict.attack.morale, verdict.shift) == (morale, morale - 4)
    assert verdict.attack.takes_losses == f"morale {morale}"


def test_different_corps_may_not_stack_at_waterloo():
    fight = Fight([unit(stack="A", corps="I"), unit(name="B", stack="A", corps="II")], [unit()])
    with pytest.raises(TacticsError, match=r"attackers\['B'\].stack .* may not stack"):
        melee(fight, WATERLOO)
    assert melee(fight, BITWY).column == "2:1"


@pytest.mark.parametrize(
    ("formations", "shift"),
    [(["column", "line", "skirmish"], 1), (["line", "skirmish"], 0), (["skirmish"], -1)],
)
def test_a_side_uses_its_best_formation(formations, shift):
    side = [unit(formation=formation) for formation in formations]
    assert melee(Fight(side, [unit()]), WATERLOO).shift == shift
    assert melee(Fight([unit()], side), WATERLOO).shift == -shift


def test_only_infantry_gains_by_a_column():
    assert melee(Fight([unit(kind="cavalry", formation="column")], [unit()]), WATERLOO).shift == 0


@pytest.mark.parametrize("shifts", [[3, 2, 2, 1, 1, 1, 1, 0, 0, 0], [3] * 5 + [2] * 45])
def test_the_best_armour_shift_counts_once(shifts):
    assert melee(Fight([unit(armour=n) for n in shifts], [unit()]), BITWY).shift == 3


def test_armour_needs_a_strength_of_three():
    assert melee(Fight([unit(2, armour=3), unit(3, armour=1)], [unit()]), BITWY).shift == 1


@pytest.mark.parametrize(
    ("defenders", "keys", "reason"),
    [
        ([unit()] * 3 + [unit(2, name="Cars", kind="armour")], {}, "Cars is armoured"),
        ([unit(soft=False)], {}, "not a soft target"),
        ([unit()], {"fortified": True}, "fortified"),
        ([unit()], {"terrain": "woods"}, "in woods"),
    ],
)
def test_what_cancels_the_armour_shift(defenders, keys, reason):
    shift = melee(Fight([unit(10, armour=3)] * 6, defenders, **keys), BITWY).shifts[0]
    assert (shift.kind, shift.columns) == ("armour", 0)
    assert reason in shift.reason


@pytest.mark.parametrize(("columns", "strength"), [(3, 18), (1, 14)])
def test_ostroleka_strengthens_each_attacking_column(columns, strength):
    side = [unit(formation="column" if n < columns else "line") for n in range(3)]
    verdict = melee(Fight(side, side), OSTROLEKA)
    assert (verdict.attack.strength, verdict.defence.strength, verdict.shift) == (strength, 12, 0)


def test_ostroleka_sets_each_unit_against_the_other_sides_weighted_mean():
    fight = Fight([unit(10, morale=5)], [unit(30, morale=2), unit(10, morale=6)], terrain="woods")
    verdict = melee(fight, OSTROLEKA)
    assert verdict.attack.strengths == (11,)
    assert verdict.defence.strengths == (25.5, 10.5)
    assert (verdict.base_column, verdict.column) == ("1:3", "1:4")


def test_an_elite_unit_lifts_the_whole_attack_or_only_itself():
    both = compare(Fight([unit(1, morale=5), unit(9, morale=2)], [unit(10, morale=2)]), WATERLOO)
    assert (both.best_unit.column, both.proportional.column) == ("3:1", "1:1")
    assert both.proportional.attack.strengths == (Fraction("1.15"), 9)


@pytest.mark.parametrize("modifier", [-20, -1, 0, 3])
@pytest.mark.parametrize("system", [WATERLOO, BITWY, OSTROLEKA], ids=SYSTEMS)
def test_chances_match_a_count_of_every_roll(system, modifier):
    verdict = odds(2, 1, system, roll_modifier=modifier)
    rows = [min(max(a + b + modifier, 2), 12) for a, b in itertools.product(range(1, 7), repeat=2)]
    counts = Counter(system.results[str(row)][system.columns.index("2:1")] for row in rows)
    assert {c.outcome: c.probability * 36 for c in verdict.chances} == counts
    assert "dice and results" in verdict.examples


def test_a_seeded_roll_repeats_and_reads_the_modified_row():
    fight = Fight([unit()], [unit()], roll_modifier=2)
    roll = melee(fight, WATERLOO, seed=1).roll
    assert (roll.dice, roll.row, roll.outcome) == ((1, 6), 9, "DR")
    faces = {face for seed in range(30) for face in melee(fight, WATERLOO, seed=seed).roll.dice}
    assert faces == {1, 2, 3, 4, 5, 6}


def test_a_system_without_results_gives_only_the_column():
    verdict = melee(Fight([unit(8)], [unit()]), replace(BITWY, results={}), seed=1)
    assert (verdict.column, verdict.chances, verdict.roll) == ("2:1", (), None)
