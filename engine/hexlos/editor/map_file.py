"""The user's file, as it was last read or saved."""

import os
from pathlib import Path
from typing import Any

from hexlos.editor.saving.csv_text import CsvText
from hexlos.editor.saving.map_text import MapText
from hexlos.editor.saving.scenario_text import ScenarioText
from hexlos.errors import FileError, MapError
from hexlos.files.inputs import Stamp, stamp_of
from hexlos.files.text import MAX_TEXT_BYTES, is_remote, read_start, read_text, saved_like
from hexlos.files.writing import replacing
from hexlos.protocol.refusals import Refusal
from hexlos.sources.importers import is_csv, is_scenario
from hexlos.sources.options import MapOptions
from hexlos.sources.remarks import naming

_LIKE_A_NEW_FILE = "\ufeff\n".encode()
"""Without the byte-order mark, Excel reads UTF-8 in a local code page."""


class MapFile:
    """A CSV file or a scenario. `text` is what it last held, or None for a new map."""

    def __init__(self, name: str, options: dict[str, Any]) -> None:
        """Of the map `options`, those that say how to read the file are taken out."""
        self.path = Path(name)
        self.kind: type[MapText] = ScenarioText if is_scenario(name) else CsvText
        unsaveable = ["allow_remote"] + ["encoding"] * (self.kind is CsvText)
        self.reading = MapOptions.checked({key: options.pop(key, None) for key in unsaveable})
        with naming(name):
            if is_remote(name):
                raise MapError("only a local file can be edited")
            if self.kind is CsvText and self.path.is_file() and not is_csv(self.path):
                raise MapError(
                    "only a CSV file or a scenario can be saved to. Edit a file that ends in .toml "
                    f"and holds these two lines:\n[map]\nsource = '{self.path.name}'"
                )
        self._stamp: Stamp = None
        self._bytes = _LIKE_A_NEW_FILE
        self.text: str | None = None
        self.read()

    def read(self) -> None:
        stamp = stamp_of(self.path)
        with naming(self.path.name):
            if stamp:
                data = read_start(self.path, MAX_TEXT_BYTES)
                self._bytes, self.text = data, read_text(self.path, [], self.reading.encoding)
        self._stamp = stamp

    def loaded(self, text: str) -> MapText:
        """With its source as that is now."""
        with naming(self.path.name):
            return self.kind(self.path, text, self.reading)

    @property
    def is_there(self) -> bool:
        return stamp_of(self.path) is not None

    def seems_changed(self) -> bool:
        """Quick enough to ask often."""
        stamp = stamp_of(self.path)
        if stamp != self._stamp and not self._holds_other_bytes():
            self._stamp = stamp
        return stamp != self._stamp

    def bytes_for(self, text: str) -> bytes:
        """With the file's encoding and line ends. Raises MapError if those cannot hold it."""
        return saved_like(self._bytes, text, self.reading.encoding)

    def write(self, text: str) -> None:
        """A file that has been deleted is made again."""
        if self.is_there and not os.access(self.path, os.W_OK):
            raise FileError(f"{self.path.name} is read-only")
        data = self.bytes_for(text)
        with replacing(self.path) as partial:
            partial.write_bytes(data)
            if self._holds_other_bytes():
                raise Refusal("changed", f"{self.path.name} has changed, so nothing was saved")
        self._stamp, self._bytes, self.text = stamp_of(self.path), data, text

    def _holds_other_bytes(self) -> bool:
        try:
            return self.is_there and (self.text is None or self.path.read_bytes() != self._bytes)
        except OSError:
            return True
