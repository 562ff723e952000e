"""Reads distances, weights, speeds and rates in the unit that their cell names."""

from twin import spelling
from twin.faults import CellError

KM_A_MILE = 1.609344
KG_A_POUND = 0.45359237

_KM = {"km": 1.0, "mi": KM_A_MILE, "mile": KM_A_MILE, "miles": KM_A_MILE, "nmi": 1.852}
_KG = {"kg": 1.0, "g": 0.001, "t": 1000.0, "tonne": 1000.0, "tonnes": 1000.0}
_KG |= {"lb": KG_A_POUND, "lbs": KG_A_POUND, "oz": KG_A_POUND / 16, "cwt": 100 * KG_A_POUND}
_A_DAY = {"d": 1.0, "day": 1.0, "h": 24.0, "hr": 24.0}

_SPEEDS = {f"{way}/{time}": km * _A_DAY[time] for way, km in _KM.items() for time in _A_DAY}
_SPEEDS |= {"kph": _SPEEDS["km/h"], "mph": _SPEEDS["mi/h"], "kn": _SPEEDS["nmi/h"]}
_PER_KG_KM = {f"/{mass}/{way}": 1 / (_KG[mass] * _KM[way]) for mass in _KG for way in _KM}

_FACTORS = {
    "km": (_KM, "km, mi or nmi"),
    "kg": (_KG, "kg, g, t, lb, oz or cwt"),
    "km/d": (_SPEEDS, "km/d, km/h, mi/d, mph or kn"),
    "/km": ({f"/{way}": 1 / km for way, km in _KM.items()}, "/km or /mi"),
    "/kg": ({f"/{mass}": 1 / kg for mass, kg in _KG.items()}, "/kg, /t, /lb or /cwt"),
    "/kg/km": (_PER_KG_KM, "/kg/km, /t/km or /lb/mi"),
    "/t/km": ({name: 1000 * factor for name, factor in _PER_KG_KM.items()}, "/t/km or /t/mi"),
}
"""For a column's unit: what each other unit is worth in it, and how a message lists them."""


def in_unit(text: str, unit: str, mark: str | None) -> float:
    """Reads a cell such as `300 mi` as a number in its column's `unit`. Raises CellError."""
    amount, written = spelling.split_unit(text)
    if not written or not spelling.readings(amount):
        return spelling.number(text, mark)
    factors, listed = _FACTORS[unit]
    factor = factors.get(written.casefold().replace(" ", ""))
    if factor is None:
        raise CellError(f"{spelling.quote(written)} is no unit of this column", f"Use {listed}")
    return spelling.number(amount, mark) * factor
