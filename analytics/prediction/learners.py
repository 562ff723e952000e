"""From a table to what a scikit-learn estimator takes."""

from typing import Any

import numpy as np
import pandas as pd

import twin
from analytics.frames import is_date, is_flag, is_number, numbers, title
from analytics.omissions import left_out, reading_notes
from analytics.regression.factors import Factor
from analytics.regression.formula import Formula, Term
from twin import toolkit

LEAST_ROWS = 20


def _tree(is_binary: bool) -> object:
    from sklearn import compose, pipeline, tree

    from analytics.prediction.scaler import Scaler

    kind = tree.DecisionTreeClassifier if is_binary else tree.DecisionTreeRegressor
    scaled = pipeline.make_pipeline(Scaler(), kind(max_depth=5, random_state=0))
    if is_binary:
        return scaled
    return compose.TransformedTargetRegressor(scaled, transformer=Scaler(), check_inverse=False)


def _boosting(is_binary: bool) -> object:
    from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor

    kind = HistGradientBoostingClassifier if is_binary else HistGradientBoostingRegressor
    return kind(max_iter=80, max_leaf_nodes=15, early_stopping=False, random_state=0)


def _linear(is_binary: bool) -> object:
    from sklearn import impute, linear_model, pipeline, preprocessing

    from analytics.prediction.scaler import Scaler

    return pipeline.make_pipeline(
        Scaler(),
        impute.SimpleImputer(add_indicator=True, keep_empty_features=True),
        preprocessing.StandardScaler(),
        linear_model.LogisticRegression(max_iter=1000) if is_binary else linear_model.Ridge(),
    )


LEARNERS = {"tree": _tree, "boosting": _boosting, "linear": _linear}


def learner(model: object, is_binary: bool) -> Any:
    """The classifier or regressor of a name in LEARNERS. An estimator stays as it is."""
    if not isinstance(model, str):
        return model
    if model not in LEARNERS:
        raise twin.InputError(f"There is no model {model!r}. {toolkit.advise(model, LEARNERS)}")
    return LEARNERS[model](is_binary)


def names_rows(column: pd.Series) -> bool:
    """Whether it is a running number or mostly unique text, which says nothing of rows to come."""
    if is_number(column):
        ordered = np.sort(column.to_numpy(float, na_value=np.nan))
        return bool(np.all(np.diff(ordered) == 1))
    return not is_date(column) and column.nunique() > 0.5 * len(column)


def examples(
    frame: pd.DataFrame, target: str, reserved: list[str], takes_dates: bool = False
) -> tuple[pd.DataFrame, pd.Series]:
    """The inputs and the target of the rows that have one.

    `target` is a column, or a formula of plain terms. The `reserved` columns are no inputs by
    default. The inputs' `attrs["notes"]` are the table's, and say which rows are left out.
    """
    text = target if "~" in target else f"`{title(frame, target)}` ~ ."
    formula = Formula.read(text, frame, reserved)
    names = _input_names(frame, formula, target, takes_dates)
    response = formula.response
    rows = frame[frame[response.column].notna()]
    values, label = _target_values(rows, response)
    is_known = np.isfinite(values)
    rows = rows[is_known]
    values = values[is_known]
    notes = reading_notes(frame)
    notes += left_out(len(frame) - len(rows), len(frame), f"for blanks in {response.column}")
    if len(rows) < LEAST_ROWS or np.ptp(values) == 0:
        raise twin.InputError(f"{response} must vary, in {LEAST_ROWS} rows or more.")
    inputs = rows[names]
    inputs.attrs = {"notes": tuple(notes)}
    return inputs, pd.Series(values, rows.index, name=label)


def _is_plain(term: Term, frame: pd.DataFrame) -> bool:
    if len(term) > 1:
        return False
    (factor,) = term
    return not factor.function or factor.is_labelled_text(frame)


def _input_names(frame: pd.DataFrame, formula: Formula, text: str, takes_dates: bool) -> list[str]:
    """Dates and names of rows count only where the `text` spells them out, and not through `.`."""
    _, _, spelt_out = text.lower().partition("~")
    names = []
    for name in dict.fromkeys(term[0].column for term in formula.terms):
        column = frame[name]
        if is_date(column) and not takes_dates:
            continue
        is_informative = not (is_date(column) or names_rows(column))
        if is_informative or name.lower() in spelt_out:
            names.append(name)
    if not names or not all(_is_plain(term, frame) for term in formula.terms):
        raise twin.InputError(
            "Name some plain columns as inputs, such as late ~ . - order, or late ~ mode + weight."
        )
    return names


def _target_values(rows: pd.DataFrame, response: Factor) -> tuple[np.ndarray, str]:
    """And what they are called. Of two labels other than yes and no, the rarer is 1."""
    column = rows[response.column]
    if not is_number(column):
        texts = column.astype("str")
        counts = texts.value_counts().sort_index()
        if len(counts) == 2 and not is_flag(counts.index):
            rarer = counts.idxmin()
            return (texts == rarer).to_numpy(float), f"{response} = {rarer}"
    return response.values(rows), str(response)


def encoded(inputs: pd.DataFrame) -> np.ndarray:
    """By row and input. Text is one-hot; blank numbers stay blank."""
    parts = []
    for name, column in inputs.items():
        if is_number(column):
            parts.append(numbers(inputs, name)[:, None])
        else:
            parts.append(pd.get_dummies(column).to_numpy(float))
    return np.hstack(parts)
