"""Routings in several steps, against hand counts and queueing theory."""

from support import PLANT, assert_counts, assert_theory, build, orders, outcome

import twin

SERIES = PLANT | {
    "lines": "line,site; Grind,F; Paint,F; Dry,F",
    "routings": "line,product,step,unit_time; Grind,P,10,0.1; Paint,P,20,0.2; Dry,P,30,0.3",
    "orders": orders((1, "P", 10)),
}
WITH_PARTS = SERIES | {
    "sites": "site,kind; S,supplier; F,factory; C,customer",
    "products": "product; P; Steel; Lacquer",
    "supply": "supplier,product,lead_time,unit_cost; S,Steel,0,4; S,Lacquer,0,1",
    "lanes": "origin,destination; S,F; F,C",
    "bom": "product,component,quantity,step; P,Steel,1,; P,Lacquer,2,20",
}


def trace(base, **changes):
    return twin.Simulation(build(base, **changes), trace=True).run().events


def jobs(base, **changes):
    """The line, day and units of each start."""
    started = trace(base, **changes).query("event == 'job_started'")
    return list(zip(started.line, started.time.round(6), started.quantity.round(6), strict=True))


def test_three_steps_in_series_are_a_jackson_network():
    model = build(
        SERIES,
        settings="setting,value; horizon,1100; warmup,100",
        routings="""line,product,step,unit_time,unit_cost; Grind,P,1,exponential(0.3),5; Paint,P,2,exponential(0.2),5;
            Dry,P,3,exponential(0.25),5""",
        demand="customer,product,interval; C,P,exponential(0.5)",
        orders="",
    )
    wait = sum(1 / (1 / mean - 2) for mean in (0.3, 0.2, 0.25))
    assert_theory(model, wait=wait, utilization=0.5, production_cost=30_000, produced_units=2000)


def test_steps_run_in_order_and_only_the_last_produces():
    assert jobs(SERIES) == [("Grind", 1, 10), ("Paint", 2, 10), ("Dry", 4, 10)]
    found = outcome(SERIES)
    assert_counts(found.kpis, wait=6, produced_units=10, on_hand=0)
    assert found.days.produced_units.sum() == 10
    lines = found.lines.set_index("line")
    assert lines.produced_units.to_dict() == {"Dry": 10, "Grind": 0, "Paint": 0}
    assert (lines.processed_units == 10).all()


def test_a_component_is_taken_by_its_step():
    consumed = trace(WITH_PARTS).query("event == 'consumed'")
    assert consumed[["product", "time", "quantity"]].to_numpy().tolist() == [["Steel", 1, 10], ["Lacquer", 2, 20]]
    # The lacquer comes on day 4, and grinding doesn't wait for it.
    late = "supplier,product,lead_time; S,Steel,0; S,Lacquer,3"
    assert jobs(WITH_PARTS, supply=late) == [("Grind", 1, 10), ("Paint", 4, 10), ("Dry", 6, 10)]
