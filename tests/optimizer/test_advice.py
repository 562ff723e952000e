"""Today's orders, against theory and hand counts."""

import runpy
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from networks import random_network, tied_network
from scipy import stats
from support import PLANT, SHOP, build, orders, write

import optimizer
import twin

STORE = SHOP | {
    "settings": "setting,value; horizon,200",
    "supply": "supplier,product,lead_time; S,P,3",
    "inventory": "site,product,policy,order_up_to,review_period,holding_cost,initial; DC,P,base_stock,1,7,1,0",
    "demand": "customer,product,quantity,first,backorder_cost; C,P,10,0.5,100",
}
"""It sells 10 each noon. Today's order comes on day 3 and the next on day 10, so it needs 100."""
FACTORY = PLANT | {
    "settings": "setting,value; horizon,200",
    "products": "product; P; Q",
    "inventory": "site,product,policy,order_up_to,review_period,holding_cost,initial; F,*,base_stock,1,7,1,0",
    "routings": "line,product,unit_time; L,*,0.1",
}


def stock(**cells):
    row = {"policy": "base_stock", "order_up_to": 1, "review_period": 7, "holding_cost": 1, "initial": 0} | cells
    return f"site,product,{','.join(row)}; DC,P,{','.join(map(str, row.values()))}"


def advised(base=STORE, fill_rate=None, replications=3, **changes):
    return optimizer.advise(build(base, **changes), fill_rate, replications)


def ordered(*arguments, **changes):
    return advised(*arguments, **changes).orders.quantity.sum()


def by(column, advice):
    return advice.orders.groupby(column).quantity.sum().to_dict()


def test_an_order_covers_the_demand_until_the_next_could_come():
    advice = advised(inventory=stock(initial=25), pipeline="destination,product,quantity,arrives; DC,P,15,1")
    (row,) = advice.orders.itertuples()
    assert (row.action, row.origin, row.destination, row.product, row.quantity) == ("order", "S", "DC", "P", 60)
    assert (row.date, row.arrives) == (pd.Timestamp("2027-01-04"), pd.Timestamp("2027-01-07"))
    # Six days' demand would wait 5.5, 4.5, ... 0.5 days, and is held for 1.5, 2.5, ... 6.5 instead.
    assert row.gain == pytest.approx(10 * 18 * 100 - 10 * 24)
    assert row.reason.startswith("It has 25 on hand and 15 on order, for a demand of 100 until 14 Jan.")
    assert advice.levels["mean"][:5].tolist() == [15, 20, 10, 60, 50]
    assert advice.levels.unordered[:6].tolist() == [15, 20, 10, 0, -10, -20]


@pytest.mark.parametrize(
    ("changes", "units"),
    [
        ({"inventory": stock(initial=100)}, 0),
        ({"inventory": stock(first_review=2)}, 0),
        ({"inventory": stock(max_stock=64)}, 64),
        ({"inventory": stock(review_period="")}, 40),
        ({"inventory": stock(policy="none")}, 0),
        ({"supply": "supplier,product,lead_time,min_order; S,P,3,130"}, 130),
        ({"supply": "supplier,product,lead_time,multiple; S,P,3,24"}, 120),
        ({"supply": "supplier,product,lead_time,yield; S,P,3,0.8"}, 125),
        ({"supply": "supplier,product,lead_time,capacity; S,P,3,6"}, 42),
        ({"supply": "supplier,product,lead_time; S,P,0"}, 70),
        ({"supply": "supplier,product,lead_time; S,P,6 wd", "inventory": stock(review_period=5)}, 150),
        ({"demand": "customer,product,quantity,first,patience,lost_cost; C,P,10,0.5,0,100"}, 70),
        ({"demand": "customer,product,quantity,first,due_in,backorder_cost; C,P,10,0.5,2,100"}, 80),
        ({"demand": "customer,product,quantity,first,last,backorder_cost; C,P,10,0.5,5,100"}, 50),
        ({"orders": orders((-2, "P", 7), (5, "P", 30), (12, "P", 500))}, 137),
        ({"forecast": "customer,product,date,quantity; C,P,0,140; C,P,7,210"}, 230),
        ({"forecast": "customer,product,date,quantity; C,P,0,140; C,P,7,210", "orders": orders((5, "P", 70))}, 230),
        (
            {
                "forecast": "customer,product,date,quantity; C,P,0,140; C,P,7,210",
                "demand": "customer,product,quantity,backorder_cost; C,P,0,100",
            },
            230,
        ),
        ({"plan": "product,start,quantity,origin,destination; P,0,45,S,DC"}, 55),
        ({"pipeline": "destination,product,quantity,arrives; DC,P,500,17"}, 100),
        ({"settings": "setting,value; horizon,2"}, 100),
        ({"disruptions": "disruption,target,start,duration; strike,S,0,9"}, 0),
        ({"disruptions": "disruption,target,effect,factor; jam,S,time,2"}, 130),
    ],
)
def test_hand_counts(changes, units):
    assert ordered(**changes) == units


def test_a_peak_beyond_capacity_is_built_ahead_no_sooner_than_need_be():
    """Each order can have 70 more than a week's demand, so a peak of 100 takes two."""
    supply = "supplier,product,lead_time,capacity; S,P,3,20"
    sooner, later = (
        advised(supply=supply, orders=orders((day, "P", 100)), inventory=stock(initial=35)) for day in (19, 26)
    )
    assert sooner.orders.quantity[0] == later.orders.quantity[0] + 30
    assert sooner.orders.arrives[0].day == 4 + int(3 + sooner.orders.quantity[0] / 20)


def test_a_fine_is_a_share_of_the_whole_order():
    """A late line of P costs 4% of 1,010, so it is worth holding for up to four days."""
    advice = advised(
        products="product,price; P,1; Q,100",
        supply="supplier,product,lead_time; S,*,3",
        inventory=stock(initial=30) + "; DC,Q,base_stock,1,7,0.01,1000",
        demand="customer,product,quantity,first,fine_share; C,*,10,0.5,0.04",
    )
    assert by("product", advice) == {"P": 40}


def test_customers_with_a_random_interval_may_order_at_once():
    demand = 'customer,product,interval,quantity,backorder_cost; C,P,"gamma(mean=20, sd=4)",10,100'
    assert advised(demand=demand, replications=200).stocks.demand[0] == pytest.approx(5, abs=1.1)


def test_what_will_expire_is_not_counted_on():
    lots = "site,product,quantity,expires; DC,P,500,4"
    assert ordered(inventory=stock(initial=""), stock=lots) == 60


def test_a_newsvendor_buys_the_critical_fractile():
    """A unit costs 3 and sells for 10, on one day."""
    units = ordered(
        replications=1500,
        products="product,price; P,10",
        supply="supplier,product,lead_time,unit_cost; S,P,1,3",
        inventory=stock(holding_cost=0),
        demand='customer,product,quantity,first,last,patience; C,P,"gamma(100, 30)",2,2,0',
    )
    assert stats.gamma(100 / 9, scale=9).cdf(units) == pytest.approx(0.7, abs=0.035)


WEEKLY = {
    "supply": "supplier,product,lead_time; S,P,14",
    "demand": "customer,product,interval,first,quantity,backorder_cost; C,P,7,0.001,poisson(20),9",
}


def test_backorders_give_the_base_stock_level():
    level = stats.poisson(60).ppf(0.9)
    assert ordered(replications=1000, inventory=stock(initial=30), **WEEKLY) == pytest.approx(level - 30, abs=1)


def test_a_target_gets_the_least_order_that_meets_it():
    def short(level, mean):
        return stats.poisson(mean).expect(lambda units: np.maximum(units - level, 0))

    level = next(each for each in range(50, 90) if short(each, 60) - short(each, 40) <= 0.02 * 20)
    advice = advised(fill_rate="98%", replications=1000, **WEEKLY)
    assert advice.orders.quantity.sum() == pytest.approx(level, abs=1)
    assert 0.98 <= advice.stocks.fill_with[0] < 0.987


def test_shortages_that_cost_nothing_get_a_target_and_a_warning():
    advice = advised(demand="customer,product,quantity,first; C,P,10,0.5")
    assert advice.orders.quantity.tolist() == [97]
    assert "P at DC" in advice.warnings[0]


@pytest.mark.parametrize(("on_hand", "units"), [(30, 100), (40, 0)])
def test_a_fixed_cost_gives_the_economic_order_quantity(on_hand, units):
    lanes = "origin,destination,shipment_cost; S,DC,500; DC,C,0"
    assert ordered(lanes=lanes, inventory=stock(review_period=1, initial=on_hand)) == pytest.approx(units, abs=10)


def test_products_on_one_shipment_share_its_cost_and_go_together():
    """Together they should last ten days, and each alone would last fourteen."""
    advice = advised(
        products="product; P; Q",
        supply="supplier,product,lead_time; S,*,3",
        lanes="origin,destination,shipment_cost; S,DC,1000; DC,C,0",
        inventory=stock(review_period=1, initial=30) + "; DC,Q,base_stock,1,1,1,60",
        demand="customer,product,quantity,first,backorder_cost; C,*,10,0.5,100",
    )
    assert by("product", advice) == pytest.approx({"P": 100, "Q": 70}, abs=10)


def test_an_order_is_split_by_shares_and_passes_over_what_is_shut():
    two = {
        "sites": "site,kind; S,supplier; T,supplier; DC,warehouse; C,customer",
        "supply": "supplier,product,lead_time; *,P,3",
        "lanes": "origin,destination,share; S,DC,70; T,DC,30; DC,C,",
    }
    assert by("origin", advised(**two)) == {"S": 70, "T": 30}
    assert by("origin", advised(**two, disruptions="disruption,target; fire,S")) == {"T": 100}


def test_what_is_scarce_goes_to_the_product_that_needs_it_most():
    advice = advised(
        products="product; P; Q",
        supply="supplier,product,lead_time; S,*,3",
        lanes="origin,destination,max_flow; S,DC,15; DC,C,",
        inventory=stock() + "; DC,Q,base_stock,1,7,1,0",
        demand="customer,product,quantity,first,patience,lost_cost; C,P,10,0.5,0,50; C,Q,10,0.5,0,1000",
    )
    assert by("product", advice) == {"P": 35, "Q": 70}
    assert advice.orders.reason[1].endswith("It is cut from 70 to fit the max_flow of S>DC.")


def test_jobs_keep_to_their_batches_and_the_open_time_of_their_line():
    advice = advised(
        FACTORY,
        lines="line,site,calendar; L,F,weekdays",
        calendars="calendar,days; weekdays,Mon-Fri",
        routings="line,product,unit_time,multiple; L,*,0.125,4",
        demand="customer,product,quantity,first,backorder_cost; C,*,3,0.5,100",
    )
    assert set(advice.orders.action) == {"make"}
    assert advice.orders.quantity.sum() == 5 * 8
    assert (advice.orders.quantity % 4 == 0).all()


CHAIN = STORE | {
    "sites": "site,kind; S,supplier; F,factory; DC,warehouse; C,customer",
    "products": "product; P; part",
    "supply": "supplier,product,lead_time; S,part,8",
    "lanes": "origin,destination,transit_time; S,F,0; F,DC,3; DC,C,0",
    "demand": "customer,product,quantity,first,backorder_cost; C,P,10,0.5,10000",
    "bom": "product,component,quantity; P,part,2",
    "lines": "line,site; L,F",
    "routings": "line,product,batch_time; L,P,1",
}


def chain(goods, parts, policy="base_stock"):
    return stock(initial=30) + f"; F,P,{policy},1,7,0.5,{goods}; F,part,base_stock,1,7,0.1,{parts}"


def test_orders_pass_up_through_lanes_and_bills_of_materials():
    """The transfers of days 0 and 7 need 140. The jobs of days 0, 7 and 14 need 2 × (60 + 70 + 70)."""
    advice = advised(CHAIN, inventory=chain(goods=80, parts=300))
    assert by("action", advice) == {"transfer": 70, "make": 60, "order": 100}


def test_no_order_takes_what_its_source_will_not_have():
    advice = advised(CHAIN, inventory=chain(goods=20, parts=50))
    assert by("action", advice)["make"] == 25
    assert by("action", advice)["transfer"] == 45
    assert advice.stocks.limit.tolist() == ["the stock of P at F", "the stock of part at F", ""]


def test_a_job_is_dated_after_the_components_that_it_waits_for():
    pipeline = "destination,product,quantity,arrives; F,part,300,4"
    orders = advised(CHAIN, inventory=chain(goods=80, parts=0), pipeline=pipeline).orders.set_index("action")
    assert (orders.arrives - orders.date).dt.days[["transfer", "make"]].tolist() == [3, 5]
    assert "must wait" in orders.reason.make and "must wait" not in orders.reason.transfer


def test_a_stock_that_holds_nothing_makes_what_is_asked_and_delays_its_buyer():
    advice = advised(CHAIN, inventory=chain(goods=0, parts=1000, policy="on_demand"))
    assert by("action", advice) == {"transfer": 80, "make": 80}


def test_the_future_is_not_seen():
    random = WEEKLY | {"replications": 30}
    plain = advised(**random).orders
    hindsight = {
        "replay": orders((1, "P", 900), (15, "P", 900)),
        "disruptions": "disruption,target,effect,factor,start,duration; strike,S,capacity,0,1,50; rush,C,demand,9,2,50",
    }
    pd.testing.assert_frame_equal(advised(**random, **hindsight).orders, plain)


def test_applied_advice_is_what_the_model_orders_today(tmp_path):
    folder = write(tmp_path / "model", CHAIN, inventory=chain(goods=80, parts=300))
    optimizer.apply(optimizer.advise(twin.load(folder), replications=3), folder)
    applied = twin.load(folder)
    events = twin.Simulation(applied, trace=True).run().events
    today = events[(events.time == 0) & events.event.isin(["stock_order", "production_order"])]
    assert sorted(today.quantity) == [60, 70, 100]
    assert optimizer.advise(applied, replications=3).orders.empty


def test_applied_advice_leaves_the_opening_stock_to_the_count(tmp_path):
    folder = write(tmp_path, STORE, inventory=stock(initial=""), stock="site,product,quantity; DC,P,5")
    optimizer.apply(optimizer.advise(twin.load(folder), replications=3), folder)
    write(folder, {"stock": "site,product,quantity; DC,P,8"})
    assert twin.load(folder).opening_stock() == {("DC", "P"): 8}


@pytest.mark.parametrize("options", [{"fill_rate": 0}, {"fill_rate": 95}, {"fill_rate": "most"}, {"replications": 0}])
def test_bad_options_are_refused(options):
    with pytest.raises(twin.InputError):
        optimizer.advise(build(STORE), **options)


def test_following_the_advice_beats_a_policy_through_two_tiers():
    following = runpy.run_path(Path(__file__).parents[2] / "benchmarks/advice.py")["following"]
    model = build(
        STORE,
        settings="setting,value; horizon,70",
        sites="site,kind; S,supplier; Hub,warehouse; DC,warehouse; C,customer",
        products="product; P; Q; R",
        supply='supplier,product,lead_time,multiple; S,*,"gamma(9, 2)",10',
        lanes="origin,destination,transit_time; S,Hub,0; Hub,DC,2; DC,C,0",
        inventory="site,product,policy,cover,review_period,holding_cost; Hub,*,days_of_cover,19,7,0.05; DC,*,days_of_cover,12,7,0.1",
        demand="customer,product,quantity,patience,lost_cost; C,*,poisson(4),0,10",
    )
    advised = following(model, replications=40)
    assert advised.total_cost < twin.Simulation(model).run().kpis.total_cost
    assert advised.fill_rate > 0.95


@pytest.mark.parametrize("seed", range(6))
def test_on_any_network_the_orders_can_be_placed_as_they_stand(seed):
    model = twin.load((tied_network if seed % 2 else random_network)(seed, 25))
    advice = optimizer.advise(model, replications=5)
    network = model.network
    rows = advice.orders
    assert (rows.quantity > 0).all() and np.isfinite(rows[["quantity", "gain"]]).all(axis=None)
    assert not rows.reason.str.contains("nan").any()
    whole = rows[rows["product"].isin(network.products.product[network.products.whole])]
    assert (whole.quantity % 1 == 0).all()
    for row in rows[rows.action == "order"].itertuples():
        supplies = network.supplies
        is_own = network.sites.site[supplies.supplier] == row.origin
        supply = supplies[is_own & (network.products.product[supplies.product] == row.product)]
        lots = np.nan_to_num(row.quantity / supply.multiple[0])
        assert row.quantity >= supply.min_order[0] - 1e-9 and lots == pytest.approx(round(lots))
    if len(rows):
        added = advice.decision.decided.network.plan.quantity.sum() - network.plan.quantity.sum()
        assert added == pytest.approx(rows.quantity.sum())
