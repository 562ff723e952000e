"""Commands that optimise."""

import shlex
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from twin_cli.session import (
    Levers,
    Replications,
    Scenario,
    Session,
    assignments,
    given,
    print_lines,
    simulating,
)
from twin_cli.terminal import ModelPath, print_warnings, progress_bar, records
from twin_cli.views import show

if TYPE_CHECKING:
    import pandas as pd

    import twin

Objective = Annotated[
    str | None, typer.Option(metavar="KPI", help="What to improve.  [default: profit]")
]
Targets = Annotated[
    list[str] | None,
    typer.Option("--target", metavar="KPI=VALUE", help="A floor or cap on its mean."),
]


def fill_rate_of(targets: list[str] | None) -> str | None:
    """Reads `--target` where only the fill rate may have one."""
    import twin

    found = assignments("--target", targets)
    if found.keys() - {"fill_rate"}:
        raise twin.InputError(
            "The only target here is the fill rate, such as --target fill_rate=0.95."
        )
    return found.get("fill_rate")


def _amount(written: str | None) -> float | None:
    from twin import toolkit

    return None if written is None else toolkit.read_number(written)


def _save_plan(tables: dict[str, "pd.DataFrame"], folder: Path | None) -> None:
    import optimizer

    if folder is None:
        return
    kept = optimizer.write_plan(tables, folder)
    if kept:
        print_warnings([f"The files that were in {folder} before are kept in {kept}."])


def _how_to_keep(scenario: str) -> str:
    advice = "To keep it, give its --out folder to twin apply, or add this to scenarios.yaml"
    return f"\n{advice}:\n\n{scenario}"


Bucket = Annotated[
    str, typer.Option(metavar="D", help="The length of a period, such as 1 or '1 w'.")
]
TimeLimit = Annotated[float, typer.Option(metavar="SECONDS", help="For each plan.")]
Gap = Annotated[
    float | None,
    typer.Option(help="Stop this near the bound.  [default: 0.0001; in rounds 0.001]"),
]
SafetyTime = Annotated[
    str, typer.Option(metavar="D", help="Have supply in stock so long before its demand.")
]
Rounds = Annotated[
    int | None,
    typer.Option(min=1, help="Simulate the plan and improve it, up to so many times."),
]


@simulating
def plan(
    session: Session,
    path: ModelPath,
    bucket: Bucket,
    time_limit: TimeLimit = 30,
    gap: Gap = None,
    targets: Targets = None,
    safety_time: SafetyTime = "0",
    rounds: Rounds = None,
    scenario: Scenario = "baseline",
    replications: Replications = 100,
) -> None:
    """Plan production and purchases at the least cost.

    Example: twin plan my-chain --bucket "1 w" --rounds 4 --out plan
    """
    model = session.load(path, scenario)
    options = given(
        bucket=bucket,
        time_limit=time_limit,
        gap=gap,
        fill_rate=fill_rate_of(targets),
        safety_time=safety_time,
    )
    if rounds:
        _plan_in_rounds(session, model, rounds=rounds, replications=replications, **options)
    else:
        _plan_once(session, model, path, options)


def _plan_in_rounds(session: Session, model: "twin.Model", **options: Any) -> None:
    import optimizer
    from dashboard.digest import Digest
    from dashboard.studies import STUDIES

    optimizer.check_outcome_file(session.out)
    results = session.run("plan", model, **options)
    tables = {name: getattr(results, name) for name in results.manifest["findings"]}
    _save_plan(tables, session.out)
    session.conclude(
        lambda: show(STUDIES["plan"].findings(Digest(results))),
        lambda: _plan_json(tables) | {"request": results.request.as_data()},
    )


def _plan_once(session: Session, model: "twin.Model", path: Path, options: dict[str, Any]) -> None:
    import optimizer
    from dashboard.studies import STUDIES
    from dashboard.views import plans, request

    optimizer.check_plan_folder(session.out)
    with progress_bar("Planning, seconds") as progress:

        def watch(seconds: float, *_: object) -> None:
            progress(int(seconds), int(options["time_limit"]))

        found = optimizer.plan(model, watch=watch, **options)
    tables = found.findings()
    session.warn(model, found.warnings)
    _save_plan(tables, session.out)

    def show_plan() -> None:
        currency = model.network.settings.currency
        findings = plans.of_tables(tables, currency, found.problem.fill_rate)
        asked = request.describe_call("Plan", model, options, STUDIES["plan"].options)
        show(replace(findings, request=asked))
        print_lines(_how_to_simulate(path, session.out))

    session.conclude(show_plan, lambda: _plan_json(tables))


def _how_to_simulate(model: Path, out: Path | None) -> str:
    command = shlex.join(["twin", "compare", str(model), "--plan", str(out or "DIR")])
    saving = "" if out else ", add --out DIR, and then"
    return f"\nThe promise is for mean demand and times. To simulate it{saving}: {command}"


def _plan_json(tables: Mapping[str, "pd.DataFrame"]) -> dict[str, Any]:
    document: dict[str, Any] = records(tables["outcome"])[0]
    document["rows"] = len(tables["plan"])
    for name in ("rounds", "gains", "gains_over_model"):
        if name in tables:
            document[name] = records(tables[name])
    return document


Stock = Annotated[
    bool, typer.Option("--stock", help="Tune every stock's level instead of the levers.")
]
Budget = Annotated[
    str | None, typer.Option(metavar="MONEY", help="The most to lay out over the run.")
]
Tail = Annotated[bool, typer.Option("--tail", help="Improve the mean of the worst 5% of runs.")]
SurrogatePath = Annotated[
    Path | None, typer.Option(metavar="DIR", help="Search on this, from twin surrogate.")
]


@simulating
def tune(
    session: Session,
    path: ModelPath,
    stock: Stock = False,
    kpi: Objective = None,
    targets: Targets = None,
    levers: Levers = None,
    surrogate: SurrogatePath = None,
    budget: Budget = None,
    tail: Tail = False,
    scenario: Scenario = "baseline",
    replications: Replications = 100,
) -> None:
    """Find the best values of the levers, or the least stock for a fill rate.

    Example: twin tune my-chain --target fill_rate=0.85
    """
    import twin

    model = session.load(path, scenario)
    for_levers = given(
        kpi=kpi,
        levers=levers or None,
        surrogate=surrogate,
        budget=_amount(budget),
        tail=tail or None,
    )
    if not stock:
        goals = assignments("--target", targets)
        _tune_levers(session, model, replications=replications, targets=goals, **for_levers)
    elif for_levers:
        raise twin.InputError(
            "--stock minimises the holding cost of every stock. "
            "Leave out --kpi, --lever, --surrogate, --budget and --tail."
        )
    else:
        _tune_stock(session, model, replications=replications, fill_rate=fill_rate_of(targets))


def _tune_levers(session: Session, model: "twin.Model", **options: Any) -> None:
    results = session.run("tune", model, **options)
    values = dict(zip(results.levers.lever, results.levers.value, strict=True))
    afterword = _how_to_keep(results.tuned.scenarios[0])
    session.present("tune", results, document=lambda: {"levers": values}, afterword=afterword)


def _tune_stock(session: Session, model: "twin.Model", **options: Any) -> None:
    results = session.run("tune stock", model, **options)
    _save_plan({"inventory": results.inventory}, session.out)
    session.present("tune stock", results)


Actions = Annotated[
    list[str] | None,
    typer.Option(
        "--action", metavar="NAME", help="A scenario to weigh.  [default: those with a cost]"
    ),
]
Propose = Annotated[bool, typer.Option(help="Add what the bottlenecks suggest.")]
Prices = Annotated[
    list[str] | None,
    typer.Option(
        "--price",
        metavar="KIND=COST",
        help="A day, for a machine, weekends, shift, vehicle, people, source or stock.",
    ),
]


@simulating
def recommend(
    session: Session,
    path: ModelPath,
    budget: Budget = None,
    kpi: Objective = None,
    tail: Tail = False,
    targets: Targets = None,
    actions: Actions = None,
    propose: Propose = True,
    prices: Prices = None,
    scenario: Scenario = "baseline",
    replications: Replications = 100,
) -> None:
    """Choose the best combination of corrective actions.

    Example: twin recommend my-chain --budget 300000 --price machine=900
    """
    import optimizer

    options = given(
        replications=replications,
        budget=_amount(budget),
        kpi=kpi,
        tail=tail,
        targets=assignments("--target", targets),
        actions=actions,
        proposing=propose,
        prices=_prices_by_kind(prices or []),
    )
    model = session.load(path, scenario)
    optimizer.check_recommendation_folder(session.out)
    results = session.run("recommend", model, **options)
    if session.out:
        optimizer.write_recommendation(results, session.out)
    choice = results.recommendation
    session.present(
        "recommend",
        results,
        document=lambda: {"recommendation": records(choice)[0]},
        afterword=_how_to_keep(choice.scenarios[0]),
    )


def _prices_by_kind(written: list[str]) -> dict[str, str]:
    prices = {}
    for each in written:
        kind, _, cost = each.partition("=")
        prices[kind.strip().lower()] = cost
    return prices


COMMANDS = (plan, recommend, tune)
