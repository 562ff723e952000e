"""Fits one family to many groups by maximum likelihood.

A point mass at zero splits the likelihood in two: the share of zeros, and the family given that a
value is above 0.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special

from twin.fitting.families import FittableFamily, Guess, Parameters
from twin.fitting.samples import TINY, Samples
from twin.fitting.simplex import minimise
from twin.tables import Array

_IMPOSSIBLE = 1e300
"""The cost of parameters under which some value can't occur."""
_MOST_OFFSET = 12
_LEAST_ZEROS = 1e-4
"""A smaller point mass isn't worth a parameter."""
_MOST_VARIATION = 29
"""Of sd ÷ mean."""
_MOST_NEGATIVE = 0.005
"""Of the draws, which would count as 0."""


def fit_family(family: FittableFamily, samples: Samples, with_zeros: bool) -> pd.DataFrame:
    """A row for each group that the `family` can describe, if need be `with_zeros` of its own."""
    # An order that has been open for no time says nothing.
    is_informative = (samples.value > 0) | ~samples.is_open | samples.is_whole[samples.group]
    samples = samples.where(is_informative)
    with np.errstate(all="ignore"):
        fit = _maximise_likelihood(family, samples, with_zeros)
        return fit.table()


class _NegativeLogLikelihood:
    """The cost that the search lowers. If `is_truncated`, it is given that no value is 0."""

    def __init__(self, family: FittableFamily, samples: Samples, is_truncated: bool) -> None:
        self._family = family
        self._guess = _guess(samples)
        self._sizes = samples.size
        self._is_truncated = is_truncated
        self._closed = samples.where(~samples.is_open)
        self._censored = censored = samples.where(samples.is_open)
        # A whole number stands for all that round to it.
        is_rounded = samples.is_whole[censored.group] & (censored.value % 1 == 0)
        self._lower_bounds = censored.value + 0.5 * is_rounded

    def __call__(self, offsets: Array) -> Array:
        parameters = _parameters(self._family, self._guess, offsets)
        likelihood = self._of_closed(parameters)
        if len(self._lower_bounds):
            likelihood += self._of_censored(parameters)
        if self._is_truncated:
            above_zero = -np.expm1(self._family.law.logpmf(0, **parameters))
            likelihood -= self._sizes * np.log(above_zero)
        return np.where(np.isfinite(likelihood), -likelihood, _IMPOSSIBLE)

    def _of_closed(self, parameters: Parameters) -> Array:
        closed = self._closed
        law = self._family.law
        log_density = law.logpmf if self._family.is_discrete else law.logpdf
        logs = log_density(closed.value, **_for_entries(parameters, closed))
        return closed.total(closed.weight * logs)

    def _of_censored(self, parameters: Parameters) -> Array:
        censored = self._censored
        survival = self._family.law.sf(self._lower_bounds, **_for_entries(parameters, censored))
        return censored.total(censored.weight * np.log(survival))


@dataclass(frozen=True)
class _FamilyFit:
    """The best member of a family for each group of the `samples`.

    Attributes:
        parameters: SciPy's.
        cost: The negative log likelihood of the values that aren't put down to the point mass.
        zero_count: How many values are put down to it.
        zeros: Its chance, on top of the family's own chance of 0.
    """

    family: FittableFamily
    samples: Samples
    parameters: Parameters
    cost: Array
    zero_count: Array
    zeros: Array

    def table(self) -> pd.DataFrame:
        """A row for each group whose fit is sound."""
        family = self.family
        zeros = self.zeros
        mean, variance = family.law.stats(**self.parameters)
        variation = np.nan_to_num(np.sqrt(variance) / mean, nan=1)
        arguments = family.arguments(family.law, self.parameters)
        columns = {
            "group": np.arange(self.samples.count),
            "family": family.name,
            "distribution": _as_cells(family.name, arguments, zeros, variation),
            "mean": (1 - zeros) * mean,
            "sd": np.sqrt((1 - zeros) * (variance + zeros * mean**2)),
            "aic": self._aic(len(arguments)),
            "distance": self._distance(),
        }
        return pd.DataFrame(columns)[self._is_sound(mean, variance)]

    def _is_sound(self, mean: Array, variance: Array) -> Array:
        is_possible = self.cost < _IMPOSSIBLE
        has_enough_zeros = self.zeros >= np.where(self.zero_count > 0, _LEAST_ZEROS, 0)
        is_narrow_enough = variance < (_MOST_VARIATION * mean) ** 2
        is_positive = self.family.law.cdf(-TINY, **self.parameters) < _MOST_NEGATIVE
        return np.asarray(is_possible & has_enough_zeros & is_narrow_enough & is_positive)

    def _aic(self, argument_count: int) -> Array:
        """Akaike's criterion. A point mass counts as one more parameter."""
        size = self.samples.size
        share = self.zero_count / size
        of_zeros = special.xlogy(self.zero_count, share)
        of_others = special.xlogy(size - self.zero_count, 1 - share)
        log_likelihood = of_zeros + of_others - self.cost
        parameter_count = argument_count + (self.zero_count > 0)
        return np.asarray(2 * (parameter_count - log_likelihood))

    def _distance(self) -> Array:
        """Kolmogorov and Smirnov's, on both sides of each closed value."""
        samples = self.samples
        # A whole number stands for all that round to it.
        margin = 0.5 * samples.is_whole[samples.group]
        share_up_to = samples.running_total(samples.chance)
        share_below = share_up_to - samples.chance
        gap_above = np.abs(self._cdf(samples.value + margin) - share_up_to)
        gap_below = np.abs(self._cdf(samples.value - margin - TINY) - share_below)

        gap = np.maximum(gap_above, gap_below) * _certainty(samples, share_up_to)
        return samples.maximum(gap * ~samples.is_open)

    def _cdf(self, values: Array) -> Array:
        """The chance of at most the value, of which each entry of the samples has one."""
        zeros = self.zeros[self.samples.group]
        parameters = _for_entries(self.parameters, self.samples)
        chance = zeros + (1 - zeros) * self.family.law.cdf(values, **parameters)
        return np.where(values < 0, 0, chance)


def _certainty(samples: Samples, share_up_to: Array) -> Array:
    """From 0 to 1. Where censoring has left few values, a gap in their share counts for less."""
    share_at_risk = samples.at_risk / samples.size[samples.group]
    survival = (1 - share_up_to + samples.chance).clip(1e-12)
    return np.asarray(np.sqrt((share_at_risk / survival).clip(max=1)))


def _maximise_likelihood(family: FittableFamily, samples: Samples, with_zeros: bool) -> _FamilyFit:
    is_zero = (samples.value == 0) & ~samples.is_open & with_zeros
    others = samples.where(~is_zero)
    is_truncated = with_zeros and family.is_discrete
    offsets, cost = minimise(
        lambda groups: _NegativeLogLikelihood(family, others.take(groups), is_truncated),
        samples.count,
        family.offsets,
    )
    parameters = _parameters(family, _guess(others), offsets)

    zero_count = samples.total(samples.weight * is_zero)
    own_zeros = family.law.pmf(0, **parameters) if is_truncated else 0
    zeros = (zero_count / samples.size - own_zeros) / (1 - own_zeros)
    return _FamilyFit(family, samples, parameters, cost, zero_count, zeros)


def _guess(samples: Samples) -> Guess:
    closed = samples.where(~samples.is_open)
    margin = 0.5 * samples.is_whole
    return Guess(
        mean=samples.mean,
        variation=(samples.sd / samples.mean).clip(1e-5),
        low=closed.minimum(closed.value) - margin,
        high=samples.maximum(samples.value) + margin,
    )


def _parameters(family: FittableFamily, guess: Guess, offsets: Array) -> Parameters:
    bounded = offsets.clip(-_MOST_OFFSET, _MOST_OFFSET)
    return family.parameters(guess, *bounded.T)


def _for_entries(parameters: Parameters, samples: Samples) -> Parameters:
    return {name: values[samples.group] for name, values in parameters.items()}


def _as_cells(name: str, arguments: Parameters, zeros: Array, variation: Array) -> list[str]:
    """Each group's distribution as a cell spells it."""
    digits = _digits_needed(variation)
    columns = {label: values.tolist() for label, values in arguments.items()}
    cells = []
    for group, chance in enumerate(zeros.tolist()):
        parts = [
            f"{label}={_rounded(values[group], digits[group])}" for label, values in columns.items()
        ]
        if chance > 0:
            parts.append(f"zeros={chance:.5g}")
        cells.append(f"{name}({', '.join(parts)})")
    return cells


def _digits_needed(variation: Array) -> list[int]:
    """Five, or more for a distribution so narrow that rounding would move it."""
    magnitude = np.floor(np.log10(variation.clip(1e-9, 0.1) * 10))
    return [5 - int(each) for each in magnitude]


def _rounded(value: float, digits: int) -> str:
    """To so many significant digits, and without an exponent where it can be."""
    rounded = float(f"{value:.{digits}g}")
    return f"{rounded:.15g}"
