"""Sites, their stocks, and the components that those need.

The kernel's stocks are the network's, then an outlet for each supply, then the customers' inlets.
"""

import numpy as np

from twin.clock import DAY, ticks
from twin.kernel import NONE, records, table
from twin.model import Model
from twin.network import ALWAYS, Channel, Network, mask_of, pair, spans, unpair, unroll
from twin.simulation.layout.fields import Tables, span, starts_of
from twin.simulation.layout.freight import route_span
from twin.simulation.layout.policies import policy_fields
from twin.simulation.layout.streams import staged_names, stream_keys
from twin.simulation.series import DailySeries
from twin.tables import Array


def outlets(network: Network) -> Array:
    """For each supply, its row among the kernel's stocks."""
    return len(network.stocks) + np.arange(len(network.supplies))


def inlets(model: Model) -> Array:
    """For each demand, its row among the kernel's stocks, or NONE.

    It has one if its deliveries can be late, be kept waiting at the gate, or pay on arrival.
    """
    network = model.network
    has_deadline = ~np.isnan(network.demand.deliver_in)
    keeps_hours = network.sites.calendar[network.demand.customer] != ALWAYS
    is_followed = has_deadline | keeps_hours
    buyers = network.landings.buyer - len(network.stocks)
    is_followed[buyers[buyers >= 0]] = True
    for disruption in model.disruptions:
        for effect in disruption.effects:
            is_followed[effect.reach.get(Channel.GATE_CAPACITY, [])] = True
    first_inlet = len(network.stocks) + len(network.supplies)
    return np.where(is_followed, first_inlet + starts_of(is_followed), NONE)


def sites_and_products(network: Network, inlet: Array) -> tuple[Array, Array]:
    """The site and the product of each of the kernel's stocks."""
    followed = network.demand[inlet != NONE]
    site = np.concatenate([network.stocks.site, network.supplies.supplier, followed.customer])
    product = np.concatenate([network.stocks.product, network.supplies.product, followed.product])
    return site, product


def lay_out_stocks(network: Network, series: DailySeries, inlet: Array) -> Tables:
    """The stocks, the sites, the lines of the BOMs and the trees of component shortages."""
    sites = network.sites
    needs = network.needs
    trees = _shortage_trees(network)
    stocks = _all_stocks(network, series, inlet)
    for name, values in _real_stock_fields(network, trees["users"]).items():
        stocks[name][: len(network.stocks)] = values
    site_rows = table(
        records.SiteState,
        len(sites),
        series=series.of_site,
        overflow_cost=sites.overflow_cost / DAY,
        throughput=sites.throughput,
        storage=sites.storage,
        calendar=sites.calendar,
    )
    bom_lines = table(
        records.BomLine, len(needs), component=needs.component_stock, quantity=needs.quantity
    )
    return {"stocks": stocks, "sites": site_rows, "needs": bom_lines, **trees}


def _all_stocks(network: Network, series: DailySeries, inlet: Array) -> Array:
    site, product = sites_and_products(network, inlet)
    stage = np.pad(network.stocks.stage, (0, len(site) - len(network.stocks)))
    in_progress = stage > 0
    product_names = staged_names(network.products.product[product], stage)
    rows = table(
        records.StockState,
        len(site),
        number=np.arange(len(site)),
        site=site,
        calendar=network.sites.calendar[site],
        regulated=np.isfinite(network.sites.throughput[site]),
        in_progress=in_progress,
        load=np.where(in_progress, 0, network.products.load[product]),
        whole=network.products.whole[product],
        names=stream_keys("stocks", network.sites.site[site], product_names),
        shelf_life=ticks(np.where(in_progress, np.inf, network.products.shelf_life[product])),
    )
    rows["series"][: len(series.of_source)] = series.of_source
    rows["rounding"]["key"] = rows["names"]
    outlet = outlets(network)
    rows["on_hand"]["amount"][outlet] = np.inf
    rows["supply"][outlet] = np.arange(len(outlet))
    return rows


def _real_stock_fields(network: Network, users: Array) -> Tables:
    stocks = network.stocks
    numbers = np.arange(len(stocks))
    return {
        "position": stocks.initial,
        "special": np.isfinite(network.sites.storage[stocks.site]) | stocks.in_progress,
        "holding_cost": stocks.holding_cost / DAY,
        "disposal_cost": network.products.disposal_cost[stocks.product],
        "demand_rate": stocks.demand_rate / DAY,
        **policy_fields(stocks, network),
        **_route_fields(network),
        **span("routing", network.routings.stock, numbers),
        **span("need", network.needs.stock, numbers),
        **span("user", users["component"], numbers),
    }


def _route_fields(network: Network) -> Tables:
    """A stock's lateral routes follow its others."""
    routes = network.routes
    count = len(network.stocks)
    first, end = route_span(routes, np.arange(count)).values()
    is_lateral = routes.lateral & ~routes.is_mode
    return {
        "first_route": first,
        "end_route": end - np.bincount(routes.buyer[is_lateral], minlength=count),
        "end_lateral": end,
        "on_cycle": mask_of(routes.buyer[routes.on_cycle], count),
    }


def _shortage_trees(network: Network) -> Tables:
    """Each line that uses a component gets a tree, with a leaf for each routing that does."""
    needs = network.needs
    routings = network.routings
    need, routing = unroll(*spans(needs.stock, routings.stock))
    keys = pair(needs.component_stock[need], routings.line[routing])
    user_keys, user, leaf_count = np.unique(keys, return_inverse=True, return_counts=True)
    component, line = unpair(user_keys)
    leaves_before = starts_of(leaf_count)
    by_user = np.argsort(user, kind="stable")
    place_in_tree = np.argsort(by_user) - leaves_before[user]
    # A tree of n leaves takes 2n nodes, and its leaves are the last n.
    root_offset = 2 * leaves_before
    leaf = leaf_count[user] + place_in_tree
    return {
        "users": table(
            records.ComponentUser, len(line), line=line, component=component, tree=root_offset
        ),
        "uses": table(records.ComponentUse, len(user), user=user, leaf=leaf),
        "shortages": table(records.ComponentShortage, 2 * len(user)),
    }
