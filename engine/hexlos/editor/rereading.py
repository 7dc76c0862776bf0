"""Makes a draft's changes, to its settings and its hexes, again on a file that has changed."""

from typing import NamedTuple

from hexlos.checks import listed
from hexlos.editor.blank import blank_like
from hexlos.editor.map_file import MapFile
from hexlos.editor.merging import merged
from hexlos.editor.saving.map_text import MapText, differences
from hexlos.editor.saving.zone_items import with_following_zones
from hexlos.sources.remarks import naming


class Carried(NamedTuple):
    base: MapText
    """Their text, with my settings."""
    text: MapText
    """That, with my strokes."""
    notice: str | None
    is_whole: bool
    """Whether all of my changes found a place."""


def carried_over(file: MapFile, old: str | None, mine: MapText, theirs: str) -> Carried:
    """`theirs`, with what sets `mine` apart from `old`, which is None for a new map."""
    old = blank_like(mine, {}) if old is None else old
    with naming(file.path.name):
        at_first, in_file = mine.settings_in(old), mine.settings_in(theirs)
        settings = differences(at_first, mine.settings_in(mine.text))
        before = mine.reread(mine.with_settings(old, settings))
        theirs = mine.with_settings(theirs, settings)
    base = file.loaded(theirs)
    both = merged(before, mine.map, base)
    with naming(f"{file.path.name} cannot hold your changes now"):
        text = base.showing(with_following_zones(base.zone_items, base.map, both.map))
    clashes = both.clashes + [
        key if isinstance(key, str) else ".".join(key)
        for key, value in settings.items()
        if in_file.get(key) not in (at_first.get(key), value)
    ]
    words = [f"Both sides changed {listed(clashes)}; yours holds."] if clashes else []
    if both.lost:
        words.append(f"The map now has no place for your changes to {listed(both.lost)}.")
    return Carried(base, text, " ".join(words) or None, is_whole=not both.lost)
