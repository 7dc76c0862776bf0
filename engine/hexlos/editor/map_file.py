"""The one file that the editor may write."""

import os
from pathlib import Path
from typing import Any

from hexlos.editor.changes import Changes
from hexlos.editor.saving.csv_text import CsvText
from hexlos.editor.saving.scenario_text import ScenarioText
from hexlos.errors import FileError, HexlosError, MapError
from hexlos.files.text import MAX_TEXT_BYTES, is_remote, read_start, read_text, saved_like
from hexlos.files.writing import replacing
from hexlos.sources import load
from hexlos.sources.importers import is_csv, is_scenario
from hexlos.sources.options import MapOptions
from hexlos.sources.remarks import naming
from hexlos.terrain import HexMap

_MOST_PASSES = 4
"""One change can bring others, as when a zone grows that has an edit. A later pass undoes those."""


class ChangedMeanwhile(FileError):
    """Another program has changed the file, or what it is made from."""


class MapFile:
    """A CSV file or a scenario. `saved` is the map that it holds."""

    def __init__(self, name: str, options: dict[str, Any]) -> None:
        self.path, self._given, self._options = Path(name), options, MapOptions.checked(options)
        with naming(name):
            if is_remote(name):
                raise MapError("only a local file can be edited")
            self._bytes = read_start(self.path, MAX_TEXT_BYTES)
            if not (is_scenario(name) or is_csv(self.path)):
                raise MapError(
                    "only a CSV file or a scenario can be saved to. Edit a file that ends in .toml "
                    f"and holds these two lines:\n[map]\nsource = '{self.path.name}'"
                )
        self._kind = ScenarioText if is_scenario(name) else CsvText
        self._encoding = None if is_scenario(name) else self._options.encoding
        self.saved = load(name, **options)

    def reopened(self) -> "MapFile":
        return MapFile(str(self.path), self._given)

    def save(self, hexmap: HexMap) -> HexMap:
        """Gives the map that the new text loads as. Writes nothing unless that is `hexmap`."""
        self._require_unchanged()
        text = self._kind(self.path, read_text(self.path, [], self._encoding), self._options)
        if text.map.grid != self.saved.grid or Changes.between(text.map, self.saved):
            raise ChangedMeanwhile(
                f"a file that {self.path.name} names has changed since it was read"
            )
        if not os.access(self.path, os.W_OK):
            raise FileError(f"{self.path.name} is read-only")
        with naming(f"{self.path.name} cannot hold these changes"):
            text = self._rewritten(text, hexmap)
            data = saved_like(self._bytes, text.text, self._encoding)
        with replacing(self.path) as partial:
            partial.write_bytes(data)
            self._require_unchanged()
        self._bytes, self.saved = data, hexmap
        return text.map

    def _rewritten(self, text: CsvText | ScenarioText, hexmap: HexMap) -> CsvText | ScenarioText:
        for _ in range(_MOST_PASSES):
            if text.map.grid != hexmap.grid:
                raise MapError("the map would have other columns or rows")
            if not (changes := Changes.between(text.map, hexmap)):
                return text
            text = self._kind(self.path, text.with_changes(changes), self._options)
        places = [*changes.hexes, *(hex_id for hex_id, _ in changes.walls)]
        first = [*map(hexmap.labels.label, places[:1]), *(f"@{name}" for name in changes.zones)][0]
        raise MapError(f"{first} would not load as it is shown; undo the change there")

    def _require_unchanged(self) -> None:
        try:
            unchanged = read_start(self.path, MAX_TEXT_BYTES) == self._bytes
        except HexlosError as error:
            raise FileError(f"{self.path.name} was not saved: {error}") from None
        if not unchanged:
            raise ChangedMeanwhile(f"{self.path.name} has changed since it was read")
