"""Sites, their calendars, and their stocks."""

import numpy as np

from twin.clock import DAY, NEVER, ticks
from twin.kernel import NONE, codes, records, table
from twin.model import Model
from twin.network import ALWAYS, Channel, Network, pair, spans, unpair, unroll
from twin.simulation.layout.fields import Tables, coded, indices, span
from twin.simulation.series import Series
from twin.tables import Array, Rows


def inlets(model: Model) -> Array:
    """For each demand, its row among the kernel's stocks if its deliveries can be late or kept waiting; else NONE."""
    network = model.network
    followed = ~np.isnan(network.demand.deliver_in) | (
        network.sites.calendar[network.demand.customer] != ALWAYS
    )
    for effect in (effect for disruption in model.disruptions for effect in disruption.effects):
        followed[effect.reach.get(Channel.GATE_CAPACITY, [])] = True
    return np.where(
        followed, len(network.stocks) + len(network.supplies) + followed.cumsum() - 1, NONE
    )


def policy_fields(rows: Rows, network: Network) -> Tables:
    """A custom policy's reorder point is set by the process that waits for its review."""
    policies = {"on_demand": codes.PolicyCode.BASE_STOCK, "plan": codes.PolicyCode.NONE}
    return {
        "policy": coded(rows.policy, codes.PolicyCode, **policies),
        "allocation": coded(rows.allocation, codes.Allocation),
        "prefers_available": rows.sourcing == "available",
        "reorder_point": np.where(rows.policy == "custom", NEVER, rows.reorder_point),
        "order_up_to": rows.top_level,
        "order_quantity": rows.order_quantity,
        "review_period": ticks(rows.review_period),
        "cover": rows.cover,
        "curve": rows.curve * network.curves.shape[1],
    }


def lay_out_stocks(network: Network, series: Series, inlet: Array) -> Tables:
    stocks = network.stocks
    needs = network.needs
    sites = network.sites
    products = network.products
    served = network.demand[inlet >= 0]
    site = np.concatenate([stocks.site, network.supplies.supplier, served.customer])
    product = np.concatenate([stocks.product, network.supplies.product, served.product])
    rows = table(
        records.StockState,
        len(site),
        number=np.arange(len(site)),
        site=site,
        calendar=sites.calendar[site],
        regulated=np.isfinite(sites.throughput[site]),
        load=products.load[product],
        shelf_life=ticks(products.shelf_life[product]),
    )
    rows["series"][: len(series.of_source)] = series.of_source
    outlets = rows[len(stocks) : len(series.of_source)]
    outlets["on_hand"]["amount"] = np.inf
    outlets["supply"] = np.arange(len(outlets))

    numbers = np.arange(len(stocks))
    users = _users(network)
    fields = {
        "position": stocks.initial,
        "rank": stocks.rank,
        "special": np.isfinite(sites.storage[stocks.site]),
        "holding_cost": stocks.holding_cost / DAY,
        "demand_rate": stocks.demand_rate / DAY,
        **policy_fields(stocks, network),
        **span("route", network.routes.buyer, numbers),
        **span("routing", network.routings.stock, numbers),
        **span("need", needs.stock, numbers),
        **span("user", users["users"]["component"], numbers),
    }
    for name, values in fields.items():
        rows[name][: len(stocks)] = values
    return {
        "stocks": rows,
        "sites": table(
            records.SiteState,
            len(sites),
            series=series.of_site,
            overflow_cost=sites.overflow_cost / DAY,
            **sites.pick("throughput", "storage", "calendar"),
        ),
        **users,
        "ranking": indices(np.argsort(stocks.rank)),
        "needs": table(
            records.BomLine, len(needs), component=needs.component_stock, quantity=needs.quantity
        ),
        "curves": np.ascontiguousarray(network.curves).ravel(),
        **_cycles(network),
    }


def _users(network: Network) -> Tables:
    """Each line that uses a component gets a tree, with a leaf for each routing that does."""
    needs = network.needs
    routings = network.routings
    places, owners = unroll(*spans(needs.stock, routings.stock))
    keys = pair(needs.component_stock[places], routings.line[owners])
    distinct, user, leaves = np.unique(keys, return_inverse=True, return_counts=True)
    (component, line) = unpair(distinct)
    before = leaves.cumsum() - leaves
    rank = np.argsort(np.argsort(user, kind="stable")) - before[user]
    return {
        "users": table(
            records.ComponentUser, len(distinct), line=line, component=component, tree=2 * before
        ),
        "uses": table(records.ComponentUse, len(user), user=user, leaf=leaves[user] + rank),
        "shortages": table(records.ComponentShortage, 2 * len(user)),
    }


def _cycles(network: Network) -> Tables:
    """A stock is in the cycle of every review period that it ever has. Continuous review looks once, at time 0."""
    stocks = network.stocks
    later = network.later_policies
    stock = np.append(np.arange(len(stocks)), later.stock)
    periods, cycle = np.unique(
        ticks(np.append(stocks.review_period, later.review_period)), return_inverse=True
    )
    cycle, rank = unpair(np.unique(pair(cycle, stocks.rank[stock])))
    return {
        "cycles": table(
            records.ReviewCycle,
            len(periods),
            period=periods,
            **span("stock", cycle, np.arange(len(periods))),
        ),
        "cycle_stocks": indices(np.argsort(stocks.rank)[rank]),
    }


def lay_out_calendars(network: Network) -> Tables:
    numbers = np.arange(len(network.calendars))
    flips = [np.append(calendar, NEVER) for calendar in network.calendars]
    ends = np.cumsum([len(calendar) for calendar in flips])
    firsts = np.append(0, ends[:-1])
    passed = np.array([np.searchsorted(calendar, 0, side="right") for calendar in flips])
    fields: Tables = {}
    users = [np.zeros(0, int)]
    for name, rows in (("site", network.sites), ("line", network.lines), ("lane", network.lanes)):
        following = np.flatnonzero((rows.calendar != ALWAYS) & rows.columns.get("docked", True))
        following = following[np.argsort(rows.calendar[following], kind="stable")]
        fields |= span(name, rows.calendar[following], numbers, offset=sum(map(len, users)))
        users.append(following)
    return {
        "calendars": table(
            records.Calendar,
            len(flips),
            is_open=passed % 2,
            first_flip=firsts,
            next_flip=firsts + passed,
            end_flip=ends,
            **fields,
        ),
        "flips": np.concatenate(flips),
        "calendar_users": indices(*users),
    }
