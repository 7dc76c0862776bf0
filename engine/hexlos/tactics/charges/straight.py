"""Going straight ahead for as long as the ground and the other units allow."""

from hexlos.tactics.tabletop.sweeps import TOUCH, merged
from hexlos.tactics.tabletop.table import Table
from hexlos.tactics.tabletop.units import Unit


def run_ahead(
    table: Table, unit: Unit, allowance: float, *, short_of_enemies: float = 0
) -> tuple[Unit, float]:
    """The unit after spending the allowance or meeting something, and the distance gone."""
    enemies = {enemy.name for enemy in table.enemies(unit)}
    stops = [
        distance - (short_of_enemies if name in enemies else 0)
        for distance, name in _in_the_way(table, unit, allowance + short_of_enemies)
    ]
    distance = max(min([_distance_for(table, unit, allowance), *stops]), 0)
    return unit.advanced(distance), distance


def enemy_ahead(table: Table, unit: Unit) -> Unit | None:
    """What a straight charge would run into first, if that is an enemy."""
    reach = _distance_for(table, unit, unit.charge_allowance)
    _, name = min(_in_the_way(table, unit, reach + TOUCH), default=(0, None))
    return next((enemy for enemy in table.enemies(unit) if enemy.name == name), None)


def _in_the_way(table: Table, unit: Unit, reach: float) -> list[tuple[float, str]]:
    solid, _ = table.around(unit, reach)
    starts = unit.block.advance_spans(solid.corners)[0].round(9).tolist()
    return [met for met in zip(starts, solid.names, strict=True) if met[0] <= reach]


def _distance_for(table: Table, unit: Unit, allowance: float) -> float:
    """How far an allowance goes, with slow ground."""
    _, slow = table.around(unit, allowance)
    spans = merged(unit.block.advance_spans(slow.corners))
    speed, distance = table.settings.hindered_speed, allowance
    for start, end in zip(*spans, strict=True):
        start = max(start, 0)
        slowed = min(end - start, max(distance - start, 0) * speed)
        distance -= slowed * (1 / speed - 1)
    return float(distance)
