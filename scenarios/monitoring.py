"""Watches a replication's weekly KPIs as if they were real."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple

import pandas as pd

import twin
from scenarios.results import Results
from scenarios.store.manifest import check_same_rules, has_other_rules
from scenarios.weeks import OWN_PAST, Progress, weekly, weekly_kpi, weekly_totals
from twin import toolkit

if TYPE_CHECKING:
    import analytics

LEAST_RUNS = 60
MOST_RUNS = 400
ALARMS = 30
"""So many false alarms among the reference runs settle their threshold."""
_OF_A_FIT = ("regressors", "season", "trend", "rank", "window")


class _Baseline(NamedTuple):
    """What a scenario is held against. It has a `model` unless the results hold it."""

    name: str
    model: twin.Model | None = None


def watch(
    results: Results,
    kpis: Sequence[str] = ("fill_rate",),
    scenario: str | None = None,
    *,
    against: str | None = None,
    rate: float = 0.01,
    progress: Progress = None,
) -> "analytics.RunScores":
    """Holds each week of a scenario's first replication against other replications of a baseline.

    Args:
        results: Those of a run.
        kpis: Columns of `weekly`.
        scenario: By default, the first.
        against: The baseline: any scenario of the results or of their model. By default it is the
            first. The first is itself held against the same chain without its one-off
            disruptions; or if it has none, against the model without any scenario.
        rate: The share of the weeks that flag anything, in a run of the baseline.
        progress: Is told the baseline's replications that have been simulated, and those planned.

    Returns:
        The scores of the whole run.
    """
    import analytics

    scenario = results.only(scenario or results.scenarios[0]).scenarios[0]
    measures = list(dict.fromkeys(weekly_kpi(results, kpi) for kpi in kpis))
    analytics.check_rate(rate)
    watched = weekly(results, scenario, (), 1).set_index("week")[measures]
    baseline = _baseline(results, scenario, against)
    expected_alarms = rate * len(watched)
    count = min(max(LEAST_RUNS, round(ALARMS / expected_alarms)), MOST_RUNS)
    table = _other_runs(results, baseline, scenario, count, progress)
    runs = [run.set_index("week")[measures] for _, run in table.groupby("replication")]
    scores = analytics.score_run(watched, runs, rate, baseline.name)
    basis = (
        f"The first replication of {scenario} is held against {len(runs)} others of "
        f"{baseline.name}, week by week. Chance flags up to {toolkit.share(rate)} of the weeks."
    )
    return replace(scores, basis=basis)


def monitor(
    results: Results,
    kpis: Sequence[str] = ("fill_rate",),
    scenario: str | None = None,
    until: object = None,
    **options: Any,
) -> tuple["analytics.Monitor | None", "analytics.Scores"]:
    """Watches a scenario as `watch` does, or else against its own past.

    Args:
        results: Those of a run.
        kpis: Columns of `weekly`.
        scenario: By default, the first.
        until: The last week to fit. With this, or any option of the fit such as `season`, or
            with `against=OWN_PAST`, later weeks are held against the earlier ones, as in
            `analytics.monitor`.
        options: The `rate`, `against` and `progress` of `watch`; or those of a fit.

    Returns:
        A monitor of the replication, for weeks that follow it, or None if it is too short to fit;
        and the scores.
    """
    import analytics

    scenario = results.only(scenario or results.scenarios[0]).scenarios[0]
    measures = [weekly_kpi(results, kpi) for kpi in kpis]
    against = options.pop("against", None)
    progress = options.pop("progress", None)
    weeks = weekly(results, scenario, (), 1)
    is_fitted = (
        until is not None or against == OWN_PAST or any(name in options for name in _OF_A_FIT)
    )
    if is_fitted and against not in (None, OWN_PAST):
        raise twin.InputError(
            f"With {toolkit.option('against')} nothing is fitted, so leave out "
            f"{toolkit.option('until')} and the other options of a fit."
        )
    # Results of another release can't be given more replications.
    if is_fitted or (has_other_rules(results.manifest) and not against):
        return analytics.monitor(weeks, measures, "week", until, **options)
    scores = watch(results, measures, scenario, against=against, progress=progress, **options)
    with suppress(twin.InputError):
        return analytics.monitor(weeks, measures, "week", **options)[0], scores
    return None, scores


def baselines(results: Results) -> list[str]:
    """The scenarios that one of these `results` can be held against: theirs, and their model's."""
    if has_other_rules(results.manifest):
        return list(results.scenarios)
    model = results.model(results.scenarios[0]).original
    return list(dict.fromkeys([*results.scenarios, *model.scenarios]))


def _baseline(results: Results, scenario: str, against: str | None) -> _Baseline:
    if against in results.scenarios:
        return _Baseline(str(against))
    if not against and scenario != results.scenarios[0]:
        return _Baseline(results.scenarios[0])
    model = results.model(scenario)
    if against:
        return _Baseline(against, model.original.scenario(against))
    if events := _one_off_disruptions(model):
        # A playbook may need them.
        with suppress(twin.ModelError):
            edit = {"table": "disruptions", "where": {"disruption": events}, "remove": True}
            return _Baseline(f"the chain without {', '.join(events)}", model.edited(edit))
    if model.steps:
        return _Baseline(model.scenarios[0], model.original)
    return _Baseline(scenario)


def _one_off_disruptions(model: twin.Model) -> list[str]:
    table = model.tables.get("disruptions", pd.DataFrame())
    cells = table.reindex(columns=["disruption", "every"], fill_value="")
    recurs = (cells.every != "").groupby(cells.disruption, sort=False).any()
    return list(recurs.index[~recurs])


def _other_runs(
    results: Results, baseline: _Baseline, scenario: str, count: int, progress: Progress
) -> pd.DataFrame:
    """The weeks of so many replications, none of which has the watched one's random numbers."""
    manifest = results.manifest
    watched = manifest["scenarios"][scenario]
    if baseline.model is None:
        table = weekly(results, baseline.name, (), count + 1, progress)
        return table[table.replication != table.replication.min()]
    check_same_rules(manifest, f"Simulating {baseline.name}")
    first = watched["first"] + 1
    numbers = range(first, first + count)
    return weekly_totals(baseline.model, numbers, manifest["seed"], watched["warmup"], progress)
