"""`fit` and `empirical`: each row gets the distribution of the history's rows that share its names."""

from dataclasses import replace

import numpy as np

from twin import distributions
from twin.distributions import MAX_STEPS, Distribution, weighted
from twin.faults import CellError
from twin.fitting import Fits, Observations, Samples
from twin.network.histories.cells import Cells, Input, Key, name_of
from twin.network.histories.shelf import Histories
from twin.schema import Kind
from twin.tables import Array, check_range

Found = dict[Key, tuple[Distribution, Fits, int]]


def _fit(
    samples: Samples, kin: Array, wanted: Array, method: str, first: Fits | None
) -> tuple[Fits, list[Distribution]]:
    """A bootstrap keeps the families of the `first` fit."""
    if method == "fit":
        fits = Fits.of(samples, kin, wanted, first.table.family.to_numpy() if first else None)
        return fits, list(map(distributions.parse, fits.table.distribution))
    fits = Fits.of(samples, None, wanted, np.full(len(wanted), "empirical"))
    listed = fits.samples.condensed(MAX_STEPS)
    spans = map(slice, listed.edges[:-1], listed.edges[1:])
    return fits, [weighted(listed.value[span], listed.weight[span]) for span in spans]


class _Fitter:
    def __init__(self, cells: Cells, histories: Histories, today: float) -> None:
        self._cells, self._histories, cell = cells, histories, cells.reference
        self.records, is_time = histories.records(cell.table), cells.column.kind is not Kind.RANDOM
        self.titles = cells.titles(self.records)
        self._source = cell.table, cell.column, cell.since, today if cell.since else is_time
        self.seen = histories.once(
            self._source,
            lambda: (
                Observations.between(self.records, cell.since, cell.column, None, today)
                if cell.since
                else Observations.of_column(self.records, cell.column, is_time)
            ),
        )

    def by(self, columns: list[str], keys: set[Key]) -> Found:
        """The groups that the history has, of those asked for. They are fitted together, which is far quicker."""
        cells, histories, method = self._cells, self._histories, self._cells.reference.method
        grouping = self._source, *((each, frozenset(cells.names[each])) for each in columns)
        samples, groups, kin = histories.once(
            grouping,
            lambda: self.seen.grouped(
                [cells.spelt(each, self.records.names(self.titles[each])) for each in columns]
            ),
        )
        wanted = np.array(
            [place for place, key in enumerate(groups) if key in keys and samples.closed[place]],
            int,
        )
        if not len(wanted):
            return {}
        fits, laws = histories.once(
            (grouping, method, *wanted), lambda: _fit(samples, kin, wanted, method, None)
        )
        if (
            is_perturbed := histories.is_perturbed(
                cells.label, [name_of(groups[place]) for place in wanted]
            )
        ).any():
            again = _fit(
                samples.bootstrapped(histories.random(cells.reference)), kin, wanted, method, fits
            )[1]
            # Policies and planners go on believing the first fit.
            laws = [
                replace(new, stated_mean=old.stated_mean) if is_new else old
                for old, new, is_new in zip(laws, again, is_perturbed, strict=True)
            ]
        return {
            groups[place]: (law, fits, number)
            for number, (place, law) in enumerate(zip(wanted, laws, strict=True))
        }


def fit_cells(cells: Cells, histories: Histories, today: float) -> tuple[Array, Input]:
    """What a selector covers, but the history lacks, takes the values that match the names its row spells out."""
    fitter, history = _Fitter(cells, histories, today), cells.reference.table
    cells.report_left_out(fitter.seen.sieve.left_out)
    columns = list(fitter.titles)
    laws, lacking = np.full(len(cells.rows), cells.reference), np.ones(len(cells.rows), bool)
    groups: dict[str, tuple[Fits, int]] = {}
    for is_last in (False, True):
        uses = [
            (cells.names[each] != "") & (cells.is_named[each] | (not is_last)) for each in columns
        ]
        patterns = np.reshape(uses, (len(columns), len(laws))).T
        for pattern in np.unique(patterns[lacking], axis=0):
            level = [each for each, is_used in zip(columns, pattern, strict=True) if is_used]
            keys, places = (
                cells.keys(level),
                np.flatnonzero(lacking & (patterns == pattern).all(axis=1)),
            )
            found = fitter.by(level, {keys[place] for place in places})
            groups |= {name_of(key): (fits, number) for key, (_, fits, number) in found.items()}
            for place in (place for place in places if keys[place] in found):
                laws[place], lacking[place] = found[keys[place]][0], False
        remedy = (
            "Check the names, or give a distribution"
            if is_last
            else "The values of its peers are used"
        )
        cells.report(
            lacking & (is_last | ~np.all([cells.is_named[each] for each in columns], axis=0)),
            lambda place: f"{history} has no usable row where {cells.where(place, columns)}",
            remedy,
            is_fault=is_last,
        )
    return _scaled(cells, laws), Input(cells.label, cells.reference, groups, fitter.titles)


def _scaled(cells: Cells, laws: Array) -> Array:
    scaled: dict[tuple[Distribution, float], Distribution] = {}
    for row, law, scale in zip(cells.rows, laws, cells.scales.tolist(), strict=True):
        if (law, scale) not in scaled:
            own = replace(law.times(scale), ceiling=cells.reference.ceiling)
            try:
                check_range(cells.column, f"{own.stated_mean:.4g}", own.stated_mean)
                scaled[law, scale] = own.after(cells.reference.shift)
            except CellError as error:
                problem = f"the history's mean {error.problem}"
                cells.findings.fault(
                    cells.table, row, cells.column.name, problem, "Check its values and their unit"
                )
                scaled[law, scale] = cells.reference
    return np.array(
        [scaled[each] for each in zip(laws, cells.scales.tolist(), strict=True)], object
    )
