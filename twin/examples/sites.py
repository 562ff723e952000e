"""Where the example's sites are."""

import math
import random
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import cycle
from string import ascii_uppercase
from typing import NamedTuple

Row = dict[str, object]
Tables = dict[str, list[Row]]

_KM_A_DEGREE_NORTH = 111
_KM_A_DEGREE_EAST = 71
_ROAD_DETOUR = 1.3


class SalesChannel(NamedTuple):
    """How a kind of customer buys.

    Attributes:
        name: As the `channel` column of the sites has it.
        interval: The mean days between a customer's lines for one product.
        order_size: Relative to the other channels'.
        patience: The days that an order waits.
        price_factor: The share of the list price that is paid.
        fine_share: The share of its value that an order is fined, unless it is on time and in full.
    """

    name: str
    interval: int
    order_size: float
    patience: int
    price_factor: float
    fine_share: float = 0


CHANNELS = (
    SalesChannel(
        "supermarket", interval=5, order_size=2.0, patience=2, price_factor=0.95, fine_share=0.02
    ),
    SalesChannel("wholesale", interval=10, order_size=3.0, patience=7, price_factor=0.88),
    SalesChannel("independent", interval=12, order_size=0.7, patience=3, price_factor=1.0),
)


@dataclass(frozen=True)
class Location:
    """A site's name, and where it is."""

    name: str
    latitude: float
    longitude: float

    def km_to(self, other: "Location") -> float:
        """By road."""
        north = _KM_A_DEGREE_NORTH * (self.latitude - other.latitude)
        east = _KM_A_DEGREE_EAST * (self.longitude - other.longitude)
        return _ROAD_DETOUR * math.hypot(north, east)

    def as_site(self, kind: str, **cells: object) -> Row:
        """Its row of the sites, with any further `cells`."""
        return {
            "site": self.name,
            "kind": kind,
            "latitude": self.latitude,
            "longitude": self.longitude,
            **cells,
        }


def scatter(names: Iterable[str], dice: random.Random) -> list[Location]:
    """A place in central Europe for each of the `names`."""
    return [
        Location(
            name=name,
            latitude=round(dice.uniform(47, 52.5), 2),
            longitude=round(dice.uniform(3, 17), 2),
        )
        for name in names
    ]


def numbered(stem: str, count: int) -> list[str]:
    """Names such as Customer-01, all of one length."""
    digits = len(str(count))
    return [f"{stem}-{number:0{digits}}" for number in range(1, count + 1)]


def lettered(stem: str, count: int) -> list[str]:
    """Names such as Plant-A, which go on from Z to AA."""
    return [f"{stem}-{_letters(number)}" for number in range(count)]


def _letters(number: int) -> str:
    rounds, last = divmod(number, len(ascii_uppercase))
    before = _letters(rounds - 1) if rounds else ""
    return before + ascii_uppercase[last]


def assign_channels(customers: list[Location]) -> dict[Location, SalesChannel]:
    """The customers take the channels in turn."""
    return dict(zip(customers, cycle(CHANNELS), strict=False))


def place_warehouses(
    customers: list[Location], count: int
) -> tuple[list[Location], dict[Location, Location]]:
    """Bands the customers from west to east, and puts a warehouse in the middle of each band.

    Returns:
        The warehouses, and the one that serves each customer.
    """
    west_to_east = sorted(customers, key=lambda customer: customer.longitude)
    band_of = {each: rank * count // len(customers) for rank, each in enumerate(west_to_east)}
    bands: dict[int, list[Location]] = {}
    for customer in customers:
        bands.setdefault(band_of[customer], []).append(customer)
    warehouses = {band: _centre(f"DC-{band + 1}", bands[band]) for band in sorted(bands)}
    warehouse_of = {customer: warehouses[band_of[customer]] for customer in customers}
    return list(warehouses.values()), warehouse_of


def _centre(name: str, around: list[Location]) -> Location:
    latitude = sum(each.latitude for each in around) / len(around)
    longitude = sum(each.longitude for each in around) / len(around)
    return Location(name, round(latitude, 2), round(longitude, 2))
