"""When `mrp` must have the units of a customer's line.

That is when the line is due. But a line ships as soon as it may, and holds up those behind it. So
it is needed by the time that any later order could fall due, if that is sooner.
"""

import numpy as np
import pandas as pd

from twin.network.arrays import groups
from twin.network.network import Network
from twin.network.tables import Floats, Ints, Orders, Routes


def usual_sales(network: Network) -> Routes:
    """The first choices from stocks to customers, in order of their demand."""
    routes = network.routes
    return routes[routes.to_customer & routes.from_stock & routes.usual & (routes.share > 0)]


def notices(network: Network) -> Floats:
    """For each row of demand, the least that any unforeseen order at its stocks can wait."""
    demand = network.demand
    routes = network.routes
    sales = usual_sales(network)
    of_stocks = np.full(len(network.stocks), np.inf)
    of_stocks[routes.source[routes.usual & routes.from_stock & routes.to_stock]] = 0
    of_stocks[network.needs.component_stock] = 0
    is_forecast = np.isin(np.arange(len(demand)), network.forecast.demand)
    can_wait = np.where(
        demand.random | is_forecast, np.fmin(demand.due_in, demand.earliest), np.inf
    )
    np.minimum.at(of_stocks, sales.source, can_wait[sales.demand])
    of_rows = np.full(len(demand), np.inf)
    np.minimum.at(of_rows, sales.demand, of_stocks[sales.source])
    return of_rows


def waits(network: Network) -> Floats:
    """For each row of demand, the days from one of its random orders until that is needed."""
    demand = network.demand
    until_open = np.fmax(demand.due_in - demand.earliest, 0)
    return np.asarray(np.minimum(until_open + notices(network), demand.due_in))


def need_dates(network: Network, orders: Orders) -> Floats:
    """When each of the known `orders` is needed."""
    demand = network.demand
    due = orders.due_dates(demand)
    opens = np.fmax(due - demand.earliest[orders.demand], orders.date)
    needed = np.minimum(due, opens + notices(network)[orders.demand])

    sales = usual_sales(network)
    source = np.full(len(demand), -1)
    np.maximum.at(source, sales.demand, sales.source)
    stock = source[orders.demand]
    goes_by_due = (stock < 0) | (network.stocks.allocation[stock] == "due_date")
    return np.where(goes_by_due, needed, _least_from_then_on(stock, opens, needed))


def _least_from_then_on(stock: Ints, opens: Floats, needed: Floats) -> Floats:
    """Over the lines of each one's stock that may ship no sooner. Those of one moment tie."""
    moment = groups(stock, -opens)
    of_moments = pd.DataFrame({"stock": stock, "needed": needed}).groupby(moment).min()
    so_far = of_moments.groupby("stock").needed.cummin()
    return np.asarray(so_far.to_numpy()[moment])
