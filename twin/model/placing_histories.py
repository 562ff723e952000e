"""Puts an export in a model as a history, and has the model's demand resample one."""

import itertools
import re
from pathlib import PurePath
from typing import NamedTuple

import pandas as pd

from twin import spelling
from twin.faults import InputError
from twin.fitting import DemandHistory
from twin.model.draft import Draft
from twin.model.draft_table import DraftTable
from twin.schema import TABLES
from twin.tables import FIRST_ROW, REMARKS, Notation, Records, Sheet, table_meant

_SHAPING = ("interval", "order", "probability", "profile")
"""The columns of demand that would make it differ from its history."""

_Pair = tuple[str, str]
"""A customer and a product."""


def history_name(draft: Draft, history: Sheet) -> str:
    """A name after the file of a `history`, which the `draft` doesn't have for anything else."""
    file, _, sheet = history.file.partition(", sheet ")
    is_unnamed = not sheet or re.fullmatch(r"\D+1", sheet)
    title = PurePath(file).stem if is_unnamed else sheet
    stem = re.sub(r"[\W_]+", "_", title.casefold()).strip("_") or "history"
    if table_meant(stem) or stem in REMARKS:
        stem = f"history_of_{stem}"
    names = itertools.chain([stem], (f"{stem}_{number}" for number in itertools.count(2)))
    return next(name for name in names if _may_hold(draft.sheets.get(name), history))


def _may_hold(present: Sheet | None, history: Sheet) -> bool:
    if present is None:
        return True
    cells = history.as_texts().cells.reset_index(drop=True)
    return bool(present.cells.astype(object).equals(cells.astype(object)))


def with_history(draft: Draft, name: str, records: Records) -> Draft:
    """Adds an export as a history. That takes no options, so their answers go into its cells.

    Args:
        draft: The model.
        name: The history's.
        records: The export, with what its user has said of its dates and numbers.
    """
    read = records.sheet.as_texts()
    mark = read.mark if records.decimal in (None, read.mark) else None
    sheet = Sheet(f"{name}.csv", read.cells.reset_index(drop=True), mark, exact=read.exact)
    draft = draft.with_parts_of(Draft({name: sheet}), [name])
    if records.decimal is None and records.day_first is None:
        return draft
    told = Notation(records.decimal, records.day_first)
    for doubt in DraftTable(draft, name).doubts:
        draft = DraftTable(draft, name).settled(doubt.column, told)
    return draft


class PlacedDemand(NamedTuple):
    """A model whose demand resamples a history.

    Attributes:
        draft: The model.
        history: The name of that.
        series: How many of its series are simulated.
        customers: Those of the history that the model lacks.
        products: Likewise.
        unsupplied: The series that are left out since nothing can supply them.
    """

    draft: Draft
    history: str
    series: int
    customers: list[str]
    products: list[str]
    unsupplied: list[str]


def with_past_demand(draft: Draft, history: DemandHistory, file: str) -> PlacedDemand:
    """Has each customer's product that a history knows resample it, on the terms that it has now.

    Args:
        draft: A model without faults. Its other demand stays.
        history: One whose `names` have a customer and a product.
        file: The name of the history's file.

    Raises:
        InputError: If the model can simulate none of the history's series.
    """
    names = history.names
    known = demand_names(draft)
    spelt = pd.DataFrame({role: _spelt_as(known[role], names[role]) for role in known})
    pairs = list(spelt.dropna().drop_duplicates().itertuples(index=False, name=None))
    if not pairs:
        raise InputError(
            f"The model has none of the series, such as {history.labels[0]!r}. "
            "Add their customers and products to it, or start a model with the history."
        )

    table = history.as_table()
    name = history_name(draft, Sheet(file, table))
    placed = _resampling(draft, pairs, f"resample({name}.quantity)").with_plain_table(name, table)
    placed, unsupplied = _without_unsupplied(placed, first_new=len(draft.table("demand")))
    if len(unsupplied) == len(pairs):
        raise InputError(f"Nothing in the model can supply the series, such as {unsupplied[0]!r}.")
    customers, products = (list(names[role][spelt[role].isna()].unique()) for role in known)
    return PlacedDemand(placed, name, len(pairs) - len(unsupplied), customers, products, unsupplied)


def demand_names(draft: Draft) -> dict[str, list[str]]:
    """What a `draft` without faults has as a `customer`, and as a `product`."""
    selectors = draft.model.network.selectors
    return {
        "customer": list(selectors.names["sites"][selectors.of_kind(("customer",))]),
        "product": list(selectors.names["products"]),
    }


def _spelt_as(known: list[str], names: pd.Series) -> pd.Series:
    """Each of the `names` in the letter case of the `known`; blank if it isn't among them."""
    spellings = {spelling.folded(name): name for name in known}
    return names.where(names.isin(known), names.map(spelling.folded).map(spellings))


def _rows_in_force(draft: Draft) -> dict[_Pair, int]:
    """The place in the table of the row of demand that each pair follows."""
    network = draft.model.network
    demand = network.demand
    customers = network.selectors.names["sites"][demand.customer]
    products = network.selectors.names["products"][demand.product]
    rows = zip(zip(customers, products, strict=True), demand.row.tolist(), strict=True)
    return {pair: row - FIRST_ROW for pair, row in rows if row >= FIRST_ROW}


def _resampling(draft: Draft, pairs: list[_Pair], cell: str) -> Draft:
    """A row that covers only these `pairs` is changed. Any other is copied for each, by name."""
    cells = draft.table("demand")
    in_force = _rows_in_force(draft)
    wanted = set(pairs)
    shared = {row for pair, row in in_force.items() if pair not in wanted}
    own = sorted(set(in_force.values()) - shared)
    apart = [pair for pair in pairs if pair not in in_force or in_force[pair] in shared]

    copies = cells.reindex([in_force.get(pair, -1) for pair in apart], fill_value="")
    key = list(TABLES["demand"].key)
    copies[key] = pd.DataFrame(apart, columns=key).to_numpy()
    longer = pd.concat([cells, copies], ignore_index=True).astype(object)
    changed = [*own, *longer.index[len(cells) :]]
    block = pd.DataFrame({"quantity": cell, **dict.fromkeys(_SHAPING, "")}, changed, dtype=object)
    return DraftTable(draft.with_table("demand", longer), "demand").with_pasted(block, Notation())


def _without_unsupplied(draft: Draft, first_new: int) -> tuple[Draft, list[str]]:
    """Drops the new rows of demand whose product is a fault, and names them."""
    faults = [each for each in draft.faults if (each.file, each.column) == ("demand", "product")]
    faulty = {each.row - FIRST_ROW for each in faults if each.row}
    rows = sorted(row for row in faulty if row >= first_new)
    if not rows:
        return draft, []
    table = DraftTable(draft, "demand")
    names = table.cells.customer[rows] + " / " + table.cells["product"][rows]
    return table.without_rows(rows), names.tolist()
