"""The dates at which the opening stock expires."""

import numpy as np
import pandas as pd

from twin.clock import MAX_DAYS
from twin.network.arrays import find, first_of_each, groups, lookup, pair, total
from twin.network.network import Network
from twin.network.tables import Bools, Floats, Ints, Lots, Pipeline, Stocks
from twin.tables import Rows

_OUTLASTS_ANY_RUN = 2.0 * MAX_DAYS


def link_count(count: Rows, stocks: Stocks) -> Lots:
    """The rows of the expanded stock table that put something in a stock."""
    stock = find(stocks.key, pair(count.site, count.product))
    return Lots.of(count, stock=stock)[(stock >= 0) & (count.quantity > 0)]


def shelf_lives(products: Rows, count: Rows, pipeline: Pipeline) -> Floats:
    """Each product's. One with a dated lot is kept in lots, so its other units need a date too."""
    is_dated = np.zeros(len(products), bool)
    for rows in (count, pipeline):
        is_dated[rows.product[~np.isnan(rows.expires)]] = True
    needs_life = is_dated & np.isinf(products.shelf_life)
    return np.where(needs_life, _OUTLASTS_ANY_RUN, products.shelf_life)


def opening_lots(network: Network) -> Lots:
    """The opening stock of the products that expire.

    A stock's `initial` is shared among its counted lots, in proportion. Without any, it is fresh.

    Args:
        network: Whose stock it is.

    Returns:
        A row for each stock and date, in that order.
    """
    stocks = network.stocks
    shelf_life = network.products.shelf_life[stocks.product]
    is_in_lots = np.isfinite(shelf_life) & (stocks.initial > 0)
    if not is_in_lots.any():
        return network.count[np.zeros(0, int)]

    count = network.count[lookup(is_in_lots, network.count.stock, False)]
    uncounted = np.setdiff1d(np.flatnonzero(is_in_lots), count.stock)
    stock = np.append(count.stock, uncounted)
    units = np.append(count.quantity, stocks.initial[uncounted])
    dates = np.append(count.expires, shelf_life[uncounted])
    expires = np.where(np.isnan(dates), shelf_life[stock], dates)

    lot = groups(stock, expires)
    firsts = first_of_each(lot)
    stock = stock[firsts]
    is_whole = network.products.whole[stocks.product[stock]]
    quantity = _shared_out(stocks.initial, stock, total(lot, units), is_whole)
    lots = Lots(stocks.row[stock], stock=stock, quantity=quantity, expires=expires[firsts])
    return lots[quantity > 0]


def _shared_out(initial: Floats, stock: Ints, counted: Floats, is_whole: Bools) -> Floats:
    """Rounding the running total keeps the lots whole, and their sum as it is."""
    running = pd.Series(counted).groupby(stock).cumsum()
    share_so_far = running / running.groupby(stock).transform("last")
    so_far = share_so_far.to_numpy() * initial[stock]
    so_far = np.where(is_whole, so_far.round(), so_far)
    is_first = np.diff(stock, prepend=-1) != 0
    return np.asarray(np.where(is_first, so_far, np.diff(so_far, prepend=0)))
