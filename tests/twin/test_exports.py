"""People's own tables are read as meant, or the doubt is named."""

import datetime as dt
import re
from contextlib import suppress
from decimal import Decimal

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import SHOP, csv_text, workbook, write

import analytics
import twin
from twin import spelling
from twin.tables import Records, as_dates, read_text
from twin.tables.periods import period_starts
from twin.toolkit import Draft

WESTERN = "€×®™£§°µßÀÉÑÖØÜàçéèñöøüÿŠšŽžŒœ–’"
SCRIPTS = [
    WESTERN,
    "ЧайМукаЖёлтый",
    "Ελαιόλαδο",
    "茶葉面粉",
    "お茶コーヒー",
    "녹차밀가루",
    "شايدقيق",
    "תהקמח",
    "ชาแปง",
    "łżźćęąğışőř",
    "☕📦",
]


def saved(folder, text, name="past.csv", encoding="utf-8"):
    (file := folder / name).write_bytes(text.encode(encoding))
    return file


@st.composite
def encoded_names(draw):
    encoding = draw(st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]))
    letters = WESTERN if encoding == "cp1252" else draw(st.sampled_from(SCRIPTS)) + "€×®™"
    # A letter between signs, as in real names: Ã and ® side by side are the very bytes of a UTF-8 î.
    name = st.lists(st.sampled_from(letters), min_size=1, max_size=6).map(("a" if encoding == "cp1252" else "").join)
    return encoding, draw(st.lists(name, min_size=1, max_size=5, unique=True))


@given(encoded_names())
@settings(max_examples=200)
def test_names_in_any_script_and_encoding_come_back_unchanged(tmp_path_factory, case):
    encoding, names = case
    folder = write(tmp_path_factory.getbasetemp() / "scripts", SHOP)
    file = saved(folder, "\n".join(["product", "P", *names]), "products.csv", encoding)
    assert Records.read(file).texts("product").tolist() == ["P", *names]
    assert twin.load(folder).tables["products"]["product"].tolist() == ["P", *names]


def test_a_price_in_euros_is_a_number(tmp_path):
    assert twin.load(write(tmp_path, SHOP, products="product,price; P,€4")).network.products.price.tolist() == [4]


@pytest.mark.parametrize("content", [b"", b"\xef\xbb\xbf", b"\xff\xfe"])
def test_a_file_without_text_is_a_fault(tmp_path, content, caplog):
    (write(tmp_path, SHOP) / "orders.csv").write_bytes(content)
    with pytest.raises(twin.ModelError, match=r"orders\.csv: the file is empty"):
        twin.load(tmp_path)
    assert read_text(tmp_path / "orders.csv", 10) == "" and not caplog.records


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("1.200,000-", -1200),
        ("(1,200.50)", -1200.5),
        ("-€4", -4),
        ("4 €-", -4),
        ("12,34,567.5", 1234567.5),
        ("1’200.5", 1200.5),
    ],
)
def test_numbers_as_ledgers_write_them(text, value):
    assert spelling.number(text, None) == value


@pytest.mark.parametrize(
    "text",
    ["who\tx\nA\t1.200\nB\t2.500\n", "who|x\nA|1.200\nB|2.500\n", "x\n1.200\n2.500\n", 'p,x\n"2,5",1.200\n1,2.500\n'],
)
def test_a_point_that_may_group_thousands_is_a_question(tmp_path, text):
    with pytest.raises(twin.InputError, match=r"could be 1\.2 or 1200"):
        twin.fit(file := saved(tmp_path, text), "x")
    assert twin.fit(file, "x", decimal=",").overall.table["mean"][0] == 1850


def test_a_model_in_tabs_is_asked_too_and_is_saved_beyond_doubt(tmp_path):
    write(tmp_path, SHOP)
    saved(tmp_path, "date\tcustomer\tproduct\tquantity\n1\tC\tP\t1.200\n2\tC\tP\t2.500\n", "orders.tsv")
    with pytest.raises(twin.ModelError, match=r"orders\.tsv, row 2, column quantity: '1\.200' could be"):
        twin.load(tmp_path)
    draft = Draft.open(tmp_path)
    draft.with_plain_table("orders", draft.sheets["orders"].cells.assign(quantity=["1.125", "3"])).save(tmp_path)
    assert twin.load(tmp_path).network.orders.quantity.tolist() == [1.125, 3]


def test_a_workbooks_text_may_have_either_mark_but_its_numbers_have_none(tmp_path):
    mixed = workbook(tmp_path / "a.xlsx", past=[["text", "typed"], ["1.200", 1.125], ["2.500", 2.5]])
    with pytest.raises(twin.InputError, match="could be"):
        twin.fit(mixed, "text")
    assert analytics.as_frame(mixed, decimal=",").sum().tolist() == [3700, 3.625]
    typed = workbook(tmp_path / "b.xlsx", past=[["x"], [1.125], [3]])
    assert analytics.as_frame(typed, decimal=",").x.sum() == 4.125
    orders = [["date", "customer", "product", "quantity"], [1.5, "C", "P", "1.200"]]
    with pytest.raises(twin.ModelError, match="could be"):
        twin.load(workbook(tmp_path / "c.xlsx", **SHOP, orders=orders))


def test_a_hidden_sheet_is_never_used_without_a_word(tmp_path):
    orders = "date,customer,product,quantity; 1,C,P,5000"
    with pytest.raises(twin.ModelError, match="sheet orders: the sheet is hidden"):
        twin.load(workbook(tmp_path / "a.xlsx", ["orders"], **SHOP, orders=orders))
    assert not len(twin.load(workbook(tmp_path / "b.xlsx", ["orders2"], **SHOP, orders2=orders)).network.orders)
    assert twin.fit(workbook(tmp_path / "c.xlsx", ["old"], new="x; 3", old="x; 9")).distribution == "3"


def test_parquet_folders_decimal_ids_and_durations(tmp_path):
    write(
        tmp_path,
        SHOP,
        products="product,whole; 1001,no; 007,",
        supply="supplier,product; S,*",
        inventory="site,product,policy; DC,*,on_demand",
    )
    orders = pd.DataFrame({"date": [1, 2], "customer": "C", "product": ["007", "1001"], "quantity": [5, 6]})
    orders.to_parquet(tmp_path / "orders.parquet", partition_cols=["product"])
    (tmp_path / "orders.parquet" / "_SUCCESS").touch()
    pd.DataFrame({"site": "DC", "product": [Decimal("1001.000")], "quantity": Decimal("7.50")}).to_parquet(
        tmp_path / "stock.parquet"
    )
    model = twin.load(tmp_path)
    assert sorted(model.tables["orders"]["product"]) == ["007", "1001"] and model.network.stocks.initial.max() == 7.5
    assert twin.fit(tmp_path / "orders.parquet", "quantity").overall.table["mean"][0] == 5.5
    waits = pd.DataFrame({"wait": pd.to_timedelta([36, -6, None], "h"), "n": 1})
    waits.to_parquet(file := tmp_path / "waits.parquet")
    assert analytics.as_frame(file).wait.tolist()[:2] == [1.5, -0.25]
    waits.abs().to_csv(file := tmp_path / "waits.csv", index=False)
    assert analytics.as_frame(file).wait.tolist()[:2] == [1.5, 0.25]


def test_thousands_of_empty_titles_are_passed_over(tmp_path):
    file = saved(tmp_path, "x" + "," * 16_000 + "\n" + "3" + "," * 16_000 + "\n")
    assert Records.read(file).titles == ["x"]
    assert len(set(Records.read(saved(tmp_path, "x," * 3000 + "\n" + "1," * 3000)).titles)) == 3000


@pytest.mark.parametrize(
    ("rows", "kept"),
    [
        ("who,x,note; Total Foods,5,; A,2,; B,3,; Total Foods,5,rush", [5, 2, 3, 5]),
        ("who,x; A,1; B,3; Total Foods,4", [1, 3, 4]),
        ("who,x; Total,5; A,5; Total,5; A,5", [5, 5, 5, 5]),
        ("who,x; Paste,5; Paste Total,5; Paste,5; Paste Total,5", [5, 5, 5, 5]),
        ("who,x; BP,4; Shell,6; Total,5", [4, 6, 5]),
        ("who,x; A,1; Total Foods,2; B,3; Total,6", [1, 2, 3]),
        ("who,x; TOTAL:,6; A,1; C,2; B,3", [1, 2, 3]),
        ("who,x; A,1; C,2; B,3; ,6", [1, 2, 3]),
        ("who,x; A,1; A,2; A Total,3; B,7; B Total,7; Grand Total,10", [1, 2, 7]),
        ("who,what,x; A,p,1; A,q,2; Total,,3; B,p,7; B,q,1; Total,,8; Total,,11", [1, 2, 7, 1]),
        (
            "date,who,x; 2027-01-01,A,1; 2027-01-01,B,2; 2027-01-01,Total,3; 2027-01-02,A,4; 2027-01-02,B,4; 2027-01-02,Total,8",
            [1, 2, 4, 4],
        ),
        ("date,x; 2027-01-01,1; 2027-01-02,2; Total January,99", [1, 2]),
        ("who,what,x; A,p,1; B,q,2; Average,,1.5", [1, 2]),
        ("who,x; A,4; A,5; A Total,9; Total Foods,3; Total Foods,6; Total Foods Total,9", [4, 5, 3, 6]),
        ("who,x; A,1; who,x; B,2", [1, 2]),
    ],
)
def test_a_name_is_never_a_total_and_a_total_never_a_row(tmp_path, rows, kept):
    frame = analytics.as_frame(saved(tmp_path, csv_text(rows)))
    assert frame.x.tolist() == kept
    assert bool(frame.attrs["notes"]) == (len(kept) < rows.count(";"))


def test_a_last_total_that_is_no_sum_is_a_question():
    with pytest.raises(twin.InputError, match="row 4: 'Total' comes last"):
        twin.fit({"who": ["A", "B", "Total"], "x": [1, 2, 90]}, "x")


@pytest.mark.parametrize(
    ("title", "odd", "term"),
    [
        ("x", "1E2", "C(x)"),
        ("x", "A17", "C(x)"),
        ("x", "100.0", "C(x)"),
        ("x", "other", "C(x)"),
        ("x", "0100", "C(x)"),
        ("sku", "7", "C(sku)"),
    ],
)
def test_every_code_is_its_own_label(tmp_path, title, odd, term):
    codes = [*map(str, range(100, 112)), odd] * 3
    rows = pd.DataFrame(
        {title: codes, "y": [9.5 if code == odd else 1.5 + place % 3 / 100 for place, code in enumerate(codes)]}
    )
    rows.to_csv(file := tmp_path / "a.csv", index=False)
    found = analytics.regress(file, f"y ~ {term}", "linear")
    assert (found.statistics["rows"], len(found.estimates)) == (39, 13)
    assert found.estimates.abs().max() > 7


def test_codes_are_text_and_remarks_are_told(tmp_path):
    rows = {
        "barcode": ["40063813339311234"] * 20,
        "Store No.": range(20),
        "region": "NA",
        "kg": [*range(19), "see note"],
        "p": "1e-05",
    }
    pd.DataFrame(rows).to_csv(file := tmp_path / "a.csv", index=False)
    frame = analytics.as_frame(file)
    assert [name for name in frame if frame[name].dtype == float] == ["kg", "p"]
    assert frame.attrs["notes"] == ("Text among numbers or dates is taken as blank: 1 in kg.",)
    with pytest.raises(twin.InputError, match="last digits a spreadsheet has cut off"):
        twin.fit({"sku": ["4.00638E+12"], "x": [1]}, "x", by="sku")


def test_a_file_without_a_header_loses_no_row(tmp_path):
    assert twin.fit(saved(tmp_path, "5\n7\n9\n")).overall.table["mean"][0] == 7
    file = saved(tmp_path, "Acme,2027-01-01,2027-01-05\nAcme,2027-01-02,2027-01-08\n")
    with pytest.raises(twin.InputError, match="no header"):
        twin.fit(file, "delivered", since="ordered")
    assert twin.fit(file, "C", since="B").overall.table["mean"][0] == 5
    assert analytics.as_frame(saved(tmp_path, "sku,2025,2026\nA,1,2\nB,3,4\n")).columns.tolist() == [
        "sku",
        "2025",
        "2026",
    ]


def test_any_column_can_be_named(tmp_path):
    file = saved(tmp_path, "Report\n\nLT (d),days\n4,100\n6,100\n")
    assert twin.fit(file, "days", columns={"days": "lt (D)"}).overall.table["mean"][0] == 5
    assert analytics.as_frame(file, columns={"lead": "LT (d)"}).lead.tolist() == [4, 6]
    with pytest.raises(twin.InputError, match="no column 'LT'"):
        twin.fit(file, "days", columns={"days": "LT"})


def test_what_is_left_out_has_its_share_and_most_is_too_much():
    found = twin.fit({"x": [1, 2, 3, "?", "N/A - collected", "N/A - collected", "N/A - collected", "N/A - collected"]})
    assert [each["rows"] for each in found.left_out.shares.values()] == [0.5, 0.125]
    with pytest.raises(twin.InputError, match=r"most of the rows can't be used: 3 where x is not a number.*60.0%"):
        twin.fit({"x": [1, 2, "?", "?", "?"]})


@pytest.mark.parametrize(
    ("left", "arrived"),
    [
        ("2026-05-01 20:00:00-04:00", "2026-05-02 14:00:00+02:00"),
        ("2026-05-02T05:30+0530", "2026-05-02T12:00:00.000Z"),
        ("2026-05-01 20:30 GMT-03:30", "2026-05-02 2:00 PM UTC+2"),
        ("2026-03-28 20:00+01:00", "2026-03-29 09:00+02:00"),
        (pd.Timestamp("2026-05-01 20:00", tz="America/New_York"), pd.Timestamp("2026-05-02 14:00", tz="Europe/Berlin")),
    ],
)
def test_offsets_count(tmp_path, left, arrived):
    rows = pd.DataFrame({"left": [left], "arrived": [arrived]})
    assert twin.fit(rows, "arrived", since="left").distribution == "0.5"
    rows.to_csv(file := tmp_path / "legs.csv", index=False)
    frame = analytics.as_frame(file)
    assert frame.arrived[0] - frame.left[0] == pd.Timedelta(hours=12)


def test_an_offset_against_none_is_a_question():
    with pytest.raises(twin.InputError, match="has no time zone"):
        twin.fit({"a": ["2026-05-01 20:00"], "b": ["2026-05-02 14:00Z"]}, "b", since="a")


DAYS = pd.date_range("2012-03-03", periods=28)


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        (
            [f"{day.month}/{day.day}/12" if day.day > 12 else f"200{day.month}-{day.day:02}-12" for day in DAYS],
            "disagree",
        ),
        ([f"{day:%m/%d/%Y}" if day.day > 12 else f"{day:%Y-%d-%m}" for day in DAYS], "disagree"),
        ((DAYS + pd.DateOffset(years=14)).strftime("%y/%m/%d"), "may have its year first"),
        (DAYS.strftime("%b-%d"), "a day without its year"),
    ],
)
def test_dates_that_each_look_right_and_are_wrong_are_refused(texts, message):
    with pytest.raises(twin.InputError, match=message):
        Records.read({"when": texts}).dates("when")


def test_two_spellings_that_agree_are_read():
    texts = [f"{day:%m/%d/%Y}" if place % 2 else f"{day:%Y-%m-%d}" for place, day in enumerate(DAYS)]
    assert (as_dates(Records.read({"when": texts}).dates("when")[0].values) == DAYS).all()
    with pytest.raises(twin.InputError, match="could be 01 February"):
        Records.read({"a": ["01.02.2027"], "b": ["12/25/2027"]}).dates("a", "b")


@pytest.mark.parametrize(
    ("title", "texts", "first"),
    [
        ("x", "2027-W05; 2027W05; W05 2027; Week 5 2027; KW 05/2027; 2027 wk 5; W05-27", "2027-02-01"),
        ("x", "2027-03; 03/2027; 3.2027; Mar-27; Mar'27; March 2027; 2027 Mar; 2027M03; 202703", "2027-03-01"),
        ("x", "2027 Q2; Q2 2027; Q2-27; 2027Q2; 27Q2", "2027-04-01"),
        ("Fiscal week", "2027-05; 202705", "2027-02-01"),
    ],
)
def test_spellings_of_weeks_months_and_quarters(title, texts, first):
    (reading,) = Records.read({title: texts.split("; ")}).dates(title)
    assert set(as_dates(reading.values).tolist()) == {dt.datetime.fromisoformat(first)}


@given(
    st.lists(
        st.lists(st.sampled_from([*"0159WQM -/.'²٣", "2027", "Jan", "week", "KW"]), max_size=6).map("".join), max_size=4
    )
)
@settings(max_examples=300)
def test_any_text_is_a_period_or_not(texts):
    with suppress(twin.faults.AmbiguityError):
        for text, start in zip(texts, period_starts(texts, "", True), strict=True):
            assert start is None or (re.search(r"\d", text) and (start.day == 1 or start.weekday() == 0))


def test_a_name_is_one_in_any_case_and_spacing_and_a_workbooks_remarks_are_no_table(tmp_path):
    rows = [["who", "code", "x"], ["Acme Co", "a1", 1], ["Acme Co", "A1", "\uff12"], ["ACME\xa0Co", "A1", 3]]
    file = workbook(tmp_path / "a.xlsx", Readme="Exported on Monday", past=rows, Sheet3=[])
    assert twin.fit(file, "x", by="who").groups.table[["who", "values"]].to_numpy().tolist() == [["Acme Co", 3]]
    assert analytics.as_frame(file).nunique().tolist() == [1, 2, 3]


def test_a_columns_own_cells_outrank_the_option(tmp_path):
    assert twin.fit(saved(tmp_path, "a;x\nA;25,000\nB;1.200,000\n"), "x", decimal=".").overall.table["mean"][0] == 612.5


def test_a_cancelled_order_is_not_open():
    rows = {"a": ["2027-01-01"] * 2 + ["2027-01-03"], "b": ["2027-01-03", "", "2027-01-05"], "Status": ["", "Void", ""]}
    assert twin.fit(rows, "b", since="a", today="2027-01-05").distribution == "2"
