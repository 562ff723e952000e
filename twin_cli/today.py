"""Commands that look ahead from the model's opening state."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from twin_cli.answers import Plot
from twin_cli.decisions import fill_rate_of
from twin_cli.session import Scenario, Seed, compile_engine
from twin_cli.terminal import (
    AsJson,
    ModelPath,
    print_json,
    print_warnings,
    printable,
    progress_bar,
    records,
    taking,
)
from twin_cli.views import show

if TYPE_CHECKING:
    import pandas as pd

    import optimizer
    import twin
    from dashboard.views import Findings

Out = Annotated[Path | None, typer.Option(metavar="DIR", help="Save the table here, as CSV.")]
Site = Annotated[str | None, typer.Option(metavar="NAME", help="Show this site's stocks.")]
Product = Annotated[str | None, typer.Option(metavar="NAME", help="Show this product.")]
MOST_DRAWN = 12


@dataclass
class Output:
    """The options that say where an answer about a model goes."""

    out: Out = None
    plot: Plot = None
    as_json: AsJson = False

    def __post_init__(self) -> None:
        self._warnings: list[str] = []

    def load(self, path: Path, scenario: str) -> "twin.Model":
        """Reads a model, once it is sure that the answer can be saved."""
        import twin

        if self.plot:
            from dashboard import check_report

            check_report(self.plot)
        if self.out and (
            self.out.is_file() or (self.out.suffix == ".csv" and not self.out.exists())
        ):
            raise twin.InputError(f"--out names a folder, not {self.out}.")
        model = twin.load(path).scenario(scenario)
        print_warnings(model.warnings)
        self._warnings = list(map(str, model.warnings))
        return model

    def save(self, name: str, table: "pd.DataFrame") -> None:
        """Writes the `table` in the file of that `name`, for `--out`."""
        import scenarios

        if self.out and (kept := scenarios.save_table(table, self.out / name)):
            print_warnings([f"The {name} from before is kept in {kept}."])

    def answer(self, findings: "Findings", document: dict[str, Any], afterword: str = "") -> None:
        """Prints the `findings` and an `afterword`, or for `--json` the `document`."""
        if self.plot:
            from dashboard import report_analysis

            report_analysis(findings, self.plot)
        if self.as_json:
            print_warnings(findings.warnings, most=None)
            print_json({"ok": True, **document, "warnings": [*self._warnings, *findings.warnings]})
            return
        show(findings)
        if self.out:
            print(f"Saved in {printable(self.out)}.")
        if afterword:
            print(printable(afterword))


looking_ahead = taking(Output)


@looking_ahead
def advise(
    output: Output,
    path: ModelPath,
    targets: Annotated[
        list[str] | None,
        typer.Option("--target", metavar="fill_rate=SHARE", help="In place of the least cost."),
    ] = None,
    scenario: Scenario = "baseline",
    replications: Annotated[
        int | None,
        typer.Option("--replications", "-n", min=1, help="How many futures.  [default: by size]"),
    ] = None,
    seed: Seed = 0,
    site: Site = None,
    product: Product = None,
    apply: Annotated[
        bool, typer.Option("--apply", help="Add the orders to the model's plan.")
    ] = False,
) -> None:
    """Say what to order and make today, and why.

    Example: twin advise my-chain --out today
    """
    import optimizer
    from dashboard.views import advice as views

    model = output.load(path, scenario)
    fill_rate = fill_rate_of(targets)
    _check_names(model, site=site, product=product)
    compile_engine()
    with progress_bar("Advising, per cent") as progress:
        advice = optimizer.advise(model, fill_rate, replications, seed, progress)
    output.save("advice.csv", advice.orders)

    findings = views.findings(advice)
    if site or product or output.plot:
        outlooks = [views.outlook(advice, row) for row in _drawn(advice, site, product)]
        findings = replace(findings, views=[*findings.views, *outlooks])
    document: dict[str, Any] = {}
    if output.as_json:
        document = {"replications": advice.replications, "seed": seed}
        document |= {"advice": records(advice.orders), "stocks": records(advice.stocks)}
    afterword = ""
    if apply and len(advice.orders):
        applied = optimizer.apply(advice, path)
        print_warnings(applied.warnings)
        document["applied"] = {"scenario": applied.scenario, "changed": applied.changed}
        afterword = f"Changed {', '.join(applied.changed)} in {path}."
    output.answer(findings, document, afterword)


def _check_names(model: "twin.Model", **names: str | None) -> None:
    """Refuses a site or a product that the model doesn't have."""
    import twin
    from twin import toolkit

    network = model.network
    for role, name in names.items():
        known = network.products.product if role == "product" else network.sites.site
        if name and name not in known:
            raise twin.InputError(f"There is no {role} {name!r}. {toolkit.advise(name, known)}")


def _drawn(advice: "optimizer.Advice", site: str | None, product: str | None) -> list[int]:
    stocks = advice.stocks.sort_values("gain", ascending=False, kind="stable")
    is_chosen = ((stocks.site == site) | (not site)) & (
        (stocks["product"] == product) | (not product)
    )
    return stocks.index[is_chosen][:MOST_DRAWN].tolist()


COMMANDS = (advise,)
