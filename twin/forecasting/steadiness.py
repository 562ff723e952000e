"""Finds the series whose history shows nothing but their own seasons and noise."""

import numpy as np

from twin.fitting import ratio, sum_rows
from twin.forecasting.past import Past
from twin.tables import Array

_STRETCHES = 8
_RECENT_PERIODS = (2, 4, 8, 16, 32, 64)
_MOST_ERRORS = 3.5
"""Standard errors, by which no stretch of a steady series differs from its mean."""
_SMALL_ERROR = 0.1
"""With a stretch's mean known to this share, a move that matters would have shown."""
_LEAST_GAIN = 0.03


def are_steady(past: Past, own: Array, richer: Array) -> Array:
    """Whether each series is best forecast by its mean, times its `own` seasons' factors.

    It is, if its level hasn't moved and the `richer` factors of related series explain no more.
    One with too few sales to tell is steady if all the series together show no move.
    """
    expected = _spread(past, own)
    errors = past.filled - expected
    noise = past.noise(own)
    periods = len(errors)
    stretch = np.arange(periods) * _STRETCHES // periods

    def by_stretch(values: Array) -> Array:
        recent = [values[-count:].sum(axis=0) for count in _RECENT_PERIODS if 2 * count < periods]
        return np.vstack([sum_rows(values, stretch, _STRETCHES), *recent])

    # The square root makes a count's noise nearly symmetric.
    drift = np.sqrt(by_stretch(past.filled) + noise / 4) - np.sqrt(by_stretch(expected) + noise / 4)
    has_moved = (2 * np.abs(drift) > _MOST_ERRORS * np.sqrt(noise)).any(axis=0)
    squares = ratio(by_stretch(errors) ** 2, by_stretch(expected) * noise)[:_STRETCHES]
    richer_errors = past.filled - _spread(past, richer)
    is_explained = (richer_errors**2).sum(axis=0) < (1 - _LEAST_GAIN) * (errors**2).sum(axis=0)
    differs = has_moved | is_explained

    units = past.filled.sum(axis=0)
    would_show = noise * _STRETCHES <= _SMALL_ERROR**2 * units
    is_long = 2 * past.is_recorded.sum(axis=0) >= periods
    # Noise alone gives a chi-squared variable, whose degrees of freedom are its mean.
    excess = squares.sum(axis=0)[is_long] - (_STRETCHES - 1)
    all_stay = excess.sum() < _MOST_ERRORS * np.sqrt(2 * _STRETCHES * len(excess))
    by_default = is_long & all_stay
    return np.asarray(~differs & (would_show | by_default) & (units > 0))


def _spread(past: Past, factors: Array) -> Array:
    """Each series' total, spread over its recorded periods by their `factors`."""
    return np.asarray(factors * past.is_recorded * past.level(factors))
