from typing import get_args

import pytest
from pytest import approx

from hexlos.tactics import Decisions, Declaration, Table, TacticsError, charge_phase
from hexlos.tactics.charges.phase import Stage
from hexlos.tactics.reports.text import forced_moves
from tests.tactics.tables import blue, box, red, rules_of

CHARGE = [Declaration("Blue", "Red")]
FLEES = Decisions("Red", reaction="flee", flees=40)


def endings(phase):
    return [(outcome.charger, outcome.target, outcome.status) for outcome in phase.outcomes]


def queue(**keys_of_a):
    """A and B both have a clear path to Red, through the same gap between rocks."""
    a = blue("A", (-4, 0), models=2, files=2, facing=15, **keys_of_a)
    b = blue("B", (4, 0), models=2, files=2, facing=-15)
    target = red(at=(0, -14), models=2, files=2)
    return Table([a, b, target], [box(-30, -16, -2.5, -11), box(2.5, -16, 30, -11)])


@pytest.mark.parametrize(("first", "second"), ["AB", "BA"])
def test_an_earlier_charger_takes_the_room(first, second):
    phase = charge_phase(queue(), [Declaration(first, "Red"), Declaration(second, "Red")])
    assert [e.message for e in phase.events if e.stage == "measure"] == ["can reach Red"] * 2
    assert endings(phase) == [(first, "Red", "contact"), (second, "Red", "failed")]
    assert rules_of(phase.outcomes[1].charge) == ["face-blocked"]


def test_frenzied_units_come_last_even_if_listed_first():
    phase = charge_phase(queue(frenzied=True), [Declaration("A", "Red"), Declaration("B", "Red")])
    assert endings(phase) == [("B", "Red", "contact"), ("A", "Red", "failed")]


def test_a_frenzied_unit_must_charge_the_soonest_enemy_in_reach():
    far, near = red("Far", (-6, -18)), red("Near", (6, -12))
    phase = charge_phase(Table([blue(frenzied=True), far, near]), side="blue")
    assert endings(phase) == [("Blue", "Near", "contact")]
    assert not charge_phase(Table([blue(frenzied=True, move=5), far, near]), side="blue").outcomes


def test_a_target_that_was_not_seen_does_not_react():
    phase = charge_phase(Table([blue(facing=180), red()]), CHARGE, [FLEES])
    assert endings(phase) == [("Blue", "Red", "refused")]
    assert phase.table.unit("Red") == red()


def test_fear_stops_a_charger_and_terror_routs():
    table = Table([blue(), red()])
    afraid = charge_phase(table, CHARGE, [Decisions("Blue", fails_fear=True)])
    assert (endings(afraid), afraid.units) == ([("Blue", "Red", "afraid")], table.units)
    routed = charge_phase(table, CHARGE, [Decisions("Blue", fails_terror=True, flees=3)])
    assert routed.outcomes[0].final.fleeing
    assert routed.outcomes[0].final.centre == approx((0, 7))
    scattered = charge_phase(table, CHARGE, [Decisions("Red", fails_terror=True)])
    assert endings(scattered) == [("Blue", "Red", "failed")]
    assert scattered.table.unit("Red").centre == approx((0, -34))


def test_a_slow_runner_is_caught_in_the_rear():
    slow = Decisions("Red", reaction="flee", flees=4)
    (outcome,) = charge_phase(Table([blue(), red()]), CHARGE, [slow]).outcomes
    assert (outcome.status, outcome.charge.face) == ("contact", "rear")
    assert outcome.charge.cost == approx(14)


def test_flight_is_slowed_by_the_ground_and_stopped_by_what_is_solid():
    def runs_to(area):
        phase = charge_phase(Table([blue(), red()], [area]), CHARGE, [FLEES])
        return phase.table.unit("Red").at[1]

    assert runs_to(box(-9, -22, 9, -20, "hindering")) == approx(-48)
    assert runs_to(box(-9, -32, 9, -30)) == approx(-30)


def screened(*more):
    """Red, and beside its line of flight more enemies that Blue's wide front would meet."""
    small = {"models": 1, "files": 1}
    others = [red(name, at, **small) for name, at in more]
    return Table([blue(), red(at=(-4, -5), **small), *others])


def test_a_charger_redirects_straight_ahead_while_movement_lasts():
    table = screened(("Second", (0, -10)), ("Third", (4, -19)))
    second = Decisions("Second", reaction="flee", flees=40)
    phase = charge_phase(table, CHARGE, [FLEES, second, Decisions("Blue", redirects=True)])
    (outcome,) = phase.outcomes
    assert (outcome.target, outcome.status, outcome.redirected) == ("Third", "contact", True)
    assert outcome.final.at == approx((0, -19))


def test_a_unit_that_had_to_advance_still_flees_from_a_redirected_charge():
    second = Decisions("Second", compulsory=2, reaction="flee", flees=40)
    decisions = [FLEES, second, Decisions("Blue", redirects=True)]
    phase = charge_phase(screened(("Second", (0, -10))), CHARGE, decisions)
    assert phase.table.unit("Second").at == approx((0, -50))
    assert endings(phase) == [("Blue", "Second", "failed")]
    assert forced_moves(phase)[1][1] == "Second moves 2 cm, then flees 40 cm"


@pytest.mark.parametrize("at", [(0, -21), (7, -10)], ids=["too far", "needs a wheel"])
def test_no_redirect_beyond_the_move_or_off_the_line(at):
    decisions = [FLEES, Decisions("Blue", redirects=True)]
    phase = charge_phase(screened(("Second", at)), CHARGE, decisions)
    assert endings(phase) == [("Blue", "Red", "failed")]


def test_a_charger_that_will_not_redirect_stops_2_cm_short():
    (outcome,) = charge_phase(screened(("Second", (0, -10))), CHARGE, [FLEES]).outcomes
    assert (outcome.status, outcome.final.at) == ("stopped-short", approx((0, -8)))


def test_the_stages_run_in_order_and_repeat_after_a_redirect():
    units = [
        *screened(("Second", (0, -10))).units,
        blue("Frenzied", (40, 0), frenzied=True),
        red("Timid", (40, -10)),
        blue("Shaken", (80, 0), fleeing=True),
        blue("Stupid", (120, 0)),
    ]
    decisions = [
        FLEES,
        Decisions("Blue", redirects=True),
        Decisions("Timid", reaction="shoot", fails_terror=True),
        Decisions("Shaken", rallies=True),
        Decisions("Stupid", compulsory=5),
    ]
    phase = charge_phase(Table(units), CHARGE, decisions)
    stages = [event.stage for event in phase.events]
    assert tuple(dict.fromkeys(stages)) == get_args(Stage)
    assert stages[stages.index("redirect") :][1:3] == ["declare-reactions", "measure"]
    assert phase.table.unit("Shaken") == blue("Shaken", (80, 0))
    assert phase.table.unit("Stupid").at == approx((120, -5))


@pytest.mark.parametrize(
    ("charges", "decisions", "message"),
    [
        ([Declaration("Bleu", "Red")], [], r"charges\[1\].charger is 'Bleu'; did you mean Blue"),
        (CHARGE * 2, [], r"charges\[2\].charger .* listed twice"),
        ([*CHARGE, Declaration("Red", "Blue")], [], "only units of blue"),
        (CHARGE, [Decisions("Green")], r"decisions\[1\].unit"),
        ([], [], "charges is missing"),
    ],
)
def test_declarations_are_checked(charges, decisions, message):
    with pytest.raises(TacticsError, match=message):
        charge_phase(Table([blue(), red()]), charges, decisions)
