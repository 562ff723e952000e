"""One cell opens or closes a site."""

import pytest
from support import PLANT, SHOP, assert_counts, build, faults, kpis

import twin

DEPOTS = SHOP | {
    "settings": "setting,value; horizon,10",
    "sites": """site,kind,fixed_cost,status,region,opening_cost,closing_cost; Near,warehouse,100,,north,9,700;
        Far,warehouse,30,optional,south,,; New,warehouse,55,candidate,east,2000,9; S,supplier,,,,,; C,customer,,,,,""",
    "lanes": "origin,destination,unit_cost,priority; S,kind=warehouse,,; New,C,0.5,; Near,C,1,2; Far,C,3,3",
    "inventory": "site,product,policy; Near,P,on_demand; Far,P,on_demand; region=east,P,on_demand",
    "demand": "customer,product,quantity; C,P,10",
}
TWO_PLANTS = PLANT | {
    "sites": "site,kind; F,factory; G,factory; C,customer",
    "lanes": "origin,destination,priority,fleet; F,C,1,vans; G,C,2,",
    "fleets": "fleet,vehicles,daily_cost; vans,1,7; spare,1,1",
    "inventory": "site,product,policy; F,P,on_demand; G,P,on_demand",
    "lines": "line,site,crew; L,F,hands; M,G,",
    "crews": "crew,size,hourly_cost; hands,1,5",
    "routings": "line,product,unit_cost; L,P,1; M,P,2",
    "changeovers": "line,from,to,cost; L,*,*,1",
    "plan": "product,start,quantity,line; P,3,5,L",
    "stock": "site,product,quantity; F,P,50",
    "pipeline": "origin,destination,product,quantity,arrives; ,F,P,5,4",
    "demand": "customer,product; C,P",
    "disruptions": "disruption,target,start,duration; a,F,5,2; a,G,,; b,L,1,1; c,F>C,1,1; d,vans,1,1; e,hands,1,1",
}


def status(site, word):
    return {"table": "sites", "where": {"site": site}, "set": {"status": word}}


def run(model):
    return twin.Simulation(model).run().kpis


def test_a_candidate_is_left_out_until_a_scenario_opens_it_and_pays_for_that():
    model = build(DEPOTS)
    assert not model.warnings and list(model.network.sites.site) == ["C", "Far", "Near", "S"]
    assert_counts(run(model), fixed_cost=1300, transport_cost=90, action_cost=0)
    assert_counts(run(model.edited(status("Near", "closed"))), fixed_cost=300, transport_cost=270, action_cost=700)
    opened = model.edited(status("New", "open"))
    assert_counts(run(opened), fixed_cost=1850, transport_cost=45, action_cost=2000)
    assert_counts(run(opened.edited(status("Near", "closed"))), action_cost=2700)
    assert_counts(run(opened.edited(status("New", "candidate"))), action_cost=0)


def test_a_closed_plant_takes_its_lines_crew_fleet_stock_and_disruptions_with_it():
    model = build(TWO_PLANTS).edited(status("F", "closed"))
    # G makes the 19 units, but those of days 5 and 6 wait out the event whose timing stands in F's row.
    assert_counts(run(model), production_cost=38, transport_cost=20, on_hand=0, fill_rate=17 / 19)
    assert [event.name for event in model.disruptions] == ["a"]
    assert model.network.is_counted


def test_an_edit_can_pick_rows_by_the_attributes_of_a_site_that_is_left_out():
    cheaper = {"table": "lanes", "where": {"origin": "region=east"}, "set": {"unit_cost": 0.1}}
    assert_counts(run(build(DEPOTS).edited(status("New", "open"), cheaper)), transport_cost=9)


@pytest.mark.parametrize("demand", ["C,P; C,Q", "*,*"])
def test_closing_the_only_source_is_one_fault_and_never_drops_the_demand(demand):
    tables = {
        "sites": "site,kind,status; F,factory,closed; G,factory,; C,customer,",
        "products": "product; P; Q",
        "lanes": "origin,destination; *,C",
        "inventory": "site,product,policy; *,*,on_demand",
        "lines": "line,site; L,F; M,G",
        "routings": "line,product; L,P; M,Q",
        "demand": f"customer,product; {demand}",
    }
    (fault,) = faults(PLANT, **tables)
    assert fault.startswith("sites, row 2, column status: without 'F', nothing can supply 'P' to 'C'.")


def test_a_closed_customer_orders_nothing():
    sites = "site,kind,status; S,supplier,; DC,warehouse,; C,customer,; D,customer,closed"
    tables = {"lanes": "origin,destination; S,DC; DC,C; DC,D", "demand": "customer,product; C,P; D,P"}
    assert kpis(SHOP, sites=sites, orders="date,customer,product,quantity; 1,D,P,5", **tables).ordered_units == 19


def test_an_older_attribute_called_status_is_told_to_change_its_name():
    (fault,) = faults(SHOP, sites="site,kind,status; S,supplier,approved; DC,warehouse,; C,customer,")
    assert "rename the column" in fault
