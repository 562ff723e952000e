"""Causal estimates against planted effects, and against the twin's own paired runs."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.tree import DecisionTreeClassifier
from support import SHOP, build

import analytics
import scenarios
import twin


def confounded(count, seed):
    """The effect is 1 + risk, whose mean is 1."""
    dice = np.random.default_rng(seed)
    risk, size = dice.normal(size=(2, count))
    treated = dice.random(count) < 1 / (1 + np.exp(0.5 - risk))
    return pd.DataFrame(
        {
            "risk": risk,
            "size": size,
            "t": treated,
            "y": 2 * risk + size + (1 + risk) * treated + dice.normal(size=count),
        }
    )


def covers(found, truth):
    return abs(found.estimate - truth) < 3 * found.se


@pytest.fixture(scope="module")
def effects():
    return analytics.causal(confounded(3000, 0), "y", "t")


def test_each_effect_is_recovered(effects):
    rows = effects.cases.rows
    assert covers(effects.ate, 1) and effects.ate.se < 0.06
    assert effects.naive.low > 2.5
    for found in (effects.att, effects.matched):
        assert covers(found, 1 + rows.risk[rows.t].mean())
    assert (effects.individual.effect - 1 - rows.risk).abs().mean() < 0.15
    assert effects.by("risk").estimate.tolist() == pytest.approx([-0.27, 0.68, 1.32, 2.27], abs=0.3)
    assert effects.balance.iloc[0].tolist() == ["risk", pytest.approx(0.9, abs=0.15), pytest.approx(0, abs=0.08)]


def test_policies_are_valued_and_learnt(effects):
    assert covers(effects.value(False), 0)
    assert effects.value(True, False) == pytest.approx(effects.ate)
    # The mean of 1 + risk where risk is positive, times a half.
    assert covers(effects.value(lambda rows: rows.risk > 0, False), 0.5 + 0.3989)
    for goal, side in (("most", 1), ("least", -1)):
        policy = effects.policy(goal, cost=side)
        assert (policy.treats == (side * effects.cases.rows.risk > 0)).mean() > 0.85
        assert f"risk {'>' if side > 0 else '≤'}" in policy.rule
        assert policy.gains.estimate[:2].tolist() == pytest.approx([0.3989] * 2, abs=0.15)


def test_simpsons_paradox():
    """Charig and others' kidney stones (BMJ, 1986): open surgery wins for either size, and loses overall."""
    counts = {
        ("open", "small"): (81, 87),
        ("open", "large"): (192, 263),
        ("keyhole", "small"): (234, 270),
        ("keyhole", "large"): (55, 80),
    }
    rows = pd.DataFrame(
        [(*key, each < cured) for key, (cured, all_) in counts.items() for each in range(all_)],
        columns=["surgery", "stone", "cured"],
    )
    found = analytics.causal(rows, "cured", "surgery", treated="Open")
    assert found.naive.estimate == pytest.approx(273 / 350 - 289 / 350)
    assert found.ate.estimate == pytest.approx(
        (81 / 87 - 234 / 270) * 357 / 700 + (192 / 263 - 55 / 80) * 343 / 700, abs=0.01
    )


@pytest.mark.parametrize("pair", [(DummyClassifier(), LinearRegression()), (LogisticRegression(), DummyRegressor())])
def test_one_right_model_is_enough(pair):
    found = analytics.causal(confounded(20_000, 1), "y", "t", model=pair).ate
    assert covers(found, 1) and found.se < 0.1


def test_intervals_cover_with_clusters_too():
    pair, hits = (LogisticRegression(), LinearRegression()), []
    for seed in range(60):
        rows = confounded(400, seed).rename_axis("order").reset_index()
        found = analytics.causal(pd.concat([rows] * 3), "y", "t", cluster="order", model=pair).ate
        hits.append(found.low < 1 < found.high)
    assert sum(hits) >= 53


def test_without_overlap_it_refuses_or_trims():
    rows = confounded(3000, 2)
    with pytest.raises(twin.InputError, match=r"don't overlap.*risk"):
        analytics.causal(rows.assign(t=rows.risk > 0), "y", "t", trim=True)
    rows = rows.assign(size=(rows["size"] > 0.5) * 1.0)
    rows = rows[~rows.t | (rows["size"] == 0)]
    with pytest.raises(twin.InputError, match="trim=True"):
        analytics.causal(rows, "y", "t")
    found = analytics.causal(rows, "y", "t", trim=True)
    assert found.cases.rows["size"].mean() < 0.05 and covers(found.ate, 1)


def rationed(count, seed, steepness):
    """Few rows are treated, and ever fewer as x grows. The effect is 2."""
    dice = np.random.default_rng(seed)
    x = dice.gamma(2, 9, count)
    t = dice.random(count) < 1 / (1 + np.exp(steepness * x - 1.5))
    return pd.DataFrame({"x": x, "t": t, "y": 0.8 * x + 2 * t + dice.normal(size=count)})


def test_trimming_that_would_leave_few_rows_gives_no_answer_and_is_not_advised():
    for trim in (False, True):
        with pytest.raises(twin.InputError, match="Too few rows overlap") as refusal:
            analytics.causal(rationed(2700, 0, 0.6), "y", "t", trim=trim, model="linear")
        assert "trim" not in str(refusal.value)


@pytest.mark.parametrize("steepness", [0.15, 0.2, 0.25])
def test_what_trimming_leaves_overlaps(steepness):
    found = analytics.causal(rationed(3000, 1, steepness), "y", "t", trim=True, model="linear")
    kept = len(found.individual)
    share = found.cases.is_treated.mean()
    assert found.individual.propensity.between(0.04 * share, 1 - 0.04 * (1 - share)).mean() >= 0.99
    assert covers(found.ate, 2)
    assert f"in the {kept:,} of 3,000 rows where the arms overlap" in found.headline
    assert found.notes[0].startswith(f"{3000 - kept:,} of 3,000 rows ({1 - kept / 3000:.1%}) are left out")
    assert "trim" not in " ".join(found.notes)


def test_a_lack_of_overlap_that_a_line_cannot_see_is_found():
    rows = confounded(3000, 6)
    is_extreme = rows["size"].abs() > 1.1
    rows["t"] = is_extreme | (np.random.default_rng(0).random(3000) < 0.4)
    rows["y"] = 2 * rows.t + 5 * is_extreme + rows.risk
    with pytest.raises(twin.InputError, match=r"don't overlap: for 2\d%.*trim=True"):
        analytics.causal(rows, "y", "t", model="linear")
    assert analytics.causal(rows, "y", "t", model="linear", trim=True).ate.estimate == pytest.approx(2, abs=0.1)


def test_rows_that_are_left_out_are_counted_and_never_most():
    rows = confounded(1000, 7)
    rows["speed"] = (rows.t + np.random.default_rng(0).normal(size=1000)).where(rows.index < 900)
    rows["depot"] = [f"D{each % 80}" for each in range(1000)]
    rows.attrs["notes"] = ("A note on reading.",)

    def inquire(table):
        effects = analytics.causal(table, "y", "t", ["risk", "size"], model="linear")
        return analytics.Inquiry.of(effects, by=["depot"], mediator="speed")

    found = inquire(rows.assign(y=rows.y.where(rows.index >= 200)))
    assert found.notes == [
        "A note on reading.",
        "200 of 1,000 rows (20.0%) are left out for blanks in y or t.",
        "300 of 1,000 rows (30.0%) are left out of the mediation, with the 100 that lack speed.",
    ]
    assert found.groups.rows.sum() == 800
    with pytest.raises(twin.InputError, match=r"501 of 1,000 rows .* blanks"):
        inquire(rows.assign(y=rows.y.where(rows.index > 500)))
    with pytest.raises(twin.InputError, match=r"550 of 1,000 rows .* mediation"):
        inquire(rows.assign(y=rows.y.where(rows.index >= 450)))
    rows = rationed(3000, 1, 0.2)
    with pytest.raises(twin.InputError, match="Too few rows overlap"):
        analytics.causal(rows.assign(y=rows.y.where(rows.index < 1650)), "y", "t", trim=True, model="linear")


def test_a_graph_leaves_out_mediators_and_colliders():
    dice, rows = np.random.default_rng(3), confounded(3000, 3)
    rows["speed"] = 2 * rows.t + rows.risk + dice.normal(size=3000)
    rows["y"] = rows.risk + 1.5 * rows.speed - rows.t + dice.normal(size=3000)
    rows["complaint"] = rows.y + rows.t
    graph = "Risk -> t -> speed -> y -> complaint; risk -> y; risk -> speed; t -> y; t -> complaint"
    found = analytics.causal(rows, "y", "t", graph=graph, model="linear")
    assert found.cases.covariates == ["risk"] and covers(found.ate, 2)
    assert all(map(covers, found.mediation("speed").itertuples(), [3, -1, 2]))
    with pytest.raises(twin.InputError, match="lacks mood"):
        analytics.causal(rows, "y", "t", graph=graph + "; mood -> t; mood -> y")
    assert analytics.adjustment_set("a -> t -> y; a -> m; b -> m; b -> y", "t", "y", [*"tym"]) == []


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([*"tyab;,<- ", "->", "->", "\n"])).map("".join))
def test_any_text_is_a_graph_or_a_clear_error(text):
    try:
        found = analytics.adjustment_set("t -> y;" + text, "t", "y", [*"tyab"])
    except twin.InputError:
        return
    assert set(found) <= {"a", "b"}


def test_expediting_when_things_look_bad_agrees_with_paired_runs():
    model = build(
        SHOP,
        settings="setting,value; horizon,24",
        supply='supplier,product,lead_time; S,P,"gamma(mean=8, sd=1)"; Air,P,1',
        sites="site,kind; S,supplier; Air,supplier; DC,warehouse; C,customer",
        lanes="origin,destination,priority; S,DC,1; Air,DC,2; DC,C,1",
        inventory="site,product,policy,initial; DC,P,custom,230",
        demand='customer,product,quantity,patience; C,P,"gamma(mean=10, sd=10)",0',
    )

    def lost(chance):
        seen = []

        def expedite(sim):
            yield sim.env.timeout(15.5)
            stock = sim.stock("DC", "P")
            seen.append((stock.on_hand, sim.random("planner").random() < chance(stock.on_hand)))
            if seen[-1][1]:
                stock.order(15, source="Air")

        kpis = scenarios.run(model, 1000, workers=1, detail=False, processes={"expedite": expedite}).kpis
        return pd.DataFrame(seen[-1000:], columns=["on_hand", "expedited"]).assign(lost=kpis.lost_units)

    truth = (lost(lambda units: 1).lost - lost(lambda units: 0).lost).mean()
    found = analytics.causal(lost(lambda units: 1 / (1 + np.exp((units - 70) / 30))), "lost", "expedited")
    assert truth < 0 < found.naive.low
    assert found.ate.low < truth < found.ate.high < 0


@pytest.mark.parametrize(("count", "cluster"), [(30, "supplier"), (300, None)])
def test_a_confounder_with_many_labels_is_adjusted_for(count, cluster):
    dice = np.random.default_rng(4)
    supplier = dice.integers(count, size=6000)
    trouble = dice.uniform(-1.5, 1.5, count)[supplier]
    t = dice.random(6000) < 1 / (1 + np.exp(-trouble))
    rows = pd.DataFrame(
        {"supplier": [f"S{each}" for each in supplier], "t": t, "y": 2 * trouble - t + dice.normal(size=6000)}
    )
    found = analytics.causal(rows, "y", "t", cluster=cluster, model="linear")
    assert found.naive.low > -0.5 and found.ate.estimate == pytest.approx(-1, abs=0.12)


def test_a_coin_flip_overlaps_and_no_events_is_no_certainty():
    rows = confounded(1500, 5).assign(t=np.random.default_rng(0).random(1500) < 0.04).sort_values("risk")
    rows["y"] = ~rows.t & (np.random.default_rng(1).random(1500) < 0.02)
    found = analytics.causal(
        rows, "y", "t", model=(DecisionTreeClassifier(max_depth=5, random_state=0), LinearRegression())
    )
    assert found.ate.low < 0 < found.ate.high and "under ten" in found.notes[-1]
    assert found.value(rows.risk.sort_index() > 0) == found.value(lambda own: own.risk > 0)
