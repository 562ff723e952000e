"""A planted constraint is named, and relaxing it is confirmed."""

import re

import pytest
from support import PLANT, SHOP, build

import scenarios
import twin

TERMS = {
    "settings": "setting,value; horizon,120",
    "demand": "customer,product,interval,patience; C,P,exponential(0.1),0",
}
STOCKED = SHOP | TERMS | {"inventory": "site,product,policy,order_up_to; DC,P,base_stock,60"}
MADE = PLANT | TERMS | {"inventory": "site,product,policy,order_up_to; F,P,base_stock,60"}
SLOW = {"supply": "supplier,product,lead_time; S,P,9"}
WEEKLY = {"calendars": "calendar,days; weekly,Mon", "inventory": "site,product,policy,order_up_to; DC,P,base_stock,30"}


@pytest.mark.parametrize(
    ("kind", "name", "tables"),
    [
        ("line", "L", MADE | {"routings": "line,product,unit_time; L,P,0.16"}),
        (
            "crew",
            "K",
            MADE
            | {
                "routings": "line,product,unit_time; L,P,0.16",
                "lines": "line,site,machines,crew; L,F,4,K",
                "crews": "crew,size; K,1",
            },
        ),
        ("supplier", "S", STOCKED | {"supply": "supplier,product,capacity; S,P,6"}),
        (
            "supplier",
            "S",
            STOCKED | WEEKLY | {"sites": "site,kind,calendar; S,supplier,weekly; DC,warehouse,; C,customer,"},
        ),
        (
            "fleet",
            "T",
            STOCKED
            | {
                "lanes": "origin,destination,transit_time,fleet; S,DC,1,T; DC,C,,",
                "fleets": "fleet,vehicles,capacity; T,1,12",
            },
        ),
        ("lane", "S>DC", STOCKED | WEEKLY | {"lanes": "origin,destination,calendar; S,kind=warehouse,weekly; DC,C,"}),
        ("throughput", "DC", STOCKED | {"sites": "site,kind,throughput; S,supplier,; DC,warehouse,7; C,customer,"}),
        ("stock", "DC", STOCKED | SLOW),
        (
            "stock",
            "DC",
            STOCKED
            | SLOW
            | {"inventory": "site,product,policy,reorder_point,order_quantity; *,*,reorder_quantity,40,20"},
        ),
        (
            "stock",
            "DC",
            STOCKED
            | SLOW
            | {"inventory": "site,product,policy,cover,first; DC,*,days_of_cover,7,; DC,P,days_of_cover,6,50"},
        ),
    ],
)
def test_a_planted_constraint(kind, name, tables):
    top = scenarios.bottlenecks(build(tables), 10).bottlenecks.iloc[0]
    assert (top.kind, top["name"], top.confirmed) == (kind, name, True)
    assert top.share > 0.8 and top.fill_rate_gain > 0.15


def test_of_two_fleets_between_two_sites_the_short_one_is_named():
    tables = {
        "products": "product; Dry; P",
        "supply": "supplier,product; S,*",
        "inventory": "site,product,policy,order_up_to; DC,*,base_stock,60",
        "lanes": "origin,destination,product,transit_time,fleet; S,DC,P,1,reefers; S,DC,Dry,1,vans; DC,C,*,,",
        "fleets": "fleet,vehicles,capacity; reefers,1,12; vans,50,100",
        "demand": "customer,product,quantity,patience; C,*,10,0",
    }
    assert scenarios.bottlenecks(build(STOCKED | tables), 2).bottlenecks["name"][0] == "reefers"
    weekly = {
        "lanes": "origin,destination,transit_time,fleet,calendar; S,DC,1,vans,weekly; DC,C,,,",
        "calendars": WEEKLY["calendars"],
    }
    top = scenarios.bottlenecks(build(STOCKED | tables | weekly), 2).bottlenecks.iloc[0]
    assert (top.kind, top.confirmed) == ("lane", True)


def test_a_faster_line_saves_nothing_on_the_work_it_did():
    tables = {"routings": "line,product,unit_time; L,P,0.16", "lines": "line,site,hourly_cost; L,F,10"}
    assert scenarios.bottlenecks(build(MADE | tables), 4).bottlenecks.profit_gain[0] < 0


def test_a_constraint_with_another_behind_it_gains_little():
    tables = {
        "supply": "supplier,product,capacity; S,P,6",
        "demand": "customer,product,quantity,patience; C,P,10,0",
        "lanes": "origin,destination,transit_time,fleet; S,DC,0.5,T; DC,C,,",
        "fleets": "fleet,vehicles,capacity; T,1,6.5",
    }
    found = scenarios.bottlenecks(build(STOCKED | tables), 2).bottlenecks
    assert found.fill_rate_gain.max() < 0.1 < found.units.sum() / 1200


def test_the_months_are_those_of_the_overload():
    tables = {
        "settings": "setting,value; horizon,365",
        "profiles": "profile,when,factor; peak,Mar,2; peak,Apr,2; peak,Oct,2",
        "demand": "customer,product,quantity,patience,profile; C,P,10,0,peak",
        "supply": "supplier,product,capacity; S,P,12",
    }
    results = scenarios.bottlenecks(build(STOCKED | tables), 1)
    assert results.bottlenecks.months[0] == "2027-03 to 2027-04, 2027-10"
    assert results.bottleneck_months.units.sum() == pytest.approx(results.bottlenecks.units.sum())


def test_a_chain_that_is_never_short_has_none():
    assert scenarios.bottlenecks(build(STOCKED), 2).bottlenecks.empty


def test_the_example_is_limited_by_its_overloaded_plant():
    top = scenarios.bottlenecks(twin.example(), 4, confirm=1).bottlenecks.iloc[0]
    assert (top.kind, top.site, top.confirmed) == ("line", "Plant-B", True)
    assert re.fullmatch("2027-0[78] to 2028-0[67]", top.months)


def pair_of_lines(unit_time_of_b, **tables):
    lines = {"lines": "line,site; A,F; B,F", "routings": f"line,product,unit_time; A,P,0.32; B,P,{unit_time_of_b}"}
    return build(MADE | lines | tables)


def test_like_lines_are_ranked_and_relaxed_together():
    """Together they make 6.25 of the 10 a day. One at twice the speed would still leave a shortage."""
    found = scenarios.bottlenecks(pair_of_lines(0.32), 10).bottlenecks
    top = found.iloc[0]
    assert (top.kind, top["name"], top.confirmed) == ("line", "A and B", True)
    assert top.share > 0.95
    assert top.fill_rate_gain == pytest.approx(found.units.sum() / 1200, abs=0.02)


@pytest.mark.parametrize(
    ("unit_time", "tables", "groups"),
    [
        (0.325, {}, ["A and B"]),
        (0.64, {}, ["A", "B"]),
        (0.32, {"lines": "line,site,time_between_failures,repair_time; A,F,120,2; B,F,10,2"}, ["A", "B"]),
        (0.32, {"lines": "line,site,calendar; A,F,; B,F,weekly", "calendars": WEEKLY["calendars"]}, ["A", "B"]),
        (
            0.32,
            {
                "products": "product; P; Q",
                "routings": "line,product; A,*; B,P",
                "inventory": PLANT["inventory"],
                "demand": "customer,product; C,*",
            },
            ["A", "B"],
        ),
        (
            0.32,
            {
                "lines": "line,site; " + "; ".join(f"{line},F" for line in "ABCDE"),
                "routings": "line,product; " + "; ".join(f"{line},P" for line in "ABCDE"),
            },
            ["A, B, C and 2 like them"],
        ),
    ],
)
def test_which_lines_are_alike(unit_time, tables, groups):
    assert sorted(scenarios.like_lines(pair_of_lines(unit_time, **tables))) == groups
