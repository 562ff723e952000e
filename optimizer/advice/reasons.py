"""Says in plain words why a stock orders what it does."""

import math
from typing import Any

import pandas as pd

from optimizer.advice.chain import Chain


def reason(chain: Chain, row: Any) -> str:
    """For a `row` of the table of stocks, whose index is the stock's number."""
    stock = row.Index
    if not chain.rhythms.is_today[stock]:
        return f"It is next reviewed on {_day(row.reviewed)}."
    sentences = [_state(row), _effect(chain, row), _size(chain, row), _wait(row)]
    return " ".join(filter(None, sentences))


def _state(row: Any) -> str:
    has = f"It has {_units(row.on_hand)} on hand"
    if row.on_order > 0:
        has += f" and {_units(row.on_order)} on order"
    demand = _units(row.demand)
    if row.demand_high > 1.01 * row.demand:
        demand = f"about {demand} (up to {_units(row.demand_high)})"
    return f"{has}, for a demand of {demand} until {_day(row.covers_until)}."


def _effect(chain: Chain, row: Any) -> str:
    has_target = not math.isnan(row.target)
    if row.quantity == 0 and row.limit:
        return ""
    if row.quantity == 0:
        verdict = "No order is needed" if has_target else "No order would pay"
        return f"{verdict}: the fill rate should be {_share(row.fill_without)}."
    if chain.network.stocks.policy[row.Index] == "on_demand":
        return "It orders only what is asked of it."
    if row.fill_with < row.fill_without or _share(row.fill_with) == _share(row.fill_without):
        return "The order is for the days after that."
    lift = f"from {_share(row.fill_without)} to {_share(row.fill_with)}"
    target = f", for a target of {_share(row.target)}" if has_target else ""
    if row.fill_with < row.target - 1e-9 and not row.limit:
        target += " in the long run"
    return f"From {_day(row.arrives)}, the order lifts the fill rate {lift}{target}."


def _size(chain: Chain, row: Any) -> str:
    stock = row.Index
    lots = chain.sources.lots(stock)
    if row.limit:
        return f"It is cut from {_units(row.wanted)} to fit {row.limit}."
    if row.quantity == 0:
        return ""
    room = chain.network.stocks.max_stock[stock] - row.on_hand - row.on_order
    if row.quantity * chain.sources.mean_yield[stock] + lots.step >= room:
        return "It is as much as max_stock allows."
    if row.quantity == lots.least > max(lots.step, 1):
        return "It is the minimum."
    rhythms = chain.rhythms
    if rhythms.reviews[stock] > 1 and rhythms.rate[stock] > 0:
        days = max(round(row.quantity * chain.sources.mean_yield[stock] / rhythms.rate[stock]), 1)
        is_shared = (rhythms.shipment == rhythms.shipment[stock]).sum() > 1
        if is_shared and days < rhythms.cycle[stock] / 2:
            return "It joins a shipment that goes anyway."
        spared = "setups" if chain.sources.route[stock] < 0 else "shipments"
        return f"It lasts about {days:,} {'day' if days == 1 else 'days'}, to save {spared}."
    return f"It is a multiple of {_units(lots.step)}." if lots.step > 1 else ""


def _wait(row: Any) -> str:
    if not (row.wait and row.quantity):
        return ""
    until = _day(row.reviewed + pd.Timedelta(days=row.wait))
    return f"Some of it must wait until {until} for {row.waits_for}, and helps that much later."


def _units(units: float) -> str:
    return f"{units:,.0f}" if units >= 10 else f"{round(units, 2):.2g}"


def _share(share: float) -> str:
    """Nearly all is never shown as all."""
    if 0.99 < share < 1 - 1e-9:
        return f"{min(share, 0.999):.1%}"
    return f"{100 * share:z.0f}%"


def _day(date: pd.Timestamp) -> str:
    return f"{date.day} {date:%b}"
