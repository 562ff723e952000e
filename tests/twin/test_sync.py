"""A sync makes a new version that starts from the snapshot, and harms nothing."""

import pandas as pd
import pytest
from support import SHOP, frames, write

import twin

MODEL = SHOP | {
    "settings": "setting,value; start,2027-01-04; horizon,30; warmup,5",
    "products": "product; P; Q",
    "supply": "supplier,product,lead_time; S,*,empirical(receipts.got - receipts.ordered)",
    "inventory": "site,product,policy,order_up_to,initial; DC,*,base_stock,50,7",
    "demand": "customer,product; C,*",
    "orders": "date,customer,product,quantity; 2,C,P,5; 20,C,P,6",
    "pipeline": "destination,product,quantity,arrives; DC,P,9,3",
    "disruptions": "disruption,target,start,duration; strike,S,12,2",
    "receipts": "supplier,ordered,got; S,2026-12-01,2026-12-03; S,2027-01-01,",
}
SNAPSHOT = {
    "stock": "site,product,quantity; DC,P,30; DC,P,2",
    "orders": "date,customer,product,quantity; 2027-01-13,C,Q,4",
    "pipeline": "destination,product,quantity,arrives; DC,P,10,2",
    "work_in_progress": "site,product,quantity,ends; DC,Q,3,2027-01-15",
    "receipts": "Supplier,Ordered,Got; S,1 Dec 2026,3 Dec 2026; S,1 Jan 2027,11 Jan 2027",
}


def contents(folder):
    return {file: file.read_bytes() for file in folder.rglob("*.csv")}


@pytest.fixture
def chain(tmp_path):
    return write(tmp_path / "chain", MODEL)


def test_the_new_version_starts_from_the_snapshot(chain):
    before, synced = contents(chain), twin.sync(chain, frames(SNAPSHOT), "2027-01-14")
    model = twin.load(synced.folder)
    network = model.network
    assert (
        contents(chain) == before
        and synced.folder == chain.with_name("chain-versions") / "2027-01-14"
        and not model.warnings
    )
    assert (network.settings.start.day, network.settings.warmup, network.stocks.initial.tolist()) == (14, 0, [32, 0])
    assert list(network.orders.each("date", "quantity")) == [(2, -1, 4), (3, 10, 6)]
    assert [row[1:] for row in network.pipeline.each("arrives", "quantity")] == [(2, 10), (1, 3)]
    assert model.disruptions[0].start.mean == 2 and network.supplies.lead_time[0].mean == (2 + 10) / 2
    changes = synced.changes.set_index(["what", "name"])
    assert changes.loc["stock", "P at DC"].tolist() == [7, 32] and changes.loc["mean"].to_numpy().tolist() == [[2, 6]]


def test_repeating_it_changes_nothing_and_no_version_is_written_over(chain):
    first = twin.sync(chain, frames(SNAPSHOT), "2027-01-14")
    later = twin.sync(chain, frames(SNAPSHOT, receipts="supplier,ordered,got; S,2027-01-10,2027-01-13"), "2027-01-20")
    saved = contents(chain.parent)
    again = twin.sync(chain, frames(SNAPSHOT), "2027-01-14")
    assert (again.is_new, again.folder, again.changes.empty) == (False, first.folder, True) and contents(
        chain.parent
    ) == saved
    assert later.model.network.supplies.lead_time[0].mean == (2 + 10 + 3) / 3
    recount = twin.sync(chain, frames(SNAPSHOT, stock="site,product,quantity; DC,Q,1"), "2027-01-14")
    assert recount.folder.name == "2027-01-14.2" and saved.items() <= contents(chain.parent).items()


@pytest.mark.parametrize(
    ("old", "new", "total"),
    [
        ("x; 1; 2", "x; 2; 2", 7),
        ("x; 1; 2", "x; 1; 2; 4", 7),
        ("id,x; a,1; b,2", "id,x; b,5; c,1", 7),
        ("id,x; a,1; a,1", "id,x; b,2; b,2; c,1", 7),
        ("date,po,x; 2027-01-01,a,3", "date,po,x; 2027-01-01,b,3; 2027-01-01,c,1", 7),
        ("date,x; 2027-01-01,1; 2027-01-02,2", "date,x; 2 Jan 2027,2.0; 2 Jan 2027,2; 3 Jan 2027,2", 7),
    ],
)
def test_overlapping_exports_count_once(tmp_path, old, new, total):
    chain = write(
        tmp_path / "chain", MODEL, supply="supplier,product,lead_time; S,*,empirical(receipts.x)", receipts=old
    )
    for date in ("2027-01-14", "2027-01-14", "2027-01-15"):
        assert (
            twin.sync(chain, frames(SNAPSHOT, receipts=new), date).model.tables["receipts"].x.astype(float).sum()
            == total
        )


@pytest.mark.parametrize(
    ("dates", "mean"),
    [(pd.date_range("2026-01-01", periods=30), 12), (pd.date_range("2025-01-31", periods=12, freq="ME"), 12)],
)
def test_an_export_of_demand_replaces_the_periods_that_it_covers(tmp_path, dates, mean):
    lines = pd.DataFrame({"Order Date": dates.repeat(3), "SKU": "A", "Qty": 4})
    chain, stock = (
        twin.write_starter(twin.read_demand(lines[:-6]), tmp_path / "chain"),
        frames({"stock": "site,product,quantity; Warehouse,A,3"}),
    )
    for date, rows in (("2026-02-03", lines[-3:]), ("2026-02-01", lines[9:-3]), ("2026-02-04", lines[:0])):
        inputs = twin.sync(chain, stock | {"sales": rows}, date).model.inputs()
    assert (inputs["values"][0], inputs["mean"][0]) == (len(dates), mean)


def test_a_correction_takes_effect_in_the_model_or_in_the_days_snapshot(tmp_path):
    chain = write(
        tmp_path / "chain", MODEL, supply="supplier,product,lead_time; S,*,empirical(receipts.x)", receipts="x; 100; 2"
    )
    twin.sync(chain, frames(SNAPSHOT, receipts="x; 300"), "2027-01-14")
    write(chain, {"receipts": "x; 1; 2"})
    assert twin.sync(chain, frames(SNAPSHOT, receipts="x; 3"), "2027-01-14").model.tables["receipts"].x.tolist() == [
        "1",
        "2",
        "3",
    ]
    with pytest.raises(twin.InputError, match="no pipeline, yet 10 units"):
        twin.sync(chain, frames(SNAPSHOT, pipeline="", work_in_progress="", receipts=""), "2027-01-15")


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"stock": ""}, "it has no stock"),
        ({"stock": "site,product,quantity; DC,P,1; DCC,P,1"}, "stock, row 3, column site: 'DCC' is not in sites"),
        ({"pipeline": "destination,product,quantity,arrives; DC,P,1,02/03/2027"}, "could be 02 March"),
        ({"receipts": "supplier,ordered; S,2027-01-01"}, "there is no column 'got'"),
    ],
)
def test_a_faulty_snapshot_saves_nothing(chain, changes, message):
    with pytest.raises(twin.InputError, match=message):
        twin.sync(chain, frames(SNAPSHOT | changes), "2027-01-14")
    assert not list(chain.parent.glob("chain-versions/[!.]*"))
