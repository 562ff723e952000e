"""Shows results in a terminal."""

import math
from typing import TYPE_CHECKING

from twin_cli.terminal import printable

if TYPE_CHECKING:
    import scenarios

_SECTION_ENDS = ("wait", "emissions")
_ALWAYS_SHOWN = ("fill_rate", "otif", "orders", "total_cost")


def figure(value: float, unit: str, size: float) -> str:
    """`size` sets the decimals, so that a row's figures line up."""
    if math.isnan(value):
        return ""
    if unit == "share":
        return f"{value:.2%}"
    if size >= 1e7:
        return f"{value / 1e6:z,.2f}M"
    return f"{value:z,.{0 if size >= 1000 else 1 if size >= 100 else 2 if size >= 1 else 3}f}"


def print_summary(results: "scenarios.Results") -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table

    import twin

    console = Console(markup=False, emoji=False, highlight=False)
    manifest = results.manifest
    count = f"{manifest['replications']:,} replication{'s' * (manifest['replications'] > 1)}"
    title, money = manifest["name"] or "Model", f", money in {manifest['currency']}" * bool(manifest["currency"])
    causes = results.causes()
    for scenario, summary in results.summary().groupby("scenario", sort=False):
        table = Table("KPI", box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
        for heading in ("mean", "± (95%)", "P5", "P50", "P95"):
            table.add_column(heading, justify="right", overflow="fold")
        for (_, name), row in summary.iterrows():
            if name in _ALWAYS_SHOWN or row.fillna(0).any():
                values = row["mean"], row["high"] - row["mean"], row["p5"], row["p50"], row["p95"]
                table.add_row(name, *(figure(value, twin.KPIS[name].unit, row.abs().max()) for value in values))
            if name in _SECTION_ENDS:
                table.add_section()
        console.print(printable(f"{title}, {scenario}: {count}, seed {manifest['seed']}{money}"), style="bold")
        console.print(table)
        if scenario in causes.index:
            console.print("Why units missed their due moment:")
            for (cause, site), row in causes.loc[scenario].head(4).query("share >= 0.01").iterrows():
                console.print(printable(f"  {row['share']:4.0%}  {cause.replace('_', ' ')} at {site}"))
            console.print()
    console.print("± is the 95% interval of the mean. Nine runs in ten fall between P5 and P95.")
    console.print("KPIs that are always 0 or blank are left out.")
