"""What the text and the picture show of the situations in cases/."""

import json
from pathlib import Path

import pytest
from pytest import approx

import hexlos
from hexlos import tactics
from hexlos.tactics import Advance, Table
from tests.pictures.test_render import has_colour
from tests.tactics.tables import blue, box

CASES = Path(__file__).with_name("cases")
BLUE, ALARM = (0, 114, 178), (213, 94, 0)


def area_of(colour, image):
    return has_colour(image, colour).sum()


def test_a_charger_that_touches_at_a_corner_closes_up(cli):
    path = CASES / "charge-corner-only.toml"
    (outcome,) = json.loads(cli("tactics", "charge", path, "--json").stdout)["outcomes"]
    assert (outcome["final"]["at"], outcome["final"]["facing"]) == ([0, -9.5], 0)
    closed = outcome["charge"]["closed_up"]
    assert (*closed["at"], closed["facing"]) == approx((3, -12, 330), abs=1e-4)
    assert "closes up  at (3, -12), facing 330°" in cli("tactics", "charge", path).stdout


def test_a_collision_shows_on_the_unit_that_is_hit():
    given = tactics.load_move(CASES / "collision-hidden.toml")
    image = tactics.draw(given.table, given.resolve())
    # The wheel passes over about a quarter of that unit.
    assert 0.2 < area_of(ALARM, image) / area_of(BLUE, image) < 0.5


def test_a_collision_shows_on_impassable_ground():
    table = Table([blue()], [box(-3, -6, 3, -2)])
    stopped, through = (tactics.move(table, "Blue", [Advance(cm)]) for cm in (2, 10))
    assert area_of(ALARM, tactics.draw(table, stopped)) == 0
    assert area_of(ALARM, tactics.draw(table, through)) > 10_000


def test_a_flight_is_reported_without_the_events(cli):
    text = cli("tactics", "charge", CASES / "flee-unreported.toml").stdout
    assert "Orcs flees 3 cm\n  ends  at (0, -19), facing 0°" in text
    assert "closes up" not in text


def test_names_are_drawn_in_any_alphabet_of_the_font():
    def drawn(name):
        table = Table([blue(name)])
        return tactics.draw(table, tactics.move(table, name, [])).tobytes()

    assert len({drawn(name) for name in ("Żółć", "Łąka", "Ночь", "День")}) == 4
    with pytest.warns(hexlos.MapWarning, match="cannot draw 森"):
        drawn("森")
