"""The parts that other rows are built from, and the rows that the kernel keeps for itself."""

from twin.kernel.storage import NONE, Bits, Index, Record


class Level(Record):
    """An amount, and its integral over time."""

    amount: float
    area: float
    since: int


class Gauge(Record):
    """Alerts Python when a reading leaves the band `low` to `high`, and keeps its extremes."""

    low: float
    high: float
    lowest: float
    highest: float


class Stream(Record):
    """One random cell. A draw is shift + scale × the value found in the table at `place`."""

    counter: Bits
    shift: float
    scale: float
    place: Index
    steps: Index


class Pooled(Record):
    """A row that is claimed and released, and may meanwhile be in a ring.

    Row 0 of a pool heads the free rows, and counts them in `previous`.
    """

    next: Index = NONE
    previous: Index


class Queued(Record):
    """A row in a queue, served by `key`, then by `serial`, and then by `draw`."""

    key: float
    serial: int
    child: Index = NONE
    sibling: Index = NONE
    draw: Index


class Rounding(Record):
    """Keeps a series of amounts whole, without bias.

    Attributes:
        key: The digest of its owner's names.
        carry: What rounding has taken off the amounts so far.
    """

    key: Bits
    carry: float


class Turn(Record):
    """A place in the order of a moment's tasks: the Task done there, and its stock or line."""

    task: Index
    subject: Index


class Event(Record):
    """An entry of the agenda. `stamp` tells whether its subject is still as it was then."""

    moment: int
    tie: int
    stamp: int
    kind: Index
    subject: Index


class LaterEvent(Pooled, Event):
    """An event that waits in its slot of time, unsorted, until the agenda gets there."""


class Command(Record):
    """A request. `time` and `other` mean what the verb needs; the plan's wait for `release`."""

    verb: Index
    subject: Index
    amount: float
    time: int
    other: float
    release: int


class Notice(Record):
    """An Alert for Python, about a stock or a line."""

    alert: Index
    subject: Index
