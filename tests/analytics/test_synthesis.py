"""Synthetic rows against a table whose structure is known."""

import itertools

import numpy as np
import pandas as pd
import pytest

import analytics
from analytics.synthesis.columns import TableCoder
from analytics.synthesis.fidelity import Judge
from analytics.synthesis.rarity import Rarity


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
    judge = Judge(TableCoder(seen, seen), seen, seen, unseen, "late")
    copies = seen.astype({"units": int})
    assert judge.copied(copies) == judge.nearer(copies) == 1
    assert [judge.copied(fresh), judge.nearer(fresh)] == pytest.approx([0, 0.5], abs=0.06)
    shuffled = judge.likeness(fresh.assign(late=fresh.late.to_numpy()[::-1]))
    assert shuffled["marginals"] > 0.9 and shuffled["predicting late"] < 0.3
    assert judge.marginals(fresh.assign(units=fresh.units * 10))[2] < 0.4


def customers():
    """Five have 40 rows each; forty have nine rows or fewer, and the largest balances."""
    dice = np.random.default_rng(0)
    who = np.concatenate([np.repeat(range(5), 40), np.repeat(range(5, 45), [1, 3, 5, 9] * 10)])
    count = len(who)
    return pd.DataFrame(
        {
            "email": pd.Categorical([f"person{each}@example.org" for each in who]),
            "account": dice.integers(10**7, 10**8, 45)[who],
            "member": who + 1,
            "balance": np.sort(dice.lognormal(8, 1, 45)).round(2)[who],
            "born": pd.to_datetime(dice.integers(-9000, 9000, 45), unit="D")[who],
            "card": dice.integers(4 * 10**15, 5 * 10**15, count),
            "invoice_no": dice.permutation(count + 40)[:count],
            "amount": np.append(dice.gamma(2, 50, count - 3).round(2), [987_654.32] * 3),
            "status": np.where(np.arange(count) < 3, 2, dice.choice([1, 3], count)),
            "refund": np.where(np.arange(count) < 6, 77.7, np.nan),
            "is_staff": np.arange(count) < 2,
            "remark": np.where(np.arange(count) < 4, "off sick", "none"),
        }
    )


@pytest.mark.parametrize("kept", [slice(None), slice(200, None), slice(0, 240)], ids=["mixed", "all rare", "looked up"])
def test_no_value_that_few_rows_hold_comes_out(kept):
    real = customers()[kept]
    found = analytics.synthesize(real, 1500, steps=50)
    for name in real:
        counts = real[name].astype(object).value_counts()
        assert not found.rows[name].astype(object).isin(counts.index[counts < 10]).any(), name
    assert found.rows.amount.max() <= real.amount.nlargest(10).min()
    assert found.rows.born.min() >= real.born.nsmallest(10).max()
    everything = f"{found.rows.email.dtype!r} {found} {found.marginals}"
    assert not any(f"person{each}@" in everything for each in range(5, 45))
    assert found.fidelity.set_index("measure").loc["rare values", ["synthetic", "real"]].tolist() == [0, 1]
    assert found.headline.endswith("Rows with a value that under 10 real rows hold: 0.")
    if kept.stop:
        regulars = found.rows[found.rows.email != "(rare)"]
        assert regulars.email.nunique() == 5
        assert (regulars.account == regulars.email.map(real.groupby("email").account.first())).all()


def test_the_report_counts_rare_values():
    real = customers()
    rarity = Rarity(real, 10)
    for name in ("email", "account", "member", "balance", "born"):
        assert rarity.discloses(real, [name]).tolist() == [False] * 200 + [True] * 180
    assert rarity.codes == ["member", "invoice_no"]
    assert not Rarity(real, 1).discloses(real, list(real)).any()
    assert Rarity(real, 41).discloses(real, ["email"]).all()


def test_close_whole_numbers_are_codes_only_if_they_look_it():
    dice = np.random.default_rng(0)
    rows = pd.DataFrame(
        {
            "Kunde": 50_001 + np.arange(2000) // 4,
            "Beleg": dice.permutation(2500)[:2000],
            "Account No": dice.integers(1, 700, 2000),
            "grams": dice.normal(1500, 100, 2000).round(),
            "units": dice.integers(1, 700, 2000),
            "price": dice.integers(1000, 2500, 2000),
        }
    )
    assert Rarity(rows, 10).codes == ["Kunde", "Beleg", "Account No"]


def deliveries(count):
    dice = np.random.default_rng(0)
    rows = pd.DataFrame({"ordered": pd.Timestamp("2027-01-01") + pd.to_timedelta(dice.integers(365, size=count), "D")})
    rows["shipped"] = rows.ordered + pd.to_timedelta(dice.integers(1, 20, count), "D")
    rows["delivered"] = rows.shipped + pd.to_timedelta(dice.integers(0, 3, count), "D")
    rows["paid"] = rows.delivered + pd.to_timedelta(dice.integers(0, 5000, count), "min")
    for name in ("shipped", "delivered"):
        rows[name] = rows[name].where(dice.random(count) > 0.2)
    rows["units"] = dice.integers(5, 100, count)
    rows["sent"] = rows.units - dice.integers(1, 5, count) * (dice.random(count) < 0.3)
    rows["returned"] = (rows.sent * dice.random(count)).round().where(dice.random(count) < 0.5)
    rows["product"] = dice.choice([*"ABC"], count)
    rows["cap"] = rows["product"].map({"A": 20.0, "B": 50.0, "C": 90.0})
    rows["price"] = (rows.cap * dice.uniform(0.5, 1, count)).round(2)
    return rows[rows.columns[::-1]]


@pytest.mark.parametrize("count", [120, 600])
def test_orderings_that_hold_in_every_real_row_hold_however_short_the_training(count):
    real = deliveries(count)
    real.attrs["notes"] = ("A note on reading.",)
    found = analytics.synthesize(real, 2000, steps=50)
    rows = found.rows
    for chain in (["ordered", "shipped", "delivered", "paid"], ["returned", "sent", "units"], ["price", "cap"]):
        for low, high in itertools.combinations(chain, 2):
            assert not (rows[low] > rows[high]).any(), (low, high)
    assert not (rows.shipped == rows.ordered).any()
    assert (rows.sent == rows.units).mean() == pytest.approx(0.7, abs=0.15)
    assert rows.delivered.isna().mean() == pytest.approx(real.delivered.isna().mean(), abs=0.15)
    broken = found.fidelity.set_index("measure").loc["broken orderings"]
    assert broken.synthetic == broken.real == 0 < broken.copula
    assert found.notes[0] == "A note on reading."
    assert count < 600 or "by chance in" in found.headline


def test_a_long_loose_chain_is_mended():
    real = pd.DataFrame(np.sort(np.random.default_rng(0).lognormal(3, 1, (300, 14)).round(2)))
    rows = analytics.synthesize(real, 300, steps=50).rows
    assert len(rows) == 300 and (np.diff(rows.to_numpy(float)) >= 0).all()
