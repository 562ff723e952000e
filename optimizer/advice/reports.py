"""The tables of the advice."""

import numpy as np
import pandas as pd

import twin
from optimizer.advice import reasons
from optimizer.advice.chain import DEFAULT_FILL_RATE, Chain
from optimizer.advice.sizing import Sizing
from twin import toolkit
from twin.toolkit import Floats, Ints

MOST_NAMED = 3
_FIGURES = ("on_order", "demand", "demand_high", "fill_without", "fill_with", "gain")


def _dates(network: twin.Network, days: Floats) -> pd.DatetimeIndex:
    return (network.settings.start + pd.to_timedelta(days, "D")).round("s").as_unit("s")


def _cells(network: twin.Network, days: Floats) -> list[str]:
    """As dates, which stay true when the model's start moves."""
    return [str(date).removesuffix(" 00:00:00") for date in _dates(network, days)]


def _names(network: twin.Network, stock: Ints) -> dict[str, np.ndarray]:
    stocks = network.stocks
    return {
        "site": network.sites.site[stocks.site[stock]],
        "product": network.products.product[stocks.product[stock]],
    }


def stock_table(chain: Chain, sizing: Sizing, placed: toolkit.PlacedOrders) -> pd.DataFrame:
    """`Advice.stocks`, indexed by the stocks' numbers."""
    network = chain.network
    stock = np.array(sorted(sizing.outlooks), int)

    def figures(name: str) -> Floats:
        return np.array([getattr(sizing.outlooks[each], name) for each in stock], float)

    columns = {
        **_names(network, stock),
        "on_hand": chain.opening.on_hand[stock],
        "quantity": toolkit.total(placed.stock, placed.units, len(network.stocks))[stock],
        "wanted": sizing.wanted[stock],
        "limit": [sizing.limit.get(each, "") for each in stock],
        "wait": [sizing.waits.get(each, (0.0, ""))[0] for each in stock],
        "waits_for": [sizing.waits.get(each, (0.0, ""))[1] for each in stock],
        **{name: figures(name) for name in _FIGURES},
        "target": figures("fill_rate"),
        "reviewed": _dates(network, chain.rhythms.first[stock]),
        "arrives": _dates(network, figures("arrives")),
        "covers_until": _dates(network, figures("covers_until")),
    }
    table = pd.DataFrame(columns, index=stock)
    table["reason"] = [reasons.reason(chain, row) for row in table.itertuples()]
    return table


def order_table(
    chain: Chain, placed: toolkit.PlacedOrders, stocks: pd.DataFrame, arrivals: Floats
) -> pd.DataFrame:
    """`Advice.orders`. The parts of a split order share its gain, and the day of the last."""
    network = chain.network
    routes = network.routes
    own = stocks.loc[placed.stock]
    is_job = placed.route < 0
    is_purchase = toolkit.lookup(routes.from_supplier, placed.route, False)
    origin = toolkit.lookup(network.sites.site[routes.origin], placed.route, "")
    columns = {
        "action": np.select([is_job, is_purchase], ["make", "order"], "transfer"),
        "order": "",
        "origin": np.where(is_job, own.site, origin),
        "destination": own.site.to_numpy(),
        "product": own["product"].to_numpy(),
        "quantity": placed.units.round(9),
        "date": own.reviewed.to_numpy(),
        "gain": (own.gain * placed.units / own.quantity).to_numpy().round(4) + 0.0,
        "arrives": _dates(network, arrivals + own.wait.to_numpy(float)).normalize(),
        "reason": own.reason.to_numpy(),
    }
    table = pd.DataFrame(columns).sort_values("gain", ascending=False, kind="stable")
    day = f"{network.settings.start:%Y%m%d}"
    table["order"] = [f"A{day}-{number}" for number in range(1, len(table) + 1)]
    return table.reset_index(drop=True)


def level_table(chain: Chain, sizing: Sizing) -> pd.DataFrame:
    """`Advice.levels`."""
    outlooks = dict(sorted(sizing.outlooks.items()))
    stock = np.repeat(np.array(list(outlooks), int), [len(each.days) for each in outlooks.values()])
    days = np.concatenate([np.zeros(0), *(each.days for each in outlooks.values())])
    levels = np.hstack([np.zeros((4, 0)), *(each.levels for each in outlooks.values())])
    columns = dict(zip(("mean", "low", "high", "unordered"), levels, strict=True))
    return pd.DataFrame(
        {**_names(chain.network, stock), "date": _dates(chain.network, days), **columns}
    )


def plan_table(chain: Chain, placed: toolkit.PlacedOrders) -> pd.DataFrame:
    """`Advice.plan`. Each batch of a job goes to the line that would finish it first."""
    network = chain.network
    routes = network.routes
    routings = network.routings
    sites = network.sites.site
    work = twin.means(routings.unit_time) / network.lines.machines[routings.line].clip(1e-9)
    busy = np.zeros(len(network.lines))
    starts = _cells(network, chain.rhythms.first)
    rows = []
    for stock, route, units in zip(*placed, strict=True):
        product = network.products.product[network.stocks.product[stock]]
        row = {"product": product, "start": starts[stock]}
        if route >= 0:
            ends = {
                "origin": sites[routes.origin[route]],
                "destination": sites[routes.destination[route]],
            }
            mode = "" if routes.chooses[route] else routes.mode[route]
            rows.append(row | ends | {"mode": mode, "quantity": f"{units:.12g}"})
            continue
        own = np.arange(*np.searchsorted(routings.stock, [stock, stock + 1]))
        own = own[chain.sources.jobs[own] > 0] if chain.sources.jobs[own].any() else own[:1]
        shares = dict.fromkeys(own.tolist(), 0.0)
        for batch in _batches(units, chain.sources.batch[stock] if len(own) > 1 else np.inf):
            routing = own[np.argmin(busy[routings.line[own]] + batch * work[own])]
            busy[routings.line[routing]] += batch * work[routing]
            shares[routing] += batch
        for routing, share in shares.items():
            if share > 0:
                line = network.lines.line[routings.line[routing]]
                rows.append(row | {"line": line, "quantity": f"{share:.12g}"})
    columns = ["product", "start", "quantity", "line", "origin", "destination", "mode"]
    return pd.DataFrame(rows, columns=columns, dtype=object).fillna("")


def _batches(units: float, batch: float) -> list[float]:
    full = int(units // batch)
    rest = units - full * batch if full else units
    return [batch] * full + ([rest] if rest > 1e-9 else [])


def next_reviews(chain: Chain) -> dict[int, str]:
    """`Advice.next_reviews`, of the stocks whose policy would otherwise order today as well."""
    rhythms = chain.rhythms
    stocks = chain.network.stocks
    today = np.flatnonzero(chain.is_sized & rhythms.is_today & (stocks.policy != "plan"))
    period = np.maximum(stocks.review_period, rhythms.period)
    return dict(
        zip(today.tolist(), _cells(chain.network, (rhythms.first + period)[today]), strict=True)
    )


def warnings(chain: Chain, sizing: Sizing) -> list[str]:
    """`Advice.warnings`."""
    network = chain.network
    stakes = chain.stakes
    has_demand = chain.is_sized & (chain.rhythms.rate > 0)
    by_cost = np.zeros(len(network.stocks), bool)
    by_cost[[stock for stock, each in sizing.outlooks.items() if np.isnan(each.fill_rate)]] = True
    by_cost &= has_demand & (network.stocks.policy != "on_demand")
    is_unprofitable = (stakes.impatient > 0) & (stakes.lost_cost <= 0) & (stakes.late_cost == 0)
    doubts = {
        f"Running short costs nothing for {{}}, so the target there is a fill rate of "
        f"{DEFAULT_FILL_RATE:.0%}. Give a lost_cost, a backorder_cost or a fine; or a target, "
        f"with {toolkit.option('fill_rate')}.": chain.is_unpriced,
        "Holding costs nothing for {}, so orders there cover the worst of the simulated demand. "
        "Give a holding_cost, or a holding_rate and a value.": (
            by_cost & (network.stocks.holding_cost == 0) & (stakes.ends > chain.days)
        ),
        "A unit of {} costs more to supply than to lose, so the least cost is to run short. "
        "Check the price and the lost_cost.": by_cost & is_unprofitable,
        "No order for {} would arrive within two years, so there is no advice for that.": (
            chain.sources.orders & ~chain.is_sized
        ),
    }
    found = [text.format(_some(network, mask)) for text, mask in doubts.items() if mask.any()]
    if not network.starts_from_real_state and network.settings.warmup > 0:
        found.append(
            "The model has no count of its stock, so this starts from its policies' levels. "
            "Give the tables stock and pipeline, or sync it."
        )
    return found


def _some(network: twin.Network, mask: toolkit.Bools) -> str:
    stocks = np.flatnonzero(mask)
    names = ", ".join(map(network.stock_name, stocks[:MOST_NAMED]))
    more = len(stocks) - MOST_NAMED
    return f"{names} and {more:,} more" if more > 0 else names
