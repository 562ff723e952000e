"""Fits a monitor to the start of some series."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

import twin
from analytics.frames import date_column, is_date, moment, spell_time, times, title
from analytics.monitoring.monitor import Monitor, lies_within, notes_on_blanks, read_factors
from analytics.monitoring.scores import Scores
from analytics.monitoring.structure import MOST_STATES, Structure, estimate, fixed_part
from analytics.monitoring.timeline import MOST_STEPS, Timeline
from analytics.monitoring.window import Window
from analytics.omissions import left_out, reading_notes
from analytics.regression.factors import Factor, read_factor
from analytics.regression.result import noting
from analytics.sources import as_frame
from twin import toolkit

LEAST_SPREAD = 1e-3
"""Of its size: the noise that a series is taken to have if it is constant where it is fitted."""
_PERCENT = re.compile(r"%|percent|pct", re.IGNORECASE)


def monitor(
    source: twin.TableSource,
    series: str | Sequence[str],
    time: str | None = None,
    until: object = None,
    *,
    regressors: Sequence[str] = (),
    season: float | None = None,
    trend: bool = False,
    rank: int | None = None,
    window: int = 9,
    rate: float = 0.01,
) -> tuple[Monitor, Scores]:
    """Fits the start of some series, and flags outliers and level shifts in the rest.

    The model is a structural time series, fitted by maximum likelihood with the Kalman filter.
    Shocks are found by de Jong and Penzer's tests.

    Args:
        source: A file or a DataFrame, with one row for each time.
        series: The column or columns to watch. One may be written `log(column)`.
        time: The column of times. By default the dates, or else the order of the rows.
        until: The last time to fit. By default, half of the rows are fitted.
        regressors: Columns that help to predict the series, written as those are.
        season: Its length in steps, or 0 for none. By default a day, a week or a year, as the
            dates suggest.
        trend: Whether each level has a slope.
        rank: The number of common shocks that move the levels; by default, one for each series.
        window: The number of recent steps in which shocks are looked for, from 2 to 100.
        rate: The share of a clean series' steps that flag anything, from 0.0001 to 0.5.

    Returns:
        The monitor, which can be saved and given later rows; and the scores of the rows after
        `until`.

    Raises:
        InputError: If the times aren't even steps, or the rows are too few for the model.
    """
    names = [series] if isinstance(series, str) else list(series)
    frame = as_frame(source, [*names, time])
    time = time or _time_column(frame)
    watched = [read_factor(each, frame) for each in names]
    predictors = [read_factor(each, frame) for each in regressors]
    _check_settings(len(watched), season, rank, window, rate)

    notes = reading_notes(frame)
    frame, stamps = _dated(frame, time, notes)
    is_past = _is_past(stamps, until, window)
    timeline = Timeline.of(stamps[is_past])
    steps = timeline.steps(stamps[is_past])
    structure = Structure(
        series=len(watched),
        regressors=len(predictors),
        season=timeline.usual_season(steps.max()) if season is None else season,
        has_trend=trend,
        rank=rank or len(watched),
    )
    table = _by_step(frame[is_past], steps, watched + predictors)
    notes += _notes_on_fit(table[steps], watched)
    centres, scales = _centres_and_scales(table, watched, predictors)
    last_window = _last_window(structure, (table - centres) / scales, window)
    fitted = Monitor(
        series=watched,
        regressors=predictors,
        time=time and title(frame, time),
        timeline=timeline,
        centres=centres,
        scales=scales,
        length=window,
        threshold=_threshold(last_window, table, rate),
        window=last_window,
        wholes=_wholes(frame[is_past], watched),
    )
    scores = fitted.score(frame[~is_past])
    notes += scores.omissions
    past = _past_values(frame[is_past], stamps[is_past], watched)
    basis = (
        f"Each step is held against what came before it. The {is_past.sum():,} rows up to "
        f"{spell_time(past.time.max())} are taken as normal, and aren't scored."
    )
    omissions = list(dict.fromkeys(notes))
    return fitted, replace(scores, omissions=omissions, fitted=past, basis=basis)


def _past_values(frame: pd.DataFrame, stamps: pd.Series, watched: list[Factor]) -> pd.DataFrame:
    values = {each.column: Factor(each.column).values(frame) for each in watched}
    table = pd.DataFrame(values, pd.Index(stamps)).sort_index().stack()
    return table.rename_axis(["time", "series"]).reset_index(name="value")


def _wholes(frame: pd.DataFrame, watched: list[Factor]) -> dict[str, float]:
    """Those of the series that look like shares: of 1, or of 100 if they reach it or say so."""
    wholes = {}
    for name in (each.column for each in watched):
        values = Factor(name).values(frame)
        is_percent = _PERCENT.search(name) or np.nanmax(values) == 100
        if lies_within(values, 1):
            wholes[name] = 1.0
        elif is_percent and lies_within(values, 100):
            wholes[name] = 100.0
    return wholes


def _time_column(frame: pd.DataFrame) -> str | None:
    """None if there are no dates."""
    if name := date_column(frame):
        return name
    dated = [name for name in frame if is_date(frame[name])]
    if dated:
        raise twin.InputError(
            f"Say which column is the time, with {toolkit.option('time')}: {' or '.join(dated)}."
        )
    return None


def check_rate(rate: float) -> None:
    """Raises InputError unless `rate` can be a share of false alarms."""
    if not 1e-4 <= rate <= 0.5:
        raise twin.InputError(f"{toolkit.option('rate')} is {rate}. Give 0.0001 to 0.5.")


def _check_settings(
    series_count: int, season: float | None, rank: int | None, window: int, rate: float
) -> None:
    option = toolkit.option
    if not series_count:
        raise twin.InputError("Give a series to watch.")
    if not 2 <= window <= 100:
        raise twin.InputError(f"{option('window')} is {window}. Give 2 to 100 steps.")
    check_rate(rate)
    if rank and not 0 < rank <= series_count:
        raise twin.InputError(f"{option('rank')} is {rank}. Give 1 up to the number of series.")
    if season and not season >= 2:
        raise twin.InputError(f"{option('season')} is {season}. Give 2 steps or more, or 0.")


def _dated(
    frame: pd.DataFrame, time: str | None, notes: list[str]
) -> tuple[pd.DataFrame, pd.Series]:
    """The rows that have a time, and those times. Without a column, rows are numbered from 1."""
    if not time:
        return frame, pd.Series(np.arange(len(frame)) + 1.0)
    stamps = times(frame, time)
    notes += left_out(int(stamps.isna().sum()), len(frame), f"for blanks in {time}")
    return frame[stamps.notna()], stamps.dropna()


def _is_past(stamps: pd.Series, until: object, window: int) -> np.ndarray:
    """By row, whether it is fitted."""
    last = stamps.median() if until is None else moment(until, stamps)
    is_past = np.asarray(stamps <= last)
    if is_past.sum() < 2 * window:
        raise twin.InputError(
            f"There are {is_past.sum()} rows to fit, and it takes {2 * window} or more."
        )
    repeated = stamps[stamps.duplicated()]
    if len(repeated):
        when = spell_time(repeated.iloc[0])
        raise twin.InputError(f"There are several rows for {when}. Give one for each time.")
    return is_past


def _by_step(frame: pd.DataFrame, steps: np.ndarray, factors: list[Factor]) -> np.ndarray:
    """By step and factor. A step without a row is NaN."""
    if steps.max() > MOST_STEPS:
        raise twin.InputError(f"The rows span over {MOST_STEPS:,} steps. Check their times.")
    table = np.full((steps.max() + 1, len(factors)), np.nan)
    table[steps] = read_factors(frame, factors)
    return table


def _notes_on_fit(rows: np.ndarray, watched: list[Factor]) -> list[str]:
    values, regressors = np.hsplit(rows, [len(watched)])
    lacks_values = np.isnan(values).all(axis=1)
    lacks_regressor = np.isnan(regressors).any(axis=1)
    is_lost = lacks_values | lacks_regressor
    notes = left_out(int(is_lost.sum()), len(rows), "of the fit, for blanks")
    return notes + notes_on_blanks(values[~is_lost], watched, "one series' fit")


def _sd_of_changes(series: pd.Series) -> float:
    return float(series.dropna().diff().std())


def _centres_and_scales(
    table: np.ndarray, watched: list[Factor], predictors: list[Factor]
) -> tuple[np.ndarray, np.ndarray]:
    """A series is scaled by the sd of its changes, and a regressor by its own."""
    frame = pd.DataFrame(table)
    values = frame.iloc[:, : len(watched)]
    regressors = frame.iloc[:, len(watched) :]
    scales = np.append(values.apply(_sd_of_changes), regressors.std())
    sizes = frame.abs().max().to_numpy()
    varies = scales > 1e-13 * sizes
    is_constant = (values.max() - values.min() <= 1e-13 * values.abs().max()).to_numpy()
    is_usable = varies | np.append(is_constant, np.zeros(len(predictors), bool))
    if not is_usable.all():
        flat = (watched + predictors)[is_usable.argmin()]
        raise twin.InputError(
            f"{flat} doesn't vary in the rows that are fitted. Fit more, or leave it out."
        )
    least = LEAST_SPREAD * np.where(sizes > 0, sizes, 1)
    return frame.mean().to_numpy(), np.where(varies, scales, least)


def _are_distinct(columns: np.ndarray, count: int) -> bool:
    """Whether each of the last `count` columns adds something to the others."""
    tolerance = 1e-6 * np.sqrt(len(columns))
    others = columns[:, : columns.shape[1] - count]
    rank = np.linalg.matrix_rank(columns, tolerance)
    return bool(rank == np.linalg.matrix_rank(others, tolerance) + count)


def _check_identified(structure: Structure, is_seen: np.ndarray, regressors: np.ndarray) -> None:
    """The steps before the window, by which `is_seen` goes, must settle each part of the state."""
    components = structure.size // structure.series
    fewest_values = is_seen.sum(axis=0).min()
    if structure.size > MOST_STATES or fewest_values < components + 5:
        raise twin.InputError(
            "The model is too large for these rows. "
            "Fit more of them, or fewer series, regressors or seasons."
        )
    columns = fixed_part(structure, regressors)[: len(is_seen)]
    for has_value in is_seen.T:
        if not _are_distinct(columns[has_value], structure.regressors):
            raise twin.InputError(
                "The regressors can't be told from each other, or from the season. Leave some out."
            )


def _last_window(structure: Structure, table: np.ndarray, length: int) -> Window:
    """Fits the standardised `table`, and keeps its last `length` steps."""
    values, regressors = np.hsplit(table, [structure.series])
    lacks_regressor = np.isnan(regressors).any(axis=1)
    values[lacks_regressor] = np.nan
    regressors = np.nan_to_num(regressors)
    first = len(table) - length
    _check_identified(structure, ~np.isnan(values[:first]), regressors)
    with noting([]):
        fit = estimate(structure, values, regressors)
    return Window(
        structure=structure,
        parameters=fit.params,
        first=first,
        state=fit.predicted_state[:, first],
        covariance=fit.predicted_state_cov[:, :, first],
        values=values[first:],
        regressors=regressors[first:],
    )


def _threshold(window: Window, table: np.ndarray, rate: float) -> float:
    """For a window without blanks. It is higher after a short fit, whose variances are rough."""
    count = window.structure.series
    fewest_values = np.isfinite(table[:, :count]).sum(axis=0).min()
    unknowns = window.structure.size + len(window.parameters)
    freedom = fewest_values - unknowns / count
    complete = replace(window, values=np.zeros(window.values.shape))
    return complete.tests().threshold(rate, freedom)
