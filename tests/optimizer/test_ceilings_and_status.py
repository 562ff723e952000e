"""Studies and syncs on a model with `max_stock`, `first_review`, the policy `fixed` and closed sites."""

import numpy as np
import pytest
from support import SHOP, build, orders, write

import scenarios
import twin
from optimizer.tuning.levels import StockLevels

CHAIN = SHOP | {
    "settings": "setting,value; horizon,30",
    "sites": "site,kind,status; S,supplier,; T,supplier,closed; DC,warehouse,optional; Old,warehouse,closed; C,customer,",
    "products": "product,price; P,10; Q,10",
    "supply": "supplier,product,lead_time; *,*,3",
    "lanes": "origin,destination; kind=supplier,kind=warehouse; kind=warehouse,C",
    "inventory": """site,product,policy,order_up_to,order_quantity,max_stock,first_review,review_period,holding_cost;
        *,P,base_stock,10,,14,2,7,0.1; *,Q,fixed,,12,,3,7,0.1""",
    "demand": "customer,product,quantity,patience; C,*,2,0",
}


def test_the_tuner_stops_at_max_stock_and_leaves_a_fixed_quantity():
    levels = StockLevels(build(CHAIN))
    changes = levels.changes(levels.rounded(np.array([9.0])))
    assert changes[["product", "before", "after"]].to_numpy().tolist() == [["P", 10, 14]]


def test_twice_the_stock_lifts_its_ceiling_too():
    model = build(CHAIN)
    _, edits = scenarios.relax(model, "stock", "DC", ["P", "Q"])
    stocks = model.edited(*edits).network.stocks
    assert stocks.top_level.tolist() == [20, 12]
    assert stocks.max_stock[0] == 28


def test_a_supplier_that_is_always_open_works_every_day():
    model = build(
        SHOP,
        sites="site,kind,calendar; S,supplier,six; DC,warehouse,; C,customer,",
        calendars="calendar,days; six,Mon-Sat",
        supply="supplier,product,lead_time; S,P,12 wd",
        orders=orders((0, "P", 1)),
    )
    _, edits = scenarios.relax(model, "supplier", "S", ["P"])
    assert [twin.Simulation(each).run().kpis.wait for each in (model, model.edited(*edits))] == [14, 12]


def test_the_status_is_no_group_to_shut():
    with pytest.raises(twin.InputError, match="'status' can't be shut"):
        scenarios.stress(build(CHAIN), shut="status", duration=5, replications=2, workers=1)


def test_a_sync_keeps_the_review_days_and_tells_what_closed_sites_have(tmp_path):
    state = {
        "stock": "site,product,quantity; DC,P,5; old,P,40",
        "pipeline": "origin,destination,product,quantity,arrives; T,DC,Q,7,2027-03-14",
    }
    synced = twin.sync(write(tmp_path / "chain", CHAIN), write(tmp_path / "snapshot", state), "2027-03-10")
    assert sorted(each.problem for each in synced.warnings) == [
        "Old isn't open in the model",
        "T isn't open in the model",
    ]
    assert synced.model.network.pipeline.quantity.tolist() == [7]
    events = twin.Simulation(synced.model, trace=True).run().events
    # Q is ordered on Thursdays, and the snapshot is of a Wednesday.
    assert events.query("event == 'stock_order' and product == 'Q'").time.tolist() == [1, 8, 15, 22, 29]
