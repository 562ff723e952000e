"""The stocks' policies, and the cycles in which they are reviewed."""

import numpy as np

from twin.clock import NEVER, ticks
from twin.kernel import records, table
from twin.kernel.codes import Allocation, PolicyCode
from twin.network import Ints, Network, PolicyRows, first_of_each, groups, pair, unpair
from twin.schema import POLICIES
from twin.simulation.layout.fields import (
    Tables,
    coded,
    codes_by_name,
    indices,
    sourcing_codes,
    span,
)

_POLICY_CODES = {name: PolicyCode[policy.review.upper()].value for name, policy in POLICIES.items()}


def policy_fields(rows: PolicyRows, network: Network) -> Tables:
    """The fields of the kernel's stocks that some rows of `inventory` set."""
    policy = coded(rows.policy, _POLICY_CODES)
    # A custom policy's reorder point is set by the process that waits for its review.
    is_custom = policy == PolicyCode.CUSTOM
    return {
        "policy": policy,
        "allocation": coded(rows.allocation, codes_by_name(Allocation)),
        "sourcing": sourcing_codes(rows.sourcing),
        "reserve": rows.reserve,
        "reorder_point": np.where(is_custom, NEVER, rows.reorder_point),
        "order_up_to": rows.top_level,
        "order_quantity": np.nan_to_num(rows.order_quantity),
        "review_period": ticks(rows.review_period),
        "first_review": _first_reviews(rows),
        "max_stock": rows.max_stock,
        "cover": rows.cover,
        "curve": rows.curve * network.curves.shape[1],
    }


def _first_reviews(rows: PolicyRows) -> Ints:
    """In ticks. A rhythm that began before the start goes on."""
    first = ticks(rows.first_review)
    period = ticks(rows.review_period)
    return np.where(first < 0, first % np.maximum(period, 1), first)


def lay_out_reviews(network: Network) -> Tables:
    """A stock is in the cycle of every rhythm of review that it ever has.

    A cycle of continuous review comes round only once.
    """
    stocks = network.stocks
    later = network.later_policies
    stock = np.append(stocks.stock, later.stock)
    period = ticks(np.append(stocks.review_period, later.review_period))
    first = np.append(_first_reviews(stocks), _first_reviews(later))
    cycle = groups(period, first)
    leaders = first_of_each(cycle)
    member_cycle, member = unpair(np.unique(pair(cycle, stock)))
    members = span("stock", member_cycle, np.arange(len(leaders)))
    rhythms = {"period": period[leaders], "first": first[leaders]}
    return {
        "cycles": table(records.ReviewCycle, len(leaders), **rhythms, **members),
        "cycle_stocks": indices(member),
        "curves": np.ascontiguousarray(network.curves).ravel(),
    }
