"""Synthetic rows against a table whose structure is known."""

import numpy as np
import pandas as pd
import pytest

import analytics
from analytics.synthesis.columns import Columns
from analytics.synthesis.fidelity import Judge


def shipments(count, seed):
    dice = np.random.default_rng(seed)
    rows = pd.DataFrame({"order": [f"PO-{each}" for each in range(count)], "product": dice.choice([*"ABCD"], count)})
    rows["family"], rows["units"] = (
        rows["product"].map(dict(zip("ABCD", "xxyy", strict=True))),
        dice.lognormal(4, 1, count).round() + 1,
    )
    rows["ordered"] = pd.Timestamp("2027-01-01") + pd.to_timedelta(dice.integers(365, size=count), "D")
    rows["arrived"] = (rows.ordered + pd.to_timedelta(dice.integers(2, 30, count), "D")).where(dice.random(count) > 0.1)
    rows["fee"] = np.where(dice.random(count) < 0.6, 0, dice.gamma(2, 10, count).round(2))
    # Neither input tells anything alone, so a copula can't keep this.
    return rows.assign(late=((rows.units > 55) ^ (rows.family == "x")) ^ (dice.random(count) < 0.05))


def test_the_rows_keep_kinds_rules_and_an_interaction():
    real = shipments(2000, 0)
    found = analytics.synthesize(real, 3000, target="late", steps=2500)
    rows, fidelity = found.rows, found.fidelity.set_index("measure")
    assert list(rows) == list(real) and len(rows) == 3000 and not rows.order.isin(real.order).any()
    assert (rows.family == rows["product"].map(real.groupby("product").family.first())).all()
    assert (rows.arrived - rows.ordered).dt.days.dropna().between(2, 29).all()
    assert (rows.units % 1 == 0).all() and rows.units.between(real.units.min(), real.units.max()).all()
    assert [(rows.fee == 0).mean(), rows.arrived.isna().mean()] == pytest.approx([0.6, 0.1], abs=0.05)
    assert (rows.late == ((rows.units > 55) ^ (rows.family == "x"))).mean() > 0.85
    assert fidelity.synthetic["predicting late"] > 0.9 > 0.5 > fidelity.copula["predicting late"]
    assert fidelity.synthetic["copied rows"] < 0.01


def test_the_report_catches_copies_and_lost_relations():
    seen, unseen, fresh = (shipments(1000, seed).drop(columns="order") for seed in range(3))
    judge = Judge(Columns(seen, seen), seen, seen, unseen, "late")
    assert judge.disclosure(seen.astype({"units": int})) == {"copied rows": 1, "nearer to seen rows": 1}
    assert list(judge.disclosure(fresh).values()) == pytest.approx([0, 0.5], abs=0.06)
    shuffled = judge.likeness(fresh.assign(late=fresh.late.to_numpy()[::-1]))
    assert shuffled["marginals"] > 0.9 and shuffled["predicting late"] < 0.3
    assert judge.marginals(fresh.assign(units=fresh.units * 10))[2] < 0.4
