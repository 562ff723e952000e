"""How the command spells the arguments of Python's functions."""

import re
import shlex
from collections.abc import Mapping

_FLAGS = {
    "columns": "--column",
    "coordinates": "--coordinate",
    "covariates": "--covariate",
    "fill_rate": "--target fill_rate=SHARE",
    "instruments": "--instrument",
    "kpis": "--kpi",
    "prices": "--price",
    "processes": "--process",
    "quantiles": "--quantile",
    "regressors": "--regressor",
    "targets": "--target",
    "token": "--token or TWIN_TOKEN",
    "trials": "--tune",
}
"""Those that aren't the argument's name with dashes."""
_OPPOSITES = {"day_first": "--month-first"}


def as_flag(name: str, value: object) -> str:
    """The flag for the argument of that `name`, with its `value` unless that is None."""
    flag = _FLAGS.get(name, f"--{name.replace('_', '-')}")
    if value is None or value is True:
        return flag
    if value is False:
        return _OPPOSITES.get(name, f"--no-{flag[2:]}")
    if isinstance(value, Mapping):
        return " ".join(f"{flag} {_quoted(f'{key}={each}')}" for key, each in value.items())
    return f"{flag} {_quoted(str(value))}"


def _quoted(text: str) -> str:
    """Ready to paste. Double quotes work in every shell, unless it would expand what they hold."""
    if re.fullmatch(r"[\w.,:=/+-]+", text):
        return text
    return shlex.quote(text) if re.search(r'["$`!\\]', text) else f'"{text}"'
