"""An order is due to ship earlier than it is to be delivered, by what its terms allow for that."""

import numpy as np
import pandas as pd

from twin import spelling
from twin.model import Model
from twin.schema import Table
from twin.tables import Sheet, as_text, usual_titles


def has_delivery_dates(orders: Table, sheet: Sheet) -> bool:
    """Whether the `due` of a `sheet` that was read as those `orders` is when they are to arrive."""
    if "due" in {*sheet.written, *map(spelling.keyword, orders.named)}:
        return False
    return any("deliver" in title for title in usual_titles(orders, "due", sheet.written))


def due_to_ship(orders: pd.DataFrame, model: Model) -> pd.DataFrame:
    """The plain and dated `orders`, each due `deliver_in` less `due_in` before its delivery."""
    network = model.network
    terms = network.demand
    names = [network.sites.site[terms.customer], network.products.product[terms.product]]
    days = pd.Series((terms.deliver_in - terms.due_in).clip(0), pd.MultiIndex.from_arrays(names))
    allowed = days.reindex(pd.MultiIndex.from_frame(orders[["customer", "product"]])).to_numpy()

    placed = pd.to_datetime(orders["date"], format="ISO8601", errors="coerce")
    delivery = pd.to_datetime(orders["due"], format="ISO8601", errors="coerce")
    due = (delivery - pd.to_timedelta(np.nan_to_num(allowed), "D").round("s")).clip(lower=placed)
    moves = (allowed > 0) & (delivery > placed)
    return orders.assign(due=orders["due"].mask(moves, due.map(as_text)))
