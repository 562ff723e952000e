"""Fits one family to many groups by maximum likelihood.

A point mass at zero splits the likelihood in two: the share of zeros, and the family given that a value is above 0.
"""

import numpy as np
import pandas as pd
from scipy import special

from twin.fitting.families import Family, Guess, Settings
from twin.fitting.samples import Samples
from twin.fitting.simplex import Cost, minimise
from twin.tables import Array

_IMPOSSIBLE = 1e300


def _guess(samples: Samples) -> Guess:
    mean, reach, closed = samples.mean, 0.5 * samples.is_whole, samples.where(~samples.is_open)
    low, high = -closed.most(-closed.value) - reach, samples.most(samples.value) + reach
    return Guess(mean, (samples.sd / mean).clip(1e-5), low, high)


def _for_entries(settings: Settings, group: Array) -> Settings:
    return {name: values[group] for name, values in settings.items()}


def _cost(family: Family, samples: Samples, is_truncated: bool) -> Cost:
    guess, closed, censored = (
        _guess(samples),
        samples.where(~samples.is_open),
        samples.where(samples.is_open),
    )
    reach = 0.5 * (samples.is_whole[censored.group] & (censored.value % 1 == 0))
    log_density = family.law.logpmf if family.counts else family.law.logpdf

    def cost(offsets: Array) -> Array:
        settings = family.settings(guess, *offsets.clip(-12, 12).T)
        found = closed.total(
            closed.weight * log_density(closed.value, **_for_entries(settings, closed.group))
        )
        if len(censored.value):
            beyond = family.law.sf(censored.value + reach, **_for_entries(settings, censored.group))
            found += censored.total(censored.weight * np.log(beyond))
        if is_truncated:
            found -= samples.size * np.log(-np.expm1(family.law.logpmf(0, **settings)))
        return np.asarray(np.where(np.isfinite(found), -found, _IMPOSSIBLE))

    return cost


def _distance(family: Family, samples: Samples, settings: Settings, zeros: Array) -> Array:
    """Kolmogorov and Smirnov's. A whole number stands for all that round to it; a censored tail counts for less."""
    at, group, whole = (
        _for_entries(settings, samples.group),
        samples.group,
        samples.is_whole[samples.group],
    )
    seen = samples.so_far(samples.chance)
    reach = 0.5 * whole
    gaps = [
        np.abs(
            np.where(edge < 0, 0, zeros[group] + (1 - zeros[group]) * family.law.cdf(edge, **at))
            - share
        )
        for edge, share in (
            (samples.value + reach, seen),
            (samples.value - reach - 1e-300, seen - samples.chance),
        )
    ]
    trust = np.sqrt(
        (samples.at_risk / samples.size[group] / (1 - seen + samples.chance).clip(1e-12)).clip(
            max=1
        )
    )
    return samples.most(np.maximum(*gaps) * trust * ~samples.is_open)


def _spell(name: str, arguments: dict[str, Array], zeros: Array, spread: Array) -> list[str]:
    digits = (5 - np.floor(np.log10(spread.clip(1e-9, 0.1) * 10))).astype(int).tolist()
    columns = [
        [
            f"{label}={float(f'{value:.{each}g}'):.15g}"
            for value, each in zip(values.tolist(), digits, strict=True)
        ]
        for label, values in arguments.items()
    ]
    endings = [f", zeros={chance:.5g}" * (chance > 0) for chance in zeros.tolist()]
    return [
        f"{name}({', '.join(cells)}{ending})"
        for *cells, ending in zip(*columns, endings, strict=True)
    ]


def fit_family(family: Family, samples: Samples, with_zeros: bool) -> pd.DataFrame:
    """A row for each group that the family can describe."""
    # An order that has been open for no time says nothing.
    samples = samples.where(
        (samples.value > 0) | ~samples.is_open | samples.is_whole[samples.group]
    )
    is_zero = (samples.value == 0) & ~samples.is_open & with_zeros
    fitted, none = samples.where(~is_zero), samples.total(samples.weight * is_zero)
    with np.errstate(all="ignore"):
        offsets, cost = minimise(
            lambda groups: _cost(family, fitted.take(groups), with_zeros and family.counts),
            samples.count,
            family.size,
        )
        settings = family.settings(_guess(fitted), *offsets.clip(-12, 12).T)
        share = none / samples.size
        own_zeros = family.law.pmf(0, **settings) if with_zeros and family.counts else 0
        zeros = (share - own_zeros) / (1 - own_zeros)
        mean, variance = family.law.stats(**settings)
        arguments = family.arguments(family.law, settings)
        is_sound = (
            (cost < _IMPOSSIBLE) & (zeros >= 1e-4 * (none > 0)) & (variance < (29 * mean) ** 2)
        )
        # Negative draws would count as 0.
        is_sound &= family.law.cdf(-1e-300, **settings) < 0.005
        likelihood = (
            special.xlogy(none, share) + special.xlogy(samples.size - none, 1 - share) - cost
        )
        table = {
            "group": np.arange(samples.count),
            "family": family.name,
            "distribution": _spell(
                family.name, arguments, zeros, np.nan_to_num(np.sqrt(variance) / mean, nan=1)
            ),
            "mean": (1 - zeros) * mean,
            "sd": np.sqrt((1 - zeros) * (variance + zeros * mean**2)),
            "aic": 2 * (len(arguments) + (none > 0) - likelihood),
            "distance": _distance(family, samples, settings, zeros),
        }
    return pd.DataFrame(table)[is_sound]
