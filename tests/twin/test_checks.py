"""Selectors, and the faults that a model is refused for."""

import pytest
from support import PLANT, SHOP, build, faults, outcome

from twin.network import selectors

REGIONS = SHOP | {
    "sites": "site,kind,Sales Region; S,supplier,; North,warehouse,N; South,warehouse,S; C,customer,",
    "products": "product,family; Crisps,Snacks; Nuts,Snacks; Cola,Drinks",
    "supply": "supplier,product; S,*",
    "lanes": "origin,destination; S,kind=warehouse; kind=warehouse,C",
    "demand": "customer,product,first; C,*,99",
}
LEVELS = "site,product,policy,order_up_to; "


def test_a_name_beats_a_filter_and_a_filter_beats_a_star():
    inventory = LEVELS + "*,*,base_stock,1; sales-region=n,family=Snacks,base_stock,2; *,Nuts,base_stock,3"
    stocks = outcome(REGIONS, inventory=inventory).stocks
    assert stocks["product"].tolist() == ["Cola", "Crisps", "Nuts"] * 2
    assert stocks.on_hand.tolist() == [1, 2, 3, 1, 1, 3]


def test_a_tie_is_a_fault_until_a_more_precise_row_settles_it():
    inventory = LEVELS + "*,*,base_stock,1; North,*,base_stock,2; *,Nuts,base_stock,3"
    (fault,) = faults(REGIONS, inventory=inventory)
    assert "row 4" in fault and "row 3 both apply to North, Nuts" in fault
    assert not faults(REGIONS, inventory=inventory + "; North,Nuts,base_stock,4")


def test_a_star_applies_only_where_it_makes_sense():
    stocks = outcome(
        PLANT,
        sites="site,kind; S,supplier; F,factory; DC,warehouse; C,customer",
        products="product; P; Resin",
        supply="supplier,product; S,Resin",
        bom="product,component,quantity; P,Resin,1",
        lanes="origin,destination; S,F; F,DC; DC,C",
        inventory=LEVELS + "*,*,base_stock,5",
        demand="customer,product; *,*",
    ).stocks
    assert list(zip(stocks.site, stocks["product"], strict=True)) == [("DC", "P"), ("F", "P"), ("F", "Resin")]


def test_names_stay_text():
    tables = {
        "products": "product; 007; NA; 7",
        "supply": "supplier,product; S,*",
        "inventory": "site,product,policy; DC,*,on_demand",
    }
    assert outcome(SHOP, **tables, demand="customer,product; C,*").stocks["product"].tolist() == ["007", "7", "NA"]


def test_all_faults_come_at_once_and_none_follows_from_another():
    assert faults(
        SHOP,
        sites="site,kind; S,supplier; Depot,warehous; C,customer; C,customer",
        supply="supplier,product,lead_tme; S,P,-1",
        lanes="origin,destination; S,Depot; Depto,C",
        inventory="site,product,policy,order_up_to; Depot,P,base stock,lots",
        demand='customer,product,quantity; C,P,"gama(1, 2)"',
    ) == [
        "demand, row 2, column quantity: 'gama' is not a distribution. Did you mean 'gamma'?",
        "inventory, row 2, column order_up_to: 'lots' is not a number. Write a number, such as 12 or 0.5.",
        "lanes, row 3, column origin: 'Depto' is not in sites. Did you mean 'Depot'?",
        "sites, row 3, column kind: 'warehous' is unknown. Did you mean 'warehouse'?",
        "sites, row 5, column site: 'C' is also in row 4. Keep one of them.",
        "supply, column lead_tme: this column is unknown. Did you mean 'lead_time'?",
        "supply, row 2, column lead_time: '-1' is negative. Write 0 or more.",
    ]


DEMAND = {"demand": "customer,product; C,P"}
REFUSED = [
    (SHOP, {"sites": ""}, "the model has no sites"),
    (SHOP, {"lanes": "origin; S"}, "column destination: this required column is missing"),
    (SHOP, {"orders": "date,customer,product,quantity; 1,C,P,"}, "row 2, column quantity: this cell is blank"),
    (SHOP, {"demands": "customer,product; C,P"}, "Did you mean 'demand'?"),
    (SHOP, {"settings": "setting,value; horizn,5"}, "Did you mean 'horizon'?"),
    (SHOP, {"settings": "setting,value; horizon,5; Horizon,6"}, "also in row 2"),
    (SHOP, {"settings": "setting,value; horizon,5; warmup,5"}, "leaves nothing"),
    (SHOP, {"settings": "setting,value; horizon,1e9"}, "above 365000"),
    (SHOP, {"settings": "setting,value; holding_rate,20"}, "add a % sign"),
    (SHOP, {"supply": "supplier,product,yield; S,P,95"}, "add a % sign"),
    (SHOP, {"supply": "supplier,product,capacity; S,P,0"}, "not above 0"),
    (SHOP, {"supply": "supplier,product,unit_cost; S,P,nan"}, "not a number"),
    (SHOP, {"supply": "supplier,product,lead_time; S,P,3 months"}, "not a unit of time"),
    (SHOP, {"supply": 'supplier,product,lead_time; S,P,"triangular(3, 1, 2)"'}, "rising order"),
    (SHOP, {"supply": 'supplier,product,lead_time; S,P,"gamma(shape=2, scale=1)"'}, "gamma takes mean and sd"),
    (SHOP, {"supply": 'supplier,product,lead_time; S,P,"discrete(1: 0.5, 2: 0.2)"'}, "sum to 0.7"),
    (SHOP, {"supply": "supplier,product,lead_time; S,P,fit(history.days)"}, "the model has no history 'history'"),
    (SHOP, {"supply": "supplier,product; S,P; DC,P"}, "'DC' is a warehouse"),
    (SHOP, {"supply": "supplier,product; S,P; S,P"}, "both apply to S, P"),
    (SHOP, {"supply": "supplier,product; S,colour=red"}, "products has no column 'colour'"),
    (SHOP, {"demand": "customer,product; kind=shop,P"}, "no customer has 'kind=shop'"),
    (SHOP, {"demand": "customer,product,interval; C,P,0"}, "not above 0"),
    (SHOP, {"demand": "customer,product,interval; C,P,1e-10"}, "orders in a replication"),
    (SHOP, {"demand": "customer,product,first,last; C,P,5,4"}, "before first"),
    (SHOP, {"orders": "date,customer,product,quantity,due; 5,C,P,1,4"}, "due before it is placed"),
    (SHOP, {"inventory": "site,product,policy; DC,P,min_max"}, "min_max needs reorder_point"),
    (SHOP, {"inventory": "site,product,policy,reorder_point,order_up_to; DC,P,min_max,9,5"}, "above order_up_to"),
    (SHOP, {"inventory": "", **DEMAND}, "nothing can supply 'P' to 'C': 'DC' has no inventory row for 'P'"),
    (SHOP, {"supply": "", **DEMAND}, "nothing can supply 'P' to 'DC': 'S' has no supply row for 'P'"),
    (SHOP, {"lanes": "origin,destination; S,DC", **DEMAND}, "nothing can supply 'P' to 'C'"),
    (SHOP, {"lanes": "origin,destination; S,DC", "demand": "customer,product; *,*"}, "nothing can supply any"),
    (SHOP, {"lanes": "origin,destination; S,DC", "orders": "date,customer,product,quantity; 1,C,P,1"}, "orders, row 2"),
    (SHOP, {"lanes": "origin,destination; S,DC; DC,DC"}, "to itself"),
    (SHOP, {"lanes": "origin,destination,share; S,DC,; DC,C,1; S,C,", **DEMAND}, "row 4, column share"),
    (SHOP, {"lanes": "origin,destination,share; S,DC,0"}, "share of 0"),
    (SHOP, {"lanes": "origin,destination; S,DC; S,C", "supply": "supplier,product,min_order; S,P,5", **DEMAND}, "straight"),
    (REGIONS, {"lanes": "origin,destination; kind=warehouse,*; S,North", "inventory": "site,product,policy; *,*,on_demand"}, "Nuts at North draws on Nuts at South"),
    (PLANT, {"bom": "product,component,quantity; P,P,1", **DEMAND}, "P needs P: a cycle"),
    (PLANT, {"products": "product; P; Q", "bom": "product,component,quantity; P,Q,1; Q,P,1"}, "P needs Q, which needs P"),
    (PLANT, {"products": "product; P; Q", "bom": "product,component,quantity; P,Q,1", "inventory": "site,product,policy; F,P,on_demand"}, "'F' has no inventory row for 'Q'"),
    (SHOP, {"supply": "supplier,product,Lead time (days); S,P,5"}, "Did you mean 'lead_time'?"),
    (SHOP, {"demand": "customer,product,qty; C,P,5"}, "Did you mean 'quantity'?"),
    (SHOP, {"settings": "horizon,warmup; 100,10"}, "Give it a header with setting"),
    (SHOP, {"orders": "date,customer,product,quantity; 46392,C,P,1"}, "spreadsheet's number for a date"),
    (SHOP, {"calendars": "calendar,days; week,Mon-Fry"}, "not a set of weekdays"),
    (SHOP, {"calendars": "calendar,days; week,Mon-Fri; Week,Sat"}, "another letter case"),
    (SHOP, {"calendars": "calendar,start; week,8"}, "not a time of day"),
    (SHOP, {"calendars": "calendar,first,last,closed; holidays,3,4,yes"}, "only closed rows"),
    (SHOP, {"calendars": "calendar; week", "lanes": "origin,destination,calendar; S,DC,weak"}, "Did you mean 'week'?"),
    (SHOP, {"lanes": "origin,destination,min_load; S,DC,5"}, "min_load needs max_wait"),
    (SHOP, {"fleets": "fleet,vehicles,capacity; van,1,4", "lanes": "origin,destination,fleet,min_load,max_wait; S,DC,van,5,1"}, "more than a vehicle holds"),
    (SHOP, {"profiles": "profile,when,factor; p,Mon-Fri,1; p,Tue,2"}, "another factor for this weekday"),
    (SHOP, {"plan": "product,start,quantity; P,1,5"}, "neither just a job nor just a move"),
    (SHOP, {"plan": "product,start,quantity,origin,destination,mode; P,1,5,S,DC,air"}, "no lane brings 'P'"),
    (SHOP, {"disruptions": "disruption,target; x,DCC"}, "Did you mean 'DC'?"),
    (SHOP, {"disruptions": "disruption,target; x,DC>S"}, "no lane in use"),
    (SHOP, {"disruptions": "disruption,target,factor; x,DC,0.5"}, "nothing here has a finite capacity"),
    (SHOP, {"disruptions": "disruption,target,effect; x,DC,cost"}, "needs a factor"),
    (SHOP, {"disruptions": "disruption,target,effect,factor; x,DC,demand,2"}, "nothing here has a demand"),
    (SHOP, {"disruptions": "disruption,target,start; x,DC,1; x,S,2"}, "gives this event another start"),
    (PLANT, {"lines": "line,site,time_between_failures; L,F,3"}, "needs repair_time"),
    (PLANT, {"crews": "crew,size; hands,2", "lines": "line,site,crew,crew_size; L,F,hands,3"}, "more than the whole crew"),
    (PLANT, {"routings": "line,product,max_batch; L,P,1e-12", **DEMAND}, "jobs in a replication"),
    (PLANT, {"products": "product; P; M", "bom": "product,component,quantity; P,M,1", **DEMAND}, "nothing can supply 'M' to 'F'"),
    (PLANT, {"routings": "line,product; LL,P"}, "'LL' is not in lines"),
    (PLANT, {"routings": "line,product,min_batch,max_batch; L,P,9,5"}, "above max_batch"),
    (PLANT, {"lines": "line,site,machines; L,F,1.5"}, "not a whole number"),
]  # fmt: skip


@pytest.mark.parametrize(("base", "changes", "message"), REFUSED, ids=[message for *_, message in REFUSED])
def test_refused(base, changes, message):
    found = faults(base, **changes)
    assert any(message in fault for fault in found), found


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"supply": "supplier,product,comment; S,P,hello"}, "column comment: this column is unknown"),
        ({"contacts": "text; hello"}, "'contacts' is not a table"),
        ({"products": "product,prices; P,5"}, "Did you mean 'price'?"),
        ({"products": "product,Price (EUR); P,5"}, "Did you mean 'price'?"),
        ({"orders": "date,customer,product,quantity; 400,C,P,5"}, "after the horizon"),
        ({"supply": 'supplier,product,unit_cost,yield; S,P,1,"uniform(0.5, 1.3)"'}, "draws above 1 count as 1"),
        ({"products": "product,value; P,5"}, "exceeds the rolled-up cost 0"),
        ({"sites": SHOP["sites"] + "; X,warehouse", "lanes": SHOP["lanes"] + "; X,C"}, "the lane carries nothing"),
    ],
)
def test_warned(changes, message):
    (warning,) = build(SHOP, **DEMAND, **changes).warnings
    assert message in str(warning)


def test_too_large_an_expansion_is_refused(monkeypatch):
    monkeypatch.setattr(selectors, "MAX_EXPANSION", 5)
    assert "the limit is 5" in faults(REGIONS, inventory=LEVELS + "*,*,base_stock,1")[0]


@pytest.mark.parametrize(
    ("base", "changes", "warning"),
    [
        (PLANT, {"routings": "line,product,unit_time; L,P,30"}, "30 times the line's hours. A bare number is days"),
        (
            SHOP,
            {"sites": "site,kind,Daily Cost; S,supplier,; DC,warehouse,90; C,customer,"},
            "Did you mean 'fixed_cost'",
        ),
        (
            SHOP,
            {
                "inventory": "site,product,policy,order_up_to; DC,P,base_stock,5",
                "plan": "product,start,quantity,origin,destination; P,1,5,S,DC",
            },
            "also orders by its own policy",
        ),
        (
            SHOP,
            {
                "supply": "supplier,product,lead_time; S,P,empirical(pos.received - pos.placed)",
                "pos": "placed,received; 2026-12-01,2026-12-14",
                "lanes": "origin,destination,transit_time; S,DC,2; DC,C,",
            },
            "the lane's transit_time is added",
        ),
        (
            PLANT,
            {
                "sites": "site,kind; S,supplier; F,factory; C,customer",
                "products": "product; P; Wood",
                "supply": "supplier,product; S,Wood",
                "routings": "line,product; L,P",
            },
            "made from nothing",
        ),
    ],
)
def test_a_likely_slip_gets_a_warning(base, changes, warning):
    assert [warning in str(each) for each in build(base, demand="customer,product; C,P", **changes).warnings] == [True]


def test_a_forgotten_table_is_named_and_notes_are_passed_over():
    assert "the model has no routings table" in "".join(faults(PLANT, routings="", demand="customer,product; C,*"))
    assert "Did you mean 'bom'" in faults(PLANT, bill_of_materials="product; P")[0]
    assert not build(SHOP, demand="customer,product; C,P", notes="remark; mine").warnings
