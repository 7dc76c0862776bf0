"""Tiled's files, in XML or JSON, as the one shape that its JSON has."""

import json
import re
from pathlib import Path
from typing import Any, TypeVar
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import fromstring

from hexlos.checks import shown
from hexlos.errors import MapError
from hexlos.files.text import read_text
from hexlos.sources import values

MAX_FILE_BYTES = 1 << 27
RESAVE = "save it again from Tiled"

Node = dict[str, Any]
"""A map, a layer, a tileset or the like. From XML, its numbers are still text."""
Member = TypeVar("Member")

_LAYER_TYPES = {"layer": "tilelayer", "group": "group", "objectgroup": "objectgroup"}
_LISTS = {"tileset": "tilesets", "tile": "tiles", "object": "objects"}


def read_document(path: Path, notes: list[str]) -> Node:
    text = read_text(path, notes, most=MAX_FILE_BYTES).lstrip()
    try:
        document = _node(fromstring(text)) if text.startswith("<") else json.loads(text)
    except DefusedXmlException:
        raise MapError(f"XML entities are not read, as they can swell; {RESAVE}") from None
    except RecursionError:
        raise MapError("the file is nested too deeply") from None
    except (ParseError, ValueError) as error:
        line = error.position[0] if isinstance(error, ParseError) else getattr(error, "lineno", 1)
        raise MapError(f"line {line} is not Tiled's XML or JSON; {RESAVE}") from error
    if not isinstance(document, dict):
        raise MapError(f"this is not Tiled's XML or JSON; {RESAVE}")
    return document


def member(node: Node, key: str, default: Member) -> Member:
    """`node[key]`, which must have the type of `default`."""
    value = node.get(key, default)
    if not isinstance(value, type(default)):
        raise MapError(f"{key} cannot be {shown(value)}; {RESAVE}")
    return value


def children(node: Node, key: str) -> list[Node]:
    found: list[Any] = member(node, key, [])
    if not all(isinstance(child, dict) for child in found):
        raise MapError(f"{key} cannot be {shown(found)}; {RESAVE}")
    return found


def whole(node: Node, key: str, least: int, most: int) -> int:
    if key not in node:
        raise MapError(f"{key} is missing; {RESAVE}")
    return values.whole(node[key], key, least, most)


def properties(node: Node) -> dict[str, Any]:
    """Custom properties that are not empty, with the members of any that is a class.

    "Hex Size" and "hexSize" are both hex_size.
    """
    pending = [(member(p, "name", ""), p.get("value")) for p in children(node, "properties")]
    found: dict[str, Any] = {}
    for name, value in pending:  # members join the end, so a plain property comes first
        if isinstance(value, dict):
            pending += value.items()
        elif value not in ("", None):
            found.setdefault(re.sub(r"[ -]|(?<=[a-z])(?=[A-Z])", "_", name.strip()).lower(), value)
    return found


def _node(element: Element) -> Node:
    lists: dict[str, list[Node]] = {}
    data: Node = {}
    for child in element:
        if child.tag == "properties":
            lists["properties"] = [{"value": _value(each), **each.attrib} for each in child]
        elif child.tag in ("image", "text"):
            data[child.tag] = child.get("source", "")
        elif child.tag == "data":
            data |= child.attrib | _data(child)
        elif child.tag in _LAYER_TYPES:
            lists.setdefault("layers", []).append(_node(child) | {"type": _LAYER_TYPES[child.tag]})
        elif child.tag in _LISTS:
            lists.setdefault(_LISTS[child.tag], []).append(_node(child))
    return element.attrib | lists | data


def _value(element: Element) -> Any:
    """Of a property with no value attribute: a class's members, or else text of several lines."""
    members = element.findall("properties/property")
    if not members:
        return (element.text or "").strip()
    return {each.get("name", ""): each.get("value", _value(each)) for each in members}


def _data(element: Element) -> Node:
    if chunks := element.findall("chunk"):
        return {"chunks": [chunk.attrib | _data(chunk) for chunk in chunks]}
    if tiles := element.findall("tile"):
        return {"data": ",".join(tile.get("gid", "0") for tile in tiles)}
    return {"data": element.text or ""}
