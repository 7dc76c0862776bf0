"""`hexlos diff`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click
import numpy as np

import hexlos
from hexlos.checks import listed, one_line
from hexlos.cli.height_options import height_facts, height_options
from hexlos.cli.output import fact_table, flag_for, json_option, report
from hexlos.grid import Ints
from hexlos.lookup import Difference

_MOST_LISTED, _MOST_RANKED = 20, 5


@click.command("diff")
@click.argument("old")
@click.argument("new")
@click.option(
    "-o", "--output", metavar="OUT.png", type=click.Path(path_type=Path), help="Also draw it."
)
@height_options
@click.option("--force", is_flag=True, help="Replace OUT.png even if hexlos did not draw it.")
@json_option
def command(
    old: str, new: str, output: Path | None, heights: tuple[int, int], force: bool, as_json: bool
) -> None:
    """Show what changed between two built files of a map, and where sight opened and closed.

    The exit status is 0 whether or not they differ.

    \b
    Example:
      hexlos diff before.h5 after.h5 -o changes.png
    """
    if output:
        from hexlos.files.png import require_room_for_png
        from hexlos.pictures.difference import draw_difference

        require_room_for_png(output, force)
    with hexlos.open(old) as before, hexlos.open(new) as after:
        found = hexlos.diff(before, after, heights=heights)
    if output:
        names = (click.format_filename(name, shorten=True) for name in (old, new))
        draw_difference(found, "From {} to {}".format(*names), output)
    facts = {"old": old, "new": new, **_facts(found, None if as_json else _MOST_LISTED)}
    facts |= height_facts(heights) | ({"path": str(output)} if output else {})
    report(as_json, facts, *fact_table([*_lines(found, facts)]))


def _facts(found: Difference, most: int | None) -> dict[str, Any]:
    label = found.new.labels.label

    def ranked(counts: Ints) -> list[dict[str, Any]]:
        best = (-counts).argsort(kind="stable")[:_MOST_RANKED].tolist()
        return [{"hex": label(i), "id": i, "count": counts.item(i)} for i in best if counts[i]]

    def listing(changes: dict[str, tuple[Any, Any]]) -> list[dict[str, Any]]:
        return [{"name": name, "old": old, "new": new} for name, (old, new) in changes.items()]

    return {
        "hexes": [
            {"hex": label(i), "id": i, "changes": listing(found.changes(i))}
            for i in found.hexes[:most].tolist()
        ],
        "walls": listing({f"{label(a)}/{label(b)}": w for (a, b), w in found.walls.items()})[:most],
        "rules": listing(found.rules),
        "opened": found.opened,
        "closed": found.closed,
        "gaining": int(np.count_nonzero(found.gained)),
        "losing": int(np.count_nonzero(found.lost)),
        "gained_most": ranked(found.gained),
        "lost_most": ranked(found.lost),
    }


def _lines(found: Difference, facts: dict[str, Any]) -> Iterator[tuple[str, str]]:
    for name, total, items in (
        ("hexes", len(found.hexes), [f"{h['hex']}: {_hex(h['changes'])}" for h in facts["hexes"]]),
        ("walls", len(found.walls), [f"{w['name']}: {_change(w)}" for w in facts["walls"]]),
        (
            "rules",
            len(found.rules),
            [f"{_rule_flag(r['name'])} {_change(r)}" for r in facts["rules"]],
        ),
    ):
        if total or name == "hexes":
            yield f"{name} changed", f"{total:,}"
            yield from (("", one_line(item, 200)) for item in items)
        if total > len(items):
            yield "", f"and {total - len(items):,} more, which --json lists"
    for pairs, hexes, verb in (("opened", "gaining", "gained"), ("closed", "losing", "lost")):
        yield f"pairs {pairs}", f"{facts[pairs]:,}"
        if best := [f"{each['hex']} ({each['count']:,})" for each in facts[f"{verb}_most"]]:
            yield f"hexes {hexes}", f"{facts[hexes]:,}; most of all {listed(best)}"
    if "path" in facts:
        yield "picture", facts["path"]


def _rule_flag(key: str) -> str:
    return flag_for("rules" if key == "name" else key)


def _hex(changes: list[dict[str, Any]]) -> str:
    for change in changes:
        if change["name"] == "present":
            return "added" if change["new"] else "removed"
    return ", ".join(f"{each['name']} {_change(each)}" for each in changes) or "its finer ground"


def _change(change: dict[str, Any]) -> str:
    def word(value: Any) -> str:
        if isinstance(value, bool):
            return "yes" if value else "no"
        if isinstance(value, tuple):
            return ",".join(map(str, value))
        return "none" if value in (None, "") else str(value)

    return f"{word(change['old'])} -> {word(change['new'])}"
