"""Rule files, and the keys of one source of rules laid over those of another."""

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from hexlos.checks import one_line, unknown
from hexlos.errors import MapError, RulesError
from hexlos.files.text import is_remote, read_text
from hexlos.files.toml import read_toml
from hexlos.rules.chart import parse_chart
from hexlos.rules.options import KEYS, Rules
from hexlos.rules.record import SLOPE_KINDS
from hexlos.rules.sets import RULE_SETS, SET_KEYS, built_in_text

MAX_RULE_BYTES = 1 << 20
"""Of a rule file, and of a slope table in CSV."""
_BY_NAME = ("blocks", "tables", "terrain")


def load_rules(path: str | os.PathLike[str]) -> Rules:
    if not isinstance(path, str | os.PathLike):
        raise RulesError(f"a rule file is named by its path, not by {type(path).__name__}")
    return _over_file(None, os.fspath(path), Path(), {})


def changed_rules(rules: Rules | None, given: Mapping[str, Any], folder: Path = Path()) -> Rules:
    """`rules`, or the default ones, with the keys that a scenario, option lines or flags give.

    `name` may be a rule file, which the other keys override, and `slopes` a CSV file. Both are
    relative to `folder`.
    """
    name = given.get("name")
    if isinstance(name, str) and name.lower().endswith(".toml"):
        return _over_file(rules, name, folder, {k: v for k, v in given.items() if k != "name"})
    return _laid_over(rules, given, folder)


def starting_text(name: str) -> str:
    """A built-in set as a rule file, under a name that lets it be changed."""
    return re.sub(r'(?m)^name = "', 'name = "my-', built_in_text(name))


def _laid_over(rules: Rules | None, given: Mapping[str, Any], folder: Path) -> Rules:
    for key in given:
        if key not in KEYS:
            raise unknown("rule", key, KEYS, RulesError)
    given, rules = dict(given), rules or Rules()
    if isinstance(slopes := given.get("slopes"), str) and slopes not in SLOPE_KINDS:
        with _reading(slopes, folder) as path:
            given["slopes"] = parse_chart(read_text(path, [], most=MAX_RULE_BYTES))
    kept = rules.given()
    has_test = bool(given.keys() & {"slopes", "blocks"})
    name = given.get("name", "" if has_test and rules.is_built_in else rules.name)
    if name != rules.name and (has_test or name in RULE_SETS):
        kept = {key: value for key, value in kept.items() if key not in SET_KEYS}
    for key in _BY_NAME:
        if key in kept and isinstance(given.get(key), Mapping):
            given[key] = {**kept[key], **given[key]}
    return Rules(**(kept | given | {"name": name}))


def _over_file(rules: Rules | None, name: str, folder: Path, given: Mapping[str, Any]) -> Rules:
    with _reading(name, folder) as path:
        tables = read_toml(path, [], MAX_RULE_BYTES)
        for key in tables:
            if key in KEYS and key != "terrain":
                raise RulesError(f"{key} belongs under [rules{f'.{key}' * (key in _BY_NAME)}]")
            if key not in ("rules", "terrain"):
                raise unknown("table", key, ("rules", "terrain"), RulesError)
        if not isinstance(keys := tables.pop("rules", None), dict):
            raise RulesError("a rule file needs a [rules] table; `hexlos rules lob` prints one")
        if "terrain" in keys and tables:
            raise RulesError("there is a [terrain] and a [rules.terrain]; keep one")
        # The file's test stands in place of any before it, even under the same name.
        kept = {k: v for k, v in (rules or Rules()).given().items() if k not in ("name", *SET_KEYS)}
        names_a_set = keys.keys() & {"name", "slopes", "blocks"}
        rules = _laid_over(Rules(**kept) if names_a_set else rules, keys | tables, path.parent)
    return _laid_over(rules, given, folder)


@contextmanager
def _reading(name: str, folder: Path) -> Iterator[Path]:
    """A local file's path. Any error inside is put down to that file."""
    if is_remote(name):
        raise RulesError(f"{one_line(name, 300)}: a rule's files must be local")
    try:
        yield folder / name
    except (MapError, RulesError) as error:
        raise RulesError(f"{one_line(name, 300)}: {error}") from error.__cause__
