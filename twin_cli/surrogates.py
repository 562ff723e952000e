"""Commands that learn a surrogate, and ask it."""

from pathlib import Path
from typing import Annotated

import typer

from twin_cli.session import Kpis, Scenario, Session, simulating
from twin_cli.studies import Levers
from twin_cli.terminal import ModelPath, records
from twin_cli.views import learning as views


@simulating
def surrogate(
    session: Session,
    path: ModelPath,
    points: Annotated[
        int | None, typer.Option(help="To learn from.  [default: 75 a lever, 200 to 1,500]")
    ] = None,
    levers: Levers = None,
    kpis: Kpis = None,
    scenario: Scenario = "baseline",
    replications: Annotated[
        int, typer.Option("--replications", "-n", help="At each point that checks it.")
    ] = 20,
) -> None:
    """Learn how the KPIs respond to the levers, for instant what-ifs.

    Example: twin surrogate my-chain --out surrogate
    """
    import scenarios
    import twin

    shown, model = list(map(twin.find_kpi, kpis or ())), session.load(path, scenario)
    results = session.simulate(
        scenarios.surrogate, model, points, replications, levers=levers or ()
    )
    session.report(
        results,
        lambda: views.show_accuracy(results, shown),
        lambda: {"accuracy": records(results.accuracy)},
    )


@simulating
def what_if(
    session: Session,
    path: ModelPath,
    surrogate: Annotated[Path, typer.Option(metavar="DIR", help="From twin surrogate --out.")],
    values: Annotated[
        list[str] | None, typer.Option("--set", metavar="LEVER=VALUE", help="May be repeated.")
    ] = None,
    confirm: Annotated[
        int | None, typer.Option(metavar="N", min=2, help="Simulate it too, so many times.")
    ] = None,
    kpis: Kpis = None,
    scenario: Scenario = "baseline",
) -> None:
    """Ask a surrogate for the KPIs at some values of the levers.

    Example: twin what-if my-chain --surrogate surrogate --set plant-cover=1.5
    """
    import scenarios
    import twin

    given = {
        name.strip(): value for name, _, value in (each.rpartition("=") for each in values or ())
    }
    if "" in given or len(given) < len(values or ()):
        raise twin.InputError("Write each --set as LEVER=VALUE, and name a lever once.")
    if session.out and not confirm:
        raise twin.InputError("--out saves a simulation. Add --confirm 100.")
    shown, model = list(map(twin.find_kpi, kpis or ())), session.load(path, scenario)
    learnt = scenarios.Surrogate.of(model, surrogate)
    if confirm:
        answer = session.simulate(scenarios.confirm, model, learnt, given, confirm).confirmation
    else:
        answer = learnt.predict(given).add_prefix("predicted_").reset_index()
    session.conclude(
        lambda: views.show_what_if(answer, learnt.accuracy.set_index("kpi").error, shown),
        lambda: {"levers": learnt.settled(given), "kpis": records(answer)},
    )
