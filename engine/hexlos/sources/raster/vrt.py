"""The files that a VRT names. Anything that GDAL might parse differently is refused."""

import re
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from hexlos.checks import one_line, shown
from hexlos.errors import MapError
from hexlos.files.text import is_remote, read_start
from hexlos.sources.file_kinds import not_a_map
from hexlos.sources.raster.network import could_be_remote, refuse_online_shift

_MAX_BYTES = 1 << 24
_MOSAIC_ELEMENTS = {
    *("vrtdataset", "srs", "geotransform", "metadata", "mdi", "vrtrasterband", "description"),
    *("nodatavalue", "hidenodatavalue", "colorinterp", "unittype", "offset", "scale", "nodata"),
    *("simplesource", "complexsource", "averagedsource", "sourcefilename", "sourceband"),
    *("sourceproperties", "srcrect", "dstrect", "scaleoffset", "scaleratio", "usemaskband"),
    *("colortable", "entry", "categorynames", "category", "overviewlist", "maskband", "lut"),
    *("histograms", "histitem", "histmin", "histmax", "bucketcount", "includeoutofrange"),
    *("approximate", "histcounts"),
}
_WARP_ELEMENTS = {
    *("blockxsize", "blockysize", "srcovrlevel", "gdalwarpoptions", "warpmemorylimit", "option"),
    *("resamplealg", "workingdatatype", "sourcedataset", "transformer", "approxtransformer"),
    *("maxerror", "basetransformer", "genimgprojtransformer", "srcgeotransform", "options"),
    *("srcinvgeotransform", "dstgeotransform", "dstinvgeotransform", "reprojecttransformer"),
    *("reprojectiontransformer", "sourcesrs", "targetsrs", "bandlist", "bandmapping", "cutline"),
    *("srcnodatareal", "srcnodataimag", "dstnodatareal", "dstnodataimag", "srcalphaband"),
    "dstalphaband",
}
_WARP_ATTRIBUTES = {"name", "key", "src", "dst", "relativetovrt"}
_SUBCLASSES = (None, "VRTSourcedRasterBand", "VRTWarpedDataset", "VRTWarpedRasterBand")
_FILE_ELEMENTS = ("sourcefilename", "sourcedataset")
_CRS_ELEMENTS = ("srs", "sourcesrs", "targetsrs")


def is_vrt(path: Path) -> bool:
    return path.is_file() and b"<VRTDataset" in read_start(path, 1024).partition(b"\0")[0]


def source_path(vrt: Path, name: str, relative: bool) -> Path:
    # GDAL follows a link to the VRT, but leaves the links among its folders as they are.
    folder = vrt.resolve().parent if vrt.is_symlink() else vrt.parent
    return folder / name if relative else Path(name).absolute()


def local_sources(path: Path) -> list[Path]:
    """The files of a plain mosaic, or of a plain change of CRS as gdalwarp writes it."""
    sources = []
    for element in _parsed(path).iter():
        tag, content = element.tag.lower(), element.text or ""
        settings = {key.lower(): value for key, value in element.attrib.items()}
        if len(settings) < len(element.attrib) or not _is_plain(tag, settings):
            raise MapError(
                f"it is a VRT with more than a plain mosaic or warp, at <{one_line(tag)}>, so its "
                "sources cannot be checked.\nSave it as a GeoTIFF with gdal_translate, or if you "
                "trust it, use `allow_remote`"
            )
        if tag in _FILE_ELEMENTS:
            sources.append(_source(path, content, settings.get("relativetovrt", "0")))
        elif _names_remote_data(tag, content):
            raise could_be_remote(f"it refers to {shown(content)}")
        if tag == "reprojectiontransformer":
            refuse_online_shift(allow_remote=False)
    return sources


def _parsed(path: Path) -> Element:
    data = read_start(path, _MAX_BYTES)
    try:
        text = re.sub(r"^\s*<\?xml[^<>]*\?>", "", data.decode("utf-8-sig"))
        odd = re.search(r"<[!?]|xmlns|&#", text)
        root = None if odd else ElementTree.fromstring(text)
    except (UnicodeError, ElementTree.ParseError):
        if is_vrt(path):
            raise MapError("this VRT is not valid XML in UTF-8; make it again") from None
        odd = root = None
    if odd and is_vrt(path):
        raise MapError(
            "this VRT has a comment, entity or namespace, which could hide a source; remove it"
        )
    if root is None or root.tag != "VRTDataset":
        if b"<kml" in data and b"NetworkLink" not in data:
            raise not_a_map(path)
        raise could_be_remote("it describes data that is kept elsewhere")
    return root


def _is_plain(tag: str, settings: dict[str, str]) -> bool:
    """GDAL takes an attribute in place of an element, so attributes count too."""
    if tag in _WARP_ELEMENTS:
        return _WARP_ATTRIBUTES.issuperset(settings)
    hidden = any(key.startswith(("source", "open", "srs")) for key in settings)
    return tag in _MOSAIC_ELEMENTS and not hidden and settings.get("subclass") in _SUBCLASSES


def _names_remote_data(tag: str, content: str) -> bool:
    if tag in _CRS_ELEMENTS and is_remote(content) and content[:5] != "EPSG:":
        return True
    # A warp's CRS and options may name a datum grid.
    return tag in _WARP_ELEMENTS and bool(re.search(r"[/\\]{2}|/vsi", content))


def _source(vrt: Path, name: str, relative: str) -> Path:
    odd = name != name.strip() or re.search(r"[<>\r\n]|..:|^\\", name) or relative not in ("0", "1")
    if odd or is_remote(name):
        raise could_be_remote(f"it refers to {shown(name)}")
    return source_path(vrt, name, relative == "1")
