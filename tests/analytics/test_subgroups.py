"""The search finds what was planted, and nothing in noise."""

import numpy as np
import pandas as pd
import pytest

import analytics


def table(seed, rows=30_000, columns=6):
    dice = np.random.default_rng(seed)
    frame = pd.DataFrame({f"c{n}": dice.choice([*"abcdefg"[: 3 + n % 5]], rows) for n in range(columns)})
    days = pd.Timestamp("2027-01-01") + pd.to_timedelta(dice.integers(0, 120, rows), "D")
    return frame.assign(size=dice.uniform(0, 120, rows), date=days, y=dice.normal(size=rows)), np.asarray(
        days >= "2027-03-02"
    )


def test_planted_groups_are_found_in_turn_and_their_parts_add_up():
    frame, after = table(1)
    deep, wide = (frame.c0 == "a") & (frame.c1 == "b") & (frame.c2 == "c"), frame["size"] > 99
    found = analytics.explain(frame.assign(y=frame.y + after * (2 * deep - 0.3 * wide)), "y", "date", "2027-03-02")
    groups = found.subgroups
    assert (
        groups.conditions.tolist() == [{"c0": "a", "c1": "b", "c2": "c"}, {"size": "> 99"}]
        and (groups.kind == "rate").all()
    )
    assert groups.part.tolist() == pytest.approx([2 / 60, -0.3 / 6], abs=0.012) and abs(found.unexplained) < 0.03
    assert groups.before[0] == pytest.approx(frame.y[deep & ~after].mean())


def test_the_simplest_description_wins_and_the_date_is_found():
    frame, after = table(2)
    frame = frame.assign(y=frame.y + 2 * after * (frame.c1 == "b"), copy=frame.c1 + frame.c0)
    found = analytics.explain(frame, "y", "date")
    assert found.subgroups.conditions.tolist() == [{"c1": "b"}] and found.change == pd.Timestamp("2027-03-02")


def test_a_change_everywhere_names_no_group():
    frame, after = table(3)
    assert analytics.explain(frame.assign(y=frame.y + after), "y", "date", "2027-03-02").subgroups.kind.tolist() == [
        "everywhere"
    ]


def test_a_change_of_mix_is_told_from_one_of_rate():
    frame, after = table(4)
    is_air = np.random.default_rng(0).random(len(frame)) < np.where(after, 0.5, 0.2)
    found = analytics.explain(
        frame.assign(mode=np.where(is_air, "air", "sea"), y=frame.y + 3 * is_air), "y", "date", "2027-03-02"
    )
    assert found.subgroups[["kind", "description"]].to_numpy().tolist() == [["mix", "mode = air"]]
    assert found.subgroups.part[0] == pytest.approx(0.3 * 3, abs=0.05)


@pytest.mark.parametrize("change", [None, "2027-03-02"])
def test_an_effect_that_passes_is_not_taken_for_noise(change):
    frame, after = table(6, 6000)
    is_hit = after & (frame.date < "2027-03-21") & (frame.c0 == "b")
    found = analytics.explain(frame.assign(y=frame.y + 50 * is_hit), "y", "date", change)
    assert found.subgroups.conditions.tolist() == [{"c0": "b"}]


@pytest.mark.parametrize("is_new", [True, False])
def test_a_supplier_that_comes_or_goes_is_named(is_new):
    frame, after = table(8, 6000)
    is_own = (after == is_new) & (np.random.default_rng(0).random(len(frame)) < 0.3)
    frame = frame.assign(c0=frame.c0.mask(is_own, "other"), y=frame.y + 5 * is_own + 25_000)
    found = analytics.explain(frame, "y", "date", "2027-03-02")
    assert found.subgroups[["kind", "description"]].to_numpy().tolist() == [["mix", "c0 = other"]]
    assert found.subgroups.part[0] == pytest.approx(1.5 if is_new else -1.5, abs=0.15) and "25,001." in found.headline


def test_two_scenarios_with_weights():
    frame, after = table(5)
    weights = np.random.default_rng(0).gamma(2, 1, len(frame))
    frame = frame.drop(columns="date").assign(
        case=np.where(after, "fire", "calm"), w=weights, y=frame.y - after * (frame.c3 == "d")
    )
    found = analytics.explain(frame, "y", "case", between=["calm", "fire"], weight="w")
    assert found.subgroups.description.tolist() == ["c3 = d"] and found.after == pytest.approx(
        np.average(frame.y[after], weights=weights[after])
    )


NOISE = {
    "normal": lambda dice, frame: frame.y,
    "rare": lambda dice, frame: dice.random(len(frame)) < 0.02,
    "skewed": lambda dice, frame: np.exp(1.5 * frame.y),
    "shared by a day and a group": lambda dice, frame: (
        frame.y + dice.normal(0, 0.7, (366, 3))[frame.date.dt.day_of_year, pd.factorize(frame.c0)[0]]
    ),
}


@pytest.mark.parametrize("kind", NOISE)
def test_noise_gives_a_finding_in_at_most_one_run_in_twenty(kind):
    frames = (table(seed, 3000, 4)[0] for seed in range(100))
    found = [
        analytics.explain(
            frame.assign(y=NOISE[kind](np.random.default_rng(1000 + n), frame)),
            "y",
            "date",
            [None, "2027-03-02"][n % 2],
        )
        for n, frame in enumerate(frames)
    ]
    assert sum(len(each.subgroups) > 0 for each in found) <= 5


def test_conditions_that_pick_the_same_rows_are_all_named_with_the_site_first():
    dice = np.random.default_rng(0)
    plant = dice.choice(["A", "B", "C"], 3000)
    rows = pd.DataFrame({"range": 1 * (plant == "A"), "brand": np.where(plant == "A", "own", "other"), "plant": plant})
    rows["nearly"] = np.where(np.arange(3000) % 51, rows.brand, "own")
    rows["day"] = np.arange(3000) % 2
    rows["fill"] = 0.9 - 0.3 * (plant == "A") * rows.day
    found = analytics.explain(rows, "fill", "day", between=[0, 1])
    first = found.subgroups.iloc[0]
    assert (first.conditions, first.equivalents) == ({"plant": "A"}, "brand = own, or range = 1")
    assert "where plant = A (the same rows as brand = own, or range = 1)" in found.headline


def test_rounding_is_not_unexplained_but_a_small_rest_is():
    rows = pd.DataFrame({"mode": ["air", "air", "sea", "sea"] * 999, "day": [0, 1] * 1998})
    rows["fill"] = 0.7 - 0.1 * (rows["mode"] == "sea") * rows.day
    assert analytics.explain(rows, "fill", "day", between=[0, 1]).unexplained == 0
    wobble = np.random.default_rng(0).normal(0, 1e-5, len(rows))
    found = analytics.explain(rows.assign(fill=rows.fill + wobble), "fill", "day", between=[0, 1])
    air = pd.Series(wobble)[rows["mode"] == "air"].groupby(rows.day).mean()
    assert found.unexplained == pytest.approx((air[1] - air[0]) / 2, rel=1e-4)
