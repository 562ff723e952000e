"""Fills out thin groups with what their peers show.

A thin group borrows its peers' shape, as ratios to their own means. Its mean moves towards theirs
only as far as Bühlmann's credibility allows, so groups that really differ, such as a fast and a
slow product, stay apart.
"""

from dataclasses import dataclass, replace

import numpy as np

from twin.fitting.samples import TINY, Samples
from twin.tables import Array

THIN = 20
"""A group with fewer closed values is made up to so many."""
FEWEST_PEERS = 3
BORROWED_VALUES = 30


def pool(samples: Samples, parents: Array) -> tuple[Samples, Array]:
    """Makes thin groups up with values from their peers.

    Args:
        samples: All the groups.
        parents: A number for each group. Those that share one are each other's nearest peers, as
            the products of one supplier are.

    Returns:
        The samples with the borrowed values, and whether each group has any.
    """
    peers = _PeerSets.of(samples, parents)
    has_peers = len(np.unique(peers.member)) > 1
    is_thin = (samples.closed < THIN) & has_peers
    if not is_thin.any():
        return samples, is_thin
    borrowed = _borrowed(samples, peers, np.flatnonzero(is_thin))
    if samples.is_whole.all():
        borrowed = _as_whole_numbers(borrowed)
    return samples + borrowed, is_thin


@dataclass(frozen=True)
class _PeerSets:
    """A set of groups for each parent, and a last one of all groups.

    Attributes:
        member: The group of each membership.
        member_of: The set of each membership.
        lender: The set from which each group borrows: its parent's, unless that is too small.
    """

    member: Array
    member_of: Array
    lender: Array

    @classmethod
    def of(cls, samples: Samples, parents: Array) -> "_PeerSets":
        can_lend = (samples.closed >= 2) & (samples.mean > 0)
        peer_count = np.bincount(parents, can_lend)
        value_count = np.bincount(parents, samples.closed * can_lend)
        is_large_enough = (peer_count >= FEWEST_PEERS) & (value_count >= THIN)
        members = np.flatnonzero(can_lend)
        set_of_all = parents.max() + 1
        return cls(
            member=np.tile(members, 2),
            member_of=np.append(parents[members], np.full(len(members), set_of_all)),
            lender=np.where(is_large_enough[parents], parents, set_of_all),
        )

    def mean(self, values: Array, weights: Array | None = None) -> Array:
        """Each set's mean of the `values`, of which each membership has one."""
        if weights is None:
            weights = np.ones(len(values))
        total = np.bincount(self.member_of, values * weights)
        return np.asarray(total / np.bincount(self.member_of, weights).clip(TINY))

    def variance(self, values: Array) -> Array:
        """Each set's sample variance of the `values`, of which each membership has one."""
        deviations = values - self.mean(values)[self.member_of]
        freedom = (self.sizes - 1).clip(1)
        return np.asarray(self.mean(deviations**2) * self.sizes / freedom)

    @property
    def sizes(self) -> Array:
        """Each set's number of members."""
        return np.bincount(self.member_of)


def _borrowed(samples: Samples, peers: _PeerSets, thin: Array) -> Samples:
    """The values that the `thin` groups lack."""
    shapes = _shapes(samples, peers).condensed(BORROWED_VALUES)
    ratios = shapes.take(peers.lender[thin])
    group = thin[ratios.group]
    missing = THIN - samples.closed[group]

    # The borrowed values are set so that, with the group's own, they have the credible mean.
    mean = _credible_means(samples, peers)[group]
    own_total = (samples.closed * samples.mean)[group]
    level = ((THIN * mean - own_total) / missing).clip(0.25 * mean)
    return Samples(
        count=samples.count,
        group=group,
        value=ratios.value * level,
        is_open=ratios.is_open,
        weight=ratios.weight * missing,
    )


def _shapes(samples: Samples, peers: _PeerSets) -> Samples:
    """A group for each set, of its members' values as ratios to their own means."""
    members = samples.take(peers.member)
    member = members.group
    # Ratios to a mean of few values lie too near 1, by Bessel's factor.
    bessel = np.sqrt(members.closed / (members.closed - 1))
    widened = (members.value / members.mean[member]) ** bessel[member]
    ratios = widened / members.total(members.chance * widened)[member]
    weights = members.chance * members.closed[member]
    return Samples.of(len(peers.sizes), peers.member_of[member], ratios, weight=weights)


def _variance_within(samples: Samples, peers: _PeerSets) -> Array:
    """For each set, that of a member's values, as shares of its mean."""
    size = samples.closed[peers.member]
    variation = samples.sd[peers.member] / samples.mean[peers.member].clip(TINY)
    unbiased = variation**2 * size / (size - 1)
    return peers.mean(unbiased, weights=size - 1)


def _variance_between(samples: Samples, peers: _PeerSets, within: Array) -> Array:
    """For each set, that of the logarithms of its members' true means."""
    observed = peers.variance(np.log(samples.mean[peers.member]))
    from_sampling = within * peers.mean(1 / samples.closed[peers.member])
    # Few peers say little about how much groups differ, so they count for less.
    allowance = 0.1 / peers.sizes.clip(1)
    return np.asarray(np.maximum(observed - from_sampling, 0) + allowance)


def _credibility(samples: Samples, peers: _PeerSets, within: Array) -> Array:
    """The weight, from 0 to 1, that each group's own mean deserves beside its peers'."""
    between = _variance_between(samples, peers, within)
    # The peers count for as much as so many values of the group's own.
    prior_size = (within / between)[peers.lender]
    size = samples.closed
    own_share = size / np.maximum(size + prior_size, TINY)
    return np.where(prior_size > 0, own_share, size > 0)


def _credible_means(samples: Samples, peers: _PeerSets) -> Array:
    """Each group's mean, moved towards the geometric mean of its peers'."""
    logs = np.log(samples.mean.clip(TINY))
    centre = peers.mean(logs[peers.member])[peers.lender]
    within = _variance_within(samples, peers)
    pull = 1 - _credibility(samples, peers, within)
    move = _limited(pull * (centre - logs), within[peers.lender], samples.closed)

    moved = samples.mean * np.exp(move)
    moved_from_zero = pull * np.exp(centre)
    return np.asarray(np.where(samples.mean > 0, moved, moved_from_zero))


def _limited(move: Array, variance: Array, size: Array) -> Array:
    """Efron and Morris's limit of one standard error spares a group that is unlike its peers."""
    limit = np.sqrt(variance / size.clip(1))
    # A group whose values are all open is at least as long as they are.
    has_closed = size > 0
    return np.asarray(move.clip(-limit * has_closed, limit))


def _as_whole_numbers(samples: Samples) -> Samples:
    """Shares each value's weight between the whole numbers either side, which keeps the mean."""
    whole = np.floor(samples.value + 1e-9)
    fraction = samples.value - whole
    fraction[fraction <= 1e-9] = 0
    below = replace(samples, value=whole, weight=samples.weight * (1 - fraction))
    above = replace(samples, value=whole + 1, weight=samples.weight * fraction)
    return below + above
