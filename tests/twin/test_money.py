"""Duties, receiving costs, prices over time, payment terms, working capital and cash."""

import numpy as np
import pytest
from networks import random_network, tied_network
from support import PLANT, SHOP, assert_counts, build, faults, frames, kpis, orders, outcome, write

import scenarios
import twin

TRADER = SHOP | {
    "settings": "setting,value; horizon,30",
    "products": "product,price; P,7",
    "supply": "supplier,product,unit_cost; S,P,4",
    "inventory": "site,product,policy,order_up_to; DC,P,base_stock,100",
    "demand": "customer,product,interval,quantity; C,P,1,10",
}
"""Sells and buys 10 units on each of the days 1 to 29."""
BY_SEA = "origin,destination,transit_time; S,DC,3; DC,C,0"
PROMOTED = {
    "demand": "customer,product,interval,quantity,profile; C,P,1,10,promotion",
    "profiles": "profile,when,factor,price; promotion,20.5,2,0.8; promotion,25.5,1,1",
}


def duty(rows, **changes):
    return kpis(TRADER, duties="origin,destination,product,rate,per_unit,first,last; " + rows, **changes).duty_cost


def warnings(**changes):
    return " | ".join(map(str, build(TRADER, **changes).warnings))


def on_terms(customer, supplier, settings="horizon,30"):
    return {
        "settings": f"setting,value; {settings}",
        "demand": f"customer,product,interval,quantity,payment_terms; C,P,1,10,{customer}",
        "supply": f"supplier,product,unit_cost,payment_terms; S,P,4,{supplier}",
    }


# Duties and receiving costs.


def test_a_duty_and_a_promotion_each_hold_for_their_time():
    found = kpis(TRADER, duties="origin,destination,rate,first; S,DC,0.25,10.5", **PROMOTED)
    assert_counts(found, duty_cost=240, purchase_cost=1360, revenue=2240, ordered_units=340, total_cost=1600)


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ("S,DC,,25%,,,", 290),
        ("S,DC,,25%,2,,", 870),
        ("S,DC,,,1,10,12", 30),
        ("S,DC,,,1,,; S,DC,,,3,20,", 19 * 10 + 10 * 30),
        ("S,DC,,,1,,; S,DC,,,3,20,21; S,DC,,,5,21,21", 27 * 10 + 30 + 50),
        ("kind=supplier,*,,,1,,; S,DC,P,0,,,9", 200),
        ("kind=supplier,*,,,1,,; S,DC,P,,2,,", 580),
        ("DC,C,,50%,,,", 580),
        ("*,*,,,1,,", 580),
    ],
)
def test_the_row_that_holds_is_the_most_precise_and_then_the_latest(rows, expected):
    assert duty(rows) == pytest.approx(expected)


def test_duty_goes_by_the_arrival_and_not_by_the_departure():
    assert duty("S,DC,,,1,10,", lanes=BY_SEA) == 20 * 10
    assert duty("S,DC,,,1,,", lanes=BY_SEA, settings="setting,value; horizon,30; warmup,10.5") == 19 * 10
    assert duty("DC,C,,,1,,", lanes="origin,destination,transit_time; S,DC,0; DC,C,4") == 25 * 10


def test_goods_at_a_shut_gate_pay_the_duty_of_the_day_that_they_are_let_in():
    shut = "disruption,target,start,duration; strike,DC,7.5,5"
    # What left on the days 5 to 9 is let in at 12.5.
    assert duty("S,DC,,,1,12.25,12.75", lanes=BY_SEA, disruptions=shut) == 50


def test_duty_is_on_the_price_that_was_paid_and_on_the_good_units():
    dear = "disruption,target,effect,factor,start,duration; spike,S,cost,3,4.5,1"
    assert duty("S,DC,,25%,,,", lanes=BY_SEA, disruptions=dear) == pytest.approx(26 * 10 + 20)
    assert duty("S,DC,,25%,,,", supply="supplier,product,unit_cost,yield; S,P,4,0.5") == pytest.approx(290)


def test_the_pipeline_is_paid_for_but_still_owes_its_duty_and_receiving():
    found = outcome(
        TRADER,
        sites="site,kind,receiving_cost; S,supplier,; T,supplier,; DC,warehouse,0.5; C,customer,",
        supply="supplier,product,unit_cost; S,P,4; T,P,8",
        lanes=BY_SEA,
        demand="customer,product,quantity; C,P,0",
        pipeline="origin,destination,product,quantity,arrives; S,DC,P,10,2; S,DC,P,20,9; T,DC,P,40,2; ,DC,P,80,2",
        duties="origin,destination,rate; *,DC,25%",
    )
    assert_counts(found.kpis, purchase_cost=0, duty_cost=30 + 2 * 40, transport_cost=75)
    assert found.lanes.query("origin == 'S'")[["duty_cost", "transport_cost"]].values.tolist() == [[30, 15]]
    assert found.customers.cost_to_serve.sum() == pytest.approx(185)


def test_a_site_pays_nothing_to_receive_what_it_makes():
    found = kpis(
        PLANT,
        sites="site,kind,receiving_cost; F,factory,5; C,customer,1",
        orders=orders((1, "P", 3)),
        pipeline="destination,product,quantity,arrives; F,P,2,1",
    )
    assert found.transport_cost == 3


def test_receiving_is_a_cost_of_the_site_that_receives_and_of_those_that_it_serves():
    found = twin.Simulation(
        build(
            TRADER,
            sites="site,kind,receiving_cost; S,supplier,; DC,warehouse,0.5; C,customer,0.1",
            duties="origin,destination,per_unit; S,DC,2",
            disruptions="disruption,target,effect,factor,start; overtime,DC,cost,2,20",
        ),
        daily_by="site",
        trace=True,
    ).run()
    assert_counts(
        found.customers.iloc[0][3:].astype(float).rename(None), inbound_cost=95 + 100, outbound_cost=29, duty_cost=580
    )
    by_site = found.days.groupby("site", observed=True)[["transport_cost", "duty_cost"]].sum()
    assert by_site.loc["DC"].tolist() == pytest.approx([224, 580])
    traced = found.events.groupby("event", observed=True).cost.sum()
    assert traced[["duty_charged", "receiving_charged"]].tolist() == pytest.approx([580, 224])


def test_tariffs_have_the_landed_cost():
    network = build(
        TRADER,
        sites="site,kind,receiving_cost; S,supplier,; DC,warehouse,0.5; C,customer,",
        duties="origin,destination,rate,first; S,DC,0.75,20",
    ).network
    assert network.tariffs().linear_rate.tolist() == pytest.approx([0.5 + 3 / 3, 0])
    assert network.duty_between(20, 20).tolist() == [3, 0]
    assert network.products.value.tolist() == [4]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("S,DC,0.1,9,3", "row 2, column last: it is before first"),
        ("S,DC,0.1,3,; S,DC,0.2,3,9", "row 3, column origin: this row and row 2 both apply to S, DC, P"),
        ("S,*,0.1,,; *,DC,0.2,,; S,DC,0,,5", "both apply"),
        ("C,DC,0.1,,", "'C' is a customer"),
        ("S,DX,0.1,,", "row 2, column destination"),
        ("S,DC,25,,", "row 2, column rate"),
        ("S,DC,0.1,46000,", "spreadsheet's number"),
    ],
)
def test_a_bad_duty_is_a_fault(rows, message):
    assert message in " ".join(faults(TRADER, duties="origin,destination,rate,first,last; " + rows))


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("S,C,0.1,,", "no lane carries such goods"),
        ("*,DC,0.1,,; S,DC,0.2,,", "row 2: no lane carries such goods between these sites, or another row covers"),
        ("S,DC,0.1,40,", "at no time in the run"),
        ("S,DC,5,,", "If 5% is meant"),
        ("S,DC,0.1,,9; S,DC,0.2,10,", "row 2, column last: a date is the start of its day"),
    ],
)
def test_a_doubtful_duty_gets_a_warning(rows, message):
    assert message in warnings(duties="origin,destination,rate,first,last; " + rows)


def test_named_duties_add_up_and_a_later_row_is_never_hidden_silently():
    titles = "origin,destination,product,rate,first,duty; S,DC,P,0.25,,; "
    usual = kpis(TRADER, duties=titles.removesuffix("; ")).duty_cost
    from_later = kpis(TRADER, duties="origin,destination,rate,first; S,DC,0.5,10.5").duty_cost
    both = kpis(TRADER, duties=titles + "S,DC,*,0.5,10.5,tariff").duty_cost
    assert 0 < usual != from_later and both == pytest.approx(usual + from_later)
    (fault,) = faults(TRADER, duties=titles + "S,DC,*,0.5,10.5,")
    assert "row 3, column first: this row starts later than row 2" in fault


def test_terms_may_be_written_as_on_an_invoice():
    assert build(TRADER, **on_terms("Net 30", "net45")).network.demand.payment_terms[0] == 30


def test_a_price_in_place_of_a_factor_gets_a_warning():
    demand = "customer,product,profile; C,P,sale"
    assert "multiplies the price by 79" in warnings(demand=demand, profiles="profile,when,factor,price; sale,5,1,79")


def test_other_cells_without_effect_get_a_warning():
    assert not warnings(duties="origin,destination,rate,first; S,DC,0.1,; S,DC,0.2,10")
    assert "no cost to take a share of" in warnings(duties="origin,destination,rate; S,DC,0.1", supply=SHOP["supply"])
    assert "receives nothing" in warnings(sites="site,kind,receiving_cost; S,supplier,1; DC,warehouse,; C,customer,")


def test_the_duties_of_a_closed_site_go_with_it():
    changes = {
        "sites": "site,kind,status; S,supplier,; T,supplier,closed; DC,warehouse,; C,customer,",
        "duties": "origin,destination,per_unit; S,DC,1; T,DC,9",
    }
    assert not warnings(**changes)
    assert kpis(TRADER, **changes).duty_cost == 290


# Prices.


def test_a_line_keeps_the_price_of_the_moment_that_it_was_ordered():
    late = {"inventory": SHOP["inventory"], "lanes": BY_SEA}
    assert kpis(TRADER, **PROMOTED | late).revenue == pytest.approx(21 * 70 + 5 * 20 * 5.6)


def test_listed_lines_take_the_price_of_their_date_unless_they_have_their_own():
    found = kpis(
        TRADER,
        demand="customer,product,quantity,profile; C,P,0,weekends",
        profiles="profile,when,factor,price; weekends,Sat Sun,3,0.5; weekends,10,1,2",
        orders="date,customer,product,quantity,price; -2,C,P,1,; -3,C,P,10,; 5,C,P,100,; 6,C,P,1000,1; 14,C,P,2,",
        inventory="site,product,policy,order_up_to; DC,P,base_stock,2000",
    )
    assert found.revenue == pytest.approx(3.5 + 70 + 350 + 1000 + 28)


def test_a_fine_is_a_share_of_the_promoted_value():
    found = kpis(
        TRADER,
        demand="customer,product,quantity,profile,fine_share; C,P,0,sale,0.1",
        profiles="profile,when,factor,price; sale,0,1,0.5",
        orders=orders((1, "P", 200)),
        lanes=BY_SEA,
    )
    assert found.shortage_cost == pytest.approx(70)


# Working capital and cash.


def test_working_capital_is_stock_and_what_customers_owe_less_what_is_owed_to_suppliers():
    found = kpis(TRADER, **on_terms(30, 20, "horizon,150; warmup,50"))
    assert_counts(found, stock_value=400, working_capital=1700, cash_flow=3000, profit=3000)
    assert_counts(found, days_of_supply=10, turns=36.5, cash_to_cash=10 + 30 - 20)


def test_terms_and_a_warm_up_that_are_not_whole_days():
    found = outcome(
        TRADER,
        settings="setting,value; horizon,6; warmup,2.5",
        demand="customer,product,quantity,payment_terms; C,P,0,36h",
        supply="supplier,product,unit_cost,payment_terms; S,P,4,0.5",
        orders=orders((1.25, "P", 10), (2.75, "P", 1), (5, "P", 2)),
    )
    # Customers pay at 2.75, 4.25 and 6.5, and the supplier is paid at 1.75, 3.25 and 5.5.
    owed = 70 * 0.25 + 7 * 1.5 + 14 * 1 - 4 * 0.5 - 8 * 0.5
    assert_counts(found.kpis, working_capital=400 + owed / 3.5, cash_flow=77 - 12)
    assert found.days.cash_flow.tolist() == pytest.approx([0, -40, 70, -4, 7, -8])
    assert found.days.receivables.tolist() == pytest.approx([0, 70, 7, 7, 0, 14])
    assert found.days.payables.tolist() == pytest.approx([0, 0, 4, 0, 0, 0])


def test_what_is_owed_at_the_start_is_paid_evenly_over_the_terms():
    found = outcome(TRADER, **on_terms(10, 5, "horizon,30; receivables,700; payables,200"))
    assert found.days.cash_flow.tolist()[:5] == pytest.approx([30] * 5)
    assert found.days.receivables.tolist() == pytest.approx([630] * 10 + [700] * 20)
    # Of the 29 sales and purchases, the last 9 and 4 are unpaid for less than their terms.
    owed = 700 * 5 + 70 * (20 * 10 + 45) - 200 * 2.5 - 40 * (25 * 5 + 10)
    assert_counts(found.kpis, working_capital=400 + owed / 30, cash_flow=29 * 30)


def test_an_opening_balance_is_shared_by_what_each_customer_would_owe():
    model = build(
        TRADER,
        settings="setting,value; horizon,30; receivables,600",
        sites="site,kind; S,supplier; DC,warehouse; C,customer; D,customer; E,customer",
        lanes="origin,destination; S,DC; DC,*",
        demand="customer,product,quantity,payment_terms; C,P,10,10; D,P,10,20; E,P,10,0",
    )
    first_day = twin.Simulation(model, daily_by="customer").run().days.query("day == 0").set_index("customer")
    assert first_day.receivables[["C", "D", "E"]].tolist() == pytest.approx([200 - 20, 400 - 20, 0])


def test_terms_that_outlast_the_warm_up_ask_for_the_opening_balance():
    assert "Give `receivables` in settings, or a `warmup`" in warnings(**on_terms(10, 0))
    assert "Give `payables`" in warnings(**on_terms(5, 10, "horizon,30; warmup,5"))
    assert not warnings(**on_terms(10, 10, "horizon,30; warmup,10"))
    assert not warnings(**on_terms(10, 10, "horizon,30; receivables,0; payables,0"))


def test_goods_are_owned_from_the_supplier_until_they_leave_for_the_customer():
    found = outcome(
        PLANT,
        settings="setting,value; horizon,10",
        sites="site,kind; S,supplier; F,factory; C,customer",
        products="product; P; M",
        supply="supplier,product,unit_cost,lead_time; S,M,3,1",
        lanes="origin,destination,transit_time; S,F,2; F,C,4",
        bom="product,component,quantity; P,M,2",
        routings="line,product,batch_time,unit_cost,hold; L,P,1.5,4,1",
        orders=orders((1, "P", 5)),
    )
    # Materials worth 30 travel from 2 to 4 and are in work until 5.5. The goods, worth 50, leave at 6.5.
    assert found.days.stock_value.tolist() == pytest.approx([0, 0, 30, 30, 30, 50, 0, 0, 0, 0])
    assert_counts(found.kpis, stock_value=(30 * 3.5 + 50) / 10, days_of_supply=155 / 50)


def test_an_open_purchase_is_owned_and_paid_for_until_it_is_refunded():
    found = outcome(
        TRADER,
        settings="setting,value; horizon,10; payables,0",
        sites="site,kind; S,supplier; T,supplier; DC,warehouse; C,customer",
        supply="supplier,product,unit_cost,lead_time,payment_terms; S,P,4,0,30; T,P,5,2,3",
        lanes="origin,destination,priority; S,DC,1; T,DC,2; DC,C,1",
        inventory=SHOP["inventory"],
        demand="customer,product,quantity; C,P,0",
        pipeline="origin,destination,product,quantity,arrives; S,DC,P,10,8",
        disruptions="disruption,target,start; fire,S,2",
    )
    assert found.days.stock_value.tolist() == pytest.approx([40, 40, 0, 0] + [40] * 6)
    assert found.days.cash_flow.tolist() == pytest.approx([0, 0, 40, 0, 0, 0, 0, -50, 0, 0])


def test_an_investment_is_paid_at_once_and_written_off_over_its_life():
    model = twin.load(
        frames(TRADER, settings="setting,value; horizon,30; warmup,10"),
        {"scenarios": {"robot": {"cost": {"once": 1000, "life": 100}}}},
    )
    found = twin.Simulation(model.scenario("robot")).run()
    assert_counts(found.kpis, profit=600 - 200, cash_flow=600 - 1000)
    assert found.days.cash_flow.tolist()[9:12] == pytest.approx([30, -970, 30])


def test_the_ratios_are_blank_for_goods_without_value():
    found = kpis(TRADER, supply=SHOP["supply"])
    assert found.stock_value == 0
    assert found[["turns", "days_of_supply", "cash_to_cash"]].isna().all()


def with_warmup(seed, days):
    tables = (tied_network if seed % 2 else random_network)(seed, 20)
    return twin.load(tables).edited({"table": "settings", "set": {"warmup": days}})


@pytest.mark.parametrize("seed", range(24))
def test_profit_is_the_cash_flow_and_the_growth_of_working_capital(seed):
    found = twin.Simulation(with_warmup(seed, 4), daily_by=["site", "customer"]).run()
    days = found.days.groupby("day").sum(numeric_only=True)
    growth = days.iloc[-1] - days.iloc[3]
    close = {"rel": 1e-9, "abs": 1e-6}
    assert growth.stock_value == pytest.approx(-found.kpis.stock_change_cost, **close)
    assert found.kpis.cash_flow + growth.working_capital == pytest.approx(found.kpis.profit, **close)
    for name in ("cash_flow", "duty_cost", "transport_cost"):
        assert days[name][4:].sum() == pytest.approx(found.kpis[name], **close)
    assert found.customers.duty_cost.sum() == pytest.approx(found.kpis.duty_cost, **close)
    assert found.customers.margin.sum() == pytest.approx(found.kpis.profit, **close)


@pytest.mark.parametrize("seed", range(0, 24, 2))
def test_what_is_owed_on_average_is_what_the_trace_says(seed):
    model = with_warmup(seed, 5.5).edited({"table": "settings", "set": {"receivables": 0, "payables": 0}})
    model = model.edited(
        {"table": "demand", "set": {"payment_terms": 3.25}},
        {"table": "supply", "set": {"payment_terms": 7.5}},
        {"table": "profiles", "set": {"price": 1}},
    )
    found = twin.Simulation(model, trace=True).run()
    sales = found.events.query("event == 'shipped' and customer_order.notna()")
    purchases = found.events.query("event == 'purchased' and cost > 0")

    def mean_unpaid(amounts, times, terms):
        return amounts @ (np.clip(times + terms, 5.5, 20) - np.clip(times, 5.5, 20)) / 14.5

    owed = mean_unpaid(30 * sales.quantity, sales.time, 3.25) - mean_unpaid(purchases.cost, purchases.time, 7.5)
    assert found.kpis.working_capital - found.kpis.stock_value == pytest.approx(owed)


def test_a_scenario_adds_a_duty_and_a_lever_moves_it():
    row = {"origin": "kind=supplier", "destination": "*", "rate": "25%", "first": 20}
    written = {
        "scenarios": {"tariff": {"edits": [{"table": "duties", "add": [row]}]}},
        "levers": {"rate": {"table": "duties", "scale": "rate", "range": [1, 3]}},
    }
    model = twin.load(frames(TRADER, duties="origin,destination,rate; kind=supplier,*,5%"), written)
    found = scenarios.sweep(model.scenario("tariff"), points=2, replications=1, workers=1)
    assert found.kpis.duty_cost.tolist()[-2:] == pytest.approx([19 * 2 + 10 * 10, 3 * 138])


def test_a_sync_keeps_the_dates_of_duties(tmp_path):
    model = write(tmp_path / "model", TRADER, duties="origin,destination,per_unit,first; S,DC,1,20")
    snapshot = write(tmp_path / "today", {"stock": "site,product,quantity; DC,P,100"})
    synced = twin.sync(model, snapshot, date="2027-01-14")
    assert twin.Simulation(twin.load(synced.folder)).run().kpis.duty_cost == 20 * 10
