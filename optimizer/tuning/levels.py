"""The stock levels that can be tuned."""

import numpy as np
import pandas as pd

import scenarios
import twin
from optimizer.editing import changed_inventory, replacement_edits, whole_levels
from twin import toolkit


class StockLevels:
    """The stocks that have a level. A *shift* is the units to add to each.

    Attributes:
        names: Each one's site and product.
        top: Each one's top level now, at mean demand.
        demand_rate: Each one's mean demand a day.
        holding_cost: What each costs to hold. One that costs nothing is taken to cost very little.
    """

    def __init__(self, model: twin.Model) -> None:
        network = model.network
        self._model = model
        self._stocks = stocks = _tunable(network)
        sites = network.sites.site[stocks.site]
        products = network.products.product[stocks.product]
        self.names = pd.MultiIndex.from_arrays([sites, products], names=["site", "product"])
        self.top = stocks.mean_top_levels()
        self.demand_rate = stocks.demand_rate
        self._is_whole = network.products.whole[stocks.product]
        cheapest = stocks.holding_cost[stocks.holding_cost > 0].min()
        self.holding_cost = np.maximum(stocks.holding_cost, 1e-3 * cheapest)

    def rounded(self, shift: np.ndarray) -> np.ndarray:
        """So that a whole product's top level is whole, and none leaves 0 to `max_stock`.

        Other levels move by whole units where demand is a unit a day or more.
        """
        step = np.where(self.demand_rate >= 1, 1, 0.01)
        in_steps = np.round(shift / step) * step
        to_whole_level = np.round(self.top + shift) - self.top
        rounded = np.where(self._is_whole, to_whole_level, in_steps)
        room = (self._stocks.max_stock - self.top).clip(0)
        return np.asarray(rounded.clip(-self.top, room))

    def inventory(self, shift: np.ndarray) -> pd.DataFrame:
        """The model's `inventory` table, with the levels shifted."""
        numbers = self._stocks.stock.tolist()
        shifted = zip(self._stocks.shifted_levels(shift), self._is_whole, strict=True)
        cells = [whole_levels(levels) if is_whole else levels for levels, is_whole in shifted]
        return changed_inventory(self._model, dict(zip(numbers, cells, strict=True)))

    def variant(self, name: str, shift: np.ndarray) -> scenarios.Variant:
        """The model, with the levels shifted."""
        edits = replacement_edits(self._model, "inventory", self.inventory(shift))
        return scenarios.Variant.edited(name, *edits)

    def changes(self, shift: np.ndarray) -> pd.DataFrame:
        """Each top level `before` and `after`, with the largest changes in holding cost first."""
        table = self.names.to_frame(index=False)
        table["before"] = self.top
        after = self.top + shift
        is_rounded = self._is_whole & ~self._stocks.covers_demand
        table["after"] = np.where(is_rounded, toolkit.rounded_up(after), after)
        in_money = np.abs(shift * self._stocks.holding_cost)
        return table.iloc[np.argsort(-in_money, kind="stable")].reset_index(drop=True)


def _tunable(network: twin.Network) -> toolkit.Stocks:
    stocks = network.stocks
    changes_later = np.isin(stocks.stock, network.later_policies.stock)
    tunable = stocks[stocks.has_level & (stocks.demand_rate > 0) & ~changes_later]
    if not len(tunable):
        policies = ", ".join(toolkit.LEVELLED_POLICIES)
        raise twin.InputError(
            f"No stock has a level to tune: an undated policy of {policies}, and demand."
        )
    if not tunable.holding_cost.any():
        raise twin.InputError(
            "Stock costs nothing to hold in this model. "
            "In the table settings, add a holding_rate such as 20%, and give products a value or "
            "supply a unit_cost. Or give inventory a holding_cost."
        )
    return tunable
