"""Makes up a consumer-goods chain. Every name and figure in it is synthetic.

Products come in ranges of three families. Each range has two lines at one plant, loaded to about
the same share of two shifts. Demand for Plant-B's ranges grows past that, stays there for about a
year, and falls back. Goods come in whole cases, orders have many lines, and supermarkets fine.
"""

import random
from collections.abc import Mapping
from typing import TypedDict

import pandas as pd

from twin.examples import market, production, sites
from twin.examples.sites import Location, Row, SalesChannel
from twin.faults import InputError
from twin.options import option

MAX_SIZE = 100_000
_SETTINGS = {
    "name": "Synthetic consumer goods",
    "start": "2027-01-04",
    "horizon": 730,
    "warmup": 28,
    "holding_rate": "22%",
    "currency": "EUR",
}
_SHIFT_CALENDARS = ("two-shifts", "three-shifts", "with-weekends")
_HOLIDAYS = [
    f"{year}-{day}" for year in (2027, 2028) for day in ("05-01", "12-24", "12-25", "12-31")
]


class ChainSizes(TypedDict, total=False):
    """The arguments of `generate_chain`."""

    products: int
    customers: int
    warehouses: int
    factories: int
    suppliers: int
    seed: int


def generate_chain(
    products: int = 30,
    customers: int = 40,
    warehouses: int = 4,
    factories: int = 2,
    suppliers: int = 6,
    seed: int = 1,
) -> dict[str, pd.DataFrame]:
    """Makes up the tables of a consumer-goods chain. The same arguments always give the same.

    Args:
        products: How many finished goods, from 2. Their materials come on top.
        customers: How many customers.
        warehouses: How many warehouses. There are never more than customers.
        factories: How many plants, from 2. There are never more than ranges of about 15 products.
        suppliers: How many suppliers.
        seed: Picks the places, prices, lead times and shares of demand.

    Returns:
        The tables by name, as `twin.load` takes them.

    Raises:
        InputError: A size is too small, or above 100,000.
    """
    _check_size("products", products, least=2)
    _check_size("customers", customers)
    _check_size("warehouses", warehouses)
    _check_size("factories", factories, least=2)
    _check_size("suppliers", suppliers)

    dice = random.Random(seed)
    vendors = sites.scatter(sites.numbered("Supplier", suppliers), dice)
    plants = sites.scatter(sites.lettered("Plant", factories), dice)
    shops = sites.scatter(sites.numbered("Customer", customers), dice)
    channel_of = sites.assign_channels(shops)
    depots, warehouse_of = sites.place_warehouses(shops, warehouses)
    goods = production.make_up_goods(products, plants, dice)
    busy = {good.plant for good in goods}
    plants = [plant for plant in plants if plant.name in busy]

    tables = {
        "sites": _site_rows(vendors, plants, depots, channel_of, products),
        **production.product_tables(goods, vendors, dice),
        **production.line_tables(goods),
        **market.demand_tables(goods, list(channel_of.values())),
        **market.transport_tables(goods, plants, warehouse_of),
        "settings": _setting_rows(),
        "calendars": _calendar_rows(),
        "inventory": _inventory_rows(),
    }
    frames = {name: pd.DataFrame(rows, dtype=object) for name, rows in tables.items() if rows}
    return {name: frame.fillna("") for name, frame in frames.items()}


def _check_size(name: str, size: int, least: int = 1) -> None:
    if not least <= size <= MAX_SIZE:
        raise InputError(f"{option(name)} is {size}. Give {least} to {MAX_SIZE:,}.")


def _site_rows(
    suppliers: list[Location],
    plants: list[Location],
    warehouses: list[Location],
    channel_of: Mapping[Location, SalesChannel],
    product_count: int,
) -> list[Row]:
    rows = [supplier.as_site("supplier") for supplier in suppliers]
    for plant in plants:
        rows.append(plant.as_site("factory", fixed_cost=150 * product_count // len(plants)))
    for warehouse in warehouses:
        row = warehouse.as_site(
            "warehouse",
            calendar="warehouse",
            fixed_cost=20 * product_count,
            handling_cost=0.15,
        )
        rows.append(row)
    for customer, channel in channel_of.items():
        rows.append(customer.as_site("customer", channel=channel.name))
    return rows


def _setting_rows() -> list[Row]:
    return [{"setting": name, "value": value} for name, value in _SETTINGS.items()]


def _calendar_rows() -> list[Row]:
    rows = [_open_hours("warehouse", "Mon-Sat", "06:00", "20:00", hourly_cost=0)]
    for calendar in _SHIFT_CALENDARS:
        rows.append(_open_hours(calendar, "Mon-Fri", "06:00", "22:00", hourly_cost=110))
    rows.append(_open_hours("three-shifts", "Mon-Fri", "22:00", "06:00", hourly_cost=150))
    rows.append(_open_hours("with-weekends", "Sat Sun", "06:00", "18:00", hourly_cost=190))
    for calendar in _SHIFT_CALENDARS:
        for day in _HOLIDAYS:
            rows.append({"calendar": calendar, "first": day, "last": day, "closed": "yes"})
    return rows


def _open_hours(calendar: str, days: str, start: str, end: str, hourly_cost: float) -> Row:
    return {
        "calendar": calendar,
        "days": days,
        "start": start,
        "end": end,
        "hourly_cost": hourly_cost,
    }


def _inventory_rows() -> list[Row]:
    return [
        _days_of_cover("kind=warehouse", "type=goods", cover=14, review_period=3.5),
        _days_of_cover("kind=factory", "type=goods", cover=12, review_period=7),
        _days_of_cover("kind=factory", "type=material", cover=30, review_period=7),
    ]


def _days_of_cover(site: str, product: str, cover: int, review_period: float) -> Row:
    return {
        "site": site,
        "product": product,
        "policy": "days_of_cover",
        "cover": cover,
        "review_period": review_period,
    }
