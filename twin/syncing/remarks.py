"""Heeds the further columns of a snapshot that change what its rows mean.

Ignoring one of them would give a wrong state, so each is either used or a question.
"""

import datetime as dt
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from twin import spelling
from twin.faults import Findings, ModelError
from twin.options import option
from twin.schema import Table
from twin.syncing.plain import spell_numbers
from twin.tables import (
    COUNT,
    HELD,
    OPEN_COUNT,
    USABLE,
    Array,
    Records,
    Sheet,
    as_days,
    is_unit_of_measure,
    mixed_units,
    squeezed,
)

_DONE = {
    "orders": "shipped|delivered|d[ie]spatched|fulfilled",
    "pipeline": "received|delivered",
    "work_in_progress": "completed|produced",
}
_STOCK_STATUS = r"(stock|inventory|lot|batch|quality|qa|qc)?status|stocktype|state"
_SAMPLE = slice(200)


@dataclass(frozen=True)
class Remarks:
    """For the rows of one `table` of state, as it was read, that count on the day `today`."""

    table: Table
    sheet: Sheet
    today: dt.datetime
    findings: Findings

    def heeded(self) -> Sheet:
        """The sheet with only the open part of each quantity. Raises InputError."""
        if self.sheet.cells.empty or "quantity" not in self.sheet.cells:
            return self.sheet
        if self.table.name == "orders":
            self._check_due_dates()
        if self.table.name == "stock":
            self._check_statuses()
        if "quantity" in map(spelling.keyword, self.table.named):
            return self.sheet
        if self.table.name == "stock":
            self._check_held_parts()
            return self.sheet
        return self._with_open_quantities()

    @property
    def _records(self) -> Records:
        return Records.of_export(self.sheet)

    def _others(self, pattern: str) -> list[str]:
        """The titles that fit the `pattern`, of columns that the table doesn't have."""
        others = (title for title in self.sheet.cells if title not in self.table.columns)
        return [title for title in others if re.fullmatch(pattern, squeezed(title))]

    def _naming(self, name: str, title: str = "TITLE") -> str:
        return option("columns", {self.table.option_name(name): title})

    def _check_statuses(self) -> None:
        """What is held has gone already. One status for all tells no rows apart."""
        for title in self._others(_STOCK_STATUS):
            statuses = self.sheet.cells[title]
            is_known = self._records.distinct(title).matching(f"(?i)(?:{USABLE})?")
            if statuses.nunique() == 1:
                continue
            for row, status in statuses[~is_known].drop_duplicates().items():
                problem = f"{spelling.quote(status)} doesn't say whether this stock can be used"
                answers = [option("read_as", {status: each}) for each in ("Available", "Blocked")]
                remedy = f"Say which, with {' or '.join(answers)}"
                self.findings.fault("stock", int(str(row)), title, problem, remedy)

    def _check_held_parts(self) -> None:
        for title in self._others(f"{COUNT}?(?:{HELD})(?:stock)?{COUNT}?"):
            if self._records.distinct(title).matching(r".*[1-9].*").any():
                problem = "the quantity may or may not include this stock, which can't be used"
                remedy = f"Say which column has only usable stock, with {self._naming('quantity')}"
                self.findings.fault("stock", None, title, problem, remedy)

    def _check_due_dates(self) -> None:
        """Without its due date, an order for next month would be overdue."""
        if "due" in self.sheet.cells:
            return
        records = replace(self._records, day_first=self.sheet.day_first is not False)
        for title in self._others(".*"):
            if records.share_of_dates(title, _SAMPLE) < 0.5:
                continue
            (reading,) = records.dates(title, are_certain=False)
            if (reading.values >= as_days(self.today) + 1).any():
                problem = "this has dates still to come, and no column says when the orders are due"
                remedy = (
                    f"If this does, say so with {self._naming('due', title)}; "
                    f"if not, pass it over with {option('skip')}"
                )
                self.findings.fault("orders", None, title, problem, remedy)

    def _with_open_quantities(self) -> Sheet:
        """A column of what is open beats the whole quantity less what is done."""
        words = _DONE[self.table.name]
        done = self._others(f"{COUNT}?(?:already)?(?:{words}){COUNT}?(?:todate)?")
        still_open = self._others(OPEN_COUNT)
        cells = self.sheet.cells.drop(columns=[*done, *still_open])
        is_open_already = any(re.fullmatch(OPEN_COUNT, squeezed(t)) for t in self.sheet.written)
        if still_open:
            self._part(still_open)
            cells["quantity"] = self.sheet.cells[still_open[0]]
            self._tell(still_open[0], "the quantities are taken from this column")
        elif done and not is_open_already:
            left = self._records.numbers("quantity").values - self._part(done)
            texts = spell_numbers(left.round(9), cells["quantity"].to_numpy())
            cells["quantity"] = pd.Series(self._unmistakable(texts), cells.index, object)
            self._tell(done[0], "this is taken off the quantities")
        return replace(self.sheet, cells=cells[cells["quantity"] != "0"])

    @staticmethod
    def _unmistakable(numbers: Array) -> list[str]:
        """With a fourth decimal, 1.125 is the same under either mark."""
        return [f"{each}0" if spelling.is_doubtful(each) else each for each in numbers]

    def _part(self, titles: list[str]) -> Array:
        """The numbers in the one column of those `titles`, which are a part of each quantity."""
        title, *rivals = titles
        if rivals:
            raise self._doubt(title, f"this or {rivals[0]} could tell what is still open")
        records = self._records
        part = records.numbers(title).values
        is_unreadable = np.isnan(part) & records.is_filled(title)
        is_no_part = is_unreadable | (part < 0) | (part > records.numbers("quantity").values)
        if is_no_part.any():
            place = int(is_no_part.argmax())
            problem = f"{spelling.quote(records.texts(title)[place])} is no part of the quantity"
            raise self._doubt(title, problem, int(self.sheet.cells.index[place]))
        return np.asarray(np.nan_to_num(part))

    def _doubt(self, title: str, problem: str, row: int | None = None) -> ModelError:
        remedy = f"Say which column has what is still open, with {self._naming('quantity')}"
        return self._records.fault(title, problem, remedy, row)

    def _tell(self, title: str, problem: str) -> None:
        remedy = f"To use a column as it is, name it with {self._naming('quantity')}"
        self.findings.warn(self.table.name, None, title, problem, remedy)


def check_units(sheets: Mapping[str, Sheet], findings: Findings) -> None:
    """All the `sheets` of state must count a product in the same unit."""
    products: Array = np.array([], object)
    units: Array = np.array([], object)
    for name, sheet in sheets.items():
        title = next(filter(is_unit_of_measure, sheet.cells), None)
        if title is None or "product" not in sheet.cells or sheet.cells.empty:
            continue
        products = np.append(products, sheet.cells["product"].to_numpy())
        units = np.append(units, sheet.cells[title].to_numpy())
        if problem := mixed_units(products, units):
            remedy = "Convert all the snapshot's quantities to the unit that the model counts in"
            findings.fault(name, None, title, problem, remedy)
            return
