"""How goods are made, and the plan."""

from functools import cached_property

import numpy as np

from twin.distributions import means
from twin.network.arrays import groups, pair, spans, unroll
from twin.network.tables.base import Bools, Distributions, Floats, Ints, NetworkTable, Texts


class Lines(NetworkTable):
    """Groups of like machines, in order of site and name."""

    line: Texts
    """Its name, which lines at other sites may share."""
    site: Ints
    """Where it stands."""
    machines: Floats
    """How many jobs it can run at once."""
    calendar: Ints
    """When both the line and its crew work, in `Network.calendars`."""
    pay: Ints
    """Which calendar's hourly costs each machine runs up, or -1."""
    crew: Ints
    """Who staffs it, or -1."""
    crew_size: Floats
    """The people that a running machine takes."""
    time_between_failures: Distributions
    """A machine's busy time between failures; blank if it never fails."""
    repair_time: Distributions
    """How long a failure lasts."""
    sequencing: Texts
    """Which waiting job starts next."""
    hourly_cost: Floats
    """For a machine, while busy."""


class Crews(NetworkTable):
    """People that lines share, in order of name."""

    crew: Texts
    """Its name."""
    size: Floats
    """How many are at work at once."""
    calendar: Ints
    """When they work, in `Network.calendars`."""
    hourly_cost: Floats
    """For a person, while scheduled."""


class Routings(NetworkTable, reserved=("yield",)):
    """What each line can make, in order of stock, priority, `min_batch` and line."""

    line: Ints
    """Which line."""
    site: Ints
    """Where that stands."""
    product: Ints
    """What it makes."""
    key: Ints
    """The `pair` of site and product."""
    stock: Ints
    """The stock that its output goes to."""
    step: Floats
    """Its number, as written."""
    stage: Ints
    """That of its stock: 0 for the last step."""
    priority: Floats
    """Orders go to the routings and routes with the lowest."""
    share: Floats
    """Of the orders at this priority, for all its lines together. The routes have the rest."""
    first_choice: Bools
    """Whether no routing of its stock has a lower priority."""
    usual_share: Floats
    """Of all its stock's orders, for all those lines, while nothing is shut or full."""
    max_queue: Floats
    """Orders pass its line over while more work than this waits."""
    unit_time: Distributions
    """Work for a unit."""
    batch_time: Distributions
    """Work for a job, whatever its size."""
    setup_time: Distributions
    """Work before a job, if the machine last made something else."""
    setup_cost: Floats
    """For a setup."""
    unit_cost: Floats
    """For a unit started."""
    min_batch: Floats
    """Smaller jobs are raised to this."""
    max_batch: Floats
    """Larger orders are split into jobs of this size."""
    multiple: Floats
    """What jobs, `min_batch` and `max_batch` are multiples of; 0 if anything goes."""
    hold: Floats
    """Quality hold before the output is usable."""
    emissions: Floats
    """For a unit started."""

    @property
    def good_share(self) -> Distributions:
        """The column `yield`: the share of a job that is good."""
        return self.columns["yield"]

    @property
    def usual(self) -> Bools:
        """Whether it takes orders while nothing is shut or full."""
        return self.usual_share > 0

    @cached_property
    def group(self) -> Ints:
        """Numbers the sets of lines that share a queue: those of one stock and priority."""
        return groups(self.stock, self.priority)

    def find_all(self, line: Ints, product: Ints) -> tuple[Ints, Ints]:
        """The routings by which each `line` makes each `product`, by step; and whose each is."""
        keys = pair(self.line, self.product)
        by_key = np.lexsort((self.step, keys))
        places, owners = unroll(*spans(keys[by_key], pair(line, product)))
        return by_key[places], owners

    def find(self, line: Ints, product: Ints, step: Floats) -> Ints:
        """The routing of each `line`, `product` and `step`, or -1. NaN is the line's last step."""
        routing, owner = self.find_all(line, product)
        fits = np.isnan(step[owner]) | (step[owner] == self.step[routing])
        found = np.full(len(line), -1)
        found[owner[fits]] = routing[fits]
        return found

    def mean_fixed_times(self) -> Floats:
        """The part of a job's lead time that its size doesn't change: setup, batch and hold."""
        return means(self.setup_time) + means(self.batch_time) + self.hold


class Changeovers(NetworkTable, reserved=("from", "to")):
    """Setups that depend on what the machine made last. `from` and `to` are the two products."""

    line: Ints
    """Which line."""
    last: Ints
    """The routing that it ran last."""
    next: Ints
    """The routing that it runs next."""
    time: Distributions
    """Replaces the routing's `setup_time`, if it is given."""
    cost: Floats
    """Replaces the routing's `setup_cost`, if it is given."""


class Needs(NetworkTable):
    """The rows of the bills of materials, each at one site, in order of stock.

    The first need of a step that follows another is for that one's output, and has the row 0.
    """

    site: Ints
    """Where the product is made."""
    product: Ints
    """What is made."""
    component: Ints
    """What goes into it."""
    stock: Ints
    """The product's stock at the site."""
    component_stock: Ints
    """The component's stock at the site."""
    quantity: Floats
    """Of the component, for a unit started."""
    step: Floats
    """The step that takes it."""
    component_stage: Ints
    """That of the component's stock."""

    @property
    def in_progress(self) -> Bools:
        """Whether it is for the output of the step before."""
        return self.component_stage > 0


class ByProducts(NetworkTable):
    """The negative rows of the bills of materials, each at one site, in order of stock."""

    stock: Ints
    """The stock whose jobs give it."""
    by_product: Ints
    """What they give."""
    by_product_stock: Ints
    """Its stock at the site."""
    quantity: Floats
    """How much of it comes out, for a unit started."""


class Releases(NetworkTable):
    """The jobs, purchases and transfers of the plan, in order of start."""

    product: Ints
    """What is made or moved."""
    start: Floats
    """When the job may start, or the order is placed."""
    end: Floats
    """When the job should end or the goods arrive, for the record."""
    quantity: Floats
    """The units to start or order, before yield."""
    line: Ints
    """The line of a job, or -1."""
    routing: Ints
    """The routing of a job, or -1."""
    step: Floats
    """Which step that is, if the row says."""
    origin: Ints
    """The site that ships, or where the line stands."""
    destination: Ints
    """The site that receives, or where the line stands."""
    mode: Texts
    """Which of their lanes, if the row says."""
    route: Ints
    """The route of a purchase or a transfer, or -1."""
    supplied: Ints
    """The stock that gets the goods."""


class PlannedNeeds(NetworkTable):
    """The components of planned jobs."""

    stock: Ints
    """The component's stock."""
    units: Floats
    """How many the job takes."""
    due: Floats
    """When the job starts."""
    start: Floats
    """From when the stock owes them: its own mean lead time earlier."""
