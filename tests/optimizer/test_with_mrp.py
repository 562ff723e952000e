"""Plans, tuning and studies of a chain that orders by `mrp`."""

import pytest
from support import SHOP, build

import optimizer
import twin

CHAIN = SHOP | {
    "settings": "setting,value; horizon,120; warmup,10",
    "sites": "site,kind; S,supplier; F,factory; DC,warehouse; C,customer",
    "products": "product,price; P,9; Part,",
    "supply": "supplier,product,lead_time,unit_cost; S,Part,3,1",
    "lanes": "origin,destination,transit_time; S,F,; F,DC,2; DC,C,",
    "inventory": "site,product,policy,holding_cost; *,*,mrp,0.01",
    "lines": "line,site; L,F",
    "routings": "line,product,unit_time; L,P,0.02",
    "bom": "product,component,quantity; P,Part,2",
    "demand": "customer,product,quantity,patience; C,P,poisson(10),0",
}


def test_tuning_finds_the_safety_stock_for_a_fill_rate():
    results = optimizer.tune_stock(build(CHAIN), 0.98, replications=10, workers=1)
    fill_rates = results.kpis.groupby("scenario").fill_rate.mean()
    assert fill_rates["baseline"] < 0.9
    assert fill_rates["tuned"] == pytest.approx(0.98, abs=0.01)
    assert set(results.inventory.policy) == {"mrp"}


def test_a_plan_is_carried_out_between_stocks_that_order_by_mrp():
    model = build(CHAIN, settings="setting,value; horizon,28", demand="customer,product,quantity,first; C,P,10,9")
    planned = model.edited(*optimizer.plan(model, bucket=1, safety_time=1).edits)
    assert sorted(planned.network.stocks.policy) == ["mrp", "mrp", "plan"]
    assert twin.Simulation(planned).run().kpis.fill_rate == 1


def test_a_plan_says_that_it_ignores_the_error_of_forecasts():
    model = build(CHAIN, settings="setting,value; horizon,14", demand="customer,product,forecast_error; C,P,1.2")
    assert "forecast_error" in " ".join(optimizer.plan(model, bucket=7).warnings)
