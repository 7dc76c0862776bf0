"""Turns options into a recipe that can go into a built file, and back."""

import math
import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from hexlos.errors import MapError, RulesError
from hexlos.files.text import is_remote
from hexlos.rules import Rules
from hexlos.rules.files import changed_rules
from hexlos.rules.record import SLOPE_KINDS
from hexlos.rules.sets import SET_KEYS
from hexlos.sources.options import OPTIONS
from hexlos.terrain import HexMap
from hexlos.terrain.edits import with_rules
from hexlos.terrain.recipe import Recipe


def load_recipe(name: str, options: Mapping[str, Any], inputs: Iterable[Path]) -> Recipe:
    """For the map in the file `name`, which was loaded with these options."""
    folder = _folder_of(name)
    return Recipe(portable(options, folder), folder=folder, inputs=frozenset(inputs))


def with_rule_flags(hexmap: HexMap, flags: Mapping[str, Any]) -> HexMap:
    """The map with these flags laid over its own rules, and added to its recipe."""
    if not flags:
        return hexmap
    return with_rules(with_rule_flags_noted(hexmap, flags), changed_rules(hexmap.rules, flags))


def with_rule_flags_noted(hexmap: HexMap, flags: Mapping[str, Any]) -> HexMap:
    """The map with these flags in its recipe alone, for `as_first_built` to apply."""
    if not flags or hexmap.recipe is None:
        return hexmap
    recipe = hexmap.recipe
    flags = _joined(recipe.rule_flags, portable(flags, recipe.folder))
    return replace(hexmap, recipe=replace(recipe, rule_flags=flags))


def options_as_first_built(given: Mapping[str, Any], built: HexMap, name: str) -> dict[str, Any]:
    """For loading the file `name` again: the options that `built` had, under those now given."""
    given, kept = dict(given), dict(built.recipe.map_options) if built.recipe else {}
    for option, value in given.items():
        earlier = kept.pop(option, None)
        if isinstance(earlier, dict) and isinstance(value, dict):
            given[option] = earlier | value
    for option in kept.keys() - OPTIONS.keys():
        raise MapError(f"it was built with the option {option!r:.40}, which this hexlos lacks")
    return usable(kept, _folder_of(name)) | given


def as_first_built(hexmap: HexMap, built: HexMap, name: str) -> HexMap:
    """`hexmap` with the rules that the build of the file `name`, whose map is `built`, would give.

    Rule flags in its own recipe are laid over those of that build.
    """
    own, first = hexmap.recipe or Recipe(), built.recipe or _guessed_recipe(hexmap, built, name)
    flags = _joined(first.rule_flags, own.rule_flags)
    rules = built.rules if first.fixed_rules else hexmap.rules
    if own.folder is None and any(v is None or names_a_file(flag, v) for flag, v in flags.items()):
        rules = built.rules  # with no folder, the build's rule file cannot be found
    elif flags:
        rules = changed_rules(rules, usable(flags, own.folder or Path()))
    recipe = replace(own, rule_flags=flags, fixed_rules=first.fixed_rules)
    return replace(hexmap, rules=rules, recipe=hexmap.recipe and recipe)


def _joined(earlier: Mapping[str, Any], later: Mapping[str, Any]) -> dict[str, Any]:
    """Rule flags. A newly named rule takes the place of all that made up the earlier one."""
    replaced = SET_KEYS if "name" in later else ()
    return {flag: value for flag, value in earlier.items() if flag not in replaced} | dict(later)


def _guessed_recipe(hexmap: HexMap, built: HexMap, name: str) -> Recipe:
    """For a file from before recipes, whose rules may have come from flags or from its map."""
    if (hexmap.rules or Rules()) == built.rules:
        return Recipe()
    if hexmap.rules is None:
        return Recipe(fixed_rules=True)
    if hexmap.recipe and hexmap.recipe.rule_flags:
        return Recipe()
    raise RulesError(
        f"{name} has the rules '{built.rules}', and the map has '{hexmap.rules}'. The file is "
        "too old to say whether flags made them differ: give those flags, or build it again"
    )


def _folder_of(name: str) -> Path:
    return Path.cwd() if is_remote(name) else Path(name).absolute().parent


def portable(options: Mapping[str, Any], folder: Path | None) -> dict[str, Any]:
    """The map options or rule flags that are given, as JSON values that reveal no full path.

    A file with no path from `folder` becomes None, and has to be given again.
    """
    return {
        name: _relative(os.fspath(value), folder) if names_a_file(name, value) else _plain(value)
        for name, value in options.items()
        if value is not None and name != "allow_remote"
    }


def usable(options: Mapping[str, Any], folder: Path) -> dict[str, Any]:
    """The inverse of `portable`. The options come from a file, which may be a stranger's."""
    found = {}
    for name, value in options.items():
        is_file = names_a_file(name, value)
        if value is None or (is_file and (is_remote(value) or Path(value).anchor)):
            option = "rules" if name == "name" else name
            raise MapError(f"the build's `{option}` was not a file near the map; give it again")
        if name != "allow_remote":
            found[name] = str(folder / value) if is_file else value
    return found


def names_a_file(option: str, value: object) -> bool:
    if not isinstance(value, str | os.PathLike):
        return False
    if option == "name":  # of a rule set, or of a rule file
        return os.fspath(value).lower().endswith(".toml")
    if option == "slopes":
        return value not in SLOPE_KINDS
    return option in OPTIONS and OPTIONS[option].form == "FILE"


def _relative(name: str, folder: Path | None) -> str | None:
    if folder is None or is_remote(name):  # an address can hold a password
        return None
    # A link to a file is kept by its own name, since it may later point to another version.
    path = Path(os.path.realpath(Path(name).parent), Path(name).name)
    start = Path(os.path.realpath(folder))
    # By way of the root, a relative path would spell the absolute one out.
    if not path.is_relative_to(Path(*start.parts[:2])):
        return None
    return Path(os.path.relpath(path, start)).as_posix()


def _plain(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items()}
    if hasattr(value, "to_wkt"):  # a CRS
        return value.to_wkt()
    if hasattr(value, "tolist"):  # from NumPy
        return _plain(value.tolist())
    if isinstance(value, Iterable) and not isinstance(value, str):
        return [_plain(item) for item in value]
    # As text, since JSON has no NaN, and a no-data value may be one.
    if isinstance(value, float) and not math.isfinite(value):
        return str(value)
    return value if isinstance(value, str | int | float | None) else str(value)
