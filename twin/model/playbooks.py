"""Rules of the form "when this happens, do that", as scenarios.yaml declares them."""

import math
from dataclasses import dataclass

from twin import spelling
from twin.faults import CellError, Findings
from twin.model.outline import Outline
from twin.network import Network, find_reach, find_target

_TRIGGERS = ("falls_below", "shuts", "reopens")


@dataclass(frozen=True)
class Order:
    """`amount` is units, or days of mean demand. A blank site or product is that of the stock that ran low."""

    amount: float
    in_days: bool
    site: str
    product: str
    source: str
    mode: str


@dataclass(frozen=True)
class Boost:
    target: str
    factor: float
    duration: float


@dataclass(frozen=True)
class Playbook:
    """`site` and `product` are selectors, and the rule watches each that they pick by itself."""

    trigger: str
    site: str
    product: str
    level: float
    level_in_days: bool
    after: float
    every: float
    actions: tuple[Order | Boost, ...]


def _amount(outline: Outline) -> tuple[float, bool]:
    """With a unit of time, it is so many days of demand."""
    in_days = bool(spelling.split_unit(outline.text())[1])
    return outline.number(spelling.duration if in_days else spelling.number, positive=True), in_days


def _action(outline: Outline, watches_stock: bool) -> Order | Boost:
    parts = outline.entries(
        ("order", "site", "product", "source", "mode", "boost", "factor", "duration")
    )
    texts = {name: each.text() for name, each in parts.items()}
    if "boost" in parts and parts.keys() == {"boost", "factor", "duration"}:
        factor, duration = (
            parts["factor"].number(positive=True),
            parts["duration"].number(spelling.duration, True),
        )
        return Boost(texts["boost"], factor, duration)
    if "order" not in parts or parts.keys() & {"boost", "factor", "duration"}:
        outline.fault(
            "an action is an order or a boost",
            "Write {order: 500} or {boost: L, factor: 1.5, duration: 7}",
        )
        return Boost("", 1, 0)
    if not (watches_stock or "site" in parts):
        outline.fault(
            "the order names no stock", "Give its site, and its product unless that is all"
        )
    return Order(
        *_amount(parts["order"]),
        *(texts.get(name, "") for name in ("site", "product", "source", "mode")),
    )


def read_playbook(outline: Outline) -> Playbook:
    parts = outline.entries(("when", "after", "every", "do"))
    when = parts["when"].entries((*_TRIGGERS, "site", "product")) if "when" in parts else {}
    triggers = [name for name in _TRIGGERS if name in when]
    watches_stock = triggers == ["falls_below"]
    if (
        len(triggers) != 1
        or not (watches_stock or len(when) == 1)
        or not ("do" in parts and parts["do"].items())
    ):
        remedy = "Write when: {shuts: SITE}, {reopens: SITE} or {site: S, product: P, falls_below: 100}; and do"
        outline.fault("a playbook needs one trigger and an action", remedy)
        return Playbook("shuts", "*", "*", 0, False, 0, math.inf, ())
    site, product = (
        when[name].text() if name in when else "*"
        for name in ("site" if watches_stock else triggers[0], "product")
    )
    if "every" in parts and triggers == ["reopens"]:
        parts["every"].fault(
            "a reopening doesn't last, so there is nothing to repeat in", "Remove every"
        )
    return Playbook(
        triggers[0],
        site,
        product,
        *(_amount(when["falls_below"]) if watches_stock else (0.0, False)),
        parts["after"].number(spelling.duration) if "after" in parts else 0.0,
        parts["every"].number(spelling.duration, positive=True) if "every" in parts else math.inf,
        tuple(_action(each, watches_stock) for each in parts["do"].items()),
    )


def check_playbook(
    name: str, playbook: Playbook, network: Network, file: str, findings: Findings
) -> None:
    stocks, pick = network.stocks, network.selectors.pick

    def picked(site: str, product: str) -> list[int]:
        if not (
            found := (pick("sites", site)[stocks.site] & pick("products", product)[stocks.product])
        ).any():
            raise CellError(f"{site} doesn't stock {product}", "Check the site and product")
        return list(found.nonzero()[0])

    try:
        watches_stock = playbook.trigger == "falls_below"
        picked(playbook.site, playbook.product) if watches_stock else pick("sites", playbook.site)
        if playbook.after < 0 or playbook.every < 1 / 24:
            raise CellError("after is below 0, or every is under an hour", "Give a longer time")
        for action in playbook.actions:
            if isinstance(action, Boost):
                find_reach(
                    network, find_target(network, action.target), "*", "capacity", action.factor
                )
                continue
            for stock in picked(action.site or playbook.site, action.product or playbook.product):
                routes = network.routes[network.routes.buyer == stock]
                routes = routes[routes.mode == action.mode] if action.mode else routes
                lines = network.lines.line[network.routings.line[network.routings.stock == stock]]
                sources = [*network.sites.site[routes.origin], *lines]
                if not sources or (action.source and action.source not in sources):
                    raise CellError(
                        f"{network.stock_name(stock)} can't be ordered from {action.source or 'anywhere'}",
                        "Add a lane, or narrow the order",
                    )
    except CellError as error:
        findings.fault(file, None, None, f"in the playbook {name}, {error.problem}", error.remedy)
