"""Lays a Network out as the kernel's tables at time 0."""

from enum import IntEnum

import numpy as np

from twin.clock import DAY, NEVER, ticks
from twin.distributions import means
from twin.kernel import NONE, POOLS, codes, pool, records, table
from twin.network import Network, pair, spans, total, unpair, unroll
from twin.simulation.streams import Streams
from twin.tables import Array

ARRIVALS_PER_WINDOW = 24_000
"""Enough to make the return to Python for sorting cheap, and few enough to stay in the processor's cache."""

Tables = dict[str, Array]


def lay_out(network: Network) -> Tables:
    streams = Streams()
    tables = _stocks(network) | _transport(network, streams) | _production(network, streams) | _demand(network, streams)
    tables |= streams.tables()
    tables |= _workspace(network, tables)
    counted = table(records.Counts, 1).dtype.names or ()
    lengths = {name: len(tables[name]) for name in counted} | {"stocks": len(network.stocks)}
    return tables | {"counts": table(records.Counts, 1, **lengths)}


def _numbered(words: Array, numbers: dict[str, int]) -> Array:
    return np.select([words == word for word in numbers], list(numbers.values()))


def _codes(kind: type[IntEnum]) -> dict[str, int]:
    return {member.name.lower(): member.value for member in kind}


def _span(name: str, keys: Array, wanted: Array) -> Tables:
    return dict(zip((f"first_{name}", f"end_{name}"), spans(keys, wanted), strict=True))


def _stocks(network: Network) -> Tables:
    stocks, needs, pipeline = network.stocks, network.needs, network.pipeline
    numbers = np.arange(len(stocks))
    places, owners = unroll(*spans(needs.stock, network.routings.stock))
    used, users = unpair(np.unique(pair(needs.component_stock[places], network.routings.line[owners])))
    period = ticks(stocks.review_period)
    rows = table(records.Stock, len(stocks) + len(network.supplies), allocation=codes.Allocation.FIRST_COME)
    rows[: len(stocks)] = table(
        records.Stock,
        len(stocks),
        position=stocks.initial,
        policy=_numbered(stocks.policy, _codes(codes.Policy) | {"on_demand": codes.Policy.BASE_STOCK}),
        allocation=_numbered(stocks.allocation, _codes(codes.Allocation)),
        rank=stocks.rank,
        reorder_point=stocks.reorder_point,
        order_up_to=stocks.top_level,
        order_quantity=stocks.order_quantity,
        review_period=period,
        **_span("route", network.routes.buyer, numbers),
        **_span("routing", network.routings.stock, numbers),
        **_span("need", needs.stock, numbers),
        **_span("user", used, numbers),
    )
    rows["on_hand"]["amount"] = np.append(stocks.initial, np.full(len(network.supplies), np.inf))
    rows["supply"][len(stocks) :] = np.arange(len(network.supplies))

    # Continuous review also looks once at time 0, which is a period without end.
    period = np.where(period > 0, period, NEVER)
    in_turn = np.lexsort([stocks.rank, period])
    periods = np.unique(period)
    return {
        "stocks": rows,
        "cycles": table(records.Cycle, len(periods), period=periods, **_span("stock", period[in_turn], periods)),
        "cycle_stocks": in_turn.astype(np.int32),
        "users": users.astype(np.int32),
        "needs": table(records.Need, len(needs), component=needs.component_stock, quantity=needs.quantity),
        "pipeline": table(
            records.Delivery,
            len(pipeline),
            stock=pipeline.stock,
            units=pipeline.quantity,
            arrives=ticks(np.maximum(pipeline.arrives, 0)),
        ),
    }


def _transport(network: Network, streams: Streams) -> Tables:
    routes, supplies, count = network.routes, network.supplies, len(network.stocks)
    sites, products = network.sites.site, network.products.product
    lane_names = sites[routes.origin], sites[routes.destination], products[routes.product], routes.mode
    supply_names = sites[supplies.supplier], products[supplies.product]
    return {
        "lanes": table(records.Lane, len(network.lanes)),
        "routes": table(
            records.Route,
            len(routes),
            source=routes.source,
            stock=np.where(routes.buyer < count, routes.buyer, NONE),
            lane=routes.lane,
            transit=streams.add("lanes.transit_time", routes.transit_time, *lane_names, scale=DAY),
            direct=(routes.share == 1) & (routes.source < count),
            overtaking=routes.overtaking,
            partial=routes.partial,
            priority=routes.priority,
            share=routes.share,
            unit_cost=routes.unit_cost + network.sites.handling_cost[routes.origin],
            shipment_cost=routes.shipment_cost,
        ),
        "supplies": table(
            records.Supply,
            len(supplies),
            outlet=count + np.arange(len(supplies)),
            unit_time=DAY / supplies.capacity,
            unit_cost=supplies.unit_cost,
            min_order=supplies.min_order,
            multiple=np.nan_to_num(supplies.multiple),
            mean_yield=means(supplies.columns["yield"]),
            good_share=streams.add("supply.yield", supplies.columns["yield"], *supply_names),
            lead_time=streams.add("supply.lead_time", supplies.lead_time, *supply_names, scale=DAY),
        ),
    }


def _production(network: Network, streams: Streams) -> Tables:
    lines, routings = network.lines, network.routings
    names = lines.line[routings.line], network.sites.site[routings.site], network.products.product[routings.product]
    has_setup = (means(routings.setup_time) > 0) | (routings.setup_cost > 0)
    times = ("unit_time", "batch_time", "setup_time")
    first_lack = np.searchsorted(np.sort(routings.line), np.arange(len(lines)))
    return {
        "lacks": table(records.Lack, len(routings)),
        "lines": table(
            records.Line,
            len(lines),
            first_lack=first_lack,
            end_lack=first_lack,
            idle_machines=lines.machines,
            unused_machines=lines.machines,
            has_setups=total(routings.line, has_setup, len(lines)) > 0,
        ),
        "routings": table(
            records.Routing,
            len(routings),
            has_setup=has_setup,
            mean_yield=means(routings.columns["yield"]),
            good_share=streams.add("routings.yield", routings.columns["yield"], *names),
            **{time: streams.add(f"routings.{time}", routings.columns[time], *names, scale=DAY) for time in times},
            **routings.pick("line", "stock", "min_batch", "max_batch", "setup_cost", "unit_cost"),
        ),
    }


def _demand(network: Network, streams: Streams) -> Tables:
    demand, orders = network.demand, network.orders
    random = demand.assign(
        number=np.arange(len(demand)),
        customer=network.sites.site[demand.customer],
        product=network.products.product[demand.product],
    )[demand.random]
    names = random.customer, random.product
    terms = table(
        records.Demand,
        len(demand),
        due_in=ticks(demand.due_in),
        patience=ticks(demand.patience),
        priority=demand.priority,
        **_span("route", network.routes.buyer, len(network.stocks) + np.arange(len(demand))),
    )
    terms["first_source"] = network.routes.source[terms["first_route"]]
    terms["quantity"][random.number] = streams.add("demand.quantity", random.quantity, *names)
    placed = ticks(orders.date)
    return {
        "demand": terms,
        "cadences": table(
            records.Cadence,
            len(random),
            demand=random.number,
            interval=streams.add("demand.interval", random.interval, *names, scale=DAY),
            undated=np.isnan(random.first),
            next=ticks(np.nan_to_num(random.first)),
            last=ticks(np.nan_to_num(random.last, nan=np.inf)),
        ),
        "listed": table(
            records.Listed,
            len(orders),
            demand=orders.demand,
            units=orders.quantity,
            placed=placed,
            due=np.where(
                np.isnan(orders.due), placed + terms["due_in"][orders.demand], ticks(np.nan_to_num(orders.due))
            ),
        ),
    }


def _workspace(network: Network, tables: Tables) -> Tables:
    settings, demand = network.settings, network.demand[network.demand.random]
    horizon = int(ticks(settings.horizon))
    margin = 8 + 3 * int(np.bincount(network.routes.buyer).max(initial=0))
    opening_rows = 4 * margin + len(tables["pipeline"]) + len(tables["cycles"])

    demand_bits = len(network.demand).bit_length()
    expected = float((settings.horizon / means(demand.interval)).sum()) + len(network.orders)
    windows = int(expected / max(ARRIVALS_PER_WINDOW, 8 * len(demand))) + 1
    return {
        "clock": table(
            records.Clock,
            1,
            warmup=ticks(settings.warmup),
            horizon=horizon,
            margin=margin,
            demand_bits=demand_bits,
            window_length=min(horizon // windows + 1, 1 << (62 - demand_bits)),
            opening_backlog=(tables["listed"]["placed"] < 0).sum(),
        ),
        "arrivals": table(int, int(1.1 * expected / windows) + len(demand) + 64),
        "agenda": table(records.Event, opening_rows + 2 * len(network.stocks)),
        "servings": np.zeros(len(tables["stocks"]), np.int32),
        "tasks": table(int, len(network.stocks) + len(network.lines) + 1),
        **{name: pool(name, opening_rows + min(len(network.stocks), 1024)) for name in POOLS},
    }
