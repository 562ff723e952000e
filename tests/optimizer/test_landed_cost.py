"""Plans weigh duties and receiving costs."""

import pytest
from support import SHOP, build

import optimizer
import twin

BUYER = SHOP | {
    "settings": "setting,value; horizon,28",
    "sites": "site,kind,receiving_cost; S,supplier,; T,supplier,; DC,warehouse,0.1; C,customer,",
    "products": "product,price; P,20",
    "supply": "supplier,product,unit_cost; S,P,4; T,P,5",
    "lanes": "origin,destination,priority; S,DC,1; T,DC,2; DC,C,1",
    "inventory": "site,product,policy,holding_cost; DC,P,plan,0.1",
    "demand": "customer,product,quantity,first; C,P,10,0.5",
}


def test_a_plan_buys_ahead_of_a_duty_until_another_supplier_is_cheaper():
    # A week's holding costs 0.7, so one week's demand is worth buying ahead, and two are not.
    model = build(BUYER, duties="origin,destination,rate,first; S,DC,50%,10; DC,C,10%,")
    plan = optimizer.plan(model, bucket=7)
    assert plan.rows[["origin", "start", "quantity"]].values.tolist() == [["S", 0, 70], ["S", 7, 140], ["T", 21, 70]]
    kpis = twin.Simulation(model.edited(*plan.edits)).run().kpis
    for name, cost in {"duty_cost": 280 * 0.4, "transport_cost": 28, "purchase_cost": 1190}.items():
        assert plan.costs[name] == pytest.approx(cost) == kpis[name]


def test_a_plan_pays_the_duty_where_nothing_is_cheaper():
    model = build(BUYER, duties="origin,destination,per_unit,first; *,DC,0.5,10")
    assert optimizer.plan(model, bucket=7).costs["duty_cost"] == pytest.approx(140 * 0.5)


def test_a_plan_says_that_it_leaves_promotions_out():
    promoted = {
        "demand": "customer,product,quantity,profile; C,P,10,sale",
        "profiles": "profile,when,factor,price; sale,7,1,0.5",
    }
    assert "usual price" in " ".join(optimizer.plan(build(BUYER, **promoted), bucket=7).warnings)
