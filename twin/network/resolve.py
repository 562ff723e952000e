"""Builds the Network from typed tables."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from twin.faults import Findings
from twin.network import limits, order_faults, plans, plausibility, resources, rules, tiers
from twin.network.arrays import first_of_each
from twin.network.calendars import Calendars, open_shares
from twin.network.choices import with_choosers
from twin.network.closures import refuse_stranded, reopened, without_closed
from twin.network.disruptions import Disruption, read_disruptions, refuse_late
from twin.network.expansion import Expansion, expand
from twin.network.flows import Flows, trace
from twin.network.forecast_slips import warn_of_forecasts
from twin.network.histories import Binder, Histories
from twin.network.landings import link_duties, mean_duty, ways_in
from twin.network.laterals import warn_of_idle_reserves, with_laterals
from twin.network.lots import link_count, shelf_lives
from twin.network.mode_warnings import warn_of_modes
from twin.network.modes import refuse_misspelt, with_modes
from twin.network.money_slips import warn_of_money
from twin.network.multiples import raised_demand
from twin.network.network import Network
from twin.network.openings import OpeningStock, by_date, replayed, with_count
from twin.network.overheads import ActionCost, list_overheads
from twin.network.pipeline import check_pipeline, link_pipeline
from twin.network.policies import fill_policies, split_by_date
from twin.network.profiles import FLAT, Profile, read_price_profiles, read_profiles
from twin.network.rankings import LandedCosts, Rankings
from twin.network.rates import link_rates
from twin.network.selectors import Selectors
from twin.network.shipment_sizes import with_usual_shipments
from twin.network.tables import (
    Changeovers,
    Crews,
    Demands,
    Fleets,
    Ints,
    Lines,
    Modes,
    Products,
    Routes,
    Sites,
    Supplies,
)
from twin.network.values import unit_values
from twin.network.whole import (
    Evidence,
    SettledUnits,
    in_whole_units,
    settle_whole,
    with_whole_multiples,
)
from twin.schema import COVERING_POLICIES
from twin.tables import Rows, Settings

MRP_DAYS = 366
"""Profiles go on for so long past the horizon, since lead times aren't known when they are read."""


def resolve(
    settings: Settings,
    tables: Mapping[str, Rows],
    findings: Findings,
    histories: Histories,
    opening: OpeningStock | None = None,
    actions: tuple[ActionCost, ...] = (),
    whole: SettledUnits | None = None,
) -> tuple[Network, tuple[Disruption, ...]]:
    """Checks a model's tables, and links them.

    Args:
        settings: What holds for the whole model.
        tables: Every table of the schema, typed, whether it was given or not.
        findings: Collects the faults and warnings.
        histories: What cells such as `fit(receipts.days)` refer to.
        opening: What blank `initial`s stand for, if that was settled before a scenario's edits.
        actions: What the scenario itself costs.
        whole: What each blank `whole` stands for, if that was settled before a scenario's edits.

    Returns:
        The network, and the events that disrupt it.

    Raises:
        ModelError: With every fault in `findings`, those found before this included.
    """
    rules.require_names(tables, findings)
    rules.check_rows(tables, findings)
    check_pipeline(tables["pipeline"], findings)
    plausibility.check_dates(tables, settings.horizon, findings)

    resolver = _Resolver(settings, tables, findings, histories)
    network, disruption_rows = resolver.build(opening, actions, whole)
    tables = resolver.tables
    disruptions = read_disruptions(disruption_rows, network, findings)

    # A scenario may close what it likes, and may shorten the run.
    if opening is None:
        resources.check_calendars_in_use(tables, network, resolver.calendars, findings)
        # In a model that is synced, what lies beyond the horizon comes into view later.
        if not (network.is_counted or findings.is_for_sync):
            refuse_late(disruptions, findings)

    order_faults.check_orders(network)
    limits.check_size(network, findings)
    plausibility.name_missing_tables(tables, findings)
    findings.raise_faults()
    plausibility.warn_unused(tables, network, findings)
    warn_of_idle_reserves(tables, network, findings)
    warn_of_modes(network, findings)
    plausibility.warn_of_slips(tables, network, findings)
    warn_of_money(tables, network, findings)
    warn_of_forecasts(tables, network, findings)
    return in_whole_units(network, tables, whole), disruptions


class _Resolver:
    """Starts from the tables that take no selectors, since all the others refer to those."""

    def __init__(
        self,
        settings: Settings,
        tables: Mapping[str, Rows],
        findings: Findings,
        histories: Histories,
    ) -> None:
        self._settings = settings
        self._findings = findings
        self._histories = histories
        self._selectors = selectors = Selectors(tables, findings)
        self._written = tables
        remainder = without_closed(tables, selectors)
        self.tables = tables = remainder.tables
        self._left_out = remainder.left_out
        selectors.unique("settings", tables["settings"])
        self.calendars = Calendars(tables["calendars"], settings, selectors)

        site_calendars = self.calendars.numbers("sites", selectors.sites)
        self._sites = Sites.of(selectors.sites, calendar=site_calendars)
        self._fleets = Fleets.of(selectors.unique("fleets", tables["fleets"]))
        self._modes = Modes.of(selectors.unique("modes", tables["modes"]))
        self._rates = link_rates(tables["rates"], self._modes, selectors)
        refuse_misspelt(tables["lanes"], self._modes, selectors)
        crews = selectors.unique("crews", tables["crews"])
        self._crews = Crews.of(crews, calendar=self.calendars.numbers("crews", crews))

        # A policy looks past the horizon by its cover, and a resampled month may straddle that.
        longest_cover = np.nan_to_num(tables["inventory"].cover).max(initial=0)
        days = settings.horizon + longest_cover + 31
        if (tables["inventory"].policy == "mrp").any():
            days += MRP_DAYS
        profiles = read_profiles(tables["profiles"], settings, days, selectors)
        self._profile_names = np.array(list(profiles), object)
        self._binder = Binder(histories, tables, settings, selectors, list(profiles.values()), days)

    def build(
        self,
        opening: OpeningStock | None,
        actions: tuple[ActionCost, ...],
        whole: SettledUnits | None,
    ) -> tuple[Network, Rows]:
        """The network, and the rows of `disruptions` with their histories bound."""
        settings = self._settings
        selectors = self._selectors
        expansion = self._expand()
        oldest = np.nan_to_num(self.tables["pipeline"].placed).min(initial=0)
        supplies = resources.link_supplies(expansion.supplies, self.calendars, oldest, selectors)
        opening_rows, later_rows = split_by_date(expansion.stocks, self._findings)
        flows = self._trace(expansion, opening_rows)
        self._refuse_stranded_demand(expansion, flows)
        flows = self._with_linked_routes(with_laterals(flows), supplies)
        flows = self._with_ranked_routes(expansion, flows, later_rows, supplies)

        lines = resources.link_lines(expansion.lines, self._crews, self.calendars, selectors)
        changeovers = self._changeovers(lines, flows)
        disruption_rows = self._binder.bind("disruptions", self.tables["disruptions"])
        plan = plans.link_plan(expansion.plan, flows, selectors)
        plausibility.check_direct_sales(flows.routes, supplies, selectors)
        pipeline = link_pipeline(flows.pipeline, flows.routes, supplies, selectors)
        stock_tiers = self._tiers_or_raise(expansion, flows)

        replay = replayed(self.tables["replay"], flows, settings.horizon, selectors)
        evidence = Evidence(flows, replay, self.tables["demand"], self._binder.inputs, selectors)
        of_products, of_stocks = unit_values(expansion, flows, selectors)
        flows = replace(flows, stocks=flows.stocks.with_columns(value=of_stocks))
        products = Products.of(
            selectors.products,
            value=of_products,
            **settle_whole(evidence, whole),
            shelf_life=shelf_lives(selectors.products, expansion.count, pipeline),
        )
        flows = self._in_multiples(flows, products)
        ways = ways_in(flows.routes, pipeline, flows.stocks, supplies, products, selectors)
        landings, duties = link_duties(self.tables["duties"], ways, selectors)
        duty = mean_duty(flows.routes, landings, duties, settings.warmup, settings.horizon)
        flows = replace(flows, routes=flows.routes.with_columns(duty=duty))
        accruals, overheads = list_overheads(
            settings, self._sites, self._fleets, self._crews, lines, self.calendars, actions
        )
        hours = open_shares(accruals[: len(self.calendars.flips)], settings.horizon)[lines.calendar]
        stocks, later_policies, curves = fill_policies(
            flows, later_rows, self._binder.profiles, settings, selectors, opening, (lines, hours)
        )
        network = Network(
            settings=settings,
            selectors=selectors,
            sites=self._sites,
            products=products,
            supplies=supplies,
            stocks=stocks.with_columns(tier=stock_tiers),
            later_policies=later_policies,
            curves=curves,
            lanes=_lanes_of(flows.routes),
            routes=flows.routes,
            landings=landings,
            duties=duties,
            fleets=self._fleets,
            modes=self._modes,
            rates=self._rates,
            lines=lines,
            crews=self._crews,
            routings=flows.routings,
            changeovers=changeovers,
            needs=flows.needs,
            by_products=flows.by_products,
            plan=plan,
            planned_needs=plans.planned_needs(plan, flows),
            demand=_with_prices(flows.demand, products),
            price_profiles=self._price_profiles(),
            profiles=self._binder.profiles,
            orders=by_date(flows.orders),
            replay=replay,
            forecast=flows.forecast,
            pipeline=pipeline,
            count=link_count(expansion.count, stocks),
            calendars=self.calendars.flips,
            accruals=accruals,
            overheads=overheads,
            inputs=tuple(self._binder.inputs),
            left_out=self._left_out,
            is_counted=len(self._written["stock"]) > 0,
        )
        return network, disruption_rows

    def _expand(self) -> Expansion:
        """Expands the selectors, and then binds the histories, which go by each row's names."""
        expansion = expand(self.tables, self._profile_names, self._selectors)
        bind = self._binder.bind
        return replace(
            expansion,
            supplies=bind("supply", expansion.supplies),
            lines=bind("lines", expansion.lines),
            routings=bind("routings", expansion.routings, expansion.lines),
            demand=bind("demand", expansion.demand),
        )

    def _trace(self, expansion: Expansion, opening_rows: Rows) -> Flows:
        stocks = opening_rows
        if len(self._written["stock"]):
            stocks = with_count(stocks, expansion.count, self._selectors)
        return trace(expansion, stocks, self._selectors)

    def _refuse_stranded_demand(self, expansion: Expansion, flows: Flows) -> None:
        """To leave out the demand that only a closed site could serve would flatter closing it."""
        if "closed" not in self._selectors.closed_sites.status:
            return
        if len(np.unique(flows.routes.demand[flows.routes.to_customer])) == len(expansion.demand):
            return
        whole_chain = _Resolver(
            self._settings, reopened(self._written), Findings(), self._histories
        )
        whole_expansion = whole_chain._expand()
        opening_rows, _ = split_by_date(whole_expansion.stocks, Findings())
        whole_flows = whole_chain._trace(whole_expansion, opening_rows)
        refuse_stranded(flows, self._selectors, whole_flows, whole_chain._selectors)

    def _with_linked_routes(self, flows: Flows, supplies: Supplies) -> Flows:
        """Lanes meet their histories only now, so that those not in use need none."""
        routes = Routes.among(len(flows.stocks), self._binder.bind("lanes", flows.routes))
        routes = with_modes(routes, self._modes, self._rates, self._selectors)
        routes = resources.link_routes(
            routes, supplies, self._sites, self._fleets, self.calendars, self._selectors
        )
        return replace(flows, routes=routes)

    def _with_ranked_routes(
        self, expansion: Expansion, flows: Flows, later_rows: Rows, supplies: Supplies
    ) -> Flows:
        """Costs depend on the usual shipments, and those on which routes come first."""
        selectors = self._selectors
        rankings = Rankings(flows, later_rows)
        is_sized = flows.routes.is_rated | (flows.routes.choice >= 0)
        is_priced = bool(is_sized.any()) or rankings.needs_costs

        def with_shipments(flows: Flows) -> Flows:
            horizon = self._settings.horizon
            routes = with_usual_shipments(flows, supplies, selectors.products, horizon, is_priced)
            return replace(flows, routes=routes)

        landed = None
        if rankings.needs_costs:
            self._tiers_or_raise(expansion, flows)
            duties = self.tables["duties"]
            landed = LandedCosts.of(
                expansion,
                with_shipments(flows),
                supplies,
                self._rates,
                duties,
                self._settings,
                selectors,
            )
        flows = with_shipments(rankings.ranked(flows, landed, selectors))
        routes = with_choosers(flows.routes, flows.demand, self._rates, selectors)
        return replace(flows, routes=routes)

    def _in_multiples(self, flows: Flows, products: Products) -> Flows:
        """Policies expect orders as they are raised, so the multiples are settled before them."""
        routes = with_whole_multiples(flows.routes, products.whole)
        demand = raised_demand(flows.demand, routes, products.whole, self._binder.profiles)
        return replace(flows, routes=routes, demand=demand)

    def _price_profiles(self) -> list[Profile]:
        """They reach back to the oldest order of the backlog."""
        dates = np.append(self.tables["orders"].date, self.tables["replay"].date)
        oldest = np.nan_to_num(dates).min(initial=0)
        priced = read_price_profiles(self.tables["profiles"], self._settings, oldest)
        return [priced.get(name, FLAT) for name in self._profile_names]

    def _changeovers(self, lines: Lines, flows: Flows) -> Changeovers:
        written = self.tables["changeovers"]
        linked = resources.link_changeovers(written, lines, flows.routings, self._selectors)
        return Changeovers.of(self._binder.bind("changeovers", linked, lines))

    def _tiers_or_raise(self, expansion: Expansion, flows: Flows) -> Ints:
        """The stocks' tiers. Stops at the faults that the roll-ups couldn't survive."""
        bom_is_acyclic = tiers.check_recipes(expansion.bom, self._selectors)
        stock_tiers = tiers.stock_tiers(flows, self._selectors)
        inventory = self.tables["inventory"]
        lacks_cover = np.isin(inventory.policy, COVERING_POLICIES) & np.isnan(inventory.cover)
        if not bom_is_acyclic or (stock_tiers < 0).any() or lacks_cover.any():
            self._findings.raise_faults()
        return stock_tiers


def _lanes_of(routes: Routes) -> Routes:
    """The first route of each lane. Choosers have docks of their own, which come after those."""
    return routes[first_of_each(routes.dock)[: routes.lane.max(initial=-1) + 1]]


def _with_prices(demand: Demands, products: Products) -> Demands:
    """A blank price is the product's."""
    price = np.where(np.isnan(demand.price), products.price[demand.product], demand.price)
    return demand.with_columns(price=price)
