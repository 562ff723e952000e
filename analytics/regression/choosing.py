"""Fits a formula in whichever way was asked for, as a command or a page does."""

from typing import Unpack

import twin
from analytics.regression import selection
from analytics.regression.adviser import Advice, advise
from analytics.regression.data import FamilyOptions
from analytics.regression.families import regress
from analytics.regression.result import Regression
from twin import toolkit


def fit_formula(
    source: twin.TableSource,
    formula: str,
    family: str | None = None,
    select: str | None = None,
    **options: Unpack[FamilyOptions],
) -> tuple[Regression, Advice | None]:
    """Calls `select`, `regress` or `advise`, as the arguments need.

    Args:
        source: A file or a DataFrame.
        formula: As for `regress`; or a column, to be explained by all others.
        family: By default the adviser's; or with `select`, linear.
        select: A method of choosing among the terms.
        **options: Those of the family, as for `regress`: `group`, `event`, `endogenous`,
            `instruments`, `coordinates`, `quantile` or `lags`.

    Returns:
        The regression; and the advice, if the adviser chose its family.

    Raises:
        InputError: As those functions do, or if a selection is given options.
    """
    formula = as_formula(formula)
    if select and options:
        unwanted = toolkit.option(min(options))
        raise twin.InputError(f"With {toolkit.option('select')}, leave out {unwanted}.")
    if select:
        return selection.select(source, formula, select, family or "linear"), None
    if family:
        return regress(source, formula, family, **options), None
    advice = advise(source, formula, options.get("group"))
    if options.keys() - {"group"}:
        return regress(source, formula, advice.family, **options), advice
    return advice.regression, advice


def as_formula(target: str) -> str:
    """A formula stays as it is. A column is explained by all others."""
    return target if "~" in target else f"`{target.strip('`')}` ~ ."
