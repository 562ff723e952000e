"""An ERP's ordinary columns give the right opening state, or a question that names the cause."""

import shlex

import pandas as pd
import pytest
from support import SHOP, frames, write

import twin
from twin_cli.flags import as_flag

CHAIN = SHOP | {
    "products": "product,whole; P,no",
    "sites": "site,kind; Hill Farm,supplier; DC,warehouse; C,customer",
    "supply": "supplier,product,lead_time; Hill Farm,P,10",
    "lanes": "origin,destination; Hill Farm,DC; DC,C",
    "demand": "customer,product,quantity; C,P,1",
}
STOCK = "site,product,quantity; DC,P,5"
SALE = "Customer,Item,Order date,{}; C,P,2027-03-05,{}".format
PURCHASE = "Location,Item,Delivery date,{}; DC,P,2027-03-17,{}".format


@pytest.fixture
def sync(tmp_path):
    chain = write(tmp_path / "chain", CHAIN)

    def run(options=None, **tables):
        snapshot = write(tmp_path / "snapshot", {"stock": STOCK} | tables)
        return twin.sync(chain, snapshot, "2027-03-15", **options or {})

    return run


@pytest.mark.parametrize(
    ("written", "mark", "units"), [('"1,800"', ".", 1800), ('"1,800"', ",", 1.8), ("1.800", ",", 1800)]
)
def test_the_decimal_mark_settles_a_snapshot_and_a_replay(sync, written, mark, units):
    synced = sync({"decimal": mark}, stock=f"site,product,quantity; DC,P,{written}")
    assert twin.load(synced.folder).network.stocks.initial.tolist() == [units]
    orders = {"date": ["2027-03-16"], "customer": "C", "product": "P", "quantity": written.strip('"')}
    assert synced.model.replaying(pd.DataFrame(orders), decimal=mark).network.replay.quantity.tolist() == [units]


def test_a_typed_number_has_no_decimal_mark(tmp_path):
    stock = pd.DataFrame({"site": ["DC"], "product": "P", "quantity": 1.125})
    synced = twin.sync(write(tmp_path / "chain", CHAIN), {"stock": stock}, "2027-03-15", decimal=",")
    assert synced.model.network.stocks.initial.tolist() == [1.125]


@pytest.mark.parametrize(
    ("title", "cells"),
    [
        ("Status", ["Unrestricted", "Blocked", "Quarantine"]),
        ("Stock type", ["Reserved", "Quality inspection", "On hold"]),
        ("Blocked", ["", "X", "yes"]),
    ],
)
def test_stock_that_cannot_be_used_is_left_out(sync, title, cells):
    synced = sync(stock="Location,Item,On hand,{}; DC,P,500,{}; DC,P,300,{}; DC,P,100,{}".format(title, *cells))
    assert synced.model.network.stocks.initial.tolist() == [500]
    assert "can't be used (66.7% of the rows, 44.4% of the units)" in str(synced.warnings)


@pytest.mark.parametrize("due", ["Delivery date", "Requested ship date", "Ship by", "Due date"])
def test_an_order_keeps_its_due_date(sync, due):
    orders = sync(orders=SALE(f"Qty,{due}", "250,2027-04-02")).model.network.orders
    assert (orders.date.tolist(), orders.due.tolist()) == ([-10], [18])


@pytest.mark.parametrize(("title", "due"), [("Delivery date", [-10, 15]), ("Ship date", [-9, 18])])
def test_an_order_ships_in_time_for_its_delivery_date(tmp_path, title, due):
    chain = write(tmp_path / "chain", CHAIN, demand="customer,product,due_in,deliver_in; C,P,2,5")
    orders = SALE(f"Qty,{title}", "1,2027-04-02; C,P,2027-03-05,1,2027-03-06; C,P,2027-03-05,1,")
    synced = twin.sync(chain, frames({"stock": STOCK, "orders": orders}), "2027-03-15")
    assert synced.model.network.orders.due.tolist() == pytest.approx([*due, float("nan")], nan_ok=True)


@pytest.mark.parametrize("title", ["Sales order", "SO number", "Order number", "Order no", "Order ID", "Order #"])
def test_an_order_keeps_its_reference_and_price(sync, title):
    orders = sync(orders=SALE(f"Qty,{title},Unit price", "250,SO-1,9.5")).model.network.orders
    assert (orders.order.tolist(), orders.price.tolist()) == (["SO-1"], [9.5])


@pytest.mark.parametrize(
    ("titles", "cells", "units"),
    [
        ("Quantity,{},Outstanding", "1400,1000,400", [400]),
        ("Qty,{} qty,Open qty", "1400,1000,400", [400]),
        ("Open qty,{}", "400,1000", [400]),
        ("Order qty,Qty {}", "1400,1000", [400]),
        ("Quantity,{}", "1400,", [1400]),
        ("Quantity,{}", "2.5,1.375", [1.125]),
        ("Quantity,{}", "1400,1400", []),
    ],
)
def test_only_what_is_open_is_still_to_come(sync, titles, cells, units):
    synced = sync(pipeline=PURCHASE(titles.format("Received"), cells), orders=SALE(titles.format("Shipped"), cells))
    network = synced.model.network
    assert (network.pipeline.quantity.tolist(), network.orders.quantity.tolist()) == (units, units)


def test_a_quantity_that_the_user_names_stays(sync):
    options = {"columns": {"pipeline.quantity": "Quantity", "stock.quantity": "On hand"}}
    stock = "Location,Item,On hand,Blocked qty; DC,P,500,30"
    network = sync(options, stock=stock, pipeline=PURCHASE("Quantity,Received", "400,1000")).model.network
    assert (network.stocks.initial.tolist(), network.pipeline.quantity.tolist()) == ([500], [400])


@pytest.mark.parametrize("vendor", ["HILL FARM", "hill  farm", "Hill Farm Ltd."])
def test_names_are_found_however_they_are_spelt(sync, vendor):
    stock = "site,product,quantity,UoM; dc,p,5,EA; DC,P,2,pcs"
    synced = sync(stock=stock, pipeline=f"Vendor,Location,Item,Qty,Order date; {vendor},DC,P,9,2027-03-11")
    assert synced.model.tables["pipeline"].origin.tolist() == ["Hill Farm"]
    assert synced.model.network.stocks.initial.tolist() == [7]
    assert "longer ago" not in str(synced.warnings)


@pytest.mark.parametrize("never", ["31/12/9999", "9999-12-31", "99991231", "never"])
def test_a_lot_of_the_year_9999_never_expires(sync, never):
    synced = sync(stock=f"Location,Item,On hand,Best before; DC,P,500,22/03/2027; DC,P,900,{never}")
    assert synced.model.tables["stock"].expires.tolist() == ["2027-03-22", "never"]
    events = twin.Simulation(twin.load(synced.folder), trace=True).run().events
    assert events.query("event == 'expired'").time.tolist() == [7]


@pytest.mark.parametrize(
    ("tables", "question"),
    [
        ({"stock": 'site,product,quantity; DC,P,"1,800"'}, "decimal='.' or decimal=','"),
        ({"stock": "site,product,quantity,expires; DC,P,1,02/04/2027"}, "day_first=True or day_first=False"),
        ({"stock": "site,product,quantity,Status; DC,P,1,Available; DC,P,2,Z3"}, "'Z3' doesn't say whether"),
        ({"stock": "site,product,On hand,Blocked qty; DC,P,500,30"}, "may or may not include"),
        ({"stock": "site,product,quantity,UoM; DC,P,500,CS; DC,P,1200,EA"}, "P is counted in CS and EA"),
        (
            {"stock": "site,product,quantity,UoM; DC,P,5,EA", "pipeline": PURCHASE("Qty,Unit", "5,CS")},
            "P is counted in (CS and EA|EA and CS)",
        ),
        ({"orders": SALE("Qty,Wanted", "250,2027-04-02")}, "'orders.due': 'wanted'"),
        ({"pipeline": PURCHASE("Quantity,Received", "400,1000")}, "'1000' is no part of the quantity"),
        ({"pipeline": PURCHASE("Quantity,Received", "400,yes")}, "'yes' is no part of the quantity"),
        ({"pipeline": PURCHASE("Qty,Vendor", "4,Hil Farm")}, "Write 'Hill Farm' if that is meant"),
        ({"pipeline": "Vendor,Location,Item,Qty,Order date; Acme,DC,P,9,2027-03-11"}, "no site Acme, and so no lead"),
    ],
)
def test_what_would_give_a_wrong_state_is_a_question(sync, tables, question):
    with pytest.raises(twin.InputError, match=question):
        sync(**tables)


def test_a_row_without_a_lane_is_not_called_too_old():
    with pytest.raises(twin.ModelError, match="without an origin") as caught:
        twin.load(frames(CHAIN | {"pipeline": "destination,product,quantity,placed; DC,P,9,-4"}))
    assert "longer ago" not in str(caught.value.warnings)


@pytest.mark.parametrize("title", ["Qty", "Sales order", "Order #", "Qty (kg)", "Price $US", 'Size 5"', "Buyer's"])
def test_a_suggested_option_can_be_pasted(title):
    assert shlex.split(as_flag("columns", {"orders.order": title})) == ["--column", f"orders.order={title}"]
