"""What the flow of orders must keep to on any network, read from its trace or from what waits."""

from collections import defaultdict

import numpy as np
import pandas as pd
import pytest
from networks import random_network, tied_network
from support import SHOP, build

import twin
from twin.clock import DAY
from twin.kernel import NONE
from twin.kernel.codes import Stage

any_seed = pytest.mark.parametrize("seed", range(16))
DOCKS = ["fleet", "min_load", "max_wait", "return_time", "calendar"]


def network(seed, horizon=25):
    return (tied_network if seed % 2 else random_network)(seed, horizon)


def without(tables, **columns):
    return tables | {name: tables[name].drop(columns=gone, errors="ignore") for name, gone in columns.items()}


def traced(model):
    return twin.Simulation(model, trace=True).run()


def terms_of(tables, column, blank):
    """A column of `demand`, by customer and product."""
    cells = tables["demand"].set_index(["customer", "product"]).reindex(columns=[column])[column]
    return cells.fillna(blank).to_dict()


def customer_rows(events, event):
    return events[(events.event == event) & events.customer_order.notna()]


@any_seed
def test_no_fraction_of_a_whole_product_is_anywhere_in_a_trace(seed):
    tables = network(seed)
    tables["products"]["whole"] = "yes"
    scaled = [("demand", "quantity"), ("inventory", "order_up_to"), ("bom", "quantity"), ("orders", "quantity")]
    edits = [{"table": table, "scale": {column: 1.37}} for table, column in scaled if table in tables]
    for model in (twin.load(tables), twin.load(tables).edited(*edits)):
        events = traced(model).events
        fractions = events[events["product"].notna() & (events.quantity % 1 != 0)]
        assert fractions.empty, fractions.head().to_string()


def with_complete_orders(seed):
    """Orders that ship complete and wait for ever, for ten days. Then there is ample time to serve them."""
    tables = tied_network(seed, 400)
    is_complete = (tables["demand"].customer != "C2") | (seed % 2 == 0)
    tables["demand"] = tables["demand"].assign(ship_complete=np.where(is_complete, "yes", "no"), patience="", last=10)
    if "shelf_life" in tables["products"]:
        tables["products"]["shelf_life"] *= 20
    return tables


@any_seed
def test_every_complete_order_ships_in_the_end_and_all_at_one_moment(seed):
    tables = with_complete_orders(seed)
    found = traced(twin.load(tables))
    assert found.kpis.shipped_units == pytest.approx(found.kpis.ordered_units)
    # What has left for a dock goes on as the vehicles allow.
    on_docks = found.events.query("event == 'vehicle_left'").destination
    complete = tables["demand"].query("ship_complete == 'yes'").customer
    shipped = customer_rows(found.events, "shipped")
    shipped = shipped[shipped.destination.isin(complete) & ~shipped.destination.isin(on_docks)]
    assert (shipped.groupby("customer_order").time.nunique() == 1).all()


class Waiting:
    """The orders that wait at their sources, between two moments."""

    def __init__(self, simulation):
        self.rows = simulation._engine
        self.now = simulation.env.now * DAY
        orders = self.rows["orders"][1:]
        self.orders = np.sort(orders[orders["units"] > 0], order=["key", "serial", "draw"])

    def route(self, order):
        return self.rows["routes"][order["route"]]

    def stock(self, order):
        return self.rows["stocks"][self.route(order)["source"]]

    def line(self, order):
        return None if order["line"] == NONE else self.rows["order_lines"][order["line"]]

    def is_of_complete_order(self, order):
        return self.line(order) is not None and self.line(order)["waiting_part"] != NONE

    def is_in_turn(self, order):
        is_early = self.line(order) is not None and self.line(order)["opens"] >= self.now
        return order["stage"] == Stage.AT_SOURCE and not (self.route(order)["shut"] or is_early)

    def may_ship(self, stock):
        is_open = self.rows["calendars"][stock["calendar"]]["is_open"] and not stock["shut"]
        return is_open and not self.rows["sites"][stock["site"]]["exhausted"]

    def units_for(self, order):
        """What the order's stock has free, less any lots that are too old for it."""
        stock, line = self.stock(order), self.line(order)
        min_life = 0 if line is None else self.rows["demand"][line["demand"]]["min_life"]
        too_old = sum(lot["units"] for lot in self.lots(stock) if lot["key"] < self.now + min_life)
        return stock["on_hand"]["amount"] - stock["reserved"] - too_old + 1e-10

    def lots(self, stock):
        lots = [self.rows["lots"][stock["first_lot"]]] if stock["first_lot"] != NONE else []
        for lot in lots:
            child = lot["child"]
            while child != NONE:
                lots.append(self.rows["lots"][child])
                child = lots[-1]["sibling"]
        return lots

    def could_leave(self):
        """The first orders of their stocks that could ship some units, and complete orders that could ship all."""
        first_at = {}
        ready_lines = defaultdict(list)
        wanted = defaultdict(float)
        for order in self.orders:
            source = self.route(order)["source"]
            is_next = self.is_in_turn(order) and self.may_ship(self.stock(order)) and source not in first_at
            if self.is_of_complete_order(order):
                whole = self.line(order)["order"]
                wanted[whole, source] += order["units"]
                ready_lines[whole].append(is_next and wanted[whole, source] <= self.units_for(order))
            elif is_next:
                first_at[source] = order
        ordinary = [order for order in first_at.values() if self.least_part(order) <= self.units_for(order)]
        return ordinary + [whole for whole, ready in ready_lines.items() if all(ready)]

    def least_part(self, order):
        route = self.route(order)
        return min(max(route["multiple"], 1e-5), order["units"] + 1e-5) if route["partial"] else order["units"]


@any_seed
@pytest.mark.parametrize("tables_of", [network, with_complete_orders])
def test_no_order_waits_while_it_could_ship_in_its_turn(tables_of, seed):
    simulation = twin.Simulation(twin.load(tables_of(seed)))
    for day in np.arange(0.1, 24, 0.5):
        simulation.env.run(until=day)
        assert not Waiting(simulation).could_leave(), day


def steps_with_backlog(days):
    """Ten complete orders come in a day, and goods for six."""
    model = build(
        SHOP,
        settings=f"setting,value; horizon,{days}",
        supply="supplier,product,capacity,lead_time; S,P,30,exponential(1)",
        demand="customer,product,interval,quantity,ship_complete; C,P,exponential(0.1),poisson(5),yes",
    )
    simulation = twin.Simulation(model)
    simulation.run()
    return simulation._engine.clock["steps"]


def test_a_receipt_does_not_read_a_whole_backlog_of_complete_orders():
    assert steps_with_backlog(1000) < 12 * steps_with_backlog(100)


@any_seed
def test_no_order_ships_while_one_that_ranks_before_it_waits(seed):
    # An order that stands aside, or is on a dock, holds up no other.
    tables = without(network(seed), lanes=DOCKS, demand=["ship_complete", "earliest", "min_life"])
    tables = {name: frame for name, frame in tables.items() if name not in ("disruptions", "fleets")}
    # With a share, goods wait on no dock for their mode.
    tables["lanes"]["share"] = tables["lanes"].reindex(columns=["share"]).share.fillna(1)
    rule = ["first_come", "priority", "due_date"][seed % 3]
    tables["inventory"]["allocation"] = rule
    priorities = terms_of(tables, "priority", 1)
    waiting = defaultdict(dict)
    for row in traced(twin.load(tables)).events.query("origin.notna() and origin not in ('S0', 'S1')").itertuples():
        queue = waiting[row.origin, row.product]
        order = (row.order, row.destination, row.mode if isinstance(row.mode, str) else "")
        if row.event in ("customer_order", "stock_order"):
            due = row.due if row.event == "customer_order" else row.time
            key = {"first_come": 0, "priority": priorities.get((row.destination, row.product), 1), "due_date": due}
            queue[order] = [(key[rule], row.time), row.quantity]
        elif row.event in ("shipped", "lost") and order in queue:
            assert row.event == "lost" or queue[order][0] == min(rank for rank, _ in queue.values()), row
            queue[order][1] -= row.quantity
            if queue[order][1] < 1e-7:
                del queue[order]


@any_seed
def test_what_leaves_under_one_row_of_lanes_at_one_moment_is_one_shipment(seed):
    tables = network(seed)
    shipped = traced(twin.load(tables)).events.query("event == 'shipped' and fleet.isna()")
    has_own_row = (shipped["product"] == "G1") & ("product" in tables["lanes"])
    together = shipped.groupby(["time", "origin", "destination", "mode", has_own_row], dropna=False, observed=True)
    assert (together.shipment.nunique() == 1).all()


@any_seed
def test_nothing_ships_before_its_earliest(seed):
    tables = without(network(seed), demand=["deliver_in"])
    tables["demand"] = tables["demand"].assign(due_in=3, earliest=1)
    tables["orders"] = pd.DataFrame({"date": [1], "customer": "C0", "product": "G0", "quantity": 4})
    events = traced(twin.load(tables)).events
    placed = customer_rows(events, "customer_order").groupby("order").time.first()
    shipped = customer_rows(events, "shipped")
    assert (shipped.time >= shipped.order.map(placed) + 2 - 1e-9).all()


@any_seed
def test_otif_and_fines_are_what_the_trace_shows(seed):
    tables = without(network(seed), demand=["deliver_in"])
    tables["settings"] = tables["settings"].query("setting != 'warmup'")
    tables["products"]["price"] = 30
    tables["demand"] = tables["demand"].assign(fine=3, fine_share=0.1)
    if "profiles" in tables:
        tables = without(tables, profiles=["price"])
    found = traced(twin.load(tables))
    orders = customer_rows(found.events, "customer_order").fillna({"due": np.inf}).groupby("customer_order")
    units = orders.quantity.sum()
    has_missed = units.index.isin(customer_rows(found.events, "missed_due").customer_order)
    is_judged = (orders.due.max() < 25).to_numpy()
    assert found.kpis.otif == pytest.approx(1 - has_missed[is_judged].mean())
    assert found.customers.fines.sum() == pytest.approx((3 + 0.1 * 30 * units[has_missed]).sum())
