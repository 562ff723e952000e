"""What a plan sets aside for chance."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Allowances:
    """Each is one number for all, or one for each stock, line or route.

    Attributes:
        safety_time: The days of coming demand that a stock holds, on top of `safety_stock`.
        buffer: The days of mean demand that a stock holds at the end. It holds less before, since
            a plan drifts from demand with the root of time.
        efficiency: The share of a line's working time that the plan may use.
        delay: The days added to a route's mean lead time.
        outage: How many more days what is shut or slowed now is taken to stay so.
    """

    safety_time: np.ndarray | float = 0.0
    buffer: np.ndarray | float = 0.0
    efficiency: np.ndarray | float = 1.0
    delay: np.ndarray | float = 0.0
    outage: float = 0.0
