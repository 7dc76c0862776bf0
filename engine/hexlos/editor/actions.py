"""What the page may ask of a draft, and what it is told. Its values are not yet checked."""

import base64
import tempfile
from collections.abc import Callable, Collection
from pathlib import Path, PurePath
from typing import Any

from hexlos.checks import choice
from hexlos.editor.draft import Draft
from hexlos.editor.recovery import is_matrix
from hexlos.errors import HexlosError, RulesError
from hexlos.lengths import format_length
from hexlos.protocol.refusals import bad_request
from hexlos.rules import Rules
from hexlos.rules.files import changed_rules
from hexlos.rules.sets import RULE_SETS
from hexlos.terrain import TERRAIN_HEIGHTS
from hexlos.terrain.names import or_blank

Sent = dict[str, Any]

_OPTIONS = ("layout", "hex_size", "level_height", "terrain")
_RULES = ("name", "hexside", "overtop", "max_range", "eye", "hindrance_limit", "heights")


def _values(sent: Sent, allowed: Collection[str]) -> Sent:
    values = sent.get("values")
    if not isinstance(values, dict):
        raise bad_request("values must be an object")
    for key in values:
        choice(key, "the setting", allowed, bad_request)
    return values


def _options(sent: Sent, allowed: Collection[str]) -> Sent:
    return {key: value for key, value in _values(sent, allowed).items() if value is not None}


def _paint(draft: Draft, sent: Sent) -> None:
    stroke, brush, value, hexes = map(sent.get, ("stroke", "brush", "value", "hexes"))
    draft.paint(stroke, brush, value, hexes, done=not sent.get("more"))


def _set_rules(draft: Draft, sent: Sent) -> None:
    given = _values(sent, _RULES)
    if "name" in given:  # and never a path
        choice(given["name"], "the rule set", RULE_SETS, bad_request)
    draft.set_rules(lambda rules: changed_rules(rules, given))


def _load_rule_file(draft: Draft, sent: Sent) -> None:
    """`files` has the bytes of the rule file and of any slope table, in base64, by name."""
    with tempfile.TemporaryDirectory() as folder:
        try:
            for name, data in sent["files"].items():
                Path(folder, PurePath(name).name).write_bytes(base64.b64decode(data))
        except (KeyError, AttributeError, TypeError, ValueError, OSError):
            raise bad_request("files must give each file's name, and its bytes in base64") from None
        found = [path.name for path in Path(folder).iterdir() if path.suffix.lower() == ".toml"]
        if len(found) != 1:
            raise RulesError("choose one rule file, which ends in .toml, and any CSV that it names")
        try:
            draft.set_rules(lambda rules: changed_rules(rules, {"name": found[0]}, Path(folder)))
        except HexlosError as error:
            fix = "; choose that file too, together with the rule file"
            raise RulesError(f"{error}{fix * str(error).endswith('no such file')}") from None


def _line_up(draft: Draft, sent: Sent) -> None:
    scan = sent.get("scan")
    if not (isinstance(scan, str) and is_matrix(sent.get("matrix"))):
        raise bad_request("a line-up is a scan's name and six numbers")
    draft.line_up(scan, sent["matrix"])


ACTIONS: dict[str, Callable[[Draft, Sent], None]] = {
    "state": lambda draft, _: draft.follow_file(),
    "paint": _paint,
    "options": lambda draft, sent: draft.set_options(_options(sent, _OPTIONS)),
    "resize": lambda draft, sent: draft.resize(_options(sent, ("size", "first_col", "first_row"))),
    "rules": _set_rules,
    "rule_file": _load_rule_file,
    "line_up": _line_up,
    "undo": lambda draft, _: draft.move(-1),
    "redo": lambda draft, _: draft.move(1),
    "save": lambda draft, _: draft.save(),
    "merge": lambda draft, _: draft.merge(),
    "dismiss": lambda draft, _: draft.dismiss(),
}


def state_of(draft: Draft, typed: object) -> Sent:
    """`typed` is the terrain that the brush holds."""
    los, checksum, _ = draft.get()
    hexmap, grid, rules = los.map, los.map.grid, draft.map.rules or Rules()
    terrain = or_blank(hexmap.terrain, grid.size)
    names = terrain.names_in(typed[:1000]) if isinstance(typed, str) else []
    return {
        "checksum": checksum,
        "unsaved": draft.unsaved,
        "can_undo": draft.history.can_undo,
        "can_redo": draft.history.can_redo,
        "is_new": draft.is_new,
        "is_there": draft.file.is_there,
        "outdated": draft.outdated,
        "notice": draft.notice,
        "set_aside": bool(draft.set_aside),
        "warnings": draft.warnings,
        "line_ups": draft.line_ups,
        "terrain_names": [*terrain.heights, *terrain.defaults, *TERRAIN_HEIGHTS],
        "brush": {
            "traits": [(name, *terrain.traits(name)) for name in names],
            "warning": terrain.warning_for(names),
        },
        "rule_sets": list(RULE_SETS),
        "settings": {
            "columns": grid.cols,
            "rows": grid.rows,
            "first": grid.first_col,
            "layout": grid.layout,
            "hex_size": format_length(hexmap.hex_size),
            "level_height": format_length(hexmap.level_height),
            **{key: getattr(rules, key) for key in _RULES},
        },
    }
