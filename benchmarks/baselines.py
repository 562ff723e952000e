"""What a feature is held against: the least that an analyst would write with the usual libraries.

Each function takes a case, does less than our feature does, and is timed whole. Its docstring is its name in the table.
"""

import hashlib
import itertools
import tempfile
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import plotly.express
import statsmodels.formula.api as formulas
from measure import seconds
from scipy import stats
from sklearn import (
    ensemble,
    linear_model,
    metrics,
    mixture,
    model_selection,
    neural_network,
    pipeline,
    preprocessing,
    tree,
)
from sklearn.feature_extraction.text import TfidfVectorizer
from statsmodels.tsa.statespace.structural import UnobservedComponents

import twin
from optimizer.planning.milp import build_milp
from optimizer.planning.optimise import pose
from optimizer.solving import CompiledModel, branch_and_cut, own_scheduler

SOLVER_SECONDS = 60


def bare_engine(model, replications):
    """The seconds for so many replications of the model as it is, on two threads, keeping nothing."""
    twin.replicate(model, [0])
    with ThreadPoolExecutor(2) as pool:
        chunks = [range(first, first + 2) for first in range(0, 8, 2)]
        return (
            seconds(lambda: list(pool.map(lambda numbers: twin.replicate(model, numbers), chunks)))
            * replications
            / 8
        )


def read_tables(case):
    """pandas reads the tables"""
    return [pd.read_csv(file) for file in (case.folder / "fitted").glob("*.csv")]


def copy_tables(case):
    """pandas copies the tables"""
    return [each.to_csv() for each in read_tables(case)]


def export(case):
    """pandas writes the tables"""
    with tempfile.TemporaryDirectory() as folder:
        for file in (case.folder / "results").glob("*.parquet"):
            pd.read_parquet(file).to_csv(f"{folder}/{file.stem}.csv")


def one_chart(case):
    """Plotly writes one chart"""
    days = pd.read_parquet(case.folder / "results/days.parquet")
    return plotly.express.line(days.groupby("date").fill_rate.mean()).to_html()


def whole_milp(case):
    """HiGHS on our MILP, for a minute at most"""
    program = CompiledModel(build_milp(pose(case.model, 14, None, 0)).model).program
    with own_scheduler():
        branch_and_cut(program, seconds=SOLVER_SECONDS, gap=0.02)


def _shipments(case):
    return pd.read_csv(case.folder / "shipments.csv", parse_dates=["date"])


def _examples(case, target):
    rows = _shipments(case)
    return pd.get_dummies(rows[["weight", "km", "mode"]], dtype=float), rows[target]


def fit(case):
    """SciPy, three families"""
    for _, days in _shipments(case).groupby("supplier").delay:
        for family in (stats.gamma, stats.lognorm, stats.weibull_min):
            family.fit(days, floc=0)


def demand(case):
    """SciPy, one family"""
    for _, units in pd.read_csv(case.folder / "sales.csv").groupby("product").quantity:
        stats.fit(stats.nbinom, units, {"n": (1, 100), "p": (0, 1)})


def explain(case):
    """pandas groups by each three columns"""
    rows = _shipments(case)
    rows = rows.assign(
        after=rows.date >= "2026-07-01",
        **{each: pd.qcut(rows[each], 6) for each in ("weight", "km")},
    )
    for depth in (1, 2, 3):
        for columns in itertools.combinations(
            ["supplier", "plant", "mode", "weight", "km", "expedited"], depth
        ):
            rows.groupby([*columns, "after"]).late.agg(["mean", "size"])


def monitor(case):
    """statsmodels, each series alone"""
    rows = pd.read_csv(case.folder / "daily.csv")
    for name in "ab":
        half = len(rows) // 2
        model = UnobservedComponents(
            rows[name][:half], "local level", freq_seasonal=[{"period": 7}]
        )
        model.fit(disp=False).append(rows[name][half:])


def regress(case):
    """statsmodels"""
    return formulas.ols("delay ~ mode * plant + km + np.log(weight)", _shipments(case)).fit(
        cov_type="HC3"
    )


def shuffle(case):
    """scikit-learn's permutation test"""
    estimator = tree.DecisionTreeClassifier(max_depth=5)
    return model_selection.permutation_test_score(
        estimator, *_examples(case, "late"), n_permutations=19, scoring="roc_auc"
    )


def classify(case):
    """scikit-learn's boosting"""
    x, held_x, y, held_y = model_selection.train_test_split(
        *_examples(case, "late"), test_size=0.3, random_state=0
    )
    return metrics.roc_auc_score(
        held_y, ensemble.HistGradientBoostingClassifier().fit(x, y).predict_proba(held_x)[:, 1]
    )


def _net():
    net = neural_network.MLPRegressor(
        hidden_layer_sizes=(32, 32), early_stopping=True, random_state=0
    )
    return pipeline.make_pipeline(preprocessing.StandardScaler(), net)


def causal(case):
    """scikit-learn's net, cross-fitted"""
    (x, delay), expedited = _examples(case, "delay"), _shipments(case).expedited
    model_selection.cross_val_predict(_net(), x, expedited)
    model_selection.cross_val_predict(_net(), x.assign(expedited=expedited), delay)


def net(case):
    """scikit-learn's net"""
    return _net().fit(*_examples(case, "delay"))


def predict(case):
    """pandas reads and codes the rows"""
    return _examples(case, "delay")


def synthesize(case):
    """scikit-learn's Gaussian mixture"""
    rows = pd.get_dummies(_shipments(case).drop(columns="date"), dtype=float)
    return mixture.GaussianMixture(30, random_state=0).fit(rows).sample(len(rows))


def tracks(case):
    """pandas reads and sorts the pings"""
    pings = pd.read_csv(case.folder / "pings.csv", parse_dates=["time"]).sort_values(
        ["vehicle", "time"]
    )
    return np.hypot(*pings.groupby("vehicle")[["latitude", "longitude"]].diff().T.to_numpy())


def incidents(case):
    """TF-IDF and logistic regression"""
    notes = pd.read_csv(case.folder / "notes.csv")
    model, known = (
        pipeline.make_pipeline(TfidfVectorizer(), linear_model.LogisticRegression()),
        notes.dropna(),
    )
    return model.fit(known.text, known.category).predict(notes.text)


def hash_files(case):
    """hashing its files"""
    return [
        hashlib.sha256(file.read_bytes())
        for file in (case.folder / "chain").rglob("*")
        if file.is_file()
    ]
