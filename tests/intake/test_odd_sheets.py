"""Sheets that are sparse, wide or damaged are read or refused, and never end the program."""

from importlib.resources import files
from io import BytesIO

import pytest
from xlsxwriter import Workbook

from grader.errors import GraderError
from grader.intake.roster import parse_roster
from grader.intake.tables import parse_rows, parse_table
from tests.intake.helpers import CODE, read_class, roster_of, unpacked, zipped


def xlsx(cells):
    content = BytesIO()
    with Workbook(content) as workbook:
        sheet = workbook.add_worksheet()
        for place, value in cells.items():
            sheet.write(place, value)
    return content.getvalue()


def ods(rows):
    kind = "urn:oasis:names:tc:opendocument:xmlns"
    xml = (
        f'<office:document-content xmlns:office="{kind}:office:1.0" xmlns:table="{kind}:table:1.0">'
        f'<office:body><office:spreadsheet><table:table table:name="A">{rows}</table:table>'
        "</office:spreadsheet></office:body></office:document-content>"
    )
    mimetype = "application/vnd.oasis.opendocument.spreadsheet"
    return zipped({"mimetype": mimetype, "META-INF/manifest.xml": "<manifest/>", "content.xml": xml})


def ods_row(text, after=0):
    gap = f'<table:table-cell table:number-columns-repeated="{after}"/>' * bool(after)
    cell = f'<table:table-cell office:value-type="string" office:string-value="{text}"></table:table-cell>'
    return f"<table:table-row>{gap}{cell}</table:table-row>"


@pytest.mark.parametrize("stray", ["Z1048576", "XFD1048576", "XFD1"])
def test_a_stray_cell_in_an_xlsx_is_passed_over(stray):
    content = xlsx({"B2": "ID", "AB2": "Name", "B5": "007", "AB5": "Kim", "B900": 8, stray: "x"})
    roster = parse_roster("class.xlsx", content)
    assert [(each.id, each.name) for each in roster.students] == [("007", "Kim"), ("8", "")]
    assert [roster.table.rows[each.row].line for each in roster.students] == [5, 900]


def test_an_ods_too_sparse_to_read_is_refused_with_the_cause():
    rows = ods_row("ID") + ods_row("kim")
    assert [each.id for each in parse_roster("class.ods", ods(rows)).students] == ["kim"]
    gap = '<table:table-row table:number-rows-repeated="1000000"><table:table-cell/></table:table-row>'
    with pytest.raises(GraderError, match="so far from the others"):
        parse_roster("class.ods", ods(rows + gap + ods_row("x", after=25)))


def test_short_rows_under_many_headings_stay_short():
    roster = roster_of("ID" + "," * 5000 + "Name\n" + "".join(f"s{n}\n" for n in range(100)))
    assert sum(len(row.cells) for row in roster.table.rows) == 100
    assert (roster.students[99].id, roster.students[99].name) == ("s99", "")


@pytest.mark.parametrize("time", ["9" * 30 + "m", "9999-12-31 23:59"])
def test_a_time_beyond_the_calendar_is_refused_with_its_line(tmp_path, time):
    with pytest.raises(GraderError, match=r"line 2: .* is not a date and time"):
        read_class(unpacked(tmp_path, {"kim.py": CODE}), f"ID,Submitted at\nkim,{time}\n")


@pytest.mark.parametrize(
    "content", [xlsx({"A1": "ID"})[:-40], b"\xd0\xcf\x11\xe0" + b"\xff" * 600], ids=["xlsx", "xls"]
)
def test_a_damaged_workbook_is_refused(content):
    with pytest.raises(GraderError, match="is damaged"):
        parse_roster("class", content)


def test_a_cell_that_is_formatted_as_a_percentage_reads_as_it_is_shown():
    content = BytesIO()
    with Workbook(content) as workbook:
        sheet = workbook.add_worksheet()
        sheet.write("A1", "score")
        for row, shown in enumerate([9, "0.0%", '0.00"%"', "0.00"], 1):
            sheet.write(row, 0, 0.75, workbook.add_format({"num_format": shown}))
        percent = workbook.add_format({"num_format": 10})
        sheet.write_blank("A6", None, percent)
        sheet.write_formula("A7", "=7/100", percent, 0.07)
        sheet.write("A8", "absent", percent)
    cells = [row.get(0) for row in parse_table("a.xlsx", content.getvalue(), ["score"]).rows]
    assert cells == ["75%", "75%", "0.75", "0.75", "7%", "absent"]
    # A student's predictions are values, however they are shown.
    assert parse_rows("a.xlsx", content.getvalue(), {"score"})[0][1].get(0) == "0.75"

    cell = '<table:table-cell office:value-type="percentage" office:value="0.75"><text:p>75%</text:p>'
    content = ods(f"{ods_row('score')}<table:table-row>{cell}</table:table-cell></table:table-row>")
    assert parse_table("a.ods", content, ["score"]).rows[0].get(0) == "75%"


def test_points_are_not_taken_from_an_xls_whose_percentages_cannot_be_seen():
    content = (files("statsmodels") / "datasets/macrodata/src/macrodata.xls/macrodata.xls").read_bytes()
    with pytest.raises(GraderError, match="Save it as xlsx"):
        parse_table("a.xls", content, ["year"]).refuse_doubtful_points()
