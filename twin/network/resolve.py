"""Builds the Network from typed tables."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from twin.faults import Findings
from twin.network import plans, plausibility, resources, tiers
from twin.network.calendars import Calendars
from twin.network.disruptions import Disruption, read_disruptions
from twin.network.expansion import Expansion, expand
from twin.network.expectations import route_lead_times
from twin.network.flows import trace
from twin.network.histories import Binder, Histories
from twin.network.network import Network
from twin.network.openings import replayed, with_bundles, with_count
from twin.network.overheads import ActionCost, list_overheads
from twin.network.policies import OpeningStock, fill_policies, split_by_date
from twin.network.profiles import read_profiles
from twin.network.rules import check_rows
from twin.network.selectors import Selectors
from twin.network.values import unit_values
from twin.schema import TABLES
from twin.tables import Rows, Settings


def resolve(
    settings: Settings,
    tables: Mapping[str, Rows],
    findings: Findings,
    histories: Histories,
    opening: OpeningStock | None = None,
    actions: tuple[ActionCost, ...] = (),
) -> tuple[Network, tuple[Disruption, ...]]:
    """Raises ModelError with every fault in `findings`, those found before this included."""
    _require_names(tables, findings)
    check_rows(tables, findings)
    plausibility.check_dates(tables, settings.horizon, findings)
    selectors = Selectors(tables, findings)
    selectors.unique("settings", tables["settings"])
    calendars = Calendars(tables["calendars"], settings, selectors)
    sites = calendars.refer("sites", selectors.sites)
    fleets = selectors.unique("fleets", tables["fleets"])
    crews = calendars.refer("crews", selectors.unique("crews", tables["crews"]))
    days = settings.horizon + np.nan_to_num(tables["inventory"].cover).max(initial=0) + 31
    profiles = read_profiles(tables["profiles"], settings, days, selectors)
    binder = Binder(histories, tables, settings, selectors, list(profiles.values()), days)

    expansion = _with_histories(expand(tables, np.array(list(profiles), object), selectors), binder)
    opening_rows, later_rows = split_by_date(expansion.stocks, findings)
    flows = trace(expansion, with_count(opening_rows, tables["stock"], selectors), selectors)
    flows = replace(flows, routes=binder.bind("lanes", flows.routes))
    supplies = expansion.supplies
    routes = resources.link_routes(flows, supplies, sites, fleets, calendars, selectors)
    routes = routes.assign(mean_lead_time=route_lead_times(routes, supplies, len(flows.stocks)))
    lines = resources.link_lines(expansion.lines, crews, calendars, selectors)
    changeovers = resources.link_changeovers(
        tables["changeovers"], lines, flows.routings, selectors
    )
    changeovers = binder.bind("changeovers", changeovers, lines)
    disruption_rows = binder.bind("disruptions", tables["disruptions"])
    plan = plans.link_plan(expansion.plan, flows, selectors)
    plausibility.check_direct_sales(flows, supplies, selectors)
    acyclic = tiers.check_recipes(expansion.bom, selectors)
    ranks = tiers.review_ranks(flows, selectors)
    if (
        not acyclic
        or (ranks < 0).any()
        or np.isnan(tables["inventory"].cover[tables["inventory"].policy == "days_of_cover"]).any()
    ):
        findings.raise_faults()

    products = selectors.products.assign(value=unit_values(expansion, flows, selectors))
    stocks, later_policies, curves = fill_policies(
        flows,
        later_rows,
        products.value,
        binder.profiles,
        expansion.forecast,
        settings,
        selectors,
        opening,
    )
    demand = flows.demand
    accruals, overheads = list_overheads(settings, sites, fleets, crews, lines, calendars, actions)
    network = Network(
        settings=settings,
        selectors=selectors,
        sites=sites,
        products=products,
        supplies=supplies,
        stocks=stocks.assign(rank=ranks),
        later_policies=later_policies,
        curves=curves,
        lanes=routes[np.unique(routes.lane, return_index=True)[1]],
        routes=routes,
        fleets=fleets,
        lines=lines,
        crews=crews,
        routings=flows.routings,
        changeovers=changeovers,
        needs=flows.needs,
        plan=plan,
        planned_needs=plans.early_needs(plan, flows, supplies),
        demand=demand.assign(
            price=np.where(np.isnan(demand.price), products.price[demand.product], demand.price)
        ),
        profiles=binder.profiles,
        orders=with_bundles(flows.orders),
        replay=replayed(tables["replay"], flows, settings.horizon, selectors),
        forecast=expansion.forecast,
        pipeline=flows.pipeline,
        calendars=calendars.flips,
        accruals=accruals,
        overheads=overheads,
        inputs=tuple(binder.inputs),
    )
    disruptions = read_disruptions(disruption_rows, network, findings)
    plausibility.check_size(network, findings)
    plausibility.name_missing_tables(tables, findings)
    findings.raise_faults()
    plausibility.warn_unused(tables, network, findings)
    plausibility.warn_of_slips(tables, network, findings)
    return network, disruptions


def _with_histories(expansion: Expansion, binder: Binder) -> Expansion:
    return replace(
        expansion,
        supplies=binder.bind("supply", expansion.supplies),
        lines=binder.bind("lines", expansion.lines),
        routings=binder.bind("routings", expansion.routings, expansion.lines),
        demand=binder.bind("demand", expansion.demand),
    )


def _require_names(tables: Mapping[str, Rows], findings: Findings) -> None:
    """Stops early where a table's rows can't be told apart, since every later check would mislead."""
    hopeless = False
    for name in ("sites", "products"):
        if not len(tables[name]):
            findings.fault(
                name,
                None,
                None,
                f"the model has no {name}",
                f"Add a {name} table with at least one row",
            )
            hopeless = True
    for name, rows in tables.items():
        naming = [
            column.name
            for column in TABLES[name].declared
            if column.required and column.name in TABLES[name].key
        ]
        hopeless |= any(len(rows) and (rows.columns[column] == "").all() for column in naming)
    if hopeless:
        findings.raise_faults()
