"""Many replications of a model's scenarios."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Unpack

import twin
from scenarios.batch import Batch
from scenarios.limits import limit_warnings, may_have_limits
from scenarios.options import Options
from scenarios.precision import MOST, read_goals, replicate_until
from scenarios.request import recorded
from scenarios.results import Results
from scenarios.reuse import Folders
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
    reuse: Folders = (),
    **options: Unpack[Options],
) -> Results:
    """Simulates one or more scenarios, on the same random numbers.

    Args:
        model: As `twin.load` gives it.
        replications: How many of each scenario; by default 100. With `precision`, the most.
        scenario: The name of one, or of several.
        precision: Such as {"fill_rate": 0.002, "profit": "1%"}. The run goes on until each
            mean's 95% margin is within that.
        detail: The tables to keep beside the KPIs. True keeps all, and False only `shortages`.
        reuse: The folders of earlier runs. What they hold of the same scenarios is copied, and
            not simulated again. No result depends on it.
        options: Those of every study.

    Returns:
        The results. See their `summary`, `risk`, `causes` and `kpis`.
    """
    _check_is_model(model)
    names = [scenario] if isinstance(scenario, str) else scenario
    return _replicate(
        model, names, replications, precision or {}, detail, reuse, options, paired=False
    )


@recorded()
def compare(
    model: twin.Model,
    replications: int | None = None,
    *,
    scenario: str | Sequence[str] | Mapping[str, Any] = (),
    reference: str = twin.BASELINE,
    precision: Precision | None = None,
    detail: bool | Sequence[str] = True,
    reuse: Folders = (),
    **options: Unpack[Options],
) -> Results:
    """Holds scenarios against the baseline or another reference, on the same random numbers.

    Args:
        model: As `twin.load` gives it.
        replications: How many of each scenario; by default 100. With `precision`, the most.
        scenario: Their names; by default all that aren't over. A dict defines new ones, as
            scenarios.yaml does.
        reference: The scenario that the others are held against, such as a disruption for its
            remedies. The baseline then runs only if `scenario` names it, or names none.
        precision: As for `run`, but of the differences from the reference.
        detail: The tables to keep beside the KPIs. True keeps all, and False only `shortages`.
        reuse: The folders of earlier runs. What they hold of the same scenarios is copied, and
            not simulated again. No result depends on it.
        options: Those of every study.

    Returns:
        The results. See their `verdict`, `ranking`, `differences` and `risk`.
    """
    _check_is_model(model)
    if isinstance(scenario, Mapping):
        model = model.with_scenarios(scenario)
    names = [scenario] if isinstance(scenario, str) else list(scenario)
    over = [] if names else model.scenarios_that_are_over()
    names = [reference, *(names or (name for name in model.scenarios if name not in over))]
    left_out = [f"{name} is left out: its disruption is over before the start." for name in over]
    return _replicate(
        model,
        names,
        replications,
        precision or {},
        detail,
        reuse,
        options,
        paired=True,
        warnings=left_out,
    )


def _check_is_model(model: object) -> None:
    if not isinstance(model, twin.Model):
        raise TypeError(
            f"This takes a Model, not a {type(model).__name__}. Read it with twin.load first."
        )


def _replicate(
    model: twin.Model,
    names: Sequence[str],
    replications: int | None,
    precision: Precision,
    detail: bool | Sequence[str],
    reuse: Folders,
    options: Options,
    paired: bool,
    warnings: Sequence[str] = (),
) -> Results:
    variants = _variants(model, names)
    tables = _tables(detail)
    if may_have_limits(model):
        tables = [*tables, "limits"]
    goals = read_goals(precision)
    if replications is None:
        replications = MOST if goals else REPLICATIONS
    with Batch(model, {"kind": "run"}, [*tables, "drift"], variants, **options) as batch:
        batch.reuse(reuse)
        batch.warnings += warnings
        if paired:
            batch.warnings += _spared_warnings(batch, variants)
        if goals:
            results = replicate_until(batch, variants, goals, replications, paired)
        else:
            results = batch.simulate(variants, replications)
        for variant in variants:
            drift = results.read("drift", variant.name)
            batch.warnings += drift_warnings(batch.model(variant), variant.name, drift)
            if "limits" in tables:
                batch.warnings += limit_warnings(batch.model(variant), variant.name, results)
        return batch.finish()


def _spared_warnings(batch: Batch, variants: Sequence[Variant]) -> Iterator[str]:
    """A remedy that doesn't face the reference's disruption would get the credit for that."""
    reference, *others = variants
    if not reference.steps:
        return
    faced = _events(batch, reference) - _events(batch, batch.baseline)
    for variant in others:
        if variant.steps and (spared := faced - _events(batch, variant)):
            yield (
                f"{variant.name} is spared the disruption {min(spared)!r} that {reference.name} "
                f"faces. To judge it as a remedy, give it `include: {reference.name}`."
            )


def _events(batch: Batch, variant: Variant) -> set[str]:
    return {event.name for event in batch.model(variant).disruptions}


def _variants(model: twin.Model, names: Sequence[str]) -> list[Variant]:
    """The baseline of a model that is already under a scenario is that scenario."""
    own = model.applied.name
    variants = {}
    for name in names:
        if name in (twin.BASELINE, own):
            variants[own] = Variant(own)
        else:
            variants[name] = Variant(name, ({"name": name},))
    if not variants:
        raise twin.InputError(
            f"No scenario is named. Name one, or leave {toolkit.option('scenario')} out."
        )
    return list(variants.values())


def _tables(detail: bool | Sequence[str]) -> Sequence[str]:
    if isinstance(detail, bool):
        return DETAIL if detail else ["shortages"]
    tables = [detail] if isinstance(detail, str) else list(dict.fromkeys(detail))
    if unknown := set(tables) - set(DETAIL):
        advice = toolkit.advise(min(unknown), DETAIL)
        raise twin.InputError(f"There is no table of detail {min(unknown)!r}. {advice}")
    return tables
