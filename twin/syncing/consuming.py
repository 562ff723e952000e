"""A snapshot's booked orders are a part of the demand that the model expects, not an addition."""

from dataclasses import replace

from twin.tables import Sheet


def as_consumed(demand: Sheet | None) -> Sheet | None:
    """The table of `demand`, in plain cells, with yes for each blank `consumed`."""
    if demand is None:
        return None
    cells = demand.cells
    consumed = cells["consumed"].replace("", "yes") if "consumed" in cells else "yes"
    return replace(demand, cells=cells.assign(consumed=consumed).astype(object))
