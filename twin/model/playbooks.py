"""Rules of the form "when this happens, do that", as scenarios.yaml declares them.

A model's digest holds their `repr`, so renaming a class or field here orphans saved results.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass

from twin import spelling
from twin.faults import CellError, Findings
from twin.model.outline import Outline
from twin.network import Network, find_reach, find_target

_TRIGGERS = ("falls_below", "shuts", "reopens")
_ORDER_KEYS = ("order", "site", "product", "source", "mode")
_BOOST_KEYS = ("boost", "factor", "duration")
_HOUR = 1 / 24


@dataclass(frozen=True)
class Order:
    """An action that places an extra order.

    Attributes:
        amount: How much.
        in_days: Whether that is days of the stock's mean demand, and not units.
        site: Selects who orders. If blank, it is the site of the stock that ran low.
        product: Selects what, likewise.
        source: The site or line to order from, or blank for the usual.
        mode: The mode of transport, or blank for the usual.
    """

    amount: float
    in_days: bool
    site: str
    product: str
    source: str
    mode: str


@dataclass(frozen=True)
class Boost:
    """An action that multiplies a capacity for a while.

    Attributes:
        target: Whose, named as in a disruption.
        factor: By how much.
        duration: For how many days.
    """

    target: str
    factor: float
    duration: float


@dataclass(frozen=True)
class Playbook:
    """A trigger, and the actions that follow it.

    Attributes:
        trigger: `falls_below`, `shuts` or `reopens`.
        site: Selects the sites to watch, each by itself.
        product: Selects their stocks, for `falls_below`.
        level: What a stock has to fall below.
        level_in_days: Whether that is days of the stock's mean demand, and not units.
        after: The days from the trigger to the actions.
        every: The days between repeats while the cause lasts. Infinite if there are none.
        actions: What is done.
    """

    trigger: str
    site: str
    product: str
    level: float
    level_in_days: bool
    after: float
    every: float
    actions: tuple[Order | Boost, ...]


_UNREADABLE = Playbook("shuts", "*", "*", 0, False, 0, math.inf, ())
"""Stands in for a playbook that has a fault, so that reading can go on."""


def read_playbook(outline: Outline) -> Playbook:
    """Reads one. What is wrong with it goes to the `outline`'s findings."""
    parts = outline.entries(("when", "after", "every", "do"))
    when = parts["when"].entries((*_TRIGGERS, "site", "product")) if "when" in parts else {}
    trigger = _trigger(when)
    actions = parts["do"].items() if "do" in parts else []
    if not (trigger and actions):
        outline.fault(
            "a playbook needs one trigger and an action",
            "Write when: {shuts: SITE}, {reopens: SITE} or "
            "{site: S, product: P, falls_below: 100}; and do",
        )
        return _UNREADABLE

    watches_stock = trigger == "falls_below"
    site = _text(when, "site" if watches_stock else trigger, default="*")
    product = _text(when, "product", default="*")
    level, level_in_days = _amount(when[trigger]) if watches_stock else (0.0, False)
    return Playbook(
        trigger=trigger,
        site=site,
        product=product,
        level=level,
        level_in_days=level_in_days,
        after=parts["after"].number(spelling.duration) if "after" in parts else 0.0,
        every=_interval(parts["every"], trigger) if "every" in parts else math.inf,
        actions=tuple(_action(each, watches_stock) for each in actions),
    )


def _trigger(when: Mapping[str, Outline]) -> str | None:
    """The only one. A site and product may stand beside `falls_below`, and beside no other."""
    triggers = [name for name in _TRIGGERS if name in when]
    if triggers == ["falls_below"] or len(triggers) == len(when) == 1:
        return triggers[0]
    return None


def _text(parts: Mapping[str, Outline], key: str, default: str = "") -> str:
    return parts[key].text() if key in parts else default


def _amount(outline: Outline) -> tuple[float, bool]:
    """The number, and whether it has a unit of time, which makes it so many days of demand."""
    _, unit = spelling.split_unit(outline.text())
    read = spelling.duration if unit else spelling.number
    return outline.number(read, positive=True), bool(unit)


def _interval(outline: Outline, trigger: str) -> float:
    if trigger == "reopens":
        outline.fault("a reopening doesn't last, so there is nothing to repeat in", "Remove every")
    return outline.number(spelling.duration, positive=True)


def _action(outline: Outline, watches_stock: bool) -> Order | Boost:
    parts = outline.entries((*_ORDER_KEYS, *_BOOST_KEYS))
    texts = {key: value.text() for key, value in parts.items()}
    if parts.keys() == set(_BOOST_KEYS):
        return Boost(
            target=texts["boost"],
            factor=parts["factor"].number(positive=True),
            duration=parts["duration"].number(spelling.duration, positive=True),
        )
    if "order" not in parts or parts.keys() & _BOOST_KEYS:
        remedy = "Write {order: 500} or {boost: L, factor: 1.5, duration: 7}"
        outline.fault("an action is an order or a boost", remedy)
        return Boost(target="", factor=1, duration=0)
    if not (watches_stock or "site" in parts):
        remedy = "Give its site, and its product unless that is all"
        outline.fault("the order names no stock", remedy)
    amount, in_days = _amount(parts["order"])
    return Order(
        amount=amount,
        in_days=in_days,
        site=texts.get("site", ""),
        product=texts.get("product", ""),
        source=texts.get("source", ""),
        mode=texts.get("mode", ""),
    )


def check_playbook(
    name: str, playbook: Playbook, network: Network, file: str, findings: Findings
) -> None:
    """Gives the `findings` a fault if the playbook names what the `network` lacks."""
    try:
        _check_trigger(playbook, network)
        for action in playbook.actions:
            _check_action(action, playbook, network)
    except CellError as error:
        findings.fault(file, None, None, f"in the playbook {name}, {error.problem}", error.remedy)


def _check_trigger(playbook: Playbook, network: Network) -> None:
    if playbook.trigger == "falls_below":
        _find_stocks(network, playbook.site, playbook.product)
    else:
        network.selectors.pick("sites", playbook.site)
    if playbook.after < 0 or playbook.every < _HOUR:
        raise CellError("after is below 0, or every is under an hour", "Give a longer time")


def _check_action(action: Order | Boost, playbook: Playbook, network: Network) -> None:
    if isinstance(action, Boost):
        target = find_target(network, action.target)
        find_reach(network, target, "*", "capacity", action.factor)
        return
    site = action.site or playbook.site
    product = action.product or playbook.product
    for stock in _find_stocks(network, site, product):
        sources = _sources(network, stock, action.mode)
        can_order = action.source in sources if action.source else bool(sources)
        if not can_order:
            source = action.source or "anywhere"
            problem = f"{network.stock_name(stock)} can't be ordered from {source}"
            raise CellError(problem, "Add a lane, or narrow the order")


def _find_stocks(network: Network, site: str, product: str) -> list[int]:
    """The stocks that two selectors pick. Raises CellError if there are none."""
    is_site = network.selectors.pick("sites", site)
    is_product = network.selectors.pick("products", product)
    stocks = network.stocks
    is_picked = is_site[stocks.site] & is_product[stocks.product] & ~stocks.in_progress
    if not is_picked.any():
        raise CellError(f"{site} doesn't stock {product}", "Check the site and product")
    return list(is_picked.nonzero()[0])


def _sources(network: Network, stock: int, mode: str) -> list[str]:
    """The names of the sites that can send to a stock by that mode, and the lines that make it."""
    routes = network.routes
    is_usable = routes.buyer == stock
    if mode:
        is_usable &= routes.mode == mode
    origins = routes.origin[is_usable]
    lines = network.routings.line[network.routings.stock == stock]
    return [*network.sites.site[origins], *network.lines.line[lines]]
