"""Shocks are dated and told apart, and a store scores as the whole series would."""

import json

import numpy as np
import pandas as pd
import pytest
from statsmodels.tsa.statespace.mlemodel import MLEModel

import analytics
import twin


def series(seed, steps=200):
    dice = np.random.default_rng(seed)
    price, months = dice.normal(size=steps), pd.date_range("2000-01-01", periods=steps, freq="MS")
    shared = dice.normal(0, 0.2, steps).cumsum() + 3 * np.sin(months.month * np.pi / 6)
    noise = dice.multivariate_normal([0, 0], [[1, 0.6], [0.6, 1]], steps)
    return pd.DataFrame(
        {"date": months, "price": price, "a": 50 + shared - 2 * price + noise[:, 0], "b": 20 + shared + noise[:, 1]}
    )


def fitted(rows, **options):
    return analytics.monitor(rows, ["a", "b"], "date", rows.date[149], regressors=["price"], rank=1, **options)


def test_an_outlier_and_a_shift_are_dated_and_told_apart():
    rows = series(1)
    rows.loc[160, "b"] += 7
    rows.loc[180:, "a"] -= 5
    shocks = fitted(rows)[1].shocks
    assert shocks[["time", "series", "kind"]].to_numpy().tolist() == [
        [rows.date[160], "b", "outlier"],
        [rows.date[180], "a", "level shift"],
    ]
    assert shocks["size"].tolist() == pytest.approx([7, -5], abs=1.6)


def test_scoring_from_the_store_equals_filtering_the_whole_series(tmp_path):
    rows, sizes = series(2, 260), []
    rows.loc[255, "b"] = np.nan
    fitted(rows[:150], rate=1e-4, trend=True)[0].save(store := tmp_path / "store.json")
    for first in range(150, 260, 22):
        watch = analytics.Monitor.open(store)
        scores = watch.score(rows[: first + 22].drop(index=170, errors="ignore"))
        watch.save(store)
        sizes.append(store.stat().st_size)
    assert max(sizes) < 1.05 * min(sizes) and json.loads(store.read_text())["format"] == 1
    rows.loc[170, ["a", "b"]] = np.nan
    table, structure = ((rows[["a", "b", "price"]] - watch.centres) / watch.scales).to_numpy(), watch.window.structure

    def whole(trace):
        """With the trace of a shock as one more regressor, whose estimate over its error is the Z."""
        size, (noise, moves) = structure.size + 1, structure.covariances(watch.window.parameters)
        model = MLEModel(table[:, :2], size, initialization="diffuse")
        model["design"] = np.concatenate(
            [structure.loadings(np.arange(260), table[:, 2:]), trace[:, :, None]], axis=2
        ).transpose(1, 2, 0)
        model["transition"], model["selection"] = (
            np.pad(structure.transition, (0, 1)) + np.diag([0] * (size - 1) + [1]),
            np.eye(size),
        )
        model["obs_cov"], model["state_cov"] = noise, np.pad(moves, (0, 1))
        found = model.ssm.filter()
        return found.filtered_state[-1, -1] / found.filtered_state_cov[-1, -1, -1] ** 0.5, found.forecasts

    steps, stored = np.arange(260)[:, None], watch.statistics().loc[rows.date[254], "a"]
    assert stored["level shift"] == pytest.approx(whole((steps >= 254) * np.array([1.0, 0]))[0], abs=1e-6)
    score, forecasts = whole((steps == 254) * np.array([1.0, 0]))
    assert stored["outlier"] == pytest.approx(score, abs=1e-6)
    assert scores.points.query("series == 'a'").expected[:10].to_numpy() == pytest.approx(
        forecasts[0, 238:248] * watch.scales[0] + watch.centres[0]
    )


def test_false_alarms_come_at_the_stated_rate():
    dice = np.random.default_rng(3)
    rows = {"y": dice.normal(0, 0.3, 6000).cumsum() + dice.normal(size=6000)}
    points = analytics.monitor(rows, "y", until=3000, rate=0.05, window=4)[1].points
    assert points.flagged.mean() == pytest.approx(0.05, abs=0.015)
    assert points.value.between(points.low, points.high).mean() == pytest.approx(0.9, abs=0.02)


def test_an_accepted_break_is_the_new_normal_and_regressors_move_the_forecast():
    rows = series(4)
    rows.loc[170:, "a"] += 12
    watch, scores = fitted(rows[:172])
    assert scores.shocks.time.tolist() == [rows.date[170]]
    watch.accept(rows.date[170], "A")
    later = watch.score(rows)
    assert later.shocks.empty and (later.points.value - later.points.expected).abs().mean() < 1.3
    cheap, dear = (watch.forecast({"price": [each] * 3}) for each in (0, 1))
    assert (dear.expected - cheap.expected).tolist() == pytest.approx([-2, 0] * 3, abs=0.25)
    assert cheap.time[0] == pd.Timestamp("2016-09-01") and watch.score(rows).points.empty


def test_a_store_replaces_nothing_else_and_bad_rows_are_named(tmp_path):
    watch = fitted(series(5)[:150])[0]
    (file := tmp_path / "mine.json").write_text('{"kind": 1}')
    for action, message in (
        (lambda: watch.save(file), "is no score store"),
        (lambda: watch.score(series(5).iloc[[160, 160]]), "is extra or between two"),
        (lambda: watch.accept("2001-01-01"), "Only a break from 2011-10-01"),
        (lambda: fitted(series(5).assign(price=1)), "price doesn't vary"),
    ):
        with pytest.raises(twin.InputError, match=message):
            action()
    assert file.read_text() == '{"kind": 1}'


def test_a_departure_from_simulated_runs_is_dated_and_its_p_value_is_fair():
    from scipy.signal import lfilter

    runs = lfilter([1], [1, -0.6], np.random.default_rng(6).normal(size=(400 * 20, 60)))
    chances = np.array([analytics.departure(each[0], each[1:]).p_value for each in runs.reshape(400, 20, 60)])
    assert (chances <= 0.1).mean() == pytest.approx(0.1, abs=0.04)
    found = analytics.departure(runs[-1] + 4 * (np.arange(60) >= 35), runs[:199])
    assert abs(found.step - 35) <= 1 and found.p_value == 1 / 200


def weeks(**columns):
    return pd.DataFrame({"date": pd.date_range("2027-01-04", periods=60, freq="7D"), **columns})


def test_a_constant_is_watched_and_its_first_fall_is_flagged():
    rows = weeks(fill=1.0, lost=0.0, cost=np.random.default_rng(0).normal(50, 2, 60))
    assert analytics.monitor(rows, ["fill", "lost"])[1].shocks.empty
    rows.loc[45, "fill"] = 0.97
    shocks = analytics.monitor(rows, ["fill", "lost", "cost"], rate=1e-3)[1].shocks
    assert shocks[["time", "series", "kind"]].to_numpy().tolist() == [[rows.date[45], "fill", "outlier"]]
    assert shocks["size"][0] == pytest.approx(-0.03, abs=1e-3)


@pytest.mark.parametrize(("title", "whole"), [("fill", 1), ("fill %", 100)])
def test_the_bands_of_a_share_stay_within_its_whole(title, whole, tmp_path):
    shares = np.random.default_rng(0).beta(0.5, 0.2, 60) * 0.999
    watch, scores = analytics.monitor(weeks(**{title: whole * shares}), [title])
    watch.save(tmp_path / "store.json")
    for bands in (scores.points, analytics.Monitor.open(tmp_path / "store.json").forecast(50)):
        assert bands.low.min() >= 0 and bands.high.max() == whole


def test_a_series_that_passes_1_is_no_share():
    delay = np.random.default_rng(0).uniform(0.5, 1, 60) + 3 * (np.arange(60) >= 40)
    watch, scores = analytics.monitor(weeks(delay=delay), ["delay"])
    assert scores.points.value.tolist() == pytest.approx(delay[len(scores.fitted) :])
    assert watch.forecast(1).expected[0] == pytest.approx(3.75, abs=0.2)
