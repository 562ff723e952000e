"""What comes and goes: orders, goods, jobs and the machines that work on them."""

from twin.kernel.records.basics import Pooled, Queued
from twin.kernel.storage import Index


class Order(Pooled, Queued):
    """Units wanted over one route: by a stock, with a promise, or by a customer, with a ticket.

    An order that is withdrawn keeps its place with no units, until whatever holds it gets to it. One that
    must leave a dock at once or be lost is not `owed`: only what departs lowers the position.
    """

    units: float
    paid_share: float
    since: int
    route: Index
    promise: Index
    ticket: Index
    stage: Index
    overdue: bool
    owed: bool


class Ticket(Pooled):
    """A customer order that didn't simply ship, and what has become of its parts."""

    id: int
    placed: int
    due: int
    deadline: int
    patience: int
    demand: Index
    bundle: Index
    open_parts: Index
    travelling: Index
    counted: bool
    judged: bool
    late: bool
    lost: bool


class Promise(Pooled):
    """Supply that a stock is waiting for: when it would come if nothing held it, and what has held it longest.

    `way` is its route, or in production its routing. `parts` counts the rows that refer to it, and `held` the jobs
    and machines among them that aren't running.
    """

    id: int
    units: float
    placed: int
    expected: float
    due: int
    since: int
    longest: float
    reason: int
    lost_before: float
    starved_before: float
    stock: Index
    way: Index
    stage: Index
    parts: Index
    held: Index


class Goods(Pooled):
    """Units on their way to a stock, or on hand there and in quality hold."""

    units: float
    shipment: int
    stock: Index
    route: Index
    promise: Index
    ticket: Index
    lots: Index
    in_hold: bool


class Lot(Pooled, Queued):
    """Perishable units that expire at `key`."""

    units: float


class Job(Pooled):
    """Production that has yet to start: the good units still wanted, and the units planned to start for them."""

    wanted: float
    planned: float
    dust: float
    serial: int
    routing: Index
    promise: Index


class Machine(Pooled):
    """`left` is the work to the end of the setup or the job, at full speed. `pace` is 0 unless it is working."""

    units: float
    left: float
    work: float
    pace: float
    hourly_cost: float
    until_failure: int
    since: int
    stamp: int
    serial: int
    job: int
    number: Index
    routing: Index
    promise: Index
    in_setup: bool
    in_repair: bool
