"""The KPIs, and their detail by stock, lane, line, fleet, crew, site and customer."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from twin.clock import DAY, ticks
from twin.kernel import OpeningState
from twin.kpis import COSTS, KPIS
from twin.network import Network, lookup, total
from twin.simulation.reports import customers, steps
from twin.simulation.reports.capital import Capital
from twin.simulation.reports.cost_to_serve import Activity, CostToServe, Spending
from twin.simulation.reports.ledger import (
    Columns,
    Counters,
    RunLedger,
    overheads,
    ratio,
    share,
    stack,
    sum_all,
    sum_by,
)
from twin.tables import Array

_COUNTED_TIMES = ("running", "setup", "repair", "halted", "starved", "unstaffed")


class ConservationError(AssertionError):
    """Units appeared or vanished. This is a fault in the engine, never in the model."""


class Accounts:
    """The figures of several replications, each with a row in every array.

    Raises:
        ConservationError: If a replication's units don't add up.
    """

    def __init__(
        self,
        network: Network,
        opening: OpeningState,
        ledgers: Sequence[RunLedger],
        capital: Capital,
    ) -> None:
        settings = network.settings
        self._network = network
        self._ledgers = ledgers
        self._capital = capital
        self._days = settings.horizon - settings.warmup
        self._window = ticks([settings.warmup, settings.horizon])
        open_days = [np.diff(accrual.until(self._window))[0] for accrual in network.accruals]
        self._open_days = np.array(open_days)
        self._has_storage = np.isfinite(network.sites.storage)
        at_warmup = stack([ledger.opening for ledger in ledgers])
        at_horizon = stack([ledger.closing for ledger in ledgers])

        def counters(name: str, rows: slice | Array = slice(None)) -> Counters:
            before = opening.table(name, at_warmup)[:, rows]
            after = opening.table(name, at_horizon)[:, rows]
            return Counters(before, after, self._window)

        self._stocks = counters("stocks", slice(len(network.stocks)))
        self._sources = counters("stocks")
        self._sites = counters("sites", np.flatnonzero(self._has_storage))
        self._routes = counters("routes")
        self._demand = counters("demand")
        self._lines = counters("lines")
        self._routings = counters("routings")
        self._by_products = counters("by_products")
        self._fleets = counters("fleets")
        self._crews = counters("crews")
        self._clock = counters("clock")
        self._pipeline = counters("pipeline")
        self._landings = counters("landings")
        self._check_conservation()

    def _check_conservation(self) -> None:
        came = self._units_that_came()
        went = self._units_accounted_for()
        adds_up = np.abs(came - went) <= 1e-7 * came + 1e-9
        if adds_up.all():
            return
        replication, product = np.argwhere(~adds_up)[0]
        name = self._network.products.product[product]
        raise ConservationError(
            f"{came[replication, product]} units of {name!r} came in, but "
            f"{went[replication, product]} are accounted for. "
            "This is a fault in chaintwin; please report it."
        )

    def _units_that_came(self) -> Array:
        """By product, since the start."""
        network = self._network
        count = len(network.products)
        routes = network.routes
        on_hand = total(network.stocks.product, network.stocks.initial, count)
        pipeline = self._pipeline.closing
        # A purchase that has left its supplier since counts among what was bought.
        opened_with = pipeline["units"] * pipeline["shipped"] + self._prepaid(pipeline)
        under_way = sum_by(network.pipeline.product, opened_with, count)
        shipped = self._routes.closing["shipped"]
        bought = sum_by(routes.product, shipped * routes.from_supplier, count)
        made = sum_by(network.routings.product, self._routings.closing["produced"], count)
        made += sum_by(network.by_products.by_product, self._by_products.closing["produced"], count)
        return np.asarray(on_hand + under_way + bought + made)

    def _units_accounted_for(self) -> Array:
        """By product: sold, consumed, written off or still owned."""
        network = self._network
        count = len(network.products)
        routes = network.routes
        shipped = self._routes.closing["shipped"]
        sold = sum_by(routes.product, shipped * routes.to_customer, count)
        stocks = self._stocks.closing
        used_up = stocks["consumed"] + stocks["expired"] + stocks["destroyed"]
        owned = self._owned(stocks, self._pipeline.closing)
        return np.asarray(sold + sum_by(network.stocks.product, used_up + owned, count))

    def _prepaid(self, pipeline: Array) -> Array:
        """The units of each open purchase that are still at its supplier."""
        return np.asarray(pipeline["at_origin"] * (self._network.pipeline.supply >= 0))

    def _owned(self, stocks: Array, pipeline: Array) -> Array:
        """By stock: on hand, on the way, or paid for before the start."""
        network = self._network
        prepaid = sum_by(network.pipeline.stock, self._prepaid(pipeline), len(network.stocks))
        return np.asarray(stocks["on_hand"]["amount"] + stocks["under_way"] + prepaid)

    def _by_source(self, field: str) -> Array:
        """A counter of the routes, summed for each stock that ships."""
        routes = self._network.routes
        count = len(self._network.stocks)
        # All suppliers share one spare group.
        source = np.where(routes.from_stock, routes.source_stock, count)
        return sum_by(source, self._routes[field], count + 1)[:, :count]

    @cached_property
    def _by_stock(self) -> Columns:
        """With the work in progress apart, as the Network has it."""
        stocks = self._stocks
        ordered = self._by_source("ordered")
        opening_area, closing_area = stocks.areas("on_hand")
        holding = closing_area * stocks.closing["holding_cost"]
        holding -= opening_area * stocks.opening["holding_cost"]
        network = self._network
        disposal = stocks["expired"] * network.products.disposal_cost[network.stocks.product]
        return {
            "on_hand": (closing_area - opening_area) / DAY / self._days,
            "closing_on_hand": stocks.closing["on_hand"]["amount"],
            "ordered_units": ordered,
            "fill_rate": share(self._by_source("filled"), ordered),
            "lost_units": self._by_source("lost"),
            "backlog": stocks.days("backlog") / self._days,
            "outbound_units": self._by_source("shipped"),
            "consumed_units": stocks["consumed"],
            "expired_units": stocks["expired"],
            "destroyed_units": stocks["destroyed"],
            "replenishments": stocks["replenishments"],
            "holding_cost": holding + stocks["holding_correction"] + disposal,
        }

    def _on_line(self, of_routings: Array) -> Array:
        return sum_by(self._network.routings.line, of_routings, len(self._network.lines))

    def _machine_hours(self) -> Columns:
        """Each line's utilization, and its hours by what they went on."""
        lines = self._network.lines
        times = Counters(self._lines.opening["times"], self._lines.closing["times"], self._window)
        hours = {name: times[name] * 24 / DAY for name in _COUNTED_TIMES}
        machines = np.where(np.isfinite(lines.machines), lines.machines, np.nan)
        scheduled = 24 * machines * self._open_days[lines.calendar]
        used = {
            "running_hours": hours["running"],
            "setup_hours": hours["setup"],
            "down_hours": hours["repair"] + hours["halted"],
            "starved_hours": hours["starved"],
            "unstaffed_hours": hours["unstaffed"],
        }
        idle = scheduled - sum(used.values())
        closed = 24 * machines * self._days - scheduled
        return {
            "utilization": share(hours["running"] + hours["setup"], scheduled),
            **used,
            "idle_hours": idle.round(9).clip(0),
            "closed_hours": closed.round(9) + np.zeros_like(idle),
        }

    def _by_lane(self) -> Columns:
        routes = self._routes
        network = self._network
        for_goods = routes["shipped"] * network.routes.emissions
        amounts = {
            "shipments": routes["shipments"],
            "units": routes["shipped"],
            "lateral_units": routes["shipped"] * network.routes.lateral,
            "in_transit": routes.closing["transit_area"] / DAY / self._days,
            "emissions": for_goods + routes["shipments"] * network.routes.vehicle_emissions,
            "transport_cost": self._transport_cost,
            "purchase_cost": routes["purchase_cost"],
        }
        by_lane = {name: self._on_lane(values) for name, values in amounts.items()}
        lane = lookup(network.routes.lane, network.landings.route, -1)
        duty = {"duty_cost": self._landed("duty_cost", lane, len(network.lanes))}
        return by_lane | duty | self._freight()

    def _on_lane(self, of_routes: Array) -> Array:
        return sum_by(self._network.routes.lane, of_routes, len(self._network.lanes))

    def _freight(self) -> Columns:
        network = self._network
        if not network.products.weight.any():
            nothing = np.zeros((len(self._ledgers), len(network.lanes)))
            return {"tonnes": nothing, "tonne_km": nothing}
        tonnes = self._routes["shipped"] * network.products.weight[network.routes.product] / 1000
        tonne_km = tonnes * np.nan_to_num(network.routes.distance)
        return {"tonnes": self._on_lane(tonnes), "tonne_km": self._on_lane(tonne_km)}

    def _landed(self, cost: str, group: Array, count: int) -> Array:
        """A cost of the landings, summed by group. A `group` of -1 is none."""
        return sum_by(group % (count + 1), self._landings[cost], count + 1)[:, :count]

    @cached_property
    def _transport_cost(self) -> Array:
        """By route, with what was paid for receiving."""
        network = self._network
        if not len(network.landings):
            return self._routes["cost"]
        receiving = self._landed("receiving_cost", network.landings.route, len(network.routes))
        return np.asarray(self._routes["cost"] + receiving)

    @cached_property
    def _receiving_off_lanes(self) -> Array:
        """By landing: what the rows of the pipeline that have no route paid."""
        return np.asarray(self._landings["receiving_cost"] * (self._network.landings.route < 0))

    def _by_line(self) -> Columns:
        routings = self._routings
        emissions = routings["started"] * self._network.routings.emissions
        is_last_step = self._network.routings.stage == 0
        on_hand = self._by_stock["on_hand"]
        waiting = steps.waiting_by_line(self._network, on_hand, routings["started"])
        return {
            **self._machine_hours(),
            "jobs": self._on_line(routings["jobs"]),
            "setups": self._on_line(routings["setups"]),
            "failures": self._lines["failures"],
            "produced_units": self._on_line(routings["produced"] * is_last_step),
            "processed_units": self._on_line(routings["produced"]),
            "work_in_progress": waiting,
            "emissions": self._on_line(emissions),
            "production_cost": self._on_line(routings["cost"]) + self._lines["cost"],
        }

    def _by_fleet(self) -> Columns:
        away = self._fleets.days("away")
        available = self._network.fleets.vehicles * self._days
        return {"vehicles_away": away / self._days, "utilization": share(away, available)}

    def _by_crew(self) -> Columns:
        crews = self._network.crews
        at_work = self._crews.days("at_work")
        scheduled = crews.size * self._open_days[crews.calendar]
        return {"worked_hours": 24 * at_work, "utilization": share(at_work, scheduled)}

    def _by_site(self) -> Columns:
        overflow = self._sites.days("overflow")
        daily_cost = self._network.sites.overflow_cost[self._has_storage]
        return {"overflow": overflow / self._days, "overflow_cost": overflow * daily_cost}

    def _by_reference(self) -> Columns:
        pipeline = self._network.pipeline
        rows = self._pipeline.closing[:, pipeline.order != ""]
        promised = pipeline.arrives[pipeline.order != ""]
        has_come = (rows["received"] > 0) & (rows["parts"] == 0)
        return {
            "quantity": rows["units"],
            "received_units": rows["received"],
            "promised": np.broadcast_to(promised, rows.shape),
            "arrived": np.where(has_come, rows["arrived"] / DAY, np.nan),
        }

    @cached_property
    def _detail(self) -> dict[str, Columns]:
        return {
            "stocks": steps.by_finished_stock(self._network, self._by_stock),
            "lanes": self._by_lane(),
            "lines": self._by_line(),
            "fleets": self._by_fleet(),
            "crews": self._by_crew(),
            "sites": self._by_site(),
            "pipeline": self._by_reference(),
        }

    def tables(self) -> dict[str, Columns]:
        """The KPIs, and the detail that they are summed from, by the name of the table."""
        detail = self._detail
        kpis = self._service() | self._flows(detail) | self._money(detail)
        kpis |= self._capital.kpis(kpis, self._stocks, self._routes, self._clock)
        return {"kpis": {name: kpis[name] for name in KPIS}, **detail}

    def by_limit(self) -> Columns:
        """What each lane with a limit shipped in a day, and each such site made."""
        limits = self._network.limits
        limit = np.append(limits.of_route, limits.of_routing)
        units = np.hstack([self._routes["shipped"], self._routings["produced"]])
        in_all = sum_by(limit[limit >= 0], units[:, limit >= 0], len(limits))
        return {"units_a_day": in_all / self._days}

    def by_customer(self, cost_to_serve: CostToServe) -> Columns:
        """Service and money by row of demand, and last for no customer."""
        routings = self._routings
        activity = Activity(
            shipped=self._routes["shipped"],
            on_hand=self._by_stock["on_hand"],
            started=routings["started"],
            setups=routings["setups"],
            worked_days=routings["worked"] / DAY,
        )
        costs = cost_to_serve.parts(self._spending(), activity)
        return customers.by_customer(self._network, self._routes, self._demand, costs)

    def _spending(self) -> Spending:
        network = self._network
        overflow = np.zeros((len(self._ledgers), len(network.sites)))
        overflow[:, self._has_storage] = self._detail["sites"]["overflow_cost"]
        destroyed = self._stocks["destroyed"] * network.stocks.value
        return Spending(
            purchases=self._routes["purchase_cost"],
            transport=self._transport_cost,
            receiving=self._receiving_off_lanes,
            duties=self._landings["duty_cost"],
            shortage=customers.sum_by_demand(network, self._penalties) + self._demand["fines"],
            holding=self._by_stock["holding_cost"],
            stock_change=self._stock_change - destroyed + self._by_product_credits(),
            destroyed=destroyed,
            overflow=overflow,
            jobs=self._routings["cost"],
            machines=self._lines["cost"],
            overheads=self._overheads,
        )

    def _by_product_credits(self) -> Array:
        """By stock: a by-product takes its value off the cost of what it came with."""
        network = self._network
        by_products = network.by_products
        count = len(network.stocks)
        value = self._by_products["produced"] * network.products.value[by_products.by_product]
        received = sum_by(by_products.by_product_stock, value, count)
        return np.asarray(received - sum_by(by_products.stock, value, count))

    def _service(self) -> Columns:
        routes = self._routes
        demand = self._demand
        ordered = sum_all(routes["ordered"])
        lines = sum_all(demand["prompt_lines"] + demand["lines"])

        def orders(field: str) -> Array:
            # The lines' fractions of their orders add up to whole orders.
            return np.asarray(sum_all(demand["prompt_orders"] + demand[field]).round())

        completed = orders("completed")
        return {
            "orders": orders("orders").astype(int),
            "order_lines": lines,
            "line_fill_rate": ratio(lines - sum_all(demand["missed_lines"]), lines),
            "ordered_units": ordered,
            "fill_rate": share(sum_all(routes["filled"]), ordered),
            "otif": ratio(orders("in_full"), orders("judged")),
            "shipped_units": sum_all(routes["delivered"]),
            "lost_units": sum_all(routes["lost"]),
            "wait": ratio(sum_all(demand["wait"]) / DAY, completed),
            "backlog": sum_all(self._sources.days("backlog")) / self._days,
        }

    def _flows(self, detail: dict[str, Columns]) -> Columns:
        stocks = detail["stocks"]
        lanes = detail["lanes"]
        lines = detail["lines"]
        return {
            "on_hand": sum_all(stocks["on_hand"]),
            "expired_units": sum_all(stocks["expired_units"]),
            "destroyed_units": sum_all(stocks["destroyed_units"]),
            "in_transit": sum_all(lanes["in_transit"]) + self._in_transit_off_lanes(),
            "produced_units": sum_all(lines["produced_units"]),
            "utilization": self._utilization(lines["running_hours"] + lines["setup_hours"]),
            "emissions": sum_all(lanes["emissions"]) + sum_all(lines["emissions"]),
        }

    def _in_transit_off_lanes(self) -> Array:
        """The time average of the pipeline that had shipped, and of the goods at gates."""
        settings = self._network.settings
        pipeline = self._pipeline.closing
        arrives = np.where(pipeline["shipped"], pipeline["wait"] / DAY, 0)
        days_counted = arrives.clip(settings.warmup, settings.horizon) - settings.warmup
        at_gates = self._clock.days("at_gates")[:, 0]
        return np.asarray((sum_all(pipeline["units"] * days_counted) + at_gates) / self._days)

    def _utilization(self, busy_hours: Array) -> Array:
        lines = self._network.lines
        is_finite = np.isfinite(lines.machines)
        hours_a_day = 24 * lines.machines[is_finite]
        scheduled = hours_a_day @ self._open_days[lines.calendar[is_finite]]
        return share(sum_all(busy_hours * is_finite), scheduled)

    @cached_property
    def _overheads(self) -> Array:
        """The cost of each."""
        network = self._network
        usual = overheads(network, self._window, [])[:, 0]
        costs = np.tile(usual, (len(self._ledgers), 1))
        for place, ledger in enumerate(self._ledgers):
            if ledger.surcharges:
                costs[place] = overheads(network, self._window, ledger.surcharges)[:, 0]
        return costs

    @cached_property
    def _penalties(self) -> Array:
        """What lost and overdue units cost, by route."""
        routes = self._routes
        lost_sales = routes["all_lost"] * routes.closing["lost_cost"]
        backorders = routes.days("overdue") * routes.closing["backorder_cost"] * DAY
        return np.asarray(lost_sales + backorders)

    def _money(self, detail: dict[str, Columns]) -> Columns:
        routes = self._routes
        holding = sum_all(detail["stocks"]["holding_cost"])
        overflow = sum_all(detail["sites"]["overflow_cost"])
        kpi_of_overhead = self._network.overheads.kpi
        costs = {name: sum_all(self._overheads[:, kpi_of_overhead == name]) for name in COSTS}
        costs["purchase_cost"] += sum_all(detail["lanes"]["purchase_cost"])
        costs["production_cost"] += sum_all(detail["lines"]["production_cost"])
        costs["transport_cost"] += sum_all(detail["lanes"]["transport_cost"])
        costs["transport_cost"] += sum_all(self._receiving_off_lanes)
        costs["duty_cost"] += sum_all(self._landings["duty_cost"])
        costs["holding_cost"] += holding + overflow
        costs["shortage_cost"] += sum_all(self._penalties)
        costs["shortage_cost"] += sum_all(self._demand["fines"])
        costs["stock_change_cost"] += sum_all(self._stock_change)
        total_cost = np.asarray(sum(costs.values()))
        revenue = sum_all(routes["revenue"])
        return {
            **costs,
            "total_cost": total_cost,
            "revenue": revenue,
            "profit": revenue - total_cost,
        }

    @cached_property
    def _stock_change(self) -> Array:
        """The fall in the value of each stock's goods. A running job counts at its materials."""
        network = self._network
        value = network.stocks.value
        units_fewer = self._owned(self._stocks.opening, self._pipeline.opening)
        units_fewer -= self._owned(self._stocks.closing, self._pipeline.closing)
        more_in_process = self._routings["in_process"] * network.materials
        by_stock = sum_by(network.routings.stock, more_in_process, len(value))
        return np.asarray(units_fewer * value - by_stock)
