"""Synthetic inputs for every feature, at the usual size or a multiple of it. Nothing was tuned to their seeds."""

import shutil
from functools import cached_property

import numpy as np
import pandas as pd

import analytics
import logbooks
import scenarios
import twin

ROLLING = """scenarios:
  rolling:
    edits:
      - {table: inventory, where: {site: kind=factory, product: type=goods}, set: {policy: plan, cover: ""}}
      - {table: settings, set: {horizon: 56}}
    processes: {planner: {every: 14, safety_time: 7}}
"""


class Case:
    """Writes its files into `folder`; each model is in a folder of its own there."""

    def __init__(self, folder, scale):
        self.folder, self.scale, self.dice = folder, scale, np.random.default_rng(11 * scale)
        chain = twin.copy_example(folder / "chain", products=30 * scale, seed=11)
        settings = pd.read_csv(chain / "settings.csv", index_col="setting", dtype=str)
        settings.loc["horizon"] = "364"
        settings.to_csv(chain / "settings.csv")
        (chain / "scenarios.yaml").write_text(
            ROLLING + (chain / "scenarios.yaml").read_text().split("scenarios:")[1]
        )
        fitted = shutil.copytree(chain, folder / "fitted")
        shutil.copy(chain / "flow/receipts.csv", fitted)
        pd.read_csv(chain / "supply.csv").assign(lead_time="fit(receipts.days)").to_csv(
            fitted / "supply.csv", index=False
        )
        self.model, self.fitted = twin.load(chain), twin.load(fitted)
        self.results = scenarios.run(self.model, 20, out=folder / "results")
        for name in ("shipments", "sales", "daily", "actual", "pings", "notes"):
            getattr(self, f"_{name}")().to_csv(folder / f"{name}.csv", index=False)

    @cached_property
    def surrogate(self):
        return scenarios.surrogate(self.model, 20, 2, out=self.folder / "surrogate")

    @cached_property
    def net(self):
        analytics.train_net(self.folder / "shipments.csv", "delay ~ weight + km + mode").save(
            self.folder / "net.json"
        )
        return analytics.Net.open(self.folder / "net.json")

    def _shipments(self):
        """Heavy ones are expedited more, and sea freight from one plant turns late in July."""
        count, dice = 10_000 * self.scale, self.dice
        rows = pd.DataFrame(
            {
                "date": pd.Timestamp("2026-01-01")
                + pd.to_timedelta(dice.integers(0, 365, count), "D"),
                "supplier": [f"S{each}" for each in (20 * dice.random(count) ** 2).astype(int)],
                "plant": dice.choice([*"ABCD"], count),
                "mode": dice.choice(["air", "road", "sea"], count),
                "weight": dice.lognormal(3, 0.7, count).round(1),
                "km": dice.integers(20, 3000, count),
            }
        )
        rows["expedited"] = 1 * (dice.random(count) < 1 / (1 + np.exp(3 - np.log(rows.weight))))
        is_hit = (rows["mode"] == "sea") & (rows.plant == "B") & (rows.date >= "2026-07-01")
        usual = 3 + rows.km / 800 + np.log(rows.weight) / 2 - rows.expedited + 3 * is_hit
        rows["delay"] = (usual * dice.gamma(16, 1 / 16, count)).round(2)
        return rows.assign(late=1 * (rows.delay > 8))

    def _sales(self):
        days, products = pd.date_range("2025-01-01", periods=730), 30 * self.scale
        units = self.dice.negative_binomial(
            2, 2 / (2 + self.dice.lognormal(1, 1, products)), (len(days), products)
        )
        wide = pd.DataFrame(
            units, pd.Index(days, name="date"), [f"P{each}" for each in range(products)]
        )
        return wide.reset_index().melt("date", var_name="product", value_name="quantity")

    def _daily(self):
        steps = 365 * self.scale
        level = self.dice.normal(0, 0.1, steps).cumsum()[:, None] + self.dice.normal(
            size=(steps, 2)
        )
        return pd.DataFrame(level, columns=["a", "b"]).assign(
            date=pd.date_range("2010-01-01", periods=steps)
        )

    def _actual(self):
        days = twin.Simulation(self.model, seed=5).run().days
        return days.resample("7D", on="date")[["due_units"]].sum().reset_index()

    def _pings(self):
        pings = logbooks.synthetic_pings(twin.example(seed=11), 5, seed=11)[0]
        return pings.nsmallest(90_000 * self.scale, "time").sample(frac=1, random_state=0)

    def _notes(self):
        notes = logbooks.synthetic_notes(self.model, 6 * self.scale, seed=11)
        return notes.assign(category=notes.category[::8])
