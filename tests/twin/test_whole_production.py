"""A whole product is made, and used up, in whole units."""

import pytest
from support import PLANT, build, orders

import twin

DAILY = PLANT | {
    "settings": "setting,value; horizon,1000",
    "demand": "customer,product,quantity; C,P,1",
    "routings": "line,product,unit_time; L,P,0.01",
}
BOUGHT_COMPONENT = {
    "sites": "site,kind; S,supplier; F,factory; C,customer",
    "products": "product,whole; P,yes; M,yes",
    "supply": "supplier,product,lead_time; S,M,0.1",
    "lanes": "origin,destination; S,F; F,C",
}


def whole_trace(model, replication=0):
    events = twin.Simulation(model, replication=replication, trace=True).run().events
    assert (events.quantity.dropna() % 1 == 0).all()
    return events


def quantities(events, event):
    return events.quantity[events.event == event]


@pytest.mark.parametrize(
    ("wanted", "good_share", "batches"),
    [(10, 0.9, [5, 5, 2]), (9, 0.9, [5, 5]), (7, 0.7, [5, 5]), (1, 0.3, [4]), (21, 0.7, [5] * 6)],
)
def test_a_job_rounds_up_once_and_leaves_no_sliver(wanted, good_share, batches):
    routings = f"line,product,unit_time,yield,max_batch; L,P,0.1,{good_share},5"
    events = whole_trace(build(PLANT, routings=routings, orders=orders((1, "P", wanted))))
    assert quantities(events, "job_started").tolist() == batches
    assert quantities(events, "shipped").sum() == wanted


@pytest.mark.parametrize(("good_share", "mean"), [(0.3, 0.3), (0.99, 0.99), ('"uniform(0.5, 0.9)"', 0.7)])
def test_small_jobs_have_the_mean_yield_and_make_only_what_is_sold(good_share, mean):
    events = whole_trace(build(DAILY, routings=f"line,product,unit_time,yield; L,P,0.01,{good_share}"))
    made = quantities(events, "job_finished").sum()
    assert made / quantities(events, "job_started").sum() == pytest.approx(mean, abs=0.015)
    assert made == pytest.approx(1000, abs=3)


def test_the_yield_of_a_single_job_is_right_on_average():
    tables = {
        "inventory": "site,product,policy; F,P,plan",
        "routings": "line,product,yield; L,P,0.3",
        "plan": "line,product,start,quantity; L,P,0,1",
        "orders": orders((9, "P", 1)),
    }
    model = build(PLANT | tables)
    made = [quantities(whole_trace(model, replication), "job_finished").sum() for replication in range(200)]
    assert sum(made) / 200 == pytest.approx(0.3, abs=0.1)


@pytest.mark.parametrize("quantity", [0.1, 1 / 3, 2.5])
@pytest.mark.parametrize("batches", ["1,", ",", "3,3"])
def test_the_rest_of_an_opened_unit_goes_to_the_next_job(quantity, batches):
    """300 are made, and nothing is bought beyond what they take."""
    model = build(
        DAILY | BOUGHT_COMPONENT,
        settings="setting,value; horizon,150.5",
        demand="customer,product,quantity; C,P,2",
        routings=f"line,product,unit_time,max_batch,min_batch; L,P,0.01,{batches}",
        bom=f"product,component,quantity; P,M,{quantity}",
    )
    events = whole_trace(model)
    assert quantities(events, "job_finished").sum() == 300
    assert quantities(events, "consumed").sum() == quantities(events, "purchased").sum() == round(300 * quantity)


def test_a_planned_job_owes_its_components_in_whole_units():
    model = build(
        PLANT | BOUGHT_COMPONENT,
        inventory="site,product,policy,order_up_to; F,P,plan,; F,M,base_stock,5",
        bom="product,component,quantity; P,M,0.3",
        plan="line,product,start,quantity; L,P,1,2; L,P,5,3",
        orders=orders((15, "P", 5)),
    )
    sim = twin.Simulation(model, trace=True)
    sim.env.run(until=19)
    component = sim.stock("F", "M")
    assert (component.on_hand, component.position) == (5, 5)
    assert quantities(sim.run().events, "consumed").tolist() == [1, 1]
