"""Workbooks as spreadsheets and libraries write them."""

import datetime as dt
import random
import re
import zipfile
from contextlib import suppress

import openpyxl
import pytest
import xlsxwriter
from openpyxl.utils.datetime import CALENDAR_MAC_1904, CALENDAR_WINDOWS_1900

import twin
from twin.faults import CellError
from twin.tables import dates
from twin.tables.workbooks import Workbook

SHEET = "xl/worksheets/sheet1.xml"
SPACES = " ".join(
    f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for name in ("office", "table", "text", "style")
)


def rewrite(path, part, change):
    with zipfile.ZipFile(path) as archive:
        parts = {name: archive.read(name).decode() for name in archive.namelist()}
    parts[part] = change(parts[part])
    with zipfile.ZipFile(path, "w") as archive:
        for name, text in parts.items():
            archive.writestr(name, text)
    return path


def xlsx(folder, rows, calculation='<calcPr calcId="191029"/>'):
    """With those rows of XML. By default, as Excel saves it."""
    with xlsxwriter.Workbook(path := folder / "book.xlsx") as book:
        book.add_worksheet("s").write(0, 0, 1)
    rewrite(path, "xl/workbook.xml", lambda xml: re.sub("<calcPr.*?>", calculation, xml))
    return rewrite(path, SHEET, lambda xml: re.sub("<row.*</row>", rows, xml))


def ods(folder, sheets, prolog=""):
    """A sheet called `secret` is hidden."""
    style = '<style:style style:name="secret" style:family="table"><style:table-properties table:display="false"/></style:style>'
    tables = "".join(
        f'<table:table table:name="{name}" table:style-name="{name}">{rows}</table:table>'
        for name, rows in sheets.items()
    )
    with zipfile.ZipFile(path := folder / "book.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml",
            f"{prolog}<office:document-content {SPACES}><office:automatic-styles>{style}</office:automatic-styles>"
            f"<office:body><office:spreadsheet>{tables}</office:spreadsheet></office:body></office:document-content>",
        )
    return path


def row(*cells, times=1):
    return f'<table:table-row table:number-rows-repeated="{times}">{"".join(cells)}</table:table-row>'


def cell(attributes="", text=None):
    return f"<table:table-cell {attributes}>{'' if text is None else f'<text:p>{text}</text:p>'}</table:table-cell>"


def number(value, attributes="", text=None):
    return cell(f'office:value-type="float" office:value="{value}" {attributes}', text or value)


def cells(path, title="s"):
    return Workbook(path).cells(title)[0].tolist()


def test_a_merged_cell_of_an_ods_holds_for_all_its_rows(tmp_path):
    covered = '<table:covered-table-cell table:number-columns-repeated="2"/>'
    rows = [
        row(number(9, 'table:number-columns-spanned="3"'), covered),
        row(cell(), times=2),
        row(
            number(1, 'table:number-columns-repeated="2"'),
            number(20, 'table:number-rows-spanned="3" table:number-columns-spanned="2"'),
            "<table:covered-table-cell/>",
            number(7),
        ),
        "<table:table-row-group>" + row(number(2), number(3), covered, times=2) + "</table:table-row-group>",
        row(number(4), cell('table:number-columns-repeated="16383"')),
        row(cell('table:number-columns-repeated="16384"'), times=1_048_000),
    ]
    path = ods(tmp_path, {"first": row(number(1), times=3), "s": "".join(rows)})
    found = [",".join(each) for each in cells(path)]
    assert found == ["9,,,,", ",,,,", ",,,,", "1,1,20,20,7", "2,3,20,20,", "2,3,20,20,", "4,,,,"]


@pytest.mark.parametrize(
    ("attributes", "text", "read"),
    [
        ("", None, None),
        ("", "20", None),
        ('office:value-type="float"', None, None),
        ('office:value-type="string"', None, None),
        ('office:value-type="float" office:value="0"', "0", "0"),
        ('office:value-type="string" office:string-value=""', None, ""),
        ("", "", ""),
        ('office:value-type="string"', "Mill", "Mill"),
        ('office:value-type="float" office:value="0"', "#DIV/0!", "#DIV/0!"),
        ('office:value-type="float" office:value="0"', "Err:502", "Err:502"),
    ],
)
def test_a_formula_of_an_ods_needs_a_saved_result(tmp_path, attributes, text, read):
    path = ods(tmp_path, {"s": row(number(1), cell(f'table:formula="of:=[.A1]" {attributes}', text), number(2))})
    if read is None:
        with pytest.raises(CellError, match="B1 has never been calculated"):
            cells(path)
    else:
        assert cells(path) == [["1", read, "2"]]


@pytest.mark.parametrize("prefix", ["", "x:"])
@pytest.mark.parametrize(
    ("written", "read"),
    [
        ('<c r="B1"><f>A1</f></c>', None),
        ('<c r="B1"><f>A1</f><v/></c>', None),
        ("<c t='n' r='B1'>\n <f>A1</f>\n <v> </v></c>", None),
        ('<c><f t="shared" si="0"/></c>', None),
        ('<c r="B1" t="str"><f>A1</f></c>', None),
        ('<c r="B1"><f>A1-1</f><v>0</v></c>', "0"),
        ('<c r="B1"><f t="shared" si="0"/><v>5</v></c>', "5"),
        ('<c r="B1" t="str"><f>""</f><v></v></c>', ""),
        ('<c r="B1" t="e"><f>1/0</f><v>#DIV/0!</v></c>', "#DIV/0!"),
    ],
)
def test_a_formula_of_an_xlsx_needs_a_saved_result(tmp_path, written, read, prefix):
    path = xlsx(tmp_path, f'<row r="1"><c r="A1"><v>1</v></c>{written}<c r="C1"><v>2</v></c></row>')
    if prefix:
        rewrite(path, SHEET, lambda xml: re.sub(r"(</?)(?=\w)", r"\1x:", xml).replace("xmlns=", "xmlns:x="))
    if read is None:
        with pytest.raises(CellError, match="B1 has never been calculated"):
            cells(path)
    else:
        assert cells(path) == [["1", read, "2"]]


def test_results_from_before_a_programs_edits_are_refused(tmp_path):
    rows = '<row r="3"><c r="AB3"><f>A1</f><v>5</v></c></row>'
    with pytest.raises(CellError, match="AB3 has never been calculated"):
        cells(xlsx(tmp_path, rows, '<calcPr calcId="191029" fullCalcOnLoad="true"/>'))


def test_sheets_are_found_behind_a_chart_sheet_and_hidden_ones_are_known(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "book.xlsx") as book:
        chart = book.add_chart({"type": "line"})
        chart.add_series({"values": "=given!$A$1:$A$2"})
        book.add_chartsheet("chart").set_chart(chart)
        book.add_worksheet("placeholder").write_formula("A1", "=10*2")
        book.add_worksheet("given").write_formula("A1", "=10*2", value=20)
        book.add_worksheet("hidden").hide()
        book.add_worksheet("very hidden").very_hidden()
    workbook = Workbook(path)
    assert workbook.titles == ["placeholder", "given", "hidden", "very hidden"]
    assert workbook.shown == ["placeholder", "given"]
    assert workbook.cells("given")[0].tolist() == [["20"]]
    with pytest.raises(CellError, match="A1 has never been calculated"):
        workbook.cells("placeholder")
    assert Workbook(ods(tmp_path, {"s": row(number(1)), "secret": row(number(1))})).shown == ["s"]


@pytest.mark.parametrize("epoch", [CALENDAR_WINDOWS_1900, CALENDAR_MAC_1904])
@pytest.mark.parametrize(
    ("value", "form", "read"),
    [
        (1, "h:mm", "24:00:00"),
        (1, "hh:mm:ss;@", "24:00:00"),
        (1, r"[$-F400]h:mm:ss\ AM/PM", "24:00:00"),
        (1 - 1e-12, "h:mm", "24:00:00"),
        (1.25, "hh:mm", "30:00:00"),
        (0.25, "h:mm", "06:00:00"),
        (-0.25, "h:mm", "-21600.000 s"),
        (1.5, "[h]:mm", "129600 s"),
        (0.955, "0.0%", "0.955"),
        (12, "00000", "00012"),
        (12.5, "00000", "12.5"),
        (12, "0.00", "12"),
        (dt.datetime(2027, 3, 1), "d mmm yy", "2027-03-01"),
        (dt.datetime(2027, 3, 1, 6), "h:mm", "2027-03-01 06:00:00"),
    ],
)
def test_a_numbers_format_in_an_xlsx(tmp_path, epoch, value, form, read):
    book = openpyxl.Workbook()
    book.epoch = epoch
    book.active.cell(2, 2, value).number_format = form
    book.save(tmp_path / "book.xlsx")
    assert cells(tmp_path / "book.xlsx", "Sheet") == [["", ""], ["", read]]


def test_a_databases_empty_date_is_no_time(tmp_path):
    book = openpyxl.Workbook()
    book.active.append([dt.date(1900, 1, 1), 1])
    book.active["B1"].number_format = "h:mm"
    book.save(tmp_path / "book.xlsx")
    assert cells(tmp_path / "book.xlsx", "Sheet") == [["1900-01-01", "24:00:00"]]
    assert dates.time_of_day("24:00:00") == 1


def test_times_shares_and_codes_in_an_ods(tmp_path):
    times = [
        cell(f'office:value-type="time" office:time-value="{each}"', "00:00")
        for each in ("PT24H00M00S", "PT06H30M00S", "P1DT12H", "PT0H0M1.5S")
    ]
    share = cell('office:value-type="percentage" office:value="0.05"', "05%")
    path = ods(tmp_path, {"s": row(*times, share, number(12, text="00012"), number(12.4, text="012"))})
    assert cells(path) == [["24:00:00", "06:30:00", "36:00:00", "00:00:01.500", "0.05", "00012", "12.4"]]


def test_what_would_fill_the_memory_is_refused(tmp_path):
    with pytest.raises(twin.InputError, match="document type"):
        Workbook(ods(tmp_path, {"s": row(number(1))}, '<!DOCTYPE x [<!ENTITY a "aaaa">]>'))
    with pytest.raises(twin.InputError, match="cells, and the limit"):
        Workbook(ods(tmp_path, {"s": row(number(1, 'table:number-columns-repeated="16000"'), times=1_000_000)}))
    with pytest.raises(CellError):
        cells(xlsx(tmp_path, '<row r="1"><c r="A1"><v>1</v></c></row><row><c r="XFD1048576"><v>1</v></c></row>'))


@pytest.mark.parametrize("part", ["content.xml", SHEET, "xl/workbook.xml", "xl/_rels/workbook.xml.rels", None])
def test_a_damaged_workbook_is_read_or_refused(tmp_path, part):
    dice = random.Random(0)

    def damaged(xml):
        pieces = re.split(r'(["<>])', xml)
        pieces[dice.randrange(len(pieces))] = dice.choice(["", "-1", "1e999", "9" * 30, "é", dice.choice(pieces)])
        return "".join(pieces)

    if part == "content.xml":
        time = cell('office:value-type="time" office:time-value="PT24H"')
        path = ods(tmp_path, {"s": row(number(1, 'table:number-rows-spanned="2"', "01"), time) + row(cell(), time)})
    else:
        path = xlsx(tmp_path, '<row r="1"><c r="A1" s="0"><f>1</f><v>1</v></c></row>')
    whole = path.read_bytes()
    for _ in range(150):
        cut = dice.randrange(len(whole))
        path.write_bytes(whole if part else whole[:cut] + dice.randbytes(2) + whole[cut + 2 :])
        if part:
            rewrite(path, part, damaged)
        with suppress(twin.InputError, CellError):
            workbook = Workbook(path)
            workbook.cells(workbook.titles[0])
