"""Edits of a table by hand. Whatever its spelling, a cell means what was meant, or is refused."""

import datetime as dt
import random

import pandas as pd
import pytest
from support import SHOP, faults, frames, write

import twin
from twin.toolkit import Draft, DraftTable, Notation, Records

HEAD = "date;customer;product;quantity"
GERMAN = f"{HEAD}\n25.01.2027;C;P;2,5\n02.02.2027;C;P;1.200"
AMERICAN = "date,customer,product,quantity\n01/25/2027,C,P,2.5\n02/03/2027,C,P,1.200"
PLAIN = f"{HEAD}\n2027-01-25;C;P;2\n2027-02-02;C;P;3"
UNTOLD = Notation()


def opened(folder, name="orders", **files):
    write(folder, SHOP, settings="setting,value; horizon,365")
    for file, text in files.items():
        (folder / f"{file}.csv").write_text(text, encoding="utf-8")
    return DraftTable(Draft.open(folder), name)


def saved(draft, folder):
    folder.mkdir(exist_ok=True)
    for name, content in draft.files().items():
        (folder / name).write_bytes(content)
    return folder


def orders(draft):
    """The dates and quantities, as the model reads them."""
    table = draft.model.tables["orders"]
    return [
        (dt.date.fromisoformat(day[:10]), float(units)) for day, units in zip(table.date, table.quantity, strict=True)
    ]


@pytest.mark.parametrize(
    ("file", "typed", "written", "value"),
    [
        # No other cell shows the mark any more, so a fourth decimal does.
        (GERMAN, "2,125", "2,1250", 2.125),
        (GERMAN, "2.5", "2,5", 2.5),
        (GERMAN, "0.125", "0,125", 0.125),
        (GERMAN, "1,234.5", "1234,5", 1234.5),
        (GERMAN, "1.000.000", "1000000", 1e6),
        (AMERICAN, "2.125", "2.125", 2.125),
        (AMERICAN, "2,5", "2.5", 2.5),
        (PLAIN, "2,5", "2,5", 2.5),
    ],
)
def test_a_typed_number_is_written_as_the_table_writes_its_own(tmp_path, file, typed, written, value):
    table = opened(tmp_path, orders=file)
    draft = table.with_typed(0, "quantity", typed)
    assert draft.table("orders").quantity[0] == written
    assert [units for _, units in orders(draft)] == [value, {GERMAN: 1200, AMERICAN: 1.2, PLAIN: 3}[file]]


@pytest.mark.parametrize(
    ("file", "title", "typed", "message"),
    [
        (
            GERMAN,
            "quantity",
            "2.125",
            "'2.125' could be 2.125 or 2125. This table has decimal commas: write 2,125 or 2125.",
        ),
        (AMERICAN, "quantity", "2,125", "'2,125' could be 2.125 or 2125. Write 2125 or 2.1250."),
        (PLAIN, "quantity", "2.125", "'2.125' could be 2.125 or 2125. Write 2.1250 or 2125."),
        (GERMAN, "date", "02/03/2027", "'02/03/2027' could be 02 March 2027 or 03 February 2027."),
        (AMERICAN, "date", "02.03.2027", "could be 02 March 2027 or 03 February 2027."),
        (PLAIN, "date", "02-03-2027", "could be 02 March 2027 or 03 February 2027."),
    ],
)
def test_a_typed_cell_with_two_readings_is_refused(tmp_path, file, title, typed, message):
    with pytest.raises(twin.ModelError, match=f"^orders, row 2, column {title}: ") as refusal:
        opened(tmp_path, orders=file).with_typed(0, title, typed)
    assert message in str(refusal.value)


@pytest.mark.parametrize(
    ("file", "typed", "day"),
    [
        (GERMAN, "4.3.2027", (3, 4)),
        (GERMAN, "03/14/2027", (3, 14)),
        (AMERICAN, "4/3/2027", (4, 3)),
        (PLAIN, "14.3.27", (3, 14)),
    ],
)
def test_a_typed_date_leaves_the_others_as_they_were(tmp_path, file, typed, day):
    days = [each for each, _ in orders(opened(tmp_path, orders=file).with_typed(0, "date", typed))]
    assert days == [dt.date(2027, *day), dt.date(2027, 2, 3 if file == AMERICAN else 2)]


def test_deleting_the_row_that_shows_the_spelling_changes_no_other(tmp_path):
    draft = opened(tmp_path, orders=f"{HEAD}\n25.01.2027;C;P;2,5\n02.03.2027;C;P;1.200").without_rows([0])
    assert orders(draft) == [(dt.date(2027, 3, 2), 1200)]


def test_a_new_table_asks_a_user_whose_files_have_commas(tmp_path):
    stock = DraftTable(opened(tmp_path, orders=GERMAN).draft, "stock")
    with pytest.raises(twin.ModelError, match=r"could be 1\.2 or 1200"):
        DraftTable(stock.with_new_row(), "stock").with_typed(0, "quantity", "1.200")


@pytest.mark.parametrize(
    ("typed", "mean"),
    [
        ("gamma(2.5, 0.5)", 2.5),
        ("gamma(2,125; 0,5)", 2.125),
        ("gamma(2.125, 0.5)", 2.125),
        ("1.5 * gamma(2, 1)", 3),
        ("poisson(2.5)", 2.5),
        ("36,0 h", 1.5),
    ],
)
def test_a_typed_distribution_keeps_its_mean_among_decimal_commas(tmp_path, typed, mean):
    table = opened(tmp_path / "a", "supply", supply="supplier;product;lead_time;unit_cost;capacity\nS;P;1;0,5;1.200")
    model = twin.load(saved(table.with_typed(0, "lead_time", typed), tmp_path / "b"))
    for each in (model, model.edited({"table": "supply", "set": {"min_order": 1}})):
        assert each.network.supplies.lead_time[0].mean == pytest.approx(mean)
        assert each.network.supplies.capacity[0] == 1200


def test_names_and_codes_stay_as_typed(tmp_path):
    table = opened(tmp_path, "sales", sales="sku;units\n1.001;2,5\n1.002;3")
    assert not table.doubts
    assert table.with_typed(0, "sku", "1.003").table("sales").sku.tolist() == ["1.003", "1.002"]
    settings = DraftTable(table.draft, "settings")
    named = settings.with_pasted(pd.DataFrame({"setting": ["name"], "value": ["1,200"]}, [1]), UNTOLD)
    assert named.model.name == "1,200"


def test_a_paste_is_read_by_its_own_cells_or_as_told(tmp_path):
    table = opened(tmp_path, orders=GERMAN)
    shown = table.with_pasted(
        pd.DataFrame({"date": ["02/03/2027", "02/13/2027"], "quantity": ["2.125", "0.5"]}), UNTOLD
    )
    assert orders(shown) == [(dt.date(2027, 2, 3), 2.125), (dt.date(2027, 2, 13), 0.5)]
    block = pd.DataFrame({"quantity": ["2,125"]})
    with pytest.raises(twin.ModelError, match=r"row 2, column quantity: '2,125' could be .* Say which"):
        table.with_pasted(block, UNTOLD)
    assert [orders(table.with_pasted(block, Notation(mark)))[0][1] for mark in ".,"] == [2125, 2.125]


def test_no_edit_settles_a_doubt_by_the_way_but_the_user_can(tmp_path):
    table = opened(tmp_path, orders=f"{HEAD}\n02/03/2027;C;P;1.200\n04/05/2027;C;P;7")
    assert table.doubts == [("date", "02/03/2027", True), ("quantity", "1.200", False)]
    with pytest.raises(twin.ModelError, match="this edit would pick one"):
        table.with_typed(1, "quantity", "7.5")
    assert orders(table.settled("date", Notation(",", True))) == [(dt.date(2027, 3, 2), 1200), (dt.date(2027, 5, 4), 7)]
    assert orders(table.settled("date", Notation(".", False))) == [(dt.date(2027, 2, 3), 1.2), (dt.date(2027, 4, 5), 7)]


def spelt(row, mark, form, dice):
    day, units = row
    number = (f"{units:,}" if dice.random() < 0.5 else f"{units}").removesuffix(".0")
    return day.strftime(form), number.translate(str.maketrans(".,", ",.")) if mark == "," else number


@pytest.mark.parametrize("name", ["orders", "sales"])
@pytest.mark.parametrize("seed", range(6))
def test_after_any_edits_the_saved_cells_mean_what_was_meant(tmp_path, name, seed):
    dice = random.Random(seed)
    forms = {"%d.%m.%Y": True, "%d/%m/%Y": True, "%m/%d/%Y": False, "%Y-%m-%d": None}

    def any_row():
        return dt.date(2027, dice.randint(2, 4), dice.choice([2, 3, 4, 25])), dice.choice(
            [2.125, 1200.0, 2.5, 7.0, 1234.567]
        )

    mark, form = dice.choice(".,"), dice.choice(list(forms))
    meant = [(dt.date(2027, 1, 25), 2.5), any_row(), any_row()]
    lines = [";C;P;".join(spelt(row, mark, form, dice)) for row in meant]
    table = opened(tmp_path / "before", name, **{name: "\n".join([HEAD, *lines])})
    for _ in range(10):
        row, new = dice.randrange(len(meant)), any_row()
        kind = dice.choice(["type", "paste", "delete"] if len(meant) > 1 else ["paste"])
        if kind == "delete":
            draft = table.without_rows([row])
            del meant[row]
        elif kind == "paste":
            other_mark, other_form = dice.choice(".,"), dice.choice(list(forms))
            day, units = spelt(new, other_mark, other_form, dice)
            block = pd.DataFrame({"date": day, "customer": "C", "product": "P", "quantity": units}, [len(meant)])
            draft = table.with_pasted(block, Notation(other_mark, forms[other_form]))
            meant.append(new)
        else:
            # With four decimals, a number has one reading in any spelling.
            draft = table.with_typed(row, "quantity", f"{new[1]:.4f}".replace(".", dice.choice(".,")))
            draft = DraftTable(draft, name).with_typed(row, "date", new[0].isoformat())
            meant[row] = new
        table = DraftTable(draft, name)
        records = Records.read(saved(draft, tmp_path / "after") / f"{name}.csv")
        assert records.numbers("quantity").values.tolist() == [units for _, units in meant]
        assert records.dates("date")[0].values.tolist() == [(day - dt.date(1970, 1, 1)).days for day, _ in meant]
        assert name == "sales" or orders(draft) == meant


def test_a_fault_in_a_history_names_its_row_as_a_spreadsheet_would(tmp_path):
    supply = "supplier,product,lead_time\nS,P,empirical(receipts.days)"
    table = opened(tmp_path, "receipts", supply=supply, receipts="note;days\na;2\nb;1.200\nc;3")
    assert [(fault.file, fault.row, fault.column) for fault in table.draft.faults] == [("receipts", 3, "days")]


QTY = {
    "products": "product; P; Q",
    "supply": "supplier,product; S,*",
    "inventory": "site,product,policy; DC,*,on_demand",
}


def test_a_heading_stays_a_fault_while_its_values_would_be_ignored():
    def found(demand):
        return faults(SHOP | QTY, demand=demand)

    assert found("customer,product,Qty,quantity; C,P,5,7; C,Q,6,") == [
        "demand, column Qty: this column is unknown. If it is quantity, move its cells to that column; if not, rename it."
    ]
    assert found("customer,product,Qty,quantity; C,P,5,7; C,Q,6,8") == []
    assert found("customer,product,Quantity note,quantity; C,P,firm,7; C,Q,ask Ann,") == []


def test_an_attribute_stays_doubted_likewise():
    sites = "site,kind,lat,latitude; S,supplier,50,51; DC,warehouse,52,; C,customer,53,"
    model = twin.load(frames(SHOP, sites=sites))
    assert "column lat: this column is only an attribute. Did you mean 'latitude'?" in str(model.warnings[-1])


def test_a_renamed_column_fills_the_blanks_of_the_declared_one(tmp_path):
    write(tmp_path, SHOP | QTY, demand="customer,product,Qty; C,P,5; C,Q,6")
    typed = DraftTable(DraftTable(Draft.open(tmp_path), "demand").with_typed(0, "quantity", "7"), "demand")
    assert typed.draft.faults and typed.guesses == {"qty": ["quantity"]}
    assert typed.clashes("qty", "Quantity").tolist() == [0]
    renamed = typed.with_column_renamed("qty", "Quantity")
    assert renamed.model.tables["demand"].to_numpy().tolist() == [["C", "P", "7"], ["C", "Q", "6"]]
