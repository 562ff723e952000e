"""The compiled flow of orders, shipments and jobs, over the tables in `records`."""

from twin.kernel import codes, records
from twin.kernel.agenda import CHAINS
from twin.kernel.caching import cached_jit
from twin.kernel.causes import MAX_TIERS
from twin.kernel.engine import POOLS, Engine, Image, compile_engine, pool
from twin.kernel.followups import FAN_BITS
from twin.kernel.levels import TOLERANCE
from twin.kernel.stocks import SMALLEST_ORDER
from twin.kernel.storage import NONE, table
from twin.kernel.streams import scramble

__all__ = [
    "CHAINS",
    "FAN_BITS",
    "MAX_TIERS",
    "NONE",
    "POOLS",
    "SMALLEST_ORDER",
    "TOLERANCE",
    "Engine",
    "Image",
    "cached_jit",
    "codes",
    "compile_engine",
    "pool",
    "records",
    "scramble",
    "table",
]
