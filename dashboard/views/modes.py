"""What each mode of transport carried, cost and emitted."""

import pandas as pd

from dashboard import words
from dashboard.views.view import Listing, View

NO_MODE = "No mode"
_FIGURES = ["units", "shipments", "transport_cost", "emissions"]


def with_main_modes(flows: pd.DataFrame, lanes: pd.DataFrame, node_of: pd.Series) -> pd.DataFrame:
    """Gives each of the `flows` between nodes the `mode` that carries most of it."""
    ends = ["origin", "destination"]
    between_nodes = lanes.assign(**{end: lanes[end].map(node_of) for end in ends})
    carried = between_nodes.groupby([*ends, "mode"], as_index=False).units.sum()
    main = carried.sort_values("units", kind="stable").drop_duplicates(ends, keep="last")
    return flows.merge(main[[*ends, "mode"]], on=ends)


def by_mode(lanes: pd.DataFrame) -> list[View]:
    """A table of the modes of a digest's `lanes`, if any lane has one."""
    if (lanes["mode"] == "").all():
        return []
    modes = lanes.groupby(lanes["mode"].replace("", NO_MODE))[_FIGURES].sum().reset_index()
    modes = modes.sort_values("units", ascending=False)
    columns = {
        "Mode": lambda row: row.mode,
        "Units": lambda row: words.quantity(row.units),
        "Shipments": lambda row: words.quantity(row.shipments),
        "Transport cost": lambda row: words.money(row.transport_cost),
        "Emissions": lambda row: words.quantity(row.emissions),
    }
    listing = Listing.of(modes, columns)
    note = "Costs include handling and receiving, but not the fleets' daily costs."
    return [View("Modes", _finding(modes), listing=listing, data=modes, note=note, wide=True)]


def _finding(modes: pd.DataFrame) -> str:
    named = modes[(modes["mode"] != NO_MODE) & (modes.units > 0)]
    if named.empty:
        return "No mode carries anything."
    dearest = named.loc[named.transport_cost.idxmax()]
    shares = {
        figure: words.percent(dearest[figure] / named[figure].sum(), 0)
        for figure in _FIGURES
        if named[figure].sum() > 0
    }
    finding = f"On lanes with a mode, {dearest['mode']} carries {shares['units']} of the units"
    bought = {"transport_cost": "the transport cost", "emissions": "the emissions"}
    parts = [f"{shares[figure]} of {name}" for figure, name in bought.items() if figure in shares]
    return words.joined([finding, words.joined(parts, " and ")], ", for ") + "."
