"""In a chain with one planted constraint, that constraint gets the blame."""

import pytest
from support import build

import scenarios

# Random throughout, with queues, setups and failures everywhere, but with enough of everything.
SOUND = {
    "settings": "setting,value; horizon,500; warmup,30",
    "sites": "site,kind; S,supplier; F,factory; DC,warehouse; C,customer",
    "products": "product; A; B; M",
    "supply": 'supplier,product,lead_time,capacity; S,M,"gamma(3, 1)",100',
    "bom": "product,component,quantity; A,M,1; B,M,1",
    "lines": "line,site,time_between_failures,repair_time,crew; L,F,exponential(20),exponential(0.1),hands",
    "crews": "crew,size; hands,1",
    "routings": 'line,product,unit_time,setup_time; L,*,"gamma(0.025, 0.005)",0.05',
    "fleets": "fleet,vehicles,capacity; trucks,6,60",
    "lanes": 'origin,destination,transit_time,fleet; S,F,1,; F,DC,"gamma(2, 0.5)",trucks; DC,C,,',
    "inventory": "site,product,policy,reorder_point,order_up_to; F,M,min_max,220,320; F,*,min_max,50,90; DC,*,min_max,80,120",
}


def edit(table, where=None, **cells):
    return {"table": table, "where": where or {}, "set": cells}


def disruption(target, **cells):
    return {"table": "disruptions", "add": {"disruption": "it", "target": target, "start": 100, "duration": 60} | cells}


PLANTED = [
    ("line_capacity", "F", [edit("routings", unit_time=0.065)]),
    ("changeover", "F", [edit("routings", setup_time=3)]),
    ("breakdown", "F", [edit("lines", time_between_failures="exponential(15)", repair_time="gamma(25, 5)")]),
    ("crew", "F", [edit("lines", machines=3), edit("routings", unit_time=0.065, max_batch=10)]),
    (
        "component",
        "F",
        [edit("inventory", {"product": "M"}, reorder_point=20, order_up_to=60), edit("supply", lead_time=20)],
    ),
    ("supplier", "S", [edit("supply", capacity=15)]),
    ("transport", "F", [edit("fleets", vehicles=1)]),
    ("throughput", "F", [edit("sites", {"site": "F"}, throughput=15)]),
    ("throughput", "DC", [edit("sites", {"site": "DC"}, throughput=15)]),
    ("disruption", "S", [disruption("S")]),
    ("disruption", "F", [disruption("F")]),
    ("disruption", "F", [disruption("L", factor=0.2)]),
    ("disruption", "F", [disruption("F>DC")]),
    ("disruption", "F", [disruption("F>DC", effect="time", factor=12)]),
    ("disruption", "DC", [disruption("DC")]),
    ("disruption", "DC", [disruption("DC", effect="stock", start="", duration="", every=25)]),
    ("disruption", "DC", [disruption("C", effect="demand", factor=3)]),
    ("policy", "DC", [edit("inventory", {"site": "DC"}, reorder_point=5, order_up_to=30)]),
    ("policy", "DC", [edit("inventory", {"site": "DC"}, policy="base_stock", order_up_to=60, review_period=7)]),
]


def run(patience, edits):
    demand = f"customer,product,interval,quantity,patience; C,*,exponential(0.2),poisson(2),{patience}"
    return scenarios.run(build(SOUND, demand=demand).edited(*edits), replications=20)


@pytest.mark.parametrize("patience", [0, "forever"])
def test_the_sound_chain_is_sound(patience):
    assert run(patience, []).kpis.fill_rate.mean() > 0.999


@pytest.mark.parametrize("patience", [0, "forever"])
@pytest.mark.parametrize(("cause", "site", "edits"), PLANTED)
def test_the_planted_constraint_gets_the_blame(cause, site, edits, patience):
    results = run(patience, edits)
    assert results.kpis.fill_rate.mean() < 0.97
    assert results.causes().share.get(("edited", cause, site), 0) > 0.9, results.causes()
