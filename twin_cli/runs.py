"""Commands that replicate a model's scenarios."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from twin_cli.session import Kpis, Replications, Session, assignments, simulating
from twin_cli.terminal import ModelPath, records
from twin_cli.views import runs as views

if TYPE_CHECKING:
    import scenarios
    import twin

Scenarios = Annotated[
    list[str] | None, typer.Option(metavar="NAME", help="May be repeated.  [default: baseline]")
]
Count = Annotated[
    int | None,
    typer.Option(
        "--replications", "-n", min=1, help="How many; with --precision, the most.  [default: 100]"
    ),
]
Precision = Annotated[
    list[str] | None,
    typer.Option(
        metavar="KPI=MARGIN",
        help="Go on until the 95% margin is this, such as fill_rate=0.002 or profit=1%.",
    ),
]
Targets = Annotated[
    list[str] | None,
    typer.Option("--target", metavar="KPI=VALUE", help="Show the chance of missing it."),
]
Plan = Annotated[
    Path | None,
    typer.Option(metavar="DIR", help="Run the plan saved here, as the scenario `plan`."),
]
Level = Annotated[float, typer.Option(help="Of the value at risk.")]


@simulating
def run(
    session: Session,
    path: ModelPath,
    scenario: Scenarios = None,
    replications: Count = None,
    precision: Precision = None,
    kpis: Annotated[
        list[str] | None, typer.Option("--kpi", metavar="KPI", help="Show its risk in full.")
    ] = None,
    targets: Targets = None,
    level: Level = 0.95,
    plan: Plan = None,
) -> None:
    """Simulate a model many times, and show its KPIs with their risk.

    Example: twin run my-chain --scenario fire --replications 1000 --target fill_rate=0.8 --out results
    """
    import scenarios

    goals = _read_risk(kpis, targets, level)
    model, names = _with_plan(session.load(path), scenario, plan)
    options = {
        "scenario": names or ["baseline"],
        "precision": assignments("--precision", precision),
    }
    results = session.simulate(
        scenarios.run, model, replications, detail=bool(session.out), **options
    )
    risk = results.risk(*kpis or (), level=level, targets=goals) if kpis or goals else None

    def show() -> None:
        views.show_summary(results)
        if risk is not None:
            views.show_risk(risk, level, goals)

    session.report(
        results,
        show,
        lambda: summary_json(results) | ({} if risk is None else {"risk": records(risk)}),
    )


@simulating
def compare(
    session: Session,
    path: ModelPath,
    scenario: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="May be repeated.  [default: all]")
    ] = None,
    replications: Count = None,
    precision: Precision = None,
    kpis: Annotated[
        list[str] | None,
        typer.Option("--kpi", metavar="KPI", help="What to rank by.  [default: profit]"),
    ] = None,
    targets: Targets = None,
    level: Level = 0.95,
    plan: Plan = None,
) -> None:
    """Rank the baseline and its scenarios, on the same random numbers.

    Example: twin compare my-chain --scenario weekends --scenario third-shift --precision profit=20000
    """
    import scenarios

    goals = _read_risk(kpis, targets, level)
    model, chosen = _with_plan(session.load(path), scenario, plan)
    options = {"scenario": chosen, "precision": assignments("--precision", precision)}
    results = session.simulate(
        scenarios.compare, model, replications, detail=bool(session.out), **options
    )
    names = [results.objective(name).name for name in kpis or [results.objective().name]]
    session.report(
        results,
        lambda: views.show_comparison(results, names, level, goals),
        lambda: {
            "kpi": names[0],
            "verdict": results.verdict(names[0]),
            "ranking": records(results.ranking(names[0], level)),
            "differences": records(results.differences()),
            "risk": records(results.risk(*names, level=level, targets=goals)),
            **summary_json(results),
        },
    )


@simulating
def shortages(
    session: Session,
    path: ModelPath,
    scenario: Scenarios = None,
    replications: Replications = 100,
    top: Annotated[int, typer.Option(min=1, help="How many to show of each scenario.")] = 20,
) -> None:
    """Forecast which product will be short at which site, in which week.

    Example: twin shortages my-chain --top 10
    """
    import scenarios

    options = {"scenario": scenario or ["baseline"], "detail": bool(session.out) or ["misses"]}
    results = session.simulate(scenarios.run, session.load(path), replications, **options)
    forecast = results.shortage_forecast()
    session.report(
        results,
        lambda: views.show_forecast(results, forecast, top),
        lambda: {"shortages": records(forecast.groupby("scenario").head(top))},
    )


def _with_plan(
    model: "twin.Model", names: list[str] | None, plan: Path | None
) -> tuple["twin.Model", list[str]]:
    if plan is None:
        return model, names or []
    import optimizer

    planned = optimizer.with_plan(model, plan)
    *_, own = planned.scenario_file.scenarios.values()
    # Or the plan would get the credit for the scenario that it was made for.
    return planned, [*(names or ()), *own.includes, own.name]


def _read_risk(kpis: Kpis, targets: list[str] | None, level: float) -> dict[str, float]:
    """Before the run, so that a slip doesn't cost it."""
    import scenarios

    return scenarios.check_risk(kpis or (), level, assignments("--target", targets))


def summary_json(results: "scenarios.Results") -> dict[str, Any]:
    summary = results.summary()
    return {
        "kpis": {
            name: json.loads(summary.loc[name].to_json(orient="index", double_precision=15))
            for name in results.scenarios
        }
    }
