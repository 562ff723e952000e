"""The draws that settle ties in production and in blame, so that no name does."""

from twin.kernel.compiler import inlined
from twin.kernel.records import MadeProduct, State, StockState
from twin.kernel.ties import DRAW_BITS, draw_for, mixed


@inlined
def made_product(state: State, stock: StockState) -> MadeProduct:
    """What the routings of a stock have in common."""
    return state.made[state.routings[stock.first_routing].made]


@inlined
def draw_lot(state: State, stock: StockState, lottery: int) -> int:
    """The stock's draw of this tick in a Lottery."""
    return draw_for(state, mixed(stock.names, lottery))


@inlined
def draw_fraction(state: State, stock: StockState, lottery: int) -> float:
    """That draw as a number from 0 up to 1."""
    return draw_lot(state, stock, lottery) * 0.5**DRAW_BITS


@inlined
def draw_place(state: State, stock: StockState, lottery: int, count: int) -> int:
    """One of `count` places, counted from 0."""
    return draw_lot(state, stock, lottery) % count if count > 1 else 0
