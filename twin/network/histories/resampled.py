"""`resample`: each row of demand is tied to its series in the history, and gets that one's profiles."""

import numpy as np

from twin.distributions import constant
from twin.faults import CellError
from twin.fitting import MONTH, DemandHistory, long_entries, tabulate, with_dates
from twin.network.arrays import groups
from twin.network.histories.cells import Cells, Input, name_of
from twin.network.histories.resampling import Resampler
from twin.network.histories.shelf import Histories
from twin.network.profiles import FLAT, Profile
from twin.tables import Array, Rows, Settings, as_dates, as_days


def _resampler(cells: Cells, histories: Histories) -> Resampler:
    cell, records = cells.reference, histories.records(cells.reference.table)
    keys = cells.titles(records)
    history = histories.once(
        ("sales", cell.table, cell.column, *keys.items()),
        lambda: tabulate(records, long_entries(*with_dates(records), cell.column, keys)),
    )
    return histories.once(
        (history, cell.law[:-1]), lambda: Resampler(cell.table, history, cell.block, cell.seasons)
    )


def _firsts(given: Array, period: float, settings: Settings) -> Array:
    """A month's order is placed in its middle, where a steady beat stays within the month."""
    if period != MONTH:
        return np.asarray(np.nan_to_num(given, nan=period / 2))
    earliest = as_days(settings.start) + np.nan_to_num(given)
    months = as_dates(earliest).astype("datetime64[M]")
    this, following = (
        (months + step).astype("datetime64[D]").astype(float) + 14.5 for step in (0, 1)
    )
    return np.asarray(np.where(this >= earliest, this, following) - as_days(settings.start))


def _series(cells: Cells, history: DemandHistory) -> Array:
    """Each row's column of the history, or -1."""
    columns, table = list(history.names), cells.reference.table
    spelt = [cells.spelt(each, history.names[each].to_numpy(object)) for each in columns]
    known = {key[1:]: key[0] for key in zip(range(len(history.names)), *spelt, strict=True)}
    if len(known) < len(history.names):
        raise CellError(f"{table} spells one name in two letter cases", "Spell them alike")
    series = np.array([known.get(key, -1) for key in cells.keys(columns)])
    is_barren = ~np.isin(cells.rows, cells.rows[series >= 0])
    cells.report(
        is_barren,
        lambda place: f"{table} has no row where {cells.where(place, columns)}",
        "Check the names",
    )
    volumes = np.nansum(history.units, axis=0) * ~np.isin(np.arange(len(history.names)), series)
    if (share := volumes.sum() / np.nansum(history.units)) > 0.02 and not is_barren.any():
        problem = (
            f"{share:.0%} of its demand matches no row of {cells.reference}, such as "
            f"{history.labels[volumes.argmax()]}"
        )
        cells.findings.warn(table, None, None, problem, "That isn't simulated; check the names")
    absent = " or ".join(each for each in cells.names if each not in columns)
    is_shared = (
        (series >= 0)
        & (np.bincount(series + 1, cells.scales)[series + 1] > 1.01)
        & (np.bincount(series + 1)[series + 1] > 1)
    )
    problem = f"{table} has no column {absent}, so several get the whole of its demand"
    cells.report(
        is_shared,
        lambda _: problem,
        "Add the column, or put each one's share before the cell",
        is_fault=False,
    )
    return series


def _luck(cells: Cells, resampler: Resampler, histories: Histories, names: list[str]) -> Array:
    """How a bootstrap of the history moves each series' level."""
    if not (is_perturbed := histories.is_perturbed(cells.label, names)).any():
        return np.ones(len(names))
    whole = resampler.levelled
    again = whole[resampler.pick(histories.random(cells.reference), len(whole), 0)]
    return np.where(is_perturbed, again.mean(axis=0) / whole.mean(axis=0).clip(1e-300), 1)


def resample_cells(
    cells: Cells,
    rows: Rows,
    histories: Histories,
    settings: Settings,
    profiles: list[Profile],
    days: float,
) -> tuple[dict[str, Array], Input]:
    """The rows' new cells. `profiles` gains their seasons over so many days, times their own profile."""
    if (cells.table, cells.column.name) != ("demand", "quantity"):
        raise CellError("only a quantity of demand can be resampled", "Use fit or empirical")
    resampler = _resampler(cells, histories)
    history, series = resampler.history, _series(cells, resampler.history)
    cells.report_left_out(history.left_out)
    for problem, remedy in histories.once((history, "doubts"), history.doubts):
        cells.findings.warn(resampler.table, None, None, problem, remedy)
    is_odd = np.array(
        [cell.law not in (constant(1).law, constant(history.period).law) for cell in rows.interval]
    )
    cells.report(
        is_odd,
        lambda _: f"resampled demand comes once every {history.period:g} days",
        "Leave interval blank",
    )

    _, firsts, kind = np.unique(
        groups(series, rows.profile), return_index=True, return_inverse=True
    )
    numbers = rows.profile[firsts]
    for place, seasons in enumerate(resampler.profiles(series[firsts], settings, days)):
        if series[firsts[place]] >= 0 and (seasons.factors != 1).any():
            profiles.append(seasons * (profiles[numbers[place]] if numbers[place] >= 0 else FLAT))
            numbers[place] = len(profiles) - 1
    names = [name_of(key) for key in history.names.to_numpy().tolist()]
    changed = {
        "quantity": np.array(
            list(map(constant, cells.scales * np.append(resampler.means, 0)[series])), object
        ),
        "interval": np.full(len(rows), constant(history.period)),
        "first": _firsts(rows.first, history.period, settings),
        "profile": numbers[kind],
        "resampler": np.where(series >= 0, np.array(resampler), np.array(None)),
        "series": series,
        "series_factor": cells.scales * _luck(cells, resampler, histories, names)[series],
    }
    used = {names[each]: (None, int(each)) for each in np.unique(series[series >= 0])}
    return changed, Input(
        cells.label,
        cells.reference,
        used,
        {key: history.titles[key] for key in history.names},
        resampler,
    )
