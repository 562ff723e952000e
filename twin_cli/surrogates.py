"""Commands that learn a surrogate, and ask it."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import typer

from twin_cli.session import Kpis, Levers, Scenario, Session, focus_on, given, simulating
from twin_cli.terminal import ModelPath, records
from twin_cli.views import show

Points = Annotated[
    int | None, typer.Option(help="To learn from.  [default: 75 a lever, 200 to 1,500]")
]
Checks = Annotated[int, typer.Option("--replications", "-n", help="At each point that checks it.")]


@simulating
def surrogate(
    session: Session,
    path: ModelPath,
    points: Points = None,
    levers: Levers = None,
    kpis: Kpis = None,
    scenario: Scenario = "baseline",
    replications: Checks = 20,
) -> None:
    """Learn how the KPIs respond to the levers, for instant what-ifs.

    Example: twin surrogate my-chain --out surrogate
    """
    focus = focus_on(kpis)
    options = given(points=points, replications=replications, levers=levers)
    session.study("surrogate", session.load(path, scenario), focus, **options)


SurrogatePath = Annotated[Path, typer.Option(metavar="DIR", help="From twin surrogate --out.")]
Values = Annotated[
    list[str] | None, typer.Option("--set", metavar="LEVER=VALUE", help="May be repeated.")
]
Confirm = Annotated[
    int | None, typer.Option(metavar="N", min=2, help="Simulate it too, so many times.")
]


@simulating
def what_if(
    session: Session,
    path: ModelPath,
    surrogate: SurrogatePath,
    values: Values = None,
    confirm: Confirm = None,
    kpis: Kpis = None,
    scenario: Scenario = "baseline",
) -> None:
    """Ask a surrogate for the KPIs at some values of the levers.

    Example: twin what-if my-chain --surrogate surrogate --set plant-cover=1.5
    """
    import scenarios
    import twin
    from dashboard import studies
    from dashboard.digest import Digest
    from dashboard.views import surrogates

    written = _lever_values(values or [])
    if session.out and not confirm:
        raise twin.InputError("--out saves a simulation. Add --confirm 100.")
    focus = focus_on(kpis)
    model = session.load(path, scenario)
    learnt = scenarios.Surrogate.of(model, surrogate)
    session.warn(model, scenarios.rules_warnings(learnt.results.manifest))
    settled = learnt.settled(written)
    predicted = surrogates.prediction(learnt, settled, focus)
    findings = [replace(predicted, request=studies.describe(learnt.results.manifest))]
    if confirm:
        results = session.run(
            "what-if", model, surrogate=learnt, values=written, replications=confirm
        )
        findings.append(studies.STUDIES["what-if"].findings(Digest(results), focus))
        answer = results.confirmation
    else:
        answer = learnt.predict(written).add_prefix("predicted_").reset_index()

    def document() -> dict[str, Any]:
        return {"levers": settled, "kpis": records(answer)}

    session.conclude(lambda: show(*findings), document)


def _lever_values(written: list[str]) -> dict[str, str]:
    import twin

    values = {}
    for each in written:
        name, _, value = each.rpartition("=")
        name = name.strip()
        if not name or name in values:
            raise twin.InputError("Write each --set as LEVER=VALUE, and name a lever once.")
        values[name] = value
    return values


COMMANDS = (surrogate, what_if)
