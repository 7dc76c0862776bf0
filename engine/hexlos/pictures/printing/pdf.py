"""PDF files that say who drew them, since any other may be somebody's rule book."""

from pathlib import Path

from hexlos.errors import needing_packages
from hexlos.pictures.lettering import Font
from hexlos.pictures.printing.paper import MM, Page

_CREATOR = "hexlos"
_TAIL_BYTES = 1 << 18
"""The creator's name is followed only by the table of objects."""


def pdf_bytes(pages: list[Page], title: str, caption: str, font: Font) -> bytes:
    with needing_packages("A PDF", "print"):
        import uharfbuzz  # noqa: F401  (fpdf2 shapes text with it)
        from fpdf import FPDF, ViewerPreferences

        from hexlos.pictures.printing.pdf_pen import PdfPen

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
        for link in page.links:
            (left, top), (right, bottom) = (link.corners / MM).tolist()
            pdf.link(left, top, right - left, bottom - top, pdf.add_link(page=link.page))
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
