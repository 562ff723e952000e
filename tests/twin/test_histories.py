"""Cells that use a history, and demand that is resampled from one."""

import re
from contextlib import suppress

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import PLANT, SHOP, build, faults, frames

import scenarios
import twin

TWO = SHOP | {
    "sites": "site,kind; S,supplier; T,supplier; DC,warehouse; C,customer",
    "lanes": "origin,destination; kind=supplier,DC; DC,C",
    "demand": "customer,product; C,P",
    "receipts": "Supplier,Days,ordered,got; S,2,2027-01-01,2027-01-02; s,4,2026-12-31,; T,9,2026-12-01,2026-12-31",
}


def lead_times(model):
    return [cell.mean for cell in model.network.supplies.lead_time]


@pytest.mark.parametrize(
    ("cell", "means"),
    [
        ("empirical(receipts.days)", [3, 9]),
        ("2 * Empirical(Receipts.DAYS) h", [0.25, 0.75]),
        ("fit(receipts.days)", [3, 9]),
        ("empirical(receipts.got - receipts.ordered)", [1.5, 30]),
    ],
)
def test_each_row_takes_the_history_that_shares_its_names(cell, means):
    model = build(TWO, supply=f"supplier,product,lead_time; *,P,{cell}")
    assert lead_times(model) == pytest.approx(means) and not model.warnings
    assert lead_times(twin.load(model.tables)) == lead_times(model)
    assert lead_times(model.edited({"table": "supply", "scale": {"lead_time": 2}})) == pytest.approx(
        2 * np.array(means)
    )


@pytest.mark.parametrize(
    ("table", "rows", "read"),
    [
        (
            "routings",
            "line,product,unit_time; L,*,empirical(past.x)",
            lambda model: model.network.routings.unit_time[0],
        ),
        (
            "lines",
            "line,site,time_between_failures,repair_time; L,F,9,empirical(past.x)",
            lambda model: model.network.lines.repair_time[0],
        ),
        (
            "lanes",
            "origin,destination,transit_time; F,C,empirical(past.x)",
            lambda model: model.network.routes.transit_time[0],
        ),
        (
            "disruptions",
            "disruption,target,duration; fire,F,empirical(past.x)",
            lambda model: model.disruptions[0].duration,
        ),
    ],
)
def test_any_random_cell_can_use_one(table, rows, read):
    past = "line,origin,disruption,x; L,F,fire,1; L,F,fire,2; M,G,flood,50"
    assert read(build(PLANT | {table: rows, "past": past, "demand": "customer,product; C,P"})).mean == 1.5


def test_a_name_without_history_is_a_fault_and_a_selector_falls_back_on_peers():
    receipts = "supplier,days; S,2; S,4"
    named = faults(TWO, supply="supplier,product,lead_time; S,P,1; T,P,fit(receipts.days)", receipts=receipts)
    assert named == [
        "supply, row 3, column lead_time: receipts has no usable row where supplier is 'T'. Check the names, or give a distribution."
    ]
    model = build(TWO, supply="supplier,product,lead_time; *,P,empirical(receipts.days)", receipts=receipts)
    assert lead_times(model) == [3, 3] and "supplier is 'T'" in model.warnings[0].problem


@pytest.mark.parametrize(
    ("cell", "message"),
    [
        ("fit(recipts.days)", "the model has no history 'recipts'"),
        ("fit(receipts.dys)", "there is no column 'dys'. Did you mean 'Days'?"),
        ("fit(days)", "fit takes a column of a history"),
        ("resample(receipts.days)", "only a quantity of demand can be resampled"),
        ("fit(receipts.ordered)", "no row has a value to fit"),
    ],
)
def test_a_wrong_reference_is_named(cell, message):
    assert message in faults(TWO, supply=f"supplier,product,lead_time; *,P,{cell}")[0]


def test_a_yield_from_history_must_be_a_share():
    assert (
        "the history's mean '3' is above 1" in faults(TWO, supply="supplier,product,yield; *,P,fit(receipts.days)")[0]
    )


def test_saved_results_keep_the_history_even_if_only_a_scenario_uses_it(tmp_path):
    edit = {"table": "supply", "set": {"lead_time": "empirical(receipts.days)"}}
    model = twin.load(frames(TWO, supply="supplier,product; *,P"), {"scenarios": {"real": {"edits": [edit]}}})
    scenarios.run(model, 2, scenario="real", out=tmp_path, workers=1)
    assert lead_times(scenarios.Results.open(tmp_path).model()) == [3, 9]


DAYS = pd.date_range("2023-01-02", periods=1456)


def sales(**products):
    return pd.DataFrame({"Date": DAYS[: len(next(iter(products.values())))], **products})


def simulated_demand(history, replications=20, days=364):
    """By replication, day and product."""
    tables = twin.starter_tables(history)
    tables["settings"].loc[1, "value"] = days
    found = scenarios.run(twin.load(tables), replications, daily_by="product", detail="days", workers=1).days
    return found.due_units.to_numpy().reshape(replications, days, -1)


def test_resampled_demand_keeps_its_runs_and_its_products_move_together():
    from scipy.signal import lfilter

    dice = np.random.default_rng(1)
    shared = lfilter([1], [1, -0.8], dice.normal(0, 6, len(DAYS)))
    past = sales(A=100 + shared, B=50 + shared / 2 + dice.normal(0, 2, len(DAYS)))
    drawn = simulated_demand(twin.read_demand(past))
    one, other = drawn[..., 0], drawn[..., 1]
    assert drawn.mean(axis=(0, 1)) == pytest.approx([past.A.mean(), past.B.mean()], rel=0.03)
    assert np.corrcoef(one.ravel(), other.ravel())[0, 1] == pytest.approx(past.A.corr(past.B), abs=0.03)
    assert np.corrcoef(one[:, 1:].ravel(), one[:, :-1].ravel())[0, 1] == pytest.approx(past.A.autocorr(), abs=0.07)
    assert one.sum(axis=1).std() > 0


def test_planted_weekdays_season_and_trend_go_on_into_the_future():
    def mean(dates):
        weekdays, years = np.array([1.4, 1.2, 1.2, 1.2, 1.4, 0.6, 0]), (dates - DAYS[728]).days / 365.25
        return 40 * weekdays[dates.day_of_week] * np.where(dates.month == 3, 1.55, 0.95) * (1 + 0.1 * years.to_numpy())

    history = twin.read_demand(sales(A=np.random.default_rng(2).poisson(mean(DAYS))))
    drawn, future = simulated_demand(history, days=91)[..., 0], pd.date_range(history.end, periods=91)
    assert not (drawn % 1).any() and not drawn[:, future.day_of_week == 6].any()
    for label in (future.day_of_week, future.month):
        assert np.bincount(label, drawn.mean(axis=0)) == pytest.approx(np.bincount(label, mean(future)), rel=0.06)
    expected = twin.load(twin.starter_tables(history)).expected_demand()[:91].A.sum()
    assert drawn.sum(axis=1).mean() == pytest.approx(expected, rel=0.02)


def test_noise_is_seldom_taken_for_a_pattern():
    noise = np.random.default_rng(3).poisson(2, (len(DAYS), 400))
    summary = twin.read_demand(sales(**{f"P{n}": each for n, each in enumerate(noise.T)})).summary()
    assert ((summary[["weekday_swing", "month_swing", "yearly_trend"]] != 0).mean() < 0.03).all()


MONTHS = pd.date_range("2026-01-01", periods=10, freq="MS")
UNITS = np.array([[2, 0, 0, 5, 0, 1, 0, 0, 3, 4], [1, 1, 0, 0, 2, 0, 0, 6, 0, 0]], float)
LONG = pd.DataFrame(
    [(MONTHS[t], "AB"[p], UNITS[p, t]) for p, t in zip(*UNITS.nonzero(), strict=True)],
    columns=["Order Date", "SKU", "Qty"],
)


@pytest.mark.parametrize(
    "table",
    [
        LONG,
        LONG.set_axis(["Invoiced", "Product Name", "UnitsSold"], axis=1).assign(
            Sales="$9", **{"Product Name": [*"AaAAABBbB"]}
        ),
        LONG.assign(**{"Order Date": LONG["Order Date"] + pd.offsets.BMonthEnd()}),
        pd.concat([LONG.assign(Qty=LONG.Qty / 2)] * 2),
        pd.DataFrame(
            {
                "when": MONTHS + pd.offsets.MonthEnd(),
                "A": UNITS[0],
                "B": UNITS[1],
                "Total": UNITS.sum(axis=0),
                "Note": "x",
            }
        ),
        pd.DataFrame(UNITS, ["A", "B"], MONTHS.strftime("%b-%y")).rename_axis("Part no"),
        pd.DataFrame([*UNITS, UNITS.sum(axis=0)], ["A", "B", "Grand Total"], MONTHS.strftime("%Y-%m"))
        .replace(0, None)
        .rename_axis("x"),
    ],
)
def test_every_layout_reads_alike_and_periods_without_orders_count(table):
    history = twin.read_demand(table)
    assert history.names["product"].tolist() == ["A", "B"] and history.units.T.tolist() == UNITS.tolist()
    assert history.end == pd.Timestamp("2026-11-01") and history.summary().pattern.tolist() == ["intermittent", "lumpy"]


def test_a_blank_among_zeros_and_the_time_before_a_launch_are_not_zeros():
    dice = np.random.default_rng(4)
    units = dice.poisson(5, (2, 280)).astype(float)
    units[0, 140:], units[1, :140] = np.nan, 0
    history = twin.read_demand(sales(A=units[0], B=units[1]))
    assert (
        simulated_demand(history).mean(axis=(0, 1)) == pytest.approx([5, 5], rel=0.08)
        and "start late for B" in history.notes[-1][0]
    )


def test_closed_days_stray_dates_and_a_missing_export_leave_the_level_alone():
    weekdays = sales(A=np.where(DAYS[:280].day_of_week < 5, 10, np.nan))
    assert simulated_demand(twin.read_demand(weekdays), 2).sum(axis=1) == pytest.approx(52 * 50)
    rows = pd.DataFrame({"date": [*DAYS[:100], *DAYS[150:250], pd.Timestamp("2016-03-01")], "quantity": 10})
    history = twin.read_demand(rows)
    assert np.nanmean(history.units) == 10 and "no row from 2023-04-12 to 2023-05-31" in history.notes[0][0]
    assert history.left_out == {"the date is far from all the others": 1}


@pytest.mark.parametrize("day", [1, 14, 15, 16, 17, 31])
def test_every_month_has_one_order_wherever_the_run_starts(day):
    months = pd.date_range("2022-01-01", periods=48, freq="MS")
    model = twin.load(
        twin.starter_tables(twin.read_demand({"date": months, "A": np.where(months.month == 2, 900, 100)}))
    )
    moved = model.edited({"table": "settings", "set": {"start": f"2026-08-{day:02}", "horizon": 365.4}})
    assert twin.Simulation(moved).run().kpis.ordered_units == pytest.approx(2000, abs=12)


def test_a_key_under_another_title_is_found_by_its_names():
    model = build(
        TWO, supply="supplier,product,lead_time; *,P,empirical(receipts.days)", receipts="Vendor,days; S,5; T,50"
    )
    assert lead_times(model) == [5, 50]


def test_scenarios_share_the_resampled_demand_and_a_surge_multiplies_it():
    model = twin.load(twin.starter_tables(twin.read_demand(sales(A=np.random.default_rng(5).gamma(2, 5, 200)))))
    surge = {"table": "disruptions", "add": {"disruption": "x", "target": "Market", "effect": "demand", "factor": 2}}
    variants = (
        model,
        model.edited({"table": "inventory", "set": {"cover": 1}}),
        model.edited(surge),
        model.edited({"table": "demand", "scale": {"quantity": 3}}),
    )
    units = np.array([twin.Simulation(each, 1).run().kpis.ordered_units for each in variants])
    assert units / units[0] == pytest.approx([1, 1, 2, 3])


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (LONG[:3], "it has 6 periods"),
        (LONG.assign(Qty=[1, -2, -2] * 3), "too much for returns"),
        (LONG.rename(columns={"Qty": "n"}), "no column is plainly the quantity"),
        (
            LONG.assign(Material="M", Item=10).drop(columns="SKU").assign(Item=range(len(LONG))),
            "could be Material or Item",
        ),
        (pd.concat([LONG.set_axis(["Invoiced", "No", "Shipped"], axis=1).assign(No=1)] * 2), "plainly the quantity"),
        ({"a": [1, 2], "b": [3, 4]}, "no column holds dates"),
    ],
)
def test_what_is_no_demand_is_refused(table, message):
    with pytest.raises(twin.InputError, match=re.escape(message)):
        twin.read_demand(table)


pieces = [
    "date",
    "product",
    "quantity",
    "2027-01-0",
    "1/2/27",
    "Jan-98",
    " 9:30",
    "1e9",
    *'0123456789,;\t\n\n\n".-% hA',
]


@given(
    st.lists(st.sampled_from(pieces), max_size=40).map("".join), st.sampled_from(["", "date,quantity\n", "date;A;B\n"])
)
@settings(max_examples=250)
def test_any_file_is_fitted_or_refused(tmp_path_factory, text, header):
    (file := tmp_path_factory.getbasetemp() / "past.csv").write_text(header + text)
    with suppress(twin.InputError):
        assert twin.fit(file, "quantity").overall.table["mean"][0] >= 0
    with suppress(twin.InputError):
        assert twin.read_demand(file).summary()["mean"].max() > 0


@pytest.mark.parametrize("days", [600, 300])
def test_a_product_whose_sales_have_ended_gets_no_demand(days):
    sales = pd.DataFrame({"date": pd.date_range("2025-01-01", periods=days), "Old": 20, "New": 5})
    sales.loc[days - 120 :, "Old"] = 0
    model = twin.load(twin.starter_tables(twin.read_demand(sales)))
    sold = twin.Simulation(model).run().stocks.set_index("product").ordered_units
    assert sold.New == 5 * 365 and sold.Old == 0
    assert "sales have ended" in str(model.warnings[0])
