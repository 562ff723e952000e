"""The accuracy and speed of the surrogate, causal effects, nets and synthetic tables."""

import importlib
import json
import subprocess
import time
from pathlib import Path

import numpy as np
import pandas as pd
from measure import seconds, timed

import analytics
import scenarios
import twin

LEVERS = """levers:
  plant-cover: {table: inventory, where: {site: kind=factory, product: type=goods}, scale: cover, range: [0.6, 3]}
  repair-time: {table: lines, scale: repair_time, range: [0.5, 3]}
  warehouse-cover: {table: inventory, where: {site: kind=warehouse}, scale: cover, range: [0.6, 2]}
  material-cover: {table: inventory, where: {product: type=material}, scale: cover, range: [0.6, 2]}
  lead-time: {table: supply, scale: lead_time, range: [0.7, 1.5]}
  unit-time: {table: routings, scale: unit_time, range: [0.8, 1.2]}
  vehicles: {table: fleets, set: vehicles, range: [10, 20], step: 1}
  demand: {table: demand, scale: quantity, range: [0.85, 1.15]}
"""


def with_levers(folder, **sizes):
    twin.copy_example(folder, **sizes)
    (folder / "scenarios.yaml").write_text(LEVERS)
    return folder


def surrogate(scratch):
    """Judged on 40 further points of 100 replications each."""
    model, started = twin.load(with_levers(scratch / "levers")), time.perf_counter()
    learnt = scenarios.Surrogate(scenarios.surrogate(model))
    yield "learning the example's surrogate, 8 levers", f"{time.perf_counter() - started:.0f} s", ""
    dice, answers, runs, spells = np.random.default_rng(1), [], [], []
    for seed in range(1, 41):
        values = {
            name: lever.snap(dice.uniform(lever.low, lever.high))
            for name, lever in model.levers.items()
        }
        times = [time.perf_counter()]
        answers.append(learnt.predict(values))
        times.append(time.perf_counter())
        edited = model.edited(*(model.levers[name].at(value) for name, value in values.items()))
        runs.append(scenarios.run(edited, 100, seed=seed, detail=False).kpis)
        spells.append(np.diff([*times, time.perf_counter()]))
    for kpi in ("fill_rate", "total_cost"):
        said, found = (
            pd.DataFrame([each.loc[kpi] for each in answers]),
            np.array([each[kpi] for each in runs]).T,
        )
        r2 = 1 - ((said["mean"] - found.mean(axis=0)) ** 2).mean() / found.mean(axis=0).var()
        inside = ((found >= said.p5.to_numpy()) & (found <= said.p95.to_numpy())).mean()
        linear = learnt.accuracy.set_index("kpi").linear_r2[kpi]
        yield (
            f"its R² for `{kpi}`, and its 90% band's cover",
            f"{r2:.3f}, {inside:.1%}",
            f"a linear fit: {linear:.3f}",
        )
    asking, running = np.median(spells, axis=0)
    yield (
        "one answer",
        f"{asking * 1e3:.2f} ms",
        f"100 replications on two cores: {running:.1f} s ({running / asking:,.0f}x)",
    )


def confounded(count, seed):
    """The average effect is 1."""
    dice = np.random.default_rng(seed)
    x, kind = dice.normal(size=(6, count)), dice.choice([*"abc"], count)
    odds = 0.8 * x[0] - 0.5 * x[1] + 0.4 * x[2] ** 2 + 0.6 * (kind == "a") - 0.8
    t = dice.random(count) < 1 / (1 + np.exp(-odds))
    y = 2 * x[0] + np.sin(2 * x[1]) + 0.5 * x[2] ** 2 + x[3] + (kind == "a") + (1 + 0.5 * x[0]) * t
    return pd.DataFrame(x.T).assign(kind=kind, t=t, y=y + dice.normal(size=count))


def ihdp(folder, peers):
    def errors():
        for file in folder.glob("*.csv"):
            rows = pd.read_csv(file, header=None)
            yield abs(
                analytics.causal(rows.drop(columns=[2, 3, 4]), "1", "0").ate.estimate
                - (rows[4] - rows[3]).mean()
            )

    loading = sum(
        seconds(importlib.import_module, each) for each in ("jax", "optax", "sklearn.linear_model")
    )
    (found, taken), beside = timed(list, errors()), ""
    if peers:
        script = Path(__file__).with_name("peer_effects.py")
        error, theirs = json.loads(subprocess.check_output([peers, script, folder]))
        beside = f"DoubleML's forest: {error:.3f}, in {theirs:.1f} s ({theirs / taken:.1f}x)"
    ours = f"{np.mean(found):.3f}, in {taken:.1f} s, after {loading:.1f} s of imports"
    return "IHDP's ten files: mean error of the average effect", ours, beside


def hitters(file):
    from sklearn.model_selection import RepeatedKFold

    rows, errors = analytics.as_frame(file).dropna(subset="Salary"), []
    rows["Salary"] = np.log(rows.Salary)
    for learnt, held in RepeatedKFold(n_splits=5, n_repeats=5, random_state=0).split(rows):
        found = analytics.train_net(rows.iloc[learnt], "Salary").predict(rows.iloc[held])
        errors.append(np.sqrt(np.mean((found.to_numpy() - rows.Salary.iloc[held]) ** 2)))
    return "Hitters' log salary: RMSE over 5 x 5 folds", f"{np.mean(errors):.3f}", ""


def synthetic(file, target):
    found = [timed(analytics.synthesize, file, target=target, seed=seed) for seed in range(3)]
    kept = pd.DataFrame(
        [each.fidelity.set_index("measure").loc[f"predicting {target}"] for each, _ in found]
    )
    shares = kept.synthetic
    figures = (
        f"{shares.mean():.1%} ({shares.min():.1%} to {shares.max():.1%}), in {found[-1][1]:.0f} s"
    )
    return (
        f"{file.stem[:4]}: gain kept in predicting {target}, three seeds",
        figures,
        f"the copula: {kept.copula.mean():.0%}",
    )


def rows(data, peers, scratch):
    if data:
        # First, so that its time includes compiling.
        yield ihdp(data / "ihdp", peers)
        yield hitters(data / "Hitters.csv")
        yield synthetic(data / "hmeq.csv", "BAD")
        yield synthetic(data / "SCMS_Delivery_History_Dataset.csv", "Shipment Mode")
    found = [
        analytics.causal(confounded(1000, seed), "y", "t", seed=seed).ate
        for seed in range(1000, 1300)
    ]
    yield (
        "95% intervals that cover, on 300 confounded tables",
        f"{np.mean([e.low < 1 < e.high for e in found]):.1%}",
        "",
    )
    yield from surrogate(scratch)
