"""Commands that replicate a model's scenarios."""

import json
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from twin_cli.session import Kpis, Replications, Session, assignments, focus_on, simulating
from twin_cli.terminal import ModelPath, records
from twin_cli.views import show

if TYPE_CHECKING:
    import scenarios
    import twin
    from dashboard.views import Focus

Scenarios = Annotated[
    list[str] | None, typer.Option(metavar="NAME", help="May be repeated.  [default: baseline]")
]
Rivals = Annotated[
    list[str] | None, typer.Option(metavar="NAME", help="May be repeated.  [default: all]")
]
Reference = Annotated[
    str, typer.Option(metavar="NAME", help="The scenario that the others are held against.")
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
RiskKpis = Annotated[
    list[str] | None, typer.Option("--kpi", metavar="KPI", help="Show its risk in full.")
]
RankingKpis = Annotated[
    list[str] | None,
    typer.Option("--kpi", metavar="KPI", help="What to rank by.  [default: profit]"),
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
By = Annotated[
    str,
    typer.Option(metavar="COLUMN", help="customer, product, or an attribute such as channel."),
]
Top = Annotated[int, typer.Option(min=1, help="How many to show of each scenario.")]


@simulating
def run(
    session: Session,
    path: ModelPath,
    scenario: Scenarios = None,
    replications: Count = None,
    precision: Precision = None,
    kpis: RiskKpis = None,
    targets: Targets = None,
    level: Level = 0.95,
    plan: Plan = None,
) -> None:
    """Simulate a model many times, and show its KPIs with their risk.

    Example: twin run my-chain --scenario fire --replications 1000 --target fill_rate=0.8
    --out results
    """
    focus = _focus_on_risk(kpis, targets, level)
    model, names = _with_plan(session.load(path), scenario, plan)
    results = session.run(
        "run",
        model,
        replications=replications,
        scenario=names or ["baseline"],
        precision=assignments("--precision", precision),
        detail=bool(session.out),
    )
    results.add_to_request(**focus.as_options(), plan=plan)

    def document() -> dict[str, Any]:
        if not (focus.kpis or focus.targets):
            return summary_json(results)
        risk = results.risk(*focus.kpis, level=level, targets=focus.targets)
        return summary_json(results) | {"risk": records(risk)}

    session.report(results, lambda: _show_each_scenario("run", results, focus), document)


@simulating
def compare(
    session: Session,
    path: ModelPath,
    scenario: Rivals = None,
    reference: Reference = "baseline",
    replications: Count = None,
    precision: Precision = None,
    kpis: RankingKpis = None,
    targets: Targets = None,
    level: Level = 0.95,
    plan: Plan = None,
) -> None:
    """Rank scenarios against the baseline or another reference, on the same random numbers.

    Example: twin compare my-chain --scenario weekends --scenario third-shift
    --precision profit=20000
    """
    focus = _focus_on_risk(kpis, targets, level)
    model, names = _with_plan(session.load(path), scenario, plan)
    results = session.run(
        "compare",
        model,
        replications=replications,
        scenario=names,
        reference=reference,
        precision=assignments("--precision", precision),
        detail=bool(session.out),
    )
    results.add_to_request(plan=plan)
    session.present("compare", results, focus, lambda: _comparison_json(results, focus))


@simulating
def shortages(
    session: Session,
    path: ModelPath,
    scenario: Scenarios = None,
    replications: Replications = 100,
    top: Top = 20,
) -> None:
    """Forecast which product will be short at which site, in which week.

    Example: twin shortages my-chain --top 10
    """
    from dashboard.views import Focus

    results = session.run(
        "shortages",
        session.load(path),
        replications=replications,
        scenario=scenario or ["baseline"],
        detail=True if session.out else ["misses"],
    )

    def document() -> dict[str, Any]:
        largest = results.shortage_forecast().groupby("scenario").head(top)
        return {"shortages": records(largest)}

    focus = Focus(top=top)
    results.add_to_request(**focus.as_options())
    session.report(results, lambda: _show_each_scenario("shortages", results, focus), document)


@simulating
def customers(
    session: Session,
    path: ModelPath,
    by: By = "customer",
    scenario: Scenarios = None,
    replications: Replications = 100,
    top: Top = 20,
) -> None:
    """Show who is served worst, who costs most, which orders are late, and whom scenarios hurt.

    Example: twin customers my-chain --by channel --scenario baseline --scenario fire
    """
    import scenarios
    from dashboard.views import Focus

    model = session.load(path)
    [by] = scenarios.check_customer_split(model, by)
    results = session.run(
        "customers",
        model,
        replications=replications,
        scenario=scenario or ["baseline"],
        detail=True if session.out else ["customers", "known_orders", "pipeline"],
    )

    def document() -> dict[str, Any]:
        return {
            "customers": records(results.by_customer(by)),
            "differences": records(results.customer_differences(by)),
            "sales_orders": records(results.sales_orders()),
            "open_purchases": records(results.open_purchases()),
        }

    focus = Focus(top=top, by="" if by == "customer" else by)
    session.present("customers", results, focus, document)


@simulating
def money(
    session: Session,
    path: ModelPath,
    scenario: Scenarios = None,
    replications: Replications = 100,
    top: Top = 20,
) -> None:
    """Show cash and working capital over time, cost to serve by customer and lane, and emissions.

    Example: twin money my-chain --top 10
    """
    from dashboard.digest import Digest
    from dashboard.views import Focus

    results = session.run(
        "money",
        session.load(path),
        replications=replications,
        scenario=scenario or ["baseline"],
        detail=True if session.out else ["days", "customers", "lanes", "lines"],
    )

    def document() -> dict[str, Any]:
        digest = Digest(results)
        tables = {
            name: [
                {"scenario": each, **row}
                for each in results.scenarios
                for row in records(digest.money(each)[name])
            ]
            for name in ("course", "lanes", "lines")
        }
        return summary_json(results) | tables | {"customers": records(results.by_customer())}

    focus = Focus(top=top)
    results.add_to_request(**focus.as_options())
    session.report(results, lambda: _show_each_scenario("money", results, focus), document)


@simulating
def bullwhip(
    session: Session,
    path: ModelPath,
    scenario: Scenarios = None,
    replications: Replications = 100,
    top: Top = 20,
) -> None:
    """Show how far the policies' forecasts miss, and how orders swing from tier to tier.

    Example: twin bullwhip my-chain --top 10
    """
    from dashboard.views import Focus

    results = session.run(
        "bullwhip",
        session.load(path),
        replications=replications,
        scenario=scenario or ["baseline"],
        detail=True if session.out else ["accuracy", "bullwhip"],
    )

    def document() -> dict[str, Any]:
        return {
            "accuracy": records(results.forecast_accuracy()),
            "products": records(results.forecast_accuracy("product")),
            "bullwhip": records(results.bullwhip_by_tier()),
        }

    focus = Focus(top=top)
    results.add_to_request(**focus.as_options())
    session.report(results, lambda: _show_each_scenario("bullwhip", results, focus), document)


def _show_each_scenario(name: str, results: "scenarios.Results", focus: "Focus") -> None:
    from dashboard.digest import Digest
    from dashboard.studies import STUDIES

    digest = Digest(results)
    focuses = [replace(focus, scenario=scenario) for scenario in results.scenarios]
    show(*(STUDIES[name].view(digest, each) for each in focuses))


def _with_plan(
    model: "twin.Model", names: list[str] | None, plan: Path | None
) -> tuple["twin.Model", list[str]]:
    """The model and the scenarios to run, with a saved plan as one more."""
    if plan is None:
        return model, names or []
    import optimizer

    planned = optimizer.with_plan(model, plan)
    *_, added = planned.scenario_file.scenarios.values()
    # Without those that it includes, the plan would get the credit for them.
    return planned, [*(names or ()), *added.includes, added.name]


def _focus_on_risk(kpis: Kpis, targets: list[str] | None, level: float) -> "Focus":
    """Before the run, so that a slip doesn't cost it."""
    import scenarios

    goals = scenarios.check_risk(kpis or (), level, assignments("--target", targets))
    return replace(focus_on(kpis), level=level, targets=goals)


def _comparison_json(results: "scenarios.Results", focus: "Focus") -> dict[str, Any]:
    kpis = focus.kpis or [results.objective().name]
    return {
        "kpi": kpis[0],
        "reference": results.reference,
        "verdict": results.verdict(kpis[0]),
        "ranking": records(results.ranking(kpis[0], focus.level)),
        "differences": records(results.differences()),
        "risk": records(results.risk(*kpis, level=focus.level, targets=focus.targets)),
        **summary_json(results),
    }


def summary_json(results: "scenarios.Results") -> dict[str, Any]:
    """Under `kpis`, each scenario's summary by KPI."""
    summary = results.summary()
    by_scenario = {}
    for name in results.scenarios:
        text = summary.loc[name].to_json(orient="index", double_precision=15)
        by_scenario[name] = json.loads(text)
    return {"kpis": by_scenario}


COMMANDS = (run, compare, shortages, customers, money, bullwhip)
