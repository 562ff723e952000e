"""`resample`: ties each row of demand to its series in the history, and to its seasons."""

import numpy as np

from twin.distributions import constant
from twin.faults import CellError
from twin.fitting import MONTH, DemandHistory, long_entries, tabulate, with_dates
from twin.forecasting import Forecaster, groupings_of
from twin.network.arrays import first_of_each, groups, lookup, mask_of, total
from twin.network.histories.cache import Histories
from twin.network.histories.cells import Cells, Input, name_of
from twin.network.histories.resampling import Resampler
from twin.network.profiles import Profile, profile_at
from twin.network.selectors import Selectors
from twin.network.tables import Distributions, Floats, Ints
from twin.tables import Array, Rows, Settings, as_dates, as_days

NEGLIGIBLE_SHARE = 0.02
"""So much of a history's demand may match no row without a warning."""
_CATALOGUES = {"customer": "sites", "product": "products"}


def resample_cells(
    cells: Cells,
    rows: Rows,
    histories: Histories,
    settings: Settings,
    selectors: Selectors,
    profiles: list[Profile],
    days: float,
) -> tuple[dict[str, Array], Input]:
    """The new cells of some `rows` of demand by column, and where they came from.

    Each row is expected to order its series' mean once a period. `profiles` gains their seasons
    over so many `days`, times their own profile.
    """
    if (cells.table, cells.column.name) != ("demand", "quantity"):
        raise CellError("only a quantity of demand can be resampled", "Use fit or empirical")
    history = _history(cells, histories)
    series = _series(cells, history)
    groupings = _groupings(history, selectors)
    resampler = _resampler(cells, histories, history, groupings, settings)
    cells.report_left_out(history.left_out)
    for problem, remedy in history.doubts():
        cells.warn_of_history(problem, remedy)
    _check_intervals(cells, rows.interval, history.period)

    names = [name_of(key) for key in history.names.to_numpy().tolist()]
    quantities = cells.scales * lookup(resampler.means, series, 0)
    level_errors = _level_errors(cells, resampler, histories, names)
    changes = {
        "quantity": np.array(list(map(constant, quantities)), object),
        "interval": np.full(len(rows), constant(history.period)),
        "first": _first_orders(rows.first, history.period, settings),
        "profile": _add_seasons(profiles, rows.profile, series, resampler, settings, days),
        "resampler": np.where(series >= 0, np.array(resampler), np.array(None)),
        "own_profile": rows.profile,
        "series": series,
        "series_factor": cells.scales * level_errors[series],
    }
    in_use = np.unique(series[series >= 0]).tolist()
    found = Input(
        label=cells.label,
        reference=cells.reference,
        groups={names[each]: (None, each) for each in in_use},
        titles={key: history.titles[key] for key in history.names},
        resampler=resampler,
    )
    return changes, found


def _history(cells: Cells, histories: Histories) -> DemandHistory:
    cell = cells.reference
    records = histories.records(cell.table)
    titles = cells.titles(records)

    def read_history() -> DemandHistory:
        entries = long_entries(*with_dates(records), cell.column, titles)
        return tabulate(records, entries)

    return histories.once(("sales", cell.table, cell.column, *titles.items()), read_history)


def _groupings(history: DemandHistory, selectors: Selectors) -> tuple[Array, ...]:
    """By the series' customers and products, and by each attribute of those."""
    labels = []
    for key, names in history.names.items():
        labels += [names.to_numpy(), *selectors.attributes(_CATALOGUES[key], names.to_numpy())]
    return groupings_of(len(history.names), labels)


def _resampler(
    cells: Cells,
    histories: Histories,
    history: DemandHistory,
    groupings: tuple[Array, ...],
    settings: Settings,
) -> Resampler:
    """A run that starts within the history begins at the level that was known then."""
    cell = cells.reference
    known = int((history.middles < as_days(settings.start)).sum())
    forecaster = histories.once(
        (history, known, *(each.tobytes() for each in groupings)),
        lambda: Forecaster(history, groupings, known),
    )
    return histories.once(
        (forecaster, cell.unscaled_law),
        lambda: Resampler(cell.table, history, cell.block, cell.seasons, forecaster),
    )


def _series(cells: Cells, history: DemandHistory) -> Ints:
    """Each row's series in the history, or -1."""
    table = cells.reference.table
    columns = list(history.names)
    known = _series_by_key(cells, history)
    series = np.array([known.get(key, -1) for key in cells.keys(columns)])

    matched_rows = cells.rows[series >= 0]
    matches_nothing = ~np.isin(cells.rows, matched_rows)
    for place in cells.first_in_each_row(matches_nothing):
        problem = f"{table} has no row where {cells.where(place, columns)}"
        cells.fault(place, problem, "Check the names")
    if not matches_nothing.any():
        _warn_of_unused_series(cells, history, series)
    _warn_of_shared_series(cells, columns, series)
    return series


def _series_by_key(cells: Cells, history: DemandHistory) -> dict[tuple[str, ...], int]:
    count = len(history.names)
    names = []
    for column, written in history.names.items():
        names.append(cells.spelt(column, written.to_numpy(object)))
    known = {}
    for series, *key in zip(range(count), *names, strict=True):
        known[tuple(key)] = series
    if len(known) < count:
        problem = f"{cells.reference.table} spells one name in two letter cases"
        raise CellError(problem, "Spell them alike")
    return known


def _warn_of_unused_series(cells: Cells, history: DemandHistory, series: Ints) -> None:
    is_used = mask_of(series, len(history.names))
    unused = np.where(is_used, 0, np.nansum(history.units, axis=0))
    share = unused.sum() / np.nansum(history.units)
    if share > NEGLIGIBLE_SHARE:
        largest = history.labels[unused.argmax()]
        gap = f"{share:.0%} of its demand matches no row of {cells.reference}"
        cells.warn_of_history(f"{gap}, such as {largest}", "That isn't simulated; check the names")


def _warn_of_shared_series(cells: Cells, columns: list[str], series: Ints) -> None:
    """Rows that the history can't tell apart each get all of a series, unless they give shares."""
    group = groups(series)
    has_several_rows = np.bincount(group)[group] > 1
    exceeds_whole = total(group, cells.scales)[group] > 1.01
    absent = " or ".join(key for key in cells.names if key not in columns)
    lack = f"{cells.reference.table} has no column {absent}"
    problem = f"{lack}, so several get the whole of its demand"
    for place in cells.first_in_each_row((series >= 0) & has_several_rows & exceeds_whole):
        cells.warn(place, problem, "Add the column, or put each one's share before the cell")


def _check_intervals(cells: Cells, intervals: Distributions, period: float) -> None:
    allowed = (constant(1).law, constant(period).law)
    disagrees = np.array([interval.law not in allowed for interval in intervals])
    problem = f"resampled demand comes once every {period:g} days"
    for place in cells.first_in_each_row(disagrees):
        cells.fault(place, problem, "Leave interval blank")


def _first_orders(given: Floats, period: float, settings: Settings) -> Floats:
    """A month's order is placed in its middle, where a steady interval stays within the month."""
    if period != MONTH:
        return np.nan_to_num(given, nan=period / 2)
    start = as_days(settings.start)
    earliest = start + np.nan_to_num(given)
    month = as_dates(earliest).astype("datetime64[M]")
    in_that_month = _middle(month)
    in_next_month = _middle(month + 1)
    first = np.where(in_that_month >= earliest, in_that_month, in_next_month)
    return np.asarray(first - start)


def _middle(months: Array) -> Floats:
    first_days = months.astype("datetime64[D]").astype(float)
    return np.asarray(first_days + 14.5)


def _add_seasons(
    profiles: list[Profile],
    own: Ints,
    series: Ints,
    resampler: Resampler,
    settings: Settings,
    days: float,
) -> Ints:
    """Adds each row's seasons, times its `own` profile, to `profiles`. Returns their numbers."""
    pairing = groups(series, own)
    examples = first_of_each(pairing)
    numbers = own[examples]
    all_seasons = resampler.profiles(series[examples], settings, days)
    for place, (row, seasons) in enumerate(zip(examples, all_seasons, strict=True)):
        if series[row] < 0 or (seasons.factors == 1).all():
            continue
        own_profile = profile_at(profiles, own[row])
        numbers[place] = len(profiles)
        profiles.append(seasons * own_profile)
    return np.asarray(numbers[pairing])


def _level_errors(
    cells: Cells, resampler: Resampler, histories: Histories, names: list[str]
) -> Floats:
    """The factor by which a bootstrap of the history moves each series' level."""
    is_perturbed = histories.is_perturbed(cells.label, names)
    if not is_perturbed.any():
        return np.ones(len(names))
    whole = resampler.levelled
    periods = resampler.pick(histories.random(cells.reference), len(whole), 0)
    moved = whole[periods].mean(axis=0) / whole.mean(axis=0).clip(1e-300)
    return np.where(is_perturbed, moved, 1)
