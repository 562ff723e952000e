"""What the example makes, from what, and on which lines."""

import random
from collections import Counter
from dataclasses import dataclass
from itertools import cycle

from twin.examples.sites import Location, Row, Tables

RANGE_SIZE = 15
FAMILIES_A_RANGE = 3
FAMILIES = ("Juice", "Tea", "Syrup", "Shampoo", "Soap", "Lotion")
CASES_A_DAY = 5200
"""The demand for a full range."""


@dataclass(frozen=True)
class FinishedGood:
    """A product that customers buy. Its `range` is numbered from 1."""

    name: str
    family: str
    range: int
    plant: str
    cases_a_day: float
    price: float


def make_up_goods(count: int, plants: list[Location], dice: random.Random) -> list[FinishedGood]:
    """So many products, in at least two ranges, which the `plants` take in turn."""
    range_count = max(2, round(count / RANGE_SIZE))
    goods = []
    for number, plant in zip(range(range_count), cycle(plants), strict=False):
        size = len(range(number, count, range_count))
        popularity = [dice.uniform(0.6, 1.8) ** 2 for _ in range(size)]
        for place, weight in enumerate(popularity):
            variety, family_in_range = divmod(place, FAMILIES_A_RANGE)
            family = _family(FAMILIES_A_RANGE * number + family_in_range, range_count)
            good = FinishedGood(
                name=f"{family}-{variety + 1}",
                family=family,
                range=number + 1,
                plant=plant.name,
                cases_a_day=CASES_A_DAY * weight / sum(popularity),
                price=round(dice.uniform(9.5, 12.5), 2),
            )
            goods.append(good)
    return goods


def _family(number: int, range_count: int) -> str:
    """The names are numbered if they have to be used more than once."""
    use, name = divmod(number, len(FAMILIES))
    are_enough = FAMILIES_A_RANGE * range_count <= len(FAMILIES)
    return FAMILIES[name] if are_enough else f"{FAMILIES[name]}{use + 1}"


def product_tables(
    goods: list[FinishedGood], suppliers: list[Location], dice: random.Random
) -> Tables:
    """`products`, `bom` and `supply`. The `suppliers` take the materials in turn."""
    bom, costs = _recipes(goods)
    products = [_product_row(good) for good in goods]
    products += [{"product": material, "type": "material"} for material in costs]
    supply = [
        _supply_row(supplier, material, costs[material], dice)
        for material, supplier in zip(costs, cycle(suppliers), strict=False)
    ]
    return {"products": products, "bom": bom, "supply": supply}


def _recipes(goods: list[FinishedGood]) -> tuple[list[Row], dict[str, float]]:
    """The rows of `bom`, and each material's usual cost."""
    range_of = {good.family: good.range for good in goods}
    bom: list[Row] = []
    costs = {}
    for family, number in range_of.items():
        components = (
            (f"{family}-base", 2.5, 0.9),
            (f"Bottles-{number}", 12, 0.11),
            (f"Cartons-{number}", 1, 0.35),
        )
        for material, quantity, cost in components:
            bom.append({"product": f"family={family}", "component": material, "quantity": quantity})
            costs[material] = cost
    return bom, costs


def _product_row(good: FinishedGood) -> Row:
    return {
        "product": good.name,
        "type": "goods",
        "family": good.family,
        "range": good.range,
        "plant": good.plant,
        "price": good.price,
        "whole": "yes",
    }


def _supply_row(supplier: Location, material: str, cost: float, dice: random.Random) -> Row:
    days = round(dice.uniform(5, 14))
    return {
        "supplier": supplier.name,
        "product": material,
        "lead_time": f"gamma(mean={days}, sd={days / 5:g})",
        "unit_cost": round(cost * dice.uniform(0.9, 1.1), 2),
        "multiple": 500,
    }


def line_tables(goods: list[FinishedGood]) -> Tables:
    """`lines`, `routings` and `changeovers`. Each range has two lines."""
    ranges: dict[int, list[FinishedGood]] = {}
    for good in goods:
        ranges.setdefault(good.range, []).append(good)
    lines = []
    routings = []
    changeovers = []
    for number, members in ranges.items():
        for line in (f"Line-{number}a", f"Line-{number}b"):
            lines.append(_line_row(line, members[0].plant))
            routings.append(_routing_row(line, number))
            changeovers += _changeover_rows(line, members)
    return {"lines": lines, "routings": routings, "changeovers": changeovers}


def _line_row(line: str, plant: str) -> Row:
    return {
        "line": line,
        "site": plant,
        "calendar": "two-shifts",
        "time_between_failures": "exponential(mean=120) h",
        "repair_time": "lognormal(mean=2, sd=2) h",
        "hourly_cost": 45,
    }


def _routing_row(line: str, range_number: int) -> Row:
    return {
        "line": line,
        "product": f"range={range_number}",
        "unit_time": "gamma(mean=12.5, sd=0.6) s",
        "setup_time": "40 min",
        "setup_cost": 90,
        "unit_cost": 0.5,
        "yield": "pert(0.96, 0.99, 1)",
        "max_batch": 4000,
    }


def _changeover_rows(line: str, goods: list[FinishedGood]) -> list[Row]:
    """A change within a family is quicker than a full setup."""
    sizes = Counter(good.family for good in goods)
    return [
        {
            "line": line,
            "from": f"family={family}",
            "to": f"family={family}",
            "time": "15 min",
            "cost": 30,
        }
        for family in sorted(sizes)
        if sizes[family] > 1
    ]
