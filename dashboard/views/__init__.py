"""What there is to say about results. Pages and the report only arrange these."""

from dashboard.views.view import Card, Listing, View

__all__ = ["Card", "Listing", "View"]
