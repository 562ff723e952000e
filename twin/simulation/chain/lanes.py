"""A lane, as a process sees it."""

from twin.kernel.codes import Verb
from twin.network import Target
from twin.simulation.chain.parts import Disruptable


class Lane(Disruptable):
    """A way from one site to another, with its dock. Get one from `Simulation.lane`.

    Attributes:
        name: Such as `Plant-A>DC-1`.
    """

    _table = "lanes"

    def _target(self) -> Target:
        return Target("lane", self._network.routes.lane == self._number)

    @property
    def waiting_load(self) -> float:
        """The load on the dock, which waits for `min_load`, a vehicle or the lane's calendar."""
        return float(self._row["load"])

    @property
    def shipped_units(self) -> float:
        """The units that have left on it since the start, warm-up included."""
        shipped = self._env.engine["routes"]["shipped"]
        return float(shipped[self._target().chosen].sum())

    def send(self) -> None:
        """Lets what is on the dock leave without `min_load`, as vehicles and calendars allow.

        Raises:
            InputError: If the run has reached its horizon.
        """
        self._act(Verb.SEND_NOW, self._number)
