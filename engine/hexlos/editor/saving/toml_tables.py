"""Changes to a TOML document's tables that leave its comments where they belong."""

from typing import Any

import tomlkit
from tomlkit import TOMLDocument
from tomlkit.items import Array, Table

from hexlos.files.toml import plain_key

_ITEMS_A_LINE = 6


def typed_key(table: Any, key: str) -> str:
    """The table's own spelling of a key."""
    return next((typed for typed in table if plain_key(typed) == key), key)


def table_named(document: TOMLDocument, name: str) -> Any:
    return document.setdefault(typed_key(document, name), tomlkit.table())


def put(table: Any, key: str, value: object) -> None:
    """A new key goes above the comments that end a table, since they belong to the next."""
    body, ending = table.value.body if isinstance(table, Table) else [], []
    while key not in table and body and body[-1][0] is None:
        ending.append(body.pop())
    table[key] = value
    body += reversed(ending)


def inline(value: Any) -> Any:
    """With any table on one line, so that it needs no heading."""
    if isinstance(value, list | tuple):
        return [inline(item) for item in value]
    if not hasattr(value, "items"):
        return value
    table = tomlkit.inline_table()
    table.update({key: inline(item) for key, item in value.items()})
    return table


def wrapped_array(items: list[str]) -> Array:
    listed = tomlkit.array()
    if len(items) <= _ITEMS_A_LINE:
        listed.extend(items)
    else:
        for start in range(0, len(items), _ITEMS_A_LINE):
            listed.add_line(*items[start : start + _ITEMS_A_LINE])
        listed.add_line(indent="")
    return listed


def spelt(value: object) -> str:
    return tomlkit.item(value).as_string()
