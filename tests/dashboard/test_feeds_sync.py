"""A snapshot is uploaded or picked, previewed, applied and undone on the Sync page."""

import io

import pandas as pd
import pytest
from downloading import faults_of
from support import SHOP, csv_text, write
from typer.testing import CliRunner
from visitor import Visitor

import twin
from dashboard.views import sync as views
from twin_cli import app

MODEL = SHOP | {
    "settings": "setting,value; start,2027-01-04; horizon,30",
    "supply": "supplier,product,lead_time; S,P,empirical(receipts.x)",
    "inventory": "site,product,policy,order_up_to; DC,P,base_stock,50",
    "demand": "customer,product; C,P",
    "receipts": "x; 1; 2",
}
STOCK = "site,product,quantity; DC,P,7"


@pytest.fixture
def chain(tmp_path):
    return write(tmp_path / "chain", MODEL)


def ask(visitor, day, fails=False, **exports):
    files = {f"{name}.csv": csv_text(text) for name, text in exports.items()}
    visitor.open("/sync").press("Upload several exports", files)
    return visitor.fill("Taken on", f"2027-01-{day}").press("Sync", fails=fails)


def apply(visitor):
    return visitor.press("Apply the sync").press("Apply")


def stock(visitor):
    return visitor.workspace.model().network.stocks.initial.tolist()


def receipts(visitor):
    return visitor.workspace.editor.draft.table("receipts").x.astype(int).tolist()


@pytest.mark.parametrize("versions", ["chain/synced-versions", "chain-versions"])
def test_each_sync_opens_its_version_and_none_is_nested(chain, tmp_path, versions):
    is_on_model = versions.startswith("chain/")
    visitor = Visitor(chain if is_on_model else tmp_path, "/start")
    if not is_on_model:
        visitor.press("Open")
    ask(visitor, 11, stock=STOCK, receipts="x; 3")
    visitor.press("Apply the sync")
    assert "takes the place of chain" in visitor.preview
    assert not (tmp_path / versions).exists()
    visitor.press("Apply")
    assert visitor.workspace.editor.source == tmp_path / versions / "2027-01-11"
    assert stock(visitor) == [7]
    assert "Saved as " in visitor.text

    apply(ask(visitor, 12, stock="site,product,quantity; DC,P,9", receipts="x; 4"))
    assert sorted(each.parent for each in tmp_path.rglob("sites.csv")) == sorted(
        [chain, tmp_path / versions / "2027-01-11", tmp_path / versions / "2027-01-12"]
    )
    assert (stock(visitor), receipts(visitor)) == ([9], [1, 2, 3, 4])
    assert not visitor.workspace.editor.is_unsaved
    assert "The latest is 2027-01-12, which is open." in visitor.text


def test_an_undone_sync_leaves_no_rows_for_the_next_and_loses_no_file(chain):
    visitor = apply(ask(Visitor(chain), 11, stock=STOCK, receipts="x; 300"))
    visitor.press("Undo")
    assert visitor.workspace.editor.source == chain
    assert not (chain / "synced-versions/2027-01-11").exists()
    visitor.press("Redo")
    assert (stock(visitor), receipts(visitor)) == ([7], [1, 2, 300])
    assert not visitor.workspace.editor.is_unsaved
    visitor.press("Undo")
    apply(ask(visitor, 12, stock=STOCK, receipts="x; 3"))
    assert receipts(visitor) == [1, 2, 3]
    assert len(list(chain.glob("synced-versions/previous-versions/*/2027-01-11/stock.csv"))) == 1


def test_edits_are_saved_first_and_a_later_edit_voids_the_sync(chain):
    visitor = ask(Visitor(chain), 11, stock=STOCK)
    editor = visitor.workspace.editor
    rows = pd.DataFrame({"x": [5, 6]})
    editor.apply("Edit", editor.opened.edited(lambda draft: draft.with_plain_table("receipts", rows)))
    assert "has changed since" in visitor.press("Apply the sync", fails=True).notice
    apply(visitor.press("Save the model, and sync"))
    assert receipts(visitor) == [5, 6]


def test_a_sync_is_not_applied_under_a_form_that_says_otherwise(chain):
    visitor = ask(Visitor(chain), 11, stock=STOCK)
    visitor.press("Upload", {"stock.csv": csv_text("site,product,quantity; DC,P,8")})
    assert "has changed since" in visitor.press("Apply the sync", fails=True).notice
    visitor.press("Sync").fill("Taken on", "2027-01-12")
    assert "has changed since" in visitor.press("Apply the sync", fails=True).notice
    assert stock(apply(visitor.press("Sync"))) == [8]
    assert visitor.workspace.editor.source.name == "2027-01-12"


def test_every_question_is_answered_in_a_field(chain):
    visitor = Visitor(chain)
    held = "Where,Item,Qty,Status; DC,P,1.200,Available; DC,P,50,Q3; DC,OLD,4,Available".replace(",", "\t")
    ask(
        visitor,
        11,
        fails=True,
        stock=held,
        orders="customer,product,quantity,date,Checked; C,P,5,02/01/2027,2027-03-01",
    )
    steps = [
        ("“Stock site column”", "Stock site column", "Where"),
        ("“Read as: Q3=Blocked”", "Read as", "Q3=Blocked; old=P"),
        ("“Pass over”", "sync-orders.skip", ["Checked"]),
        ("“Decimal mark: Comma”", "sync-stock.decimal", "comma"),
        ("“Dates: Day first”", "sync-orders.day_first", "day"),
    ]
    while steps:
        asked = [step for step in steps if step[0] in visitor.notice]
        assert asked and "--" not in visitor.notice, visitor.notice
        for step in asked:
            visitor.fill(*step[1:])
            steps.remove(step)
        visitor.press("Sync", fails=bool(steps))
    changes = visitor.download("Changes")
    assert changes.set_index(["what", "name"]).after["total"].to_dict() == {"stock": 1204, "backlog": 5}
    for told in ("Sync of chain", "uploads/stock.csv (", "decimal comma", "Q3=Blocked", "2027-01-11"):
        assert told in changes.attrs["asked"]


def test_a_column_that_only_looks_like_one_of_ours_can_be_passed_over(chain):
    visitor = ask(Visitor(chain), 11, fails=True, stock="site,product,quantity,Expired; DC,P,7,no")
    assert "if not, pass it over with the field “Pass over”" in visitor.notice
    assert stock(apply(visitor.fill("sync-stock.skip", ["Expired"]).press("Sync"))) == [7]


def test_a_snapshot_may_say_that_nothing_is_open(chain):
    write(chain, {"pipeline": "destination,product,quantity,arrives; DC,P,5,20"})
    visitor = ask(Visitor(chain), 11, fails=True, stock=STOCK)
    assert "“None open: pipeline”" in visitor.notice
    apply(visitor.fill("None open", ["pipeline"]).press("Sync"))
    assert not visitor.workspace.model().network.pipeline.quantity.sum()


def test_sheets_and_files_go_to_the_tables_that_they_are_named_after(chain):
    book = io.BytesIO()
    with pd.ExcelWriter(book) as writer:
        for title in ("Purchase orders", "Stock on hand", "Open orders"):
            pd.DataFrame({"site": ["DC"], "product": "P", "quantity": 1}).to_excel(writer, sheet_name=title)
    files = {"erp.xlsx": book.getvalue(), "Receipts 2027-01.csv": "x\n3\n"}
    visitor = Visitor(chain, "/sync").press("Upload several exports", files)
    assert visitor.notice == "Found stock, orders, receipts. Choose below what is in Purchase orders."
    assert [visitor.value(f"sync-{name}.sheet") for name in ("stock", "orders")] == ["Stock on hand", "Open orders"]


def test_the_page_and_the_terminal_agree_on_a_folder_of_exports(chain, tmp_path):
    today = write(chain / "today", {"stock": "site,product,quantity,Status; DC,P,7,OK; DC,P,2,Q3"})
    visitor = Visitor(chain, "/sync").press("Use it").fill("Taken on", "2027-02-01").fill("Read as", "Q3=Blocked")
    apply(visitor.press("Sync"))
    out = tmp_path / "terminal"
    command = ["sync", chain, today, "--date", "2027-02-01", "--out", out, "--read-as", "Q3=Blocked"]
    printed = CliRunner().invoke(app, [*map(str, command), "--none-open", "orders"])
    assert "Saved as synced-versions/2027-02-01." in visitor.text
    for text in (visitor.text, " ".join(printed.stdout.split())):
        assert "The start moves from 2027-01-04 to 2027-02-01." in text
        assert "Stock P at DC 50 7" in text
    assert twin.load(out / "2027-02-01").network.stocks.initial.tolist() == stock(visitor) == [7]


def test_the_download_starts_with_the_changes_that_are_listed(tmp_path):
    chain = twin.copy_example(tmp_path / "chain", products=4)
    (view,) = views.findings(twin.sync(chain, chain / "flow/snapshot", "2027-02-01")).views
    assert view.listing.is_cut_short
    assert {row[0] for row in view.listing.rows} == {"Total", "Stock", "Demand"}
    assert faults_of(view) == []


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"skip": ["stock.Typo"]}, "no spare column 'stock.Typo'"),
        ({"none_open": ["stock"]}, "give orders or pipeline"),
        ({"none_open": ["orders"]}, "orders has rows"),
    ],
)
def test_an_answer_that_does_not_fit_is_refused(chain, options, message):
    snapshot = {
        "stock": {"site": ["DC"], "product": ["P"], "quantity": [7]},
        "orders": {"date": ["2027-01-12"], "customer": ["C"], "product": ["P"], "quantity": [7]},
    }
    with pytest.raises(twin.InputError, match=message):
        twin.sync(chain, snapshot, "2027-01-11", **options)
