"""CSV files as people and spreadsheets save them, in list form or grid form."""

from dataclasses import replace
from pathlib import Path

from hexlos.files.text import read_text
from hexlos.sources.csv.grid_form import read_grid
from hexlos.sources.csv.header import find_header
from hexlos.sources.csv.list_form import read_list
from hexlos.sources.csv.option_lines import read_option_lines
from hexlos.sources.hexlist import assemble
from hexlos.sources.options import MapOptions
from hexlos.sources.remarks import Remarks
from hexlos.terrain import HexMap


def read_csv(name: str, options: MapOptions, remarks: Remarks) -> HexMap:
    text = read_text(Path(name), remarks.notes, options.encoding)
    text, own_options, rules = read_option_lines(text, remarks)
    options = options.over(own_options)
    if header := find_header(text, remarks):
        hexes, options = read_list(text, header, options, remarks)
    else:
        hexes, options = read_grid(text, options, remarks)
    if options.layout is None:
        remarks.notes.append("layout odd-q assumed (`layout`)")
    return replace(assemble(hexes, options), rules=rules)
