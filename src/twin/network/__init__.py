"""The model resolved once: selectors expanded, flows traced, defaults filled and values rolled up."""

from twin.network.arrays import pair, spans, total, unpair, unroll
from twin.network.resolve import Network, resolve

__all__ = ["Network", "pair", "resolve", "spans", "total", "unpair", "unroll"]
