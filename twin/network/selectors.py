"""Turns names, filters and `*` into positions of sites and products, and settles which row wins."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from twin import spelling
from twin.faults import CellError, Findings
from twin.network.arrays import first_of_each, groups, lookup, spans, unroll
from twin.network.catalogues import Catalogue
from twin.network.tables import Bools, Ints, Texts
from twin.schema import TABLES, Column
from twin.tables import Rows

MAX_EXPANSION = 20_000_000
MAX_SUGGESTIONS = 200
"""Finding the nearest name is slow, so a table that is all wrong gets only so many."""

# A row's precision adds these up over its cells, so that any name beats any number of filters.
BY_NAME = 16
BY_FILTER = 4
BY_STAR = 0

Pairs = tuple[Ints, Ints]
"""Sorted anchors, and beside each a site or product that goes with it."""


class ClosedError(CellError):
    """A cell stands only for what is left out, since a site isn't open."""

    def __init__(self, text: str) -> None:
        problem = f"{spelling.quote(text)} is left out, by a status in sites"
        super().__init__(problem, "Open the site, or remove this")


def is_open(sites: Rows) -> Bools:
    """Whether each of these rows of `sites` is part of the chain."""
    return np.asarray((sites.status != "closed") & (sites.status != "candidate"))


class Selectors:
    """The sites and products, and the means to pick from them.

    Attributes:
        sites: Those that are open, as they were written, in order of name.
        closed_sites: The others.
        products: Likewise.
        names: The names in each of those two tables.
        findings: Collects the faults of cells that pick nothing, or pick the wrong thing.
    """

    def __init__(self, tables: Mapping[str, Rows], findings: Findings) -> None:
        self.findings = findings
        self._suggestions = 0
        every_site = self._catalogue("sites", tables["sites"])
        products = self._catalogue("products", tables["products"])
        sites = every_site.part(is_open(every_site.rows))
        self._catalogues = {"sites": sites, "products": products}
        self._as_written = {"sites": every_site, "products": products}
        self.closed_sites = every_site.rows[~is_open(every_site.rows)]
        self.sites = sites.rows
        self.products = products.rows
        self.names = {"sites": sites.names, "products": products.names}

    def site(self, number: int) -> str:
        """A site's name."""
        return str(self.names["sites"][number])

    def product(self, number: int) -> str:
        """A product's name."""
        return str(self.names["products"][number])

    def of_kind(self, kinds: tuple[str, ...]) -> Bools:
        """A mask of the sites of these kinds."""
        return self._catalogues["sites"].of_kind(kinds)

    def attributes(self, table: str, names: Texts) -> list[Texts]:
        """The cells of these `names` in each own column of `sites` or `products`, or blank.

        Names match in any letter case, and sites count whether or not they are open.
        """
        catalogue = self._as_written[table]
        places = {spelling.folded(name): place for place, name in enumerate(catalogue.names)}
        codes, distinct = pd.factorize(names)
        found = np.array([places.get(spelling.folded(name), -1) for name in distinct], int)[codes]
        columns = catalogue.rows.columns
        own = [name for name in columns if name not in TABLES[table].columns and name != "row"]
        return [lookup(columns[name], found, "") for name in own]

    def pick(self, table: str, text: str, kinds: tuple[str, ...] = ()) -> Bools:
        """A mask of the sites or products that one selector stands for.

        Args:
            table: `sites` or `products`.
            text: A name, a filter such as `region=north`, or `*`.
            kinds: Those of the sites that a filter or `*` picks; by default, all.

        Raises:
            CellError: If it stands for none. It is a ClosedError if they are only left out.
        """
        names = self.names[table]
        by_name = np.asarray(names == text)
        if by_name.any():
            return by_name
        try:
            return self._catalogues[table].match(text, kinds)
        except CellError as error:
            if len(self.as_written(table, text, kinds)):
                raise ClosedError(text) from None
            remedy = error.remedy or spelling.suggest(text, names.tolist(), f"Add it to {table}")
            raise CellError(error.problem, remedy) from None

    def as_written(self, table: str, text: str, kinds: tuple[str, ...] = ()) -> Texts:
        """As `pick`, but the names, if any, and with the sites that aren't open."""
        catalogue = self._as_written[table]
        if text in catalogue.names:
            return np.array([text], object)
        try:
            return catalogue.names[catalogue.match(text, kinds)]
        except CellError:
            return np.array([], object)

    def unique(self, table: str, rows: Rows) -> Rows:
        """The rows of a table that takes no selectors, in order of name. A repeat is a fault."""
        (key,) = TABLES[table].key
        rows = rows[rows.columns[key] != ""]
        rows = rows[_text_order(rows.columns[key])]
        names = rows.columns[key]
        is_repeat = np.zeros(len(rows), bool)
        is_repeat[1:] = names[1:] == names[:-1]
        for place in np.flatnonzero(is_repeat):
            earlier_row = rows.row[place - 1]
            problem = f"{names[place]!r} is also in row {earlier_row}"
            self.findings.fault(table, rows.row[place], key, problem, "Keep one of them")
        return rows[~is_repeat]

    def refer(self, table: str, rows: Rows, name: str, known: Texts) -> Ints:
        """Each cell's position among the `known` names of a table that takes no selectors.

        It is -1 for a blank, and for an unknown name, which is a fault.
        """
        cells = rows.columns[name]
        index = pd.Index(known, dtype=object)
        positions = index.get_indexer(pd.Index(cells, dtype=object))
        is_unknown = (positions < 0) & (cells != "")
        target = TABLES[table].columns[name].names
        for row, text in rows[is_unknown].each(name):
            options = known.tolist() if self._may_suggest() else []
            problem = f"{spelling.quote(text)} is not in {target}"
            remedy = spelling.suggest(text, options, f"Add it to {target}")
            self.findings.fault(table, row, name, problem, remedy)
        return np.asarray(positions)

    def expand(self, table: str, rows: Rows, *columns: str) -> Rows:
        """One row for each site or product that each cell of the `columns` stands for."""
        for column in columns:
            rows = self.expand_within(table, rows, column)
        return rows

    def expand_within(
        self,
        table: str,
        rows: Rows,
        name: str,
        anchors: Ints | None = None,
        pairs: Pairs | None = None,
    ) -> Rows:
        """Expands one column.

        Args:
            table: The table that the rows are from.
            rows: Its rows, in which other columns may have been expanded already.
            name: The column.
            anchors: A number for each row, such as its destination.
            pairs: A selector then covers only what is paired here with its row's anchor.

        Returns:
            The rows, with positions in that column. They gain `precision`, and `named`: whether
            every cell expanded so far was a name.
        """
        column = TABLES[table].columns[name]
        codes, texts = pd.factorize(rows.columns[name])
        positions, masks = self._read_cells(table, rows, column, codes, texts)
        chosen = self._of_allowed_kind(table, rows, column, positions[codes])
        is_name = chosen >= 0

        precision = np.full(len(texts), BY_NAME)
        for code in masks:
            precision[code] = BY_STAR if texts[code] == "*" else BY_FILTER
        rows = rows.assign(
            precision=rows.columns.get("precision", 0) + precision[codes],
            named=rows.columns.get("named", True) & is_name,
        )
        if is_name.all():
            return rows.assign(**{name: chosen})

        # For the names and then each selector: the rows that are copied, and the copies' cells.
        copied = [np.flatnonzero(is_name)]
        cells = [chosen[is_name]]
        size = len(copied[0])
        for code, mask in masks.items():
            users = np.flatnonzero(codes == code)
            options, starts, ends = _options(mask, users, anchors, pairs)
            size += int((ends - starts).sum())
            self._check_size(table, rows.row[users[0]], name, size)
            places, owners = unroll(starts, ends)
            copied.append(users[owners])
            cells.append(options[places])
        return _copies(rows, np.concatenate(copied), name, np.concatenate(cells))

    def most_precise(self, table: str, rows: Rows) -> Rows:
        """For each key, in order of key, the row that names it most precisely. A tie is a fault."""
        key_columns = [rows.columns[name] for name in TABLES[table].key]
        group = groups(*key_columns)
        order = np.lexsort([-rows.precision, group])
        group = group[order]
        wins = np.diff(group, prepend=-1) > 0
        winners = order[wins]

        rival = winners[group]
        is_tied = ~wins & (rows.precision[order] == rows.precision[rival])
        if is_tied.any():
            self._report_ties(table, rows, losers=order[is_tied], winners=rival[is_tied])
        return rows[winners]

    def _catalogue(self, table: str, rows: Rows) -> Catalogue:
        (key,) = TABLES[table].key
        problem = "* can't be a name, since it stands for all"
        for row in rows.row[rows.columns[key] == "*"]:
            self.findings.fault(table, row, key, problem, "Rename it")
        rows = self.unique(table, rows)
        return Catalogue(table, rows, rows.columns[key])

    def _read_cells(
        self, table: str, rows: Rows, column: Column, codes: Ints, texts: Texts
    ) -> tuple[Ints, dict[int, Bools]]:
        """For the distinct `texts`: each name's position, or -1; and each selector's mask."""
        catalogue = self._catalogues[column.names]
        positions = catalogue.positions(texts)
        masks = {}
        for code in np.flatnonzero((positions < 0) & (texts != "")).tolist():
            try:
                masks[code] = catalogue.match(texts[code], column.sites)
            except CellError as error:
                in_rows = np.unique(rows.row[codes == code])
                positions[code] = self._report_unknown(table, in_rows, column, texts[code], error)
        return positions, masks

    def _report_unknown(
        self, table: str, rows: Ints, column: Column, text: str, error: CellError
    ) -> int:
        """Returns the position that the text probably means, so that no false faults follow."""
        catalogue = self._catalogues[column.names]
        meant = None
        if not error.remedy and self._may_suggest():
            allowed = catalogue.names[catalogue.of_kind(column.sites)]
            meant = spelling.nearest(text, allowed.tolist())

        remedy = error.remedy or f"Add it to {column.names}"
        position = -1
        if meant:
            remedy = f"Did you mean {meant!r}?"
            position = catalogue.names.tolist().index(meant)
        for row in rows:
            self.findings.fault(table, row, column.name, error.problem, remedy)
        return position

    def _may_suggest(self) -> bool:
        self._suggestions += 1
        return self._suggestions <= MAX_SUGGESTIONS

    def _of_allowed_kind(self, table: str, rows: Rows, column: Column, chosen: Ints) -> Ints:
        """The `chosen` sites, with -1 and a fault for each that the column doesn't allow."""
        if not column.sites:
            return chosen
        is_allowed = lookup(self.of_kind(column.sites), chosen, True)
        remedy = f"Name a {' or '.join(column.sites)}"
        for place in np.flatnonzero(~is_allowed):
            site = chosen[place]
            problem = f"{self.site(site)!r} is a {self.sites.kind[site]}"
            self.findings.fault(table, rows.row[place], column.name, problem, remedy)
        return np.where(is_allowed, chosen, -1)

    def _check_size(self, table: str, row: int, column: str, size: int) -> None:
        if size > MAX_EXPANSION:
            problem = f"the table expands to {size:,} rows, and the limit is {MAX_EXPANSION:,}"
            self.findings.fault(table, row, column, problem, "Narrow its selectors with filters")
            self.findings.raise_faults()

    def _report_ties(self, table: str, rows: Rows, losers: Ints, winners: Ints) -> None:
        """Once for each row of the file that loses."""
        for tie in first_of_each(rows.row[losers]):
            loser = losers[tie]
            winning_row = rows.row[winners[tie]]
            what = self._spell_key(table, rows, loser)
            problem = f"this row and row {winning_row} both apply to {what}"
            remedy = "Keep one of them"
            if not rows.named[loser]:
                remedy += ", or add a row that names it"
            self.findings.fault(table, rows.row[loser], TABLES[table].key[0], problem, remedy)

    def _spell_key(self, table: str, rows: Rows, place: int) -> str:
        words = []
        for name in TABLES[table].key:
            column = TABLES[table].columns[name]
            cell = rows.columns[name][place]
            if column.takes_selectors and isinstance(cell, np.integer):
                words.append(self.names[column.names][cell])
            elif isinstance(cell, str) and cell:
                words.append(cell)
        return ", ".join(words)


def _text_order(texts: Texts) -> Ints:
    """A stable argsort. Python sorts a list of strings faster than NumPy does an array."""
    listed = texts.tolist()
    return np.array(sorted(range(len(listed)), key=listed.__getitem__), np.int64)


def _options(
    mask: Bools, users: Ints, anchors: Ints | None, pairs: Pairs | None
) -> tuple[Ints, Ints, Ints]:
    """What a selector covers; and for each row that uses it, where its part starts and ends."""
    if anchors is None or pairs is None:
        options = np.flatnonzero(mask)
        starts = np.zeros(len(users), np.int64)
        return options, starts, starts + len(options)
    paired_anchors, paired_options = pairs
    is_picked = mask[paired_options]
    starts, ends = spans(paired_anchors[is_picked], anchors[users])
    return paired_options[is_picked], starts, ends


def _copies(rows: Rows, copied: Ints, name: str, cells: Ints) -> Rows:
    """The `copied` rows in their old order, each with its new cell in one column."""
    order = np.argsort(copied, kind="stable")
    return rows[copied[order]].assign(**{name: cells[order]})
