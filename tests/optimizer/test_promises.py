"""Without randomness, what a weekly plan promises is what its simulation gives."""

import pytest
from support import PLANT, SHOP, build, orders

import optimizer
import twin


def weekly(product, units, weeks=4):
    return [(7 * week + 6.99, product, units) for week in range(weeks)]


TERMS = {
    "settings": "setting,value; horizon,28",
    "products": "product,price; P,10; Q,10",
    "orders": orders(*weekly("P", 100)),
    "demand": "customer,product,quantity,patience,lost_cost; C,*,0,0,5",
}
MAKING = PLANT | TERMS | {"inventory": "site,product,policy,holding_cost; F,*,plan,0.01"}
MAKING["routings"] = "line,product,unit_time,unit_cost; L,*,0.01,1"
BUYING = SHOP | TERMS | {"inventory": "site,product,policy,holding_cost; DC,*,plan,0.01"}
WAITING = "customer,product,quantity,backorder_cost; C,P,0,1"


def promised_and_simulated(model, **options):
    plan = optimizer.plan(model, 7, **options)
    return plan, twin.Simulation(model.edited(*plan.edits)).run().kpis


@pytest.mark.parametrize(
    ("changes", "made", "fill_rate"),
    [
        pytest.param(
            {
                "lines": "line,site,calendar; L,F,day",
                "calendars": "calendar,days,start,end; day,Mon-Fri,08:00,16:00",
                "orders": orders(*weekly("P", 200)),
                "products": "product,price,whole; P,10,no",
            },
            4 * 500 / 3,
            5 / 6,
            id="a full line ends before the weekend",
        ),
        pytest.param(
            {
                "lines": "line,site,calendar; L,F,day",
                "calendars": "calendar,days,start,end; day,Mon-Fri,08:00,16:00",
                "orders": orders(*weekly("P", 200)),
            },
            4 * 166,
            166 / 200,
            id="and so it does in whole units",
        ),
        pytest.param(
            {"lines": "line,site,machines; L,F,unlimited", "routings": "line,product,unit_time,unit_cost; L,P,0.2,1"},
            400,
            1,
            id="unlimited machines share a long lot",
        ),
        pytest.param(
            {
                "lines": "line,site,crew,crew_size; L,F,W,2; M,F,W,2",
                "crews": "crew,size; W,3",
                "routings": "line,product,unit_time; L,P,0.05; M,Q,0.05",
                "orders": orders(*((28.0005, product, 400) for product in "PQ")),
                "settings": "setting,value; horizon,28.001",
                "products": "product,price; P,10; Q,9",
            },
            560,
            0.7,
            id="three people are one team of two",
        ),
        pytest.param(
            {"orders": orders((-3, "P", 100), *weekly("P", 100))}, 400, 0.8, id="an expired backlog isn't made"
        ),
        pytest.param(
            {"orders": orders((-3, "P", 100), *weekly("P", 100)), "demand": WAITING}, 500, 0.8, id="a backlog is late"
        ),
    ],
)
def test_output_and_service(changes, made, fill_rate):
    plan, kpis = promised_and_simulated(build(MAKING | changes))
    assert [plan.promised["produced_units"], plan.promised["fill_rate"]] == pytest.approx([made, fill_rate], rel=1e-4)
    assert [kpis.produced_units, kpis.fill_rate] == pytest.approx([made, fill_rate], rel=1e-4)


@pytest.mark.parametrize("minutes", [7, 11, 13, 17])
@pytest.mark.parametrize("whole", ["yes", "no"])
def test_many_jobs_that_fill_a_week_end_within_it(minutes, whole):
    tables = {
        "products": f"product,price,whole; P,10,{whole}",
        "lines": "line,site,calendar; L,F,day",
        "calendars": "calendar,days,start,end; day,Mon-Fri,08:00,16:00",
        "routings": f"line,product,unit_time,max_batch; L,P,{minutes} min,21",
    }
    kpis = promised_and_simulated(build(MAKING | tables, orders=orders(*weekly("P", 900))))[1]
    a_week = 2400 // minutes if whole == "yes" else 2400 / minutes
    assert kpis.produced_units == pytest.approx(4 * a_week)


def test_an_order_that_waits_a_bucket_is_lost_after_it():
    terms = "customer,product,quantity,patience,lost_cost,backorder_cost; C,P,0,7,50,0.001"
    plan, kpis = promised_and_simulated(build(MAKING, products="product; P", demand=terms))
    assert kpis.lost_units == 0 and plan.promised["produced_units"] == pytest.approx(300)


def test_throughput_limits_what_customers_get_on_open_days():
    sites = "site,kind,throughput,calendar; S,supplier,,; DC,warehouse,10,week; C,customer,,"
    model = build(BUYING, sites=sites, calendars="calendar,days; week,Mon-Fri")
    assert optimizer.plan(model, 7).promised["fill_rate"] == pytest.approx(0.5)


def test_a_lot_on_two_machines_takes_two_setups():
    tables = {"lines": "line,site,machines; L,F,2", "routings": "line,product,unit_time,setup_time; L,*,0.01,1"}
    plan = optimizer.plan(build(MAKING | tables, orders=orders(*weekly("P", 2000))), 7)
    assert plan.promised["produced_units"] == pytest.approx(4 * 2 * 600)


def test_a_job_waits_for_its_component_and_the_plan_says_so():
    tables = {
        "bom": "product,component,quantity; P,Q,1",
        "lines": "line,site; L,F; M,F",
        "routings": "line,product,unit_time; L,P,0.05; M,Q,0.05",
    }
    plan = optimizer.plan(build(MAKING | tables), 7)
    assert plan.rows.start[:2].tolist() == pytest.approx([0, 5]) and "by up to 3 days" in plan.warnings[0]


def test_an_order_is_placed_early_enough_for_its_suppliers_capacity():
    model = build(BUYING, supply="supplier,product,capacity,lead_time; S,P,20,3", orders=orders((14, "P", 100)))
    plan, kpis = promised_and_simulated(model)
    assert plan.rows.start.tolist() == [14 - 3 - 5] and kpis.fill_rate == 1


def test_a_floor_counts_a_late_unit_once():
    model = build(MAKING, demand=WAITING, routings="line,product,unit_time; L,P,0.07", orders=orders((6.99, "P", 300)))
    assert optimizer.plan(model, 7, fill_rate=0.3).promised["fill_rate"] == pytest.approx(1 / 3)
    with pytest.raises(twin.InputError, match=r"the best found has 33\.33%"):
        optimizer.plan(model, 7, fill_rate=0.4)


def test_rows_of_an_earlier_plan_are_replaced_but_never_dropped():
    earlier = "product,start,quantity,line; Q,0,5,L"
    assert promised_and_simulated(build(MAKING, plan=earlier))[1].produced_units == pytest.approx(400)
    with pytest.raises(twin.InputError, match="Row 2 of the plan table supplies Q at F"):
        optimizer.plan(build(MAKING, plan=earlier, inventory="site,product,policy; F,P,plan; F,Q,on_demand"), 7)


@pytest.mark.parametrize(
    "settings", [{"every": 1, "bucket": 7}, {"frozen": 10}, {"effort": "a"}, {"outage": -1}, {"log": 3}]
)
def test_settings_that_the_planner_cannot_keep_are_refused(settings):
    model = build(BUYING).with_scenarios({"rolling": {"processes": {"planner": settings}}}).scenario("rolling")
    with pytest.raises(twin.InputError, match="The planner"):
        twin.Simulation(model).run()
