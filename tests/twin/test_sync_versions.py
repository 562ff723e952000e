"""Versions form one history, whichever of them is synced and wherever they lie."""

import shutil

import pandas as pd
import pytest
from support import SHOP, frames, write

import twin
from twin import toolkit

MODEL = SHOP | {
    "settings": "setting,value; start,2027-01-04; horizon,30",
    "supply": "supplier,product,lead_time; S,P,empirical(receipts.x)",
    "inventory": "site,product,policy,order_up_to; DC,P,base_stock,50",
    "orders": "date,customer,product,quantity; 20,C,P,6",
    "receipts": "x; 1; 2",
}
STOCK = {"stock": "site,product,quantity; DC,P,30"}


@pytest.fixture
def chain(tmp_path):
    return write(tmp_path / "chain", MODEL)


def sync(model, day, **tables):
    return twin.sync(model, frames(STOCK | tables), f"2027-01-{day}")


def receipts(synced):
    return twin.load(synced.folder).tables["receipts"].x.astype(int).tolist()


def sync_within(root, model, day, **tables):
    folders = toolkit.version_folders(model, lambda path: path.is_relative_to(root))
    return toolkit.prepare_sync(model, frames(STOCK | tables), folders, f"2027-01-{day}").save()


def test_a_synced_version_is_joined_by_the_next_and_counts_each_row_once(chain):
    synced = sync(chain, 11, receipts="x; 3")
    for day, value in ((12, 4), (13, 5)):
        synced = sync(synced.folder, day, receipts=f"x; {value}")
    assert synced.folder == chain.with_name("chain-versions") / "2027-01-13"
    assert sorted(each.name for each in chain.parent.iterdir()) == ["chain", "chain-versions"]
    assert receipts(synced) == [1, 2, 3, 4, 5]
    assert not synced.warnings
    assert not sync(synced.folder, 13, receipts="x; 5").is_new
    assert not sync(chain, 13, receipts="x; 5").is_new


def test_a_second_snapshot_of_a_day_replaces_the_firsts_rows_and_orders_in_a_version_too(chain):
    header = "date,customer,product,quantity"
    wrong = sync(chain, 11, receipts="x; 300", orders=f"{header}; 2027-01-15,C,P,900")
    right = sync(wrong.folder, 11, receipts="x; 3", orders=f"{header}; 2027-01-10,C,P,9")
    assert right.folder.name == "2027-01-11.2"
    assert receipts(right) == [1, 2, 3]
    assert right.model.network.orders.quantity.tolist() == [9, 6]


def test_a_chain_of_versions_equals_syncs_of_the_model_where_a_series_falls_silent(tmp_path):
    days = pd.date_range("2026-09-01", "2027-01-03")
    sales = pd.concat(
        pd.DataFrame({"date": days[::gap], "product": name, "quantity": 4}) for name, gap in (("A", 1), ("B", 2))
    )
    stock = frames({"stock": "site,product,quantity; Warehouse,A,3"})
    last = {}
    for way in ("model", "versions"):
        model = twin.write_starter(twin.read_demand(sales), tmp_path / way)
        for first in ("2027-01-04", "2027-01-09", "2027-01-14"):
            sold = pd.DataFrame({"date": pd.date_range(first, periods=5), "product": "A", "quantity": 5})
            last[way] = twin.sync(model, stock | {"sales": sold}, sold.date.max() + pd.Timedelta(days=1))
            model = last[way].folder if way == "versions" else model
    assert (last["versions"].model.tables["sales"].quantity == "").sum() == 15
    assert last["versions"].model.table_digests == last["model"].model.table_digests


def test_edits_to_a_version_go_on_from_it_and_are_never_left_behind_in_silence(chain):
    first = sync(chain, 11, receipts="x; 3").folder
    write(first, {"inventory": MODEL["inventory"].replace("50", "70"), "receipts": "x; 1; 2; 9"})
    second = sync(first, 12, receipts="x; 4")
    third = sync(second.folder, 13, receipts="x; 5")
    assert third.model.tables["inventory"].order_up_to.tolist() == ["70"]
    assert receipts(third) == [1, 2, 9, 4, 5]
    assert not third.warnings
    (warning,) = sync(chain, 14).warnings
    assert "2027-01-13" in str(warning)
    assert "edits to inventory.csv, receipts.csv aren't in the new version" in str(warning)


@pytest.mark.parametrize("lost", ["2027-01-11", "2027-01-12/.origins.json"])
def test_a_version_keeps_its_rows_without_those_before_or_as_0_1_0_saved_it(chain, lost):
    sync(chain, 11, receipts="x; 3")
    version = sync(chain, 12, receipts="x; 4").folder
    path = version.parent / lost
    shutil.rmtree(path) if path.is_dir() else path.unlink()
    again = sync(version, 12, receipts="x; 5")
    assert receipts(sync(again.folder, 13, receipts="x; 6")) == [1, 2, 3, 4, 5, 6]


def test_a_version_is_not_synced_to_an_earlier_day(chain):
    with pytest.raises(twin.InputError, match="before the version 2027-01-12"):
        sync(sync(chain, 12).folder, 11)


def test_versions_that_had_to_go_inside_the_model_are_continued_there(chain):
    first = sync_within(chain, chain, 11, receipts="x; 3")
    second = sync(chain, 12, receipts="x; 4")
    third = sync_within(chain, first.folder, 13, receipts="x; 5")
    assert {each.folder.parent for each in (first, second, third)} == {chain / "synced-versions"}
    assert receipts(third) == [1, 2, 3, 4, 5]
    assert list(chain.parent.iterdir()) == [chain]
    assert not twin.load(chain).warnings


def test_versions_in_both_places_all_count_and_are_told_of(chain):
    sync(chain, 11, receipts="x; 3")
    sync_within(chain, chain, 12, receipts="x; 4")
    synced = sync(chain, 13, receipts="x; 5")
    assert synced.folder.parent.name == "chain-versions"
    assert receipts(synced) == [1, 2, 3, 4, 5]
    assert "as well as in chain-versions" in str(synced.warnings[0])


def test_nothing_is_written_until_it_is_saved_nor_after_another_sync(chain):
    pending = toolkit.prepare_sync(chain, frames(STOCK), toolkit.version_folders(chain), "2027-01-12")
    assert list(chain.parent.iterdir()) == [chain]
    sync(chain, 11, receipts="x; 3")
    with pytest.raises(twin.InputError, match="Sync again"):
        pending.save()


def test_a_snapshots_files_may_have_any_names(chain, tmp_path):
    (tmp_path / "MB52.txt").write_text("Plant\tMaterial\tFree\nDC\tP\t12\n")
    pd.DataFrame({"x": [7]}).to_excel(tmp_path / "book.xlsx", sheet_name="Last week", index=False)
    snapshot = {"stock": tmp_path / "MB52.txt", "receipts": toolkit.TableFile(tmp_path / "book.xlsx", "Last week")}
    synced = twin.sync(chain, snapshot, "2027-01-11", columns={"stock.quantity": "Free"})
    assert synced.model.network.stocks.initial.tolist() == [12]
    assert receipts(synced) == [1, 2, 7]
