"""A model's inputs from raw records: transit times from GPS pings, disruptions from notes."""

from logbooks.notes.incidents import Incidents, incidents
from logbooks.notes.reading import TITLES as NOTE_TITLES
from logbooks.notes.synthetic import synthetic_notes
from logbooks.vehicles.lanes import LEAST_TRIPS, TimedLanes, with_transits
from logbooks.vehicles.matching import TITLES as RECORD_TITLES
from logbooks.vehicles.pings import TITLES as PING_TITLES
from logbooks.vehicles.synthetic import synthetic_pings
from logbooks.vehicles.tracks import Tracks, tracks

__all__ = [
    "LEAST_TRIPS",
    "NOTE_TITLES",
    "PING_TITLES",
    "RECORD_TITLES",
    "Incidents",
    "TimedLanes",
    "Tracks",
    "incidents",
    "synthetic_notes",
    "synthetic_pings",
    "tracks",
    "with_transits",
]
