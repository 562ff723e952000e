"""Turns the kernel's counters into KPIs and their detail, for many replications at once."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from twin.clock import DAY
from twin.kernel import Image
from twin.kpis import COSTS, KPIS
from twin.network import Network, total
from twin.tables import Array

Columns = dict[str, Array]
"""Each column has a row for each replication."""


class ConservationError(AssertionError):
    """Units appeared or vanished. This is a fault in the engine, never in the model."""


@dataclass(frozen=True)
class Ledger:
    """One replication's snapshots at the end of the warm-up, and at the horizon."""

    opening: Array
    closing: Array


@dataclass(frozen=True)
class _Counters:
    """One table of several ledgers. Indexing gives what a field gained over the measured window."""

    opening: Array
    closing: Array

    def __getitem__(self, field: str) -> Array:
        return np.asarray(self.closing[field] - self.opening[field])

    def days(self, level: str) -> Array:
        return np.asarray((self.closing[level]["area"] - self.opening[level]["area"]) / DAY)


def _stack(snapshots: list[Array]) -> Array:
    return snapshots[0][None] if len(snapshots) == 1 else np.stack(snapshots)


def _by(group: Array, amounts: Array, count: int) -> Array:
    """Sums each replication's amounts by group."""
    cells = (np.arange(len(amounts))[:, None] * count + group).ravel()
    return total(cells, amounts.ravel(), len(amounts) * count).reshape(len(amounts), count)


def _sum(amounts: Array) -> Array:
    # NumPy adds in an order that depends on the memory layout, and so on how many replications share the array.
    return np.asarray(np.ascontiguousarray(amounts).sum(axis=1))


def ratio(part: ArrayLike, whole: ArrayLike) -> Array:
    """Blank where there is nothing under the line."""
    return np.asarray(np.divide(part, np.where(np.greater(whole, 0), whole, np.nan)))


class Accounts:
    """Raises ConservationError if a replication's units don't add up."""

    def __init__(self, network: Network, image: Image, ledgers: Sequence[Ledger]) -> None:
        self.network = network
        self.days = network.settings.horizon - network.settings.warmup
        sides = _stack([ledger.opening for ledger in ledgers]), _stack([ledger.closing for ledger in ledgers])
        self._stocks = _Counters(*(image.table("stocks", side)[:, : len(network.stocks)] for side in sides))
        self._routes, self._demand, self._lines, self._routings, self._clock = (
            _Counters(*(image.table(name, side) for side in sides))
            for name in ("routes", "demand", "lines", "routings", "clock")
        )
        self._sold = network.routes.buyer >= len(network.stocks)
        self._check_conservation()

    @property
    def events(self) -> Array:
        """Customer orders, replenishment orders and agenda entries, warm-up included."""
        return np.asarray(self._clock.closing["events"][:, 0])

    def _check_conservation(self) -> None:
        network, stocks, count = self.network, self._stocks.closing, len(self.network.products)
        routes, shipped = network.routes, self._routes.closing["shipped"]
        opening = total(network.stocks.product, network.stocks.initial, count)
        opening += total(network.pipeline.product, network.pipeline.quantity, count)
        came = opening + _by(routes.product, shipped * (routes.source >= len(network.stocks)), count)
        came += _by(network.routings.product, self._routings.closing["produced"], count)
        went = _by(routes.product, shipped * self._sold, count)
        went += _by(network.stocks.product, stocks["consumed"] + _owned(stocks), count)
        for replication, product in np.argwhere(~(np.abs(came - went) <= 1e-7 * came + 1e-9))[:1]:
            raise ConservationError(
                f"{came[replication, product]} units of {network.products.product[product]!r} came in, but "
                f"{went[replication, product]} are accounted for. This is a fault in chaintwin; please report it."
            )

    def stocks(self) -> Columns:
        stocks, routes, count = self._stocks, self._routes, len(self.network.stocks)
        source = np.minimum(self.network.routes.source, count)

        def from_here(amounts: Array) -> Array:
            return _by(source, amounts, count + 1)[:, :count]

        ordered = from_here(routes["ordered"] + routes["prompt"])
        return {
            "on_hand": stocks.days("on_hand") / self.days,
            "closing_on_hand": stocks.closing["on_hand"]["amount"],
            "ordered_units": ordered,
            "fill_rate": _share(from_here(routes["filled"] + routes["prompt"]), ordered),
            "lost_units": from_here(routes["lost"]),
            "backlog": from_here(routes.days("backlog")) / self.days,
            "outbound_units": from_here(routes["shipped"]),
            "consumed_units": stocks["consumed"],
            "replenishments": stocks["replenishments"],
            "holding_cost": stocks.days("on_hand") * self.network.stocks.holding_cost,
        }

    def lanes(self) -> Columns:
        routes = self._routes
        amounts = {
            "shipments": routes["shipments"],
            "units": routes["shipped"],
            "in_transit": routes.closing["transit_area"] / DAY / self.days,
            "transport_cost": routes["cost"],
            "purchase_cost": routes["purchase_cost"],
        }
        return {
            name: _by(self.network.routes.lane, values, len(self.network.lanes)) for name, values in amounts.items()
        }

    def lines(self) -> Columns:
        lines, busy = self.network.lines, self._lines.days("busy")

        def on_line(field: str) -> Array:
            return _by(self.network.routings.line, self._routings[field], len(lines))

        return {
            "utilization": _share(busy, np.where(np.isfinite(lines.machines), lines.machines * self.days, 0)),
            "busy_hours": 24 * busy,
            "jobs": on_line("jobs"),
            "setups": on_line("setups"),
            "produced_units": on_line("produced"),
            "production_cost": on_line("cost") + 24 * busy * lines.hourly_cost,
        }

    def tables(self) -> dict[str, Columns]:
        stocks, lanes, lines = self.stocks(), self.lanes(), self.lines()
        network, routes, demand, settings = self.network, self._routes, self._demand, self.network.settings
        terms = {name: _on_routes(network, name) for name in ("price", "lost_cost", "backorder_cost")}
        prompt_units, prompt_orders = _sum(routes["prompt"]), _sum(demand["prompt"])
        ordered = _sum(routes["ordered"]) + prompt_units
        finite = np.isfinite(network.lines.machines)
        pipeline_days = np.clip(network.pipeline.arrives, settings.warmup, settings.horizon) - settings.warmup
        shortage = routes["all_lost"] * terms["lost_cost"] + routes.days("overdue") * terms["backorder_cost"]
        kpis = {
            "orders": _sum(demand["orders"]),
            "ordered_units": ordered,
            "fill_rate": _share(_sum(routes["filled"]) + prompt_units, ordered),
            "otif": ratio(_sum(demand["in_full"]) + prompt_orders, _sum(demand["orders"])),
            "shipped_units": _sum(routes["delivered"]) + prompt_units,
            "lost_units": _sum(routes["lost"]),
            "wait": ratio(_sum(demand["wait"]) / DAY, _sum(demand["completed"]) + prompt_orders),
            "backlog": _sum(routes.days("backlog")) / self.days,
            "on_hand": _sum(stocks["on_hand"]),
            "in_transit": _sum(lanes["in_transit"]) + (pipeline_days * network.pipeline.quantity).sum() / self.days,
            "produced_units": _sum(lines["produced_units"]),
            "expired_units": 0 * ordered,
            "destroyed_units": 0 * ordered,
            "utilization": _share(
                _sum(lines["busy_hours"] * finite), network.lines.machines[finite].sum() * 24 * self.days
            ),
            "purchase_cost": _sum(lanes["purchase_cost"]),
            "production_cost": _sum(lines["production_cost"]),
            "transport_cost": _sum(lanes["transport_cost"]),
            "holding_cost": _sum(stocks["holding_cost"]),
            "fixed_cost": np.full(len(ordered), network.sites.fixed_cost.sum() * self.days),
            "shortage_cost": _sum(shortage),
            "action_cost": 0 * ordered,
            "stock_change_cost": self._stock_change(),
            "revenue": _sum(routes["shipped"] * terms["price"]),
        }
        kpis["total_cost"] = np.asarray(sum(kpis[name] for name in COSTS))
        kpis["profit"] = kpis["revenue"] - kpis["total_cost"]
        return {"kpis": {name: kpis[name] for name in KPIS}, "stocks": stocks, "lanes": lanes, "lines": lines}

    def _stock_change(self) -> Array:
        network, needs = self.network, self.network.needs
        value = network.products.value[network.stocks.product]
        materials = total(needs.stock, needs.quantity * value[needs.component_stock], len(value))
        fall = _sum((_owned(self._stocks.opening) - _owned(self._stocks.closing)) * value)
        return np.asarray(fall - _sum(self._routings["in_process"] * materials[network.routings.stock]))


def _owned(stocks: Array) -> Array:
    return np.asarray(stocks["on_hand"]["amount"] + stocks["under_way"])


def _share(part: Array, whole: ArrayLike) -> Array:
    """A ratio that rounding dust can't leave a hair away from 1."""
    share = ratio(part, whole)
    return np.where(np.abs(share - 1) < 1e-12, 1.0, share)


def _on_routes(network: Network, term: str) -> Array:
    """A column of `demand` for each route, and 0 for those between sites."""
    return np.asarray(np.append(np.zeros(len(network.stocks)), network.demand.columns[term])[network.routes.buyer])
