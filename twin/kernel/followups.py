"""What the present event has left to do.

*Tasks* are done in turn, tier by tier from the customers upstream: a tier's stocks serve their new
orders, and are then reviewed. So a stock has all the orders of a moment before it serves any. Then
come the suppliers, and last the lines, which so see every job of the moment. A tree of bits holds
the turns that wait. Word 1 is its root, and bit b of word n stands for word 32n + b, or from
`first_leaf` on for a turn.
"""

from twin.kernel.addresses import lowest_bit, prefetch_whole
from twin.kernel.compiler import compiled, inlined
from twin.kernel.containers import enqueue
from twin.kernel.lookahead import fetch_for_review
from twin.kernel.records import Route, State, StockState
from twin.kernel.storage import NONE, Bits
from twin.kernel.ties import draw_below, draw_for, mixed

FAN_BITS = 5
_BIT = (1 << FAN_BITS) - 1


@inlined
def call_to_serve(state: State, index: int) -> None:
    """Has a stock look at the orders that wait for it."""
    if not state.stocks[index].to_serve:
        state.stocks[index].to_serve = True
        state.servings[state.clock.servings] = index
        state.clock.servings += 1


@inlined
def call_to_serve_in_turn(state: State, stock: StockState) -> None:
    """As `call_to_serve`, once all who could order from the stock at this moment have."""
    if stock.serving_turn == NONE:
        call_to_serve(state, stock.number)
    elif not stock.to_serve_in_turn:
        stock.to_serve_in_turn = True
        _add_task(state, stock.serving_turn)


@inlined
def call_to_revisit(state: State, route: Route) -> None:
    """Has the orders that may not wait on a route look for another. Routes go in a drawn order."""
    if (route.bypassed or route.lateral) and route.first_open != NONE and not route.to_revisit:
        route.to_revisit = True
        clock = state.clock
        state.revisits[route.number].draw = draw_for(state, route.names)
        clock.first_to_revisit = enqueue(state.revisits, clock.first_to_revisit, route.number)


@inlined
def _call_to_move_jobs(state: State, stock: StockState) -> None:
    number = state.routings[stock.first_routing].made
    made = state.made[number]
    if made.has_choice and not made.to_revisit:
        made.to_revisit = True
        row = state.counts.routes + number
        state.revisits[row].draw = draw_for(state, stock.names)
        state.clock.first_to_revisit = enqueue(state.revisits, state.clock.first_to_revisit, row)


@compiled
def call_to_reorder(state: State, stock: StockState) -> None:
    """Has what waits on the stock's bypassed routes and shut lines look for another source."""
    stock.has_stranded = False
    for index in range(stock.first_route, stock.end_lateral):
        call_to_revisit(state, state.routes[index])
    if stock.first_routing < stock.end_routing:
        _call_to_move_jobs(state, stock)


@compiled
def call_to_site(state: State, index: int) -> None:
    """Has a site wake its stocks. Sites share the stocks' list, as negative numbers."""
    if not state.sites[index].to_serve:
        state.sites[index].to_serve = True
        state.servings[state.clock.servings] = ~index
        state.clock.servings += 1


@inlined
def take_serving(state: State) -> int:
    """Takes a stock or a site off the list of those to serve: the latest, or else a drawn one."""
    clock = state.clock
    clock.servings -= 1
    place = clock.servings
    if clock.draws_servings and place > 0:
        place = draw_for(state, Bits(place)) % (place + 1)
    index = state.servings[place]
    state.servings[place] = state.servings[clock.servings]
    return index


@compiled
def notify(state: State, alert: int, subject: int) -> None:
    """Leaves a notice for Python, which the kernel returns with before the next event."""
    notice = state.notices[state.clock.notices]
    notice.alert = alert
    notice.subject = subject
    state.clock.notices += 1


@compiled
def call_to_review(state: State, index: int) -> None:
    """Has a stock reviewed in its turn."""
    stock = state.stocks[index]
    if stock.to_review:
        return
    stock.to_review = True
    if state.clock.looks_ahead and state.clock.tasks == 0:
        prefetch_whole(stock)
        fetch_for_review(state, stock)
    if stock.review_turns == 0:
        _add_task(state, stock.review_turn)
    else:
        add_drawn_task(state, stock.review_turn, stock.review_turns, stock.names, index)


@compiled
def add_drawn_task(state: State, first: int, count: int, names: Bits, subject: int) -> None:
    """Gives a task a free turn at random, of `count` from `first` on. Half must always be free."""
    attempt = 0
    turn = first + draw_below(state, names, count)
    while _is_taken(state, turn):
        attempt += 1
        turn = first + draw_below(state, mixed(names, attempt), count)
    state.turns[turn].subject = subject
    _add_task(state, turn)


@inlined
def _is_taken(state: State, turn: int) -> bool:
    node = int(state.clock.first_leaf + turn)
    return (state.tasks[node >> FAN_BITS] >> (node & _BIT)) & 1 == 1


@compiled
def call_to_start(state: State, line: int) -> None:
    """Has a line look for work in a drawn turn. Rivals do so together, under the first."""
    state.lines[line].asked = False
    index = state.lines[line].leader
    if not state.lines[index].to_start:
        state.lines[index].to_start = True
        turns = 2 * state.counts.lines
        add_drawn_task(state, state.clock.first_line_turn, turns, state.lines[index].names, index)


@inlined
def call_to_recheck(state: State, index: int) -> None:
    """Has a line look again at the jobs that are short of one component."""
    user = state.users[index]
    if not user.to_recheck:
        line = state.lines[user.line]
        user.to_recheck = True
        user.next_to_recheck = line.first_to_recheck
        line.first_to_recheck = index


@inlined
def _add_task(state: State, turn: int) -> None:
    clock = state.clock
    clock.first_task = turn if clock.tasks == 0 else min(turn, clock.first_task)
    clock.tasks += 1
    # Sets bits towards the root, up to a word that had one already.
    node = int(clock.first_leaf + turn)
    bits_before = 0
    while node > 1 and bits_before == 0:
        bit = 1 << (node & _BIT)
        node >>= FAN_BITS
        bits_before = state.tasks[node]
        state.tasks[node] = bits_before | bit


@inlined
def drop_first_task(state: State) -> None:
    """Clears bits up to a word that has others, and follows the lowest down to the next task."""
    clock = state.clock
    clock.tasks -= 1
    node = int(clock.first_leaf + clock.first_task)
    bits_left = 0
    while node > 1 and bits_left == 0:
        node >>= FAN_BITS
        bits = state.tasks[node]
        bits_left = bits & (bits - 1)
        state.tasks[node] = bits_left
    while bits_left != 0 and node < clock.first_leaf:
        node = (node << FAN_BITS) + lowest_bit(state.tasks[node])
    clock.first_task = node - clock.first_leaf
