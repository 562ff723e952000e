"""Turns names, filters and `*` into row numbers of `sites` and `products`, and settles which row wins."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from twin import spelling
from twin.faults import CellError, Findings
from twin.network.arrays import groups, spans, unroll
from twin.schema import TABLES, Column, Kind
from twin.tables import Array, Rows

MAX_EXPANSION = 20_000_000
MAX_SUGGESTIONS = 200
# A row's precision adds these up over its cells, so that any name beats any number of filters.
BY_NAME, BY_FILTER, BY_STAR = 16, 4, 0


class Selectors:
    """The sites and products, in order of name, and the means to pick from them."""

    def __init__(self, tables: Mapping[str, Rows], findings: Findings) -> None:
        self.findings = findings
        self.sites = self._catalogue("sites", "site", tables["sites"])
        self.products = self._catalogue("products", "product", tables["products"])
        self._rows = {"sites": self.sites, "products": self.products}
        self.names = {"sites": self.sites.site, "products": self.products.product}
        self._numbers = {
            table: pd.Index(names, dtype=object) for table, names in self.names.items()
        }
        self._kinds = pd.factorize(self.sites.kind)
        self._attributes: dict[tuple[str, str], tuple[Array, Array]] = {}
        self._suggestions = 0

    def _catalogue(self, table: str, column: str, rows: Rows) -> Rows:
        for row in rows.row[rows.columns[column] == "*"]:
            self.findings.fault(
                table, row, column, "* can't be a name, since it stands for all", "Rename it"
            )
        return self.unique(table, rows)

    def unique(self, table: str, rows: Rows) -> Rows:
        """The rows of a table that takes no selectors, in order of its one key."""
        (key,) = TABLES[table].key
        rows = rows[rows.columns[key] != ""]
        names = rows.columns[key].tolist()
        rows = rows[np.array(sorted(range(len(names)), key=names.__getitem__), np.int64)]
        repeated = np.append(False, rows.columns[key][1:] == rows.columns[key][:-1])[: len(rows)]
        for place in np.flatnonzero(repeated):
            problem = f"{rows.columns[key][place]!r} is also in row {rows.row[place - 1]}"
            self.findings.fault(table, rows.row[place], key, problem, "Keep one of them")
        return rows[~repeated]

    def site(self, number: int) -> str:
        return str(self.sites.site[number])

    def product(self, number: int) -> str:
        return str(self.products.product[number])

    def of_kind(self, kinds: tuple[str, ...]) -> Array:
        codes, distinct = self._kinds
        # A site whose kind couldn't be read has had its fault, and passes for any.
        return np.asarray(np.isin(distinct, (*kinds, ""))[codes])

    def expand(self, table: str, rows: Rows, *columns: str) -> Rows:
        """One row for each site or product that each cell stands for."""
        for column in columns:
            rows = self.expand_within(table, rows, column)
        return rows

    def expand_within(
        self,
        table: str,
        rows: Rows,
        name: str,
        anchors: Array | None = None,
        pairs: tuple[Array, Array] | None = None,
    ) -> Rows:
        """Expands one column. With `pairs`, a selector covers only what is paired there with the row's anchor.

        Adds `precision`, and `named`: whether every cell expanded so far was a name.
        """
        column = TABLES[table].columns[name]
        codes, texts = pd.factorize(rows.columns[name])
        numbers = self._numbers[column.names].get_indexer(pd.Index(texts, dtype=object))
        masks = {}
        for code in np.flatnonzero((numbers < 0) & (texts != "")):
            try:
                masks[code] = self._match(column, texts[code])
            except CellError as error:
                numbers[code] = self._report(
                    table, rows.row[codes == code], column, texts[code], error
                )
        chosen = numbers[codes]
        self._check_kinds(table, rows, column, chosen)

        places, values = [np.flatnonzero(chosen >= 0)], [chosen[chosen >= 0]]
        precision = np.full(len(texts), BY_NAME)
        for code, mask in masks.items():
            precision[code] = BY_STAR if texts[code] == "*" else BY_FILTER
            users = np.flatnonzero(codes == code)
            if anchors is None or pairs is None:
                options = np.flatnonzero(mask)
                starts, ends = np.zeros(len(users), np.int64), np.full(len(users), len(options))
            else:
                options = pairs[1][mask[pairs[1]]]
                starts, ends = spans(pairs[0][mask[pairs[1]]], anchors[users])
            self._check_size(
                table, rows.row[users[0]], name, int((ends - starts).sum()) + sum(map(len, places))
            )
            positions, owners = unroll(starts, ends)
            places.append(users[owners])
            values.append(options[positions])
        rows = rows.assign(
            precision=rows.columns.get("precision", 0) + precision[codes],
            named=rows.columns.get("named", True) & (chosen >= 0),
        )
        if len(places[0]) == len(rows):
            return rows.assign(**{name: chosen})
        order = np.argsort(np.concatenate(places), kind="stable")
        return rows[np.concatenate(places)[order]].assign(**{name: np.concatenate(values)[order]})

    def pick(self, table: str, text: str) -> Array:
        """A mask of the sites or products that one selector stands for. Raises CellError if there are none."""
        if (mask := self.names[table] == text).any():
            return np.asarray(mask)
        try:
            return self._match(Column("", Kind.NAME, "", names=table), text)
        except CellError as error:
            remedy = error.remedy or spelling.suggest(
                text, self.names[table].tolist(), f"Add it to {table}"
            )
            raise CellError(error.problem, remedy) from None

    def _match(self, column: Column, text: str) -> Array:
        rows = self._rows[column.names]
        allowed = self.of_kind(column.sites) if column.sites else np.ones(len(rows), bool)
        if text == "*":
            return allowed
        attribute, equals, wanted = (part.strip() for part in text.partition("="))
        if not equals:
            raise CellError(f"{spelling.quote(text)} is not in {column.names}", "")
        if (cells := rows.columns.get(spelling.keyword(attribute))) is None:
            raise CellError(
                f"{column.names} has no column {attribute!r}",
                spelling.suggest(attribute, rows.columns),
            )
        if (key := (column.names, spelling.keyword(attribute))) not in self._attributes:
            folded = (
                cells
                if cells.dtype == float
                else np.array([str(cell).casefold() for cell in cells], object)
            )
            self._attributes[key] = pd.factorize(folded, use_na_sentinel=False)
        codes, distinct = self._attributes[key]
        matches = distinct == (
            spelling.readings(wanted).get(".") if cells.dtype == float else wanted.casefold()
        )
        if not (mask := matches[codes] & allowed).any():
            remedy = spelling.suggest(
                wanted, sorted({str(cell) for cell in cells[~matches[codes]]}), "Correct the filter"
            )
            raise CellError(
                f"no {' or '.join(column.sites) or column.names[:-1]} has {spelling.quote(text)}",
                remedy,
            )
        return np.asarray(mask)

    def _report(self, table: str, rows: Array, column: Column, text: str, error: CellError) -> int:
        """Reports a cell that picks nothing. Returns the name it probably means, so that no false faults follow."""
        meant, names = None, self.names[column.names]
        if not error.remedy and self._suggestions < MAX_SUGGESTIONS:
            self._suggestions += 1
            meant = spelling.nearest(text, names[self._match(column, "*")].tolist())
        remedy = error.remedy or (
            f"Did you mean {meant!r}?" if meant else f"Add it to {column.names}"
        )
        for row in np.unique(rows):
            self.findings.fault(table, row, column.name, error.problem, remedy)
        return int(self._numbers[column.names].get_loc(meant)) if meant else -1

    def _check_kinds(self, table: str, rows: Rows, column: Column, chosen: Array) -> None:
        if column.sites:
            for place in np.flatnonzero(~np.append(self.of_kind(column.sites), True)[chosen]):
                problem = f"{self.site(chosen[place])!r} is a {self.sites.kind[chosen[place]]}"
                self.findings.fault(
                    table,
                    rows.row[place],
                    column.name,
                    problem,
                    f"Name a {' or '.join(column.sites)}",
                )
                chosen[place] = -1

    def _check_size(self, table: str, row: int, column: str, size: int) -> None:
        if size > MAX_EXPANSION:
            problem = f"the table expands to {size:,} rows, and the limit is {MAX_EXPANSION:,}"
            self.findings.fault(table, row, column, problem, "Narrow its selectors with filters")
            self.findings.raise_faults()

    def most_precise(self, table: str, rows: Rows) -> Rows:
        """For each key, in order of key, the row that names it most precisely. A tie is a fault."""
        key = TABLES[table].key
        group = groups(*(rows.columns[name] for name in key))
        order = np.lexsort([-rows.precision, group])
        group, precision = group[order], rows.precision[order]
        wins = np.diff(group, prepend=-1) > 0
        tied = np.flatnonzero(~wins & (precision == precision[wins][group]))
        for place in tied[np.unique(rows.row[order[tied]], return_index=True)[1]]:
            loser, winner = order[place], order[wins][group[place]]
            what = ", ".join(
                filter(None, (self._spell(table, name, rows.columns[name][loser]) for name in key))
            )
            problem = f"this row and row {rows.row[winner]} both apply to {what}"
            remedy = (
                "Keep one of them"
                if rows.named[loser]
                else "Keep one of them, or add a row that names it"
            )
            self.findings.fault(table, rows.row[loser], key[0], problem, remedy)
        return rows[order[wins]]

    def _spell(self, table: str, name: str, cell: object) -> str:
        column = TABLES[table].columns[name]
        if column.takes_selectors and isinstance(cell, np.integer):
            return str(self.names[column.names][cell])
        return cell if isinstance(cell, str) else ""

    def refer(self, table: str, rows: Rows, name: str, known: Array) -> Array:
        """The position of each cell among the sorted names of a table that takes no selectors; -1 where blank."""
        cells = rows.columns[name]
        numbers = pd.Index(known, dtype=object).get_indexer(pd.Index(cells, dtype=object))
        target = TABLES[table].columns[name].names
        for row, text in rows[(numbers < 0) & (cells != "")].each(name):
            self._suggestions += 1
            options = known.tolist() if self._suggestions < MAX_SUGGESTIONS else []
            remedy = spelling.suggest(text, options, f"Add it to {target}")
            self.findings.fault(
                table, row, name, f"{spelling.quote(text)} is not in {target}", remedy
            )
        return np.asarray(numbers)
