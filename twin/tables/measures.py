"""Finds the products that an export counts in several units of measure, which can't be added."""

import re

import pandas as pd

from twin.tables.headers import squeezed
from twin.tables.kinds import in_one_case
from twin.tables.rows import Array

_TITLE = re.compile(r"(base|sales|order|stock)?(uom|unit|unitofmeasure|einheit)")
_PIECE = r"(?:ea|each|pcs?|pieces?|units?|stk?)\.?"


def is_unit_of_measure(title: str) -> bool:
    """Whether a column of that `title` says what each row's quantity counts."""
    return bool(_TITLE.fullmatch(squeezed(title)))


def mixed_units(products: Array | str, units: Array) -> str | None:
    """The problem, if rows with those `products` and `units` count one product in two ways."""
    rows = pd.DataFrame({"product": products, "unit": in_one_case(units)})
    pairs = rows[rows.unit != ""].drop_duplicates()
    meanings = pairs.unit.astype("str").replace(f"(?i)^{_PIECE}$", "piece", regex=True)
    pairs = pairs[~pairs.assign(unit=meanings).duplicated()]
    mixed = pairs["product"][pairs["product"].duplicated(keep=False)]
    if mixed.empty:
        return None
    product = mixed.iloc[0]
    own = pairs.unit[pairs["product"] == product]
    return f"{product or 'the product'} is counted in {' and '.join(own[:3])}"
