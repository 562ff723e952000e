"""Commands that optimise."""

import shlex
from pathlib import Path
from typing import Annotated, Any

import typer

from twin_cli.session import Replications, Scenario, Session, assignments, simulating
from twin_cli.studies import Levers
from twin_cli.terminal import ModelPath, print_warnings, printable, progress_bar, records
from twin_cli.views import decisions as views

Objective = Annotated[
    str | None, typer.Option(metavar="KPI", help="What to improve.  [default: profit]")
]
Targets = Annotated[
    list[str] | None,
    typer.Option("--target", metavar="KPI=VALUE", help="A floor or cap on its mean."),
]


def _fill_rate(targets: list[str] | None) -> str | None:
    import twin

    if (found := assignments("--target", targets)).keys() - {"fill_rate"}:
        raise twin.InputError(
            "The only target here is the fill rate, such as --target fill_rate=0.95."
        )
    return found.get("fill_rate")


def _save_plan(tables: dict[str, Any], folder: Path) -> None:
    import optimizer

    if kept := optimizer.write_plan(tables, folder):
        print_warnings([f"The files that were in {folder} before are kept in {kept}."])


@simulating
def plan(
    session: Session,
    path: ModelPath,
    bucket: Annotated[
        str, typer.Option(metavar="D", help="The length of a period, such as 1 or '1 w'.")
    ],
    time_limit: Annotated[float, typer.Option(metavar="SECONDS", help="For each plan.")] = 30,
    gap: Annotated[
        float | None,
        typer.Option(help="Stop this near the bound.  [default: 0.0001; in rounds 0.001]"),
    ] = None,
    targets: Targets = None,
    safety_time: Annotated[
        str, typer.Option(metavar="D", help="Have supply in stock so long before its demand.")
    ] = "0",
    rounds: Annotated[
        int | None,
        typer.Option(min=1, help="Simulate the plan and improve it, up to so many times."),
    ] = None,
    scenario: Scenario = "baseline",
    replications: Replications = 100,
) -> None:
    """Plan production and purchases at the least cost.

    Example: twin plan my-chain --bucket "1 w" --rounds 4 --out plan
    """
    import optimizer

    model = session.load(path, scenario)
    options: dict[str, Any] = {"fill_rate": _fill_rate(targets), "safety_time": safety_time} | (
        {} if gap is None else {"gap": gap}
    )
    if rounds:
        optimizer.check_outcome_file(session.out)
        results = session.simulate(
            optimizer.closed_loop, model, bucket, time_limit, rounds, replications, **options
        )
        tables = {name: getattr(results, name) for name in results.manifest["findings"]}
    else:
        optimizer.check_plan_folder(session.out)
        with progress_bar("Planning, seconds") as progress:
            found = optimizer.plan(
                model,
                bucket,
                time_limit,
                watch=lambda spent, *_: progress(int(spent), int(time_limit)),
                **options,
            )
        tables = found.findings()
        session.warn(model, found.warnings)
    if session.out:
        _save_plan(tables, session.out)
    more = {
        name: records(tables[name])
        for name in ("rounds", "gains", "gains_over_model")
        if name in tables
    }

    def show() -> None:
        views.show_plan(tables)
        if not rounds:
            command = f"twin compare {shlex.quote(str(path))} --plan {shlex.quote(str(session.out or 'DIR'))}"
            saving = "" if session.out else ", add --out DIR, and then"
            print(
                f"The promise is for mean demand and times. To simulate it{saving}: {printable(command)}"
            )

    session.conclude(
        show, lambda: records(tables["outcome"])[0] | {"rows": len(tables["plan"])} | more
    )


@simulating
def tune(
    session: Session,
    path: ModelPath,
    stock: Annotated[
        bool, typer.Option("--stock", help="Tune every stock's level instead of the levers.")
    ] = False,
    kpi: Objective = None,
    targets: Targets = None,
    levers: Levers = None,
    surrogate: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Search on this, from twin surrogate.")
    ] = None,
    scenario: Scenario = "baseline",
    replications: Replications = 100,
) -> None:
    """Find the best values of the levers, or the least stock for a fill rate.

    Example: twin tune my-chain --target fill_rate=0.85
    """
    import optimizer
    import twin

    model = session.load(path, scenario)
    if not stock:
        options = {"kpi": kpi, "targets": assignments("--target", targets), "levers": levers or ()}
        results = session.simulate(
            optimizer.tune, model, replications, surrogate=surrogate, **options
        )
        values = dict(zip(results.levers.lever, results.levers.value, strict=True))
        session.report(
            results,
            lambda: views.show_levers(results),
            lambda: {"levers": values, "gains": records(results.gains)},
        )
        return
    if kpi or levers or surrogate:
        raise twin.InputError(
            "--stock minimises the holding cost of every stock. Leave out --kpi, --lever and --surrogate."
        )
    results = session.simulate(optimizer.tune_stock, model, _fill_rate(targets), replications)
    if session.out:
        _save_plan({"inventory": results.inventory}, session.out)
    session.report(
        results,
        lambda: views.show_levels(results),
        lambda: {"levels": records(results.levels), "gains": records(results.gains)},
    )


@simulating
def recommend(
    session: Session,
    path: ModelPath,
    budget: Annotated[
        str | None, typer.Option(metavar="MONEY", help="The most to spend on actions over the run.")
    ] = None,
    kpi: Objective = None,
    tail: Annotated[
        bool, typer.Option("--tail", help="Improve the mean of the worst 5% of runs.")
    ] = False,
    targets: Targets = None,
    actions: Annotated[
        list[str] | None,
        typer.Option(
            "--action", metavar="NAME", help="A scenario to weigh.  [default: those with a cost]"
        ),
    ] = None,
    propose: Annotated[bool, typer.Option(help="Add what the bottlenecks suggest.")] = True,
    prices: Annotated[
        list[str] | None,
        typer.Option(
            "--price",
            metavar="KIND=COST",
            help="A day, for a machine, weekends, shift, vehicle, people, source or stock.",
        ),
    ] = None,
    scenario: Scenario = "baseline",
    replications: Replications = 100,
) -> None:
    """Choose the best combination of corrective actions.

    Example: twin recommend my-chain --budget 300000 --price machine=900
    """
    import optimizer
    from twin import toolkit

    rates = {
        kind.strip().lower(): cost
        for kind, _, cost in (each.partition("=") for each in prices or ())
    }
    most = None if budget is None else toolkit.read_number(budget)
    options = {
        "budget": most,
        "kpi": kpi,
        "tail": tail,
        "targets": assignments("--target", targets),
        "prices": rates,
    }
    model = session.load(path, scenario)
    optimizer.check_recommendation_folder(session.out)
    results = session.simulate(
        optimizer.recommend,
        model,
        replications,
        actions=actions or (),
        proposing=propose,
        **options,
    )

    def show() -> None:
        views.show_recommendation(results)
        views.show_scenario(results.recommendation.scenarios[0])

    if session.out:
        optimizer.write_recommendation(results, session.out)
    tables = ("gains", "frontier", "actions")
    session.report(
        results,
        show,
        lambda: (
            {"recommendation": records(results.recommendation)[0]}
            | {name: records(getattr(results, name)) for name in tables}
        ),
    )
