"""What suppliers, lines, crews, sites and lanes can take on, and what each stock's order uses."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import sparse

import twin
from optimizer.advice.sources import Sources
from twin import toolkit
from twin.toolkit import Floats, Ints, SparseMatrix

USUAL_DAYS = 28.0


class _Kind(NamedTuple):
    """Resources of one table.

    Attributes:
        name: What a reason calls the one with a number.
        per_day: What each can do in a day that it is open.
        calendar: When that is, or -1 for always.
        of_route: The one that each route uses, or -1.
        of_routing: Likewise.
        per_unit: What a unit uses of it, by route or routing.
        per_job: What a job uses of it besides, by routing.
    """

    name: Callable[[int], str]
    per_day: Floats
    calendar: Ints | None = None
    of_route: Ints | None = None
    of_routing: Ints | None = None
    per_unit: Floats | float = 1.0
    per_job: Floats | float = 0.0


class Capacities:
    """The resources that have a limit. Matrices have a row for each, and a column for each stock.

    Attributes:
        names: As a reason calls them.
        per_unit: What a unit ordered uses, before yield.
        per_order: What an order uses, whatever its size.
        usual: What each can do in a day, on average over the next weeks.
    """

    def __init__(self, network: twin.Network, sources: Sources, opening: twin.Position) -> None:
        self._network = network
        kinds = _kinds(network)
        limited = [np.flatnonzero(np.isfinite(kind.per_day)) for kind in kinds]
        pairs = list(zip(kinds, limited, strict=True))
        self.names = [kind.name(row) for kind, rows in pairs for row in rows.tolist()]
        self._per_day = np.concatenate([kind.per_day[rows] for kind, rows in pairs])
        self._calendar = np.concatenate([_calendars(kind)[rows] for kind, rows in pairs])
        self._speed = np.ones(len(self.names))
        self._speed[: len(limited[0])] = opening.line_speed[limited[0]]

        def stacked(users: str, amounts: str, count: int) -> SparseMatrix:
            uses = [_uses(kind, users, amounts, count)[rows] for kind, rows in pairs]
            return sparse.vstack(uses, format="csr")

        routes = network.routes
        routings = network.routings
        self._of_routes = stacked("of_route", "per_unit", len(routes))
        self._of_routings = stacked("of_routing", "per_unit", len(routings))
        self._of_jobs = stacked("of_routing", "per_job", len(routings))
        count = len(network.stocks)
        makers = network.stocks.finished[routings.stock]
        route_yield = routes.of_supply(twin.means(network.supplies.good_share), 1)
        ordered = _one_a_row(routes.buyer_stock, sources.route_shares / route_yield, count)
        started = _one_a_row(makers, sources.started, count)
        per_good_unit = self._of_routes @ ordered + self._of_routings @ started
        self.per_unit = sparse.csr_array(per_good_unit.multiply(sources.mean_yield[None, :]))
        self.per_order = sparse.csr_array(self._of_jobs @ _one_a_row(makers, sources.jobs, count))
        horizon = min(USUAL_DAYS, network.settings.horizon)
        self.usual = self._per_day * self._open_share(np.full(len(self.names), horizon))

    def _open_share(self, days: Floats) -> Floats:
        """Of each one's first so many days, as far as the calendars go."""
        days = days.clip(1e-9, self._network.settings.horizon)
        shares = np.ones(len(days))
        for calendar in np.unique(self._calendar[self._calendar >= 0]):
            rows = self._calendar == calendar
            open_days = self._network.accruals[calendar].until(days[rows] * twin.DAY)
            shares[rows] = open_days / days[rows]
        return shares

    def greatest_of_users(self, values: Floats) -> Floats:
        """For each resource, the greatest of the `values` of the stocks that use it."""
        resource, stock = (self.per_unit + self.per_order).nonzero()
        return toolkit.greatest(resource, values[stock], len(self.names))

    def free(self, days: Floats) -> Floats:
        """What each can do in its first so many `days`, beyond the model's plan."""
        plan = self._network.plan
        room = self._per_day * self._speed * days * self._open_share(days)
        for uses, user, units in (
            (self._of_routes, plan.route, plan.quantity),
            (self._of_routings, plan.routing, plan.quantity),
            (self._of_jobs, plan.routing, np.ones(len(plan))),
        ):
            taken = sparse.coo_array(uses @ _one_a_row(user, units, uses.shape[1]).T)
            is_soon = plan.start[taken.col] < days[taken.row]
            room -= toolkit.total(taken.row, taken.data * is_soon, len(room))
        return np.asarray(room.clip(0))

    def most_a_day(self) -> Floats:
        """For each stock, the units that it could order if it had its resources to itself."""
        uses = sparse.coo_array(self.per_unit)
        is_used = uses.data > 0
        most = np.full(uses.shape[1], np.inf)
        np.minimum.at(most, uses.col[is_used], self.usual[uses.row[is_used]] / uses.data[is_used])
        return most


def _calendars(kind: _Kind) -> Ints:
    return np.full(len(kind.per_day), -1) if kind.calendar is None else kind.calendar


def _uses(kind: _Kind, users: str, amounts: str, count: int) -> SparseMatrix:
    resource = getattr(kind, users)
    if resource is None:
        return sparse.csr_array((len(kind.per_day), count))
    used = np.broadcast_to(getattr(kind, amounts), count)
    return sparse.csr_array(_one_a_row(resource, used, len(kind.per_day)).T)


def _one_a_row(columns: Ints, values: Floats, width: int) -> SparseMatrix:
    """A matrix with each of the `values` in its own row, unless its column is -1."""
    rows = np.flatnonzero((columns >= 0) & (values > 0))
    return sparse.csr_array((values[rows], (rows, columns[rows])), (len(columns), width))


def _kinds(network: twin.Network) -> list[_Kind]:
    """The lines come first."""
    sites = network.sites
    lines = network.lines
    crews = network.crews
    routes = network.routes
    routings = network.routings
    supplies = network.supplies
    limits = network.limits
    batch_time = twin.means(routings.batch_time)
    work = twin.means(routings.unit_time) + batch_time / routings.max_batch
    per_job = twin.means(routings.setup_time) + batch_time
    people = lines.crew_size[routings.line]
    repairs = np.nan_to_num(twin.means(lines.repair_time) / twin.means(lines.time_between_failures))
    return [
        _Kind(
            lambda line: f"the time of {lines.line[line]}",
            lines.machines / (1 + repairs),
            lines.calendar,
            of_routing=routings.line,
            per_unit=work,
            per_job=per_job,
        ),
        _Kind(
            lambda crew: f"the time of {crews.crew[crew]}",
            crews.size,
            crews.calendar,
            of_routing=lines.crew[routings.line],
            per_unit=work * people,
            per_job=per_job * people,
        ),
        _Kind(
            lambda supply: f"the capacity of {sites.site[supplies.supplier[supply]]}",
            supplies.capacity,
            of_route=routes.supply,
        ),
        _Kind(
            lambda site: f"the throughput of {sites.site[site]}",
            sites.throughput,
            of_route=routes.origin,
            per_unit=network.products.load[routes.product],
        ),
        _Kind(
            lambda limit: f"the {limits.column(limit, 'max')} of {limits.name[limit]}",
            limits.most,
            of_route=limits.of_route,
        ),
        _Kind(
            lambda limit: f"the {limits.column(limit, 'max')} of {limits.name[limit]}",
            limits.most,
            of_routing=limits.of_routing,
            per_unit=twin.means(routings.good_share),
        ),
    ]
