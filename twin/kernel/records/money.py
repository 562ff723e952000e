"""What goods pay on arrival, and what is sold or bought on credit."""

from twin.kernel.storage import Index, Record


class Landing(Record):
    """A way in on which goods pay a duty or a receiving cost.

    Attributes:
        next_duty: The first of its periods in `duties` that hasn't ended.
        stock: The stock, or the customer's inlet, that receives.
        customs_value: Of a unit, unless it is bought during the run.
        cost_factor: What disruptions multiply its `receiving_rate` by.
    """

    next_duty: Index
    end_duty: Index
    stock: Index
    route: Index
    series: Index
    customs_value: float
    receiving_rate: float
    cost_factor: float = 1.0
    duty_cost: float
    receiving_cost: float


class DutyPeriod(Record):
    """A duty that holds from the tick `start`, and no longer at `end`."""

    start: int
    end: int
    rate: float
    per_unit: float


class PaymentTerms(Record):
    """The ticks from shipping on a route until its customer pays, or its supplier is paid."""

    customer: int
    supplier: int


class Credit(Record):
    """What is owed for goods that have shipped, between the warm-up's end and the horizon.

    Attributes:
        area: Its integral over that time.
        growth: How much more is owed at the end of that time than at its start.
    """

    area: float
    growth: float
