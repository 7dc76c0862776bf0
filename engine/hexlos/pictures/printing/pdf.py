"""Writes PDF files. They say who drew them, since any other may be somebody's rule book."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from hexlos.errors import needing_packages
from hexlos.matrix import Mask
from hexlos.pictures.image_pen import ImagePen
from hexlos.pictures.lettering import Face, Font
from hexlos.pictures.pen import Colour, Pen, Shades
from hexlos.pictures.printing.paper import MM, Page
from hexlos.pictures.scripts import needs_shaping
from hexlos.pictures.view import Viewport

if TYPE_CHECKING:
    from fpdf import FPDF

_CREATOR = "hexlos"
_TAIL_BYTES = 1 << 18
"""The creator's name is followed only by the table of objects."""
_EDGE: Colour = (96, 96, 96)
_EDGE_WEIGHTS = (2, 12), (0.25, 0.75)
"""By the pitch in millimetres. Ink is crisper than pixels, so an edge needs less width in it."""
_LEAST_VECTOR_MM, _PIXELS_A_MM = 1, 12
"""Hexes too small to tell apart are one image, of 300 dots an inch."""
_SEAM_MM = 0.05
_CELL_ABOVE_BASELINE = 0.8


def pdf_bytes(pages: list[Page], title: str, caption: str, font: Font) -> bytes:
    with needing_packages("A PDF", "print"):
        import uharfbuzz  # noqa: F401  (fpdf2 shapes text with it)
        from fpdf import FPDF, ViewerPreferences

    pdf = FPDF(unit="mm")
    pdf.set_auto_page_break(False)
    pdf.set_title(title)
    pdf.set_subject(caption)
    pdf.set_creator(_CREATOR)
    # Asks the print dialog not to shrink the pages.
    pdf.viewer_preferences = ViewerPreferences(display_doc_title=True, print_scaling="None")
    for page in pages:
        pdf.add_page(format=(page.size.item(0) / MM, page.size.item(1) / MM))
        pdf.start_section(page.name)
        with pdf.local_context(stroke_cap_style="round", stroke_join_style="round"):
            page.draw(PdfPen(pdf, font))
        for number, corners in page.links:
            (left, top), (right, bottom) = (corners / MM).tolist()
            pdf.link(left, top, right - left, bottom - top, pdf.add_link(page=number))
    return bytes(pdf.output())


def is_our_pdf(path: Path) -> bool:
    try:
        if not path.is_file():
            return False
        with path.open("rb") as file:
            file.seek(max(0, path.stat().st_size - _TAIL_BYTES))
            return f"/Creator ({_CREATOR})".encode() in file.read()
    except OSError:
        return False


class PdfPen(Pen):
    """The document's unit must be the millimetre."""

    def __init__(self, pdf: "FPDF", font: Font) -> None:
        super().__init__((pdf.w * MM, pdf.h * MM), font, 1 / MM)
        self._pdf = pdf

    def fill(self, outline: ArrayLike, colour: Colour) -> None:
        self._pdf.set_fill_color(*colour)
        self._pdf.polygon(self._at(outline).tolist(), style="F")

    def _text(self, x: float, y: float, text: str, face: Face, size: float, colour: Colour) -> None:
        pdf, name = self._pdf, f"face{id(face)}"
        if name not in pdf.fonts:
            try:
                pdf.add_font(name, fname=face.path, collection_font_number=face.number)
            except Exception as error:  # fontTools has no one error for a damaged file
                raise face.unreadable(error) from error
        pdf.set_font(name, size=size * pdf.k)
        pdf.set_text_color(*colour)
        pdf.set_text_shaping(needs_shaping(text))
        if pdf.text_shaping:  # only a cell is shaped, and it is several times slower
            pdf.x, pdf.y = x - pdf.c_margin, y - _CELL_ABOVE_BASELINE * size
            pdf.cell(text=text)
        else:
            pdf.text(x, y, text)

    def lines(self, paths: ArrayLike | Sequence[ArrayLike], colour: Colour, width: float) -> None:
        self._pdf.set_draw_color(*colour)
        self._pdf.set_line_width(width * self.scale)
        for path in self._at(np.asarray(paths)).tolist():
            self._pdf.polyline(path)

    def hexes(self, view: Viewport, shades: Shades, present: Mask, edge: float) -> None:
        view, edge = view.scaled(self.scale).moved(*self._origin), edge * self.scale
        if view.pitch < _LEAST_VECTOR_MM:
            self._hexes_as_image(view, shades, present)
            return
        pdf, outlines = self._pdf, view.outlines(view.ids.ravel()[present])[:, :-1]
        colours, which = np.unique(shades[present].round().astype(int), return_inverse=True, axis=0)
        pdf.set_line_width(edge * float(np.interp(view.pitch, *_EDGE_WEIGHTS)) or _SEAM_MM)
        for number, colour in enumerate(colours.tolist()):
            pdf.set_fill_color(*colour)
            pdf.set_draw_color(*(_EDGE if edge else colour))  # bare fills show seams on a screen
            for outline in outlines[which.ravel() == number].tolist():
                pdf.polygon(outline, style="DF")

    def _hexes_as_image(self, view: Viewport, shades: Shades, present: Mask) -> None:
        low, high = view.bounds()
        size = np.ceil((high - low) * _PIXELS_A_MM) / _PIXELS_A_MM
        pen = ImagePen(size, self.font, _PIXELS_A_MM)
        pen.moved(*-low).hexes(view, shades, present, 0)
        self._pdf.image(pen.image, *low.tolist(), *size.tolist())
