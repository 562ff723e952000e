"""Many replications of a model's scenarios."""

from collections.abc import Mapping, Sequence
from typing import Any, Unpack

import twin
from scenarios.batch import Batch
from scenarios.options import Options
from scenarios.precision import MOST, read_goals, replicate_until
from scenarios.request import recorded
from scenarios.results import Results
from scenarios.runner import DETAIL
from scenarios.statistics.settling import drift_warnings
from scenarios.workers import Variant
from twin import toolkit

REPLICATIONS = 100
Precision = Mapping[str, float | str]


@recorded()
def run(
    model: twin.Model,
    replications: int | None = None,
    *,
    scenario: str | Sequence[str] = twin.BASELINE,
    precision: Precision | None = None,
    detail: bool | Sequence[str] = True,
    **options: Unpack[Options],
) -> Results:
    """Simulates one or more scenarios on the same random numbers; by default, 100 times.

    With `precision`, such as {"fill_rate": 0.002, "profit": "1%"}, it goes on until each mean's 95% margin is within
    that, and `replications` is the most it may take. `detail` names the tables to keep beside the KPIs; False keeps
    only the causes of shortage.
    """
    names = [scenario] if isinstance(scenario, str) else scenario
    return _replicate(model, names, replications, precision or {}, detail, options, paired=False)


@recorded()
def compare(
    model: twin.Model,
    replications: int | None = None,
    *,
    scenario: str | Sequence[str] | Mapping[str, Any] = (),
    precision: Precision | None = None,
    detail: bool | Sequence[str] = True,
    **options: Unpack[Options],
) -> Results:
    """Runs the baseline and the scenarios named, or all. `precision` is that of the differences from the baseline.

    `scenario` may also define new ones, as scenarios.yaml does. See the results' `verdict`, `ranking` and `risk`.
    """
    if isinstance(scenario, Mapping):
        model = model.with_scenarios(scenario)
    names = [
        twin.BASELINE,
        *([scenario] if isinstance(scenario, str) else scenario or model.scenarios),
    ]
    return _replicate(model, names, replications, precision or {}, detail, options, paired=True)


def _replicate(
    model: twin.Model,
    names: Sequence[str],
    replications: int | None,
    precision: Precision,
    detail: bool | Sequence[str],
    options: Options,
    paired: bool,
) -> Results:
    if not isinstance(model, twin.Model):
        raise TypeError(
            f"This takes a Model, not a {type(model).__name__}. Read it with twin.load first."
        )
    own = model.applied.name
    labels = dict.fromkeys(own if name == twin.BASELINE else name for name in names)
    variants = [Variant(name, () if name == own else ({"name": name},)) for name in labels]
    detail = [detail] if isinstance(detail, str) else detail
    tables = (
        DETAIL
        if detail is True
        else ["shortages"]
        if detail is False
        else list(dict.fromkeys(detail))
    )
    if not variants:
        raise twin.InputError("No scenario is named. Name one, or leave `scenario` out.")
    if unknown := set(tables) - set(DETAIL):
        raise twin.InputError(
            f"There is no table of detail {min(unknown)!r}. {toolkit.advise(min(unknown), DETAIL)}"
        )
    goals = read_goals(precision)
    count = replications if replications is not None else MOST if goals else REPLICATIONS
    with Batch(model, {"kind": "run"}, [*tables, "drift"], variants, **options) as batch:
        results = (
            replicate_until(batch, variants, goals, count, paired)
            if goals
            else batch.simulate(variants, count)
        )
        for variant in variants:
            batch.warnings += drift_warnings(
                batch.model(variant), variant.name, results.read("drift", variant.name)
            )
        return batch.finish()
