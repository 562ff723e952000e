"""How much of a component a job takes.

A whole component leaves its stock in whole units. What a job leaves of the last unit that it opens
goes to the next job. What jobs owe is rounded in the same way, so the position stays whole.
"""

from twin.kernel.compiler import inlined
from twin.kernel.quantities import covers
from twin.kernel.records import StockState
from twin.kernel.rounding import whole_up


@inlined
def _units_to_take(component: StockState, needed: float) -> float:
    return whole_up(needed - component.opened) if component.whole else needed


@inlined
def has_enough(component: StockState, needed: float) -> bool:
    """Whether a batch could have so many units of the component."""
    return covers(component, _units_to_take(component, needed))


@inlined
def open_units(component: StockState, needed: float) -> float:
    """The units that a batch takes from the stock. Keeps what is left of the last."""
    units = _units_to_take(component, needed)
    component.opened += units - needed
    return units


@inlined
def units_to_owe(component: StockState, needed: float) -> float:
    """What comes off the position, as the need of the waiting jobs changes by so much."""
    if not component.whole:
        return needed
    units = whole_up(needed - component.owed_over)
    component.owed_over += units - needed
    return units
