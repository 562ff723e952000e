"""The trace, the daily series and the causes of shortage agree with the KPIs, on any network."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from networks import random_network
from support import PLANT, SHOP, build, outcome

import twin

seeds = st.integers(0, 10**6)


def close(expected):
    return pytest.approx(expected, rel=1e-7, abs=1e-5, nan_ok=True)


def without_warm_up(seed):
    tables = random_network(seed)
    tables["settings"] = tables["settings"].query("setting != 'warmup'")
    # The trace has no prices.
    tables["profiles"] = tables["profiles"].drop(columns="price", errors="ignore")
    return twin.load(tables)


def kpis_from_trace(events, model):
    """Reads the trace as its reference page describes it, with no help from the engine."""
    network, horizon = model.network, model.network.settings.horizon
    kinds = dict(zip(network.sites.site, network.sites.kind, strict=True))
    events = events.astype(dict.fromkeys(("event", "site", "origin", "destination"), object))

    def of(*names):
        return events[events.event.isin(names)]

    def area(rows, sign=1):
        return sign * (rows.quantity * (horizon - rows.time.clip(0))).sum()

    placed, shipped = of("customer_order"), of("shipped")
    sold = shipped[shipped.order.isin(placed.order)]
    lines = placed.groupby("order").agg(
        time=("time", "first"), due=("due", "first"), quantity=("quantity", "sum"), whole=("customer_order", "first")
    )
    counted = lines[lines.due < horizon]
    served = sold[sold.order.isin(counted.index)]
    totals = sold.groupby("order").agg(quantity=("quantity", "sum"), time=("time", "max")).reindex(lines.index)
    lines = lines.assign(shipped=totals.time, is_done=totals.quantity >= lines.quantity * (1 - 1e-9))
    orders = lines.groupby("whole").agg({"time": "min", "shipped": "max", "is_done": "all"}).loc[counted.whole.unique()]
    is_filled = lines.is_done & (lines.shipped <= lines.due)
    from_stock = shipped[shipped.site.map(kinds) != "supplier"]
    used_up = of("consumed", "expired", "destroyed")
    on_machines = of("running", "setting_up", "stopped")
    on_machines = on_machines[on_machines.line.isin(network.lines.line[np.isfinite(network.lines.machines)])]
    return {
        "orders": len(orders),
        "order_lines": len(counted),
        "line_fill_rate": is_filled[counted.index].mean(),
        "ordered_units": counted.quantity.sum(),
        "fill_rate": served.quantity[served.time <= served.order.map(counted.due)].sum() / counted.quantity.sum(),
        "shipped_units": served.quantity.sum(),
        "lost_units": of("lost").query("due < @horizon").quantity.sum(),
        "wait": (orders.shipped - orders.time)[orders.is_done].mean(),
        "backlog": (area(placed) - area(sold) - area(of("lost"))) / horizon,
        "on_hand": (area(of("opening_stock", "received")) - area(from_stock) - area(used_up[used_up.step.isna()]))
        / horizon,
        "produced_units": of("job_finished").quantity.sum(),
        "expired_units": of("expired").quantity.sum(),
        "destroyed_units": of("destroyed").quantity.sum(),
        "purchase_cost": of("purchased").cost.sum(),
        "revenue": 30 * sold.quantity.sum(),
        "lane_cost": of("shipped", "vehicle_left").cost.sum()
        + of("receiving_charged").dropna(subset="origin").cost.sum(),
        "duty_cost": of("duty_charged").cost.sum(),
        "busy_hours": 24 * ((horizon - on_machines.time) * np.where(on_machines.event == "stopped", -1, 1)).sum(),
    }


@given(seeds)
@settings(max_examples=60)
def test_kpis_recomputed_from_the_trace_equal_the_kernels(seed):
    model = without_warm_up(seed)
    traced = twin.Simulation(model, trace=True).run()
    lines = traced.lines[np.isfinite(model.network.lines.machines)]
    kernels = {
        **traced.kpis,
        "lane_cost": traced.lanes.transport_cost.sum(),
        "busy_hours": (lines.running_hours + lines.setup_hours).sum(),
    }
    for name, value in kpis_from_trace(traced.events, model).items():
        assert value == close(kernels[name]), name
    pd.testing.assert_series_equal(traced.kpis, twin.Simulation(model).run().kpis, check_exact=True)


@given(seeds, st.sampled_from([(), "site", ("kind", "product")]))
@settings(max_examples=60)
def test_the_days_add_up_to_the_kpis(seed, by):
    found = twin.Simulation(without_warm_up(seed), daily_by=by).run()
    days, kpis = found.days, found.kpis
    for name in [column for column in days if column.endswith("_cost")] + ["revenue", "produced_units", "lost_units"]:
        assert days[name].sum() == close(kpis[name]), name
    assert days.due_units.sum() == close(kpis.ordered_units)
    assert days.missed_units.sum() == close(kpis.ordered_units * (1 - kpis.fill_rate))
    assert days.query("day == 39").on_hand.sum() == close(found.stocks.closing_on_hand.sum())


@given(seeds)
@settings(max_examples=100)
def test_the_causes_sum_to_the_unfilled_units_and_a_lines_hours_to_all_its_time(seed):
    model = twin.load(random_network(seed))
    found, lines = twin.Simulation(model).run(), model.network.lines
    assert found.shortages.units.sum() == close(found.kpis.ordered_units * (1 - found.kpis.fill_rate))
    assert found.shortages.site.notna().all() and (found.shortages.units > 0).all()
    hours = found.lines.filter(like="_hours")[np.isfinite(lines.machines)]
    assert (hours >= 0).all(axis=None)
    assert hours.sum(axis=1).tolist() == close(24 * (40 - model.network.settings.warmup) * lines.machines[hours.index])


def test_a_lines_time_is_split_as_counted_by_hand():
    found = outcome(
        PLANT,
        settings="setting,value; horizon,7",
        sites="site,kind; S,supplier; F,factory; C,customer",
        products="product; P; M",
        supply="supplier,product,lead_time; S,M,1",
        lanes="origin,destination; S,F; F,C",
        bom="product,component,quantity; P,M,1",
        calendars="calendar,days,start,end; days,Mon-Fri,08:00,16:00",
        lines="line,site,calendar,time_between_failures,repair_time; L,F,days,6 h,1 h",
        routings="line,product,unit_time,setup_time; L,P,1 h,2 h",
        orders="date,customer,product,quantity; 0,C,P,9",
    ).lines.iloc[0]
    hours = {"running": 9, "setup": 2, "down": 1, "starved": 8, "unstaffed": 0, "idle": 20, "closed": 128}
    assert {name: found[f"{name}_hours"] for name in hours} == close(hours)


def test_ids_link_a_customers_order_to_its_job_and_its_purchase():
    model = build(
        PLANT,
        sites="site,kind; S,supplier; F,factory; C,customer",
        products="product; P; M",
        supply="supplier,product,lead_time; S,M,2",
        fleets="fleet,vehicles; van,1",
        crews="crew,size; hands,1",
        lines="line,site,crew; L,F,hands",
        lanes="origin,destination,transit_time,fleet; S,F,1,van; F,C,4,",
        bom="product,component,quantity; P,M,2",
        orders="date,customer,product,quantity; 1,C,P,3; 19,C,P,1",
    )
    events = twin.Simulation(model, trace=True).run().events
    first = events.groupby("event", observed=True).first()
    assert first.parent["production_order"] == first.order["customer_order"]
    assert first.parent["stock_order"] == first.order["production_order"] == first.order["job_started"]
    assert first.shipment["vehicle_left"] == first.shipment["received"] == first.shipment["vehicle_back"]
    assert first.loc["running", ["time", "line", "machine", "crew", "job"]].tolist() == [
        4,
        "L",
        1,
        "hands",
        first.job["job_finished"],
    ]
    assert first.loc["vehicle_back", ["time", "fleet"]].tolist() == [5, "van"]
    times = twin.flow_times(events)
    assert times.kind.tolist() == ["customer", "production", "stock"] * 2
    assert times.days.tolist() == close([3 + 3 + 4, 3 + 3, 3] + [np.nan] * 3)


@pytest.mark.parametrize(
    ("policy", "ratio"), [("base_stock,,50,", 1), ("reorder_quantity,50,,100", 100**2 * 0.7 * 0.3 / 70)]
)
def test_bullwhip_is_one_under_base_stock_and_grows_with_batching(policy, ratio):
    """A week's demand of 70 sets off one batch of 100 with a chance of 0.7, and otherwise none."""
    model = build(
        SHOP,
        settings="setting,value; horizon,14000",
        demand="customer,product,interval; C,P,exponential(0.1)",
        inventory=f"site,product,policy,reorder_point,order_up_to,order_quantity; DC,P,{policy}",
    )
    (found,) = twin.bullwhip(twin.Simulation(model, trace=True).run().events).bullwhip
    assert found == pytest.approx(ratio, rel=0.1)
