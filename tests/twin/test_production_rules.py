"""The rules of production, on cases that can be counted by hand."""

import numpy as np
import pytest
from support import PLANT, assert_counts, build, kpis, orders, outcome

import twin

ASSEMBLY = PLANT | {
    "sites": "site,kind; S,supplier; F,factory; C,customer",
    "products": "product; P; Frame; Tube; Bolt",
    "supply": "supplier,product,lead_time,unit_cost; S,Tube,4,2; S,Bolt,1,0.5",
    "lanes": "origin,destination; S,F; F,C",
    "bom": "product,component,quantity; P,Frame,1; P,Bolt,6; Frame,Tube,2",
    "routings": "line,product,batch_time,yield,unit_cost; L,Frame,3,0.5,1; L,P,12 h,0.8,",
    "orders": "date,customer,product,quantity; 1,C,P,8",
}


def test_the_slower_branch_sets_the_date_and_yield_raises_every_quantity():
    assert_counts(kpis(ASSEMBLY), wait=4 + 3 + 0.5, purchase_cost=40 * 2 + 60 * 0.5, produced_units=10 + 8)


def test_work_in_progress_is_worth_its_components():
    found = kpis(ASSEMBLY, settings="setting,value; horizon,6")
    assert_counts(found, purchase_cost=110, production_cost=20, stock_change_cost=-110)


def test_output_is_worth_its_rolled_up_cost():
    found = kpis(
        ASSEMBLY, orders="", inventory="site,product,policy,order_up_to,initial; F,*,on_demand,,; F,P,base_stock,8,0"
    )
    assert_counts(found, stock_change_cost=-130, total_cost=0)


def test_an_order_becomes_full_batches_and_a_raised_remainder():
    routings = "line,product,batch_time,min_batch,max_batch; L,P,1,4,10"
    found = outcome(PLANT, routings=routings, orders=orders((0, "P", 21), (10, "P", 3)))
    assert_counts(found.kpis, produced_units=24, wait=(3 + 0) / 2, utilization=3 / 20)
    assert found.lines.jobs[0] == 3


def test_a_machine_sets_up_only_when_its_product_changes():
    found = kpis(
        PLANT,
        products="product; A; B",
        lines="line,site,hourly_cost; L,F,1",
        routings="line,product,unit_time,setup_time,setup_cost; L,*,1 h,3 h,1000",
        orders=orders((0, "B", 1), (0.01, "B", 1), (0.02, "A", 1), (5, "A", 1)),
    )
    assert_counts(found, production_cost=2000 + 10, wait=((4 + 5 + 9 + 1) / 24 - 0.03) / 4)


def test_each_of_two_machines_keeps_its_product():
    found = kpis(
        PLANT,
        products="product; A; B",
        lines="line,site,machines; L,F,2",
        routings="line,product,unit_time,setup_cost; L,*,1 h,1",
        orders=orders(*[(day, "AB"[day % 2], 1) for day in range(10)]),
    )
    assert found.production_cost == 2


def test_a_job_without_components_holds_up_no_other_product():
    found = kpis(
        ASSEMBLY,
        products="product; P; Q; Tube; Bolt",
        bom="product,component,quantity; P,Tube,1; P,Bolt,1; Q,Bolt,1",
        routings="line,product,batch_time; L,*,1",
        orders=orders((0, "P", 5), (0.5, "Q", 5)),
    )
    # Q takes the bolts that arrive for P on day 1.
    assert_counts(found, wait=(5 + 1.5) / 2)


def test_each_line_sizes_the_job_it_takes():
    found = outcome(
        PLANT,
        lines="line,site; Big,F; Small,F",
        routings="line,product,batch_time,max_batch,yield; Big,P,1,100,1; Small,P,1,20,0.5",
        orders=orders((0, "P", 220)),
    )
    assert found.lines.produced_units.tolist() == [200, 20]
    assert_counts(found.kpis, wait=2, on_hand=0)


def test_unlimited_machines_never_queue_and_have_no_utilization():
    found = kpis(PLANT, lines="line,site,machines; L,F,unlimited", demand="customer,product,quantity; C,P,5")
    assert found.wait == 5
    assert found.isna().utilization


def test_many_batches_at_one_moment():
    routings = "line,product,batch_time,max_batch; L,P,1,0.1"
    tables = {"products": "product,whole; P,no", "lines": "line,site,machines; L,F,unlimited"}
    found = outcome(PLANT | tables, routings=routings, orders=orders((0, "P", 5000)))
    assert found.lines.jobs[0] == 50_000
    assert_counts(found.kpis, wait=1, shipped_units=5000)


@pytest.mark.parametrize("seed", range(5))
def test_a_scarce_component_goes_to_the_earliest_job_that_it_covers(seed):
    sizes = np.random.default_rng(seed).integers(1, 30, 70).tolist()
    model = build(
        PLANT,
        settings="setting,value; horizon,200",
        products="product; Part; " + "; ".join(f"P{number}" for number in range(70)),
        inventory="site,product,policy; F,*,on_demand; F,Part,none",
        bom="product,component,quantity; " + "; ".join(f"P{number},Part,1" for number in range(70)),
        routings="line,product; " + "; ".join(f"L,P{number}" for number in range(70)),
        orders=orders(*((number / 100, f"P{number}", size) for number, size in enumerate(sizes))),
        pipeline="destination,product,quantity,arrives; " + "; ".join(f"F,Part,17,{day}" for day in range(1, 200)),
    )
    waiting, on_hand, expected = dict(enumerate(sizes)), 0, []
    for day in range(1, 200):
        on_hand += 17
        for number, size in list(waiting.items()):
            if size <= on_hand:
                on_hand -= waiting.pop(number)
                expected.append([day, f"P{number}"])
    started = twin.Simulation(model, trace=True).run().events.query("event == 'job_started'")
    assert started[["time", "product"]].to_numpy().tolist() == expected
