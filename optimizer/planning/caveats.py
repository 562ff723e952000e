"""What can't be planned, and where a plan falls short of what was asked."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

import twin
from optimizer.planning.problem import Problem, planned_stocks


def check_plannable(network: twin.Network) -> None:
    planned, plan = planned_stocks(network), network.plan
    names = network.lines.line[np.unique(network.routings.line[planned[network.routings.stock]])]
    if shared := [name for name in names if (network.lines.line == name).sum() > 1]:
        raise twin.InputError(
            f"A plan names its lines, and {shared[0]!r} stands at several sites. Give each a name of its own."
        )
    if len(others := np.flatnonzero(~planned[plan.supplied])):
        raise twin.InputError(
            f"Row {plan.row[others[0]]} of the plan table supplies {network.stock_name(plan.supplied[others[0]])}, "
            "which a new plan would leave out. Give that stock the policy plan, or move the row to pipeline."
        )


def caveats(problem: Problem, rows: pd.DataFrame, below: np.ndarray) -> Iterator[str]:
    network, routings, routes = problem.network, problem.routings, problem.routes
    shortest = routings.setup_time + routings.batch_time + routings.min_batch * routings.unit_time
    too_long = ~routings.is_endless & (
        shortest > problem.machine_days[routings.line].max(axis=1, initial=0)
    )
    if too_long.any():
        name = network.stock_name(routings.stock[too_long.argmax()])
        yield f"One job of {name} doesn't fit in a bucket. Lengthen it."
    too_large = np.maximum(routes.min_order, routes.multiple) > routes.capacity * problem.bucket * (
        1 + 1e-9
    )
    if too_large.any():
        name = network.stock_name(routes.buyer[too_large.argmax()])
        yield f"The least order of {name} is more than its supplier makes in a bucket. Lengthen it."
    lacking = (below - problem.floors + network.stocks.safety_stock[:, None]) * problem.planned[
        :, None
    ] > 1e-6
    if lacking.any():
        bucket = int(lacking.any(axis=0).argmax())
        yield (
            f"Lead times or capacity keep {lacking.any(axis=1).sum():,} stocks below their safety stock for a time, "
            f"first {network.stock_name(int(lacking[:, bucket].argmax()))} on day {problem.edges[bucket + 1]:g}."
        )
    if (overrun := rows.end - rows.counted_by).max() > 0.01 * problem.bucket:
        yield (
            f"Jobs wait for components, people or a free machine, so {(overrun > 1e-6).sum():,} end after their "
            f"bucket, by up to {overrun.max():.3g} days. A safety time allows for that."
        )
