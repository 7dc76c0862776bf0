"""PNG files that say who drew them, since any other may be a heightmap."""

import io
from pathlib import Path

from PIL.Image import Image
from PIL.PngImagePlugin import PngImageFile, PngInfo

from hexlos.errors import FileError
from hexlos.files.writing import refuse_existing

_SOFTWARE = "hexlos"


def png_bytes(image: Image, **texts: str) -> bytes:
    notes, data = PngInfo(), io.BytesIO()
    for name, text in {**texts, "Software": _SOFTWARE}.items():
        notes.add_text(name, text)
    image.save(data, "PNG", pnginfo=notes)
    return data.getvalue()


def require_room_for_png(path: Path, force: bool) -> None:
    if path.suffix.lower() != ".png":
        raise FileError(f"{path}: a picture's name must end in .png")
    if not force and not _is_our_picture(path):
        refuse_existing(path)


def _is_our_picture(path: Path) -> bool:
    try:
        if not path.is_file():
            return False
        with PngImageFile(path) as image:
            return image.info.get("Software") == _SOFTWARE
    except (OSError, SyntaxError, ValueError):  # SyntaxError is Pillow's "not a PNG"
        return False
