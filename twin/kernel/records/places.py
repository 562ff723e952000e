"""Calendars, sites and stocks."""

import math

from twin.clock import NEVER
from twin.kernel.records.basics import Gauge, Level, Queued
from twin.kernel.storage import NONE, Index, Record


class Calendar(Record):
    """`flips` from `first_flip` on are the ticks at which it opens and closes, in turn, and end with NEVER."""

    is_open: bool
    first_flip: Index
    next_flip: Index
    end_flip: Index
    first_site: Index
    end_site: Index
    first_line: Index
    end_line: Index
    first_lane: Index
    end_lane: Index


class Site(Record):
    throughput: float
    used: float
    used_on: int
    exhausted: bool
    weakened: bool
    to_serve: bool
    calendar: Index
    series: Index
    first_stalled: Index = NONE
    first_gated: Index = NONE
    storage: float
    overflow_cost: float
    load: float
    overflow: Level


class Stock(Queued):
    """A product at a site. It queues at its site while that is closed or out of throughput.

    After the real stocks come an outlet without limit for each supply, so that suppliers ship as any site does, and an
    inlet for each demand whose deliveries are followed, so that customers receive as any site does.
    `special` marks a stock that is watched or counts against storage; `regulated`, one whose site has limits.
    """

    on_hand: Level
    position: float
    trigger: float = -math.inf
    dust: float
    reserved: float
    holding_cost: float
    first_order: Index = NONE
    series: Index
    calendar: Index
    number: Index
    special: bool
    shut: bool
    regulated: bool
    to_serve: bool
    to_review: bool
    stalled: bool
    watched: bool
    alerted: bool
    supply: Index = NONE
    allocation: Index
    site: Index
    first_at_gate: Index = NONE
    first_lot: Index = NONE
    not_yet_due: float
    last_order: int
    need_by: int = NEVER
    reason: int
    backlog: Level
    backorder_cost: Level

    first_route: Index
    end_route: Index
    first_routing: Index
    end_routing: Index
    first_need: Index
    end_need: Index
    first_user: Index
    end_user: Index
    first_job: Index = NONE
    first_promise: Index = NONE
    next_gated: Index
    gated: bool
    last_blame: Index = NONE
    last_miss: Index = NONE
    awaited: Index

    policy: Index
    rank: Index
    prefers_available: bool
    reorder_point: float
    order_up_to: float
    order_quantity: float
    review_period: int
    cover: float
    curve: int = NONE
    demand_rate: float

    on_order: float
    all_lost: float
    loss: float
    loss_reason: int
    loss_time: int

    load: float
    shelf_life: int = NEVER
    next_expiry: int = NEVER
    replenishments: int
    consumed: float
    expired: float
    destroyed: float
    under_way: float
    in_hold: float
    lost_in_hold: float
    holding_correction: float
    on_hand_gauge: Gauge
    position_gauge: Gauge
