"""A map together with the text that loads as it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

from hexlos.editor.changes import MapChanges
from hexlos.editor.saving.zone_items import ZoneItems
from hexlos.errors import MapError
from hexlos.files.inputs import Stamp, recording_inputs, stamp_of
from hexlos.rules import Rules
from hexlos.sources.options import MapOptions
from hexlos.sources.remarks import Remarks
from hexlos.sources.review import review
from hexlos.terrain import HexMap

RulesOver = Callable[[Rules | None], Rules]
Settings = dict[Any, Any]
"""A text's options and rules, under keys of its own kind. None removes one."""

_MOST_PASSES = 5
"""One change can bring others, as when a zone grows that has an edit. A later pass undoes those."""


class MapText(ABC):
    """It never changes: each edit gives another. Making one raises MapError if it does not load."""

    map: HexMap
    unedited: HexMap
    """Without a scenario's edits."""
    zone_items: ZoneItems
    has_heights: bool
    """Whether its levels are known to come from heights in metres or feet."""

    def __init__(
        self, path: Path, text: str, reading: MapOptions, like: Self | None = None
    ) -> None:
        """`reading` has the options that no file can hold. `like` may lend its source."""
        self.path, self.text, self.reading = path, text, reading
        self.sources: dict[Path, Stamp] = {}
        """The other files that it was read from, as they were."""
        with recording_inputs() as inputs:
            remarks = self._load(like)
        review(self.map, remarks)
        self.rules, self.warnings = self.map.rules or Rules(), remarks.doubts
        self.sources = {path: stamp_of(path) for path in inputs} | self.sources

    @abstractmethod
    def _load(self, like: Self | None) -> Remarks: ...

    @staticmethod
    @abstractmethod
    def settings_in(text: str) -> Settings: ...

    @staticmethod
    @abstractmethod
    def settings_for(options: Mapping[str, Any], folder: Path) -> Settings:
        """From map options as `load` takes them, for a file in `folder`."""

    @abstractmethod
    def _rule_settings(self, rules: Rules, whole: bool = False) -> Settings:
        """With `whole`, they take the place of all that the text now says of rules."""

    @staticmethod
    @abstractmethod
    def with_settings(text: str, settings: Settings) -> str: ...

    @abstractmethod
    def _with_changes(self, changes: MapChanges, wanted: HexMap, again: bool) -> str:
        """With `again`, these are the changes that an earlier pass has left."""

    def reread(self, text: str) -> Self:
        return self if text == self.text else type(self)(self.path, text, self.reading, self)

    def with_options(self, options: Mapping[str, Any]) -> Self:
        return self._with(self.settings_for(options, self.path.parent))

    def _with(self, settings: Settings) -> Self:
        return self.reread(self.with_settings(self.text, settings))

    def with_rules(self, rules_over: RulesOver) -> Self:
        """If that will do, only the keys that change are written. So a rule file stays named."""
        if (rules := rules_over(self.map.rules)) == self.rules:
            return self
        old, new = map(self._rule_settings, (self.rules, rules))
        with suppress(MapError):
            if (text := self._with(differences(old, new))).rules == rules:
                return text
        if (text := self._with(self._rule_settings(rules, whole=True))).rules == rules:
            return text
        raise MapError("a scenario cannot take away a rule that its source sets; change it there")

    def showing(self, wanted: HexMap) -> Self:
        """The text that loads as `wanted`, a map on the same grid. Raises MapError if none does."""
        text = self
        for number in range(_MOST_PASSES):
            if text.map.grid != wanted.grid:
                raise MapError("the map would have other columns or rows")
            if not (changes := MapChanges.between(text.map, wanted)):
                return text
            text = text.reread(text._with_changes(changes, wanted, again=number > 0))
        for name in changes.zones:
            raise MapError(f"@{name} would come back, since its source names it; remove it there")
        first = [*changes.hexes, *(hex_id for hex_id, _ in changes.walls)][0]
        raise MapError(f"{wanted.labels.label(first)} would not load as it is painted")


def differences(old: Settings, new: Settings) -> Settings:
    return {key: new.get(key) for key in (*old, *new) if old.get(key) != new.get(key)}
