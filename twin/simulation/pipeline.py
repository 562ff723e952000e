"""Draws when a replication's open purchases and transfers come, or are ready to leave."""

import numpy as np
import pandas as pd

from twin.clock import ticks
from twin.distributions import SAME_TIME
from twin.kernel import Engine
from twin.network import Network, groups, lookup
from twin.simulation.layout import mixed, stream_keys
from twin.tables import Array

_CHANCES_A_TRY = 3
_CHANCE_BITS = 52


class PipelineDraws:
    """The rows of a model's pipeline, each with a random stream of its own."""

    def __init__(self, network: Network) -> None:
        self._pipeline = pipeline = network.pipeline
        self._is_random = len(pipeline) > 0 and pipeline.remainders.is_random
        self._fixed: dict[str, Array] = {}
        if len(pipeline):
            self._keys = _stream_keys(network)
            self._fixed = {} if self._is_random else self._draw(0)

    def place(self, engine: Engine, key: int) -> None:
        """Fills in the times of the kernel's pipeline, for the replication with that `key`."""
        fields = self._draw(key) if self._is_random else self._fixed
        for name, values in fields.items():
            engine["pipeline"][name] = values

    def _draw(self, key: int) -> dict[str, Array]:
        pipeline = self._pipeline
        streams = mixed(self._keys, np.array(key, np.uint64))
        to_leave, to_arrive = pipeline.remainders.draw(
            lambda rows, tries: _chances(streams[rows], tries)
        )
        is_in_doubt = np.isnan(pipeline.shipped)
        has_left = np.where(is_in_doubt, to_leave < -SAME_TIME, pipeline.shipped == 1)
        wait = np.where(has_left, to_arrive, to_leave.clip(0))
        arrival = wait + np.where(has_left, 0, pipeline.mean_transit)
        # Chance in a lead time is ordinary. Only what comes after a promise is late.
        promised = np.where(np.isnan(pipeline.arrives), arrival, pipeline.arrives.clip(0))
        return {
            "shipped": has_left,
            "wait": ticks(wait),
            "promised": ticks(promised),
            "delay": ticks(arrival - promised),
        }


def _stream_keys(network: Network) -> Array:
    """By names and reference. Rows that share those, as the parts of one order may, are counted."""
    pipeline = network.pipeline
    sites = network.sites.site
    names = (
        lookup(sites, pipeline.origin, ""),
        sites[pipeline.destination],
        network.products.product[pipeline.product],
        pipeline.order,
    )
    alike = groups(*names)
    occurrence = pd.Series(alike).groupby(alike).cumcount().to_numpy()
    return stream_keys("pipeline.arrives", *names, occurrence)


def _chances(streams: Array, tries: int) -> Array:
    """The chances that each stream gives for one try."""
    places = np.arange(_CHANCES_A_TRY) + tries * _CHANCES_A_TRY
    bits = mixed(streams, stream_keys("pipeline.try", places)[:, None])
    return np.asarray(((bits >> np.uint64(64 - _CHANCE_BITS)) + 0.5) * 0.5**_CHANCE_BITS)
