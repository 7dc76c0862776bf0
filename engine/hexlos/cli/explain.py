"""`hexlos explain`."""

from collections.abc import Iterator

import click

import hexlos
from hexlos.cli.height_options import height_options
from hexlos.cli.hexes import one_hex
from hexlos.cli.output import aligned_rows, json_option, report
from hexlos.protocol.ops import sight_answer
from hexlos.rules import LineHex, LineWall, Rules, Sight
from hexlos.rules.sight import slope_text
from hexlos.terrain import HexMap
from hexlos.terrain.names import name_at


@click.command("explain")
@click.argument("file")
@click.argument("a")
@click.argument("b")
@height_options
@json_option
def command(file: str, a: str, b: str, heights: tuple[int, int], as_json: bool) -> None:
    """Work the rule for the line between hexes A and B, step by step.

    \b
    Example:
      hexlos explain ridge.h5 12.34 20.05
    """
    with hexlos.open(file) as los:
        ends = one_hex(los.map, a), one_hex(los.map, b)
        sight = los.explain(*ends, heights)
        title = f"{' to '.join(map(los.map.label, ends))}: {'clear' if sight else 'blocked'}"
        report(as_json, sight_answer(sight), title, *_working(sight, los.map))


def _working(sight: Sight, hexmap: HexMap) -> Iterator[str]:
    rules, close = sight.rules, sight.close_range
    climb = sight.higher_height - sight.lower_height
    yield f"Rules: {rules}"
    yield ""
    for name, label, height, unit in (
        ("Lower end ", sight.lower, sight.lower_height, sight.lower_unit_height),
        ("Higher end", sight.higher, sight.higher_height, sight.higher_unit_height),
    ):
        yield f"{name}  {_end(hexmap, rules, label, height, unit)}"
    if climb == 0 and sight.range > 1:
        yield "            The ends are level, so the line must be clear from both."
    if close:
        yield f"Range       {sight.range}: close range, so slopes play no part"
    elif not sight.by_slopes:
        yield f"Overall     climb {climb} over range {sight.range}"
    else:
        slope = f"slope {slope_text(sight.overall_slope)}"
        if sight.overall_degrees is not None:
            slope += f" ({sight.overall_degrees:.1f} degrees, {sight.overall_percent:.1f}%)"
        yield f"Overall     rise {climb} over range {sight.range}: {slope}"
        last_rise, last_run = rules.rule_set.chart_limits or (climb, sight.range)
        if climb > last_rise or sight.range > last_run:
            yield f"            The chart stops at rise {last_rise} and run {last_run}."
    if sight.line and sight.reason != "out-of-range":
        heading = ("hex", "run", "top", "rise", "slope", "degrees", "percent", "")
        rows = [heading, *(_row(sight, hexmap, passed) for passed in sight.line)]
        yield ""
        columns = 4 if not sight.by_slopes else 5 if sight.overall_degrees is None else 7
        yield from aligned_rows([(*row[:columns], row[-1]) for row in rows])
    if sight.walls and sight.reason != "out-of-range":
        walls = (_wall_row(sight, wall) for wall in sight.walls)
        yield ""
        yield from aligned_rows([("wall", "run", "height", "top", ""), *walls])
    yield ""
    yield sight.verdict


def _end(hexmap: HexMap, rules: Rules, label: str, height: int, unit: int) -> str:
    hex_id = hexmap.id(label)
    extras = [" + crest 1"] * int(hexmap.crest[hex_id]) + [f" + eye {rules.eye}"] * bool(rules.eye)
    extras += [f" + unit {unit}"] * bool(unit)
    parts = f" (level {hexmap.level[hex_id]}{''.join(extras)})" if extras else ""
    return f"{label}, height {height}{parts}"


def _wall_row(sight: Sight, wall: LineWall) -> tuple[str, ...]:
    note = "an end looks over its own wall" if wall.own else "in the way" if wall.blocks else ""
    note += "  <-- blocks" * (wall == sight.wall)
    return f"{wall.near}/{wall.far}", *map(str, (wall.run, wall.height, wall.top)), note


def _row(sight: Sight, hexmap: HexMap, passed: LineHex) -> tuple[str, ...]:
    notes = []
    if obstacle := hexmap.obstacle[passed.id]:
        name = name_at(hexmap.terrain, passed.id)
        notes.append(f"{name or 'obstacle'} +{obstacle}")
    notes += ["crest +1"] * int(hexmap.crest[passed.id])
    if passed.points:
        points = f"{passed.points} point{'s' * (passed.points > 1)}"
        notes.append(points if passed.counted else f"{points} not counted")
    notes += [f"hexside with {passed.beside}"] if passed.beside else []
    notes += [passed.fault] if passed.blocks else []
    note = ", ".join(notes) + "  <-- blocks" * (passed.label == sight.blocker and not sight.wall)
    numbers = (passed.run, passed.top, passed.top - sight.lower_height)
    angles = (slope_text(passed.slope), f"{passed.degrees or 0:.1f}", f"{passed.percent or 0:.1f}")
    return passed.label, *map(str, numbers), *angles, note
