"""Jobs come in multiples of their routing's `multiple`."""

import pytest
from support import PLANT, build, faults, orders

import optimizer
import twin


def batches(order=25, **changes):
    model = build(PLANT | {"orders": orders((1, "P", order))}, **changes)
    return twin.Simulation(model, trace=True).run().events.query("event == 'job_started'").quantity.tolist()


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ("10,,,", [30]),
        ("5,,,", [25]),
        ("10,,25,", [20, 10]),
        ("10,35,,", [40]),
        ("10,15,25,", [20, 20]),
        ("10,,,0.5", [50]),
        ("4,,,0.9", [28]),
    ],
)
def test_a_job_is_raised_to_a_multiple_within_the_batch_limits(cells, expected):
    assert batches(routings=f"line,product,multiple,min_batch,max_batch,yield; L,P,{cells}") == expected


def test_a_whole_product_takes_the_least_whole_multiple():
    routings = "line,product,multiple; L,P,2.5"
    assert batches(6, routings=routings) == [10]
    assert batches(6, routings=routings, products="product,whole; P,no") == [7.5]
    assert "multiples of 5" in str(build(PLANT, routings=routings, orders=orders((1, "P", 6))).warnings[0])


def test_a_planned_job_is_raised_and_takes_its_components():
    model = build(
        PLANT,
        products="product; P; M",
        inventory="site,product,policy,initial; F,P,plan,; F,M,none,100",
        bom="product,component,quantity; P,M,2",
        routings="line,product,multiple; L,P,8",
        plan="product,start,quantity,line; P,1,10,L",
    )
    simulation = twin.Simulation(model)
    assert simulation.run().kpis.produced_units == 16
    assert simulation.stock("F", "M").position == 100 - 32


@pytest.mark.parametrize(("ceiling", "expected"), [(30, [30]), (29, [20]), (9, [])])
def test_a_ceiling_cuts_a_job_to_the_multiples_that_fit(ceiling, expected):
    inventory = f"site,product,policy,order_up_to,max_stock,initial; F,P,base_stock,25,{ceiling},0"
    assert batches(0, routings="line,product,multiple; L,P,10", inventory=inventory) == expected


@pytest.mark.parametrize("replication", range(4))
@pytest.mark.parametrize("multiple", [8, 40])
def test_no_line_takes_the_position_above_the_ceiling_by_its_own_multiple(multiple, replication):
    model = build(
        PLANT,
        lines="line,site; L,F; K,F",
        routings=f"line,product,batch_time,multiple; L,P,1,; K,P,1,{multiple}",
        inventory="site,product,policy,order_up_to,max_stock,initial; F,P,base_stock,30,30,0",
        demand="customer,product,interval,quantity; C,P,0.7,11",
    )
    simulation = twin.Simulation(model, replication=replication)
    for day in range(1, 80):
        simulation.env.run(until=day / 4)
        assert simulation.stock("F", "P").position == 30


def test_limits_with_no_multiple_between_them_are_a_fault():
    (fault,) = faults(PLANT, routings="line,product,multiple,min_batch,max_batch; L,P,10,12,18")
    assert "row 2, column multiple" in fault


def test_a_scaled_multiple_of_a_whole_product_stays_whole():
    model = build(PLANT, routings="line,product,multiple; L,P,12", orders=orders((1, "P", 5)))
    assert model.edited({"table": "routings", "scale": {"multiple": 1.1}}).network.routings.multiple == [13]


def test_the_planner_says_that_it_leaves_multiples_out():
    model = build(PLANT, routings="line,product,multiple; L,P,12", demand="customer,product,quantity,price; C,P,5,9")
    assert any("multiples" in warning for warning in optimizer.plan(model, 5).warnings)
