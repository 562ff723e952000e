"""The rules of production that a plan leaves out."""

from collections.abc import Iterator

import numpy as np

import twin
from optimizer.planning.problem import Problem


def check_by_products(network: twin.Network) -> None:
    """Raises InputError if some job needs a component that comes only as a by-product."""
    stocks = network.by_products.by_product_stock
    has_no_source = ~network.stocks.replenished[stocks]
    onward = network.routes.source_stock[network.routes.usual & network.routes.to_stock]
    is_needed = np.isin(stocks, np.append(network.needs.component_stock, onward))
    if (has_no_source & is_needed).any():
        name = network.stock_name(stocks[has_no_source & is_needed][0])
        raise twin.InputError(
            f"A plan counts no by-products, and {name} is needed and has no other source. "
            "Give it a lane or a routing."
        )


def production_caveats(problem: Problem) -> Iterator[str]:
    """The warnings for the rules that the simulation of a plan keeps, and the plan doesn't."""
    network = problem.network
    routings = network.routings
    # Any whole number is a multiple of 1.
    is_raised = (routings.multiple > 0) & ~(
        problem.whole[routings.stock] & (routings.multiple == 1)
    )
    if is_raised.any():
        name = network.stock_name(routings.stock[is_raised][0])
        yield (
            f"The plan doesn't keep to the routings' multiples, as for {name}. "
            "Its jobs will be raised to them, and take more time and components."
        )
    yield from _make_or_buy(problem)
    if len(network.by_products):
        name = network.stock_name(network.by_products.by_product_stock[0])
        yield (
            f"The plan counts no by-products, such as {name}. "
            "It supplies what they would have covered, or leaves that short."
        )


def _make_or_buy(problem: Problem) -> Iterator[str]:
    network = problem.network
    routings = network.routings
    finished = network.stocks.finished[routings.stock]
    has_choice = ~routings.first_choice | np.isin(finished, problem.routes.buyer)
    is_planned = problem.planned[finished]
    if (has_choice & is_planned).any():
        name = network.stock_name(finished[has_choice & is_planned][0])
        yield (
            f"The plan chooses among the lines and lanes of {name} by cost and capacity, "
            "and not by priority, share or max_queue."
        )
    is_split = (routings.usual & (routings.usual_share < 1)) | np.isfinite(routings.max_queue)
    if (is_split & ~is_planned).any():
        name = network.stock_name(finished[is_split & ~is_planned][0])
        yield (
            f"The plan doesn't follow the share or max_queue by which {name} makes or buys, "
            "so it may misjudge what that needs."
        )
