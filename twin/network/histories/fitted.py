"""`fit` and `empirical`: each row gets the distribution of the history's rows with its names."""

from collections.abc import Hashable
from dataclasses import replace
from itertools import compress, pairwise
from typing import NamedTuple

import numpy as np

from twin import distributions
from twin.distributions import MAX_STEPS, Distribution, weighted
from twin.faults import CellError
from twin.fitting import Fits, Observations, Samples
from twin.network.histories.cache import Histories
from twin.network.histories.cells import Cells, Input, Key, name_of
from twin.network.histories.past_forecasts import PastForecasts
from twin.network.tables import Bools, Distributions, Ints
from twin.schema import Kind
from twin.tables import Array, check_range


def fit_cells(cells: Cells, histories: Histories, today: float) -> tuple[Distributions, Input]:
    """Each cell's distribution, and where they came from.

    What a selector covers, but the history lacks, takes the values of its peers: those that match
    the names which its row spells out. A cell that has a fault stays a reference.
    """
    fitter = _Fitter(cells, histories, today)
    cells.report_left_out(fitter.observations.sieve.left_out)
    columns = list(fitter.titles)
    has_name = {}
    is_spelt_out = {}
    uses_selector = np.zeros(len(cells.rows), bool)
    for column in columns:
        is_named = cells.is_named[column]
        has_name[column] = cells.names[column] != ""
        is_spelt_out[column] = has_name[column] & is_named
        uses_selector |= ~is_named

    fitter.fill(has_name)
    for place in cells.first_in_each_row(fitter.is_lacking & uses_selector):
        problem = _no_usable_row(cells, place, columns)
        cells.warn(place, problem, "The values of its peers are used")
    fitter.fill(is_spelt_out)
    for place in cells.first_in_each_row(fitter.is_lacking):
        problem = _no_usable_row(cells, place, columns)
        cells.fault(place, problem, "Check the names, or give a distribution")

    found = Input(cells.label, cells.reference, fitter.groups, fitter.titles)
    return _scaled(cells, fitter.distributions), found


def _no_usable_row(cells: Cells, place: int, columns: list[str]) -> str:
    return f"{cells.reference.table} has no usable row where {cells.where(place, columns)}"


class _GroupFit(NamedTuple):
    """The distribution of one group of a history, and its place among some fits."""

    distribution: Distribution
    fits: Fits
    place: int


class _Fitter:
    """Finds the cells' `distributions`. Those still `is_lacking` keep their reference."""

    def __init__(self, cells: Cells, histories: Histories, today: float) -> None:
        self._cells = cells
        self._histories = histories
        self._today = today
        self._reference = reference = cells.reference
        self._is_time = cells.column.kind is not Kind.RANDOM
        self._records = histories.records(reference.table)
        self.titles = cells.titles(self._records)

        depends_on = today if reference.since else (self._is_time, reference.actual)
        self._cache_key = (reference.table, reference.column, reference.since, depends_on)
        self.observations = histories.once(self._cache_key, self._observe)

        self.distributions = np.full(len(cells.rows), reference)
        self.is_lacking = np.ones(len(cells.rows), bool)
        self.groups: dict[str, tuple[Fits, int]] = {}

    def fill(self, must_match: dict[str, Bools]) -> None:
        """Fits the lacking cells, each to the records that share its names in some columns."""
        shape = (len(must_match), len(self.is_lacking))
        choices = np.reshape(list(must_match.values()), shape).T
        for choice in np.unique(choices[self.is_lacking], axis=0):
            has_choice = (choices == choice).all(axis=1)
            columns = list(compress(must_match, choice))
            places = np.flatnonzero(self.is_lacking & has_choice)
            self._fill_by(columns, places)

    def _fill_by(self, columns: list[str], places: Ints) -> None:
        keys = self._cells.keys(columns)
        fitted = self._fit_groups(columns, {keys[place] for place in places})
        for key, group in fitted.items():
            self.groups[name_of(key)] = (group.fits, group.place)
        for place in places:
            if keys[place] in fitted:
                self.distributions[place] = fitted[keys[place]].distribution
                self.is_lacking[place] = False

    def _fit_groups(self, columns: list[str], asked_for: set[Key]) -> dict[Key, _GroupFit]:
        """Those of the groups that the history has. Fitting them together is far quicker."""
        method = self._reference.method
        once = self._histories.once
        grouping = self._grouping_key(columns)
        samples, keys, peers = once(grouping, lambda: self._group(columns))

        wanted = _usable(samples, keys, asked_for)
        if not len(wanted):
            return {}
        fitting = (grouping, method, *wanted)
        fits, fitted = once(fitting, lambda: _fit(samples, peers, wanted, method))

        keys = [keys[group] for group in wanted]
        is_perturbed = self._are_perturbed(keys)
        if is_perturbed.any():
            random = self._histories.random(self._reference)
            resample = samples.bootstrapped(random)
            _, refitted = _fit(resample, peers, wanted, method, like=fits)
            fitted = _perturbed(fitted, refitted, is_perturbed)
        return {key: _GroupFit(fitted[place], fits, place) for place, key in enumerate(keys)}

    def _grouping_key(self, columns: list[str]) -> Hashable:
        """The groups depend on the model's names, whose letter case they take."""
        names = self._cells.names
        spellings = [(column, frozenset(names[column])) for column in columns]
        return self._cache_key, *spellings

    def _are_perturbed(self, keys: list[Key]) -> Bools:
        names = [name_of(key) for key in keys]
        return self._histories.is_perturbed(self._cells.label, names)

    def _observe(self) -> Observations | PastForecasts:
        cell = self._reference
        if cell.actual:
            return PastForecasts.read(self._records, cell.column, cell.actual)
        if cell.since:
            return Observations.between(self._records, cell.since, cell.column, None, self._today)
        return Observations.of_column(self._records, cell.column, self._is_time)

    def _group(self, columns: list[str]) -> tuple[Samples, list[Key], Array]:
        names = []
        for column in columns:
            written = self._records.names(self.titles[column])
            names.append(self._cells.spelt(column, written))
        return self.observations.grouped(names)


def _usable(samples: Samples, keys: list[Key], asked_for: set[Key]) -> Ints:
    """The groups that are asked for, and have a value that isn't censored."""
    is_asked_for = np.array([key in asked_for for key in keys], bool)
    return np.flatnonzero(is_asked_for & (samples.closed > 0))


def _fit(
    samples: Samples, peers: Array, wanted: Ints, method: str, like: Fits | None = None
) -> tuple[Fits, list[Distribution]]:
    """Fits the `wanted` groups. A bootstrap keeps the families of the fits that it is `like`."""
    if method == "fit":
        families = like.table.family.to_numpy() if like else None
        fits = Fits.of(samples, peers, wanted, families)
        return fits, [distributions.parse(cell) for cell in fits.table.distribution]

    fits = Fits.of(samples, None, wanted, np.full(len(wanted), "empirical"))
    listed = fits.samples.condensed(MAX_STEPS)
    return fits, [
        weighted(listed.value[start:end], listed.weight[start:end])
        for start, end in pairwise(listed.edges)
    ]


def _perturbed(
    fitted: list[Distribution], refitted: list[Distribution], is_perturbed: Bools
) -> list[Distribution]:
    """The draws follow the bootstrap, but policies and planners go on believing the first fit."""
    mixed = list(fitted)
    for group in np.flatnonzero(is_perturbed):
        mixed[group] = replace(refitted[group], stated_mean=fitted[group].stated_mean)
    return mixed


def _scaled(cells: Cells, fitted: Distributions) -> Distributions:
    """Applies each cell's factor and unit. Cells that come out alike share one object."""
    known: dict[tuple[Distribution, float], Distribution] = {}
    scaled = np.empty(len(fitted), object)
    for place, key in enumerate(zip(fitted, cells.scales.tolist(), strict=True)):
        if key not in known:
            known[key] = _scaled_cell(cells, place, *key)
        scaled[place] = known[key]
    return scaled


def _scaled_cell(cells: Cells, place: int, fitted: Distribution, scale: float) -> Distribution:
    reference = cells.reference
    scaled = replace(
        fitted.times(scale), ceiling=reference.ceiling, in_working_days=reference.in_working_days
    )
    try:
        check_range(cells.column, f"{scaled.stated_mean:.4g}", scaled.stated_mean)
    except CellError as error:
        cells.fault(place, f"the history's mean {error.problem}", "Check its values and their unit")
        return reference
    return scaled.after(reference.shift)
