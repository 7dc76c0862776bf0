"""The map that a command's arguments name, with its flags applied."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Any

import hexlos
from hexlos.cli.map_options import is_built
from hexlos.sources import load_under
from hexlos.sources.options import OPTIONS
from hexlos.sources.recipes import (
    as_first_built,
    options_as_first_built,
    with_rule_flags,
    with_rule_flags_noted,
)
from hexlos.terrain import HexMap
from hexlos.terrain.edits import with_rules
from hexlos.terrain.names import or_blank


def load_map(sources: Sequence[str], flags: Mapping[str, Any]) -> HexMap:
    """A map or a built file's, under the rule flags. A built file takes no map flags."""
    options, rule_flags = parted(flags)
    if is_built(sources, options):
        with hexlos.open(sources[0]) as los:
            return with_rule_flags(los.map, rule_flags)
    ruled = partial(with_rule_flags, flags=rule_flags)
    return ruled(load_under(sources, options, ruled))


def load_map_again(file: str, sources: Sequence[str], flags: Mapping[str, Any]) -> HexMap:
    """The map as the build of `file` would load it now, with these flags over that build's."""
    options, rule_flags = parted(flags)
    with hexlos.open(file) as los:
        built = los.map

    def ruled(hexmap: HexMap) -> HexMap:
        rules = as_first_built(with_rule_flags_noted(hexmap, rule_flags), built, file).rules
        return with_rules(hexmap, rules)

    try:
        hexmap = load_under(sources, options_as_first_built(options, built, sources[0]), ruled)
    except hexlos.MapError as error:
        kept = sorted(built.recipe.map_options.keys() - options.keys()) if built.recipe else []
        if not kept:
            raise
        names = ", ".join(f"`{name}`" for name in kept)
        raise hexlos.MapError(
            f"{error}\n{file} was built with {names}; give other values, or build it again"
        ) from error
    for option, sign in _signs_of_options(built, hexmap) if built.recipe is None else ():
        if option not in options:
            raise hexlos.MapError(
                f"in {file}, {sign}. The file is too old to say whether a flag made them differ: "
                f"give `{option}` and the build's other flags, or build it again"
            )
    return with_rule_flags_noted(hexmap, rule_flags)


def _signs_of_options(built: HexMap, hexmap: HexMap) -> Iterator[tuple[str, str]]:
    """Options that a file from before recipes may have had, each with what suggests it."""
    was, now = (or_blank(each.terrain, each.grid.size) for each in (built, hexmap))
    if hexmap.placement and built.curved and not hexmap.curved:
        yield "curvature", "the ground is curved, and in the map it is flat"
    if hexmap.placement and any(was.kinds) and not any(now.kinds):
        yield "cover", "hexes have terrain, and in the map none has"
    used = {name for kind in was.kinds for name in kind.split("+")}
    for name in sorted(used & was.heights.keys()):
        if hexmap.terrain and was.traits(name) != now.traits(name):
            sign = "{} has the height {} and hindrance {}, and in the map {} and {}"
            yield "terrain", sign.format(name, *was.traits(name), *now.traits(name))


def parted(flags: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """The map options that are given, and the rule flags."""
    given = {name: value for name, value in flags.items() if value is not None}
    options = {name: value for name, value in given.items() if name in OPTIONS}
    return options, {name: value for name, value in given.items() if name not in options}
