"""Tunes a model's levers."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Unpack

import pandas as pd

import scenarios
import twin
from optimizer import evidence
from optimizer.decision import Decision
from optimizer.goal import SearchGoal
from optimizer.outlays import outlays
from optimizer.tuning.surfaces import LeverSearch, Point
from twin.toolkit import option

TUNED = "tuned"


def tuned_name(batch: scenarios.Batch) -> str:
    """What the tuned variant is called, beside a baseline that may have been tuned before."""
    return f"{TUNED} again" if batch.baseline.name == TUNED else TUNED


@scenarios.recorded("surrogate")
def tune(
    model: twin.Model,
    replications: int = 100,
    *,
    kpi: str | None = None,
    targets: Mapping[str, float | str] | None = None,
    levers: str | Sequence[str] = (),
    surrogate: scenarios.SurrogateSource | None = None,
    budget: float | None = None,
    tail: bool = False,
    **options: Unpack[scenarios.Options],
) -> scenarios.Results:
    """Finds the values of the levers that give the best mean KPI, and meet the targets.

    It is a local search, from the best of a first spread of points.

    Args:
        model: The model, whose scenario file has the levers.
        replications: How many fresh ones check the answer. The search gives a point up to half.
        kpi: What to improve. By default `profit`.
        targets: A floor or a cap on the mean of some KPIs, such as `{"fill_rate": 0.95}`.
        levers: The names of those to tune. By default the surrogate's, or else all.
        surrogate: One to search on, so that only the finalists are simulated: a `Surrogate`, the
            results of `scenarios.surrogate`, or their folder.
        budget: The most that the values may add, over the run, to the cost of sites, vehicles,
            people, paid hours and holding stock. It comes before the targets. By default none.
        tail: Whether to improve the mean of the worst 5% of replications, instead of all.
        **options: How to simulate. Neither `workers` nor `cluster` changes the results.

            - `seed`: Another seed gives other random numbers. By default 0.
            - `out`: A folder to save the results in.
            - `workers`: How many to simulate with. By default one for each core.
            - `cluster`: The address of a dask.distributed scheduler to simulate on.
            - `progress`: Is told how many replications are done, and how many are planned.
            - `trace`, `daily_by`, `processes`: As in `twin.Simulation`.

    Returns:
        Results of the fresh replications, with these findings.

        - `levers`: The best `value` of each `lever`.
        - `tuned`: Those values as YAML, under `scenarios`.
        - `gains`: Their KPIs against the model as it is, with 95% intervals.
        - `outlay`: What they add to the costs that a budget caps, as the `mean` of one row.
        - `search`: The best point of each round.

    Raises:
        InputError: If no values make a sound model or are within the budget, an option is wrong,
            or not serving customers costs nothing and no target prevents it.

    Example:
        results = optimizer.tune(model, kpi="holding_cost", targets={"fill_rate": 0.95})
        print(results.levers)
    """
    if surrogate is not None and (tail or budget is not None):
        raise twin.InputError(
            f"A search on a surrogate knows only mean KPIs. Leave out {option('surrogate')}, "
            f"or else {option('tail' if tail else 'budget')}."
        )
    learnt = None if surrogate is None else scenarios.Surrogate.of(model, surrogate)
    goal = SearchGoal.of(model, kpi, targets, tail, budget)
    chosen = _choose_levers(model, levers, learnt)
    study = {
        "kind": "tune",
        "kpi": goal.kpi.name,
        "targets": goal.targets,
        "levers": {name: _range(lever) for name, lever in chosen.items()},
        "replications": int(replications),
    }
    # Only those in use, so that results from before they were options still resume.
    if learnt:
        study["surrogate"] = learnt.digest
    if budget is not None:
        study["budget"] = budget
    if tail:
        study["tail"] = tail

    with evidence.open_batch(model, study, **options) as batch:
        with scenarios.Sampler(model, **options) as sampler:
            search = LeverSearch(sampler, chosen, goal, int(options.get("seed", 0)))
            count = max(replications // 2, 2)
            best = search.by_surrogate(learnt, count) if learnt else search.by_simulation(count)
        tuned = scenarios.Variant.edited(tuned_name(batch), *search.edits(best))
        results = batch.simulate([batch.baseline, tuned], replications)
        gains = evidence.gains(results, tuned.name, goal.kpi_names)
        batch.warnings += evidence.unmet(gains, goal.targets)
        batch.warnings += _at_range_ends(chosen, best)
        decision = Decision(TUNED, model, tuned.steps)
        outlay = _outlay(decision, results)
        if budget is not None and outlay > budget * (1 + 1e-9) + 1e-9:
            batch.warnings.append(
                f"The budget, {budget:,.0f}, isn't kept: the best found lays out {outlay:,.0f}."
            )
        return batch.finish(
            tuned=pd.DataFrame({"scenarios": [decision.as_yaml()]}),
            levers=pd.DataFrame({"lever": list(chosen), "value": best}),
            gains=gains,
            outlay=pd.DataFrame({"mean": [outlay]}),
            search=pd.DataFrame(search.history),
        )


def _outlay(decision: Decision, results: scenarios.Results) -> float:
    held = results.matrix("holding_cost")
    before, after = results.scenarios
    return float(outlays(decision.model, decision.decided, held[before], held[after]).mean())


def _choose_levers(
    model: twin.Model, names: str | Sequence[str], surrogate: scenarios.Surrogate | None
) -> Mapping[str, twin.Lever]:
    if surrogate is None:
        return scenarios.choose_levers(model, names)
    chosen = scenarios.choose_levers(model, names or list(surrogate.levers))
    for name, lever in surrogate.levers.items():
        # A lever that scales is at 1 when it is left alone. One that sets has no such value.
        if name not in chosen and lever.edit.action != "scale":
            raise twin.InputError(
                f"The surrogate needs a value of {name}. "
                "Tune that lever too, or learn one without it."
            )
    return chosen


def _range(lever: twin.Lever) -> list[object]:
    """All that defines a lever, so that results of another aren't taken for its own."""
    return [lever.at(lever.low), lever.high, lever.step]


def _at_range_ends(levers: Mapping[str, twin.Lever], best: Point) -> Iterator[str]:
    for (name, lever), value in zip(levers.items(), best, strict=True):
        is_at_end = value in (lever.low, lever.snap(lever.high))
        could_go_further = value != 0 and lever.high > lever.low
        if is_at_end and could_go_further:
            yield f"{name} is at the end of its range. A wider one may do better."
