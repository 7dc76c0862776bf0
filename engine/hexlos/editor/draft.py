"""The map being edited. Each of its steps is a text, and what is shown is what that loads as."""

import copy
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, NamedTuple

from hexlos.checks import listed
from hexlos.editor.blank import GRID_OPTIONS, blank_like, blank_text
from hexlos.editor.brushes import painted
from hexlos.editor.changes import MapChanges
from hexlos.editor.history import DraftState, History
from hexlos.editor.levels import with_converted_edits
from hexlos.editor.map_file import MapFile
from hexlos.editor.merging import Merge, carried_over
from hexlos.editor.recovery import Recovery, Unsaved
from hexlos.editor.saving.map_text import MapText, RulesOver
from hexlos.editor.saving.zone_items import with_following_zones
from hexlos.editor.showing import shown
from hexlos.errors import FileError, HexlosError, MapError
from hexlos.files.inputs import stamp_of
from hexlos.protocol.refusals import Refusal
from hexlos.server.latest import Build
from hexlos.sources.remarks import naming
from hexlos.terrain import HexMap

_MOST_HEXES_REWRITTEN = 2000
"""Past this many changes, later strokes start from the text that holds them."""


class _Stroke(NamedTuple):
    """One that is under way. It is shown, but is not yet a step."""

    name: object
    map: HexMap


class Draft:
    """One thread at a time may use it, but for `get`. A method that raises has changed nothing."""

    def __init__(self, name: str, options: dict[str, Any], rules_over: RulesOver) -> None:
        """The map `options` and the rules are set in the text, as an unsaved change."""
        options = dict(options)
        self.file = MapFile(name, options)
        self.recovery = Recovery(self.file.path)
        self.notice: str | None = None
        """What happened to the work when it was restored or merged."""
        self._stroke: _Stroke | None = None
        self._last_stroke: tuple[object, DraftState] | None = None
        self._keeping_fault: str | None = None
        self._unloadable: object = None
        kept = self.recovery.kept
        self.set_aside, self.line_ups = list(kept.set_aside), dict(kept.line_ups)

        def with_flags(text: str) -> MapText:
            with naming(name):
                settings = self.file.kind.settings_for(options, self.file.path.parent)
                text = self.file.kind.with_settings(text, settings) if settings else text
            return self.file.loaded(text).with_rules(rules_over)

        given = sorted(options.items())
        if self.is_new:  # unless it has been deleted
            self.file.text = kept.file_text
        if self.file.text is not None:
            text = self.file.text
        elif self.file.path.suffix.lower() == ".csv" and self.file.path.parent.is_dir():
            text = blank_text({key: options.pop(key) for key in GRID_OPTIONS if key in options})
        else:
            raise MapError(f"{name}: no such file; to start a map, name a .csv file in a folder")
        first = DraftState(with_flags(text))
        self._show(first.map)
        self.history = History(first)
        self._untouched: str | None = self.text
        """The text while it has only what the command's flags would give again."""
        self._flags = repr((given, first.base.rules.given()))
        if kept.text is not None:  # the same flags again must not undo what was set in the page
            load = self.file.loaded if kept.flags == self._flags else with_flags
            self._restore(kept.file_text, kept.text, load)
        self._keep()

    def get(self) -> Build:
        return self._shown

    @property
    def map(self) -> HexMap:
        return self._stroke.map if self._stroke else self.history.now.map

    @property
    def text(self) -> str:
        return self.history.now.text

    @property
    def is_new(self) -> bool:
        return self.file.text is None

    @property
    def unsaved(self) -> bool:
        return bool(self._stroke) or self.text != self.file.text or not self.file.is_there

    @property
    def has_work(self) -> bool:
        """Whether anything would be lost with the draft."""
        return self.unsaved and (bool(self._stroke) or self.text != self._untouched)

    @property
    def is_kept(self) -> bool:
        """Whether the next start would restore that work."""
        return self._keeping_fault is None and self.recovery.kept.text == self.text

    @property
    def outdated(self) -> str | None:
        """What another program has changed since it was read, in words."""
        name, sources = self.file.path.name, self.history.now.base.sources
        if self.file.seems_changed():
            return f"{name} has changed since it was read"
        if any(stamp_of(path) != stamp for path, stamp in sources.items()):
            return f"a file that {name} names has changed since it was read"
        return None

    @property
    def warnings(self) -> list[str]:
        found = [*self.history.now.warnings, *self._build_warnings]
        if self.file.reading.encoding:
            found.append("a CSV file cannot name its `encoding`; give it to `hexlos build` too")
        if self._keeping_fault:
            found.append(f"unsaved work will not outlast this command: {self._keeping_fault}")
        return list(dict.fromkeys(found))

    def paint(self, stroke: object, brush: Any, value: Any, hexes: Any, done: bool = True) -> None:
        """A stroke comes again, whole, as it grows. Once it is `done`, it is checked and kept."""
        if self._stroke and self._stroke.name != stroke:
            self.finish_stroke()
        if stroke is not None and self._last_stroke == (stroke, self.history.now):
            self.history.move(-1)  # it was ended early, as by Ctrl+S during a drag
        with self._or_no_stroke():
            now = self.history.now
            new = painted(now.map, brush, value, hexes)
            with naming(f"{self.file.path.name} cannot hold this"):
                new = with_following_zones(now.base.zone_items, now.map, new)
            self._stroke = _Stroke(stroke, new)
            if not done:
                self._show(new)
        if done:
            self.finish_stroke()

    def finish_stroke(self) -> None:
        if self._stroke is None:
            return
        with self._or_no_stroke():
            before, (name, wanted) = self.history.now, self._stroke
            base = before.base
            with naming(f"{self.file.path.name} cannot hold this"):
                loaded = base.showing(wanted)
            few = len(MapChanges.between(base.map, wanted).hexes) <= _MOST_HEXES_REWRITTEN
            self._add(DraftState(loaded, base if few else None))
        self._last_stroke = None if self.history.now is before else (name, self.history.now)

    def set_options(self, options: dict[str, Any]) -> None:
        before = self._finished()
        self._add(DraftState(with_converted_edits(before, before.with_options(options))))
        resized = before.map.placement and self.map.hex_size != before.map.hex_size
        if resized and MapChanges.between(before.unedited, before.map):
            self.notice = "Your edits keep their labels, so at this size they lie on other ground."

    def set_rules(self, rules_over: RulesOver) -> None:
        self._add(DraftState(self._finished().with_rules(rules_over)))

    def resize(self, options: dict[str, Any]) -> None:
        """Gives a new map another grid. What is painted stays, where its hexes do."""
        if not self.is_new:
            raise MapError("only a map that has not been saved can be given another size")
        mine = self._finished()
        before, after = (mine.reread(blank_like(mine, each)) for each in ({}, options))
        both = Merge(before, mine.map, after)
        self._add(DraftState(both.text, after))
        self.notice = f"The new size leaves out {listed(both.lost)}." if both.lost else None

    def move(self, steps: int) -> None:
        """Through the history: -1 is Undo, and 1 is Redo."""
        self.finish_stroke()
        self.history.move(steps)
        self._show(self.map)
        self._keep()

    def save(self) -> None:
        self.finish_stroke()
        if outdated := self.outdated:
            raise Refusal("changed", f"{outdated}, so nothing was saved")
        self.file.write(self.text)
        self._untouched = self.notice = None
        self._keep()

    def follow_file(self) -> None:
        """Takes another program's changes, if no work could clash with them."""
        if self.has_work:  # as when a saved file has been deleted
            self._keep()
        stamps = [stamp_of(path) for path in (self.file.path, *self.history.now.base.sources)]
        if self.outdated and not self.has_work and stamps != self._unloadable:
            try:
                self.merge()
            except HexlosError:
                self._unloadable = stamps  # `outdated` still tells of it, and `merge` says why

    def merge(self) -> None:
        """Reads the file again, and makes the unsaved changes to what it now holds."""
        mine, had_work, file = self._finished(), self.has_work, copy.copy(self.file)
        file.read()
        self._carry_over(self.file.text, mine, file.text or mine.text)
        self.file = file
        self._untouched = None if had_work else self.text
        self._keep()

    def line_up(self, scan: str, matrix: list[float]) -> None:
        self.line_ups = {scan: matrix}
        self._keep()

    def dismiss(self) -> None:
        """Drops the version that is on offer, which is the last one set aside."""
        self.notice, self.set_aside = None, self.set_aside[:-1]
        self._keep()

    def _restore(self, old: str | None, mine: str, load: Callable[[str], MapText]) -> None:
        self._untouched = None
        try:
            if self.file.text in (old, None):
                self._add(DraftState(load(mine)))
            else:
                self._carry_over(old, load(mine), self.file.text)
        except HexlosError as error:
            self._untouched = self.text
            self.set_aside.append(mine)
            self.notice = f"Your unsaved work no longer fits: {error}."
            return
        if self.unsaved:
            self.notice = f"Your unsaved work is restored. {self.notice or ''}".strip()

    def _carry_over(self, old: str | None, mine: MapText, theirs: str) -> None:
        both = carried_over(self.file, old, mine, theirs)
        self._show(both.text.map)
        self.history = History(DraftState(both.base))
        if both.text is not both.base:
            self.history.add(DraftState(both.text, both.base))
        words = [f"Both sides changed {listed(both.clashes)}; yours holds."] if both.clashes else []
        if both.lost:
            words.append(f"The map now has no place for your changes to {listed(both.lost)}.")
            self.set_aside.append(mine.text)
        self.notice = " ".join(words) or None

    def _finished(self) -> MapText:
        self.finish_stroke()
        return self.history.now.loaded

    @contextmanager
    def _or_no_stroke(self) -> Iterator[None]:
        """A stroke that is refused goes, with the part of it that was shown."""
        try:
            yield
        except HexlosError:
            self._stroke = None
            self._show(self.map)
            raise

    def _add(self, step: DraftState) -> None:
        self._take_others_work()
        with naming(f"{self.file.path.name} cannot hold this"):
            self.file.bytes_for(step.text)
        self._show(step.map)
        self._stroke = None
        if step.text != self.text:
            self.history.add(step)
        self._keep()

    def _show(self, hexmap: HexMap) -> None:
        self._shown, self._build_warnings = shown(hexmap, self.file.path)

    def _take_others_work(self) -> None:
        """Another editor of this map may have ended with work unsaved."""
        left = self.recovery.left_by_others()
        self.set_aside += [text for text in left if text not in self.set_aside]

    def _keep(self) -> None:
        try:
            self._take_others_work()
            work = Unsaved(self.text, self.file.text, self._flags) if self.has_work else Unsaved()
            self.recovery.keep(replace(work, set_aside=[*self.set_aside], line_ups=self.line_ups))
            self._keeping_fault = None
        except FileError as error:
            self._keeping_fault = str(error)
