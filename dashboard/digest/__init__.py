"""Results boiled down to what pages draw, so that a page costs the same however many replications there were."""

from dashboard.digest.digest import Digest, daily_split
from dashboard.digest.spells import line_spells

__all__ = ["Digest", "daily_split", "line_spells"]
