"""A charger closes up square to the face that it charged."""

from dataclasses import replace

import pytest
import shapely
from pytest import approx

from hexlos import tactics
from hexlos.tactics import Decisions, Declaration, Table
from hexlos.tactics.charges import zones
from tests.tactics.tables import blue, box, random_table, red, worst_overlap


def length_in_contact(charge):
    face = shapely.LineString(zones.face_edge(charge.target, charge.face))
    front = shapely.LineString(charge.closed_up.corners[:2])
    return (front & face.buffer(1e-3, cap_style="flat")).length


@pytest.mark.parametrize(
    ("files", "across", "closed_across"),
    [(5, 0, 0), (5, 8, 8), (5, -10, -10), (2, 5, 2), (2, -1, 0), (10, 8, 3), (10, 2, 0)],
)
def test_it_slides_no_further_than_brings_the_most_into_contact(files, across, closed_across):
    table = Table([blue(files=files), red(at=(across, -10))])
    verdict = tactics.charge(table, "Blue", "Red", may_wheel=False)
    assert verdict.final.at == approx((0, -10))
    assert verdict.closed_up.at == approx((closed_across, -10), abs=1e-4)


def test_it_slides_only_as_far_as_there_is_room():
    table = Table([blue(), red(at=(8, -10))], [box(7, -6, 9, -4)])
    verdict = tactics.charge(table, "Blue", "Red", may_wheel=False)
    assert verdict.closed_up.at == approx((2, -10), abs=1e-3)


def test_without_room_the_charge_still_makes_contact():
    walls = [box(-30, -9, -5, 8, name="left"), box(5, -9, 30, 8, name="right")]
    verdict = tactics.charge(Table([blue(), red(at=(0, -12), facing=150)], walls), "Blue", "Red")
    assert (verdict.legal, verdict.closed_up) == (True, None)
    assert "no room" in tactics.describe(verdict)


def test_only_a_charger_that_arrives_closes_up():
    assert tactics.charge(Table([blue(), red(at=(0, -30))]), "Blue", "Red").closed_up is None
    afraid = [Decisions("Blue", fails_fear=True)]
    phase = tactics.charge_phase(Table([blue(), red()]), [Declaration("Blue", "Red")], afraid)
    assert phase.outcomes[0].charge.closed_up is None


def test_two_chargers_share_a_face():
    table = Table([blue("One", (-7, 0)), blue("Two", (7, 0)), red()])
    phase = tactics.charge_phase(table, [Declaration("One", "Red"), Declaration("Two", "Red")])
    assert [length_in_contact(o.charge) for o in phase.outcomes] == approx([7, 3], abs=1e-3)
    assert [unit.at[0] for unit in phase.units] == approx([-7, 7, 0])


@pytest.mark.parametrize("seed", range(8))
def test_it_lies_along_the_face_and_overlaps_nothing(seed):
    table = random_table(seed)
    units = [replace(table.unit("Blue"), move=50), table.unit("Red")]
    table = Table(units, settings=tactics.Settings(front_arc=360))
    verdict = tactics.charge(table, "Blue", "Red")
    face = shapely.LineString(zones.face_edge(verdict.target, verdict.face))
    assert length_in_contact(verdict) == approx(min(face.length, units[0].frontage), abs=1e-3)
    assert worst_overlap(table, verdict.closed_up, ()) < 0.003
