"""What can't be planned, and where a plan falls short of what was asked."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

import twin
from optimizer.planning.problem import Problem, planned_stocks
from optimizer.planning.production_caveats import check_by_products, production_caveats


def check_plannable(network: twin.Network) -> None:
    """Raises InputError if a new plan couldn't be written as the model's `plan` table."""
    check_by_products(network)
    planned = planned_stocks(network)
    routings = network.routings
    names = network.lines.line
    for name in names[np.unique(routings.line[planned[routings.stock]])]:
        if (names == name).sum() > 1:
            raise twin.InputError(
                f"A plan names its lines, and {name!r} stands at several sites. "
                "Give each a name of its own."
            )
    left_out = network.plan[~planned[network.plan.supplied]]
    if len(left_out):
        stock = network.stock_name(left_out.supplied[0])
        raise twin.InputError(
            f"Row {left_out.row[0]} of the plan table supplies {stock}, which a new plan would "
            "leave out. Give that stock the policy plan, or move the row to pipeline."
        )


def caveats(
    problem: Problem, rows: pd.DataFrame, below_floor: np.ndarray, short: np.ndarray
) -> Iterator[str]:
    """The warnings for a plan.

    Args:
        problem: What was planned.
        rows: The plan's jobs and orders.
        below_floor: How far below its floor each stock closes each bucket.
        short: What each class of demand has lost or late in each bucket.
    """
    yield from _jobs_too_long(problem)
    yield from _orders_too_large(problem)
    yield from _below_safety_stock(problem, below_floor)
    yield from _overruns(problem, rows)
    yield from _terms_of_shortage(problem, short)
    yield from _terms_left_out(problem)
    yield from _sourcing_left_out(problem)
    yield from production_caveats(problem)
    yield from _rates_made_linear(problem)


def cost_of_rounding(problem: Problem, solved: np.ndarray, rounded: np.ndarray) -> Iterator[str]:
    """The warning, if each class is much shorter in whole units than it was as solved."""
    timely = problem.demand.timely
    growth = (rounded.clip(0, timely) - solved.clip(0, timely)).sum(axis=1)
    if growth.sum() > max(0.01 * timely.sum(), 1):
        name = problem.network.stock_name(problem.demand.stock[growth.argmax()])
        yield (
            f"Whole units don't fill a bucket's capacity, which leaves {growth.sum():,.0f} more "
            f"units short, most of {name}. Lengthen the bucket."
        )


def missed_floor(problem: Problem, fill_rate: float) -> Iterator[str]:
    """The warning, if rounding has taken the promised `fill_rate` below its floor."""
    floor = problem.fill_rate
    # The floor holds over the whole run, and the promise only after the warm-up.
    is_comparable = not problem.network.settings.warmup
    if floor is not None and is_comparable and fill_rate < floor - 1e-5:
        spell = twin.KPIS["fill_rate"].spell
        yield f"In whole units the plan fills {spell(fill_rate)}, and not {spell(floor)}."


def _jobs_too_long(problem: Problem) -> Iterator[str]:
    routings = problem.routings
    shortest = routings.setup_time + routings.batch_time + routings.least_job * routings.unit_time
    longest_bucket = problem.capacity.machine_days[routings.line].max(axis=1, initial=0)
    is_too_long = ~routings.is_unlimited & (shortest > longest_bucket)
    if is_too_long.any():
        name = problem.network.stock_name(routings.stock[is_too_long][0])
        yield f"One job of {name} doesn't fit in a bucket. Lengthen it."


def _orders_too_large(problem: Problem) -> Iterator[str]:
    routes = problem.routes
    smallest = np.maximum(routes.min_order, routes.multiple)
    smallest = np.maximum(smallest, problem.whole[routes.buyer])
    is_too_large = smallest > routes.capacity * problem.bucket * (1 + 1e-9)
    if is_too_large.any():
        name = problem.network.stock_name(routes.buyer[is_too_large][0])
        yield f"The least order of {name} is more than its supplier makes in a bucket. Lengthen it."


def _below_safety_stock(problem: Problem, below_floor: np.ndarray) -> Iterator[str]:
    """Falling short of only the allowances is worth no warning."""
    network = problem.network
    closing = problem.floors - below_floor
    missing = network.stocks.safety_stock[:, None] - closing
    is_below = problem.planned[:, None] & (missing > 1e-6)
    if is_below.any():
        bucket, stock = np.argwhere(is_below.T)[0]
        count = is_below.any(axis=1).sum()
        yield (
            f"Lead times or capacity keep {count:,} stocks below their safety stock for a time, "
            f"first {network.stock_name(stock)} on day {problem.edges[bucket + 1]:g}."
        )


def _overruns(problem: Problem, rows: pd.DataFrame) -> Iterator[str]:
    overrun = rows.end - rows.counted_by
    if overrun.max() > 0.01 * problem.bucket:
        count = (overrun > 1e-6).sum()
        yield (
            f"Jobs wait for components, people or a free machine, so {count:,} end after their "
            f"bucket, by up to {overrun.max():.3g} days. A safety time allows for that."
        )


def _terms_of_shortage(problem: Problem, short: np.ndarray) -> Iterator[str]:
    """These terms matter only to the orders that a plan leaves short."""
    network = problem.network
    short_stocks = problem.demand.stock[short.any(axis=1)]
    is_short = np.isin(network.demand.product, network.stocks.product[short_stocks])
    terms = network.demand[is_short]
    orders = network.orders[is_short[network.orders.demand]]
    if (terms.fine + terms.fine_share).any():
        yield "The plan leaves orders short, and neither weighs nor counts their fines."
    if terms.ship_complete.any():
        yield (
            "The plan leaves orders short that must ship complete. "
            "It promises their other units, which will wait too."
        )
    if not np.isnan(orders.price).all():
        yield "The plan leaves orders short, and values them at a mean price, not at their own."


def _sourcing_left_out(problem: Problem) -> Iterator[str]:
    network = problem.network
    routes = network.routes
    is_planned = np.isin(routes.product, network.stocks.product[problem.planned])
    if (is_planned & routes.lateral).any():
        yield "The plan sends nothing over lateral lanes, and doesn't count on them."
    follows_rule = ~routes.of_buyer_stock(problem.planned, False) & routes.draws
    rules = np.append(network.stocks.sourcing, network.demand.sourcing)[routes.buyer]
    has_choice = np.bincount(routes.buyer, ~routes.is_mode)[routes.buyer] > 1
    may_stray = is_planned & follows_rule & has_choice & ~routes.is_ranked
    for rule in ("split", "most_stock", "closest", "cheapest"):
        if (rules[may_stray] == rule).any():
            yield f"The plan expects orders at their first choice, but {rule} may take another."


def _rates_made_linear(problem: Problem) -> Iterator[str]:
    routes = problem.network.routes
    if (routes.usual & (routes.is_rated | routes.chooses)).any() or problem.routes.is_rated.any():
        yield (
            "The plan prices freight as for each lane's usual shipment. It doesn't see weight "
            "breaks, minimums or full vehicles, so simulate it for its transport cost."
        )


def _terms_left_out(problem: Problem) -> Iterator[str]:
    network = problem.network
    demand = network.demand
    is_planned = np.isin(demand.product, network.stocks.product[problem.planned])
    is_perishable = np.isfinite(network.products.shelf_life[demand.product])
    in_use = np.setdiff1d(demand.price_profile[is_planned], -1)
    if any((network.price_profiles[number].factors != 1).any() for number in in_use):
        yield "The plan values all sales at their usual price, without the price in profiles."
    if (is_planned & is_perishable & (demand.min_life > 0)).any():
        yield "The plan doesn't know how old its stock is, so customers' min_life may refuse some."
