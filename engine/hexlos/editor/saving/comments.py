"""Keeps the comments of TOML lines that go."""

import re
from collections import Counter
from difflib import SequenceMatcher
from itertools import islice

_COMMENT = re.compile(r"""(?:[^"'#]|"(?:[^"\\]|\\.)*"|'[^']*')*+(#.*)""")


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
