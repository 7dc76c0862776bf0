"""A VRT's gaps. GDAL fills what no source covers with 0, unless the VRT names a no-data value."""

from collections.abc import Callable
from contextlib import ExitStack
from copy import deepcopy
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from rasterio.io import DatasetReader, MemoryFile

from hexlos.errors import MapError
from hexlos.files.text import is_remote

MAX_DEPTH = 8


def source_path(vrt: Path, name: str, relative: bool) -> Path:
    # GDAL follows a link to the VRT, but leaves the links among its folders as they are.
    folder = vrt.resolve().parent if vrt.is_symlink() else vrt.parent
    return folder / name if relative else Path(name).absolute()


class Masker:
    """Copies VRTs into memory, with a mask that is set only where a source has data."""

    def __init__(self, stack: ExitStack, is_vrt: Callable[[Path], bool]) -> None:
        self._stack, self._is_vrt = stack, is_vrt
        self._copies: dict[Path, str] = {}

    def masked(self, path: Path, depth: int = 0) -> str:
        """The name to open in place of this VRT."""
        if depth > MAX_DEPTH:
            raise MapError("its files refer to each other in a circle, or too deeply")
        if path not in self._copies:
            with DatasetReader(str(path), driver=["VRT"]) as dataset:
                text = dataset.tags(ns="xml:VRT").get("xml:VRT", "")
            try:
                root = ElementTree.fromstring(text)
            except ElementTree.ParseError:
                raise MapError("this VRT holds text that is not valid XML") from None
            bands = root.findall("VRTRasterBand")
            if any(each.get("subClass") for each in (root, *bands)):
                return str(path)
            for name in root.iter("SourceFilename"):
                self._point_at_source(name, path, depth)
            for band in bands:
                if root.find("MaskBand") is None and band.find("MaskBand") is None:
                    _add_mask(band)
            copy = MemoryFile(ElementTree.tostring(root, "utf-8"), ext=".vrt")
            self._copies[path] = self._stack.enter_context(copy).name
        return self._copies[path]

    def _point_at_source(self, name: Element, vrt: Path, depth: int) -> None:
        if name.text and not is_remote(name.text):
            source = source_path(vrt, name.text, name.get("relativeToVRT") == "1")
            name.text = self.masked(source, depth + 1) if self._is_vrt(source) else str(source)
            name.set("relativeToVRT", "0")


def _add_mask(band: Element) -> None:
    sources = [each for each in band if each.tag.endswith("Source")]
    mask = SubElement(SubElement(band, "MaskBand"), "VRTRasterBand", dataType="Byte")
    for source in sources:
        own = SubElement(mask, "ComplexSource")
        kept = ("SourceFilename", "SrcRect", "DstRect")
        own.extend(deepcopy(part) for part in source if part.tag in kept)
        number = source.findtext("SourceBand", "1")
        if (nodata := source.findtext("NODATA")) is None:
            parts = {"SourceBand": f"mask,{number.removeprefix('mask,')}", "NODATA": "0"}
        else:
            parts = {"SourceBand": number, "NODATA": nodata, "LUT": "0:255,1:255"}
        for tag, text in parts.items():
            SubElement(own, tag).text = text
