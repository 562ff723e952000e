"""A production line and its jobs, as a process sees them."""

from dataclasses import dataclass

import numpy as np
import simpy

from twin.clock import DAY
from twin.faults import InputError
from twin.kernel.codes import Sequencing, Verb
from twin.network import Target
from twin.simulation.chain.parts import Disruptable


@dataclass(frozen=True)
class Job:
    """A batch that a line could start now. Get them from `Line.ready_jobs`.

    Attributes:
        product: The name of what it makes.
        quantity: The units to start, before yield.
        due: The day on which its output is needed.
        ordered: The day on which it was ordered.
        step: Which step of the product's routing it is.
    """

    product: str
    quantity: float
    due: float
    ordered: float
    step: int = 1


class Line(Disruptable):
    """A group of like machines. Get one from `Simulation.line`, or from a factory's `lines`.

    `ready_jobs`, `dispatch` and `start` are for a line whose `sequencing` is `custom`.

    Attributes:
        name: As in the `lines` table.
    """

    _table = "lines"

    def _target(self) -> Target:
        return Target("line", np.arange(len(self._network.lines)) == self._number)

    @property
    def machines(self) -> float:
        """How many it has; infinity if they are unlimited."""
        return float(self._row["machines"])

    @property
    def busy_machines(self) -> int:
        """How many are running or setting up."""
        return int(self._row["running"] + self._row["in_setup"])

    @property
    def broken_machines(self) -> int:
        """How many are being repaired."""
        return int(self._row["in_repair"])

    @property
    def is_open(self) -> bool:
        """Whether it is within its hours, and no disruption has stopped it."""
        return self._is_in_hours() and bool(self._row["speed"] > 0)

    @property
    def ready_jobs(self) -> list[Job]:
        """For each product and step, the next batch if it could start now, oldest first.

        Raises:
            InputError: If the line's sequencing isn't `custom`.
        """
        return list(self._routings_by_job())

    def dispatch(self) -> simpy.Event:
        """Waits until a machine is free and a job is ready.

        If the process then starts none, the line asks again at its next change.

        Returns:
            An event to yield.

        Raises:
            InputError: If the line's sequencing isn't `custom`.
        """
        self._require_custom()
        return self._context.signals.dispatch(self._number)

    def start(self, job: Job) -> None:
        """Starts a job now, on the free machine that needs the least setup.

        Args:
            job: One of `ready_jobs`.

        Raises:
            InputError: If the job can't start now, or the line's sequencing isn't `custom`.
        """
        routing = self._routings_by_job().get(job)
        if routing is None:
            raise InputError(f"{self.name} can't start {job} now. Pick one of its ready_jobs.")
        self._act(Verb.START_JOB, routing)

    def _require_custom(self) -> None:
        if self._row["sequencing"] != Sequencing.CUSTOM:
            raise InputError(f"{self.name} picks its own jobs. Set its sequencing to custom.")

    def _routings_by_job(self) -> dict[Job, int]:
        self._require_custom()
        self._act(Verb.SURVEY, self._number)
        if not self._row["can_start"]:
            return {}
        routings = self._env.engine["routings"]
        ready = np.flatnonzero(routings["queued"] & (routings["line"] == self._number))
        oldest_first = ready[np.lexsort((routings["draw"][ready], routings["serial"][ready]))]
        return {self._next_job(routing): routing for routing in oldest_first.tolist()}

    def _next_job(self, number: int) -> Job:
        engine = self._env.engine
        routing = engine.row("routings", number)
        waiting = engine.row("jobs", routing["next_job"])
        receipt = engine.row("receipts", waiting["receipt"])
        product = self._network.routings.product[number]
        return Job(
            product=self._network.products.product[product],
            quantity=float(routing["next_units"]),
            due=int(receipt["due"]) / DAY,
            ordered=int(receipt["placed"]) / DAY,
            step=int(self._network.routings.step[number]),
        )
