"""Open purchases and transfers: their waits, draws, accounts, references and faults."""

import math

import numpy as np
import pandas as pd
import pytest
from networks import random_network
from scipy import integrate, stats
from support import SHOP, assert_counts, build, faults, frames, kpis, outcome, write

import optimizer
import scenarios
import twin
from twin.distributions import Remainders, Tails, parse

BUYER = SHOP | {
    "settings": "setting,value; horizon,40",
    "supply": "supplier,product,lead_time,unit_cost; S,P,15,3",
    "lanes": "origin,destination,transit_time; S,DC,2; DC,C,",
    "inventory": "site,product,policy,initial; DC,P,none,0",
    "orders": "date,customer,product,quantity; 0,C,P,10",
}
TIERS = BUYER | {
    "sites": "site,kind; S,supplier; Hub,warehouse; DC,warehouse; C,customer",
    "lanes": "origin,destination,transit_time; S,Hub,; Hub,DC,2; DC,C,",
    "inventory": "site,product,policy,initial; Hub,P,none,25; DC,P,none,0",
}
BACKED_UP = BUYER | {
    "products": "product,value; P,3",
    "sites": "site,kind; S,supplier; B,supplier; DC,warehouse; C,customer",
    "supply": "supplier,product,lead_time,unit_cost; S,P,15,3; B,P,4,5",
    "lanes": "origin,destination,transit_time,priority; S,DC,2,1; B,DC,1,2; DC,C,,",
}


def row(origin="S", quantity=10, order="PO", **cells):
    cells = {"origin": origin, "destination": "DC", "product": "P", "quantity": quantity, "order": order, **cells}
    return ",".join(cells) + "; " + ",".join(map(str, cells.values()))


def strike(target="S", start=0, duration=20, effect="capacity", factor=0):
    return f"disruption,target,start,duration,effect,factor; strike,{target},{start},{duration},{effect},{factor}"


def arrival(base=BUYER, **changes):
    return outcome(base, **changes).pipeline.arrived.item()


def arrivals(count=1500, base=BUYER, cells=None, **changes):
    """Of so many like rows in one replication."""
    tables = frames(base, settings="setting,value; horizon,2000", pipeline=row(**cells), **changes)
    tables["pipeline"] = tables["pipeline"].loc[[0] * count].reset_index(drop=True)
    return twin.Simulation(twin.load(tables)).run().pipeline.arrived


def assert_mean(found, exact):
    assert abs(np.mean(found) - exact) < 4 * stats.sem(found) < 0.15 * exact


@pytest.mark.parametrize(
    ("cells", "disruption", "expected"),
    [
        ({"arrives": 10}, None, 10),
        ({"arrives": 10}, strike(), 30),
        ({"arrives": 10}, strike(start=3, duration=2), 12),
        ({"arrives": 10}, strike(start=8.5), 10),
        ({"arrives": 2}, strike(), 2),
        ({"arrives": -3}, strike(), 0),
        ({"arrives": 10, "shipped": "yes"}, strike(), 10),
        ({"arrives": 1, "shipped": "no"}, None, 2),
        ({"arrives": 1, "shipped": "no"}, strike(), 22),
        ({"arrives": 10}, strike("S>DC", duration=12), 14),
        ({"arrives": 10}, strike("S>DC", effect="time", factor=3), 14),
        ({"arrives": 10}, strike(effect="time", factor=2), 20),
        ({"arrives": 10, "origin": ""}, strike(), 10),
        ({"arrives": 10, "origin": "kind=supplier"}, strike(), 30),
        ({"placed": -5}, None, 12),
        ({"placed": -5}, strike(), 32),
        ({"placed": -16}, strike(), 1),
        ({"placed": -16, "shipped": "no"}, strike(), 22),
        ({"placed": -5, "shipped": "yes"}, strike(), 2),
        ({"placed": -50}, strike(), 0),
        ({"placed": -5, "arrives": -1}, None, 12),
        ({"placed": -50, "arrives": -1}, None, 0),
        ({"placed": 0.4}, None, 17),
    ],
)
def test_a_purchase_comes_when_its_wait_and_its_transit_are_over(cells, disruption, expected):
    assert arrival(pipeline=row(**cells), disruptions=disruption) == pytest.approx(expected)


@pytest.mark.parametrize(("arrives", "expected"), [(10, 13), (1, 4), (-1, 2), (-5, 0)])
def test_a_delay_counts_from_the_promise(arrives, expected):
    assert arrival(supply="supplier,product,delay; S,P,3", pipeline=row(arrives=arrives)) == pytest.approx(expected)


def test_a_purchase_is_paid_for_and_has_no_second_yield_minimum_or_turn():
    found = kpis(
        BUYER,
        products="product,value; P,7",
        supply="supplier,product,unit_cost,yield,min_order,multiple,capacity; S,P,3,0.5,100,8,0.1",
        lanes="origin,destination,transit_time,unit_cost,shipment_cost; S,DC,2,1,4; DC,C,,,",
        pipeline=row(arrives=10),
    )
    assert_counts(found, wait=10, purchase_cost=0, stock_change_cost=70, transport_cost=14, in_transit=0.5, on_hand=0)


@pytest.mark.parametrize("warmup", [0, 5])
def test_a_purchase_that_never_leaves_is_still_owned(warmup):
    found = outcome(
        BUYER,
        settings=f"setting,value; horizon,15; warmup,{warmup}",
        pipeline=row(arrives=10),
        disruptions=strike(),
    )
    assert_counts(found.kpis, stock_change_cost=0, total_cost=0, in_transit=0)
    assert found.pipeline.arrived.isna().all()


def test_a_rerouted_purchase_is_refunded_and_bought_again():
    model = build(BACKED_UP, pipeline=row(arrives=10), disruptions=strike(start=3))
    found = twin.Simulation(model, trace=True).run()
    assert_counts(found.kpis, wait=3 + 4 + 1, purchase_cost=50 - 30, stock_change_cost=30, total_cost=50)
    assert found.days.purchase_cost.sum() == found.events.query("event == 'purchased'").cost.sum() == 20
    assert found.pipeline[["promised", "arrived", "received_units"]].values.tolist() == [[10, 8, 10]]


def test_a_rerouted_purchase_is_not_owned_until_its_new_supplier_ships():
    found = kpis(BACKED_UP, settings="setting,value; horizon,5", pipeline=row(arrives=10), disruptions=strike(start=3))
    assert_counts(found, purchase_cost=-30, stock_change_cost=30, total_cost=0)


@pytest.mark.parametrize(
    ("cells", "disruption", "expected", "left"),
    [
        ({"arrives": 10}, None, 10, 15),
        ({"arrives": 10}, strike("Hub", start=3, duration=4), 14, 15),
        ({"arrives": 10}, strike("Hub", duration=9), 19, 15),
        ({"arrives": 1}, strike("Hub"), 1, 25),
        ({"placed": -0.5}, None, 1.5, 25),
        ({"placed": -9}, None, 2, 15),
        ({"placed": 0}, strike("Hub", duration=3), 5, 15),
    ],
)
def test_a_transfer_draws_on_its_origin_unless_it_has_shipped(cells, disruption, expected, left):
    found = outcome(TIERS, pipeline=row("Hub", **cells), disruptions=disruption)
    assert found.pipeline.arrived.item() == pytest.approx(expected)
    assert found.stocks.set_index("site").closing_on_hand["Hub"] == left
    assert found.kpis.stock_change_cost == pytest.approx(30)


@pytest.mark.parametrize("origin", ["Hub", "*"])
def test_a_transfer_is_owed_in_its_origins_position(origin):
    inventory = f"site,product,policy,order_up_to; {origin},P,base_stock,4; DC,P,none,"
    found = outcome(TIERS, inventory=inventory, pipeline=row("Hub", arrives=5))
    assert_counts(found.kpis, purchase_cost=30, wait=17)
    assert found.pipeline.arrived.item() == 17


@pytest.mark.parametrize(("placed", "waits"), [(-9, True), (-1, False)])
def test_a_transfer_keeps_its_age_as_its_turn_among_the_backlog(placed, waits):
    found = outcome(
        TIERS,
        sites="site,kind; S,supplier; Hub,warehouse; DC,warehouse; C,customer",
        lanes="origin,destination,transit_time; Hub,DC,2; Hub,C,",
        inventory="site,product,policy,initial; Hub,P,none,10; DC,P,none,0",
        orders="date,customer,product,quantity; -5,C,P,10",
        pipeline=row("Hub", placed=placed, shipped="no"),
    )
    assert found.pipeline.received_units.item() == 10 * waits
    assert found.kpis.backlog == 10 * waits


@pytest.mark.parametrize("older", ["A", "B"])
def test_the_older_transfer_is_served_first(older):
    rows = "; ".join(f"Hub,DC,P,25,{name},{-9 if name == older else -3},6" for name in "AB")
    found = outcome(TIERS, pipeline=f"origin,destination,product,quantity,order,placed,arrives; {rows}")
    assert found.pipeline.dropna().order.tolist() == [older]


@pytest.mark.parametrize(
    ("supply", "disruption", "cause"),
    [("S,P,0", None, "policy"), ("S,P,9", None, "supplier"), ("S,P,0", strike(), "disruption"),
     ("S,P,9", strike(duration=1), "supplier"), ("S,P,1", strike(start=1, duration=9), "disruption")],
)  # fmt: skip
def test_a_late_purchase_is_blamed_on_what_held_it_longest(supply, disruption, cause):
    found = outcome(
        BUYER,
        supply=f"supplier,product,delay; {supply}",
        orders=f"date,customer,product,quantity; {4 if cause == 'policy' else 12},C,P,10",
        pipeline=row(arrives=5),
        disruptions=disruption,
    )
    assert found.shortages[["cause", "units"]].values.tolist() == [[cause, 10]]


def test_a_late_transfer_is_traced_to_its_origin():
    found = outcome(
        TIERS,
        inventory="site,product,policy,initial; Hub,P,none,0; DC,P,none,0",
        orders="date,customer,product,quantity; 12,C,P,10",
        pipeline=row("Hub", arrives=5),
    )
    assert found.shortages[["cause", "site"]].values.tolist() == [["policy", "Hub"]]


def remainders(first, second, age, is_over=False, count=20_000):
    cells = [np.full(count, parse(text)) for text in (first, second)]
    return Remainders(*map(Tails, cells), np.full(count, float(age)), np.full(count, is_over))


def drawn(left):
    dice = np.random.default_rng(1)
    return left.draw(lambda rows, tries: dice.random((3, len(rows))))


SIGMA = math.sqrt(math.log(1.25))
LAWS = {
    "normal(10, 2)": stats.norm(10, 2),
    "lognormal(10, 5)": stats.lognorm(SIGMA, scale=10 * math.exp(-(SIGMA**2) / 2)),
    "gamma(10, 5)": stats.gamma(4, scale=2.5),
    "exponential(10)": stats.expon(scale=10),
    "weibull(8.86227, 4.63251)": stats.weibull_min(2, scale=10),
    "burr(10, 5, 2)": stats.burr(5, 2, scale=10 / stats.burr(5, 2).mean()),
    "uniform(5, 15)": stats.uniform(5, 10),
    "triangular(5, 12, 15)": stats.triang(0.7, 5, 10),
    "pert(5, 12, 15)": stats.beta(3.8, 2.2, 5, 10),
}


@pytest.mark.parametrize("tail", [0.8, 0.1, 1e-12])
@pytest.mark.parametrize("cell", LAWS)
def test_the_time_left_follows_the_tail_beyond_the_age(cell, tail):
    law = LAWS[cell]
    # SciPy's own figures are rough beyond this for those that end, and for burr.
    tail = max(tail, 1e-5) if math.isfinite(law.support()[1]) or "burr" in cell else tail
    age = law.isf(tail)
    left = remainders(cell, "0", age, count=3000)
    _, days = drawn(left)
    assert stats.kstest(law.sf(age + days) / law.sf(age), "uniform").pvalue > 1e-3
    shares = np.geomspace(1e-8, 1, 2000)
    exact = integrate.trapezoid(law.isf(shares * tail) - age, shares)
    assert left.means()[0] == pytest.approx(exact, rel=0.01)


@pytest.mark.parametrize("age", [3, 60, 900])
def test_two_exponential_times_are_drawn_together_however_old(age):
    """Of two with a mean of 5, the first is still running with the chance 1 ÷ (1 + age ÷ 5)."""
    left = remainders("exponential(5)", "exponential(5)", age)
    first, both = drawn(left)
    running = 1 / (1 + age / 5)
    assert abs((first >= 0).mean() - running) < 4 * math.sqrt(running / len(first))
    assert_mean(both, 5 + 5 * running)
    assert left.means()[0] == pytest.approx(5 + 5 * running, rel=0.1)
    first, both = drawn(remainders("exponential(5)", "exponential(5)", age, is_over=True))
    assert (first <= 0).all()
    assert_mean(both, 5)


def test_two_normal_times_far_in_their_tail():
    _, both = drawn(remainders("normal(30, 3)", "normal(40, 4)", 70 + 5 * 12))
    assert_mean(both, 5 * (stats.norm.pdf(12) / stats.norm.sf(12) - 12))


def test_two_counts_are_drawn_together():
    _, both = drawn(remainders("poisson(6)", "poisson(3)", 20.5))
    assert_mean(both, stats.poisson(9).expect(lb=21, conditional=True) - 20.5)
    _, both = drawn(remainders("discrete(10: 0.5, 20: 0.5)", "discrete(1: 0.5, 3: 0.5)", 12))
    assert set(both) == {1, 9, 11}
    assert_mean(both, 7)


@pytest.mark.parametrize("cell", [*LAWS, "poisson(4)", "7"])
@pytest.mark.parametrize("second", ["0", "pert(1, 2, 9)", "gamma(3, 1)"])
def test_any_age_gives_a_time(cell, second):
    left = remainders(cell, second, 300_000, count=20)
    for days in (drawn(left)[1], left.means()):
        assert ((days >= 0) & (days < 1e6)).all()


def test_an_aged_purchase_has_the_lead_and_transit_time_that_are_left():
    """The two add up to a triangle from 10 to 30, whose last 5 days have a mean of 5 ÷ 3."""
    found = arrivals(
        cells={"placed": -25},
        supply='supplier,product,lead_time; S,P,"uniform(10, 20)"',
        lanes='origin,destination,transit_time; S,DC,"uniform(0, 10)"; DC,C,',
    )
    assert_mean(found, 5 / 3)


@pytest.mark.parametrize(
    ("cells", "mean"), [({"arrives": 6}, 6 + 5), ({"arrives": -4}, 3), ({"arrives": -11, "placed": -12}, 5)]
)
def test_an_overdue_purchase_draws_its_delay_given_that_it_has_not_come(cells, mean):
    found = arrivals(cells=cells, supply='supplier,product,lead_time,delay; S,P,"uniform(10, 20)","uniform(0, 10)"')
    assert_mean(found, mean)


def test_a_shutdown_holds_the_aged_purchases_that_are_drawn_as_still_there():
    """Of lead times from 13 to 20 that fit an age of 15, those from 15 on are not over."""
    found = arrivals(
        cells={"placed": -15}, supply='supplier,product,lead_time; S,P,"uniform(10, 20)"', disruptions=strike()
    )
    assert_mean(found > 20, 5 / 7)


def test_a_row_keeps_its_draw_whatever_other_rows_there_are():
    def found(*rows):
        pipeline = "; ".join(["origin,destination,product,quantity,order,placed", *rows])
        result = outcome(BUYER, supply='supplier,product,lead_time; S,P,"uniform(10, 30)"', pipeline=pipeline)
        return result.pipeline.set_index("order").arrived

    alone = found("S,DC,P,1,B,-5")
    among_others = found("S,DC,P,1,A,-5", "S,DC,P,1,C,-9", "S,DC,P,1,B,-5")
    assert alone["B"] == among_others["B"]
    assert among_others.is_unique


@pytest.mark.parametrize(("cells", "mean"), [({"placed": -15}, 8.5), ({"arrives": 4}, 4 + 5)])
def test_a_planner_sees_mean_dates_and_no_draw(cells, mean):
    supply = 'supplier,product,lead_time,delay; S,P,"uniform(10, 30)","uniform(0, 10)"'
    model = build(BUYER, supply=supply, pipeline=row(**cells))
    positions = [twin.Position.opening(model.network), *(twin.Simulation(model, seed).position() for seed in range(20))]
    (seen,) = {(each.receipts.arrives.item(), each.receipts.route.item()) for each in positions}
    assert seen == (pytest.approx(mean, rel=1e-3), 0)


def test_a_plan_has_an_open_transfer_ready_when_it_is_to_leave():
    model = build(
        TIERS,
        supply="supplier,product,lead_time,unit_cost; S,P,3,3",
        inventory="site,product,policy,initial,holding_cost; Hub,P,plan,0,1; DC,P,none,0,0",
        orders="date,customer,product,quantity; 12,C,P,10",
        pipeline=row("Hub", arrives=12),
    )
    for position in (twin.Position.opening(model.network), twin.Simulation(model).position()):
        assert position.owed.tolist() == [0, 10]
        assert position.transfers.due.tolist() == [pytest.approx(10)]
    found = twin.Simulation(model.edited(*optimizer.plan(model, bucket=1, fill_rate=1).edits)).run().kpis
    assert_counts(found, fill_rate=1, purchase_cost=30, holding_cost=0)


def test_referenced_rows_are_saved_with_their_promise_and_arrival(tmp_path):
    pipeline = "origin,destination,product,quantity,order,arrives; S,DC,P,4,PO-1,10; S,DC,P,5,,3; ,DC,P,6,PO-2,3"
    scenarios.run(build(BUYER, pipeline=pipeline, disruptions=strike()), replications=2, out=tmp_path / "out")
    found = scenarios.Results.open(tmp_path / "out").pipeline
    assert found.replication.tolist() == [0, 0, 1, 1]
    expected = {
        "order": ["PO-2", "PO-1"], "origin": ["", "S"], "destination": ["DC", "DC"], "product": ["P", "P"],
        "quantity": [6, 4], "received_units": [6, 4], "promised": [3, 10], "arrived": [3, 30],
    }  # fmt: skip
    assert found[:2][list(expected)].astype(object).fillna("").to_dict("list") == expected


def test_a_row_whose_origin_has_no_lane_arrives_at_its_date():
    lanes = "origin,destination; S,DC; DC,C"
    model = build(BACKED_UP, lanes=lanes, pipeline=row("B", arrives=10), disruptions=strike("B"))
    assert "no one lane carries 'P' from 'B' to 'DC'" in str(model.warnings[0])
    assert twin.Simulation(model).run().kpis.wait == 10


@pytest.mark.parametrize(
    ("cells", "words"),
    [
        ({}, "column arrives: this is blank, and so is placed"),
        ({"origin": "", "placed": -3}, "without an origin"),
        ({"origin": "", "arrives": 3, "shipped": "no"}, "needs an origin"),
        ({"placed": 2, "arrives": 9}, "column placed: it is after the start"),
        ({"placed": -2, "arrives": -4}, "it is before placed"),
        ({"origin": "B", "placed": -2}, "no one lane carries 'P' from 'B' to 'DC'"),
        ({"origin": "B", "arrives": 5, "shipped": "no"}, "no one lane carries"),
        ({"origin": "C", "arrives": 5}, "'C' is a customer"),
        ({"arrives": "soon"}, "column arrives"),
        ({"arrives": 5, "expires": 46400}, "spreadsheet"),
    ],
)
def test_a_row_that_contradicts_itself_is_one_fault(cells, words):
    (fault,) = faults(BACKED_UP, lanes="origin,destination; S,DC; DC,C", pipeline=row(**cells))
    assert "row 2" in fault
    assert words in fault


def test_a_sync_keeps_what_an_export_says_of_purchases_and_lots(tmp_path):
    folder = write(tmp_path / "model", BUYER, orders=None, demand="customer,product,quantity; C,P,0")
    stock = {"Plant": "DC", "Material": "P", "On hand": [5, 7], "Best before": ["2027-03-04", "2027-03-20"]}
    purchases = {
        "PO number": ["4500-1", "4500-2", "4500-3"],
        "Vendor": ["S", "S", "Acme"],
        "Vendor name": "Somebody",
        "Plant": "DC",
        "Material": "P",
        "Open qty": 10,
        "Order date": ["2027-02-24", "2027-02-20", "2027-02-20"],
        "Delivery date": ["", "2027-03-09", "2027-03-05"],
        "Expiry date": ["2027-03-31", "", ""],
    }
    snapshot = {"stock": pd.DataFrame(stock), "pipeline": pd.DataFrame(purchases)}
    synced = twin.sync(folder, snapshot, "2027-03-01")
    assert any("no site Acme" in str(warning) for warning in synced.warnings)
    model = twin.load(synced.folder)
    assert model.network.pipeline.placed.tolist() == [-9, -9, -5]
    found = twin.Simulation(model, trace=True).run()
    assert found.pipeline.set_index("order").arrived.to_dict() == {"4500-1": 12, "4500-2": 8, "4500-3": 4}
    expired = found.events.query("event == 'expired'")
    assert expired[["time", "quantity"]].values.tolist() == [[3, 5], [19, 7], [30, 10]]
    with pytest.raises(twin.InputError, match="20 units were still to arrive"):
        twin.sync(folder, {"stock": snapshot["stock"]}, "2027-03-07")


def with_open_supply(seed):
    """A random network with rows of every kind on its lanes, and some of their origins shut."""
    tables = random_network(seed)
    network = twin.load(tables).network
    routes = network.routes[network.routes.to_stock]
    dice = np.random.default_rng(seed)
    picked = routes[dice.integers(len(routes), size=25)]
    placed = -dice.integers(0, 9, 25)
    origins = network.sites.site[picked.origin]
    tables["pipeline"] = pd.DataFrame(
        {
            "origin": origins,
            "destination": network.sites.site[picked.destination],
            "product": network.products.product[picked.product],
            "quantity": dice.integers(1, 40, 25),
            "placed": placed,
            "arrives": np.where(dice.random(25) < 0.3, np.nan, placed + dice.integers(0, 25, 25)),
            "shipped": dice.choice(["", "", "yes", "no"], 25),
            "expires": dice.choice(["", "", "", "9"], 25),
            "order": dice.choice(["a", "b", "c"], 25),
        }
    )
    tables["supply"]["delay"] = "exponential(2)"
    tables["products"] = tables["products"].assign(disposal_cost=2, whole="no")
    strikes = pd.DataFrame({"disruption": ["one", "two"], "target": origins[:2], "start": [0, 3], "duration": 6})
    tables["disruptions"] = pd.concat([tables.get("disruptions"), strikes], ignore_index=True)
    return tables


@pytest.mark.parametrize("seed", range(25))
def test_the_accounts_add_up_whatever_is_open_and_however_it_is_sorted(seed):
    tables = with_open_supply(seed)
    tables["settings"] = tables["settings"].query("setting != 'warmup'")
    found = twin.Simulation(twin.load(tables), trace=True).run()
    for cost in ("purchase_cost", "holding_cost", "transport_cost"):
        assert found.days[cost].sum() == pytest.approx(found.kpis[cost])
    received = found.events.query("event == 'received' and order <= 25")
    assert found.pipeline.received_units.sum() == pytest.approx(received.quantity.sum())
    shuffled = tables | {"pipeline": tables["pipeline"].sample(frac=1, random_state=seed)}
    pd.testing.assert_frame_equal(twin.Simulation(twin.load(shuffled)).run().pipeline, found.pipeline)


def test_a_reference_is_on_every_row_of_its_order_in_the_trace():
    orders = "date,customer,product,quantity,order; 0,C,P,10,SO-1"
    model = build(BACKED_UP, orders=orders, pipeline=row(arrives=10, order="PO-7"), disruptions=strike(start=3))
    events = twin.Simulation(model, trace=True).run().events
    purchase = events[events.reference == "PO-7"]
    assert purchase.order.nunique() == 1
    assert {"pipeline", "withdrawn", "rerouted", "purchased", "shipped", "received"} <= set(purchase.event)
    assert purchase.customer_order.isna().all()
    assert set(events[events.reference == "SO-1"].event) >= {"customer_order", "shipped"}
