"""The numbers that Python and the kernel use to mean the same thing."""

from enum import IntEnum, auto

PHASE_BITS = 4


class Phase(IntEnum):
    """The order of things within one tick. A moment is a tick and a phase in one number."""

    OPENING = 0
    WORK = auto()
    CALENDAR = auto()
    DISRUPTION = auto()
    RECEIPT = auto()
    EXPIRY = auto()
    ORDER = auto()
    PROCESS_REVIEW = auto()
    REVIEW = auto()
    PLAN = auto()
    PROCESS = auto()
    PATIENCE = auto()


class Due(IntEnum):
    """What an entry in the agenda stands for."""

    JOB_END = auto()
    SUPPLIER_TURN_END = auto()
    LEAD_TIME_END = auto()
    RECEIPT = auto()
    REVIEW = auto()
    ORDER_DUE = auto()
    PATIENCE_END = auto()


class Policy(IntEnum):
    NONE = auto()
    BASE_STOCK = auto()
    MIN_MAX = auto()
    REORDER_QUANTITY = auto()


class Allocation(IntEnum):
    FIRST_COME = auto()
    PRIORITY = auto()
    DUE_DATE = auto()


class Command(IntEnum):
    """What Python asks of the kernel before it goes on."""

    NONE = 0
    OPEN = auto()
    TAKE_STOCK = auto()


class Status(IntEnum):
    """Why the kernel returned."""

    PAUSED = auto()
    BREATHER = auto()
    CROWDED = auto()
    UNSORTED = auto()
