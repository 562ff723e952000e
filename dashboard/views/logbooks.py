"""What was found in pings and notes."""

import pandas as pd

import logbooks
from dashboard import figures, words
from dashboard.views.view import Listing, View


def _listed(
    title: str,
    finding: str,
    table: pd.DataFrame,
    columns: str,
    left: int,
    note: str = "",
    wide: bool = False,
) -> list[View]:
    def spell(cell: object) -> str:
        return (
            words.number(cell)
            if isinstance(cell, float)
            else str(cell).removesuffix(" 00:00:00")[:120]
        )

    shown = {
        words.label(name): lambda row, name=name: spell(getattr(row, name))
        for name in columns.split()
    }
    return (
        [View(title, finding, None, Listing.of(table, shown, left), table, note, wide)]
        if len(table)
        else []
    )


def tracks(found: logbooks.Tracks, start: pd.Timestamp | None = None) -> list[View]:
    times = found.pings.time
    start = times[times >= (start or found.transits.departed.min())].min()
    start = (times.min() if pd.isna(start) else start).floor("30min")
    picture = figures.track_map(found.pings, found.sites, found.hot_spots, found.flags, start)
    matches = found.matches
    return [
        View("Tracks", f"The week from {words.day(start)}.", picture, data=found.stops, wide=True),
        *_listed(
            "Routes",
            "The days on the way, beside the model's.",
            found.lanes,
            "origin destination trips km days model_days",
            2,
        ),
        *_listed(
            "Unusual", "Unlike the fleet's own habits.", found.flags, "kind vehicle start detail", 4
        ),
        *_listed(
            "Transits",
            "As a history, they give fit(transits.days).",
            found.transits,
            "origin destination departed days",
            3,
        ),
        *_listed("Dwells", "The days at a site.", found.dwells, "site vehicle arrived days", 3),
        *_listed(
            "Hot spots",
            "Many stop here, and it is no site.",
            found.hot_spots,
            "nearest nearest_km stops vehicles hours",
            1,
        ),
        *_listed(
            "Meetings",
            "They stood together, away from any site.",
            found.meetings,
            "vehicle other start days",
            3,
        ),
        *_listed(
            "Records",
            "Each with the vehicle that was there.",
            matches,
            "matched agrees score rivals",
            2,
        ),
    ]


def incidents(found: logbooks.Incidents, like: str | None = None) -> list[View]:
    risk, shown = found.risk, []
    if like:
        terms = f"Similar terms: {', '.join(found.corpus.similar_words(like).index)}."
        shown += [View("Similar incidents", "No note has those words.", wide=True)] * found.similar(
            like
        ).empty
        shown += _listed(
            "Similar incidents", terms, found.similar(like), "date site text likeness", 3, wide=True
        )
    if len(risk):
        finding = f"{risk.groupby('site').score.sum().idxmax()} has had the most."
        note = "An incident counts 1; of medium risk 3, and of high risk 9."
        shown.append(
            View(
                "Risk by site", finding, figures.risk_by_site(risk), data=risk, note=note, wide=True
            )
        )
    rates = "disruption duration incidents per_year per_year_low per_year_high"
    return [
        *shown,
        *_listed(
            "Proposed disruptions",
            "With 95% intervals for their rates.",
            found.proposals,
            rates,
            2,
            found.CAUTION,
            True,
        ),
        *_listed(
            "Incidents",
            "Each is one note or several.",
            found.incidents,
            "date site category risk text notes",
            5,
            wide=True,
        ),
        *_listed(
            "Learnt labels",
            "Cross-validated, beside TF-IDF alone.",
            found.accuracy,
            "label labelled accuracy baseline",
            1,
        ),
    ]
