"""Lead times in `wd`. Day 0 is Monday 2027-01-04."""

import numpy as np
import pytest
from support import SHOP, build, faults, frames, orders, outcome, write

import optimizer
import twin
from twin.toolkit import Draft, DraftTable

BUYER = SHOP | {"settings": "setting,value; horizon,60", "supply": "supplier,product,lead_time; S,P,5 wd"}
WITH_HOURS = "site,kind,calendar; S,supplier,own; DC,warehouse,; C,customer,"


def supply(lead_time):
    return f'supplier,product,lead_time; S,P,"{lead_time}"'


def strike(start, duration, effect="capacity", factor=0):
    return f"disruption,target,start,duration,effect,factor; strike,S,{start},{duration},{effect},{factor}"


def receipts(model, replication=0):
    events = twin.Simulation(model, replication=replication, trace=True).run().events
    return events.query("event == 'received' and site == 'DC'").time.tolist()


def arrival(placed, **changes):
    (time,) = receipts(build(BUYER, orders=orders((placed, "P", 1)), **changes))
    return time


@pytest.mark.parametrize(
    ("placed", "lead_time", "ready"),
    [
        ("2027-01-04 10:00", "5 wd", 7 + 10 / 24),
        (0, "5 WD", 7),
        (4.75, "0.5wd", 7.25),
        (5.5, "1 wd", 8),
        (5.5, "0 wd", 5.5),
        (3, "12 wd", 21),
        (3, "2 * discrete(1: 1) wd", 7),
    ],
)
def test_without_a_calendar_monday_to_friday_count(placed, lead_time, ready):
    assert arrival(placed, supply=supply(lead_time)) == pytest.approx(ready)


def test_every_order_agrees_with_numpys_business_days():
    holidays = ["2027-01-13", "2027-01-22", "2027-01-23"]
    closures = "".join(f"; own,,{day},{day},yes" for day in holidays)
    dates = np.arange("2027-01-06", "2027-02-06", dtype="datetime64[D]")
    model = build(
        BUYER,
        settings="setting,value; horizon,60; start,2027-01-06",
        sites=WITH_HOURS,
        calendars=f"calendar,days,first,last,closed; own,Tue-Sat,,,{closures}",
        orders=orders(*[(date, "P", 1) for date in dates]),
    )
    ready = np.busday_offset(dates, 5, "forward", weekmask="0111110", holidays=holidays)
    assert receipts(model) == (ready - dates[0]).astype(int).tolist()


@pytest.mark.parametrize(
    ("hours", "placed", "ready"),
    [
        pytest.param("all,,", 0.5, 5.5, id="a calendar that never closes has seven"),
        pytest.param("Mon-Fri,08:00,16:00", 0.5, 7.5, id="a short day counts whole"),
        pytest.param("Mon-Fri,22:00,06:00", 0.95, 7.95, id="Friday's night makes no working day of Saturday"),
        pytest.param("Mon-Fri,08:00,16:00", 0.75, 8 + 8 / 24, id="it still ships only while open"),
    ],
)
def test_the_suppliers_calendar_says_which_days_count(hours, placed, ready):
    calendars = f"calendar,days,start,end; own,{hours}"
    assert arrival(placed, sites=WITH_HOURS, calendars=calendars) == pytest.approx(ready)


def test_a_start_within_a_day_keeps_the_dates():
    settings = "setting,value; horizon,20; start,2027-01-08 18:00"
    assert arrival(0, settings=settings, supply=supply("1 wd")) == pytest.approx(3)


@pytest.mark.parametrize(
    ("disruption", "ready"),
    [
        pytest.param(strike(5, 2), 9.5, id="shut for the weekend"),
        pytest.param(strike(4, 4), 11.5, id="shut from Friday to Monday"),
        pytest.param(strike(3, 5), 14.5, id="three lost days take in a second weekend"),
        pytest.param(strike(1, 4.5), 14, id="placed while shut"),
        pytest.param(strike(8, 5), 15.5, id="shut when it would be ready"),
        pytest.param(strike(0, 9, "time", 2), 16.5, id="twice as many working days"),
        pytest.param(strike(0, 9, "time", 0.4), 4.5, id="quicker"),
    ],
)
def test_disruptions_act_on_working_time(disruption, ready):
    assert arrival(2.5, disruptions=disruption) == pytest.approx(ready)


def test_the_lead_time_starts_after_the_turn_at_capacity():
    assert arrival(3, supply="supplier,product,lead_time,capacity; S,P,1 wd,0.4") == pytest.approx(8)


def causes(**changes):
    waiting = {"supply": supply("1 wd"), "demand": "customer,product,quantity,due_in; C,P,0,2.5"}
    found = outcome(BUYER | waiting, **changes).shortages
    return found.groupby("cause", observed=True).units.sum().to_dict()


def test_a_weekend_is_no_holdup_but_a_disruption_is():
    assert causes(orders=orders((4, "P", 6))) == {"policy": 6}
    assert causes(orders=orders((4, "P", 6)), disruptions=strike(5, 2)) == {"policy": 6}
    assert causes(orders=orders((3, "P", 6)), disruptions=strike(0, 9, "time", 2)) == {"disruption": 6}
    assert causes(orders=orders((3, "P", 6)), disruptions=strike(3.5, 1)) == {"disruption": 6}


def open_purchase(cells, **changes):
    pipeline = f"origin,destination,product,quantity,placed,arrives; S,DC,P,1,{cells}"
    return build(BUYER, pipeline=pipeline, **changes)


@pytest.mark.parametrize(
    ("cells", "changes", "arrives"),
    [
        pytest.param("-6,", {}, 1, id="six days old, and four of them worked"),
        pytest.param("-40,", {"supply": supply("30 wd")}, 2, id="older than the calendars reach"),
        pytest.param("-8,", {"lanes": "origin,destination,transit_time; S,DC,3; DC,C,"}, 3, id="just leaving"),
        pytest.param("-10,", {"lanes": "origin,destination,transit_time; S,DC,4; DC,C,"}, 1, id="on the road"),
        pytest.param(",5.5", {}, 5.5, id="promised for a Saturday"),
        pytest.param(",8", {"disruptions": strike(4, 3)}, 9, id="shut from Friday to Sunday"),
        pytest.param(",3", {"disruptions": strike(0, 9, "time", 2)}, 8, id="slowed"),
    ],
)
def test_an_open_purchase_counts_them_too(cells, changes, arrives):
    model = open_purchase(cells, **changes)
    assert receipts(model) == [pytest.approx(arrives)]
    if "disruptions" not in changes:
        assert model.network.pipeline.mean_arrivals == pytest.approx([arrives])


def test_a_random_lead_time_has_what_its_working_age_leaves():
    # Placed on Thursday, it is 2 wd old, so 0 to 10 are left: two weeks without their weekends.
    model = open_purchase("-4,", supply=supply("uniform(0, 12) wd"))
    assert model.network.pipeline.mean_arrivals == pytest.approx([6], rel=0.02)
    times = np.array([receipts(model, replication)[0] for replication in range(40)])
    assert (times % 7 < 5).all()
    assert 9 < times.max() < 12


def test_a_fitted_lead_time_may_be_in_working_days():
    history = "days,placed,shipped; " + "; ".join(["3,2026-12-01,2026-12-04"] * 12)
    assert arrival(3, supply=supply("fit(receipts.days) wd"), receipts=history) == 8
    assert arrival(3, supply=supply("2 * empirical(receipts.days) wd"), receipts=history) == 11
    (fault,) = faults(BUYER, supply=supply("fit(receipts.shipped - receipts.placed) wd"), receipts=history)
    assert "row 2" in fault
    assert "calendar days" in fault


@pytest.mark.parametrize(
    "changes",
    [
        {"lanes": "origin,destination,transit_time; S,DC,2 wd; DC,C,"},
        {"lanes": 'origin,destination,transit_time; S,DC,"gamma(2, 1) wd"; DC,C,'},
        {"supply": "supplier,product,delay; S,P,2 wd"},
        {"demand": "customer,product,due_in; C,P,2 wd"},
        {"orders": orders(("2 wd", "P", 1))},
    ],
)
def test_no_other_column_takes_them(changes):
    (fault,) = faults(BUYER, **changes)
    assert "row 2" in fault
    assert "only a supplier's lead_time can be in working days" in fault


def test_the_mean_is_in_calendar_days():
    demand = "customer,product; C,P"
    assert build(BUYER, demand=demand).longest_lead_time() == pytest.approx(7)
    calendars = "calendar,days,first; own,Mon Thu,20"
    assert build(BUYER, demand=demand, sites=WITH_HOURS, calendars=calendars).longest_lead_time() == pytest.approx(17.5)


def test_a_planner_expects_an_open_order_by_its_working_days():
    simulation = twin.Simulation(build(BUYER, supply=supply("1 wd"), orders=orders((4.5, "P", 1))))
    simulation.env.run(until=5)
    assert simulation.position().receipts.arrives == pytest.approx([7.5])


@pytest.mark.parametrize(("bucket", "transit"), [(1, 0), (1, 1.5), (7, 2)])
def test_a_plan_orders_in_time_across_weekends_and_holidays(bucket, transit):
    model = build(
        BUYER,
        settings="setting,value; horizon,28",
        sites=WITH_HOURS,
        calendars="calendar,days,first,last,closed; own,Mon-Fri,,,; own,,15,16,yes",
        supply=supply("2 wd"),
        lanes=f"origin,destination,transit_time; S,DC,{transit}; DC,C,",
        inventory="site,product,policy,holding_cost,initial; DC,P,plan,0.1,0",
        demand="customer,product,quantity,patience,lost_cost; C,P,0,0,9",
        orders=orders(*[(day, "P", 3) for day in range(7, 28)]),
    )
    plan = optimizer.plan(model, bucket)
    planned = model.edited(*plan.edits)
    assert plan.promised["fill_rate"] == twin.Simulation(planned).run().kpis.fill_rate == 1
    assert receipts(planned) == pytest.approx(plan.rows.end.tolist(), abs=1e-4)


def test_edits_keep_the_unit_and_tell_it_from_days():
    model = build(BUYER, orders=orders((0, "P", 1)))
    slower = model.edited({"table": "supply", "where": {"lead_time": "5.0wd"}, "scale": {"lead_time": 2}})
    assert receipts(slower) == [14]
    random = build(BUYER, supply=supply("discrete(5: 1) wd"), orders=orders((0, "P", 1)))
    assert receipts(random.edited({"table": "supply", "scale": {"lead_time": 2}})) == [14]
    with pytest.raises(twin.ModelError, match="no row"):
        model.edited({"table": "supply", "where": {"lead_time": 5}, "set": {"lead_time": 1}})


def test_a_lever_sets_working_days_and_never_drops_them_unasked():
    def with_range(*ends):
        lever = {"table": "supply", "set": "lead_time", "range": list(ends)}
        return twin.load(frames(BUYER, orders=orders((0, "P", 1))), {"levers": {"lead": lever}})

    model = with_range("3 wd", "8 wd")
    assert model.check_levers(["lead"]) == ()
    assert receipts(model.edited(model.levers["lead"].at(6))) == [8]
    with pytest.raises(twin.ModelError, match="calendar days would replace"):
        with_range(3, 8).check_levers(["lead"])


def test_a_sync_keeps_the_unit_and_counts_from_its_own_weekday(tmp_path):
    chain = write(tmp_path / "chain", BUYER, demand="customer,product,quantity; C,P,0")
    (chain / "supply.csv").write_text("supplier;product;lead_time\nS;P;2,5 wd\n")
    pipeline = "origin,destination,product,quantity,placed; S,DC,P,4,2027-03-11"
    snapshot = write(tmp_path / "snapshot", {"stock": "site,product,quantity; DC,P,0", "pipeline": pipeline})
    assert receipts(twin.sync(chain, snapshot, "2027-03-12").model) == [3.5]


def test_the_editor_takes_them_in_a_table_with_decimal_commas(tmp_path):
    folder = write(tmp_path / "chain", BUYER, orders=orders((3, "P", 1)))
    (folder / "supply.csv").write_text("supplier;product;lead_time;unit_cost\nS;P;5 wd;1,5\n")
    draft = DraftTable(Draft.open(folder), "supply").with_typed(0, "lead_time", "2.5 wd")
    assert receipts(draft.model) == [7.5]
