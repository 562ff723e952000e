"""No name decides anything in production: each of two like rivals wins half the time."""

from collections import Counter

import pytest
from support import PLANT, build, orders

import twin

RUNS = 200
TWO_PRODUCTS = PLANT | {"products": "product; P; Q", "orders": orders((1, "P", 1), (1, "Q", 1))}
TWO_LINES = {"lines": "line,site; A,F; B,F", "routings": "line,product,unit_time; A,*,1; B,*,1"}
OWN_LINES = TWO_LINES | {"routings": "line,product,unit_time; A,P,1; B,Q,1"}
ONE_PERSON = {"lines": "line,site,crew; A,F,K; B,F,K", "crews": "crew,size; K,1"}
LATE_COMPONENT = {
    "products": "product; M; P; Q",
    "bom": "product,component,quantity; P,M,1; Q,M,1",
    "inventory": "site,product,policy; F,*,on_demand; F,M,none",
    "pipeline": "destination,product,quantity,arrives; F,M,1,3",
}


def traces(tables, runs=RUNS):
    model = build(tables)
    for replication in range(runs):
        yield twin.Simulation(model, replication=replication, trace=True).run().events


def assert_even(tables, pick):
    counts = Counter(pick(events) for events in traces(tables))
    assert len(counts) == 2, counts
    assert min(counts.values()) > 0.38 * RUNS, counts


def first(event, column):
    return lambda events: events[column][events.event == event].iloc[0]


@pytest.mark.parametrize("crew", [{}, ONE_PERSON])
def test_which_free_line_takes_a_job(crew):
    assert_even(PLANT | TWO_LINES | crew | {"orders": orders((1, "P", 1))}, first("job_started", "line"))


@pytest.mark.parametrize("sequencing", ["first_come", "due_date", "least_changeover"])
def test_which_job_of_one_moment_goes_first(sequencing):
    lines = {"lines": f"line,site,sequencing; L,F,{sequencing}"}
    assert_even(TWO_PRODUCTS | lines, first("job_started", "product"))


@pytest.mark.parametrize("rivals", [LATE_COMPONENT, OWN_LINES | LATE_COMPONENT, OWN_LINES | ONE_PERSON])
def test_which_job_gets_a_scarce_component_or_crew(rivals):
    assert_even(TWO_PRODUCTS | rivals, first("job_started", "product"))


def test_which_job_goes_on_when_a_crew_is_halved():
    halved = {"crews": "crew,size; K,2", "disruptions": "disruption,target,start,duration,factor; flu,K,1.5,9,0.5"}
    assert_even(TWO_PRODUCTS | OWN_LINES | ONE_PERSON | halved, first("job_finished", "product"))


def test_which_routing_plans_a_job():
    routings = {"routings": "line,product,unit_time,yield; A,P,1,1; B,P,1,0.5", "orders": orders((1, "P", 1))}
    assert_even(PLANT | TWO_LINES | routings, first("production_order", "quantity"))


def test_which_of_two_machines_that_came_free_together_is_set_up_anew():
    tables = {
        "products": "product; P; Q; R",
        "lines": "line,site,machines; L,F,2",
        "routings": "line,product,unit_time,setup_time; L,*,1,1",
        "orders": orders((1, "P", 1), (1, "Q", 1), (5, "R", 1), (10, "P", 1)),
    }
    assert_even(PLANT | tables, lambda events: (events.event == "setting_up").sum())


def test_a_job_keeps_its_draw_for_all_its_batches():
    tables = {
        "routings": "line,product,unit_time,max_batch; L,*,1,1",
        "orders": orders((1, "P", 3), (1, "Q", 3), (1.5, "P", 1)),
    }
    started = {
        "".join(events["product"][events.event == "job_started"]) for events in traces(TWO_PRODUCTS | tables, 20)
    }
    assert started == {"PPPQQQP", "QQQPPPP"}


def test_the_plans_jobs_keep_its_order():
    tables = {
        "products": "product; P; Q; R",
        "inventory": "site,product,policy; F,*,plan",
        "plan": "line,product,start,quantity; L,Q,1,1; L,R,1,1; L,P,1,1; L,Q,1,1",
        "orders": orders((9, "P", 1), (9, "Q", 1), (9, "R", 1)),
    }
    started = {"".join(events["product"][events.event == "job_started"]) for events in traces(PLANT | tables, 10)}
    assert started == {"QRPQ"}
