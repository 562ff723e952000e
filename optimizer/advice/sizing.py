"""Sizes today's orders tier by tier from the customers, and then within the stock at hand."""

import math
from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from optimizer.advice import rationing
from optimizer.advice.chain import Chain, Requirement
from optimizer.advice.futures import Amounts
from optimizer.advice.prospects import Prospects
from optimizer.advice.rationing import Claim
from optimizer.advice.sources import Lots
from twin import toolkit
from twin.toolkit import Floats, Ints

MOST_EVENTS_KEPT = 15_000_000
_ANY_SOURCE = ("available", "split", "most_stock")


class Outlook(NamedTuple):
    """What comes of a stock's order.

    Attributes:
        gain: By how much it lowers the expected cost, against waiting for the next review.
        arrives: When it is usable in half of the futures.
        covers_until: When the next review's order would be.
        demand: What is expected to fall due until then.
        demand_high: What that stays below in 95% of the futures.
        fill_without: The fill rate between those two days, without the order.
        fill_with: Likewise, with it.
        fill_rate: The stock's target, or NaN.
        on_order: What it awaits already.
        days: Some days from the start.
        levels: For those, the rows that `Prospects.follow` gives.
        later_arrivals: When the orders of later reviews are usable, on average.
        later_units: Their mean good units.
    """

    gain: float
    arrives: float
    covers_until: float
    demand: float
    demand_high: float
    fill_without: float
    fill_with: float
    fill_rate: float
    on_order: float
    days: Floats
    levels: Floats
    later_arrivals: Floats
    later_units: Floats


class Sizing:
    """Today's order of each stock.

    Attributes:
        units: What each orders, before yield.
        wanted: What it would order if nothing were short.
        limit: For the stocks whose order was cut, what it was cut to fit.
        waits: For the stocks whose source lacks some of the goods today, the days until it has
            them, and its name.
        outlooks: Of each stock that can order.
    """

    def __init__(self, chain: Chain, progress: Callable[[int, int], None]) -> None:
        self._chain = chain
        self._progress = progress
        self._kept: dict[int, Prospects] = {}
        self._events_kept = 0
        stocks = chain.network.stocks
        self.units = np.zeros(len(stocks))
        self.wanted = np.zeros(len(stocks))
        self.limit: dict[int, str] = {}
        self.waits: dict[int, tuple[float, str]] = {}
        self.outlooks: dict[int, Outlook] = {}
        self._charges = chain.rhythms.charge.copy()
        self._free = self._room()
        self._has_sources = np.isin(stocks.stock, chain.sources.graph.users)
        is_limited = np.isfinite(chain.capacities.most_a_day())
        is_limited[chain.capacities.per_order.nonzero()[1]] = True
        sized = np.flatnonzero(chain.is_sized)
        self._planned = len(sized)
        self._done = 0
        for places in toolkit.members(stocks.tier[sized]):
            tier = sized[places]
            for shipment in toolkit.members(chain.rhythms.shipment[tier]):
                together = tier[shipment]
                self._size(together[chain.rhythms.is_today[together]])
                self._settle(together[~is_limited[together]])
            self._fit_capacities(tier[is_limited[tier]])
            self._settle(tier[is_limited[tier]])
        self._fit_sources()

    def _prospects(self, stock: int) -> Prospects:
        """They are kept until the stock is settled, as far as memory allows."""
        if stock in self._kept:
            return self._kept[stock]
        prospects = self._chain.prospects(stock)
        if self._events_kept + prospects.size <= MOST_EVENTS_KEPT:
            self._events_kept += prospects.size
            self._kept[stock] = prospects
        return prospects

    def _size(self, stocks: Ints) -> None:
        """A shipment goes if one of its stocks must order, or together they gain its fixed cost."""
        charges = self._chain.rhythms.charge
        charge = charges[stocks].sum()
        gain = 0.0
        for stock in stocks.tolist():
            self._progress(self._done, self._planned)
            self._done += 1
            self.wanted[stock], own_gain = self._wish(self._prospects(stock), charge > 0)
            gain += own_gain
        if gain <= charge * (1 + 1e-6):
            self.wanted[stocks] = 0
        ordering = stocks[self.wanted[stocks] > 0]
        parts = charges[ordering].clip(1e-300)
        self._charges[ordering] = charge * parts / parts.sum()
        self.units[stocks] = self.wanted[stocks]

    def _wish(self, prospects: Prospects, has_charge: bool) -> tuple[float, float]:
        """What a stock orders if its shipment goes, and what it gains by that."""
        if not (prospects.has_target or prospects.is_to_order):
            units, gain = prospects.cheapest()
            return _tidy(units, prospects.lots), gain
        units = prospects.for_target()
        if units > 0:
            return units, np.inf
        return (prospects.by_levels(is_forced=True) if has_charge else 0.0), 0.0

    def _room(self) -> Floats:
        """What each resource can do before its users order again, and at least one lot."""
        chain = self._chain
        capacities = chain.capacities
        days = capacities.greatest_of_users(chain.rhythms.cycle * chain.rhythms.is_today)
        lots = capacities.per_unit.multiply(chain.sources.least[None, :]) + capacities.per_order
        lots = lots.tocoo()
        one_lot = toolkit.greatest(lots.row, lots.data, len(days))
        free = capacities.free(days)
        return np.where(free > 0, np.maximum(free, one_lot), 0)

    def _fit_capacities(self, stocks: Ints) -> None:
        capacities = self._chain.capacities
        in_tier = np.isin(np.arange(len(self.units)), stocks)

        def used() -> Floats:
            units = self.units * in_tier
            return np.asarray(capacities.per_unit @ units + capacities.per_order @ (units > 0))

        load = used() / self._free.clip(1e-12)
        for resource in np.argsort(-load, kind="stable")[: (load > 1).sum()]:
            per_unit = capacities.per_unit[[resource]].toarray()[0]
            per_order = capacities.per_order[[resource]].toarray()[0]
            users = np.flatnonzero(in_tier & (per_unit + per_order > 0)).tolist()
            claims = [Claim(s, self.units[s], per_unit[s], per_order[s]) for s in users]
            self._ration(claims, self._free[resource], capacities.names[resource])
        self._free = (self._free - used()).clip(0)

    def _ration(self, claims: Iterable[Claim], room: float, name: str) -> list[int]:
        """Returns the stocks whose orders were cut."""
        claims = [claim for claim in claims if claim.units > 0]
        if sum(claim.use(claim.units) for claim in claims) <= room * (1 + 1e-9):
            return []
        cuts = []
        for claim in claims if room > 0 else ():
            cuts += rationing.possible_cuts(claim, self._prospects(claim.stock))
        lots = {claim.stock: self._chain.sources.lots(claim.stock) for claim in claims}
        rationed = (
            rationing.ration(claims, cuts, lots, room) if room > 0 else dict.fromkeys(lots, 0)
        )
        cut = [stock for stock, units in rationed.items() if units < self.units[stock]]
        for stock in cut:
            self.units[stock] = rationed[stock]
            self.limit[stock] = name
        return cut

    def _fit_sources(self) -> None:
        """Orders take no more than their sources will have before the next review."""
        chain = self._chain
        stocks = chain.network.stocks
        graph = chain.sources.graph
        is_moved = chain.sources.route[graph.users] >= 0
        may_go_elsewhere = is_moved & np.isin(stocks.sourcing[graph.users], _ANY_SOURCE)
        is_to_order = stocks.policy[graph.sources] == "on_demand"
        arcs = np.flatnonzero(~may_go_elsewhere & ~is_to_order & (self.units[graph.users] > 0))
        by_source = [arcs[each] for each in toolkit.members(graph.sources[arcs])]
        cut = set()
        for own in sorted(by_source, key=lambda own: -stocks.tier[graph.sources[own[0]]]):
            source = int(graph.sources[own[0]])
            users, user = np.unique(graph.users[own], return_inverse=True)
            per_unit = toolkit.total(user, graph.units[own]) * chain.sources.mean_yield[users]
            claims = map(Claim, users.tolist(), self.units[users], per_unit)
            until = (chain.rhythms.first + chain.rhythms.period)[users].max()
            name = f"the stock of {chain.network.stock_name(source)}"
            cut.update(self._ration(claims, self._available(source, until), name))
            self._note_waits(source, users, float(per_unit @ self.units[users]), until)
        for stock in cut:
            self.outlooks[stock], _ = self._follow(stock, self._prospects(stock))

    def _note_waits(self, source: int, users: Ints, units: float, until: float) -> None:
        """An order is dated as if it were the last that the source serves."""
        days = (day for day in range(math.ceil(until)) if self._has(source, day, units))
        wait = float(next(days, until))
        for user in users[self.units[users] > 0].tolist():
            if wait > self.waits.get(user, (0, ""))[0]:
                self.waits[user] = (wait, self._chain.network.stock_name(source))

    def _has(self, source: int, day: int, units: float) -> bool:
        return self._available(source, day + 1) >= units * (1 - 1e-9)

    def _available(self, stock: int, until: float) -> float:
        chain = self._chain
        receipts, _ = chain.futures.receipts(stock)
        known = chain.futures.known(stock)
        units = chain.opening.on_hand[stock] - known.units[known.time < until].sum()
        units += receipts.units[receipts.time < until].sum() / chain.futures.paths
        if outlook := self.outlooks.get(stock):
            units += self.units[stock] * chain.sources.mean_yield[stock] * (outlook.arrives < until)
            units += outlook.later_units[outlook.later_arrivals < until].sum()
        return max(float(units), 0.0)

    def _follow(self, stock: int, prospects: Prospects) -> tuple[Outlook, Floats]:
        """Also returns the good units that it orders on each path at each review."""
        units = self.units[stock]
        is_today = self._chain.rhythms.is_today[stock]
        without = prospects.score(0.0)
        with_order = prospects.score(units) if units else without
        orders, days, levels = prospects.follow(units if is_today else np.nan)
        orders *= prospects.terms.mean_yield
        falls_due = prospects.slots.before(np.array([prospects.covers_until - prospects.notice]))
        outlook = Outlook(
            gain=without.cost - with_order.cost - self._charges[stock] * (units > 0),
            arrives=prospects.arrives,
            covers_until=prospects.covers_until,
            demand=float(falls_due.mean()),
            demand_high=float(np.sort(falls_due[:, 0])[-1 - prospects.paths // 20]),
            fill_without=without.fill_rate,
            fill_with=with_order.fill_rate,
            fill_rate=prospects.fill_rate,
            on_order=max(prospects.terms.on_order, self._chain.on_order[stock]),
            days=days,
            levels=levels,
            later_arrivals=prospects.arrivals[:, int(is_today) : -1].mean(axis=0),
            later_units=orders[:, int(is_today) :].mean(axis=0),
        )
        return outlook, orders

    def _settle(self, stocks: Ints) -> None:
        for stock in stocks.tolist():
            prospects = self._prospects(stock)
            self.outlooks[stock], orders = self._follow(stock, prospects)
            if self._has_sources[stock]:
                self._require(stock, prospects, orders)
            if self._kept.pop(stock, None):
                self._events_kept -= prospects.size

    def _require(self, stock: int, prospects: Prospects, orders: Floats) -> None:
        """Tells the stock's sources what it will take."""
        chain = self._chain
        path, review = np.nonzero(orders)
        ordered = Amounts(path, prospects.reviews[review], orders[path, review])
        demand, _ = chain.demand(stock)
        period = chain.rhythms.period[stock]
        passed_on = _gathered(demand, prospects.reviews[-1], period, chain.days)
        lines = Amounts.joined(ordered, passed_on)
        chain.required[stock] = Requirement(lines, prospects.delay_costs(), prospects.fill_rate)


def _tidy(units: float, lots: Lots) -> float:
    """Drops the digits that the search can't tell."""
    if lots.step or units <= lots.least or math.isfinite(lots.batch):
        return units
    decimals = max(3 - math.floor(math.log10(units)), 2)
    return max(float(toolkit.rounded_down(units * 10**decimals)) / 10**decimals, lots.least)


def _gathered(lines: Amounts, after: float, period: float, until: float) -> Amounts:
    """The lines between two days, each put off to the next review."""
    path, time, units = lines.where((lines.time > after) & (lines.time < until))
    count = int((until - after) / period) + 2
    review = toolkit.rounded_up((time - after) / period).astype(int)
    totals = toolkit.total(path * count + review, units)
    path, review = np.divmod(np.flatnonzero(totals), count)
    return Amounts(path, after + period * review, totals[totals != 0])
