"""Commands that run a study."""

from typing import Annotated, Literal

import typer

from twin_cli.session import Kpis, Replications, Scenario, Session, assignments, simulating
from twin_cli.terminal import ModelPath, records
from twin_cli.views import studies as views

Levers = Annotated[
    list[str] | None,
    typer.Option("--lever", metavar="NAME", help="May be repeated.  [default: all]"),
]


@simulating
def bottlenecks(
    session: Session,
    path: ModelPath,
    scenario: Scenario = "baseline",
    replications: Replications = 100,
    confirm: Annotated[int, typer.Option(min=0, help="How many of the top ones to relax.")] = 3,
) -> None:
    """Find what limits service and when, and what relaxing it would gain.

    Example: twin bottlenecks my-chain
    """
    import scenarios

    results = session.simulate(
        scenarios.bottlenecks, session.load(path, scenario), replications, confirm=confirm
    )
    session.report(
        results,
        lambda: views.show_bottlenecks(results),
        lambda: {"bottlenecks": records(results.bottlenecks)},
    )


@simulating
def stress(
    session: Session,
    path: ModelPath,
    duration: Annotated[
        list[str] | None,
        typer.Option(metavar="D", help="Of the outage, such as 14 or '2 w'; may be repeated."),
    ] = None,
    target: Annotated[
        str | None,
        typer.Option(
            metavar="KPI=VALUE", help="Instead, find the shortest outage that breaks this."
        ),
    ] = None,
    start: Annotated[
        str | None, typer.Option(metavar="T", help="A day or date.  [default: after the warm-up]")
    ] = None,
    shut: Annotated[
        list[str] | None,
        typer.Option(
            metavar="WHAT",
            help="sites, suppliers, factories, warehouses, lines, lanes, pairs, a column of sites such as region, "
            "or a name; may be repeated.  [default: sites]",
        ),
    ] = None,
    scenario: Scenario = "baseline",
    replications: Replications = 100,
) -> None:
    """Shut each supplier, factory and warehouse in turn.

    Example: twin stress my-chain --duration "4 w" --start 60
    """
    import scenarios
    import twin

    if bool(duration) == bool(target):
        raise twin.InputError(
            "Give either --duration, such as 14, or --target, such as fill_rate=0.95."
        )
    study = scenarios.reverse_stress if target else scenarios.stress
    question = assignments("--target", [target]) if target else duration
    results = session.simulate(
        study, session.load(path, scenario), question, start, replications, shut=shut or "sites"
    )
    finding, show = (
        ("reverse_stress", views.show_reverse_stress) if target else ("stress", views.show_stress)
    )
    session.report(
        results, lambda: show(results), lambda: {finding: records(getattr(results, finding))}
    )


@simulating
def sweep(
    session: Session,
    path: ModelPath,
    design: Annotated[
        str, typer.Option(metavar="NAME", help="grid, lhs (Latin hypercube) or sobol.")
    ] = "grid",
    points: Annotated[
        int | None, typer.Option(help="Along each lever of a grid (5); else in all (32).")
    ] = None,
    levers: Levers = None,
    kpis: Kpis = None,
    scenario: Scenario = "baseline",
    replications: Replications = 20,
) -> None:
    """Simulate many values of the levers.

    Example: twin sweep my-chain --design sobol --points 16
    """
    import scenarios
    import twin

    shown, model = list(map(twin.find_kpi, kpis or ())), session.load(path, scenario)
    results = session.simulate(
        scenarios.sweep, model, design, points, replications, levers=levers or ()
    )
    session.report(
        results,
        lambda: views.show_points(results, shown),
        lambda: {"points": records(results.points)},
    )


@simulating
def sensitivity(
    session: Session,
    path: ModelPath,
    method: Annotated[Literal["tornado", "sobol"], typer.Option(case_sensitive=False)] = "tornado",
    points: Annotated[
        int | None, typer.Option(help="For sobol; each is levers + 2 variants.  [default: 64]")
    ] = None,
    levers: Levers = None,
    kpis: Kpis = None,
    scenario: Scenario = "baseline",
    replications: Annotated[
        int | None,
        typer.Option(
            "--replications", "-n", min=1, help="Of each variant.  [default: 100; sobol 2]"
        ),
    ] = None,
) -> None:
    """Show which levers matter.

    Example: twin sensitivity my-chain --kpi fill_rate
    """
    import scenarios
    import twin

    if points is not None and method != "sobol":
        raise twin.InputError("A tornado has no points. Add --method sobol, or leave --points out.")
    shown, model = list(map(twin.find_kpi, kpis or ())), session.load(path, scenario)
    sizes = {
        name: size
        for name, size in (("points", points), ("replications", replications))
        if size is not None
    }
    results = session.simulate(getattr(scenarios, method), model, levers=levers or (), **sizes)
    show = views.show_tornado if method == "tornado" else views.show_sobol
    session.report(
        results, lambda: show(results, shown), lambda: {method: records(getattr(results, method))}
    )


@simulating
def warmup(
    session: Session,
    path: ModelPath,
    scenario: Scenario = "baseline",
    replications: Replications = 30,
) -> None:
    """Suggest a warm-up.

    Example: twin warmup my-chain
    """
    import scenarios

    results = session.simulate(scenarios.warmup, session.load(path, scenario), replications)
    days = None if results.warmup.days.isna().any() else float(results.warmup.days.max())
    session.report(
        results,
        lambda: views.show_warmup(results, days),
        lambda: {"warmup": days, "levels": records(results.warmup)},
    )
