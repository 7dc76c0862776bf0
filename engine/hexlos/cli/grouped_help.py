"""Help that lists a command's many options under headings."""

from collections import defaultdict
from dataclasses import fields

import click

from hexlos.rules import Rules
from hexlos.sources.options import ANY, CSV, FITTING, OPTIONS, RASTER, TILED, WORKBOOK

_OWN, _RULES = "Options", "Rules"
_MAP_HEADINGS = {
    ANY: "Any map",
    FITTING: "Tables and rasters",
    CSV: "CSV files",
    WORKBOOK: "Workbooks",
    TILED: "Tiled maps",
    RASTER: "Rasters",
}


class GroupedCommand(click.Command):
    """The command's own options come first, then the rules, then those for each kind of map."""

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        groups = defaultdict[str, list[tuple[str, str]]](list, {_OWN: [], _RULES: []})
        for option in self.get_params(ctx):
            if isinstance(option, click.Option) and (record := option.get_help_record(ctx)):
                groups[_heading(option.name)].append(record)
        for heading, records in groups.items():
            if records:
                with formatter.section(heading):
                    formatter.write_dl(records)


def _heading(option: str | None) -> str:
    if option in OPTIONS:
        return _MAP_HEADINGS.get(OPTIONS[option].group, OPTIONS[option].group)
    return _RULES if option in {rule.name for rule in fields(Rules)} else _OWN
