"""Rolls each product's cost up through supply, BOM and routings."""

from dataclasses import replace

import numpy as np

from twin.distributions import means
from twin.network import steps
from twin.network.arrays import find, first_of_each, groups, mask_of, pair, total
from twin.network.expansion import Expansion
from twin.network.flows import Flows
from twin.network.propagation import approach, settle
from twin.network.selectors import Selectors
from twin.network.tables import Bools, Floats, Ints
from twin.tables import Rows


def unit_values(tables: Expansion, flows: Flows, selectors: Selectors) -> tuple[Floats, Floats]:
    """Each product's and each stock's `value`. A blank is the mean cost of a good unit.

    The mean is over the sources in use. Backups don't count while there is a first choice, so
    adding one doesn't revalue the stock. By-products come off the cost at their value, which
    may in its turn depend on that cost.
    """
    count = len(selectors.products)
    items = _Items(tables.routings, count)
    given = np.append(selectors.products.value, np.full(items.in_progress, np.nan))
    sources = _SourceCosts(*items.as_products(tables, flows), len(given))

    def rolled_up(credits: Floats) -> Floats:
        def one_level_up(values: Floats) -> Floats:
            return np.where(np.isnan(given), sources.mean_costs(values, credits), given)

        return settle(one_level_up, np.nan_to_num(given))

    values = rolled_up(np.nan_to_num(given))
    if (tables.bom.quantity < 0).any():
        values = approach(rolled_up, values)
        _warn_of_windfalls(sources.windfalls(values), selectors)
    costs = sources.mean_costs(values, values)
    _warn_of_overvaluing(costs[:count], sources.is_sourced[:count], selectors)
    stocks = flows.stocks
    return values[:count], values[items.of(stocks.site, stocks.product, stocks.stage)]


class _Items:
    """Numbers the products, and then the goods between two steps, which are valued as they are."""

    def __init__(self, routings: Rows, product_count: int) -> None:
        between = routings[routings.stage > 0]
        self._keys = between.key[first_of_each(groups(between.key, between.stage))]
        self._product_count = product_count
        self.in_progress = len(self._keys)

    def of(self, site: Ints, product: Ints, stage: Ints) -> Ints:
        """The item of each product at a site and a stage."""
        first = self._product_count + np.searchsorted(self._keys, pair(site, product))
        return np.where(stage > 0, first + stage - 1, product)

    def as_products(self, tables: Expansion, flows: Flows) -> tuple[Expansion, Flows]:
        """With items for the products of the routings and the BOM."""
        bom = steps.with_handovers(tables.bom, tables.routings)
        bom = bom.assign(
            product=self.of(bom.site, bom.product, bom.stage),
            component=self.of(bom.site, bom.component, bom.component_stage),
        )
        routings = tables.routings.assign(**self._renamed(tables.routings))
        in_use = flows.routings.with_columns(**self._renamed(flows.routings))
        return replace(tables, bom=bom, routings=routings), replace(flows, routings=in_use)

    def _renamed(self, routings: Rows) -> dict[str, Ints]:
        item = self.of(routings.site, routings.product, routings.stage)
        return {"product": item, "key": pair(routings.site, item)}


class _SourceCosts:
    """The sources of all products: the supplies, and then the routings.

    A maker is a site that makes a product, on one line or several.
    """

    def __init__(self, tables: Expansion, flows: Flows, product_count: int) -> None:
        self._supplies = tables.supplies
        self._routings = tables.routings
        self._product_count = product_count
        self._product = np.append(tables.supplies.product, tables.routings.product)
        self.is_sourced = mask_of(self._product, product_count)

        self._makers, self._maker = np.unique(tables.routings.key, return_inverse=True)
        maker = find(self._makers, pair(tables.bom.site, tables.bom.product))
        self._bom = tables.bom.assign(maker=maker)[maker >= 0]
        self._weight = self._weights(flows)

    def _weights(self, flows: Flows) -> Floats:
        """The units to buy or start at each source, for a good unit of its product."""
        routes = flows.routes
        purchases = routes[routes.usual & routes.from_supplier]
        bought = total(purchases.supply, purchases.share, len(self._supplies))
        in_use = flows.routings
        lines = total(in_use.stock, in_use.first_choice)[in_use.stock]
        made = np.zeros(len(self._routings))
        made[np.isin(self._routings.key, in_use.key)] = in_use.usual_share / lines
        use = np.append(bought, made)
        # Where none of a product's sources is in use, they all count alike.
        use = np.where(self._over_peers(use) > 0, use, 1)
        good_units = self._over_peers(use) * self._mean_yields()
        return use / good_units

    def _mean_yields(self) -> Floats:
        of_supplies = means(self._supplies.columns["yield"])
        of_routings = means(self._routings.columns["yield"])
        return np.append(of_supplies, of_routings)

    def _over_peers(self, amounts: Floats) -> Floats:
        """For each source, the sum over all the sources of its product."""
        return np.asarray(self._by_product(amounts)[self._product])

    def mean_costs(self, values: Floats, credits: Floats) -> Floats:
        """The cost of a good unit of each product, by the values of components and by-products."""
        making = self._net_costs(values, credits).clip(0)
        return self._by_product(self._weight * np.append(self._supplies.unit_cost, making))

    def _net_costs(self, values: Floats, credits: Floats) -> Floats:
        """Of a unit started on each routing."""
        bom = self._bom
        value = np.where(bom.quantity > 0, values[bom.component], credits[bom.component])
        materials = total(bom.maker, bom.quantity * value, len(self._makers))
        return np.asarray(self._routings.unit_cost + materials[self._maker])

    def windfalls(self, values: Floats) -> Rows:
        """The by-products of the jobs that give more in them than they cost."""
        gains = self._net_costs(values, values) < -1e-9 * values.max()
        bom = self._bom
        has_value = (bom.quantity < 0) & (values[bom.component] > 0)
        return bom[has_value & np.isin(bom.maker, self._maker[gains])]

    def _by_product(self, amounts: Floats) -> Floats:
        return total(self._product, amounts, self._product_count)


def _warn_of_windfalls(by_products: Rows, selectors: Selectors) -> None:
    problem = "the job's by-products are worth more than it costs, so making shows as profit"
    for row in np.unique(by_products.row):
        selectors.findings.warn("bom", row, "quantity", problem, "Lower their value")


def _warn_of_overvaluing(costs: Floats, is_sourced: Bools, selectors: Selectors) -> None:
    products = selectors.products.assign(cost=costs)
    is_overvalued = is_sourced & (products.value > costs * (1 + 1e-6))
    remedy = "Leave it blank, or complete the costs"
    for row, value, cost in products[is_overvalued].each("value", "cost"):
        excess = f"the value {value:g} exceeds the rolled-up cost {cost:g}"
        problem = f"{excess}, so building stock shows as profit"
        selectors.findings.warn("products", row, "value", problem, remedy)
