"""The part of the Records page that finds trips in GPS pings, and fits the lanes to them."""

from typing import Any

import pandas as pd

import logbooks
import twin
from dashboard import fields, words
from dashboard.frame import Tab, action, panel
from dashboard.pages import answers, forms, parts
from dashboard.pages.reading import Fields, FileForm
from dashboard.views import logbooks as views
from twin import toolkit

_PINGS = FileForm(
    "pings", {"radius": "Km from a site"}, roles=list(logbooks.PING_TITLES), label="GPS pings"
)
_MATCH = FileForm(
    "match",
    roles=[f"match.{role}" for role in logbooks.RECORD_TITLES],
    label="Deliveries or fuel records",
    when_blank="None to match",
)
_WEEK = _PINGS.key_of("week")
_LEAST_TRIPS = _PINGS.key_of("least-trips")
_RADIUS = 0.5
_MOST_TRIPS = 1_000_000


@panel
def form(tab: Tab) -> list[Any]:
    """The pings, and any records to match to them."""
    pings = Fields(_PINGS, tab)
    match = Fields(_MATCH, tab)
    radius = pings.text("radius", str(_RADIUS), width=130)
    row = parts.controls(*pings.file(), *match.file(), radius, forms.button("Find trips", _ask))
    return [row, pings.reading(), match.reading()]


def _find(question: answers.Question) -> logbooks.Tracks:
    pings = question.file
    match = question.other_file(_MATCH)
    return logbooks.tracks(
        question.model(),
        pings.path,
        match.path if match else None,
        radius=question.number("radius", _RADIUS),
        records_spelling=match.spelling if match else None,
        progress=question.progress,
        **pings.spelling,
    )


@action(is_slow=True)
def _ask(tab: Tab) -> None:
    try:
        answers.ask(tab, _PINGS, "Tracks", _find)
    except twin.InputError as error:
        if fields.names_a_field(str(error)):
            answers.unfold(tab, _MATCH)
        raise


@panel
def answer(tab: Tab) -> list[Any]:
    """The trips, with the map of one week."""
    shown = answers.shown(tab, _PINGS)
    if shown is None:
        advice = "Upload GPS pings, each with a vehicle, a time, a latitude and a longitude."
        return answers.absent(tab, _PINGS, "how long the lanes really take", advice)
    found: logbooks.Tracks = shown.found
    times = found.transits.departed if len(found.transits) else found.pings.time
    weeks = forms.days(pd.date_range(times.min().normalize(), found.pings.time.max(), freq="7D"))
    week = tab.choice(_WEEK, weeks)
    start = max(pd.Timestamp(week), times.min())
    row = [forms.select(tab, _WEEK, "Map of the week from", weeks.items(), week, 190)]
    if len(found.transits):
        least = forms.number(tab, _LEAST_TRIPS, "Fewest trips", logbooks.LEAST_TRIPS)
        row = [least, forms.button("Fit the lanes to these trips", _propose), parts.gap(), *row]
    headline, request, *rest = shown.laid_out(tab, views.tracks(found, start))
    return [headline, request, parts.controls(*row), *rest]


@action
def _propose(tab: Tab) -> None:
    transits = answers.needed(tab, _PINGS).found.transits
    least = forms.read_number(tab, _LEAST_TRIPS, "a number of trips", 1, _MOST_TRIPS)

    def edit(draft: toolkit.Draft) -> toolkit.Draft:
        return logbooks.with_transits(draft, transits, least).draft

    timed = logbooks.with_transits(tab.draft, transits, least)
    label = f"Fit {words.count(len(timed.routes), 'lane')} to tracked trips"
    tab.propose(label, edit, [f"The trips become the history {timed.history}.", *timed.notes])
