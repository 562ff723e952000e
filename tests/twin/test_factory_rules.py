"""Calendars, crews, changeovers, sequencing, breakdowns, holds and plans, on cases that can be counted by hand."""

import pandas as pd
import pytest
from networks import random_network
from support import LONG_RUN, PLANT, assert_counts, assert_theory, build, kpis

import twin

HOURLY = PLANT | {"routings": "line,product,unit_time; L,*,1 h"}
THREE = HOURLY | {"products": "product; A; B; X"}


def orders(*rows):
    return "date,customer,product,quantity,due; " + "; ".join(
        ",".join(map(str, (day, "C", *rest))) for day, *rest in rows
    )


def finishing_order(base, **changes):
    events = twin.Simulation(build(base, **changes), trace=True).run().events
    return "".join(events.query("event == 'job_finished'")["product"])


@pytest.mark.parametrize(
    ("rows", "hours", "open_hours"),
    [
        ("c,Mon-Fri,08:00,16:00,,,", 7 * 24 + 12, 15 * 8),
        ("c,weekdays,8 am,4 pm,,,; c,Sat Sun,08:00,16:00,,,", 5 * 24 + 12, 20 * 8),
        ("c,Mon-Fri,22:00,06:00,,,", 8 * 24 + 2, 15 * 8),
        ("c,,22:00,06:00,,,", 5 * 24 + 4, 20 * 8),
        ("c,Mon-Fri,08:00,16:00,,,; c,,,,2027-01-05,2027-01-06,yes", 9 * 24 + 12, 13 * 8),
        ("c,Fri-Mon,,,3,,; c,,,12:00,,,yes", 7 * 24 + 20, 10 * 12),
    ],
)
def test_a_job_of_44_hours_works_only_while_its_calendar_is_open(rows, hours, open_hours):
    calendars = f"calendar,days,start,end,first,last,closed; {rows}"
    found = kpis(HOURLY, calendars=calendars, lines="line,site,calendar; L,F,c", orders=orders((0, "P", 44, "")))
    assert_counts(found, wait=hours / 24, utilization=44 / open_hours)


def test_seven_jobs_of_a_seventh_fill_a_shift_and_the_next_waits_for_the_morning():
    found = kpis(
        PLANT,
        settings="setting,value; horizon,1.2",
        calendars="calendar,start,end,hourly_cost; c,06:00,13:00,10",
        lines="line,site,calendar,machines; L,F,c,1",
        routings="line,product,unit_time,max_batch,unit_cost; L,P,1 h,1,1",
        orders=orders((0, "P", 8, "")),
    )
    assert_counts(found, produced_units=7, utilization=1, production_cost=7 + 70)


@pytest.mark.parametrize("seed", range(5))
def test_an_always_open_calendar_equals_no_calendar(seed):
    tables = random_network(seed, physical=False)
    opened = {name: tables[name].assign(calendar="all") for name in ("sites", "lanes", "lines")}
    opened["calendars"] = pd.DataFrame({"calendar": "all", "start": ["06:00", "18:00"], "end": ["18:00", "06:00"]})
    one, other = (twin.Simulation(twin.load(source)).run().kpis for source in (tables, tables | opened))
    pd.testing.assert_series_equal(one, other, check_exact=True)


def test_lines_share_a_crew_oldest_job_first_and_pay_for_its_hours():
    tables = {
        "calendars": "calendar,start,end; days,08:00,16:00",
        "crews": "crew,size,calendar,hourly_cost; hands,3,days,2",
        "lines": "line,site,crew,crew_size; K,F,hands,2; L,F,hands,2",
        "routings": "line,product,unit_time; K,A,1 h; K,X,1 h; L,B,1 h",
        "orders": orders((0, "A", 2, ""), (0.1, "B", 2, ""), (0.2, "X", 2, "")),
    }
    assert finishing_order(THREE, **tables) == "ABX"
    assert_counts(kpis(THREE, **tables), wait=12 / 24 - 0.1, production_cost=3 * 2 * 8 * 20)


def test_a_line_that_closes_frees_its_crew():
    found = kpis(
        THREE,
        calendars="calendar,end; mornings,12:00",
        crews="crew,size; hands,1",
        lines="line,site,crew,calendar; K,F,hands,mornings; L,F,hands,",
        routings="line,product,unit_time; K,A,1 h; L,B,1 h",
        orders=orders((0, "A", 15, ""), (0.25, "B", 6, "")),
    )
    assert_counts(found, wait=(27 + 12) / 2 / 24)


def test_a_changeover_overrides_the_setup_for_its_pair_only():
    found = kpis(
        THREE,
        routings="line,product,unit_time,setup_time,setup_cost; L,*,1 h,1 h,10",
        changeovers="line,from,to,time,cost; L,A,*,5 h,; L,A,X,,700; L,X,A,0,0",
        orders=orders(*((day, product, 1, "") for day, product in enumerate("ABAXA"))),
    )
    assert_counts(found, wait=(5 + 1 + 5 + 1 + 1 + 0) / 5 / 24, production_cost=10 + 10 + 10 + 700)


@pytest.mark.parametrize(
    ("rule", "order"), [("first_come", "ABXA"), ("due_date", "AXAB"), ("least_changeover", "AAXB")]
)
def test_sequencing_picks_the_next_job(rule, order):
    tables = {
        "lines": f"line,site,sequencing; L,F,{rule}",
        "routings": "line,product,unit_time,setup_time; L,*,1,2 h",
        "changeovers": "line,from,to,time; L,A,X,1 h",
        "orders": orders((0, "A", 1, 9), (0.1, "B", 1, 8), (0.2, "X", 1, 3), (0.3, "A", 1, 5)),
    }
    assert finishing_order(THREE, **tables) == order


def test_the_failure_clock_counts_busy_time_across_jobs():
    found = kpis(
        HOURLY,
        lines="line,site,time_between_failures,repair_time,hourly_cost; L,F,10 h,5 h,1",
        orders=orders((0, "P", 6, ""), (2, "P", 6, ""), (4, "P", 8, ""), (4.5, "P", 1, "")),
    )
    # The second job is broken into; the third ends just as the machine fails, which holds up the fourth.
    assert_counts(found, wait=(6 + 11 + 8 + 2) / 4 / 24, utilization=21 / 480, production_cost=21)


def test_breakdowns_follow_pollaczek_and_khinchine():
    rate, work, between, repair = 1.5, 0.4, 3, 0.6
    mean = work * (1 + repair / between)
    second_moment = mean**2 + work / between * 2 * repair**2
    model = build(
        PLANT,
        settings=LONG_RUN,
        demand=f"customer,product,interval; C,P,exponential({1 / rate})",
        lines="line,site,time_between_failures,repair_time; L,F,exponential(3),exponential(0.6)",
        routings="line,product,unit_time; L,P,0.4",
    )
    assert_theory(model, wait=mean + rate * second_moment / (2 * (1 - rate * mean)), utilization=rate * work)


def test_a_quality_hold_delays_the_output_but_frees_the_machine():
    found = kpis(
        PLANT,
        routings="line,product,unit_time,hold,emissions; L,P,1,3,0.5",
        orders=orders((0, "P", 2, ""), (1, "P", 2, "")),
    )
    assert_counts(found, wait=(5 + 6) / 2, on_hand=4 * 3 / 20, in_transit=0, emissions=2)


def test_a_planned_job_keeps_to_its_line_and_its_components_come_just_in_time():
    found = twin.Simulation(
        build(
            PLANT,
            sites="site,kind; S,supplier; F,factory; C,customer",
            products="product; P; M; N",
            supply="supplier,product,lead_time; S,M,3; S,N,1",
            lanes="origin,destination,transit_time; S,F,1; F,C,",
            bom="product,component,quantity; P,M,2; P,N,1",
            inventory="site,product,policy; F,*,on_demand; F,P,plan",
            lines="line,site; K,F; L,F",
            routings="line,product,batch_time,max_batch; K,P,1,; L,P,1,5",
            plan="product,start,quantity,line; P,10,10,L",
        )
    ).run()
    assert found.lines.jobs.tolist() == [0, 2]
    # Half of the components wait a day for the second batch.
    assert found.stocks.on_hand.tolist() == pytest.approx([10 / 20, 5 / 20, (5 * 9 + 5 * 8) / 20])


def test_a_planned_purchase_and_transfer():
    found = kpis(
        PLANT,
        sites="site,kind; S,supplier; F,warehouse; DC,warehouse; C,customer",
        supply="supplier,product,unit_cost; S,P,1",
        lanes="origin,destination,mode,transit_time; S,F,,; F,DC,road,4; F,DC,air,1; DC,C,,",
        inventory="site,product,policy; *,P,plan",
        lines="",
        routings="",
        plan="product,start,quantity,origin,destination,mode; P,2,9,S,F,; P,3,6,F,DC,air",
        orders=orders((0, "P", 6, "")),
    )
    assert_counts(found, purchase_cost=9, wait=4, on_hand=(9 + 3 * 17) / 20)


def test_a_fire_burns_goods_in_quality_hold():
    fire = "disruption,target,effect,factor,start; fire,F,stock,0.25,5"
    found = kpis(
        PLANT, routings="line,product,batch_time,hold; L,P,1,6", orders=orders((0, "P", 8, 7)), disruptions=fire
    )
    assert_counts(found, destroyed_units=6, fill_rate=0.25, wait=5 + 1 + 6)
