"""Workbooks give the map of their CSV twins, or say what is unclear."""

import datetime
import re
import zipfile

import openpyxl
import pytest
import xlsxwriter

import hexlos
from hexlos.sources.workbook.numbers import as_label

GRID = [[None, 1, 2, 3], [1, 0, "2 woods", 1], [2, 4, "3 town+crest", None]]
LIST = [
    ["Hex", "Elevation (m)", "Terrain", "Walls"],
    ["01.01", 12.5, "woods", "S=2"],
    ["01.02", 30, None, None],
    ["02.01", 7.125, "town+crest", None],
]


def as_csv(rows):
    return "".join(",".join("" if c is None else str(c) for c in row) + "\n" for row in rows)


@pytest.fixture
def book(tmp_path):
    """Writes sheets of rows with openpyxl. `change` is given the first sheet."""

    def book(rows=None, change=lambda sheet: None, name="map.xlsx", **sheets):
        workbook = openpyxl.Workbook()
        workbook.remove(workbook.active)
        for title, content in (sheets or {"Map": rows}).items():
            sheet = workbook.create_sheet(title)
            for row in content:
                sheet.append(row)
        change(workbook.worksheets[0])
        workbook.save(tmp_path / name)
        return tmp_path / name

    return book


@pytest.fixture
def whole(ground):
    def whole(hexmap):
        ids = range(hexmap.grid.size)
        named = [(hexmap.label(i), hexmap.terrain.name(i)) for i in ids if hexmap.present[i]]
        return ground(hexmap), named, dict(hexmap.walls), hexmap.rules

    return whole


def rewrite(path, change, part="xl/worksheets/sheet1.xml"):
    with zipfile.ZipFile(path) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    before, parts[part] = parts[part], change(parts[part])
    assert before != parts[part]
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in parts.items():
            archive.writestr(name, data)
    return path


@pytest.mark.parametrize("rows", [GRID, LIST, [[1, 2], [3, "4 woods"]], [[1], [2]]])
@pytest.mark.parametrize("name", ["map.xlsx", "MAP.XLSM"])
def test_a_workbook_is_the_map_of_its_csv_twin(book, load, whole, rows, name):
    assert whole(hexlos.load(book(rows, name=name))) == whole(load(as_csv(rows)))


@pytest.mark.parametrize("rows", [GRID, LIST])
def test_titles_option_lines_margins_and_empty_rows_do_no_harm(book, load, whole, rows):
    options = ["# layout = even-q", "# rules.heights = 0,1,10"]
    above = [['The "ridge";\nsummer'], ["Drawn", datetime.date(2024, 1, 2)], *zip(options), []]
    body = [[None, *row] for row in rows]

    def decorate(sheet):
        sheet.merge_cells("A1:D1")
        sheet["Z900"].number_format = "0.00"

    path = book([*above, *body[:2], [], *body[2:]], decorate)
    assert whole(hexlos.load(path)) == whole(load("\n".join([*options, as_csv(rows)])))


def numbered_labels(book, number_format):
    def show(sheet):
        for row in sheet.iter_rows(min_row=2):
            for cell in row:
                cell.number_format = number_format

    return book([["hex", "level"], *([1 + row / 100, row] for row in range(1, 12))], show)


def test_a_label_stored_as_a_number_is_read_as_it_is_shown(book):
    hexmap = hexlos.load(numbered_labels(book, "0.00"))
    assert hexmap.shape == (11, 1)
    assert hexmap.level[hexmap.id("1.10")] == 10


def test_a_label_that_is_shown_without_its_zero_is_refused(book, refusal):
    assert "turned the label 1.10 into a number" in refusal(numbered_labels(book, "General"))


@pytest.mark.parametrize(
    ("number", "number_format", "label"),
    [
        (1.1, "00.00", "01.10"),
        (1, "#,##0.00_);[Red](#,##0.00)", "1.00"),
        (1.1 + 0.1, "0.00", "1.20"),
        (101.01, "0.000", "101.010"),
        (1.25, "0.0", "1.25"),
        (101, "0000", "0101"),
        (110, r"00\.00", "01.10"),
        (12310, '"A"00"-"00', "A123-10"),
        (1.1, "@", "1.1"),
    ],
)
def test_number_formats(number, number_format, label):
    assert as_label(number, number_format) == label


def test_a_height_is_its_value_however_it_is_shown(book, refusal):
    def round_off(sheet):
        sheet["B2"].number_format = "0"

    path = book([["hex", "elevation_m"], ["01.01", 9.875]], round_off)
    assert hexlos.load(path, level_height="1m").level.tolist() == [9]
    assert "decimal comma" in refusal(path, decimal="comma")


def test_a_label_that_became_a_date_is_refused_at_its_row(book, refusal):
    path = book([["hex", "level", "notes"], ["13-1", 1, "a\nb"], [datetime.date(2024, 1, 2), 1]])
    assert re.search("sheet 'Map': line 3: .* made it a date", refusal(path))


def with_formula(path, **result):
    with xlsxwriter.Workbook(path) as workbook:
        sheet = workbook.add_worksheet()
        sheet.write_row(0, 0, [1, 2])
        sheet.write_formula("C1", "=A1+B1", **result)
    return path


def test_a_formula_gives_its_saved_result(tmp_path):
    assert hexlos.load(with_formula(tmp_path / "a.xlsx", value=3)).level.tolist() == [1, 2, 3]
    zero = with_formula(tmp_path / "b.xlsx")
    rewrite(zero, lambda xml: xml.replace(b'fullCalcOnLoad="1"', b""), "xl/workbook.xml")
    assert hexlos.load(zero).level.tolist() == [1, 2, 0]


def test_a_formula_with_no_result_is_neither_a_hole_nor_zero(book, tmp_path, refusal):
    for path in (book([[1, 2, "=A1+B1"]]), with_formula(tmp_path / "zero.xlsx")):
        assert "cell C1 has a formula, but not its result" in refusal(path)
    assert "cell A1 has a formula" in refusal(book([["=1"]]))
    assert "cell C2 has" in refusal(book([["hex", "level", "terrain"], ["01.01", 1, "=D2"]]))
    assert hexlos.load(book([["hex", "level", "notes"], ["01.01", 1, "=D2"]])).hex_count == 1


def test_a_formula_that_failed_is_refused(tmp_path, refusal):
    assert "'#REF!' is not a level" in refusal(with_formula(tmp_path / "a.xlsx", value="#REF!"))


def test_a_cell_merged_down_a_list_holds_for_each_row(book):
    rows = [["col", "row", "level", "terrain"], [1, 1, 5, "woods"], [None, 2, 6], [1, 3, 7]]
    hexmap = hexlos.load(book(rows, lambda s: [s.merge_cells(r) for r in ("A2:A3", "D2:D3")]))
    assert (hexmap.level.tolist(), hexmap.obstacle.tolist()) == ([5, 6, 7], [3, 3, 0])


def test_merged_levels_in_a_grid_are_refused_however_many(book, refusal):
    path = book([[1, 2], [None, 3]], lambda sheet: sheet.merge_cells("A1:A2"))
    assert "A1:A2 may be one hex or several" in refusal(path)
    rewrite(path, lambda xml: xml.replace(b'"A1:A2"', b'"A1:XFD1048576"'))
    assert "may be one hex or several" in refusal(path)


def hide(sheet):
    sheet.sheet_state = "hidden"


def test_hidden_and_empty_sheets_notes_and_legends_are_passed_over(book):
    path = book(change=hide, Old=[[9]], Empty=[], Key=[["Legend"], ["woods", 3]], Ridge=GRID)
    hexmap = hexlos.load(path)
    assert hexmap.shape == (2, 3)
    assert "the map is the sheet 'Ridge' (`sheet`)" in hexmap.notes
    assert hexlos.load(path, sheet="old").level.tolist() == [9]


def test_a_sheet_must_be_named_where_it_is_not_clear(book, refusal):
    path = book(Summer=[[1, "slip"]], Winter=LIST, Empty=[])
    assert "could be the map; set `sheet` to one of Summer, Winter" in refusal(path)
    assert "no sheet 'Spring'" in refusal(path, sheet="Spring")
    assert "'Empty' is empty" in refusal(path, sheet="Empty")
    assert "empty or hidden" in refusal(book(change=hide, Old=GRID, Empty=[]))
    assert "no sheet looks like a map" in refusal(book(A=[["one"]], B=[["two"]]))


def test_the_sheet_is_a_flag_and_a_scenario_key(book, cli, load, write, refusal):
    path = book(West=[[1, 2]], East=[[3, 4, 5]])
    cli("convert", path, path.with_name("out.csv"), "--sheet", "East")
    assert hexlos.load(path.with_name("out.csv")).hex_count == 3
    assert load('[map]\nsource = "map.xlsx"\nsheet = "West"', "s.toml").level.tolist() == [1, 2]
    joined = (
        '[sheets.A]\nsheet = "West"\n[sheets.B]\nsheet = "East"\nhex = "B00.00"\ncol = 2\nrow = 0'
    )
    hexmap = load(f'[map]\nsource = "map.xlsx"\n{joined}', "s.toml")
    assert hexmap.level.tolist() == [1, 2, 3, 4, 5]
    assert "`sheet` does not apply to a CSV file" in refusal(write("1,2"), sheet="West")


def test_a_wrongly_stated_size_loses_nothing(book):
    path = rewrite(book([[1, 2], [3, 4]]), lambda xml: xml.replace(b'"A1:B2"', b'"A1"'))
    assert hexlos.load(path).hex_count == 4


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda xml: xml + b" " * (1 << 23), "swells to"),
        (lambda xml: b'<!DOCTYPE a [<!ENTITY b "c">]>' + xml, "is damaged"),
        (lambda xml: xml[:-90], "damaged"),
        (lambda xml: xml.replace(b'<row r="3"', b'<row r="999999999"'), "1,048,576 rows"),
        (lambda xml: xml.replace(b'r="3"', b'r="9999"').replace(b'"C3"', b'"XFD9999"'), "cells"),
    ],
)
def test_a_damaged_or_swelling_workbook_is_refused(book, refusal, change, message):
    assert message in refusal(rewrite(book(GRID), change))


@pytest.mark.parametrize("name", ["a.xls", "a.ods", "a.xlsb", "a.numbers", "locked.xlsx"])
def test_other_workbooks_say_how_to_save_them(write, refusal, name):
    assert "as .xlsx" in refusal(write(b"\xd0\xcf\x11\xe0", name))


@pytest.mark.parametrize("number_format", ['0 "ft"', r"#,##0.0\ \f\t", '0" Feet"'])
def test_a_unit_that_only_the_format_shows_counts(book, refusal, number_format):
    def heights(title):
        def show(sheet):
            sheet["B2"].number_format = number_format

        return book([["hex", title], ["0101", 100]], show)

    assert hexlos.load(heights("elevation_ft")).level.tolist() == [5]
    for title in ("elevation", "elevation_m"):
        assert "'100 f" in refusal(heights(title))
