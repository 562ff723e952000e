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
    REVIEW = auto()
    PLAN = auto()
    PROCESS = auto()
    PATIENCE = auto()
    OVERDUE = auto()


class Due(IntEnum):
    """What an entry in the agenda stands for.

    Up to PLAN, all those of one moment happen before anything is done about any of them.
    """

    RECEIPT = auto()
    MACHINE = auto()
    LEAD_TIME_END = auto()
    OPEN_ORDER = auto()
    SUPPLIER_TURN_END = auto()
    REVIEW = auto()
    NEW_POLICY = auto()
    EARLIEST = auto()
    WAIT_END = auto()
    VEHICLE_BACK = auto()
    CALENDAR = auto()
    NEW_THROUGHPUT = auto()
    OUTPUT_DAY_END = auto()
    NEW_OUTPUT = auto()
    SWITCH = auto()
    EXPIRY = auto()
    PLAN = auto()
    ORDER_DUE = auto()
    PATIENCE_END = auto()
    DELIVERY_DUE = auto()
    LOADING = auto()
    SHARED_COST = auto()


class Task(IntEnum):
    """What is done in a turn."""

    SERVE = 0
    REVIEW = auto()
    DISPATCH = auto()


class PolicyCode(IntEnum):
    """The rules by which a stock orders. `twin.kernel.policies` carries them out."""

    NONE = 0
    BASE_STOCK = auto()
    MIN_MAX = auto()
    REORDER_QUANTITY = auto()
    DAYS_OF_COVER = auto()
    FIXED = auto()
    CUSTOM = auto()
    MRP = auto()


class Forecasting(IntEnum):
    """Where the level of a forecast comes from."""

    KNOWN = 0
    MOVING_AVERAGE = auto()
    SMOOTHING = auto()


class Allocation(IntEnum):
    """The order in which a stock serves its waiting orders."""

    FIRST_COME = 0
    PRIORITY = auto()
    DUE_DATE = auto()
    FAIR_SHARE = auto()


class Sourcing(IntEnum):
    """How an order picks among its buyer's routes."""

    PRIORITY = 0
    AVAILABLE = auto()
    SPLIT = auto()
    MOST_STOCK = auto()
    CLOSEST = auto()
    CHEAPEST = auto()


class Sequencing(IntEnum):
    """The order in which a line starts its waiting jobs."""

    FIRST_COME = 0
    DUE_DATE = auto()
    LEAST_CHANGEOVER = auto()
    CUSTOM = auto()


class Stage(IntEnum):
    """Where an open order, or a scheduled receipt, is."""

    MOVING = 0
    AT_SOURCE = auto()
    SUPPLIER_QUEUE = auto()
    LEAD_TIME = auto()
    ON_DOCK = auto()
    AT_GATE = auto()
    IN_PRODUCTION = auto()
    BY_PRODUCT = auto()


class Standing(IntEnum):
    """Whether lines take orders, from the best to the worst."""

    OPEN = 0
    FULL = auto()
    SHUT = auto()


class Lottery(IntEnum):
    """What a stock draws for. Each has its own draw, so that none decides another."""

    JOB_TURN = 0
    PLANNING_ROUTING = auto()
    AWAITED_COMPONENT = auto()
    BLAMED_COMPONENT = auto()
    BLAMED_LINE = auto()
    BLAMED_PART = auto()
    MAKE_OR_BUY = auto()


class Cause(IntEnum):
    """Why units missed their due moment."""

    POLICY = 0
    LINE_CAPACITY = auto()
    CHANGEOVER = auto()
    BREAKDOWN = auto()
    CREW = auto()
    COMPONENT = auto()
    SUPPLIER = auto()
    TRANSPORT = auto()
    THROUGHPUT = auto()
    DISRUPTION = auto()
    EXPIRY = auto()
    OPENING_BACKLOG = auto()
    MAX_OUTPUT = auto()


class TraceEvent(IntEnum):
    """What a row of the trace records."""

    OPENING_STOCK = 0
    PIPELINE = auto()
    CUSTOMER_ORDER = auto()
    STOCK_ORDER = auto()
    PRODUCTION_ORDER = auto()
    WITHDRAWN = auto()
    REROUTED = auto()
    PURCHASED = auto()
    VEHICLE_LEFT = auto()
    SHIPPED = auto()
    VEHICLE_BACK = auto()
    RECEIVED = auto()
    DELIVERED = auto()
    CLOSED = auto()
    MISSED_DUE = auto()
    LOST = auto()
    JOB_STARTED = auto()
    CONSUMED = auto()
    SETTING_UP = auto()
    RUNNING = auto()
    STOPPED = auto()
    FAILED = auto()
    REPAIRED = auto()
    STEP_FINISHED = auto()
    JOB_FINISHED = auto()
    RELEASED = auto()
    EXPIRED = auto()
    DESTROYED = auto()
    DISRUPTION = auto()
    DUTY_CHARGED = auto()
    RECEIVING_CHARGED = auto()
    BY_PRODUCT = auto()


class Verb(IntEnum):
    """What a command asks for. Its `subject` is a row of the table that the comment names."""

    OPEN = auto()
    TAKE_STOCK = auto()
    NOTE = auto()
    # the pipeline
    OPEN_SUPPLY = auto()
    # stocks
    SHELVE_LOT = auto()
    REPLENISH = auto()
    OWE = auto()
    REVIEW = auto()
    NEW_POLICY = auto()
    SET_HOLDING_COST = auto()
    SET_STOCK_CAPACITY = auto()
    REVISIT = auto()
    PLAN_AHEAD = auto()
    LIST_REQUIREMENTS = auto()
    KEEP_SHARE = auto()
    # routes
    ORDER_ON_ROUTE = auto()
    SET_ROUTE_CAPACITY = auto()
    # routings
    MAKE_ON_LINE = auto()
    START_JOB = auto()
    SET_ROUTING_SPEED = auto()
    # lines
    SURVEY = auto()
    ASK_AGAIN = auto()
    SET_LINE_SPEED = auto()
    SET_HOURLY_COST = auto()
    # demand, lanes, supplies, sites, output limits, fleets and crews, in that order
    CUSTOMER_ORDER = auto()
    SEND_NOW = auto()
    SET_SUPPLY_SPEED = auto()
    SET_THROUGHPUT = auto()
    SET_MAX_OUTPUT = auto()
    SET_VEHICLES = auto()
    SET_CREW_SIZE = auto()


class Alert(IntEnum):
    """Why the kernel wants a process to run."""

    GAUGE = auto()
    REVIEW = auto()
    DISPATCH = auto()


class Status(IntEnum):
    """Why the kernel returned."""

    PAUSED = auto()
    """It has done what was asked, or has a notice."""
    STEP_LIMIT = auto()
    """So that Python can act on Ctrl-C."""
    OUT_OF_ROOM = auto()
    """A table must grow."""
    UNSORTED = auto()
    """It has drawn a window of arrivals, which NumPy is to sort."""
