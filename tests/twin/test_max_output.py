"""A site makes no more than its `max_output` a day."""

import pytest
from support import PLANT, build, orders, outcome

import scenarios
import twin

LIMITED = PLANT | {
    "sites": "site,kind,max_output; F,factory,6; C,customer,",
    "routings": "line,product; L,*",
    "demand": "customer,product,quantity,first; C,P,10,0",
}


def finished(**changes):
    events = twin.Simulation(build(LIMITED, **changes), trace=True).run().events
    jobs = events.query("event == 'job_finished'")
    return list(zip(jobs.time, jobs["product"], jobs.quantity, strict=True))


def test_a_job_ends_on_the_day_that_the_allowance_covers_it():
    # 10, 20, 30 and 40 units are covered on the 2nd, 4th, 5th and 7th day.
    assert [time for time, _, _ in finished()][:4] == [1, 3, 4, 6]
    assert outcome(LIMITED).kpis.produced_units == 20 * 6


def test_unused_allowance_is_not_saved_up():
    assert finished(demand="", orders=orders((10, "P", 18))) == [(12, "P", 18)]


def test_good_units_count():
    found = outcome(LIMITED, routings="line,product,yield; L,P,0.5")
    assert found.kpis.produced_units == 120


@pytest.mark.parametrize("unit_time", [0.01, 0.05, 0.1, 0.15])
def test_a_line_that_is_faster_than_the_limit_makes_just_that(unit_time):
    found = outcome(
        LIMITED, routings=f"line,product,unit_time,max_batch; L,P,{unit_time},5", settings="setting,value; horizon,100"
    )
    assert 600 - 5 <= found.kpis.produced_units <= 600


def test_a_limit_that_the_lines_never_exceed_delays_no_long_job():
    changes = {
        "products": "product; P; Q",
        "lines": "line,site; L,F; K,F",
        "routings": "line,product,unit_time; L,P,0.25; K,Q,0.5",
        "demand": "",
        "orders": orders((0, "P", 60), (0, "Q", 7), (4, "Q", 9)),
    }
    assert finished(**changes) == [(3.5, "Q", 7), (8.5, "Q", 9), (15, "P", 60)]


def test_lines_share_the_allowance_and_the_oldest_job_goes_first():
    changes = {
        "products": "product; P; Q",
        "lines": "line,site; L,F; K,F",
        "routings": "line,product; L,P; K,Q",
        "demand": "",
        "orders": orders((0.1, "P", 9), (0.2, "Q", 9), (0.3, "P", 6), (0.4, "Q", 6)),
    }
    assert finished(**changes) == [(1, "P", 9), (2, "Q", 9), (3, "P", 6), (4, "Q", 6)]


def test_the_days_on_which_the_line_is_closed_give_nothing():
    found = outcome(LIMITED, lines="line,site,calendar; L,F,week", calendars="calendar,days; week,Mon-Fri")
    assert found.kpis.produced_units == 15 * 6


@pytest.mark.parametrize(("factor", "lost_days"), [(0, 10), (0.5, 5)])
def test_a_capacity_disruption_scales_the_limit(factor, lost_days):
    found = outcome(LIMITED, disruptions=f"disruption,target,start,duration,factor; cut,F,5,10,{factor}")
    assert found.kpis.produced_units == (20 - lost_days) * 6
    assert "disruption" in set(found.shortages.cause)


def test_a_crew_that_two_sites_share_works_at_the_other_meanwhile():
    found = outcome(
        LIMITED,
        sites="site,kind,max_output; F,factory,6; G,factory,; C,customer,",
        products="product; P; Q",
        lanes="origin,destination,product; F,C,P; G,C,Q",
        inventory="site,product,policy; F,P,on_demand; G,Q,on_demand",
        lines="line,site,crew; L,F,hands; K,G,hands",
        crews="crew,size; hands,1",
        routings="line,product,batch_time; L,P,0.01; K,Q,0.5",
        demand="customer,product,quantity,first; C,*,12,0",
    )
    assert found.lines.set_index("line").produced_units.to_dict() == {"K": 240, "L": 120}


def test_an_order_that_cannot_wait_gets_what_the_day_allows():
    found = outcome(LIMITED, demand="customer,product,quantity,first,patience; C,P,10,0,0")
    assert (found.kpis.shipped_units, found.kpis.lost_units, found.kpis.produced_units) == (120, 80, 120)


def test_the_limit_is_blamed_and_confirmed_as_the_bottleneck():
    model = build(
        LIMITED,
        routings="line,product,unit_time; L,P,0.01",
        inventory="site,product,policy,order_up_to; F,P,base_stock,30",
    )
    main = scenarios.bottlenecks(model, 2).bottlenecks.iloc[0]
    assert (main.kind, main["name"], main.relaxation, main.confirmed) == ("max_output", "F", "twice the output", True)
    assert main.share > 0.95


def test_waiting_for_the_allowance_is_no_downtime():
    line = outcome(LIMITED).lines.iloc[0]
    assert (line.down_hours, line.idle_hours) == (0, 20 * 24)


def test_a_limit_where_nothing_is_made_gets_a_warning():
    (warning,) = build(LIMITED, sites="site,kind,max_output; F,factory,; C,customer,5").warnings
    assert "row 3, column max_output" in str(warning)


def test_only_the_last_step_counts():
    found = outcome(LIMITED, lines="line,site; L,F; K,F", routings="line,product,step; L,P,1; K,P,2")
    assert found.lines.set_index("line").processed_units.to_dict() == {"K": 120, "L": 200}
