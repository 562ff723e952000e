"""A model's inputs from raw records: transit times from GPS pings, disruptions from notes."""

from logbooks.notes.incidents import Incidents, incidents
from logbooks.notes.synthetic import synthetic_notes
from logbooks.vehicles.lanes import TimedLanes, with_transits
from logbooks.vehicles.synthetic import synthetic_pings
from logbooks.vehicles.tracks import Tracks, tracks

__all__ = [
    "Incidents",
    "TimedLanes",
    "Tracks",
    "incidents",
    "synthetic_notes",
    "synthetic_pings",
    "tracks",
    "with_transits",
]
