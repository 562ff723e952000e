"""Tables as they come: out of order, with gaps, codes and rare cases."""

import numpy as np
import pandas as pd
import pytest

import analytics
import twin


def series(days, seed=0):
    return pd.DataFrame({"Order Date": days, "y": np.random.default_rng(seed).normal(size=len(days))})


DAYS = pd.date_range("2027-01-01", periods=130)


def test_the_only_dates_are_the_time_in_any_order():
    rows = series(DAYS)
    rows.loc[100:, "y"] += 10
    assert analytics.monitor(rows[::-1], "y")[1].headline.startswith("y shifted up at 2027-04-11")
    with pytest.raises(twin.InputError, match="Order Date or due"):
        analytics.monitor(rows.assign(due=DAYS), "y")


def test_the_store_waits_for_values_and_refuses_a_mistyped_year():
    rows = series(DAYS)
    watch, later = analytics.monitor(rows[:100], "y")[0], rows[100:]
    assert len(watch.score(later.assign(y=later.y[:3])).points) == 3
    with pytest.raises(twin.InputError, match="between 2027-04-13 and 2028-04-14"):
        watch.score(series(pd.to_datetime(["2028-04-14"])))
    found = watch.score(later.assign(y=later.y + 50))
    assert found.headline.startswith("y shifted up at 2027-04-14") and "3 rows up to 2027-04-13" in found.notes[0]


def test_working_days_have_their_own_week(tmp_path):
    rows = series(days := pd.bdate_range("2027-01-04", periods=150))
    rows["y"] += 8 * (days.day_of_week == 4) + 10 * (days >= "2027-07-05")
    watch, found = analytics.monitor(rows, "y")
    assert found.headline.startswith("y shifted up at 2027-07-05")
    watch.save(tmp_path / "store.json")
    ahead = analytics.Monitor.open(tmp_path / "store.json").forecast(5)
    assert ahead.time.dt.day_of_week.tolist() == [0, 1, 2, 3, 4]
    assert ahead.expected.tolist() == pytest.approx([10, 10, 10, 10, 18], abs=1.5)


def test_five_years_of_months_have_a_season():
    rows = series(months := pd.date_range("2020-01-01", periods=60, freq="MS"))
    assert analytics.monitor(rows.assign(y=rows.y + 20 * (months.month == 12)), "y")[1].shocks.empty


def test_a_cause_precedes_its_effect_in_a_table_with_the_newest_first():
    rows = series(DAYS).assign(x=np.random.default_rng(1).normal(size=130))
    tests = analytics.regress(rows.assign(y=rows.y + rows.x.shift())[::-1], "y ~ x", "var").tables["granger"]
    assert tests.cause[tests.p_value < 0.001].tolist() == ["x"]


@pytest.fixture
def rows():
    dice = np.random.default_rng(2)
    table = pd.DataFrame({"order": range(2000), "x": dice.normal(size=2000), "noise": dice.normal(size=2000)})
    table = table.assign(g=dice.choice([*"ab"], 2000), h=dice.choice([*"uv"], 2000), day=table.order // 20)
    return table.assign(late=dice.random(2000) < 1 / (1 + np.exp(3 - table.x)))


def test_long_codes_stay_apart_and_each_cell_has_its_mean(rows):
    rows = rows.assign(sku=2000101 + (rows.g == "b"), y=rows.noise + 10 * ((rows.g == "a") & (rows.h == "v")))
    assert analytics.regress(rows, "y ~ C(sku)").estimates["sku[2000102]"] == pytest.approx(-5, abs=0.5)
    cells = rows.groupby(["g", "h"]).y.transform("mean")
    assert analytics.regress(rows, "y ~ g:h").predict(rows).tolist() == pytest.approx(cells.tolist())


def test_what_cannot_be_fitted_is_said(rows):
    with pytest.raises(twin.InputError, match="ended must be 1"):
        analytics.regress(rows.assign(t=np.exp(rows.noise), ended=1 + rows.late), "t ~ x", "cox", event="ended")
    with pytest.raises(twin.InputError, match="z doesn't vary"):
        analytics.regress(rows.assign(z=1.0), "x ~ s(z)")
    never = rows.assign(late=rows.late & (rows.g == "a"))
    assert "perfectly" in analytics.regress(never, "late ~ g", "logistic").notes[0]


def test_uneven_spread_is_no_bend(rows):
    parts = (part.assign(y=part.x + part.noise * np.exp(part.x / 2)) for _, part in rows.groupby(rows.order // 100))
    assert sum(not analytics.advise(part, "y ~ x").checks.holds[0] for part in parts) <= 1


def test_a_rare_case_is_predicted_under_its_own_name(rows):
    assert analytics.shuffle_target(rows, "late ~ x", shuffles=19).p_value == 0.05
    rows = rows.assign(status=np.where(rows.pop("late"), "late", "on time"))
    found = analytics.classify(rows, "status", "linear", time="day")
    assert found.target == "status = late" and found.test.base_rate < 0.15 and not found.rebuild
    assert analytics.classify(rows.assign(new=rows.x.where(rows.day > 80)), "status", time="day").test.auc > 0.55


@pytest.mark.parametrize(
    ("rhythm", "year", "count"),
    [
        ("W-MON", 365.25 / 7, 131),
        ("W-FRI", 365.25 / 7, 104),
        ("2W", 365.25 / 14, 60),
        ("4W", 365.25 / 28, 40),
        ("30D", 365.25 / 30, 40),
        ("ME", 12, 36),
        ("WOM-1MON", 12, 36),
        ("QS", 4, 24),
        ("YE", 1, 24),
        ("h", 24, 100),
        ("15min", 96, 220),
    ],
)
@pytest.mark.parametrize("trend", [False, True])
def test_a_clean_series_of_any_rhythm_is_quiet_until_it_jumps(rhythm, year, count, trend):
    rows = series(stamps := pd.date_range("2001-01-01", periods=count + 12, freq=rhythm))
    rows["y"] += 100 + 10 * np.sin(2 * np.pi * rows.index / year) + 0.5 * trend * rows.index
    watch, quiet = analytics.monitor(rows[:-1], "y", until=stamps[count - 1], trend=trend, rate=0.001)
    assert quiet.shocks.empty
    assert (quiet.points.high - quiet.points.low).max() < 6
    assert watch.score(rows[-1:].assign(y=rows.y + 12)).shocks["size"].tolist() == [pytest.approx(12, abs=4)]


def test_weeks_may_begin_anew_each_year():
    stamps = [pd.Timestamp(year, 1, 1) + pd.Timedelta(weeks=week) for year in range(2020, 2025) for week in range(52)]
    rows = series(pd.DatetimeIndex(stamps))
    rows["y"] += 10 * np.sin(2 * np.pi * rows.index / 52) + 12 * (rows.index == 250)
    assert analytics.monitor(rows, "y", rate=0.001)[1].shocks.time.tolist() == [stamps[250]]


def test_hours_that_never_have_a_row_are_no_obstacle_but_repeated_regressors_are():
    hours = pd.date_range("2027-01-01", periods=24 * 20, freq="h")
    rows = series(hours[(hours.hour >= 8) & (hours.hour < 16)])
    assert analytics.monitor(rows, "y", rate=0.001)[1].shocks.empty
    with pytest.raises(twin.InputError, match="can't be told"):
        analytics.monitor(rows.assign(a=rows.index % 7, b=rows.index % 7 * 1e9), "y", regressors=["a", "b"])


@pytest.mark.parametrize(
    "analyse",
    [
        lambda rows: analytics.regress(rows, "y ~ x"),
        lambda rows: analytics.advise(rows, "y ~ x"),
        lambda rows: analytics.select(rows, "y ~ x", "lasso"),
        lambda rows: analytics.select(rows, "y ~ x", "averaging"),
        lambda rows: analytics.explain(rows, "y", "Order Date"),
        lambda rows: analytics.monitor(rows, "y", until="2027-04-10")[1],
        lambda rows: analytics.shuffle_target(rows, "y ~ x", "linear", 19),
        lambda rows: analytics.classify(rows.assign(y=rows.y.gt(0).where(rows.y.notna())), "y ~ x", "linear"),
    ],
)
def test_rows_left_out_are_counted_and_most_is_too_many(analyse):
    rows = series(DAYS[:100]).assign(x=np.random.default_rng(1).normal(size=100))
    rows.attrs["notes"] = ("A remark on reading.",)
    notes = analyse(rows.assign(y=rows.y.mask(rows.index % 10 == 3))).notes
    assert notes[0] == "A remark on reading." and notes[1].startswith("10 of 100 rows (10.0%) are left out")
    with pytest.raises(twin.InputError, match=r"60 of 100 rows \(60.0%\) are left out"):
        analyse(rows.assign(y=rows.y.mask(rows.index % 10 < 6)))


def test_a_monitor_scores_the_day_after_a_blank_weekend_and_names_what_it_lacks():
    rows = series(DAYS[:63]).assign(x=np.random.default_rng(1).normal(size=63))
    past = rows[:60].assign(x=rows.x.mask(rows.index % 10 == 3))
    watch, fitted = analytics.monitor(past, ["y", "x"], until=DAYS[59])
    assert fitted.notes == ["6 of 60 rows (10.0%) are left out of one series' fit, for blanks in x."]
    scores = watch.score(rows[60:].assign(y=[np.nan, np.nan, 50]))
    assert scores.notes == ["2 of 3 rows (66.7%) are left out of the scores, for blanks in y."]
    assert "y" in scores.shocks.series.tolist()
    ahead = watch.forecast(pd.DataFrame({"Order Date": [*DAYS[63:66], pd.NaT]}))
    assert "1 of 4 rows (25.0%)" in ahead.attrs["notes"][0]
