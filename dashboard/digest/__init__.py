"""Results boiled down to what is drawn, so that a page costs the same for any replications."""

from dashboard.digest.digest import Digest, daily_split
from dashboard.digest.grouping import group_sites, has_coordinates
from dashboard.digest.spells import line_spells

__all__ = ["Digest", "daily_split", "group_sites", "has_coordinates", "line_spells"]
