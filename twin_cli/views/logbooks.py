"""Tracks and incidents."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from twin_cli.views.parts import cut_short, figure, say, table

if TYPE_CHECKING:
    import pandas as pd

    import logbooks

MOST_ROWS = 15


def _list(found: "pd.DataFrame", headings: Mapping[str, str], left: int) -> None:
    """`headings` are by column, and the first so many are text."""
    cells = found[list(headings)][:MOST_ROWS].map(
        lambda cell: (
            figure(cell) if isinstance(cell, float) else str(cell).removesuffix(" 00:00:00")[:90]
        )
    )
    if len(found):
        table(list(headings.values()), cells.to_numpy().tolist(), range(left))
    cut_short(len(found), MOST_ROWS)


def show_tracks(found: "logbooks.Tracks") -> None:
    say(found.headline, "bold")
    _list(
        found.lanes,
        {
            "origin": "from",
            "destination": "to",
            "trips": "trips",
            "km": "km",
            "days": "days",
            "sd": "sd",
            "model_days": "the model's",
        },
        2,
    )
    _list(
        found.hot_spots,
        {
            "nearest": "a hot spot, near",
            "nearest_km": "km away",
            "stops": "stops",
            "vehicles": "vehicles",
            "hours": "hours",
        },
        1,
    )
    _list(found.flags, {"kind": "unusual", "vehicle": "vehicle", "start": "from", "detail": ""}, 4)
    say(f"Vehicles met {len(found.meetings):,} times away from the sites.")
    if len(matches := found.matches):
        differing = f", and {(~matches.agrees).sum():,} name a vehicle that wasn't there" * bool(
            matches.agrees.count()
        )
        say(
            f"Of {len(matches):,} records, {(matches.matched != '').sum():,} match a vehicle{differing}."
        )


def show_incidents(found: "logbooks.Incidents", alike: Mapping[str, "pd.DataFrame"]) -> None:
    say(found.headline, "bold")
    say(f"Read {', '.join(f'{title} as the {role}' for role, title in found.titles.items())}.")
    _list(
        found.incidents.category.value_counts().reset_index(),
        {"category": "category", "count": "incidents"},
        1,
    )
    _list(
        found.accuracy,
        {
            "label": "learnt",
            "labelled": "from notes",
            "accuracy": "right on others",
            "baseline": "TF-IDF alone",
        },
        1,
    )
    rates = {"per_year": "a year", "per_year_low": "95%: from", "per_year_high": "to"}
    _list(
        found.proposals,
        {"disruption": "proposal", "duration": "days", "incidents": "seen", **rates},
        2,
    )
    if len(found.proposals):
        say(found.CAUTION)
    if alike:
        say(f"Similar terms: {', '.join(alike['terms'].word) or 'none'}.")
        _list(
            alike["similar"],
            {"date": "similar incidents", "site": "site", "text": "", "likeness": "likeness"},
            3,
        )
