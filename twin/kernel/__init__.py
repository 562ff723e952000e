"""The compiled flow of orders, shipments and jobs, over the tables in `records`."""

from twin.kernel import codes, records
from twin.kernel.agenda import CHAINS
from twin.kernel.caching import cached_jit
from twin.kernel.causes import MAX_BRANCHES, MAX_TIERS
from twin.kernel.engine import POOLS, RULES, Engine, OpeningState, compile_engine, pool
from twin.kernel.followups import FAN_BITS
from twin.kernel.job_moves import MOST_JOBS_CUT
from twin.kernel.line_causes import FAULTS_PER_ROUTING
from twin.kernel.quantities import SMALLEST_ORDER, TOLERANCE
from twin.kernel.reasons import reason_at, unpack_reasons
from twin.kernel.storage import NONE, concatenate, table
from twin.kernel.streams import scramble

__all__ = [
    "CHAINS",
    "FAN_BITS",
    "FAULTS_PER_ROUTING",
    "MAX_BRANCHES",
    "MAX_TIERS",
    "MOST_JOBS_CUT",
    "NONE",
    "POOLS",
    "RULES",
    "SMALLEST_ORDER",
    "TOLERANCE",
    "Engine",
    "OpeningState",
    "cached_jit",
    "codes",
    "compile_engine",
    "concatenate",
    "pool",
    "reason_at",
    "records",
    "scramble",
    "table",
    "unpack_reasons",
]
