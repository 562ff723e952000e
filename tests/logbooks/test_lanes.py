"""Tracked trips set the times of their own lanes, and of no other."""

import pandas as pd
import pytest
from support import write

import twin
from logbooks import with_transits
from twin import toolkit

MODEL = {
    "sites": "site,kind; S,supplier; DC,warehouse; A,customer; B,customer",
    "products": "product; P; Q",
    "supply": "supplier,product; S,*",
    "inventory": "site,product,policy; DC,*,on_demand",
    "demand": "customer,product,quantity; *,*,1",
}
HEADER = "origin,destination,product,mode,transit_time,unit_cost"


def draft(folder, lanes):
    return toolkit.Draft.open(write(folder, MODEL, lanes=f"{HEADER}; {lanes}"))


def trips(origin, destination, days, count=5):
    row = {"origin": origin, "destination": destination, "vehicle": "V", "departed": pd.Timestamp("2027-01-01")}
    return pd.DataFrame([row | {"days": days}] * count)


def lanes_of(timed):
    network = timed.model.network
    lanes = network.routes
    keys = zip(network.sites.site[lanes.destination], network.products.product[lanes.product], strict=True)
    return dict(zip(map("".join, keys), zip(twin.means(lanes.transit_time), lanes.unit_cost, strict=True), strict=True))


@pytest.mark.parametrize(
    ("lanes", "cost_of_q", "rows"),
    [
        ("DC,A,,,9,1; DC,B,,,9,1", 1, 3),
        ("DC,kind=customer,,,9,1", 1, 3),
        ("DC,*,,,9,1; DC,*,Q,,9,7", 7, 5),
    ],
)
def test_only_the_tracked_route_changes_and_keeps_its_terms(tmp_path, lanes, cost_of_q, rows):
    timed = with_transits(draft(tmp_path, f"S,DC,,,4,0; {lanes}"), trips("DC", "A", 1.125))
    assert lanes_of(timed.draft) == {
        "DCP": (4, 0),
        "DCQ": (4, 0),
        "AP": (1.125, 1),
        "AQ": (1.125, cost_of_q),
        "BP": (9, 1),
        "BQ": (9, cost_of_q),
    }
    assert len(timed.draft.table("lanes")) == rows
    assert not timed.draft.warnings


def test_routes_that_are_left_are_named_and_earlier_trips_stay(tmp_path):
    before = draft(tmp_path, "S,DC,,air,4,0; S,DC,,sea,4,0; DC,*,,,9,1")
    left = [trips("S", "DC", 2), trips("DC", "B", 2, count=4), trips("A", "DC", 2)]
    with pytest.raises(twin.InputError, match=r"no such lane: A to DC.*modes.*S to DC.*fewer than 5 trips: DC to B"):
        with_transits(before, pd.concat(left))
    first = with_transits(before, pd.concat([*left, trips("DC", "A", 3)])).draft
    assert not with_transits(first, trips("DC", "A", 3)).draft.differences(first)
    second = with_transits(first, trips("DC", "B", 2))
    assert second.history == "transits_2"
    assert [lanes_of(second.draft)[key][0] for key in ("AP", "BP", "DCP")] == [3, 2, 4]
