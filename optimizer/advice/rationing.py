"""Cuts the orders that share too little of something, where that hurts least."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from optimizer.advice.prospects import Prospects
from optimizer.advice.sources import Lots

POINTS = 12
"""At how many sizes each order is tried."""


class Claim(NamedTuple):
    """An order of so many `units`, which uses `per_unit` and `per_order` of a resource."""

    stock: int
    units: float
    per_unit: float
    per_order: float = 0.0

    def use(self, units: float) -> float:
        """What an order of so many `units` takes."""
        return units * self.per_unit + self.per_order if units > 0 else 0.0


class Cut(NamedTuple):
    """A step down in one claim. Cuts are made in the order of their fields.

    Attributes:
        is_for_target: Whether it costs service that was asked for, rather than money.
        price: What is lost for each unit of the resource that it frees.
        left: The share of the order that is left before it, negated, so that equals take turns.
        claim: Whose it is.
        to: The units that are left after it.
    """

    is_for_target: bool
    price: float
    left: float
    claim: Claim
    to: float


def possible_cuts(claim: Claim, prospects: Prospects) -> list[Cut]:
    """The steps from the whole order to none, along the lower hull of their losses."""
    shares = np.linspace(0, 1, POINTS + 1)
    sizes = sorted(
        {prospects.lots.lowered(claim.units * share) for share in shares} | {claim.units}
    )
    is_for_target = prospects.has_target or prospects.is_to_order
    charge = 0.0 if is_for_target else prospects.terms.order_cost
    losses = {size: prospects.loss(size) + charge * (size > 0) for size in sizes}

    def price(smaller: float, larger: float) -> float:
        freed = claim.use(larger) - claim.use(smaller)
        return float(f"{(losses[smaller] - losses[larger]) / max(freed, 1e-300):.6g}")

    hull: list[float] = []
    for size in sizes:
        while len(hull) > 1 and price(hull[-2], hull[-1]) < price(hull[-1], size):
            hull.pop()
        hull.append(size)
    return [
        Cut(is_for_target, price(smaller, larger), -larger / claim.units, claim, smaller)
        for smaller, larger in pairwise(hull)
    ]


def ration(
    claims: Sequence[Claim], cuts: Sequence[Cut], lots: Mapping[int, Lots], room: float
) -> dict[int, float]:
    """Each claim's units by its stock, once the cheapest `cuts` have fitted them in the `room`."""
    units = {claim.stock: claim.units for claim in claims}
    excess = sum(claim.use(claim.units) for claim in claims) - room
    made = []
    for cut in sorted(cuts):
        if excess <= 1e-9 * room:
            break
        stock = cut.claim.stock
        excess -= cut.claim.use(units[stock]) - cut.claim.use(cut.to)
        made.append((cut.claim, units[stock]))
        units[stock] = cut.to
    # The last cuts may have freed more than was needed.
    for claim, before in reversed(made):
        now = units[claim.stock]
        spare = claim.use(now) - excess - claim.per_order
        fits = spare / claim.per_unit if claim.per_unit else np.inf * np.sign(spare + 1e-12)
        units[claim.stock] = max(now, lots[claim.stock].lowered(min(fits, before)))
        excess += claim.use(units[claim.stock]) - claim.use(now)
    return units
