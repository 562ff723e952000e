"""What is emitted, by mode, lane and site."""

import pandas as pd

from dashboard import words
from dashboard.views.drawing import figures
from dashboard.views.view import Bar, Listing, View

MOST_DRAWN = 10
_NO_MODE = "Lanes without a mode"
_PRODUCTION = "Production"


def views(lanes: pd.DataFrame, lines: pd.DataFrame, top: int) -> list[View]:
    """The emissions of a mean run, if it has any.

    Args:
        lanes: Those of `Digest.money`.
        lines: Likewise.
        top: How many lanes and sites to list.
    """
    by_mode = lanes.emissions.groupby(lanes["mode"].replace("", _NO_MODE)).sum()
    by_mode = pd.concat([by_mode, pd.Series({_PRODUCTION: lines.emissions.sum()})])
    by_site = {
        "transport": lanes.emissions.groupby(lanes.origin).sum(),
        "production": lines.emissions.groupby(lines.site).sum(),
    }
    by_lane = lanes.emissions.set_axis(words.lane_names(lanes))
    groupings = [
        ("Mode", by_mode.to_frame("emissions"), "In the unit of the model's emissions."),
        ("Site", pd.DataFrame(by_site).fillna(0), "Transport counts at the site that ships."),
        ("Lane", by_lane.to_frame("emissions"), "The shares are of all transport."),
    ]
    return [
        _ranked(heading, parts, note, top)
        for heading, parts, note in groupings
        if parts.any(axis=None)
    ]


def _ranked(heading: str, parts: pd.DataFrame, note: str, top: int) -> View:
    total = parts.sum(axis=1)
    table = parts.assign(emissions=total, share=total / total.sum())[total > 0]
    ranked = table.sort_values("emissions", ascending=False, kind="stable")
    ranked = ranked.rename_axis(heading.lower())
    first = ranked.iloc[0]
    columns = {
        heading: lambda row: row.Index,
        "Emissions": lambda row: words.number(row.emissions, first.emissions),
        "Share": lambda row: words.percent(row.share),
    }
    amount = f"{words.number(first.emissions)} of {words.number(total.sum())}"
    drawn = ranked[parts.columns[parts.any()]].head(MOST_DRAWN).rename(columns=words.label)
    finding = f"The largest part is that of {first.name}: {amount} in a mean run."
    if len(ranked) == 1:
        finding = f"{first.name}: all {words.number(first.emissions)} of a mean run."
    return View(
        f"Emissions by {heading.lower()}",
        finding,
        lambda: figures.parts_by_row(drawn, "Emissions"),
        Listing.of(ranked, columns, most=top, mark=lambda row: Bar(0, row.share, 0, 1)),
        ranked,
        note=note,
        wide=heading == "Lane",
    )
