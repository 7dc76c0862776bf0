"""How commands report: text for people, or JSON for programs."""

import json
import re
from collections.abc import Iterator, Sequence

import click

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON instead of text.")


def with_flags(message: str) -> str:
    """A message from the library, with each `option` that it names shown as a flag."""
    return re.sub(r"`([a-z_]+)`", lambda option: flag_for(option[1]), message)


def flag_for(option: str) -> str:
    renamed = {"cover_classes": "cover-class", "observers": "from"}
    return "--" + renamed.get(option, option).replace("_", "-")


def echo_json(value: object) -> None:
    click.echo(json.dumps(value, allow_nan=False))


def report(as_json: bool, facts: object, *lines: str) -> None:
    """Prints a command's result: the facts as JSON, or the lines of text."""
    if as_json:
        echo_json(facts)
    else:
        click.echo("\n".join(lines))


def fact_table(facts: Sequence[tuple[str, str]]) -> list[str]:
    """Names and values in two aligned columns."""
    return list(aligned_rows([(name.capitalize(), value) for name, value in facts]))


def format_seconds(seconds: float) -> str:
    if seconds < 100:
        return f"{seconds:.2g} s" if seconds < 10 else f"{seconds:.0f} s"
    return f"{seconds / 60:.1f} min" if seconds < 6000 else f"{seconds / 3600:.1f} h"


def aligned_rows(rows: Sequence[Sequence[str]]) -> Iterator[str]:
    """A table: names in the first column, then numbers, then a remark."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for name, *numbers, remark in rows:
        cells = (cell.rjust(width) for cell, width in zip(numbers, widths[1:], strict=False))
        yield "  ".join([name.ljust(widths[0]), *cells, remark]).rstrip()
