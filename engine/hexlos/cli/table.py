"""`hexlos table`."""

import click

from hexlos.cli.output import aligned_rows, json_option, report
from hexlos.lengths import USUAL_HEX_SIZE, USUAL_LEVEL_HEIGHT, format_length, parse_length
from hexlos.rules import RULE_SETS
from hexlos.rules.sight import CLEAR_WORDS
from hexlos.rules.tables import CHART_RISES, CHART_RUNS

_UNITS = ("slope", "degrees", "percent")
_SIZE = click.IntRange(1, 1000)


@click.command("table")
@click.option(
    "--rules", "rule_set", type=click.Choice(list(RULE_SETS)), default="slope", show_default=True
)
@click.option("--as", "unit", type=click.Choice(_UNITS), default="slope", show_default=True)
@click.option("--hex-size", metavar="LENGTH", default=USUAL_HEX_SIZE, show_default=True)
@click.option("--level-height", metavar="LENGTH", default=USUAL_LEVEL_HEIGHT, show_default=True)
@click.option("--rises", type=_SIZE, default=CHART_RISES, show_default=True, help="The last row.")
@click.option("--runs", type=_SIZE, default=CHART_RUNS, show_default=True, help="The last column.")
@json_option
def command(
    rule_set: str, unit: str, hex_size: str, level_height: str, rises: int, runs: int, as_json: bool
) -> None:
    """Print the slope table: a row for each rise, a column for each run.

    A rule set that does not go by slopes has no table, and its test is printed instead.

    \b
    Example:
      hexlos table --hex-size 100m --level-height 10m --as degrees
    """
    across, up = parse_length(hex_size, "--hex-size"), parse_length(level_height, "--level-height")
    chosen = RULE_SETS[rule_set]
    facts = {"rules": rule_set, "as": unit, "hex_size": across, "level_height": up}
    if chosen.step in CLEAR_WORDS:
        test = f"Nothing solid blocks a line if {CLEAR_WORDS[chosen.step]}."
        limit = (
            f"Hindrance blocks at {chosen.hindrance_limit} points, unless a build says otherwise."
        )
        facts |= {"rises": [], "runs": [], "values": [], "test": test}
        title = f"{rule_set}: no slope table; only levels count, at any scale"
        report(as_json, facts, title, test, *[limit] * bool(chosen.hindrance_limit))
        return
    table = chosen.table(across, up, runs)
    all_rises, all_runs = list(range(rises + 1)), list(range(1, runs + 1))

    def value(rise: int, run: int) -> float:
        return table.describe(table.slope(rise, run), up / across)[_UNITS.index(unit)]

    values = [[value(rise, run) for run in all_runs] for rise in all_rises]
    facts |= {"rises": all_rises, "runs": all_runs, "values": values}
    decimals = 1 if unit != "slope" else 0 if chosen.rounds else 2
    rows = [("rise \\ run", *map(str, all_runs), "")]
    rows += [(str(rise), *(f"{v:.{decimals}f}" for v in values[rise]), "") for rise in all_rises]
    scale = f"{format_length(across)} a hex, {format_length(up)} a level"
    title = f"{rule_set}: {'the printed chart, at any scale' if chosen.chart_limits else scale}"
    report(as_json, facts, title, *aligned_rows(rows))
