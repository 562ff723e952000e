"""All that is known of the chain, from which each stock's prospects are put together."""

from collections import defaultdict
from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

import numpy as np

import twin
from optimizer.advice import course, timeline
from optimizer.advice.capacity import Capacities
from optimizer.advice.futures import Amounts, Futures
from optimizer.advice.lead_times import LeadTimes
from optimizer.advice.prospects import DELAYS, Levels, Prospects
from optimizer.advice.rhythms import LONGEST_CYCLE, find_rhythms
from optimizer.advice.sources import find_sources
from optimizer.advice.stakes import find_stakes
from optimizer.advice.timeline import INSTANT, Block, Slots
from twin import toolkit
from twin.toolkit import Floats

DEFAULT_FILL_RATE = 0.95
UPSTREAM_SHORTFALL = 0.25
"""A stock that supplies one with a target may miss this share of what that one may."""
BUILD_AHEAD = 28.0
"""The days over which a stock with limited supply looks out for peaks."""
SHORT_LIFE = 30.0
LOTS_THAT_KEEP = 20
"""A product that keeps for longer than a short life and this many lots is taken not to expire."""


class Requirement(NamedTuple):
    """What a stock will take from its sources, and what a delay of that costs.

    Attributes:
        orders: Its good units. Beyond its own horizon, it passes its demand on as it comes.
        delay_costs: For each of DELAYS, the cost of a day for each unit a day that is so late.
        fill_rate: Its target, or NaN.
    """

    orders: Amounts
    delay_costs: Floats
    fill_rate: float


class Chain:
    """A model's stocks as the advice sees them. A stock's users must be settled before it is.

    Attributes:
        is_sized: Whether each stock orders, and its orders can come.
        is_unpriced: The stocks that got the default target, since their shortages cost nothing.
        required: The Requirement of each stock that has been settled.
        on_order: What the pipeline has for each stock, however late.
        days: How far the futures go.
    """

    def __init__(
        self,
        model: twin.Model,
        fill_rate: float | None,
        paths: int | None,
        seed: int,
        progress: Callable[[int, int], None],
    ) -> None:
        self.network = network = model.network
        self._fill_rate = fill_rate
        self.rehearsal = toolkit.Rehearsal(model, seed)
        self.opening = self.rehearsal.opening()
        self.sources = find_sources(network, self.rehearsal, self.opening)
        self.capacities = Capacities(network, self.sources, self.opening)
        self.rhythms = find_rhythms(model, self.sources, self.capacities)
        self.stakes = find_stakes(network, self.sources)
        self.lead_times = LeadTimes(model, self.rehearsal, self.sources, self.rhythms, paths)
        self.is_sized = self.sources.orders & self.lead_times.can_come
        self._life = network.products.shelf_life[network.stocks.product]
        self._most_a_day = self.capacities.most_a_day()
        self._fades, self._ends = self._horizons()
        self._reach = self._ends + self.rhythms.reviews * self.rhythms.period
        self.days = float(self._reach[self.is_sized].max(initial=1))
        self.futures = Futures(self.rehearsal, self.stakes, self.days, paths, progress)
        self._opening_lots = toolkit.opening_lots(network)
        self._arcs_from = defaultdict(list)
        for arc, source in enumerate(self.sources.graph.sources.tolist()):
            self._arcs_from[source].append(arc)
        pipeline = network.pipeline
        self.on_order = toolkit.total(pipeline.stock, pipeline.quantity, len(network.stocks))
        self.is_unpriced = np.zeros(len(network.stocks), bool)
        self.required: dict[int, Requirement] = {}

    def _horizons(self) -> tuple[Floats, Floats]:
        """An order's costs count in full for two periods or its cycle, and fade over two cycles."""
        rhythms = self.rhythms
        stakes = self.stakes
        arrives = np.quantile(self.lead_times.first, 0.9, axis=0)
        lot = np.maximum(self.sources.least, rhythms.rate * rhythms.cycle)
        life = np.where(self._life <= 3 * LONGEST_CYCLE, self._life, 0)
        keeps = life * ((life <= SHORT_LIFE) | (life * rhythms.rate < LOTS_THAT_KEEP * lot))
        builds_ahead = BUILD_AHEAD * np.isfinite(self._most_a_day)
        lasts = np.maximum.reduce([rhythms.cycle, 2 * rhythms.period, keeps, builds_ahead])
        fades = arrives + lasts + (stakes.notice + stakes.patience).clip(max=LONGEST_CYCLE)
        return fades, fades + 2 * rhythms.cycle

    def _users(self, stock: int) -> list[tuple[int, Requirement]]:
        users = self.sources.graph.users
        arcs = [arc for arc in self._arcs_from[stock] if users[arc] in self.required]
        return [(arc, self.required[users[arc]]) for arc in arcs]

    def demand(self, stock: int) -> tuple[Amounts, int]:
        """All the lines that reach a stock, and how many of the first are its own customers'."""
        own = self.futures.demand(stock)
        parts = [own, timeline.on_every_path(self.futures.known(stock), self.futures.paths)]
        count = sum(len(part.units) for part in parts)
        for arc, user in self._users(stock):
            units = user.orders.units * self.sources.graph.units[arc]
            parts.append(user.orders._replace(units=units))
        return Amounts.joined(*parts), count

    def prospects(self, stock: int) -> Prospects:
        """Puts a stock's futures, terms and goal together."""
        rhythms = self.rhythms
        paths = self.futures.paths
        first, period = rhythms.first[stock], rhythms.period[stock]
        ends = self._ends[stock]
        lines, own_lines = self.demand(stock)
        slots = Slots(lines, paths, first, period, self._reach[stock])
        lead = self.lead_times.shortest[stock]
        count = max(int(np.ceil((ends - lead - first) / period - 1e-9)), 2)
        reviews = first + period * np.arange(count + 1)
        arrivals = self.lead_times.arrivals(stock, reviews, paths)

        volume = lines.units * (lines.time <= self._reach[stock])
        own_share = volume[:own_lines].sum() / volume.sum() if volume.any() else 1.0
        own_share *= stock in self._serving
        terms = self._terms(stock, own_share)
        blocks = [
            *self._demand_blocks(stock, slots, terms),
            *self._order_blocks(stock, reviews[:-1], arrivals[:, :-1]),
            *self._opening_blocks(stock),
        ]
        return Prospects(
            events=timeline.in_order(blocks, paths, ends),
            terms=terms,
            lots=self.sources.lots(stock),
            delays=self._delays(stock, volume.sum() / paths / self._reach[stock]),
            levels=self._levels(stock, slots, reviews, arrivals),
            slots=slots,
            reviews=reviews[:-1],
            arrivals=arrivals,
            cycle=float(rhythms.cycle[stock]),
            notice=float(self.stakes.notice[stock]),
            fill_rate=self._target(stock, own_share),
            is_to_order=self.network.stocks.policy[stock] == "on_demand",
        )

    @cached_property
    def _serving(self) -> frozenset[int]:
        routes = self.network.routes
        return frozenset(routes.source[routes.to_customer & routes.first_choice].tolist())

    def _target(self, stock: int, own_share: float) -> float:
        """The strictest of those that hold for its own demand and its users'."""
        targets = [1 - UPSTREAM_SHORTFALL * (1 - user.fill_rate) for _, user in self._users(stock)]
        has_own_demand = own_share > 0 or len(self.futures.known(stock).units) > 0
        if has_own_demand and self._fill_rate is not None:
            targets.append(self._fill_rate)
        elif has_own_demand and not self.stakes.is_priced[stock]:
            is_sold = stock in self._serving
            if is_sold or not targets:
                targets.append(DEFAULT_FILL_RATE)
            self.is_unpriced[stock] = is_sold
        return float(np.fmax.reduce([np.nan, *targets]))

    def _terms(self, stock: int, own_share: float) -> course.Terms:
        stocks = self.network.stocks
        sources = self.sources
        stakes = self.stakes
        receipts, _ = self.futures.receipts(stock)
        awaited = receipts.units[receipts.time < self._ends[stock]].sum() / self.futures.paths
        write_off = sources.unit_cost[stock]
        is_ending = stakes.ends[stock] <= self._ends[stock]
        values = (
            self.opening.on_hand[stock],
            awaited,
            sources.least[stock],
            sources.step[stock],
            max(self._most_a_day[stock] * self.rhythms.cycle[stock], sources.least[stock]),
            stocks.max_stock[stock] - max(self.on_order[stock] - awaited, 0),
            sources.mean_yield[stock],
            self.rhythms.charge[stock],
            stocks.holding_cost[stock],
            own_share * stakes.backorder_cost[stock],
            own_share * stakes.late_cost[stock],
            stakes.lost_cost[stock],
            own_share * stakes.impatient[stock],
            write_off + self.network.products.disposal_cost[stocks.product[stock]],
            write_off * is_ending,
            self._ends[stock] - INSTANT if is_ending else self._fades[stock],
            self._ends[stock],
        )
        return course.Terms(*map(float, values))

    def _demand_blocks(self, stock: int, slots: Slots, terms: course.Terms) -> list[Block]:
        is_used = slots.units.any(axis=0)
        time = slots.time[:, is_used]
        units = slots.units[:, is_used]
        due = time + self.stakes.notice[stock]
        # Supply that takes no time comes between the review and these.
        blocks = [
            Block(course.DEMAND, time, units),
            Block(course.DUE, due + 10 * INSTANT, units),
        ]
        if terms.impatient > 0:
            lapses = due + self.stakes.patience[stock] + 10 * INSTANT
            blocks.append(Block(course.LAPSE, lapses, units))
        return blocks

    def _order_blocks(self, stock: int, reviews: Floats, arrivals: Floats) -> list[Block]:
        good_share = self.sources.good_share[stock]
        yields = self.sources.mean_yield[stock]
        if good_share is not None and good_share.shape is not None:
            generator = self.rehearsal.generator("yield", self.network.stock_name(stock))
            yields = good_share.draw(generator, arrivals.size).reshape(arrivals.shape)
        usable = np.where(arrivals > reviews + 10 * INSTANT, arrivals, reviews + 6 * INSTANT)
        expires = usable + max(self._life[stock] - self.sources.age[stock], 0)
        return [
            Block(course.REVIEW, reviews, 0.0),
            Block(course.ARRIVAL, usable, yields),
            Block(course.EXPIRY, expires, yields),
        ]

    def _opening_blocks(self, stock: int) -> list[Block]:
        receipts, dated = self.futures.receipts(stock)
        life = self._life[stock]
        undated = np.maximum(life, receipts.time + life - self.sources.age[stock])
        expires = np.maximum(np.where(np.isnan(dated), undated, dated), receipts.time)
        columns = (receipts.time, receipts.units, expires)
        usable, units, expires = timeline.by_path(receipts.path, self.futures.paths, *columns)
        blocks = [Block(course.RECEIPT, usable, units)]
        if np.isfinite(life):
            lots = self._opening_lots
            lots = lots[(lots.stock == stock) & (lots.expires > 0)]
            blocks.append(Block(course.OLD_EXPIRY, expires, units))
            blocks.append(Block(course.OLD_EXPIRY, lots.expires, lots.quantity))
        return blocks

    def _levels(self, stock: int, slots: Slots, reviews: Floats, arrivals: Floats) -> Levels:
        """An order must cover what falls due before the next one comes."""
        placed = reviews[:-1]
        next_comes = np.sort(arrivals, axis=1)[:, 1:]
        covers = next_comes - self.stakes.notice[stock]
        receipts, _ = self.futures.receipts(stock)
        is_late = receipts.time >= next_comes.mean(axis=0)[:, None]
        awaited = receipts.units * (receipts.time < self._ends[stock])
        too_late = is_late @ awaited / self.futures.paths
        if self.network.stocks.policy[stock] == "on_demand":
            known = self.futures.known(stock)
            is_soon = (known.time > placed[:, None]) & (known.time < covers.mean(axis=0)[:, None])
            return Levels(is_soon @ known.units, *np.zeros((3, len(placed))))
        before_next = slots.before(covers)
        needed = (before_next - slots.through(placed)).clip(0)
        further = (self.rhythms.reviews[stock] - 1) * self.rhythms.period[stock]
        extra = (slots.before(covers + further) - before_next).mean(axis=0)
        most = self._most_a_day[stock] * self.sources.mean_yield[stock] * self.rhythms.period[stock]
        mean = _built_ahead(needed.mean(axis=0), slots.through(placed).mean(axis=0), most)
        return Levels(mean, needed.std(axis=0), extra, too_late)

    def _delays(self, stock: int, rate: float) -> Floats:
        """A backlog delays all the stock's users alike, by the days that it takes to build up."""
        costs = np.zeros(len(DELAYS))
        for arc, user in self._users(stock):
            units = user.orders.units[user.orders.time <= self._reach[stock]].sum()
            flow = units / self.futures.paths / self._reach[stock]
            costs += flow * self.sources.reliance[arc] * user.delay_costs
        if not (costs.any() and rate > 0):
            return np.zeros((2, 0))
        backlogs = np.append(0, DELAYS) * rate
        slopes = np.maximum.accumulate((np.diff(costs, prepend=0) / np.diff(backlogs)).clip(0))
        return np.array([backlogs[:-1], np.diff(slopes, prepend=0)])


def _built_ahead(levels: Floats, demand_so_far: Floats, most: float) -> Floats:
    """Raises each review's level, so that later ones can be reached with the `most` a review."""
    if np.isinf(most):
        return levels
    spare = most * np.arange(len(levels)) - demand_so_far
    return np.maximum.accumulate((levels - spare)[::-1])[::-1] + spare
