"""Carries out what Python, or the plan, asks for."""

from twin.clock import NEVER
from twin.kernel import (
    calendars,
    closures,
    customers,
    docks,
    machines,
    mrp,
    openings,
    output_limits,
    policies,
    production,
    replenishment,
    sequencing,
    shipping,
    suppliers,
    throughput,
    weeks,
)
from twin.kernel.agenda import schedule
from twin.kernel.arrivals import after_gap
from twin.kernel.codes import Cause, Due, Phase, TraceEvent, Verb
from twin.kernel.compiler import compiled, inlined
from twin.kernel.components import units_to_owe
from twin.kernel.followups import call_to_reorder, call_to_revisit, call_to_serve, call_to_start
from twin.kernel.fulfilment import count_prompt_units
from twin.kernel.levels import area_until, change_holding_rate, today
from twin.kernel.reasons import reason_at
from twin.kernel.records import Command, Fleet, State, StockState
from twin.kernel.stocks import destroy, owe
from twin.kernel.storage import NONE
from twin.kernel.streams import draw, key_streams
from twin.kernel.trace import log_order
from twin.kernel.working_days import note_shut


@compiled
def _open(state: State) -> None:
    """Starts the run. The opening tables have room for all that this claims."""
    key_streams(state)
    for index in range(state.counts.stocks):
        openings.open_stock(state, state.stocks[index])
    for index in range(state.counts.cadences):
        cadence = state.cadences[index]
        if cadence.undated:
            cadence.next = after_gap(state, cadence, 0, draw(state, cadence.interval))
    for index in range(state.counts.cycles):
        schedule(state, state.cycles[index].first, Phase.REVIEW, 0, Due.REVIEW, index, 0)
    for index in range(state.counts.calendars):
        calendars.schedule_flip(state, index)
    for index in range(state.counts.limits):
        output_limits.schedule_day_end(state, index)
    if state.clock.next_monday == 0:
        weeks.begin_week(state)
    _schedule_release(state)


@compiled
def _schedule_release(state: State) -> None:
    """Schedules the plan's next command, if it has one."""
    if state.clock.next_release < state.counts.plan:
        tick = state.plan[state.clock.next_release].release
        schedule(state, tick, Phase.PLAN, 0, Due.PLAN, 0, 0)


@compiled
def _take_stock(state: State) -> None:
    """Counts the goods that are under way, and brings the other accounts up to now."""
    for index in range(state.counts.stocks):
        state.stocks[index].under_way = 0.0
    for index in range(state.counts.routes):
        count_prompt_units(state.routes[index])
    for index in range(1, state.counts.goods):
        goods = state.goods[index]
        if goods.units > 0 and not goods.in_hold:
            state.stocks[goods.stock].under_way += goods.units
    for index in range(state.counts.lines):
        machines.tally_time(state, state.lines[index])


@inlined
def _set_holding_cost(state: State, stock: StockState, cost: float) -> None:
    rise = cost - stock.holding_cost
    # The accounts multiply the whole area by the last cost.
    stock.holding_correction -= rise * area_until(stock.on_hand, state.clock.now)
    change_holding_rate(state, today(state, stock.series), rise * stock.on_hand.amount)
    stock.holding_cost = cost


@inlined
def _set_stock_capacity(state: State, stock: StockState, capacity: float) -> None:
    if stock.shut and capacity > 0:
        stock.reason = reason_at(Cause.DISRUPTION, stock.number)
        call_to_serve(state, stock.number)
    stock.shut = capacity == 0
    note_shut(state, stock)
    if stock.shut and stock.supply != NONE:
        _revisit_purchases(state, stock)


@inlined
def _revisit_purchases(state: State, outlet: StockState) -> None:
    """What was in work at a supplier that has shut may now leave a route that was bypassed."""
    supply = state.supplies[outlet.supply]
    for place in range(supply.first_route, supply.end_route):
        call_to_revisit(state, state.routes[state.supply_routes[place]])


@compiled
def _execute_for_stock(state: State, verb: int, stock: StockState, command: Command) -> None:
    amount = command.amount
    if verb == Verb.SHELVE_LOT:
        openings.shelve_opening_lot(state, stock, amount, command.time)
    elif verb == Verb.REPLENISH:
        replenishment.replenish(state, stock, amount)
    elif verb == Verb.OWE:
        owe(state, stock, units_to_owe(stock, amount), 0, command.time)
    elif verb == Verb.REVIEW:
        schedule(state, state.clock.now, Phase.REVIEW, 0, Due.NEW_POLICY, stock.number, 0)
    elif verb == Verb.NEW_POLICY:
        policies.set_trigger(stock)
    elif verb == Verb.REVISIT:
        call_to_reorder(state, stock)
    elif verb == Verb.PLAN_AHEAD:
        mrp.plan_ahead(state, stock, command.time)
    elif verb == Verb.LIST_REQUIREMENTS:
        mrp.list_requirements(state, stock, command.time)
    elif verb == Verb.SET_HOLDING_COST:
        _set_holding_cost(state, stock, amount)
    elif verb == Verb.SET_STOCK_CAPACITY:
        _set_stock_capacity(state, stock, amount)
    else:
        destroy(state, stock, amount)


@inlined
def _execute_for_routing(state: State, verb: int, index: int, command: Command) -> None:
    routing = state.routings[index]
    if verb == Verb.MAKE_ON_LINE:
        replenishment.replenish_on_line(state, index, command.amount, command.other)
    elif verb == Verb.START_JOB:
        line = state.lines[routing.line]
        sequencing.survey(state, line, index)
        production.start(state, sequencing.take_first(state, line))
    else:
        routing.speed = command.amount
        sequencing.offer_job(state, index)
        machines.retune(state, routing.line)


@inlined
def _execute_for_line(state: State, verb: int, index: int, amount: float) -> None:
    line = state.lines[index]
    if verb == Verb.ASK_AGAIN:
        call_to_start(state, index)
    elif verb == Verb.SURVEY:
        sequencing.survey(state, line, NONE)
        line.can_start = line.idle_machines >= 1 and machines.can_add_work(state, line)
    else:
        machines.tally_time(state, line)
        if verb == Verb.SET_LINE_SPEED:
            line.speed = amount
        else:
            line.hourly_cost = amount
        machines.retune(state, index)


@inlined
def _set_throughput(state: State, index: int, load: float, is_weakened: bool) -> None:
    site = state.sites[index]
    throughput.bring_throughput_to_today(state, site)
    site.throughput = load
    site.weakened = is_weakened
    shipping.renew_throughput(state, index)


@inlined
def _set_vehicles(state: State, fleet: Fleet, vehicles: float, is_weakened: bool) -> None:
    fleet.vehicles = vehicles
    fleet.weakened = is_weakened
    fleet.disrupted |= is_weakened
    docks.offer_vehicle(state, fleet)


@inlined
def _set_crew_size(state: State, index: int, people: float, is_weakened: bool) -> None:
    crew = state.crews[index]
    crew.people = people
    crew.weakened = is_weakened
    machines.retune_crew(state, index)


@compiled
def execute(state: State, command: Command) -> None:
    """Carries out one command. The verbs for one table lie together, so `<=` picks the table."""
    verb = command.verb
    index = command.subject
    amount = command.amount
    if verb == Verb.OPEN:
        _open(state)
    elif verb == Verb.TAKE_STOCK:
        _take_stock(state)
    elif verb == Verb.NOTE:
        log_order(state, TraceEvent.DISRUPTION, NONE, NONE, amount, 0, NEVER, index)
    elif verb == Verb.OPEN_SUPPLY:
        openings.open_supply(state, index)
    elif verb <= Verb.KEEP_SHARE:
        _execute_for_stock(state, verb, state.stocks[index], command)
    elif verb == Verb.ORDER_ON_ROUTE:
        replenishment.replenish_on_route(state, state.routes[index], amount)
    elif verb == Verb.SET_ROUTE_CAPACITY:
        closures.set_route_shut(state, state.routes[index], amount == 0)
    elif verb <= Verb.SET_ROUTING_SPEED:
        _execute_for_routing(state, verb, index, command)
    elif verb <= Verb.SET_HOURLY_COST:
        _execute_for_line(state, verb, index, amount)
    elif verb == Verb.CUSTOMER_ORDER:
        customers.take_order_of_process(state, index, amount, command.time)
    elif verb == Verb.SEND_NOW:
        state.lanes[index].send_now = True
        docks.call_to_load(state, index)
    elif verb == Verb.SET_SUPPLY_SPEED:
        suppliers.set_speed(state, state.supplies[index], amount)
    elif verb == Verb.SET_THROUGHPUT:
        _set_throughput(state, index, amount, command.other < 1)
    elif verb == Verb.SET_MAX_OUTPUT:
        output_limits.set_max_output(state, state.limits[index], amount, command.other < 1)
    elif verb == Verb.SET_VEHICLES:
        _set_vehicles(state, state.fleets[index], amount, command.other < 1)
    else:
        _set_crew_size(state, index, amount, command.other < 1)


@inlined
def release_next(state: State) -> None:
    """Carries out the plan's next command, and schedules the one after."""
    execute(state, state.plan[state.clock.next_release])
    state.clock.next_release += 1
    _schedule_release(state)
