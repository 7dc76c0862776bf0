"""A scan of the paper map, in a form that any browser draws."""

import io
import warnings

from PIL import Image, ImageOps, UnidentifiedImageError

from hexlos.errors import FileError, reason

MOST_PIXELS_A_SIDE = 6000


def read_underlay(name: str) -> bytes:
    """As a JPEG file, upright, on white, and small enough to draw in every frame."""
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(name) as image:
            image.thumbnail((MOST_PIXELS_A_SIDE, MOST_PIXELS_A_SIDE))
            scan = ImageOps.exif_transpose(image)
    except UnidentifiedImageError:
        raise FileError(f"{name} is not a picture; save the scan as PNG, JPEG or TIFF") from None
    except (OSError, ValueError, Image.DecompressionBombError) as error:
        raise FileError(f"{name} cannot be read: {reason(error)}") from None
    if scan.mode.startswith("I"):  # 16-bit grey, which converting would clip to white
        scan = scan.convert("I").point(lambda value: value / 257)
    paper, jpeg = Image.new("RGBA", scan.size, "white"), io.BytesIO()
    Image.alpha_composite(paper, scan.convert("RGBA")).convert("RGB").save(jpeg, "JPEG", quality=90)
    return jpeg.getvalue()
