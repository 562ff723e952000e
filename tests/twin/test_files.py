"""Files as people save them give the result of a clean one, or a message that names the cause."""

import datetime as dt
from contextlib import suppress

import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from networks import random_network
from support import SHOP, write

import twin
from twin import distributions
from twin.faults import CellError
from twin.schema import TABLES
from twin.tables import cells, delimited

HEADER = "date,customer,product,quantity"
SEMICOLONS = HEADER.replace(",", ";")
CLEAN = f"{HEADER}\n2027-01-05,Café,P,1200.5\n2027-01-15,Café,P,2\n"
CAFE = SHOP | {"sites": "site,kind; S,supplier; DC,warehouse; Café,customer", "lanes": "origin,destination; S,DC; DC,*"}


def load_orders(folder, content):
    (write(folder, CAFE) / "orders.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
    orders = twin.load(folder).network.orders
    return list(zip(orders.date, orders.quantity, strict=True))


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.encode("cp1252"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " , "),
        CLEAN.replace(HEADER, HEADER.upper()),
        CLEAN.replace("\n", ",,\n,,,\n\n"),
        "Orders, as of January\n\n" + CLEAN,
        CLEAN.replace("1200.5", '"1,200.50"'),
        f"sep=;\n{SEMICOLONS}\n05.01.2027;Café;P;1.200,5\n15.01.2027;Café;P;2,000\n",
        f"{HEADER}\n1/5/2027,Café,P,1200.5\n1/15/2027,Café,P,2\n",
        f'{HEADER}\n5 Jan 2027,Café,P,1200.5\n"January 15, 2027",Café,P,2\n',
        f"{HEADER}\n2027/01/05 00:00,Café,P,1200.5\n20270115,Café,P,2\n",
        f"{HEADER}\n24 h,Café,P,1200.5\n11,Café,P,2\n",
    ],
)
def test_variants_read_alike(tmp_path, content):
    assert load_orders(tmp_path, content) == [(1, 1200.5), (11, 2)]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (f"{HEADER}\n02/03/2027,Café,P,1\n", "row 2, column date: .* could be 02 March 2027 or 03 February 2027"),
        (f"{HEADER}\n2027-13-01,Café,P,1\n", "not a date"),
        (f"{HEADER}\nMarch 3,Café,P,1\n", "not a date"),
        (f"{HEADER}\n2027-01-05T10:00+01:00,Café,P,1\n", "time zone"),
        (f'Title\n\n{HEADER}\n1,Café,P,"1,200"\n', "row 4, column quantity: '1,200' could be 1.2 or 1200"),
        (f"{SEMICOLONS}\n1;Café;P;1.200\n", "could be 1.2 or 1200"),
        (f"{HEADER}\n1,Café,P,1,5\n", "row 2: a cell stands under no column heading"),
        (f"{HEADER},Date\n1,Café,P,1,2\n", "appears twice"),
        (b"\x00\x81\x8d\xff" * 51 + b"\x90", "not text"),
    ],
)
def test_what_is_ambiguous_or_broken_is_named(tmp_path, content, message):
    with pytest.raises(twin.ModelError, match=f"orders.csv.*{message}"):
        load_orders(tmp_path, content)


@pytest.mark.parametrize("kind", ["csv", "tsv", "parquet", "xlsx", "tables"])
def test_every_kind_of_source_gives_the_same_result(tmp_path, kind):
    tables = random_network(3)
    model = twin.load(tables)
    source = {"xlsx": tmp_path / "chain.xlsx", "tables": model.tables}.get(kind, tmp_path)
    if kind == "xlsx":
        with pd.ExcelWriter(source) as workbook:
            for name, frame in tables.items():
                frame.to_excel(workbook, sheet_name=name.title(), index=False, startrow=2, startcol=1)
    for name, frame in tables.items():
        if kind == "parquet":
            frame.astype({column: str for column in frame if frame[column].dtype == object}).to_parquet(
                tmp_path / f"{name}.{kind}"
            )
        elif kind in ("csv", "tsv"):
            frame.to_csv(tmp_path / f"{name}.{kind}", index=False, sep="," if kind == "csv" else "\t")
    pd.testing.assert_series_equal(twin.Simulation(twin.load(source)).run().kpis, twin.Simulation(model).run().kpis)


def test_excels_typed_dates_times_and_flags(tmp_path):
    workbook = openpyxl.Workbook()
    typed = {
        "lanes": [
            ["origin", "destination", "transit_time", "partial"],
            ["S", "DC", dt.timedelta(hours=36), False],
            ["DC", "C", dt.time(6)],
        ],
        "orders": [HEADER.split(","), [dt.datetime(2027, 1, 6, 12), "C", "P", 3]],
    }
    for name, rows in (
        {name: [row.strip().split(",") for row in text.split(";")] for name, text in SHOP.items()} | typed
    ).items():
        sheet = workbook.create_sheet(name)
        for row in rows:
            sheet.append(row)
    workbook.save(tmp_path / "chain.xlsx")
    network = twin.load(tmp_path / "chain.xlsx").network
    assert [cell.mean for cell in network.routes.transit_time] == [1.5, 0.25]
    assert network.routes.partial.tolist() == [False, True]
    assert network.orders.date.tolist() == [2.5]


def save_workbook(path, change):
    workbook = openpyxl.Workbook()
    tables = SHOP | {"products": "product; P; Q", "supply": "supplier,product,lead_time; S,P,5; S,Q,"}
    for name, text in tables.items():
        sheet = workbook.create_sheet(name)
        for row in text.split(";"):
            sheet.append([cell or None for cell in row.strip().split(",")])
    change(workbook["supply"])
    workbook.save(path / "chain.xlsx")
    return path / "chain.xlsx"


@pytest.mark.parametrize(
    ("cell", "message"), [("#N/A", "'#N/A' is not a length of time"), ("=2+3", "C2 has never been calculated")]
)
def test_an_excel_cell_without_a_value_never_passes_for_blank(tmp_path, cell, message):
    with pytest.raises(twin.ModelError, match=f"sheet supply.*{message}"):
        twin.load(save_workbook(tmp_path, lambda sheet: sheet.cell(2, 3, cell)))


def test_a_merged_cell_holds_for_all_its_rows(tmp_path):
    supplies = twin.load(save_workbook(tmp_path, lambda sheet: sheet.merge_cells("C2:C3"))).network.supplies
    assert [cell.mean for cell in supplies.lead_time] == [5, 5]


def test_a_file_with_decimal_commas_keeps_its_meaning_through_tables_and_edits(tmp_path):
    load_orders(tmp_path, f"{SEMICOLONS}\n05.01.2027;Café;P;1.200\n15.01.2027;Café;P;2,5\n")
    model = twin.load(tmp_path)
    assert twin.load(model.tables).network.orders.quantity.tolist() == [1200, 2.5]
    edited = model.edited({"table": "orders", "where": {"quantity": 2.5}, "set": {"quantity": 1.234}}).network.orders
    assert list(zip(edited.date, edited.quantity, strict=True)) == [(1, 1200), (11, 1.234)]


def test_a_file_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(delimited, "MAX_BYTES", 60)
    with pytest.raises(twin.ModelError, match="the limit is 60"):
        load_orders(tmp_path, CLEAN)


@pytest.mark.parametrize("name", ["chain.xlsx", "sites.csv", "missing"])
def test_what_is_no_model_is_refused(tmp_path, name):
    if "." in name:
        (tmp_path / name).write_text("site,kind")
    with pytest.raises(twin.InputError, match=name):
        twin.load(tmp_path / name)


TOKENS = [
    *distributions.families.FAMILIES,
    *("discrete", "fit(", "empirical(", "resample(", "a.b", " - a.c", "zeros=", "block="),
    "mean=",
    "sd=",
    "e",
    "h",
    "Jan",
    "2027",
    "1e-300",
    "1e15",
    "inf",
]
junk = st.lists(st.sampled_from([*TOKENS, *"0123456789(),.:;-/% *="]), max_size=10).map("".join) | st.text(max_size=8)
extremes = st.sampled_from(["0", "1e-300", "1e-9", "0.5", "1", "3", "-1", "1e6", "1e15"])
calls = st.builds(
    lambda name, arguments: f"{name}({', '.join(arguments)})",
    st.sampled_from(list(distributions.families.FAMILIES)),
    st.lists(extremes, min_size=1, max_size=3),
)
COLUMNS = [column for table in TABLES.values() for column in table.declared]


@given(st.sampled_from(COLUMNS), junk)
@settings(max_examples=3000)
def test_any_cell_is_read_or_refused(column, text):
    with suppress(CellError):
        value = cells.read(column, text.strip() or "1", cells.Habits(dt.datetime(2027, 1, 4), None))
        assert value == value


@given(calls)
@settings(max_examples=600)
def test_any_distribution_is_refused_or_has_a_finite_table(text):
    with suppress(CellError):
        tables = distributions.QuantileTables()
        tables.place(distributions.parse(text).shape)
        assert pd.Series(tables.array()).abs().lt(1e300).all()


@given(st.data())
@settings(max_examples=300)
def test_a_model_with_damaged_cells_loads_or_is_refused(data):
    tables = {name: frame.astype(object) for name, frame in random_network(data.draw(st.integers(0, 20))).items()}
    for _ in range(2):
        frame = tables[data.draw(st.sampled_from(sorted(tables)))]
        place = data.draw(st.integers(0, len(frame) - 1)), data.draw(st.integers(0, frame.shape[1] - 1))
        frame.iloc[place] = data.draw(
            junk | st.sampled_from(["", "*", "F", "C0", "S0", "G0", "M0", "none", "kind=factory"])
        )
    try:
        twin.prepare(twin.load(tables))
    except twin.ModelError as error:
        assert all(fault.file and fault.problem and fault.remedy for fault in error.faults)


@given(
    st.lists(st.sampled_from([HEADER, *CLEAN.split(","), *',;"\n\r\t\0']), max_size=20).map("".join)
    | st.binary(max_size=40)
)
@settings(max_examples=300)
def test_any_file_loads_or_is_refused(tmp_path_factory, content):
    try:
        load_orders(tmp_path_factory.getbasetemp() / "fuzz", content)
    except twin.ModelError as error:
        assert {fault.file for fault in error.faults} == {"orders.csv"}
