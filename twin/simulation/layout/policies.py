"""The stocks' policies, and the cycles in which they are reviewed."""

import numpy as np

from twin.clock import NEVER, ticks
from twin.kernel import records, table
from twin.kernel.codes import Allocation, PolicyCode
from twin.network import Network, PolicyRows, pair, unpair
from twin.schema import POLICIES
from twin.simulation.layout.fields import Tables, coded, codes_by_name, indices, span

_POLICY_CODES = {name: PolicyCode[policy.review.upper()].value for name, policy in POLICIES.items()}


def policy_fields(rows: PolicyRows, network: Network) -> Tables:
    """The fields of the kernel's stocks that some rows of `inventory` set."""
    policy = coded(rows.policy, _POLICY_CODES)
    # A custom policy's reorder point is set by the process that waits for its review.
    is_custom = policy == PolicyCode.CUSTOM
    return {
        "policy": policy,
        "allocation": coded(rows.allocation, codes_by_name(Allocation)),
        "prefers_available": rows.sourcing == "available",
        "reorder_point": np.where(is_custom, NEVER, rows.reorder_point),
        "order_up_to": rows.top_level,
        "order_quantity": rows.order_quantity,
        "review_period": ticks(rows.review_period),
        "cover": rows.cover,
        "curve": rows.curve * network.curves.shape[1],
    }


def lay_out_reviews(network: Network) -> Tables:
    """A stock is in the cycle of every review period that it ever has.

    The cycle of continuous review comes round once, at time 0.
    """
    stocks = network.stocks
    later = network.later_policies
    stock = np.append(stocks.stock, later.stock)
    period = ticks(np.append(stocks.review_period, later.review_period))
    periods, cycle = np.unique(period, return_inverse=True)
    member_cycle, member = unpair(np.unique(pair(cycle, stock)))
    members = span("stock", member_cycle, np.arange(len(periods)))
    return {
        "cycles": table(records.ReviewCycle, len(periods), period=periods, **members),
        "cycle_stocks": indices(member),
        "curves": np.ascontiguousarray(network.curves).ravel(),
    }
