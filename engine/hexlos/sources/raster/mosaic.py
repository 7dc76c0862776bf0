"""A VRT's gaps. GDAL fills what no source covers with 0, unless the VRT names a no-data value."""

from collections.abc import Callable
from copy import deepcopy
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from rasterio.io import DatasetReader, MemoryFile

from hexlos.checks import shown
from hexlos.errors import MapError
from hexlos.files.text import is_remote
from hexlos.sources.raster.text_grid import needs_cleaning
from hexlos.sources.raster.vrt import source_path


def masked(path: Path, name_for: Callable[[Path], str]) -> MemoryFile | None:
    """A copy with a mask that is set only where a source has data, if its kind can take one.

    `name_for` gives the name to open in place of a source.
    """
    with DatasetReader(str(path), driver=["VRT"]) as dataset:
        text = dataset.tags(ns="xml:VRT").get("xml:VRT", "")
    try:
        root = ElementTree.fromstring(text)
    except ElementTree.ParseError:
        raise MapError("this VRT holds text that is not valid XML") from None
    for name in (*root.iter("SourceFilename"), *root.iter("SourceDataset")):
        if name.text and not is_remote(name.text):
            source = source_path(path, name.text, name.get("relativeToVRT") == "1")
            if source.is_file() and needs_cleaning(source):
                raise MapError(
                    f"a VRT would misread the text grid {shown(source.name)}; "
                    "name the tiles in place of the VRT"
                )
            name.text = name_for(source)
            name.set("relativeToVRT", "0")
    if (warp := root.find("GDALWarpOptions")) is not None:
        _add_alpha(root, warp)
    elif root.get("subClass"):
        return None
    elif root.find("MaskBand") is None:
        bands = root.findall("VRTRasterBand")
        for band in bands:
            if band.find("MaskBand") is None and band.get("subClass") != "VRTRawRasterBand":
                # A warp of this VRT heeds only a mask that is the whole dataset's.
                _add_mask(band, root if len(bands) == 1 else band)
    return MemoryFile(ElementTree.tostring(root, "utf-8"), ext=".vrt")


def _add_alpha(root: Element, warp: Element) -> None:
    """A warp sets its alpha band wherever it has put data."""
    if warp.find("DstAlphaBand") is None:
        number = str(len(root.findall("VRTRasterBand")) + 1)
        kind = {"dataType": "Byte", "band": number, "subClass": "VRTWarpedRasterBand"}
        SubElement(SubElement(root, "VRTRasterBand", kind), "ColorInterp").text = "Alpha"
        SubElement(warp, "DstAlphaBand").text = number


def _add_mask(band: Element, owner: Element) -> None:
    sources = [each for each in band if each.tag.endswith("Source")]
    mask = SubElement(SubElement(owner, "MaskBand"), "VRTRasterBand", dataType="Byte")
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
