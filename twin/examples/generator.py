"""Makes up a consumer-goods chain. Every name and figure in it is synthetic.

Products come in ranges of three families. Each range has two lines at one plant, loaded to about the same share of two
shifts. Demand for Plant-B's ranges grows past that, stays there for about a year, and falls back.
"""

import math
import random
from dataclasses import dataclass

import pandas as pd

from twin.faults import InputError

MAX_SIZE = 100_000
RANGE_SIZE = 15
FAMILIES = ("Juice", "Tea", "Syrup", "Shampoo", "Soap", "Lotion")
CHANNELS = {
    # days between a customer's orders for a product, relative size of an order, days of patience, price factor
    "supermarket": (5, 2.0, 2, 0.95),
    "wholesale": (10, 3.0, 7, 0.88),
    "independent": (12, 0.7, 3, 1.0),
}
GROWTH = {
    "2027-03-01": 1.08,
    "2027-04-01": 1.18,
    "2027-05-01": 1.3,
    "2027-06-01": 1.42,
    "2027-07-01": 1.52,
}
GROWTH |= {"2028-04-01": 1.42, "2028-06-01": 1.25, "2028-07-01": 1.1}
HOLIDAYS = [
    f"{year}-{day}" for year in (2027, 2028) for day in ("05-01", "12-24", "12-25", "12-31")
]
CASES_A_DAY = 5200
"""The demand for a full range."""
CASES_A_TRUCK = 2000

Row = dict[str, object]


@dataclass(frozen=True)
class _Place:
    name: str
    latitude: float
    longitude: float

    def km_to(self, other: "_Place") -> float:
        return 1.3 * math.hypot(
            111 * (self.latitude - other.latitude), 71 * (self.longitude - other.longitude)
        )


@dataclass(frozen=True)
class _Product:
    name: str
    family: str
    range: int
    plant: str
    cases_a_day: float
    price: float


def generate_chain(
    products: int = 30,
    customers: int = 40,
    warehouses: int = 4,
    factories: int = 2,
    suppliers: int = 6,
    seed: int = 1,
) -> dict[str, pd.DataFrame]:
    """The same sizes and seed always give the same tables."""
    sizes = {
        "products": products,
        "customers": customers,
        "warehouses": warehouses,
        "factories": factories,
        "suppliers": suppliers,
    }
    for name, size in sizes.items():
        if not (least := 2 if name in ("products", "factories") else 1) <= size <= MAX_SIZE:
            raise InputError(f"{name} is {size}. Give {least} to {MAX_SIZE:,}.")
    dice = random.Random(seed)

    def places(names: list[str]) -> list[_Place]:
        return [
            _Place(name, round(dice.uniform(47, 52.5), 2), round(dice.uniform(3, 17), 2))
            for name in names
        ]

    sellers, plants = (
        places(_numbered("Supplier", suppliers)),
        places([f"Plant-{_letters(n)}" for n in range(factories)]),
    )
    shops = places(_numbered("Customer", customers))
    # Each warehouse stands among its customers, who are banded from west to east.
    band = {
        shop: place * warehouses // customers
        for place, shop in enumerate(sorted(shops, key=lambda shop: shop.longitude))
    }
    depots = {
        number: _centre(f"DC-{number + 1}", [shop for shop in shops if band[shop] == number])
        for number in sorted(set(band.values()))
    }
    goods = _goods(products, plants, dice)
    plants = [plant for plant in plants if any(product.plant == plant.name for product in goods)]
    channel = {shop: list(CHANNELS)[place % len(CHANNELS)] for place, shop in enumerate(shops)}

    sites: list[Row] = [{**_site(place, "supplier")} for place in sellers]
    sites += [
        {**_site(place, "factory"), "fixed_cost": 150 * products // len(plants)} for place in plants
    ]
    sites += [
        {
            **_site(place, "warehouse"),
            "calendar": "warehouse",
            "fixed_cost": 20 * products,
            "handling_cost": 0.15,
        }
        for place in depots.values()
    ]
    sites += [{**_site(shop, "customer"), "channel": channel[shop]} for shop in shops]
    tables = (
        {"sites": sites}
        | _recipes(goods, sellers, dice)
        | _factories(goods)
        | _demand(goods, list(channel.values()))
    )
    tables |= (
        _transport(goods, plants, {shop: depots[band[shop]] for shop in shops}) | _standing_tables()
    )
    return {name: pd.DataFrame(rows, dtype=object).fillna("") for name, rows in tables.items()}


def _numbered(stem: str, count: int) -> list[str]:
    return [f"{stem}-{number + 1:0{len(str(count))}}" for number in range(count)]


def _letters(number: int) -> str:
    return (_letters(number // 26 - 1) if number >= 26 else "") + chr(ord("A") + number % 26)


def _centre(name: str, around: list[_Place]) -> _Place:
    latitude, longitude = (
        sum(side) / len(around)
        for side in zip(*((place.latitude, place.longitude) for place in around), strict=True)
    )
    return _Place(name, round(latitude, 2), round(longitude, 2))


def _site(place: _Place, kind: str) -> Row:
    return {
        "site": place.name,
        "kind": kind,
        "latitude": place.latitude,
        "longitude": place.longitude,
    }


def _goods(count: int, plants: list[_Place], dice: random.Random) -> list[_Product]:
    ranges, goods = max(2, round(count / RANGE_SIZE)), []
    for number in range(ranges):
        popularity = [dice.uniform(0.6, 1.8) ** 2 for _ in range(number, count, ranges)]
        for place, weight in enumerate(popularity):
            kind = 3 * number + place % 3
            family = FAMILIES[kind % len(FAMILIES)] + (
                f"{kind // len(FAMILIES) + 1}" if ranges > 2 else ""
            )
            cases, price = CASES_A_DAY * weight / sum(popularity), round(dice.uniform(9.5, 12.5), 2)
            goods.append(
                _Product(
                    f"{family}-{place // 3 + 1}",
                    family,
                    number + 1,
                    plants[number % len(plants)].name,
                    cases,
                    price,
                )
            )
    return goods


def _recipes(
    goods: list[_Product], sellers: list[_Place], dice: random.Random
) -> dict[str, list[Row]]:
    families = {product.family: product.range for product in goods}
    bom: list[Row] = []
    costs = {}
    for family, number in families.items():
        for component, quantity, cost in (
            (f"{family}-base", 2.5, 0.9),
            (f"Bottles-{number}", 12, 0.11),
            (f"Cartons-{number}", 1, 0.35),
        ):
            bom.append(
                {"product": f"family={family}", "component": component, "quantity": quantity}
            )
            costs[component] = cost
    supply: list[Row] = [
        {
            "supplier": sellers[place % len(sellers)].name,
            "product": material,
            "lead_time": f"gamma(mean={(days := round(dice.uniform(5, 14)))}, sd={days / 5:g})",
            "unit_cost": round(cost * dice.uniform(0.9, 1.1), 2),
            "multiple": 500,
        }
        for place, (material, cost) in enumerate(costs.items())
    ]
    products: list[Row] = [
        {
            "product": good.name,
            "type": "goods",
            "family": good.family,
            "range": good.range,
            "plant": good.plant,
            "price": good.price,
        }
        for good in goods
    ]
    return {
        "products": products + [{"product": name, "type": "material"} for name in costs],
        "bom": bom,
        "supply": supply,
    }


def _factories(goods: list[_Product]) -> dict[str, list[Row]]:
    tables: dict[str, list[Row]] = {"lines": [], "routings": [], "changeovers": []}
    for number, plant in {product.range: product.plant for product in goods}.items():
        for line in (f"Line-{number}a", f"Line-{number}b"):
            failures = {
                "time_between_failures": "exponential(mean=120) h",
                "repair_time": "lognormal(mean=2, sd=2) h",
            }
            tables["lines"].append(
                {
                    "line": line,
                    "site": plant,
                    "calendar": "two-shifts",
                    **failures,
                    "hourly_cost": 45,
                }
            )
            tables["routings"].append(
                {
                    "line": line,
                    "product": f"range={number}",
                    "unit_time": "gamma(mean=12.5, sd=0.6) s",
                    "setup_time": "40 min",
                    "setup_cost": 90,
                    "unit_cost": 0.5,
                    "yield": "pert(0.96, 0.99, 1)",
                    "max_batch": 4000,
                }
            )
            families = sorted({product.family for product in goods if product.range == number})
            tables["changeovers"] += [
                {
                    "line": line,
                    "from": f"family={family}",
                    "to": f"family={family}",
                    "time": "15 min",
                    "cost": 30,
                }
                for family in families
                if sum(product.family == family for product in goods) > 1
            ]
    return tables


def _demand(goods: list[_Product], channels: list[str]) -> dict[str, list[Row]]:
    orders_worth = sum(CHANNELS[channel][1] / CHANNELS[channel][0] for channel in channels)
    demand: list[Row] = []
    for product in goods:
        for channel in dict.fromkeys(channels):
            interval, size, patience, price = CHANNELS[channel]
            cases = product.cases_a_day * size / orders_worth
            demand.append(
                {
                    "customer": f"channel={channel}",
                    "product": product.name,
                    "interval": f"exponential(mean={interval})",
                    "quantity": f"gamma(mean={cases:.4g}, sd={float(f'{cases:.4g}') / 2:.6g})",
                    "profile": "growing" if product.plant == "Plant-B" else "steady",
                    "due_in": 1,
                    "patience": patience,
                    "price": round(product.price * price, 2),
                    "lost_cost": 1,
                }
            )
    weekdays = {"Mon-Fri": 1.3, "Sat": 0.5, "Sun": 0}
    shapes = {"steady": weekdays | {"Jul": 1.06, "Dec": 1.06}, "growing": weekdays | GROWTH}
    profiles: list[Row] = [
        {"profile": name, "when": when, "factor": factor}
        for name, shape in shapes.items()
        for when, factor in shape.items()
    ]
    return {"demand": demand, "profiles": profiles}


def _transport(
    goods: list[_Product], plants: list[_Place], depot_of: dict[_Place, _Place]
) -> dict[str, list[Row]]:
    def road(origin: _Place, destination: _Place) -> Row:
        hours = round(3 + origin.km_to(destination) / 55)
        return {
            "origin": origin.name,
            "destination": destination.name,
            "transit_time": f"lognormal(mean={hours}, sd={hours / 4:g}) h",
        }

    lanes: list[Row] = [
        {
            "origin": "kind=supplier",
            "destination": "kind=factory",
            "transit_time": 1,
            "shipment_cost": 400,
        }
    ]
    fleets: list[Row] = []
    for plant in plants:
        fleet, truckloads = (
            f"{plant.name}-trucks",
            sum(good.cases_a_day for good in goods if good.plant == plant.name) / CASES_A_TRUCK,
        )
        fleets.append(
            {
                "fleet": fleet,
                "vehicles": 2 * len(set(depot_of.values())) + math.ceil(3 * truckloads),
                "capacity": CASES_A_TRUCK,
                "daily_cost": 60,
            }
        )
        for depot in dict.fromkeys(depot_of.values()):
            terms = {
                "fleet": fleet,
                "min_load": 0.8 * CASES_A_TRUCK,
                "max_wait": 2,
                "shipment_cost": round(100 + 1.2 * plant.km_to(depot)),
            }
            lanes.append(
                road(plant, depot)
                | terms
                | {
                    "product": f"plant={plant.name}",
                    "emissions": round(plant.km_to(depot) / 2500, 3),
                }
            )
    lanes += [
        road(depot, shop) | {"unit_cost": round(0.2 + depot.km_to(shop) / 1000, 2)}
        for shop, depot in depot_of.items()
    ]
    return {"lanes": lanes, "fleets": fleets}


def _standing_tables() -> dict[str, list[Row]]:
    def period(calendar: str, days: str, start: str, end: str, hourly_cost: float = 0) -> Row:
        return {
            "calendar": calendar,
            "days": days,
            "start": start,
            "end": end,
            "hourly_cost": hourly_cost,
        }

    def cover(site: str, product: str, days: int, review_period: float) -> Row:
        return {
            "site": site,
            "product": product,
            "policy": "days_of_cover",
            "cover": days,
            "review_period": review_period,
        }

    shifts = ("two-shifts", "three-shifts", "with-weekends")
    calendars = [
        period("warehouse", "Mon-Sat", "06:00", "20:00"),
        *(period(name, "Mon-Fri", "06:00", "22:00", 110) for name in shifts),
    ]
    calendars += [
        period("three-shifts", "Mon-Fri", "22:00", "06:00", 150),
        period("with-weekends", "Sat Sun", "06:00", "18:00", 190),
    ]
    calendars += [
        {"calendar": name, "first": day, "last": day, "closed": "yes"}
        for name in shifts
        for day in HOLIDAYS
    ]
    settings = {
        "name": "Synthetic consumer goods",
        "start": "2027-01-04",
        "horizon": 730,
        "warmup": 28,
        "holding_rate": "22%",
        "currency": "EUR",
    }
    return {
        "settings": [{"setting": name, "value": value} for name, value in settings.items()],
        "calendars": calendars,
        "inventory": [
            cover("kind=warehouse", "type=goods", 14, 3.5),
            cover("kind=factory", "type=goods", 12, 7),
            cover("kind=factory", "type=material", 30, 7),
        ],
    }
