"""From raw records to a model's inputs: GPS pings to transit times, and incident notes to disruptions."""

from logbooks.notes.incidents import Incidents, incidents
from logbooks.notes.synthetic import synthetic_notes
from logbooks.vehicles.synthetic import synthetic_pings
from logbooks.vehicles.tracks import Tracks, tracks

__all__ = ["Incidents", "Tracks", "incidents", "synthetic_notes", "synthetic_pings", "tracks"]
