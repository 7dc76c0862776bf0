"""`hexlos table`."""

from collections.abc import Iterator

import click

from hexlos.cli.output import aligned_rows, json_option, report
from hexlos.errors import RulesError
from hexlos.lengths import USUAL_HEX_SIZE, USUAL_LEVEL_HEIGHT, format_length, parse_length
from hexlos.rules import Rules
from hexlos.rules.files import changed_rules

_UNITS = ("slope", "degrees", "percent")
_SIZE = click.IntRange(1, 1000)
_USUAL_RISES, _USUAL_RUNS = 10, 16


@click.command("table")
@click.option("--rules", "name", metavar="NAME", help="Or a rule file.  [default: slope]")
@click.option("--slopes", metavar="FILE.csv", help="A game's own slope table.")
@click.option("--as", "unit", type=click.Choice(_UNITS), default="slope", show_default=True)
@click.option("--hex-size", metavar="LENGTH", default=USUAL_HEX_SIZE, show_default=True)
@click.option("--level-height", metavar="LENGTH", default=USUAL_LEVEL_HEIGHT, show_default=True)
@click.option("--rises", type=_SIZE, help="The last row.")
@click.option("--runs", type=_SIZE, help="The last column.")
@json_option
def command(
    name: str | None,
    slopes: str | None,
    unit: str,
    hex_size: str,
    level_height: str,
    rises: int | None,
    runs: int | None,
    as_json: bool,
) -> None:
    """Print a rule's slope table, a row for each rise and a column for each run, and its tests.

    \b
    Example:
      hexlos table --hex-size 100m --level-height 10m --as degrees
    """
    across, up = parse_length(hex_size, "--hex-size"), parse_length(level_height, "--level-height")
    given = {"name": name, "slopes": slopes}
    rules = changed_rules(None, {key: value for key, value in given.items() if value})
    chosen, tests = rules.rule_set, list(_tests(rules))
    facts = {"rules": rules.name, "as": unit, "hex_size": across, "level_height": up}
    facts |= {"rises": [], "runs": [], "values": [], "test": "\n".join(tests) or None}
    tests += ["A hex that the line touches at a corner is on it."] * chosen.corners
    if rules.close_range:
        tests.append(f"Up to range {rules.close_range}, the close-range rule applies instead.")
    if chosen.slopes is None:
        report(as_json, facts, f"{rules.name}: no slope table; only levels count", *tests)
        return
    last_rise, last_run = chosen.chart_limits or (_USUAL_RISES, _USUAL_RUNS)
    all_rises, all_runs = range((rises or last_rise) + 1), range(1, (runs or last_run) + 1)
    table = chosen.table(across, up, all_runs[-1])

    def value(rise: int, run: int) -> float:
        found = chosen.described(table, rise, run, up / across)[_UNITS.index(unit)]
        if found is None:
            raise RulesError(f"only the order of {rules.name}'s slopes is known, not their {unit}")
        return found

    values = [[value(rise, run) for run in all_runs] for rise in all_rises]
    facts |= {"rises": list(all_rises), "runs": list(all_runs), "values": values}
    decimals = 1 if unit != "slope" else 0 if chosen.rounds else 2
    rows = [("rise \\ run", *map(str, all_runs), "")]
    rows += [(str(rise), *(f"{v:.{decimals}f}" for v in values[rise]), "") for rise in all_rises]
    scale = f"{format_length(across)} a hex, {format_length(up)} a level"
    title = f"{rules.name}: {'the printed chart, at any scale' if chosen.chart_limits else scale}"
    report(as_json, facts, title, *aligned_rows(rows), *tests)


def _tests(rules: Rules) -> Iterator[str]:
    rule_set = rules.rule_set
    if not rule_set.tests:
        return
    yield "A top above the lower end is in the way if:"
    yield from (f"  {test.name}: {test.text}" for test in rule_set.tests)
    if rules.overtop:
        yield "  overtop: rise > climb"
    for table in rule_set.tables:
        numbers = map(str, range(1, len(table.rows[0]) + 1))
        rows = [(str(number), *map(str, row), "") for number, row in enumerate(table.rows, 1)]
        yield from aligned_rows([(table.name, *numbers, ""), *rows])
    if rules.hindrance_limit:
        yield f"Hindrance blocks at {rules.hindrance_limit} points, unless a build says otherwise."
