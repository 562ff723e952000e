"""The studies, the optimiser and the Network page, on a chain whose warehouses back each other up."""

from support import SHOP, build

import optimizer
import scenarios
from dashboard import Digest
from dashboard.views.network import SiteGraph

CHAIN = SHOP | {
    "settings": "setting,value; horizon,40; holding_rate,0.2",
    "sites": "site,kind; S,supplier; H,warehouse; A,warehouse; B,warehouse; C,customer; D,customer",
    "products": "product,price; P,9",
    "supply": "supplier,product,unit_cost; S,P,4",
    "lanes": """origin,destination,transit_time,priority; S,H,1,; H,A,1,; H,B,1,; A,C,,; B,D,,;
        B,A,1,2; A,B,1,2; A,H,1,2""",
    "inventory": "site,product,policy,order_up_to; *,P,base_stock,90",
    "demand": "customer,product,quantity,patience; *,P,10,0",
}


def test_the_network_page_draws_lateral_flows_apart_and_keeps_the_tiers():
    model = build(CHAIN, disruptions="disruption,target,start,duration; flood,H>A,10.5,5")
    graph = SiteGraph(Digest(scenarios.run(model, 2, workers=1)), "baseline")
    tiers = graph.nodes.set_index("name").tier
    assert tiers.S < tiers.H < tiers.A == tiers.B
    picture = graph.picture("fill_rate")
    assert "carry 50" in picture.caption
    assert picture.data.query("lateral_units > 0")[["site", "to"]].to_numpy().tolist() == [["B", "A"]]
    [dashed] = [trace for trace in picture.figure.data if trace.line.dash]
    assert dashed.name == "Lateral" and dashed.x[0] == dashed.x[2] != dashed.x[1]


def test_a_stress_test_finds_that_a_neighbour_carries_a_cut_lane():
    table = scenarios.stress(build(CHAIN), shut=["H>A"], duration=15, replications=2, workers=1).stress
    # B lends no more than it has, but nothing limits the hub that refills it.
    assert (table.unfilled_units[0], table.unlimited_backups[0]) == (0, "H")


def test_a_plan_meets_demand_by_the_first_choices_and_says_so():
    model = build(
        CHAIN,
        lanes=CHAIN["lanes"] + "; B,C,,2",
        inventory="site,product,policy,initial; *,P,plan,30",
        demand="customer,product,quantity,patience,sourcing; *,P,10,0,split",
    )
    plan = optimizer.plan(model, bucket=1)
    assert set(plan.table.origin) == {"S", "H"}
    assert sum("lateral lanes" in warning or "but split may" in warning for warning in plan.warnings) == 2
