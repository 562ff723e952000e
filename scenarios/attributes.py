"""The user's own columns of sites and products, to group results by."""

from collections.abc import Sequence

import pandas as pd

import twin
from twin import toolkit


def attributes_of(model: twin.Model, column: str) -> pd.DataFrame:
    """For `site` or `product`: that column, the kind of a site, and the attributes, as text."""
    rows = getattr(model.network.selectors, f"{column}s")
    declared = twin.TABLES[f"{column}s"].columns
    return pd.DataFrame(
        {
            name: cells
            for name, cells in rows.columns.items()
            if name in (column, "kind") or name not in declared
        },
        dtype="str",
    )


def customer_splits(model: twin.Model) -> dict[str, pd.Series]:
    """What the results by customer can be grouped by.

    Args:
        model: As `twin.load` gives it.

    Returns:
        By name: `customer`, each attribute that a customer has, `product`, and each attribute of
        products. Each has its cells by the name of a customer or a product, as its index says.
    """
    sites = attributes_of(model, "site")
    customers = sites[sites.kind == "customer"].drop(columns="kind").set_index("site")
    customers = customers.rename_axis("customer")
    products = attributes_of(model, "product").set_index("product")
    splits: dict[str, pd.Series] = {}
    for table in (customers, products):
        splits[table.index.name] = table.index.to_series()
        for name, cells in table.fillna("").items():
            if (cells != "").any():
                splits.setdefault(name, cells)
    return splits


def check_customer_split(model: twin.Model, by: str | Sequence[str]) -> dict[str, pd.Series]:
    """Checks what results by customer are to be grouped by, before a run.

    Args:
        model: As `twin.load` gives it.
        by: One or more of `customer_splits`. An attribute may have `customer_` before it.

    Returns:
        Those of `customer_splits`, under the names given.

    Raises:
        InputError: If there is no such attribute.
    """
    splits = customer_splits(model)
    chosen = {}
    for name in map(toolkit.keyword, [by] if isinstance(by, str) else by):
        known = name if name in splits else name.removeprefix("customer_")
        if known not in splits:
            advice = toolkit.advise(name, splits)
            raise twin.InputError(f"No customer or product has an attribute {name!r}. {advice}")
        chosen[name] = splits[known]
    if not chosen:
        raise twin.InputError(f"Name something to group by, such as {', '.join(splits)}.")
    return chosen
