"""Tunes every stock's level."""

from typing import Unpack

import pandas as pd

import scenarios
import twin
from optimizer import evidence
from optimizer.goal import SearchGoal
from optimizer.tuning.balancing import Balancer, effort, final_replications
from optimizer.tuning.levels import StockLevels
from optimizer.tuning.levers import tuned_name


@scenarios.recorded()
def tune_stock(
    model: twin.Model,
    fill_rate: float | str | None = None,
    replications: int = 100,
    **options: Unpack[scenarios.Options],
) -> scenarios.Results:
    """Moves every stock's level, to meet a fill rate at the least holding cost.

    It tunes the stocks that have demand and an undated policy of `base_stock`, `min_max`,
    `reorder_quantity`, `days_of_cover` or `mrp`, whose level is its `safety_stock`. It is a
    heuristic, with no bound.

    Args:
        model: The model, under the scenario to tune for.
        fill_rate: The floor on the mean fill rate, such as 0.95 or "95%". By default the present.
        replications: How many fresh ones check the answer. A round of the search takes a fifth.
        **options: How to simulate. Neither `workers` nor `cluster` changes the results.

            - `seed`: Another seed gives other random numbers. By default 0.
            - `out`: A folder to save the results in.
            - `workers`: How many to simulate with. By default one for each core.
            - `cluster`: The address of a dask.distributed scheduler to simulate on.
            - `progress`: Is told how many replications are done, and how many are planned.
            - `trace`, `daily_by`, `processes`: As in `twin.Simulation`.

    Returns:
        Results of the fresh replications, with these findings.

        - `inventory`: The new table, as a model takes it.
        - `levels`: Each stock's top level `before` and `after`, the dearest changes first.
        - `gains`: The KPIs against the model as it is, with 95% intervals.
        - `search`: The fill rate and holding cost of each round.

    Raises:
        InputError: If no stock has a level to tune, or stock costs nothing to hold.

    Example:
        results = optimizer.tune_stock(model, fill_rate=0.95)
        tuned = twin.load(model.tables | {"inventory": results.inventory})
    """
    levels = StockLevels(model)
    count = max(replications // 5, 4)
    study = {
        "kind": "tune stock",
        "fill_rate": fill_rate and str(fill_rate),
        "replications": int(replications),
    }
    with evidence.open_batch(model, study, **options) as batch:
        tables = ["stocks", "shortages"]
        with scenarios.Sampler(model, effort(count), tables, **options) as sampler:
            if fill_rate is None:
                (present,) = sampler.kpis([batch.baseline], final_replications(count))
                fill_rate = present.fill_rate.mean()
            goal = SearchGoal.of(model, "holding_cost", {"fill_rate": fill_rate})
            balancer = Balancer(sampler, levels, goal)
            shift = balancer.run(count)
        tuned = levels.variant(tuned_name(batch), shift)
        results = batch.simulate([batch.baseline, tuned], replications)
        gains = evidence.gains(results, tuned.name, ["holding_cost", "fill_rate", "on_hand"])
        batch.warnings += evidence.unmet(gains, goal.targets)
        return batch.finish(
            inventory=levels.inventory(shift),
            levels=levels.changes(shift),
            gains=gains,
            search=pd.DataFrame(balancer.history),
        )
