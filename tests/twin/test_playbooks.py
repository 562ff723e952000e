"""Playbooks, on cases that can be counted by hand."""

import pytest
from support import PLANT, SHOP, frames

import twin

DUAL = SHOP | {
    "settings": "setting,value; horizon,30",
    "sites": "site,kind; S,supplier; B,supplier; DC,warehouse; C,customer",
    "supply": "supplier,product; *,P",
    "lanes": "origin,destination,priority,switch_after; S,DC,1,never; B,DC,2,; DC,C,,",
    "inventory": "site,product,policy,order_up_to; DC,P,base_stock,50",
    "demand": "customer,product,quantity,patience; C,P,10,0",
    "disruptions": "disruption,target,start,duration; flood,S,4.5,15",
}


def playing(rule, tables=DUAL):
    return twin.load(frames(tables), {"scenarios": {"answer": {"playbooks": {"rule": rule}}}}).scenario("answer")


@pytest.mark.parametrize(
    ("rule", "orders"),
    [
        ({"when": {"shuts": "S"}, "after": 2, "do": {"order": 30, "site": "DC", "source": "B"}}, [(6.5, 30)]),
        (
            {"when": {"shuts": "S"}, "every": "1 w", "do": {"order": "7 d", "site": "DC", "source": "B"}},
            [(4.5, 70), (11.5, 70), (18.5, 70)],
        ),
        ({"when": {"reopens": "S"}, "do": {"order": 5, "site": "DC", "source": "B"}}, [(19.5, 5)]),
        (
            {"when": {"site": "DC", "falls_below": 25}, "after": 0.5, "do": {"order": 60, "source": "B"}},
            [(7.5, 60), (13.5, 60), (19.5, 60)],
        ),
        (
            {"when": {"falls_below": "2.5 d"}, "every": 5.2, "do": {"order": 1, "source": "B"}},
            [(7, 1), (12.2, 1), (17.4, 1)],
        ),
    ],
)
def test_a_rule_orders_when_it_should(rule, orders):
    bought = twin.Simulation(playing(rule), trace=True).run().events.query("event == 'purchased' and site == 'B'")
    assert list(zip(bought.time.round(6), bought.quantity, strict=True)) == orders


def test_a_boost_speeds_a_line_for_its_duration():
    tables = PLANT | {
        "inventory": "site,product,policy,order_up_to,initial; F,P,base_stock,1000,0",
        "routings": "line,product,unit_time,max_batch; L,P,0.1,1",
    }
    rule = {"when": {"falls_below": 1}, "after": 5, "do": {"boost": "L", "factor": 2, "duration": 4}}
    assert twin.Simulation(playing(rule, tables)).run().kpis.produced_units == 239


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ({"when": {"shuts": "S"}}, "one trigger and an action"),
        ({"when": {"shuts": "Z"}, "do": {"order": 1, "site": "DC"}}, "'Z' is not in sites"),
        ({"when": {"shuts": "S"}, "do": {"order": 1}}, "names no stock"),
        ({"when": {"falls_below": "lots"}, "do": {"order": 1}}, "not a length of time"),
        ({"when": {"falls_below": 5}, "do": {"order": 1, "source": "C"}}, "can't be ordered from C"),
        ({"when": {"falls_below": 5}, "do": {"boost": "S", "factor": 2, "duration": 1}}, "finite capacity"),
    ],
)
def test_a_faulty_rule_is_refused_before_the_run(rule, message):
    with pytest.raises(twin.ModelError, match=message):
        playing(rule)


def test_a_boost_that_fires_again_is_prolonged_and_not_multiplied():
    tables = PLANT | {
        "routings": "line,product,unit_time,max_batch; L,P,0.1,1",
        "demand": "customer,product,quantity,first; C,P,100,0",
    }
    rule = {"when": {"site": "F", "falls_below": 50}, "every": 1, "do": {"boost": "L", "factor": 1.25, "duration": 3}}
    assert twin.Simulation(playing(rule, tables)).run().kpis.produced_units == pytest.approx(20 * 12.5, abs=1)
