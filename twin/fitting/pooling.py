"""Fills out thin groups with what their peers show.

A thin group borrows its peers' shape, as ratios to their own means. Its mean moves towards theirs only as far as
Bühlmann's credibility allows, so groups that really differ, such as a fast and a slow product, stay apart.
"""

from dataclasses import replace

import numpy as np

from twin.fitting.samples import Samples
from twin.tables import Array

THIN = 20
"""A group with fewer closed values is made up to so many."""
FEWEST_PEERS = 3
BORROWED_VALUES = 30


def _peer_sets(samples: Samples, kin: Array) -> tuple[Array, Array, Array]:
    """Each set's members, as pairs; and each group's set. Where its kin are too few, the last set has everyone."""
    is_useful = (samples.closed >= 2) & (samples.mean > 0)
    last = kin.max() + 1
    is_enough = (np.bincount(kin, is_useful) >= FEWEST_PEERS) & (
        np.bincount(kin, samples.closed * is_useful) >= THIN
    )
    members = np.flatnonzero(is_useful)
    return (
        np.append(kin[members], np.full(len(members), last)),
        np.tile(members, 2),
        np.where(is_enough[kin], kin, last),
    )


def _credible_means(samples: Samples, sets: Array, members: Array, own: Array) -> Array:
    def by_set(values: Array, weights: Array) -> Array:
        return np.asarray(
            np.bincount(sets, values * weights) / np.bincount(sets, weights).clip(1e-300)
        )

    size, logs, ones = samples.closed[members], np.log(samples.mean[members]), np.ones(len(members))
    within = by_set(
        (samples.sd / samples.mean.clip(1e-300))[members] ** 2 * size / (size - 1), size - 1
    )
    centre, peers = by_set(logs, ones), np.bincount(sets)
    between = by_set((logs - centre[sets]) ** 2, ones) * peers / (peers - 1).clip(
        1
    ) - within * by_set(1 / size, ones)
    # Few peers say little about how much groups differ, so they count for less.
    between = np.maximum(between, 0) + 0.1 / peers.clip(1)
    prior = (within / between)[own]
    credibility = np.where(
        prior > 0, samples.closed / np.maximum(samples.closed + prior, 1e-300), samples.closed > 0
    )
    # Efron and Morris's limit of one standard error spares a group that is truly unlike its peers.
    limit = np.sqrt(within[own] / samples.closed.clip(1))
    move = ((1 - credibility) * (centre[own] - np.log(samples.mean.clip(1e-300)))).clip(
        -limit * (samples.closed > 0), limit
    )
    return np.asarray(
        np.where(
            samples.mean > 0, samples.mean * np.exp(move), (1 - credibility) * np.exp(centre[own])
        )
    )


def _whole(samples: Samples) -> Samples:
    """Shares each value's weight between the whole numbers either side, which keeps the mean."""
    low = np.floor(samples.value + 1e-9)
    part = (samples.value - low) * (samples.value - low > 1e-9)
    return replace(samples, value=low, weight=samples.weight * (1 - part)) + replace(
        samples, value=low + 1, weight=samples.weight * part
    )


def pool(samples: Samples, kin: Array) -> tuple[Samples, Array]:
    """The samples filled out, and which were. Groups with the same number in `kin` are each other's nearest peers."""
    sets, members, own = _peer_sets(samples, kin)
    is_thin = (samples.closed < THIN) & (len(members) > 2)
    if not is_thin.any():
        return samples, is_thin
    peers = samples.take(members)
    # Ratios to a mean of few values lie too near 1, by Bessel's factor.
    widened = (peers.value / peers.mean[peers.group]) ** np.sqrt(peers.closed / (peers.closed - 1))[
        peers.group
    ]
    ratios, weights = (
        widened / peers.total(peers.chance * widened)[peers.group],
        peers.chance * peers.closed[peers.group],
    )
    shapes = Samples.of(
        own.max() + 2, sets[peers.group], ratios, np.zeros(len(ratios), bool), weights
    )
    means, thin = _credible_means(samples, sets, members, own), np.flatnonzero(is_thin)
    lent = shapes.condensed(BORROWED_VALUES).take(own[thin])
    group, missing = thin[lent.group], (THIN - samples.closed)[thin[lent.group]]
    # The borrowed values are set so that, with the group's own, they have the credible mean.
    level = ((THIN * means - samples.closed * samples.mean)[group] / missing).clip(
        0.25 * means[group]
    )
    lent = Samples(samples.count, group, lent.value * level, lent.is_open, lent.weight * missing)
    is_count = samples.is_whole[group] & samples.is_whole.all()
    return samples + lent.where(~is_count) + _whole(lent.where(is_count)), is_thin
