"""The commands of `twin analyze` that train nets."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from twin_cli.answers import (
    Analysis,
    Column,
    Columns,
    File,
    FileOrResults,
    Scenario,
    TableOptions,
    analysing,
    check_new,
    open_results,
    plain_numbers,
    reading,
    tables,
)
from twin_cli.terminal import printable, progress_bar, records

if TYPE_CHECKING:
    import analytics

Required = Annotated[str, typer.Option(metavar="C")]
Seed = Annotated[int, typer.Option(help="The same seed gives the same results.")]


@analysing
def causal(
    job: Analysis,
    file: FileOrResults,
    outcome: Required,
    treatment: Required,
    covariates: Annotated[
        list[str] | None,
        typer.Option(
            "--covariate", metavar="C", help="To adjust for.  [default: all other columns]"
        ),
    ] = None,
    graph: Annotated[
        str | None, typer.Option(metavar="ARROWS", help="Or choose them by 'a -> b -> c; a -> c'.")
    ] = None,
    treated: Annotated[
        str | None, typer.Option(metavar="VALUE", help="The treatment's value that counts as yes.")
    ] = None,
    cluster: Annotated[
        str | None, typer.Option(metavar="C", help="Rows that share it aren't independent.")
    ] = None,
    by: Columns = None,
    rules: Annotated[
        list[str] | None, typer.Option("--rule", metavar="C", help="A yes-or-no policy to value.")
    ] = None,
    policy: Annotated[
        str | None, typer.Option(metavar="GOAL", help="Learn one, for the most or least outcome.")
    ] = None,
    cost: Annotated[float, typer.Option(help="Of a treatment, in the outcome's unit.")] = 0,
    mediator: Column = None,
    trim: Annotated[
        bool, typer.Option("--trim", help="Leave out rows with no like in the other arm.")
    ] = False,
    model: Annotated[str, typer.Option(metavar="NAME", help="net or linear.")] = "net",
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Save the rows, each with its own effect.")
    ] = None,
    seed: Seed = 0,
    scenario: Scenario = None,
) -> None:
    """Estimate what a treatment does, from rows in which it wasn't given at random.

    Example: twin analyze causal orders.csv --outcome delay --treatment expedited
    """
    import analytics
    from dashboard.views.analysis.causal import inquiry

    check_new(out)
    if results := open_results(file):
        import scenarios

        estimate = partial(scenarios.causal, results, scenario=scenario)
    else:
        table = job.table(file, [outcome, treatment], is_loose=True, labels=[cluster])
        estimate = partial(analytics.causal, table)
    with progress_bar("Training") as progress:
        effects = estimate(
            outcome,
            treatment,
            covariates,
            treated=treated,
            graph=graph,
            cluster=cluster,
            reserved=[mediator] if mediator else [],
            trim=trim,
            model=model,
            seed=seed,
            progress=progress,
        )
    found = analytics.Inquiry.of(effects, by or (), rules or (), policy, cost, mediator)
    if out:
        import scenarios

        scenarios.export_frames({"effects": effects.with_rows()}, out)
    job.answer(inquiry(found), _inquiry_json(found))


def _inquiry_json(found: "analytics.Inquiry") -> dict[str, Any]:
    effects = found.effects
    document: dict[str, Any] = {}
    for name in ("ate", "att", "naive", "matched"):
        estimate = plain_numbers(getattr(effects, name)._asdict())
        for part, value in estimate.items():
            key = name if part == "estimate" else f"{name}_{part}"
            document[key] = value
    document["rows"] = len(effects.individual)
    document |= tables(effects, "balance")
    document |= tables(found, "groups", "values", "mediation")
    document["policy"] = None
    if found.policy:
        document["policy"] = {"rule": found.policy.rule, "gains": records(found.policy.gains)}
    return document


@analysing
def net(
    job: Analysis,
    file: FileOrResults,
    target: Annotated[
        str, typer.Option(metavar="C", help="What to predict; or a formula, to name the inputs.")
    ],
    layers: Annotated[
        str | None, typer.Option(metavar="LIST", help="Such as '64, relu, dropout 0.1'.")
    ] = None,
    trials: Annotated[
        int, typer.Option("--tune", metavar="TRIALS", help="Try so many other settings.")
    ] = 0,
    group: Annotated[
        str | None, typer.Option(metavar="C", help="Validate on whole groups.")
    ] = None,
    out: Annotated[Path | None, typer.Option(metavar="FILE.json", help="Save the net.")] = None,
    seed: Seed = 0,
    scenario: Scenario = None,
) -> None:
    """Train a neural net to predict a column.

    Example: twin analyze net shipments.csv --target delay --out delay.json
    """
    import analytics
    from dashboard.views.analysis import learning

    if out:
        analytics.check_save(out, "net")
    table = job.table(file, [target], scenario, is_loose=True, labels=[group])
    training = None if layers is None else analytics.Training(layers)
    with progress_bar("Training") as progress:
        found = analytics.train_net(
            table, target, training, trials=trials, group=group, seed=seed, progress=progress
        )
    if out:
        found.save(out)
    document = {"error": found.error, "guess": found.guess, "training": vars(found.training)}
    job.answer(learning.net(found), document | tables(found, "curve"))


@reading
def predict(
    job: TableOptions,
    saved: Annotated[Path, typer.Argument(metavar="NET", help="From twin analyze net --out.")],
    file: File,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Save the rows, with their predictions.")
    ] = None,
) -> None:
    """Predict new rows with a saved net.

    Example: twin analyze predict delay.json open-orders.csv --out predicted.csv
    """
    import analytics
    import scenarios
    from dashboard.views.analysis import learning

    check_new(out)
    found = analytics.Net.open(saved)
    rows = found.read(file, **job.spelling)
    predictions = found.predict(rows)
    if out:
        written = analytics.as_written(file, [each.name for each in found.inputs], **job.spelling)
        table = written if len(written) == len(rows) else rows
        table = table.assign(**{f"predicted {found.target}": predictions})
        scenarios.export_frames({"predictions": table}, out)
    job.answer(learning.predictions(predictions), {"predictions": predictions.tolist()})


@analysing
def synthesize(
    job: Analysis,
    file: File,
    out: Annotated[
        Path, typer.Option(metavar="FILE", help="For the rows. Their fidelity is saved beside it.")
    ],
    rows: Annotated[int | None, typer.Option(help="[default: as many as there are]")] = None,
    target: Annotated[
        str | None, typer.Option(metavar="C", help="The column to test predictions of.")
    ] = None,
    steps: Annotated[
        int | None, typer.Option(help="Of training.  [default: 6,000 to 14,000]")
    ] = None,
    min_rows: Annotated[
        int, typer.Option(help="A value that fewer real rows hold is kept out.")
    ] = 10,
    seed: Seed = 0,
) -> None:
    """Make synthetic rows like a table's, and measure how like.

    Example: twin analyze synthesize shipments.csv --rows 10000 --out synthetic.csv
    """
    import analytics
    import scenarios
    from dashboard.views.analysis import learning
    from twin import toolkit

    beside = out.with_name(f"{out.stem}-fidelity.csv")
    check_new(out, beside)
    with progress_bar("Training") as progress:
        found = analytics.synthesize(
            file,
            rows,
            target=target,
            steps=steps,
            min_rows=min_rows,
            seed=seed,
            progress=progress,
            **job.spelling,
        )
    with toolkit.adding_files(out.parent, [out.name, beside.name]) as draft:
        scenarios.export_frames({"synthetic": found.rows}, draft / out.name)
        scenarios.export_frames({"fidelity": found.fidelity}, draft / beside.name)
    document = {"rows": len(found.rows), **tables(found, "fidelity", "marginals")}
    job.answer(learning.synthesis(found), document)
    if not job.as_json:
        print(f"Wrote {printable(out)} and {printable(beside)}.")
