"""The commands of `twin analyze`, which take any table, or a folder of results."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from twin_cli import learning
from twin_cli.answers import (
    Analysis,
    Column,
    Columns,
    FileOrResults,
    Scenario,
    TableOptions,
    analysing,
    attributes,
    open_results,
    plain_numbers,
    reading,
    tables,
)
from twin_cli.terminal import printable, progress_bar, records

if TYPE_CHECKING:
    import analytics

app = typer.Typer(
    help="Explain, model and watch a KPI in any table, or in results.",
    no_args_is_help=True,
    rich_markup_mode=None,
)

Store = Annotated[Path, typer.Argument(metavar="STORE", help="From twin analyze monitor --store.")]
Learner = Annotated[str, typer.Option(metavar="NAME", help="tree, boosting or linear.")]
Against = Annotated[
    str | None,
    typer.Option(
        metavar="NAME", help="Of results, the baseline; or its-past.  [default: the first]"
    ),
]


@app.command()
@analysing
def regress(
    job: Analysis,
    file: FileOrResults,
    formula: Annotated[
        str, typer.Argument(metavar="FORMULA", help="Such as 'late ~ mode + log(weight)'.")
    ],
    family: Annotated[
        str | None, typer.Option(metavar="NAME", help="[default: the adviser's, with its checks]")
    ] = None,
    select: Annotated[
        str | None,
        typer.Option(metavar="METHOD", help="stepwise, averaging, lasso, scad, mcp or components."),
    ] = None,
    group: Column = None,
    event: Column = None,
    endogenous: Columns = None,
    instrument: Columns = None,
    coordinate: Columns = None,
    quantile: float | None = None,
    lags: Annotated[int | None, typer.Option(min=1)] = None,
    scenario: Scenario = None,
) -> None:
    """Fit a regression, and check its assumptions.

    Example: twin analyze regress shipments.csv "late ~ mode + log(weight)"
    """
    import analytics
    from dashboard.views.analysis import regression

    given: dict[str, Any] = {
        "group": group,
        "event": event,
        "endogenous": endogenous,
        "instruments": instrument,
        "coordinates": coordinate,
        "quantile": quantile,
        "lags": lags,
    }
    options = {name: each for name, each in given.items() if each is not None}
    if results := open_results(file):
        import scenarios

        fit = partial(scenarios.regress, results, scenario=scenario)
    else:
        fit = partial(analytics.fit_formula, job.table(file, [formula], labels=[group]))
    found, advice = fit(formula, family, select, **options)
    job.answer(regression.findings(found, advice), _regression_json(found, advice))


def _regression_json(
    found: "analytics.Regression", advice: "analytics.Advice | None"
) -> dict[str, Any]:
    document = {
        "family": found.family,
        "coefficients": records(found.coefficients),
        "statistics": plain_numbers(found.statistics),
    }
    if found.multiplied:
        document["ratios"] = records(found.ratios)
    for name, table in found.tables.items():
        document[name] = records(table)
    if advice:
        document["reason"] = advice.reason
        document["checks"] = records(advice.checks)
    return document


@app.command()
@analysing
def explain(
    job: Analysis,
    file: FileOrResults,
    kpi: Annotated[str, typer.Option(metavar="C")] = "fill_rate",
    time: Annotated[
        str, typer.Option(metavar="C", help="The column of dates; with --between, of scenarios.")
    ] = "date",
    change: Annotated[
        str | None, typer.Option(metavar="DATE", help="[default: found from the data]")
    ] = None,
    between: Annotated[
        tuple[str, str] | None, typer.Option(metavar="A B", help="Compare two values instead.")
    ] = None,
    by: Annotated[
        list[str] | None, typer.Option(metavar="C", help="A column to search.  [default: all]")
    ] = None,
    weight: Column = None,
    cluster: Annotated[
        str | None, typer.Option(metavar="C", help="Rows that share it aren't independent.")
    ] = None,
    depth: int = 3,
    scenario: Scenario = None,
    against: Against = None,
) -> None:
    """Find the subgroups behind a change in a KPI.

    Example: twin analyze explain shipments.csv --kpi late --time date --change 2027-03-01
    """
    import analytics
    import twin
    from dashboard.views.analysis import explanation

    if results := open_results(file):
        import scenarios

        if between or weight or cluster:
            raise twin.InputError("For results, leave out --between, --weight and --cluster.")
        found = scenarios.explain(
            results, kpi, change, scenario, against=against, by=by or (), depth=depth
        )
    else:
        _refuse_baseline(against)
        table = job.table(file, [kpi, time], labels=[cluster])
        found = analytics.explain(
            table,
            kpi,
            time,
            change,
            between=between,
            by=by or (),
            weight=weight,
            cluster=cluster,
            depth=depth,
        )
    job.answer(explanation.findings(found), _explanation_json(found))


def _refuse_baseline(against: str | None) -> None:
    import twin

    if against:
        raise twin.InputError("Only a folder of results takes --against.")


def _explanation_json(found: "analytics.Explanation") -> dict[str, Any]:
    figures = attributes(found, "kpi", "change", "before", "after", "unexplained", "tried")
    is_everywhere = found.subgroups.kind == "everywhere"
    everywhere = records(found.subgroups[is_everywhere])
    return {
        **plain_numbers(figures),
        "subgroups": records(found.subgroups[~is_everywhere]),
        "everywhere": everywhere[0] if everywhere else None,
    }


@app.command()
@analysing
def shuffle(
    job: Analysis,
    file: FileOrResults,
    target: Annotated[
        str, typer.Option(metavar="C", help="What to predict; or a formula, to name the inputs.")
    ],
    model: Annotated[
        str | None,
        typer.Option(
            metavar="NAME", help="regression, tree, boosting or linear.  [default: regression]"
        ),
    ] = None,
    family: Annotated[
        str | None, typer.Option(metavar="NAME", help="The regression's.  [default: the adviser's]")
    ] = None,
    shuffles: int = 100,
    block: Annotated[
        int | None, typer.Option(help="The rows that stay together.  [default: by the dates]")
    ] = None,
    seed: int = 0,
    scenario: Scenario = None,
) -> None:
    """Test whether a model does better than it would on shuffled targets.

    Example: twin analyze shuffle shipments.csv --target late
    """
    import analytics
    from dashboard.views.analysis.learning import shuffled

    table = job.table(file, [target], scenario)
    with progress_bar("Shuffling") as progress:
        found = analytics.shuffle_target(
            table, target, model, shuffles, family=family, block=block, seed=seed, progress=progress
        )
    document = attributes(found, "measure", "training", "validated", "misranked", "p_value")
    document |= attributes(found, "model", "deviance")
    job.answer(shuffled(found), document | tables(found, "shuffles"))


@app.command()
@analysing
def classify(
    job: Analysis,
    file: FileOrResults,
    target: Annotated[
        str | None,
        typer.Option(metavar="C", help="Yes or no; or a formula.  [for results: a shortage]"),
    ] = None,
    model: Learner = "boosting",
    time: Annotated[
        str | None, typer.Option(metavar="C", help="Test on the latest rows.  [default: the dates]")
    ] = None,
    group: Annotated[str | None, typer.Option(metavar="C", help="Test on whole groups.")] = None,
    scenario: Scenario = None,
) -> None:
    """Train a classifier, judge it on other rows, and say whether to rebuild it.

    Example: twin analyze classify shipments.csv --target late --time date
    """
    import analytics
    import twin
    from dashboard.views.analysis.learning import classification

    if target:
        table = job.table(file, [target, time], scenario, labels=[group])
        found = analytics.classify(table, target, model, time=time, group=group)
    elif results := open_results(file):
        import scenarios

        found = scenarios.early_warning(results, scenario, model=model)
    else:
        raise twin.InputError("Name the column to predict with --target.")
    document = {
        **attributes(found.test, "auc", "auc_se", "ks", "base_rate"),
        "rebuild": found.rebuild,
        **tables(found.test, "cutoffs"),
        **tables(found, "balance", "periods"),
    }
    job.answer(classification(found), document)


def _answer_scores(job: Analysis, found: "analytics.Scores") -> None:
    from dashboard.views.analysis import monitoring

    job.answer(monitoring.scores(found), tables(found, "shocks", "points"))


@app.command()
@analysing
def monitor(
    job: Analysis,
    file: FileOrResults,
    kpis: Annotated[
        list[str] | None,
        typer.Option("--kpi", metavar="C", help="A series, or log(C); may be repeated."),
    ] = None,
    time: Annotated[
        str | None, typer.Option(metavar="C", help="[default: the dates, or else the rows' order]")
    ] = None,
    until: Annotated[
        str | None, typer.Option(metavar="DATE", help="Fit up to here.  [default: half the rows]")
    ] = None,
    regressor: Columns = None,
    season: Annotated[
        float | None, typer.Option(help="In steps; 0 for none.  [default: by the dates]")
    ] = None,
    trend: bool = False,
    rank: Annotated[
        int | None, typer.Option(help="Common shocks to the levels.  [default: one each]")
    ] = None,
    window: Annotated[int | None, typer.Option(help="In steps.  [default: 9]")] = None,
    rate: Annotated[float, typer.Option(help="Of false alarms.")] = 0.01,
    store: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Save what scoring later rows needs.")
    ] = None,
    scenario: Scenario = None,
    against: Against = None,
) -> None:
    """Flag outliers and level shifts: against a file's first rows, or a scenario's baseline.

    Example: twin analyze monitor kpis.csv --kpi fill_rate --until 2027-06-30 --store watch.json
    """
    import analytics
    import twin

    if store:
        analytics.check_save(store, "score store")
    names = kpis or ["fill_rate"]
    given: dict[str, Any] = {
        "regressors": regressor,
        "season": season,
        "trend": trend or None,
        "rank": rank,
        "window": window,
        "rate": rate,
    }
    options = {name: each for name, each in given.items() if each is not None}
    if results := open_results(file):
        import scenarios

        with progress_bar("Simulating the baseline") as progress:
            fitted, found = scenarios.monitor(
                results, names, scenario, until, against=against, progress=progress, **options
            )
    else:
        _refuse_baseline(against)
        table = job.table(file, [*names, time])
        fitted, found = analytics.monitor(table, names, time, until, **options)
    if store:
        if fitted is None:
            raise twin.InputError("These results have too few weeks to fit. Leave out --store.")
        fitted.save(store)
    _answer_scores(job, found)


@app.command()
@analysing
def score(
    job: Analysis,
    store: Store,
    file: Annotated[Path | None, typer.Argument(metavar="[FILE]", help="Further rows.")] = None,
    accept: Annotated[
        str | None, typer.Option(metavar="DATE", help="Take a level shift then as the new normal.")
    ] = None,
) -> None:
    """Score new rows from a store alone, and move it on.

    Example: twin analyze score watch.json this-week.csv
    """
    import analytics

    watch = analytics.Monitor.open(store)
    if accept:
        watch.accept(accept)
    rows = job.table(file, [watch.time]) if file else None
    found = watch.score(rows)
    watch.save(store)
    _answer_scores(job, found)
    if accept and not job.as_json:
        print(f"Accepted the break of {printable(accept)}.")


@app.command()
@reading
def forecast(
    job: TableOptions,
    store: Store,
    file: Annotated[
        Path | None, typer.Argument(metavar="[FILE]", help="What the regressors would be.")
    ] = None,
    steps: Annotated[
        int, typer.Option(help="Without a file, with the regressors as they are.")
    ] = 12,
) -> None:
    """Forecast from a store.

    Example: twin analyze forecast watch.json what-if.csv
    """
    import analytics
    from dashboard.views.analysis import monitoring

    watch = analytics.Monitor.open(store)
    if file:
        regressors = job.table(file, [each.column for each in watch.regressors])
        found = watch.forecast(regressors)
    else:
        found = watch.forecast(steps)
    job.answer(monitoring.forecast(found), {"forecast": records(found)})


for command in (learning.causal, learning.net, learning.predict, learning.synthesize):
    app.command()(command)
