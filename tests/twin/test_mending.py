"""A model whose layout is faulty opens as a draft, and is mended without losing a cell."""

import pytest
from support import SHOP, workbook, write

import twin
from twin import toolkit

WITHOUT_SITES = {name: table for name, table in SHOP.items() if name != "sites"}
EXPORT = "Sales report\nBeleg;Datum;Menge\n1;01.02.2024;3,5\n2;02.02.2024;4\n"


def mended(draft, label):
    return {repair.label: repair.edit for repair in toolkit.repairs(draft)}[label](draft)


def test_a_sheet_named_almost_like_a_table_can_be_made_that_table(tmp_path):
    book = workbook(tmp_path / "a.xlsx", **WITHOUT_SITES, Site=SHOP["sites"].replace("site,kind", "Site,Kind"))
    draft = toolkit.Draft.open(book)
    assert [str(fault) for fault in draft.faults] == ["site: this is not a table. Did you mean 'sites'?"]
    assert mended(draft, "Use site as sites").model.digest == twin.load(write(tmp_path / "b", SHOP)).digest


def test_it_can_only_be_set_aside_where_the_table_is_there_too(tmp_path):
    draft = toolkit.Draft.open(write(tmp_path, SHOP | {"site": "name; Depot"}))
    assert [repair.label for repair in toolkit.repairs(draft)] == ["Set site aside"]
    mended(draft, "Set site aside").save(tmp_path)
    assert twin.load(tmp_path) and (tmp_path / "site_set_aside.csv").read_text("utf-8-sig").split() == ["name", "Depot"]


@pytest.mark.parametrize("name", twin.TABLES)
def test_what_is_set_aside_is_taken_for_no_table(name):
    assert twin.tables.table_meant(name + twin.tables.SET_ASIDE) is None


def test_remarks_beside_a_table_are_faults_at_their_rows_until_they_are_moved(tmp_path):
    products = [["product", "price"], ["P", 2.5, None, "ask Ann"], [None, None, None, "from March"]]
    draft = toolkit.Draft.open(workbook(tmp_path / "a.xlsx", **SHOP | {"products": products}))
    assert [(fault.file, fault.row) for fault in draft.faults] == [("products", 2), ("products", 3)]
    toolkit.write_folder(tmp_path / "saved", draft.files())
    with pytest.raises(twin.ModelError, match="row 2: a cell stands under no column heading"):
        twin.load(tmp_path / "saved")

    draft = mended(draft, "Move the remarks in products to notes")
    assert draft.model.tables["products"].to_numpy().tolist() == [["P", "2.5"]]
    assert draft.table("notes").to_numpy().tolist() == [["products", "2", "ask Ann"], ["products", "3", "from March"]]


def test_the_decimals_that_a_comma_has_split_off_are_no_remark(tmp_path):
    draft = toolkit.Draft.open(write(tmp_path, SHOP, products="product,price; P,2,5"))
    assert "hold commas" in str(draft.faults[0]) and not toolkit.repairs(draft)


def test_a_remark_beside_a_history_and_a_repeated_column_are_kept_as_faults(tmp_path):
    tables = {
        "products": "product,price,price; P,1,2",
        "supply": "supplier,product,lead_time; S,P,empirical(receipts.days)",
        "receipts": "po,days; a,1; b,2; c,3,late",
    }
    draft = toolkit.Draft.open(write(tmp_path, SHOP | tables))
    assert [(fault.file, fault.row, fault.column) for fault in draft.faults] == [
        ("products", None, "price"),
        ("receipts", 4, None),
    ]
    assert draft.files()["products.csv"].decode("utf-8-sig").split() == ["product,price,price", "P,1,2"]


def test_an_export_with_a_tables_name_is_told_as_such_and_can_be_set_aside(tmp_path):
    (write(tmp_path, SHOP) / "orders.csv").write_text(EXPORT)
    with pytest.raises(twin.ModelError, match="another name if it isn't the model's orders") as refusal:
        twin.load(tmp_path)
    draft = toolkit.Draft.open(tmp_path)
    assert len(draft.faults) == 1 and "commas" not in f"{refusal.value} {draft.faults[0]}"
    mended(draft, "Set orders aside").save(tmp_path)
    assert "orders" not in twin.load(tmp_path).tables
    assert toolkit.Draft.open(tmp_path).table("orders_set_aside").menge.tolist() == ["3,5", "4"]
    assert next(tmp_path.glob("previous-versions/*/orders.csv")).read_text() == EXPORT
