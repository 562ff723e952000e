"""What was found in pings and notes."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import pandas as pd

import logbooks
from dashboard import words
from dashboard.views import Findings, Listing, View, figures

MOST_ROWS = 15
SAMPLE_ROWS = 10
LONGEST_CELL = 120


@dataclass(frozen=True)
class _Table:
    """How one table is shown: the `headings` by column, of which the first `left` hold names."""

    title: str
    left: int
    headings: Mapping[str, str]
    wide: bool = False

    def views(
        self, table: pd.DataFrame, finding: str, note: str = "", most: int = MOST_ROWS
    ) -> list[View]:
        """Its view, which lists the `most` rows; or none if it is empty."""
        if table.empty:
            return []
        shown = table[list(self.headings)]
        # By place, since a record's own titles needn't be names that Python allows.
        columns = {each: _speller(place) for place, each in enumerate(self.headings.values(), 1)}
        listing = Listing.of(shown, columns, self.left, most)
        return [View(self.title, finding, listing=listing, data=shown, note=note, wide=self.wide)]

    def sample(self, table: pd.DataFrame, finding: str) -> list[View]:
        """Its first rows, for a table that is meant for saving."""
        return self.views(table, finding, most=SAMPLE_ROWS)


def _speller(place: int) -> Callable[[Sequence[object]], str]:
    return lambda row: _spell(row[place])


def _spell(cell: object) -> str:
    if isinstance(cell, float):
        return words.number(cell)
    if cell is pd.NA:
        return words.BLANK
    return str(cell).removesuffix(" 00:00:00")[:LONGEST_CELL]


def _labelled(*columns: str, **headings: str) -> dict[str, str]:
    return {name: words.label(name) for name in columns} | headings


_ROUTES = _Table(
    "Routes",
    left=2,
    headings=_labelled(
        "origin", "destination", "trips", "km", "days", "sd", model_days="The model's days"
    ),
)
_FLAGS = _Table("Unusual", 4, _labelled("kind", "vehicle", "start", "detail"))
_TRANSITS = _Table("Transits", 4, _labelled("origin", "destination", "vehicle", "departed", "days"))
_DWELLS = _Table("Dwells", 3, _labelled("site", "vehicle", "arrived", "days"))
_HOT_SPOTS = _Table(
    "Hot spots",
    left=1,
    headings={"nearest": "Near", "nearest_km": "Km away"} | _labelled("stops", "vehicles", "hours"),
)
_MEETINGS = _Table("Meetings", 3, _labelled("vehicle", "other", "start", "days"))
_STOPS = _Table("Stops", 3, _labelled("vehicle", "site", "start", "days", "latitude", "longitude"))
_MATCH = _labelled("matched", "agrees", "score", "rivals")
_SIMILAR = _Table("Similar incidents", 3, _labelled("date", "site", "text", "likeness"), wide=True)
_CATEGORIES = _Table("Categories", 1, _labelled("category", "incidents"))
_INCIDENTS = _Table(
    "Incidents", 5, _labelled("date", "site", "category", "risk", "text", "notes"), wide=True
)
_PROPOSALS = _Table(
    "Proposed disruptions",
    left=2,
    headings={
        "disruption": "Proposal",
        "duration": "Days",
        "incidents": "Seen",
        "per_year": "A year",
        "per_year_low": "95%: from",
        "per_year_high": "To",
    },
    wide=True,
)
_ACCURACY = _Table(
    "Learnt labels",
    left=1,
    headings={
        "label": "Learnt",
        "labelled": "From notes",
        "accuracy": "Right on others",
        "baseline": "TF-IDF alone",
    },
)


def tracks(found: logbooks.Tracks, start: pd.Timestamp | None = None) -> Findings:
    """The routes, and what is unusual. The map shows the week from `start`, or the first trip."""
    first = _first_moment(found, start)
    track_map = View(
        "Tracks",
        "",
        draw=lambda: figures.track_map(
            found.pings, found.sites, found.hot_spots, found.flags, first
        ),
        data=_pings_of_week(found, first),
        wide=True,
        caption="A week of pings. It plays the first two days.",
    )
    trips = words.count(len(found.transits), "trip")
    visits = words.count(len(found.dwells), "visit")
    met = f"Vehicles met {words.count(len(found.meetings), 'time')} away from the sites."
    meetings = _MEETINGS.sample(found.meetings, met) or [View(_MEETINGS.title, met)]
    views = [
        track_map,
        *_ROUTES.views(found.lanes, "The days on the way, beside the model's."),
        *_FLAGS.views(found.flags, "Unlike the fleet's own habits."),
        *_TRANSITS.sample(found.transits, f"As a history, the {trips} give fit(transits.days)."),
        *_DWELLS.sample(found.dwells, f"The days at a site, in {visits}."),
        *_STOPS.sample(found.stops, f"All {len(found.stops):,}, at a site or not."),
        *_HOT_SPOTS.views(found.hot_spots, "Many stop here, and it is no site."),
        *meetings,
    ]
    if len(found.matches):
        views += _records(found.matches).views(found.matches, _matched(found.matches))
    return Findings("Tracks", found.headline, views, found.notes)


def _first_moment(found: logbooks.Tracks, start: pd.Timestamp | None) -> pd.Timestamp:
    times = found.pings.time
    later = times[times >= (start or found.transits.departed.min())]
    first: pd.Timestamp = later.min() if len(later) else times.min()
    return first.floor("30min")


def _pings_of_week(found: logbooks.Tracks, first: pd.Timestamp) -> pd.DataFrame:
    is_drawn = found.pings.time.between(first, first + pd.Timedelta(weeks=1))
    return found.pings.loc[is_drawn, ["vehicle", "time", "latitude", "longitude"]]


def _records(matches: pd.DataFrame) -> _Table:
    """Each with its own columns, without which a match couldn't be looked up."""
    own = [title for title in matches if title not in _MATCH]
    headings = {title: f"{title} (given)" if title in _MATCH.values() else title for title in own}
    return _Table("Records", len(own) + 2, headings | _MATCH, wide=True)


def _matched(matches: pd.DataFrame) -> str:
    said = f"Of {len(matches):,} records, {(matches.matched != '').sum():,} match a vehicle"
    if matches.agrees.count():
        said += f", and {(~matches.agrees).sum():,} name a vehicle that wasn't there"
    return f"{said}."


def incidents(found: logbooks.Incidents, like: str | None = None) -> Findings:
    """The risk and the proposals; first, the incidents that are `like` a text, if one is given."""
    titles = [f"{title} as the {role}" for role, title in found.titles.items()]
    categories = found.incidents.category.value_counts().reset_index(name="incidents")
    views = _similar(found, like) if like else []
    risk = found.risk
    if len(risk):
        views.append(_risk(risk))
    views += _PROPOSALS.views(
        found.proposals, "With 95% intervals for their rates.", note=found.CAUTION
    )
    views += _INCIDENTS.sample(
        found.incidents, f"Each of the {len(found.incidents):,} is one note or several."
    )
    views += _CATEGORIES.views(categories, "The commonest first.", f"Read {', '.join(titles)}.")
    views += _ACCURACY.views(found.accuracy, "Cross-validated, beside TF-IDF alone.")
    return Findings("Incidents", found.headline, views, found.notes)


def _similar(found: logbooks.Incidents, like: str) -> list[View]:
    terms = ", ".join(found.corpus.similar_words(like).index) or "none"
    finding = f"Similar terms: {terms}."
    none = View(_SIMILAR.title, f"No note has those words. {finding}", wide=True)
    return _SIMILAR.views(found.similar(like), finding) or [none]


def _risk(risk: pd.DataFrame) -> View:
    worst_site = risk.groupby("site").score.sum().idxmax()
    return View(
        "Risk by site",
        f"{worst_site} has had the most.",
        draw=lambda: figures.risk_by_site(risk),
        data=risk,
        note="An incident counts 1; of medium risk 3, and of high risk 9.",
        wide=True,
    )
