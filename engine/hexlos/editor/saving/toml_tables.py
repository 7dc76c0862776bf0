"""Changes to a TOML document's tables that leave its comments where they belong."""

import re
from collections import Counter
from difflib import SequenceMatcher
from itertools import islice
from typing import Any

import tomlkit
from tomlkit import TOMLDocument
from tomlkit.items import Array, Table

from hexlos.files.toml import plain_key

_ITEMS_A_LINE = 6
_COMMENT = re.compile(r"""(?:[^"'#]|"(?:[^"\\]|\\.)*"|'[^']*')*+(#.*)""")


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


def with_comments_of(old: str, new: str) -> str:
    """`new`, with each line that it drops put back as a comment, if that line has a comment at its
    end or above it. So a comment is never lost, nor left to describe another line."""
    if "#" not in old:
        return new
    before, after = old.split("\n"), new.split("\n")
    lost = Counter(map(_comment, before)) - Counter(map(_comment, after))
    lines: list[str] = []
    for change, start, stop, first, last in SequenceMatcher(None, before, after).get_opcodes():
        kept = iter(after[first:last])
        for number in range(start, stop) if change != "equal" else ():
            line = before[number].lstrip()
            indent = before[number].removesuffix(line)
            described = change == "delete" and number and before[number - 1].lstrip()[:1] == "#"
            if (_comment(line) and lost[_comment(line)]) or (described and line):
                lines.append(indent + (line if line[0] == "#" else f"# {line}"))
            else:
                lines += islice(kept, 1)
        lines += kept
    return "\n".join(lines)


def _comment(line: str) -> str:
    found = _COMMENT.match(line)
    return found[1].rstrip() if found else ""
