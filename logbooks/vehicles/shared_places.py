"""Sites with the same coordinates, such as a plant and its warehouse, which pings can't part."""

import pandas as pd

import twin
from twin import toolkit

_PLACE = ["latitude", "longitude"]
_ENDS = ["origin", "destination"]


def one_for_each_place(sites: pd.DataFrame) -> pd.DataFrame:
    """Of the `sites` at one place, only the first."""
    return sites.drop_duplicates(_PLACE, ignore_index=True)


def on_lanes(trips: pd.DataFrame, sites: pd.DataFrame, model: twin.Model) -> pd.DataFrame:
    """Gives the `trips` between two places of `sites` to the `model`'s first lane between them."""
    if not sites.duplicated(_PLACE).any():
        return trips
    first_here = _first_at_each(sites)
    names = model.network.sites.site
    own = model.network.lanes
    lanes = pd.DataFrame({"origin": names[own.origin], "destination": names[own.destination]})
    lanes.index = pd.MultiIndex.from_arrays([lanes[end].map(first_here) for end in _ENDS])
    lanes = lanes[~lanes.index.duplicated()]
    taken = lanes.reindex(pd.MultiIndex.from_frame(trips[_ENDS])).set_axis(trips.index)
    return trips.assign(**{end: taken[end].fillna(trips[end]) for end in _ENDS})


def notes(sites: pd.DataFrame, visits: pd.DataFrame) -> list[str]:
    """On those of the `sites` that share a place which has `visits`."""
    first_here = _first_at_each(sites)
    hidden = first_here[(first_here.index != first_here) & first_here.isin(visits.site)]
    if hidden.empty:
        return []
    pairs = toolkit.listed([f"{other} at {first}" for other, first in hidden.items()])
    return [
        f"Some sites lie at another's coordinates: {pairs}. Stops there count for the latter, "
        "and trips for the first lane that joins their two places."
    ]


def _first_at_each(sites: pd.DataFrame) -> pd.Series:
    """By each site's name, that of the first site at its place."""
    return sites.groupby(_PLACE).site.transform("first").set_axis(pd.Index(sites.site))
