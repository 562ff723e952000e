"""From a table to what a scikit-learn estimator takes."""

from typing import Any

import numpy as np
import pandas as pd

import twin
from analytics.frames import is_date, is_flag, is_number, numbers, title
from analytics.omissions import left_out, reading_notes
from analytics.regression.factors import Factor
from analytics.regression.formula import Formula
from twin import toolkit

LEARNERS = ("tree", "boosting", "linear")


def learner(model: Any, is_binary: bool) -> Any:
    """An estimator stays as it is."""
    from sklearn import compose, ensemble, impute, linear_model, pipeline, preprocessing, tree

    from analytics.prediction.scaler import Scaler

    if not isinstance(model, str):
        return model
    if model not in LEARNERS:
        raise twin.InputError(f"There is no model {model!r}. {toolkit.advise(model, LEARNERS)}")
    if model == "tree":
        kind = tree.DecisionTreeClassifier if is_binary else tree.DecisionTreeRegressor
        scaled = pipeline.make_pipeline(Scaler(), kind(max_depth=5, random_state=0))
        if is_binary:
            return scaled
        return compose.TransformedTargetRegressor(scaled, transformer=Scaler(), check_inverse=False)
    if model == "boosting":
        boosting = (
            ensemble.HistGradientBoostingClassifier
            if is_binary
            else ensemble.HistGradientBoostingRegressor
        )
        return boosting(max_iter=80, max_leaf_nodes=15, early_stopping=False, random_state=0)
    line = linear_model.LogisticRegression(max_iter=1000) if is_binary else linear_model.Ridge()
    filler = impute.SimpleImputer(add_indicator=True, keep_empty_features=True)
    return pipeline.make_pipeline(Scaler(), filler, preprocessing.StandardScaler(), line)


def names_rows(column: pd.Series) -> bool:
    """A running number, or text that is mostly unique, says nothing of the rows to come."""
    if is_number(column):
        return bool((np.diff(np.sort(column.to_numpy(float, na_value=np.nan))) == 1).all())
    return not is_date(column) and column.nunique() > 0.5 * len(column)


def _is_plain(factor: Factor, frame: pd.DataFrame) -> bool:
    """C() round text only says that it is meant as labels."""
    column = frame[factor.column]
    return not factor.function or (
        factor.function == "C" and not is_number(column) and not is_date(column)
    )


def examples(
    frame: pd.DataFrame, target: str, reserved: list[str], takes_dates: bool = False
) -> tuple[pd.DataFrame, pd.Series]:
    """The inputs and the target of the rows that have one. `target` is a column, or a formula of plain terms.

    Of two labels other than yes and no, the rarer is predicted. The inputs' `attrs["notes"]` are the table's, and
    say which rows are left out.
    """
    formula = Formula.read(
        target if "~" in target else f"`{title(frame, target)}` ~ .", frame, reserved
    )
    names = [
        term[0].column
        for term in formula.terms
        if takes_dates or not is_date(frame[term[0].column])
    ]
    is_idle = {name: names_rows(frame[name]) or is_date(frame[name]) for name in names}
    names = [
        name
        for name in names
        if name.lower() in target.partition("~")[2].lower() or not is_idle[name]
    ]
    if not all(len(term) == 1 and _is_plain(term[0], frame) for term in formula.terms) or not names:
        raise twin.InputError(
            "Name some plain columns as inputs, such as late ~ . - order, or late ~ mode + weight."
        )
    rows = frame[frame[formula.response.column].notna()]
    column, name = rows[formula.response.column], str(formula.response)
    if (
        not is_number(column)
        and len(counts := column.astype("str").value_counts().sort_index()) == 2
        and not is_flag(counts.index)
    ):
        values, name = (
            (column.astype("str") == counts.idxmin()).to_numpy(float),
            f"{name} = {counts.idxmin()}",
        )
    else:
        values = formula.response.values(rows)
    rows, values = rows[np.isfinite(values)], values[np.isfinite(values)]
    omitted = left_out(
        len(frame) - len(rows), len(frame), f"for blanks in {formula.response.column}"
    )
    if len(rows) < 20 or np.ptp(values) == 0:
        raise twin.InputError(f"{formula.response} must vary, in 20 rows or more.")
    inputs = rows[list(dict.fromkeys(names))]
    inputs.attrs = {"notes": (*reading_notes(frame), *omitted)}
    return inputs, pd.Series(values, rows.index, name=name)


def encoded(inputs: pd.DataFrame) -> np.ndarray:
    """Text is one-hot; blank numbers stay blank."""
    parts = (
        numbers(inputs, name)[:, None]
        if is_number(inputs[name])
        else pd.get_dummies(inputs[name]).to_numpy(float)
        for name in inputs
    )
    return np.hstack(list(parts))
