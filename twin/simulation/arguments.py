"""Turns the numbers that a process hands in into plain floats.

NumPy's narrow types stay narrow in arithmetic: an int32 of days overflows as ticks, and a float32
is off by milliseconds. Decimals don't mix with floats at all.
"""

import math
from typing import Any

import numpy as np

from twin import spelling
from twin.faults import InputError

# float() reads these too, and would take a duration in nanoseconds for as many days.
_NOT_NUMBERS = (str, bytes, np.timedelta64, np.datetime64, np.complexfloating)


def as_number(name: str, value: Any) -> float:
    """A real number of any type, infinity included. `name` is the argument's, for the error."""
    try:
        number = math.nan if isinstance(value, _NOT_NUMBERS) else float(value)
    except OverflowError:
        number = math.inf if value > 0 else -math.inf
    except (TypeError, ValueError):
        number = math.nan
    if math.isnan(number):
        raise InputError(f"{name} is {value!r}. Give a number; times are in days.")
    return number


def as_amount(name: str, value: Any, most: float = spelling.LARGEST) -> float:
    """A number from 0 to `most`."""
    number = as_number(name, value)
    if not 0 <= number <= most:
        raise InputError(f"{name} is {value}. Give a number from 0 to {most:g}.")
    return number
