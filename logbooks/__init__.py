"""A model's inputs from raw records: transit times from GPS pings, disruptions from notes."""

from logbooks.notes.incidents import Incidents, incidents
from logbooks.notes.synthetic import synthetic_notes
from logbooks.vehicles.synthetic import synthetic_pings
from logbooks.vehicles.tracks import Tracks, tracks

__all__ = ["Incidents", "Tracks", "incidents", "synthetic_notes", "synthetic_pings", "tracks"]
