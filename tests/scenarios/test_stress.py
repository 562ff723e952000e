"""Outages that can be counted by hand."""

import numpy as np
import pandas as pd
import pytest
from support import PLANT, SHOP, assert_counts, build

import scenarios
import twin

SURVIVAL = SHOP | {
    "settings": "setting,value; horizon,100",
    "products": "product,price,value; P,3,0",
    "lanes": "origin,destination,transit_time; S,DC,2; DC,C,",
    "inventory": "site,product,policy,order_up_to; DC,P,base_stock,100",
    "demand": "customer,product,quantity,patience; C,P,10,0",
}
DUAL = SURVIVAL | {
    "sites": "site,kind,region; S,supplier,Asia; B,supplier,asia; DC,warehouse,Europe; C,customer,Moon",
    "supply": "supplier,product; S,P; B,P",
    "lanes": "origin,destination,transit_time,priority; S,DC,2,1; B,DC,2,2; DC,C,,",
}
NOISY = SURVIVAL | {"demand": "customer,product,interval,patience; C,P,exponential(0.1),0"}


def stress(tables, duration=30, start=20.5, replications=1, changes=None, **options):
    return scenarios.stress(build(tables, **changes or {}), duration, start, replications, **options).stress.set_index(
        "target"
    )


@pytest.mark.parametrize("replications", [1, 3])
def test_stock_and_pipeline_carry_the_first_days(replications):
    found = stress(SURVIVAL, replications=replications).select_dtypes("number")
    assert found.index.tolist() == ["DC", "S"]
    assert_counts(
        found.loc["S"].rename(None), time_to_survive=10.5, time_to_recover=2.5, unfilled_units=220, profit_loss=660
    )
    assert_counts(
        found.loc["DC"].rename(None), time_to_survive=0.5, time_to_recover=0.5, unfilled_units=300, profit_loss=900
    )


def test_the_service_curve_and_several_durations():
    results = scenarios.stress(build(SURVIVAL), ["1 w", 30], "2027-01-24 12:00", 1, shut="S")
    assert results.stress[["duration", "unfilled_units", "time_to_recover"]].to_numpy().tolist() == [
        [30, 220, 2.5],
        [7, 0, 0],
    ]
    assert results.stress.time_to_survive.isna().tolist() == [False, True]
    curve = results.service_curves.query("duration == 30")
    assert curve.day[curve.short].tolist() == curve.day[curve.fill_rate == 0].tolist() == list(range(31, 53))


def test_a_shortage_may_begin_after_the_reopening():
    changes = {
        "lanes": "origin,destination,transit_time; S,DC,20; DC,C,",
        "inventory": "site,product,policy,order_up_to; DC,P,base_stock,220",
    }
    found = stress(SURVIVAL, 5, 30.5, changes=changes, shut="S").loc["S"]
    assert (found.time_to_survive, found.time_to_recover) == (22.5, 20.5)


def test_a_gap_still_on_its_way_at_the_horizon_is_no_recovery():
    changes = {
        "lanes": "origin,destination,transit_time; S,DC,40; DC,C,",
        "inventory": "site,product,policy,order_up_to; DC,P,base_stock,470",
    }
    assert not stress(SURVIVAL, 30, 55, changes=changes, shut="S").recovered["S"]


def test_too_few_replications_to_see_a_shortage_are_flagged():
    found = pd.concat(stress(NOISY, 5, 20, 2, shut="DC", seed=seed) for seed in range(5))
    unseen = found[found.time_to_survive.isna()]
    assert len(unseen) and unseen.note.str.contains(r"may be short after (?:0 days|1 day)\b").all()


def test_an_unlimited_supplier_behind_a_backup_is_flagged():
    changes = {
        "sites": "site,kind,throughput; S,supplier,; B,supplier,; DC,warehouse,; W,warehouse,40; C,customer,",
        "lanes": "origin,destination,priority; S,DC,; B,W,; DC,C,1; W,C,2",
        "inventory": "site,product,policy,order_up_to; *,P,base_stock,40",
    }
    assert stress(DUAL, changes=changes).unlimited_backups.to_dict() == {"DC": "B", "S": "", "B": "", "W": ""}


def test_a_recovery_that_the_run_ends_before_is_flagged():
    found = stress(SURVIVAL, 75, shut="S").loc["S"]
    assert np.isnan(found.time_to_recover) and not found.recovered and "run ends" in found.note


@pytest.mark.parametrize(("small", "short"), [(0.4, False), (0.6, True)])
def test_a_day_is_short_above_a_twentieth_of_a_products_demand(small, short):
    changes = {
        "sites": "site,kind; S,supplier; DC,warehouse; Depot,warehouse; C,customer; K,customer",
        "products": "product; P; Bulk",
        "supply": "supplier,product; S,*",
        "lanes": "origin,destination; S,kind=warehouse; DC,C; Depot,K",
        "inventory": "site,product,policy; *,*,on_demand",
        "demand": f"customer,product,quantity; C,P,{10 - small}; K,P,{small}; C,Bulk,1000",
    }
    found = stress(SURVIVAL, changes=changes, shut="Depot").loc["Depot"]
    assert (found.time_to_survive == 0.5) == short == ("thinly" not in found.note)


def test_the_times_do_not_depend_on_the_horizon():
    changes = {
        "supply": "supplier,product,capacity; S,P,13",
        "demand": "customer,product,interval; C,P,exponential(0.1)",
    }
    short, long = (
        stress(NOISY, replications=60, changes=changes | {"settings": f"setting,value; horizon,{days}"})
        for days in (250, 500)
    )
    pd.testing.assert_frame_equal(*(found[["time_to_survive", "time_to_recover"]] for found in (short, long)))
    assert 60 < short.time_to_recover["S"] < 150


def test_noise_alone_makes_no_short_day():
    changes = {
        "settings": "setting,value; horizon,400",
        "inventory": "site,product,policy,reorder_point,order_up_to; DC,P,min_max,25,60",
        "supply": "supplier,product,lead_time; S,P,exponential(2)",
    }
    found = pd.concat(stress(NOISY, 0.02, 100, 30, changes, shut="DC", seed=seed) for seed in range(10))
    assert found.time_to_survive.isna().all() and (found.unfilled_units != 0).any()


@pytest.mark.parametrize(("capacity", "flagged"), [("", "B"), (50, "")])
def test_survival_on_an_unlimited_backup_is_flagged(capacity, flagged):
    found = stress(DUAL, changes={"supply": f"supplier,product,capacity; S,P,; B,P,{capacity}"})
    assert found.unlimited_backups.to_dict() == {"S": flagged, "B": "", "DC": ""}
    assert np.isnan(found.time_to_survive["S"])


@pytest.mark.parametrize(("machines", "flagged"), [("unlimited", "line:M"), (5, "")])
def test_so_is_an_unlimited_line(machines, flagged):
    changes = {
        "lines": f"line,site,machines; L,F,1; M,F,{machines}",
        "routings": "line,product,unit_time; L,P,0.1; M,P,0.1",
        "demand": "customer,product,due_in; C,P,1",
    }
    assert stress(PLANT, 5, 2, changes=changes, shut="lines").unlimited_backups["line:L"] == flagged


@pytest.mark.parametrize(
    ("shut", "unfilled"),
    [
        ("suppliers", {"S": 0, "B": 0}),
        ("Regions", {"region=Asia": 220, "region=Europe": 300}),
        ("pairs", {"B + S": 220, "B + DC": 300, "DC + S": 300}),
        ("lanes", {"S>DC": 0, "B>DC": 0, "DC>C": 300}),
        (["S>DC + B", "DC"], {"S>DC + B": 220, "DC": 300}),
    ],
)
def test_what_can_be_shut(shut, unfilled):
    assert stress(DUAL, shut=shut).unfilled_units.to_dict() == unfilled


def test_the_undisturbed_twin_is_simulated_once(monkeypatch):
    ran, replicate = [], twin.replicate

    def counting(model, numbers, *arguments, **options):
        ran.extend([bool(model.disruptions)] * len(numbers))
        return replicate(model, numbers, *arguments, **options)

    monkeypatch.setattr(twin, "replicate", counting)
    stress(DUAL, [5, 30], replications=4)
    assert (ran.count(False), ran.count(True)) == (4, 4 * 3 * 2)


@pytest.mark.parametrize("target", [0.99, 0.9, 0.5, 0.25])
def test_reverse_stress_finds_the_shortest_outage(target):
    found = scenarios.reverse_stress(
        build(DUAL), {"fill_rate": target}, 20.5, 1, shut=["DC", "S", "S + B"]
    ).reverse_stress
    days = int(99 * (1 - target)) + 1
    expected = pd.Series({"DC": days, "S + B": days + 8 if days < 70 else np.nan, "S": np.nan})
    pd.testing.assert_series_equal(found.set_index("target").duration[expected.index], expected, check_names=False)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"duration": 0}, "more than 0"),
        ({"duration": "soon"}, "not a length of time"),
        ({"start": 100}, "before 100"),
        ({"shut": "DD"}, "'DD' can't be shut"),
        ({"shut": "factories"}, "no factories"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(twin.InputError, match=message):
        stress(SURVIVAL, **options)


def test_a_target_that_is_missed_anyway_is_refused():
    with pytest.raises(twin.InputError, match="with nothing shut"):
        scenarios.reverse_stress(build(SURVIVAL), {"revenue": 1e6}, replications=1)
