"""Carries out what Python, or the plan, asks for."""

from twin.clock import NEVER
from twin.kernel import (
    calendars,
    customers,
    docks,
    machines,
    policies,
    production,
    sequencing,
    shipping,
    suppliers,
    throughput,
)
from twin.kernel.agenda import next_id, next_serial, schedule
from twin.kernel.arrivals import after_gap
from twin.kernel.codes import Cause, Due, Happening, Phase, Verb
from twin.kernel.compiler import compiled
from twin.kernel.containers import meld
from twin.kernel.followups import call_to_review, call_to_serve, call_to_start
from twin.kernel.levels import area_until, change_holding_rate, today
from twin.kernel.lots import fresh_lot, shelve_lots
from twin.kernel.promises import promise_supply
from twin.kernel.records import Command, Route, State, Stock
from twin.kernel.sourcing import order_on_route
from twin.kernel.stocks import destroy, note_size, on_lane, owe, reason, set_on_hand
from twin.kernel.storage import NONE
from twin.kernel.streams import draw, key_streams
from twin.kernel.trace import log, log_order
from twin.kernel.transport import send_goods


@compiled
def _open(state: State) -> None:
    """The opening tables have room for all that this claims."""
    key_streams(state)
    for index in range(state.counts.stocks):
        stock = state.stocks[index]
        if stock.position > 0:
            set_on_hand(state, stock, stock.position)
            note_size(stock, stock.position)
            shelve_lots(state, stock, fresh_lot(state, stock, stock.position))
            log(state, Happening.OPENING_STOCK.value, index, stock.position, 0)
        stock.reason = reason(Cause.POLICY.value, index, NONE)
        policies.set_trigger(stock)
    for index in range(state.counts.cadences):
        cadence = state.cadences[index]
        if cadence.undated:
            cadence.next = after_gap(state, cadence, 0, draw(state, cadence.interval))
    for index in range(state.counts.cycles):
        schedule(state, 0, Phase.REVIEW.value, 0, Due.REVIEW.value, index, 0)
    for index in range(state.counts.calendars):
        calendars.schedule_flip(state, index)
    schedule_release(state)


@compiled
def schedule_release(state: State) -> None:
    if state.clock.next_release < state.counts.plan:
        schedule(
            state,
            state.plan[state.clock.next_release].release,
            Phase.PLAN.value,
            0,
            Due.PLAN.value,
            0,
            0,
        )


@compiled
def _take_stock(state: State) -> None:
    """Counts the goods that are under way, and brings the lines' accounts up to now."""
    for index in range(state.counts.stocks):
        state.stocks[index].under_way = 0.0
    for index in range(1, state.counts.goods):
        if state.goods[index].units > 0 and not state.goods[index].in_hold:
            state.stocks[state.goods[index].stock].under_way += state.goods[index].units
    for index in range(state.counts.lines):
        machines.tally_time(state, state.lines[index])


@compiled
def bypass(state: State, route: Route) -> None:
    route.bypassed = True
    state.clock.next_to_revisit = 1


@compiled
def _set_route_shut(state: State, route: Route, shut: bool) -> None:
    if shut == route.shut:
        return
    route.shut, route.direct, route.shut_stamp = shut, route.plain and not shut, next_serial(state)
    # Waiting orders may have to leave the dock or the route, or may have this route again.
    state.clock.next_to_revisit = 1
    if shut and route.switch_after == 0:
        bypass(state, route)
    elif shut:
        tick = state.clock.now + route.switch_after
        schedule(
            state,
            tick,
            Phase.DISRUPTION.value,
            route.source,
            Due.SWITCH.value,
            route.number,
            route.shut_stamp,
        )
    else:
        route.bypassed = False
        source, parked, route.first_parked = state.stocks[route.source], route.first_parked, NONE
        if parked != NONE:
            source.first_order = (
                parked
                if source.first_order == NONE
                else meld(state.orders, source.first_order, parked)
            )
            source.reason = reason(Cause.DISRUPTION.value, route.source, on_lane(route.lane))
            call_to_serve(state, route.source)


@compiled
def _obey_for_stock(state: State, verb: int, stock: Stock, command: Command) -> None:
    amount, now = command.amount, state.clock.now
    if verb == Verb.SEND_PIPELINE:
        promise = promise_supply(
            state, stock, amount, next_id(state), command.time, NONE, float(command.time)
        )
        send_goods(
            state, stock.number, promise, amount, fresh_lot(state, stock, amount), command.time
        )
        log_order(
            state,
            Happening.PIPELINE.value,
            stock.number,
            NONE,
            amount,
            state.clock.last_id,
            command.time,
            0,
        )
    elif verb == Verb.REPLENISH:
        policies.replenish(state, stock, amount)
    elif verb == Verb.OWE:
        owe(state, stock, amount, 0, command.time)
    elif verb == Verb.REVIEW:
        call_to_review(state, stock.number)
    elif verb == Verb.NEW_POLICY:
        policies.set_trigger(stock)
    elif verb == Verb.SET_HOLDING_COST:
        rise = amount - stock.holding_cost
        stock.holding_correction -= rise * area_until(stock.on_hand, now)
        change_holding_rate(state, today(state, stock.series), rise * stock.on_hand.amount)
        stock.holding_cost = amount
    elif verb == Verb.SET_STOCK_CAPACITY:
        if stock.shut and amount > 0:
            stock.reason = reason(Cause.DISRUPTION.value, stock.number, NONE)
            call_to_serve(state, stock.number)
        stock.shut = amount == 0
    else:
        destroy(state, stock, amount)


@compiled
def _obey_for_production(state: State, verb: int, index: int, command: Command) -> None:
    amount = command.amount
    if verb == Verb.MAKE_ON_LINE:
        routing = state.routings[index]
        stock = state.stocks[routing.stock]
        order = policies.open_order(state, stock)[0]
        production.make(
            state, stock, amount * routing.mean_yield, order, state.clock.now, index, command.other
        )
    elif verb == Verb.START_JOB:
        line = state.lines[state.routings[index].line]
        sequencing.survey(state, line, index)
        production.start(state, sequencing.take_first(state, line))
    elif verb == Verb.SET_ROUTING_SPEED:
        state.routings[index].speed = amount
        sequencing.offer_job(state, index)
        machines.retune(state, state.routings[index].line)
    elif verb == Verb.ASK_AGAIN:
        call_to_start(state, index)
    elif verb == Verb.SURVEY:
        line = state.lines[index]
        sequencing.survey(state, line, NONE)
        line.can_start = (
            line.idle_machines >= 1
            and machines.is_working(state, line)
            and machines.is_staffed(state, line, 1)
        )
    else:
        line = state.lines[index]
        machines.tally_time(state, line)
        if verb == Verb.SET_LINE_SPEED:
            line.speed = amount
        else:
            line.hourly_cost = amount
        machines.retune(state, index)


@compiled
def obey(state: State, command: Command) -> None:
    verb, index, amount, now = command.verb, command.subject, command.amount, state.clock.now
    if verb == Verb.OPEN:
        _open(state)
    elif verb == Verb.TAKE_STOCK:
        _take_stock(state)
    elif verb == Verb.NOTE:
        log_order(state, Happening.DISRUPTION.value, NONE, NONE, amount, 0, NEVER, index)
    elif verb <= Verb.KEEP_SHARE:
        _obey_for_stock(state, verb, state.stocks[index], command)
    elif verb == Verb.ORDER_ON_ROUTE:
        route = state.routes[index]
        order, due = policies.open_order(state, state.stocks[route.stock])
        order_on_route(
            state, route, amount, order, due, next_serial(state), Happening.STOCK_ORDER.value
        )
    elif verb == Verb.SET_ROUTE_CAPACITY:
        _set_route_shut(state, state.routes[index], amount == 0)
    elif verb <= Verb.SET_HOURLY_COST:
        _obey_for_production(state, verb, index, command)
    elif verb == Verb.CUSTOMER_ORDER:
        customers.open_ticket(state, index, amount, now, command.time, NONE)
    elif verb == Verb.SEND_NOW:
        state.lanes[index].send_now = True
        docks.call_to_load(state, index)
    elif verb == Verb.SET_SUPPLY_SPEED:
        suppliers.set_speed(state, state.supplies[index], amount)
    elif verb == Verb.SET_THROUGHPUT:
        throughput.bring_throughput_to_today(state, state.sites[index])
        state.sites[index].throughput, state.sites[index].weakened = amount, command.other < 1
        shipping.renew_throughput(state, index)
    elif verb == Verb.SET_VEHICLES:
        fleet = state.fleets[index]
        fleet.vehicles, fleet.weakened = amount, command.other < 1
        fleet.disrupted |= fleet.weakened
        docks.offer_vehicle(state, fleet)
    else:
        crew = state.crews[index]
        crew.people, crew.weakened = amount, command.other < 1
        line = crew.leader
        while line != NONE:
            machines.retune(state, line)
            line = state.lines[line].next_in_crew
