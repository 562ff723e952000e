"""Fits a monitor to the start of some series."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

import twin
from analytics.frames import date_column, is_date, moment, spell_time, times, title
from analytics.monitoring.monitor import MOST_STEPS, Monitor, Scores, blank_values, read_factors
from analytics.monitoring.structure import MOST_STATES, Structure, estimate, fixed_part
from analytics.monitoring.timeline import Timeline
from analytics.monitoring.window import Window
from analytics.omissions import left_out, reading_notes
from analytics.regression.factors import read_factor
from analytics.regression.result import noting
from analytics.sources import as_frame


def _standardised(table: np.ndarray, names: list[str], count: int) -> tuple[np.ndarray, np.ndarray]:
    """Centres and scales: a series by the sd of its steps, and a regressor by its own."""
    frame = pd.DataFrame(table)
    scales = np.append(
        frame.iloc[:, :count].apply(lambda each: each.dropna().diff().std()),
        frame.iloc[:, count:].std(),
    )
    if (is_flat := ~(scales > 1e-13 * frame.abs().max().to_numpy())).any():
        raise twin.InputError(
            f"{names[is_flat.argmax()]} doesn't vary in the rows that are fitted. Fit more, or leave it out."
        )
    return frame.mean().to_numpy(), scales


def _are_distinct(columns: np.ndarray, count: int) -> bool:
    """Whether each of the last `count` columns adds something to the others."""
    least = 1e-6 * np.sqrt(len(columns))
    others = columns[:, : columns.shape[1] - count]
    return bool(
        np.linalg.matrix_rank(columns, least) == np.linalg.matrix_rank(others, least) + count
    )


def _last_window(structure: Structure, table: np.ndarray, length: int) -> Window:
    values, regressors = np.hsplit(table, [structure.series])
    values[np.isnan(regressors).any(axis=1)] = np.nan
    regressors, first = np.nan_to_num(regressors), len(table) - length
    if (
        structure.size > MOST_STATES
        or (~np.isnan(values[:first])).sum(axis=0).min() < structure.size // structure.series + 5
    ):
        raise twin.InputError(
            "The model is too large for these rows. Fit more of them, or fewer series, regressors or seasons."
        )
    columns = fixed_part(structure, regressors)[:first]
    for is_seen in ~np.isnan(values[:first].T):
        if not _are_distinct(columns[is_seen], structure.regressors):
            raise twin.InputError(
                "The regressors can't be told from each other, or from the season. Leave some out."
            )
    with noting([]):
        fit = estimate(structure, values, regressors)
    state = fit.predicted_state[:, first], fit.predicted_state_cov[:, :, first]
    return Window(structure, fit.params, first, *state, values[first:], regressors[first:])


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
    """Fits the rows up to `until`, by default the first half, and scores the rest. A series may be `log(column)`.

    On a clean series, `rate` of the steps flag anything. The levels move by `rank` common shocks; by default, freely.
    """
    names = [series] if isinstance(series, str) else list(series)
    frame = as_frame(source, [*names, time])
    if not (time := time or date_column(frame)) and (
        dated := [name for name in frame if is_date(frame[name])]
    ):
        raise twin.InputError(f"Say which column is the time: {' or '.join(dated)}.")
    own, others = ([read_factor(each, frame) for each in group] for group in (names, regressors))
    if not (
        own
        and 2 <= window <= 100
        and 1e-4 <= rate <= 0.5
        and 0 < (rank or 1) <= len(own)
        and (season or 2) >= 2
    ):
        raise twin.InputError(
            "Give a series, a window of 2 to 100, a rate of 0.0001 to 0.5, "
            "a rank up to the number of series, and a season of 0, or 2 or more."
        )
    stamps = times(frame, time) if time else pd.Series(np.arange(len(frame)) + 1.0)
    notes = reading_notes(frame) + left_out(
        int(stamps.isna().sum()), len(frame), f"for blanks in {time}"
    )
    frame, stamps = frame[stamps.notna()], stamps.dropna()
    is_past = (stamps <= (stamps.median() if until is None else moment(until, stamps))).to_numpy()
    if is_past.sum() < 2 * window:
        raise twin.InputError(
            f"There are {is_past.sum()} rows to fit, and it takes {2 * window} or more."
        )
    if stamps.duplicated().any():
        raise twin.InputError(
            f"There are several rows for {spell_time(stamps[stamps.duplicated()].iloc[0])}. Give one for each time."
        )
    timeline = Timeline.of(stamps[is_past])
    steps = timeline.steps(stamps[is_past])
    structure = Structure(
        len(own),
        len(others),
        timeline.usual_season(steps.max()) if season is None else season,
        trend,
        rank or len(own),
    )
    if steps.max() > MOST_STEPS:
        raise twin.InputError(f"The rows span over {MOST_STEPS:,} steps. Check their times.")
    table = np.full((steps.max() + 1, len(own) + len(others)), np.nan)
    table[steps] = read_factors(frame[is_past], own + others)
    is_blank = np.isnan(table[steps])
    is_unfit = is_blank[:, : len(own)].all(axis=1) | is_blank[:, len(own) :].any(axis=1)
    notes += left_out(int(is_unfit.sum()), len(steps), "of the fit, for blanks")
    notes += blank_values(table[steps[~is_unfit], : len(own)], own, "one series' fit")
    centres, scales = _standardised(table, list(map(str, own + others)), len(own))
    last = _last_window(structure, (table - centres) / scales, window)
    freedom = np.isfinite(table[:, : len(own)]).sum(axis=0).min() - (
        structure.size + len(last.parameters)
    ) / len(own)
    threshold = replace(last, values=np.zeros(last.values.shape)).threshold(rate, freedom)
    fitted = Monitor(
        own, others, time and title(frame, time), timeline, centres, scales, window, threshold, last
    )
    scores = fitted.score(frame[~is_past])
    return fitted, replace(scores, omissions=list(dict.fromkeys([*notes, *scores.omissions])))
