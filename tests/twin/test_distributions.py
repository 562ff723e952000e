"""The kernel's draws against scipy.stats."""

import math

import numba
import numpy as np
import pytest
from scipy import stats
from support import SHOP, build

import twin
from twin.distributions import parse
from twin.kernel.addresses import attach
from twin.kernel.streams import draw


def lognormal(mean, sd):
    variance = math.log1p((sd / mean) ** 2)
    return stats.lognorm(variance**0.5, scale=mean * math.exp(-variance / 2))


WEIBULL = stats.weibull_min(1.7, scale=4)
LAWS = {
    "exponential(3)": stats.expon(scale=3),
    "normal(sd=2, mean=50)": stats.norm(50, 2),
    "lognormal(3, 6)": lognormal(3, 6),
    "gamma(2, 0.5)": stats.gamma(16, scale=1 / 8),
    "gamma(1, 3)": stats.gamma(1 / 9, scale=9),
    "gamma(1, 25)": stats.gamma(1 / 625, scale=625),
    f"weibull({WEIBULL.mean()}, {WEIBULL.std()})": WEIBULL,
    "uniform(2, 5)": stats.uniform(2, 3),
    "triangular(1, 2, 6)": stats.triang(0.2, 1, 5),
    "pert(1, 2, 6)": stats.beta(1.8, 4.2, 1, 5),
    "poisson(0.3)": stats.poisson(0.3),
    "poisson(5e7)": stats.poisson(5e7),
    "Negative Binomial(6, 6)": stats.nbinom(1.2, 1 / 6),
    "discrete(20: 0.7, 15: 30%)": stats.rv_discrete(values=([15, 20], [0.3, 0.7])),
}


@numba.njit
def _draw_at(handle, counters):
    state = attach(handle)
    index = state.demand[0].quantity
    draws = np.empty(len(counters))
    for place in range(len(counters)):
        state.streams[index].counter = counters[place]
        draws[place] = draw(state, index)
    return draws


def quantiles(cell, chances):
    """Runs SplitMix64 backwards, to make the kernel draw at the given chances."""
    bits = (chances * 2.0**53).astype(np.uint64) << 11
    for shift, factor in ((31, 0x94D049BB133111EB), (27, 0xBF58476D1CE4E5B9), (30, 1)):
        bits = (bits ^ bits >> shift ^ bits >> 2 * shift) * np.uint64(pow(factor, -1, 2**64))
    simulation = twin.Simulation(build(SHOP, demand=f'customer,product,quantity; C,P,"{cell}"'))
    return _draw_at(simulation._engine._state, bits - np.uint64(0x9E3779B97F4A7C15))


@pytest.mark.parametrize("cell", LAWS)
def test_quantiles_match_into_the_far_tails(cell):
    tails = np.geomspace(1e-9, 0.499, 500)
    chances = np.append(tails, 1 - tails)
    law = LAWS[cell]
    np.testing.assert_allclose(quantiles(cell, chances), law.ppf(chances), rtol=2e-4, atol=1e-3 * law.std())


@pytest.mark.parametrize("cell", LAWS)
def test_mean_and_variance_match(cell):
    edges = (1 - np.cos(np.pi * (1 - np.cos(np.linspace(0, np.pi, 400_001))) / 2)) / 2
    draws, weights = quantiles(cell, np.minimum((edges[1:] + edges[:-1]) / 2, 1 - 2**-53)), np.diff(edges)
    mean = draws @ weights
    assert parse(cell).mean == pytest.approx(LAWS[cell].mean())
    assert mean == pytest.approx(LAWS[cell].mean(), rel=1e-4)
    assert (draws - mean) ** 2 @ weights == pytest.approx(LAWS[cell].var(), rel=1e-3)


def test_a_negative_draw_counts_as_zero_and_is_warned_of():
    assert quantiles("normal(1, 2)", np.array([0.1, 0.5])).tolist() == pytest.approx([0, 1])
    clipped = stats.norm.cdf(0.5) + 2 * stats.norm.pdf(0.5)
    assert parse("normal(1, 2)").mean == pytest.approx(clipped, rel=1e-5)
    (warning,) = build(SHOP, demand='customer,product,quantity; C,P,"normal(1, 2)"').warnings
    assert "moves the mean from 1 to 1.396" in warning.problem
    assert not build(SHOP, demand='customer,product,quantity; C,P,"normal(10, 2)"').warnings


@pytest.mark.parametrize(
    ("cell", "days"),
    [
        ("45 s", 45 / 86400),
        ("90min", 1 / 16),
        ("2 H", 1 / 12),
        ("2 weeks", 14),
        ("168:00:00", 7),
        ("gamma(6, 1) h", 0.25),
    ],
)
def test_units_of_time(cell, days):
    assert parse(cell, is_time=True).mean == pytest.approx(days)
