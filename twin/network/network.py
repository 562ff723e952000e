"""The Network: what the kernel's tables, the accounts and any planner are built from."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from twin.distributions import means
from twin.network.arrays import first_of_each, lookup, mask_of, total
from twin.network.calendars import Accrual, open_shares
from twin.network.daily_limits import DailyLimits
from twin.network.histories import Input
from twin.network.landings import mean_duty
from twin.network.multiples import raised_orders
from twin.network.profiles import Profile
from twin.network.selectors import Selectors
from twin.network.tables import (
    Bools,
    ByProducts,
    Changeovers,
    Crews,
    Demands,
    Duties,
    Fleets,
    Floats,
    Forecasts,
    Ints,
    Landings,
    Lines,
    Lots,
    Modes,
    Needs,
    Orders,
    Overheads,
    Pipeline,
    PlannedNeeds,
    PolicyRows,
    Products,
    Rates,
    Releases,
    Routes,
    Routings,
    Sites,
    Stocks,
    Supplies,
    Texts,
)
from twin.network.tariffs import Tariffs
from twin.network.working_days import WorkingDays, each_calendar
from twin.tables import Settings


@dataclass(frozen=True)
class Network:
    """A model's tables with no selector left, as NumPy columns that are linked by position.

    Times are days, and -1 stands for no row. Each table's class declares its columns.

    Attributes:
        settings: What holds for the whole model.
        selectors: Picks sites and products by name, filter or `*`.
        sites: The places of the chain that are open.
        products: All that is bought, made or sold.
        supplies: What suppliers sell.
        stocks: The stocks in use, with their policies at the start.
        later_policies: The dated rows of `inventory`, in order of `first`.
        curves: For each `curve` of a stock, the demand expected up to each whole day.
        lanes: The first route of each set whose goods can travel together.
        routes: The lanes in use, each for one product.
        landings: The ways in on which goods pay a duty or a receiving cost.
        duties: Which duty holds for each of those, and when.
        fleets: Vehicles that lanes share.
        modes: Ways to carry goods.
        rates: What those charge.
        lines: Groups of like machines.
        crews: People that lines share.
        routings: What each line can make.
        changeovers: Setups that depend on what the machine made last.
        needs: The rows of the bills of materials, each at one site.
        by_products: What jobs give besides their products.
        plan: Jobs, purchases and transfers that are fixed in advance.
        planned_needs: The components of the planned jobs.
        demand: Random orders, and the terms of all orders.
        profiles: Factors on demand over time.
        price_profiles: The factors on price of the table `profiles`. Those with none are FLAT.
        orders: The known orders.
        replay: If there is one, all the orders placed. `demand` and `orders` are still expected.
        forecast: What policies and planners expect in place of `demand`. `orders` consume it.
        pipeline: Open purchases and transfers at the start.
        count: The rows of `stock`. `opening_lots` fits them to each stock's `initial`.
        calendars: The ticks at which each opens and closes, in turn.
        accruals: Each calendar's open days, then whatever else overheads build up with.
        overheads: Costs that run whatever happens.
        inputs: What comes from a history.
        left_out: The names of each `line`, `crew` and `fleet` that only closed sites have.
        is_counted: Whether the opening stock comes from a count, in the table `stock`.
    """

    settings: Settings
    selectors: Selectors
    sites: Sites
    products: Products
    supplies: Supplies
    stocks: Stocks
    later_policies: PolicyRows
    curves: Floats
    lanes: Routes
    routes: Routes
    landings: Landings
    duties: Duties
    fleets: Fleets
    modes: Modes
    rates: Rates
    lines: Lines
    crews: Crews
    routings: Routings
    changeovers: Changeovers
    needs: Needs
    by_products: ByProducts
    plan: Releases
    planned_needs: PlannedNeeds
    demand: Demands
    profiles: list[Profile]
    price_profiles: list[Profile]
    orders: Orders
    replay: Orders | None
    forecast: Forecasts
    pipeline: Pipeline
    count: Lots
    calendars: list[Ints]
    accruals: list[Accrual]
    overheads: Overheads
    inputs: tuple[Input, ...]
    left_out: Mapping[str, Texts]
    is_counted: bool

    @property
    def starts_from_real_state(self) -> bool:
        """Whether day 0 is the chain as it is, which a warm-up would throw away.

        A count says so. So do open orders, unless they only prime a warm-up.
        """
        has_open_orders = len(self.pipeline) > 0 or bool((self.orders.date < 0).any())
        return self.is_counted or (has_open_orders and self.settings.warmup == 0)

    @cached_property
    def ever_mrp(self) -> Bools:
        """Whether each stock has the policy `mrp`, at the start or later."""
        later = self.later_policies
        return np.asarray(self.stocks.is_mrp | mask_of(later.stock[later.is_mrp], len(self.stocks)))

    @property
    def has_mrp(self) -> bool:
        """Whether any does."""
        return bool(self.ever_mrp.any())

    @cached_property
    def reads_forecasts(self) -> bool:
        """Whether any stock ever has a policy that goes by the demand that it expects."""
        return bool(self.stocks.reads_forecasts.any() or self.later_policies.reads_forecasts.any())

    @cached_property
    def open_shares(self) -> Floats:
        """The share of the run for which each calendar is open."""
        return open_shares(self.accruals[: len(self.calendars)], self.settings.horizon)

    @cached_property
    def raised_orders(self) -> Orders:
        """The known orders, raised to their lanes' multiples, as they will be placed."""
        return raised_orders(self.orders, self.routes)

    @cached_property
    def materials(self) -> Floats:
        """For each routing, the value of what a running job holds for a unit started."""
        needs = self.needs
        values = needs.quantity * self.stocks.value[needs.component_stock]
        return total(needs.stock, values, len(self.stocks))[self.routings.stock]

    @cached_property
    def docks(self) -> Routes:
        """The `lanes`, and then a route for each place where goods wait for a choice of mode."""
        if not self.routes.chooses.any():
            return self.lanes
        return self.routes[first_of_each(self.routes.dock)]

    @cached_property
    def limits(self) -> DailyLimits:
        """Those on the flow of lanes and the output of sites."""
        makers = self.lines.site[self.routings.line]
        return DailyLimits.of(self.sites, self.products, self.routes, self.routings, makers)

    def stock_name(self, stock: int) -> str:
        """A stock as messages name it, such as `bolt at Leeds`."""
        product = self.products.product[self.stocks.product[stock]]
        site = self.sites.site[self.stocks.site[stock]]
        return f"{product} at {site}"

    def duty_between(self, start: float, end: float) -> Floats:
        """The mean duty on a unit that arrives by each route between two days, or at one."""
        return mean_duty(self.routes, self.landings, self.duties, start, end)

    def mean_arrivals(self, route: Ints, placed: Floats) -> Floats:
        """When orders arrive by mean times, given each one's `route` and when it is `placed`."""
        arrivals = placed + self.routes.mean_lead_time[route]
        for working_days, places, work, transit in self._in_working_days(route):
            arrivals[places] = working_days.after(placed[places], work) + transit
        return arrivals

    def latest_orders(self, route: Ints, arrives: Floats) -> Floats:
        """When to place orders by mean times, given each one's `route` and when it `arrives`."""
        placed = arrives - self.routes.mean_lead_time[route]
        for working_days, places, work, transit in self._in_working_days(route):
            placed[places] = working_days.before(arrives[places] - transit, work)
        return placed

    def _in_working_days(self, route: Ints) -> Iterator[tuple[WorkingDays, Ints, Floats, Floats]]:
        """Each calendar that lead times count, its places, and their mean lead and transit time."""
        supply = self.routes.supply[route]
        for working_days, places in each_calendar(lookup(self.supplies.working_days, supply, None)):
            work = means(self.supplies.lead_time[supply[places]])
            yield working_days, places, work, means(self.routes.transit_time[route[places]])

    def tariffs(self, routes: Routes | None = None) -> Tariffs:
        """What shipping costs on each of some `routes`, by default on all."""
        chosen = self.routes if routes is None else routes
        return Tariffs.of(chosen, self.sites, self.products, self.rates)
