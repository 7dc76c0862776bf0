"""Fonts: which one draws each letter, how wide text is, and what cannot be drawn."""

import os
import re
import unicodedata
import warnings
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import groupby
from pathlib import Path

from PIL import ImageFont, features

from hexlos.checks import listed, shown, wrong
from hexlos.errors import FileError, MapWarning, MissingExtra, QueryError, reason
from hexlos.files.inputs import note_input
from hexlos.pictures.scripts import by_direction, needs_shaping

_STAND_IN = "\N{REPLACEMENT CHARACTER}"
_IN_NO_FONT = "\U0010ffff"
_MEASURED_SIZE = 1000


def printable(text: str, most: int = 24) -> str:
    """A user's text on one line, with its accents joined to their letters, and cut to length."""
    # Python keeps bytes that are not UTF-8, in an argument or a file's name, as surrogates.
    letters = unicodedata.normalize("NFC", re.sub("[\ud800-\udfff]", _STAND_IN, text))
    plain = "".join(" " if unicodedata.category(c) in ("Cc", "Zl", "Zp") else c for c in letters)
    return plain if len(plain) <= most else plain[: most - 1] + "…"


@dataclass(frozen=True, eq=False)
class Face:
    """One font of a file, which may be a collection."""

    path: Path
    number: int = 0

    def __post_init__(self) -> None:
        try:
            self.path.open("rb").close()  # or Pillow would look among the system's fonts
            self.has("A")
        except (OSError, ValueError) as error:
            raise self.unreadable(error) from error

    def unreadable(self, error: Exception) -> FileError:
        fix = "`font` takes a .ttf, .otf or .ttc file"
        return FileError(f"{self.path} cannot be read as a font: {reason(error)}. {fix}")

    def has(self, letter: str) -> bool:
        return _glyph(self, letter) != _glyph(self, _IN_NO_FONT)

    def width(self, text: str) -> float:
        """In units of the text's size."""
        if needs_shaping(text):
            return self.for_text(text, _MEASURED_SIZE).getlength(text) / _MEASURED_SIZE
        return sum(_glyph(self, letter)[0] for letter in text)

    def for_text(self, text: str, size: float) -> ImageFont.FreeTypeFont:
        """Plain text gets the layout that every Pillow has, so that all machines draw it alike."""
        if not needs_shaping(text):
            return _sized(self, size, ImageFont.Layout.BASIC)
        if not features.check("raqm"):
            raise MissingExtra(
                f"to draw {shown(text)} in the right order, Pillow needs the FriBiDi library; "
                "install it, as libfribidi0 from apt or as fribidi from Homebrew or conda-forge"
            )
        return _sized(self, size, ImageFont.Layout.RAQM)


@lru_cache(maxsize=64)
def _sized(face: Face, size: float, layout: ImageFont.Layout) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(face.path, size, face.number, layout_engine=layout)


@lru_cache(maxsize=1 << 14)
def _glyph(face: Face, letter: str) -> tuple[float, bytes]:
    """A letter's width and pixels. A font gives every letter that it lacks the same ones."""
    width = _sized(face, _MEASURED_SIZE, ImageFont.Layout.BASIC).getlength(letter)
    return width / _MEASURED_SIZE, bytes(_sized(face, 16, ImageFont.Layout.BASIC).getmask(letter))


@cache
def _built_in() -> Face:
    return Face(Path(__file__).parent / "font" / "NotoSans-Regular.ttf")


class Font:
    """The user's font, if any, and the built-in one for the letters that it lacks."""

    def __init__(self, file: str | os.PathLike[str] | None = None) -> None:
        """`file` may end in "#2", for the font of that number in a collection."""
        self._faces = [_built_in()]
        self._drawn: set[str] = set()
        if file is None:
            return
        if not isinstance(file, str | os.PathLike):
            raise wrong("`font`", file, "give the path of a font file", QueryError)
        numbered = re.fullmatch(r"(.+)#([0-9]{1,4})", os.fspath(file))
        face = Face(Path(numbered[1]), int(numbered[2])) if numbered else Face(Path(file))
        note_input(face.path)
        self._faces.insert(0, face)

    def width(self, text: str, size: float) -> float:
        return size * sum(face.width(run) for face, run in self._runs(text))

    def set(self, text: str) -> list[tuple[Face, str]]:
        """The text in runs of one face each, from left to right, about to be drawn."""
        self._drawn.update(text)
        return self._runs(text)

    def wrapped(self, text: str, size: float, width: float) -> list[str]:
        """Broken at spaces, and inside a word that no line can hold, as in Japanese."""
        lines: list[str] = []
        for word in text.split():
            if lines and self.width(f"{lines[-1]} {word}", size) <= width:
                lines[-1] += f" {word}"
                continue
            lines.append("")
            for letter in word:
                if lines[-1] and self.width(lines[-1] + letter, size) > width:
                    lines.append("")
                lines[-1] += letter
        return lines

    def warn(self) -> None:
        """Of the letters that were not drawn as typed."""
        missing = sorted(letter for letter in self._drawn if self._face(letter) is None)
        if missing:
            names = listed([f"{c} (U+{ord(c):04X})" for c in missing])
            doubt = f"cannot draw {names}; give a `font` that has the missing letters"
            warnings.warn(doubt, MapWarning, stacklevel=3)

    def _face(self, letter: str) -> Face | None:
        return next((face for face in self._faces if face.has(letter)), None)

    def _runs(self, text: str) -> list[tuple[Face, str]]:
        if all(map(self._faces[0].has, text)) and not needs_shaping(text):
            return [(self._faces[0], text)]
        runs = []
        drawable = "".join(letter if self._face(letter) else _STAND_IN for letter in text)
        for piece, leftwards in by_direction(drawable):
            mark = "\N{RIGHT-TO-LEFT MARK}" * leftwards
            some = [(face, mark + "".join(run)) for face, run in groupby(piece, self._face) if face]
            runs += some[::-1] if leftwards else some
        return runs
