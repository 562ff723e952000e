"""What can't be planned, and where a plan falls short of what was asked."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

import twin
from optimizer.planning.problem import Problem, planned_stocks


def check_plannable(network: twin.Network) -> None:
    """Raises InputError if a new plan couldn't be written as the model's `plan` table."""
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


def caveats(problem: Problem, rows: pd.DataFrame, below_floor: np.ndarray) -> Iterator[str]:
    """The warnings for a plan of those rows, whose stocks close so far below their floors."""
    yield from _jobs_too_long(problem)
    yield from _orders_too_large(problem)
    yield from _below_safety_stock(problem, below_floor)
    yield from _overruns(problem, rows)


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
