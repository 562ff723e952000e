"""Rolls each product's cost up through supply, BOM and routings."""

import numpy as np

from twin.distributions import means
from twin.network.arrays import find, pair, total
from twin.network.expansion import Expansion
from twin.network.flows import Flows
from twin.network.selectors import Selectors
from twin.tables import Array


def unit_values(tables: Expansion, flows: Flows, selectors: Selectors) -> Array:
    """Each product's `value`, or where that is blank the mean cost of a good unit from the sources in use.

    Backup suppliers don't count while there is a first choice, so adding one doesn't revalue the stock.
    """
    products, supplies, routings = selectors.products, tables.supplies, tables.routings
    count = len(products)
    makers, maker = np.unique(routings.key, return_inverse=True)
    bom = tables.bom.assign(maker=find(makers, pair(tables.bom.site, tables.bom.product)))
    bom = bom[bom.maker >= 0]

    routes = flows.routes[
        flows.routes.first_choice & flows.routes.draws & (flows.routes.source >= len(flows.stocks))
    ]
    product = np.append(supplies.product, routings.product)
    weight = np.append(
        total(routes.source - len(flows.stocks), routes.share, len(supplies)),
        np.isin(routings.key, flows.routings.key) / np.bincount(maker)[maker],
    )
    weight = np.where(total(product, weight, count)[product] > 0, weight, 1)
    weight /= total(product, weight, count)[product] * means(
        np.append(supplies.columns["yield"], routings.columns["yield"])
    )

    # Each pass settles one more level of the BOM.
    value, before = np.nan_to_num(products.value), None
    while before is None or not np.array_equal(value, before, equal_nan=True):
        materials = total(bom.maker, bom.quantity * value[bom.component], len(makers))
        cost = total(
            product,
            weight * np.append(supplies.unit_cost, routings.unit_cost + materials[maker]),
            count,
        )
        value, before = np.where(np.isnan(products.value), cost, products.value), value

    sourced = np.isin(np.arange(count), product)
    for row, given, rolled in products.assign(cost=cost)[
        sourced & (value > cost * (1 + 1e-6))
    ].each("value", "cost"):
        problem = f"the value {given:g} exceeds the rolled-up cost {rolled:g}, so building stock shows as profit"
        selectors.findings.warn(
            "products", row, "value", problem, "Leave it blank, or complete the costs"
        )
    return value
