"""Has the kernel plan a running replication's `mrp` stocks, and lists the result by day."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import pandas as pd

from twin.clock import DAY, ticks
from twin.faults import InputError
from twin.kernel import NONE, Engine
from twin.kernel.codes import PHASE_BITS, Phase, PolicyCode, Verb
from twin.network import Bools, Floats, Ints, Network, mask_of, midnight, total
from twin.options import option
from twin.simulation.layout import WORKSPACE, Lookahead
from twin.simulation.reports.ledger import Columns

USUAL_DAYS = 28
MAX_ROWS = 5_000_000
_CHANGED_BY_PLANNING = ("schedules", "forecasters", "past_totals", "planned_orders", *WORKSPACE)


def mrp_stocks(engine: Engine, network: Network, is_picked: Bools) -> Ints:
    """Those in a mask that have the policy `mrp` now. Raises InputError if there is none."""
    is_mrp = engine["stocks"]["policy"][: len(network.stocks)] == PolicyCode.MRP
    numbers = np.flatnonzero(is_picked & is_mrp)
    if len(numbers):
        return numbers
    picked = np.flatnonzero(is_picked & ~network.stocks.in_progress)
    if not len(picked):
        raise InputError("No stock has that site and product. See the table inventory.")
    problem = "No such stock has" if is_mrp.any() else "No stock has"
    if len(picked) == 1:
        problem = f"{network.stock_name(picked[0])} doesn't have"
    raise InputError(f"{problem} the policy mrp. Set that in the table inventory.")


def list_plans(engine: Engine, network: Network, stocks: Ints, days: int | None) -> pd.DataFrame:
    """The MRP tables of some `stocks`, for so many `days` or until the horizon."""
    now = int(engine.clock["now"])
    lookahead = Lookahead(network)
    if days is None:
        days = max(USUAL_DAYS, int(np.ceil(lookahead.days(lookahead.reach())[stocks].max())))
    start = int(midnight(network.settings))
    first_day = (now - start) // DAY
    days = min(days, -((start - int(engine.clock["horizon"])) // DAY) - first_day)
    if days < 1:
        raise InputError("The run has reached its horizon, so there is nothing left to plan.")
    if days * len(stocks) > MAX_ROWS:
        raise InputError(
            f"That is over {MAX_ROWS:,} rows. Name a site or a product, or lower {option('days')}."
        )

    today = start + first_day * DAY
    reach = lookahead.reach(mask_of(stocks, len(network.stocks)) * (today + days * DAY - now) / DAY)
    with _on_copies(engine):
        for name, rows in lookahead.make_room(engine["schedules"], reach, days).items():
            engine.replace(name, rows)
        plans = [_by_day(engine, network, stock, today, days) for stock in stocks.tolist()]

    day = np.tile(first_day + np.arange(days), len(stocks))
    stock = np.repeat(stocks, days)
    labels = {
        "site": network.sites.site[network.stocks.site[stock]],
        "product": network.products.product[network.stocks.product[stock]],
        "day": day,
        "date": (np.datetime64(network.settings.start.date()) + day).astype("datetime64[ms]"),
    }
    figures = {name: np.concatenate([plan[name] for plan in plans]) for name in plans[0]}
    # Adding 0 turns what rounds to −0 into 0.
    return pd.DataFrame(labels | {name: cells.round(9) + 0.0 for name, cells in figures.items()})


@contextmanager
def _on_copies(engine: Engine) -> Iterator[None]:
    """So that the run goes on as if nobody had looked."""
    originals = {name: engine[name] for name in _CHANGED_BY_PLANNING}
    try:
        for name, rows in originals.items():
            engine.replace(name, rows.view(np.uint8).copy().view(rows.dtype))
        yield
    finally:
        for name, rows in originals.items():
            engine.replace(name, rows)


def _by_day(engine: Engine, network: Network, stock: int, today: int, days: int) -> Columns:
    now = int(engine.clock["now"])
    has_ordered = engine.clock["moment"] >= (now << PHASE_BITS) + Phase.ORDER
    since = now + int(has_ordered)

    def on_days(moments: Ints, units: Floats) -> Floats:
        day = ((moments - today) // DAY).clip(0)
        return total(day[day < days], units[day < days], days)

    engine.queue(Verb.PLAN_AHEAD, stock, time=since)
    engine.execute()
    schedule = engine.row("schedules", stock)
    placed = schedule["first_review"] + schedule["period"] * np.arange(schedule["orders"])
    orders = engine["planned_orders"][schedule["first_order"] :][: len(placed)].copy()
    buckets = np.arange(schedule["buckets"] if len(placed) else 0)
    last_ticks = schedule["origin"] + schedule["bucket"] * (buckets + 1) - 1
    lost = on_days(last_ticks, engine["lost"][buckets])

    schedule["origin"] = today
    schedule["bucket"] = DAY
    schedule["buckets"] = days
    engine.queue(Verb.LIST_REQUIREMENTS, stock, time=since)
    engine.execute()
    gross = engine["gross"][:days].copy()
    scheduled = engine["arriving"][:days].copy()
    planned = on_days(_arrivals(network, schedule, placed), orders)

    row = engine.row("stocks", stock)
    on_hand = row["on_hand"]["amount"]
    projected = on_hand + np.cumsum(scheduled + planned + lost - gross)
    return {
        "opening": np.append(on_hand, projected[:-1]),
        "gross_requirements": gross,
        "scheduled_receipts": scheduled,
        "lost": lost,
        "planned_receipts": planned,
        "projected_stock": projected,
        "planned_orders": on_days(placed, orders),
        "safety_stock": np.full(days, row["order_up_to"]),
    }


def _arrivals(network: Network, schedule: Any, placed: Ints) -> Ints:
    ready = placed + schedule["work"]
    if schedule["supply"] != NONE:
        working_days = network.supplies.working_days[schedule["supply"]]
        work = np.full(len(placed), schedule["work"] / DAY)
        ready = ticks(working_days.after(placed / DAY, work))
    return np.asarray(ready + schedule["lead_time"] - schedule["work"])
