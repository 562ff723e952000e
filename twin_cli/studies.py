"""Commands that run a study. Each reads its flags, and `dashboard.studies` does the rest."""

from typing import Annotated, Any, Literal

import typer

from twin_cli.session import (
    Kpis,
    Levers,
    Replications,
    Scenario,
    Session,
    assignments,
    focus_on,
    given,
    simulating,
)
from twin_cli.terminal import ModelPath, records

Confirm = Annotated[int, typer.Option(min=0, help="How many of the top ones to relax.")]


@simulating
def bottlenecks(
    session: Session,
    path: ModelPath,
    scenario: Scenario = "baseline",
    replications: Replications = 100,
    confirm: Confirm = 3,
) -> None:
    """Find what limits service and when, and what relaxing it would gain.

    Example: twin bottlenecks my-chain
    """
    model = session.load(path, scenario)
    session.study("bottlenecks", model, replications=replications, confirm=confirm)


Durations = Annotated[
    list[str] | None,
    typer.Option(metavar="D", help="Of the outage, such as 14 or '2 w'; may be repeated."),
]
Target = Annotated[
    str | None,
    typer.Option(metavar="KPI=VALUE", help="Instead, find the shortest outage that breaks this."),
]
Start = Annotated[
    str | None, typer.Option(metavar="T", help="A day or date.  [default: after the warm-up]")
]
Shut = Annotated[
    list[str] | None,
    typer.Option(
        metavar="WHAT",
        help="sites, suppliers, factories, warehouses, lines, lanes, modes, pairs, a column of "
        "sites such as region, or a name; may be repeated.  [default: sites]",
    ),
]

OutageReplications = Annotated[
    int | None,
    typer.Option(
        "--replications",
        "-n",
        min=1,
        help="Of each outage.  [default: 100 to 1,000, until its times are tight; --target 100]",
    ),
]


@simulating
def stress(
    session: Session,
    path: ModelPath,
    duration: Durations = None,
    target: Target = None,
    start: Start = None,
    shut: Shut = None,
    scenario: Scenario = "baseline",
    replications: OutageReplications = None,
) -> None:
    """Shut each supplier, factory and warehouse in turn.

    Example: twin stress my-chain --duration "4 w" --start 60
    """
    import twin

    if bool(duration) == bool(target):
        raise twin.InputError(
            "Give either --duration, such as 14, or --target, such as fill_rate=0.95."
        )
    options = given(start=start, replications=replications, shut=shut or "sites")
    if target:
        goal = assignments("--target", [target])
        session.study("reverse stress", session.load(path, scenario), target=goal, **options)
    else:
        session.study("stress", session.load(path, scenario), duration=duration, **options)


Design = Annotated[str, typer.Option(metavar="NAME", help="grid, lhs (Latin hypercube) or sobol.")]
SweepPoints = Annotated[
    int | None, typer.Option(help="Along each lever of a grid (5); else in all (32).")
]


@simulating
def sweep(
    session: Session,
    path: ModelPath,
    design: Design = "grid",
    points: SweepPoints = None,
    levers: Levers = None,
    kpis: Kpis = None,
    scenario: Scenario = "baseline",
    replications: Replications = 20,
) -> None:
    """Simulate many values of the levers.

    Example: twin sweep my-chain --design sobol --points 16
    """
    focus = focus_on(kpis)
    options = given(design=design, points=points, replications=replications, levers=levers)
    session.study("sweep", session.load(path, scenario), focus, **options)


Method = Annotated[Literal["tornado", "sobol"], typer.Option(case_sensitive=False)]
SobolPoints = Annotated[
    int | None, typer.Option(help="For sobol; each is levers + 2 variants.  [default: 64]")
]
VariantReplications = Annotated[
    int | None,
    typer.Option("--replications", "-n", min=1, help="Of each variant.  [default: 100; sobol 2]"),
]


@simulating
def sensitivity(
    session: Session,
    path: ModelPath,
    method: Method = "tornado",
    points: SobolPoints = None,
    levers: Levers = None,
    kpis: Kpis = None,
    scenario: Scenario = "baseline",
    replications: VariantReplications = None,
) -> None:
    """Show which levers matter.

    Example: twin sensitivity my-chain --kpi fill_rate
    """
    import twin

    if points is not None and method != "sobol":
        raise twin.InputError("A tornado has no points. Add --method sobol, or leave --points out.")
    focus = focus_on(kpis)
    options = given(points=points, replications=replications, levers=levers)
    session.study(method, session.load(path, scenario), focus, **options)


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
    from dashboard.views.warmup import days_needed

    results = session.run("warm-up", session.load(path, scenario), replications=replications)

    def document() -> dict[str, Any]:
        return {"warmup": days_needed(results), "levels": records(results.warmup)}

    session.present("warm-up", results, document=document)


COMMANDS = (bottlenecks, stress, sweep, sensitivity, warmup)
