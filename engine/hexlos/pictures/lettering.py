"""Fonts: which one draws each letter, how wide text is, and what cannot be drawn."""

import os
import re
import unicodedata
import warnings
from dataclasses import dataclass
from functools import cache
from itertools import groupby
from pathlib import Path

from fontTools.ttLib import TTFont
from PIL import ImageFont

from hexlos.checks import listed, wrong
from hexlos.errors import FileError, MapWarning, QueryError, reason

_BUILT_IN = Path(__file__).parent / "font" / "NotoSans-Regular.ttf"
_STAND_IN = "\N{REPLACEMENT CHARACTER}"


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
    number: int
    widths: dict[str, float]
    """Of each letter that it has, in units of the text's size."""

    @classmethod
    def read(cls, path: Path, number: int = 0) -> "Face":
        try:
            with path.open("rb") as file:
                font = TTFont(file, fontNumber=number, lazy=True)
                metrics, em = font["hmtx"], font["head"].unitsPerEm
                widths = {chr(c): metrics[name][0] / em for c, name in font.getBestCmap().items()}
            ImageFont.truetype(path, 12, number)  # a font of bitmaps cannot take every size
        except Exception as error:  # fontTools has no one error for a damaged file
            raise FileError(
                f"{path} cannot be read as a font: {reason(error)}. "
                "`font` takes a .ttf, .otf or .ttc file"
            ) from error
        return cls(path, number, widths)

    def width(self, text: str) -> float:
        return sum(self.widths[letter] for letter in text)


@cache
def _built_in() -> Face:
    return Face.read(_BUILT_IN)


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
        face = Face.read(Path(numbered[1]), int(numbered[2])) if numbered else Face.read(Path(file))
        self._faces.insert(0, face)

    def width(self, text: str, size: float) -> float:
        return size * sum(face.width(run) for face, run in self._runs(text))

    def set(self, text: str) -> list[tuple[Face, str]]:
        """The text in runs of one face each, about to be drawn."""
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

    def cut(self, text: str, size: float, width: float) -> str:
        """As much of the text as fits."""
        most = len(text)
        while most > 1 and self.width(printable(text, most), size) > width:
            most -= 1
        return printable(text, most)

    def warn(self) -> None:
        """Of the letters that were not drawn as typed."""
        missing = sorted(letter for letter in self._drawn if self._face(letter) is None)
        if missing:
            names = listed([f"{c} (U+{ord(c):04X})" for c in missing])
            doubt = f"cannot draw {names}; give a `font` that has the missing letters"
            warnings.warn(doubt, MapWarning, stacklevel=3)
        if any(unicodedata.bidirectional(c) in ("R", "AL") for c in self._drawn - {*missing}):
            doubt = "right-to-left text is drawn from left to right, with its letters unjoined"
            warnings.warn(doubt, MapWarning, stacklevel=3)

    def _face(self, letter: str) -> Face | None:
        return next((face for face in self._faces if letter in face.widths), None)

    def _runs(self, text: str) -> list[tuple[Face, str]]:
        if all(map(self._faces[0].widths.__contains__, text)):
            return [(self._faces[0], text)]
        letters = (letter if self._face(letter) else _STAND_IN for letter in text)
        return [(face, "".join(run)) for face, run in groupby(letters, self._face) if face]
