"""Four public histories of demand, with their series' attributes."""

from pathlib import Path

import pandas as pd

import twin
from twin.forecasting import groupings_of

KEY = ["Store", "Product"]


def vn2(data):
    def table(pattern):
        return pd.read_csv(next((data / "vn2").glob(pattern))).set_index(KEY)

    sales = table("*Sales.csv")
    rows = pd.DataFrame(
        {"quantity": sales.stack(), "in_stock": table("*In Stock.csv")[sales.columns].stack()}
    )
    history = twin.read_demand(rows.rename_axis([*KEY, "date"]).reset_index())
    keys = pd.MultiIndex.from_frame(history.names[["customer", "product"]].astype(int), names=KEY)
    master = table("*Master.csv").loc[keys].reset_index()
    return history, [master[name] for name in (*KEY, "Format", "Department", "ProductGroup")]


def pharmacy(data):
    return twin.read_demand(data / "salesdaily.csv", day_first=False), []


def car_parts(data):
    return twin.read_demand(data / "carparts.csv"), []


def supply_graph(data):
    history = twin.read_demand(data / "supplygraph" / "Sales Order.csv")
    nodes = (
        pd.read_csv(next((data / "supplygraph").glob("Node Types*")))
        .drop_duplicates("Node")
        .set_index("Node")
    )
    nodes = nodes.reindex(history.names["product"].str.removesuffix(".1"))
    return history, [nodes[name] for name in nodes]


def histories(data):
    """Each history and its groupings, by name."""
    readers = {
        "VN2": vn2,
        "pharmacy": pharmacy,
        "car parts": car_parts,
        "SupplyGraph": supply_graph,
    }
    found = {}
    for name, read in readers.items():
        history, labels = read(Path(data))
        found[name] = (
            history,
            groupings_of(len(history.names), [each.to_numpy() for each in labels]),
        )
    return found
