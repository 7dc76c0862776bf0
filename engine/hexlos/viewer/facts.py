"""What the page gets from Python: the colours and shapes of pictures, and one map."""

import json
from typing import Any

import numpy as np

from hexlos.lengths import format_length, format_lengths
from hexlos.lookup import LineOfSight
from hexlos.pictures.colours import HEIGHTS, VIRIDIS
from hexlos.protocol.deadline import Deadline
from hexlos.protocol.messages import Reply, reply_to
from hexlos.rules.sets import RuleSet
from hexlos.terrain import symbols
from hexlos.terrain.looks import BARE_OBSTACLE, Look, map_looks


def tables_script() -> str:
    """The module that the page imports as tables.js."""
    bare = Look(BARE_OBSTACLE.name, BARE_OBSTACLE.symbol, BARE_OBSTACLE.colour, tall=True)
    tables = {
        "LEVEL_RAMP": HEIGHTS,
        "VIRIDIS": VIRIDIS,
        "FILLED": symbols.FILLED,
        "STROKED": symbols.STROKED,
        "BARE_OBSTACLE": bare._asdict(),
    }
    return "\n".join(
        f"export const {name} = {json.dumps(table, default=np.ndarray.tolist)};"
        for name, table in tables.items()
    )


def map_facts(los: LineOfSight, deadline: Deadline) -> Reply:
    """As JSON: the answers to `info` and to a packed `map`, and how that map is drawn."""
    info = reply_to(los, {"op": "info"}, deadline)
    facts = reply_to(los, {"op": "map", "packed": True}, deadline)
    if facts.code:
        return facts
    drawing = json.dumps(_drawing(los)).encode()
    return Reply(b'{"info": %b, "facts": %b, "drawing": %b}' % (info.body, facts.body, drawing))


def _drawing(los: LineOfSight) -> dict[str, Any]:
    hexmap = los.map
    looks, kinds, _ = map_looks(hexmap)
    return {
        "looks": [look._asdict() for look in looks],
        "kinds": kinds,
        "hex_size": format_length(hexmap.hex_size),
        "level_height": format_length(hexmap.level_height),
        "contours": format_lengths(hexmap.contours),
        "counted_heights": los.rules.heights if los.stores() else [],
        "rule": _rule(los.rules.rule_set),
    }


def _rule(rule_set: RuleSet) -> dict[str, Any]:
    """Under a built-in name too, which `info` gives alone."""
    tests = [{"name": test.name, "text": test.text, "code": test.code} for test in rule_set.tests]
    tables = [{"name": t.name, "rows": t.rows, "indices": t.indices} for t in rule_set.tables]
    plain = ("slopes", "in_thirds", "corners", "close_range")
    return {"tests": tests, "tables": tables, **{key: getattr(rule_set, key) for key in plain}}
