"""The KPIs, and their detail by stock, lane, line, fleet, crew and site."""

from collections.abc import Sequence

import numpy as np

from twin.clock import DAY, ticks
from twin.kernel import OpeningState
from twin.kpis import COSTS, KPIS
from twin.network import Network, total
from twin.simulation.reports.ledger import (
    Columns,
    Counters,
    Ledger,
    overheads,
    ratio,
    share,
    stack,
    sum_all,
    sum_by,
)
from twin.tables import Array


class ConservationError(AssertionError):
    """Units appeared or vanished. This is a fault in the engine, never in the model."""


class Accounts:
    """Raises ConservationError if a replication's units don't add up."""

    def __init__(self, network: Network, image: OpeningState, ledgers: Sequence[Ledger]) -> None:
        self._network = network
        self._ledgers = ledgers
        self._days = network.settings.horizon - network.settings.warmup
        self._window = ticks([network.settings.warmup, network.settings.horizon])
        self._open_days = np.array(
            [np.diff(accrual.until(self._window))[0] for accrual in network.accruals]
        )
        sides = (
            stack([ledger.opening for ledger in ledgers]),
            stack([ledger.closing for ledger in ledgers]),
        )

        def counters(name: str, rows: slice | Array = slice(None)) -> Counters:
            opening, closing = (image.table(name, side)[:, rows] for side in sides)
            return Counters(opening, closing, self._window)

        self._stocks = counters("stocks", slice(len(network.stocks)))
        self._sources = counters("stocks")
        self._sites = counters("sites", np.flatnonzero(np.isfinite(network.sites.storage)))
        names = "routes", "demand", "lines", "routings", "fleets", "crews", "clock"
        (
            self._routes,
            self._demand,
            self._lines,
            self._routings,
            self._fleets,
            self._crews,
            self._clock,
        ) = map(counters, names)
        self._check_conservation()

    @property
    def events(self) -> Array:
        """Customer orders, replenishment orders and agenda entries, warm-up included."""
        return np.asarray(self._clock.closing["events"][:, 0])

    def _check_conservation(self) -> None:
        network = self._network
        stocks = self._stocks.closing
        count = len(self._network.products)
        routes = network.routes
        shipped = self._routes.closing["shipped"]
        opening = total(network.stocks.product, network.stocks.initial, count)
        opening += total(network.pipeline.product, network.pipeline.quantity, count)
        came = opening + sum_by(
            routes.product, shipped * (routes.source >= len(network.stocks)), count
        )
        came += sum_by(network.routings.product, self._routings.closing["produced"], count)
        went = sum_by(routes.product, shipped * (routes.buyer >= len(network.stocks)), count)
        went += sum_by(
            network.stocks.product,
            stocks["consumed"] + stocks["expired"] + stocks["destroyed"] + _owned(stocks),
            count,
        )
        for replication, product in np.argwhere(~(np.abs(came - went) <= 1e-7 * came + 1e-9))[:1]:
            raise ConservationError(
                f"{came[replication, product]} units of {network.products.product[product]!r} came in, but "
                f"{went[replication, product]} are accounted for. This is a fault in chaintwin; please report it."
            )

    def _by_stock(self) -> Columns:
        stocks = self._stocks
        routes = self._routes
        count = len(self._network.stocks)
        source = np.minimum(self._network.routes.source, count)

        def from_here(amounts: Array) -> Array:
            return sum_by(source, amounts, count + 1)[:, :count]

        ordered = from_here(routes["ordered"])
        areas = stocks.areas("on_hand")
        holding = (
            areas[1] * stocks.closing["holding_cost"] - areas[0] * stocks.opening["holding_cost"]
        )
        return {
            "on_hand": (areas[1] - areas[0]) / DAY / self._days,
            "closing_on_hand": stocks.closing["on_hand"]["amount"],
            "ordered_units": ordered,
            "fill_rate": share(from_here(routes["filled"]), ordered),
            "lost_units": from_here(routes["lost"]),
            "backlog": stocks.days("backlog") / self._days,
            "outbound_units": from_here(routes["shipped"]),
            "consumed_units": stocks["consumed"],
            "expired_units": stocks["expired"],
            "destroyed_units": stocks["destroyed"],
            "replenishments": stocks["replenishments"],
            "holding_cost": holding + stocks["holding_correction"],
        }

    def _by_lane(self) -> Columns:
        routes = self._routes
        network = self._network
        amounts = {
            "shipments": routes["shipments"],
            "units": routes["shipped"],
            "in_transit": routes.closing["transit_area"] / DAY / self._days,
            "emissions": routes["shipped"] * network.routes.emissions,
            "transport_cost": routes["cost"],
            "purchase_cost": routes["purchase_cost"],
        }
        return {
            name: sum_by(network.routes.lane, values, len(network.lanes))
            for name, values in amounts.items()
        }

    def _by_line(self) -> Columns:
        lines = self._network.lines
        routings = self._network.routings
        opening = self._lines.opening["times"]
        closing = self._lines.closing["times"]
        hours = {
            name: (closing[name] - opening[name]) * 24 / DAY for name in closing.dtype.names or ()
        }
        machines = np.where(np.isfinite(lines.machines), lines.machines, np.nan)
        scheduled = 24 * machines * self._open_days[lines.calendar]
        split = {
            "running_hours": hours["running"],
            "setup_hours": hours["setup"],
            "down_hours": hours["repair"] + hours["halted"],
            "starved_hours": hours["starved"],
            "unstaffed_hours": hours["unstaffed"],
        }

        def on_line(amounts: Array) -> Array:
            return sum_by(routings.line, amounts, len(lines))

        return {
            "utilization": share(hours["running"] + hours["setup"], scheduled),
            **split,
            "idle_hours": (scheduled - sum(split.values())).round(9).clip(0),
            "closed_hours": (24 * machines * self._days - scheduled).round(9) + 0 * hours["setup"],
            "jobs": on_line(self._routings["jobs"]),
            "setups": on_line(self._routings["setups"]),
            "failures": self._lines["failures"],
            "produced_units": on_line(self._routings["produced"]),
            "emissions": on_line(self._routings["started"] * routings.emissions),
            "production_cost": on_line(self._routings["cost"]) + self._lines["cost"],
        }

    def tables(self) -> dict[str, Columns]:
        fleets = self._network.fleets
        crews = self._network.crews
        sites = self._network.sites
        away = self._fleets.days("away")
        at_work = self._crews.days("at_work")
        overflow = self._sites.days("overflow")
        detail = {
            "stocks": self._by_stock(),
            "lanes": self._by_lane(),
            "lines": self._by_line(),
            "fleets": {
                "vehicles_away": away / self._days,
                "utilization": share(away, fleets.vehicles * self._days),
            },
            "crews": {
                "worked_hours": 24 * at_work,
                "utilization": share(
                    at_work, crews.columns["size"] * self._open_days[crews.calendar]
                ),
            },
            "sites": {
                "overflow": overflow / self._days,
                "overflow_cost": overflow * sites.overflow_cost[np.isfinite(sites.storage)],
            },
        }
        kpis = self._service() | self._flows(detail) | self._money(detail)
        return {"kpis": {name: kpis[name] for name in KPIS}, **detail}

    def _service(self) -> Columns:
        routes = self._routes
        demand = self._demand
        ordered = sum_all(routes["ordered"])
        prompt = sum_all(demand["prompt"])
        orders, completed, judged, in_full = (
            prompt + sum_all(demand[name]) for name in ("orders", "completed", "judged", "in_full")
        )
        return {
            "orders": orders,
            "ordered_units": ordered,
            "fill_rate": share(sum_all(routes["filled"]), ordered),
            "otif": ratio(in_full, judged),
            "shipped_units": sum_all(routes["delivered"]),
            "lost_units": sum_all(routes["lost"]),
            "wait": ratio(sum_all(demand["wait"]) / DAY, completed),
            "backlog": sum_all(self._sources.days("backlog")) / self._days,
        }

    def _flows(self, detail: dict[str, Columns]) -> Columns:
        network = self._network
        settings = self._network.settings
        stocks = detail["stocks"]
        lanes = detail["lanes"]
        lines = detail["lines"]
        finite = np.isfinite(network.lines.machines)
        scheduled = (
            24 * network.lines.machines[finite] @ self._open_days[network.lines.calendar[finite]]
        )
        pipeline = network.pipeline.quantity @ (
            network.pipeline.arrives.clip(settings.warmup, settings.horizon) - settings.warmup
        )
        return {
            **{
                name: sum_all(stocks[name])
                for name in ("on_hand", "expired_units", "destroyed_units")
            },
            "in_transit": sum_all(lanes["in_transit"])
            + (pipeline + self._clock.days("at_gates")[:, 0]) / self._days,
            "produced_units": sum_all(lines["produced_units"]),
            "utilization": share(
                sum_all((lines["running_hours"] + lines["setup_hours"]) * finite), scheduled
            ),
            "emissions": sum_all(lanes["emissions"]) + sum_all(lines["emissions"]),
        }

    def _money(self, detail: dict[str, Columns]) -> Columns:
        network = self._network
        routes = self._routes
        terms = self._routes.closing
        usual = overheads(network, self._window, [])[:, 0]
        running = np.array(
            [
                overheads(network, self._window, each.surcharges)[:, 0]
                if each.surcharges
                else usual
                for each in self._ledgers
            ]
        )
        money = {name: sum_all(running[:, network.overheads.kpi == name]) for name in COSTS}
        money["purchase_cost"] += sum_all(detail["lanes"]["purchase_cost"])
        money["production_cost"] += sum_all(detail["lines"]["production_cost"])
        money["transport_cost"] += sum_all(detail["lanes"]["transport_cost"])
        money["holding_cost"] += sum_all(detail["stocks"]["holding_cost"]) + sum_all(
            detail["sites"]["overflow_cost"]
        )
        money["shortage_cost"] += sum_all(routes["all_lost"] * terms["lost_cost"])
        money["shortage_cost"] += sum_all(self._sources.days("backorder_cost")) * DAY
        money["stock_change_cost"] += self._stock_change()
        total_cost = np.asarray(sum(money.values()))
        revenue = sum_all(routes["shipped"] * terms["price"])
        return money | {
            "total_cost": total_cost,
            "revenue": revenue,
            "profit": revenue - total_cost,
        }

    def _stock_change(self) -> Array:
        network = self._network
        needs = self._network.needs
        value = network.products.value[network.stocks.product]
        materials = total(needs.stock, needs.quantity * value[needs.component_stock], len(value))
        fall = sum_all((_owned(self._stocks.opening) - _owned(self._stocks.closing)) * value)
        return np.asarray(
            fall - sum_all(self._routings["in_process"] * materials[network.routings.stock])
        )


def _owned(stocks: Array) -> Array:
    return np.asarray(stocks["on_hand"]["amount"] + stocks["under_way"])
