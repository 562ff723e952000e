"""Scores new observations against a fitted model, from what a score store holds."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

import twin
from analytics.frames import moment, spell_time, times, title_among
from analytics.monitoring.scores import SHOCK_COLUMNS, UNDECIDED, Scores
from analytics.monitoring.shocks import SHIFT, Shock
from analytics.monitoring.structure import Structure
from analytics.monitoring.timeline import MOST_STEPS, Timeline
from analytics.monitoring.window import Window
from analytics.omissions import left_out, passed_over, reading_notes
from analytics.regression.factors import Factor
from analytics.saving import opening, save
from analytics.sources import as_frame
from twin import toolkit

# Before a new value. A mistyped year would move the store past the rows that are still to come.
LONGEST_GAP_DAYS = 330
LONGEST_GAP_STEPS = 1000
BAND = 1.645
"""In sds, to either side: 90% of a normal distribution."""


def read_factors(frame: pd.DataFrame, factors: Sequence[Factor]) -> np.ndarray:
    """Their values, by row and factor."""
    by_factor = [each.values(frame) for each in factors]
    return np.reshape(by_factor, (len(factors), len(frame))).T


def lies_within(values: np.ndarray, whole: float) -> bool:
    """Whether no value is under 0 or over the `whole`, but for rounding."""
    return not np.any(np.abs(values / whole - 0.5) > 0.5 + 1e-9)


def notes_on_blanks(values: np.ndarray, series: Sequence[Factor], place: str) -> list[str]:
    """A note for each of the `series` whose blank `values` are left out of some `place`."""
    notes = []
    blank_counts = np.isnan(values).sum(axis=0)
    for factor, count in zip(series, blank_counts, strict=True):
        reason = f"of {place}, for blanks in {factor.column}"
        notes += passed_over(int(count), len(values), reason)
    return notes


class _NewSteps(NamedTuple):
    """Every step after the window's last, in standard units. Arrays are by step and column."""

    values: np.ndarray
    regressors: np.ndarray
    notes: list[str]


@dataclass
class Monitor:
    """A fitted model of some series, which scores later rows one by one. `monitor` makes it.

    It holds no more history than its window, so neither its size nor the time for a step grows.

    Attributes:
        series: The columns that are watched, each with any function such as `log`.
        regressors: The columns that help to predict them.
        time: The column of times; None if rows go by their order.
        timeline: Turns times into steps.
        centres: What is taken off each series and then each regressor, to standardise it.
        scales: What each is then divided by.
        length: The number of steps in which shocks are looked for.
        threshold: The |Z| beyond which a shock is flagged.
        window: Those steps, and the model's state before them.
        accepted: The level shifts in the window that are the new normal.
        wholes: For each series that has so far been a share, its greatest value: 1 or 100. Its
            predictions stay between 0 and that.
    """

    series: list[Factor]
    regressors: list[Factor]
    time: str | None
    timeline: Timeline
    centres: np.ndarray
    scales: np.ndarray
    length: int
    threshold: float
    window: Window = field(repr=False)
    accepted: list[Shock] = field(default_factory=list)
    wholes: dict[str, float] = field(default_factory=dict)

    def score(self, source: twin.TableSource | None) -> Scores:
        """Takes in the rows that come after the last, and so moves the monitor on.

        A shock that leaves the window is allowed for from then on.

        Args:
            source: A file or a DataFrame with the fit's columns. Rows that were scored before are
                passed over. With None, the shocks in the window are only reported again.

        Returns:
            Each new value beside its prediction, and the shocks.

        Raises:
            InputError: If a time lies between two steps, or implausibly long after the last.
        """
        new = self._observed(source)
        shocks = self._shocks()
        earlier: list[Shock] | None = None
        settled: list[Shock] = []
        predictions: list[Window] = []
        alarms: list[bool] = []
        first_flagged: dict[tuple[int, int], object] = {}
        for values, regressors in zip(new.values, new.regressors, strict=True):
            if earlier is not None and _are_same(shocks, earlier):
                # The prediction can go on from the last one.
                prediction = predictions[-1].extended(values, regressors).rolled()
            else:
                prediction = self._ahead(shocks, values, regressors)
            predictions.append(prediction)
            settled += self._advance(values, regressors, shocks)
            earlier = shocks
            shocks = self._shocks()
            alarms.append(bool(shocks))
            for shock in shocks:
                first_flagged.setdefault(shock.place, self.timeline.time(self.window.last))
        points = self._bands(predictions)
        points["flagged"] = np.array(alarms, bool).repeat(len(self.series))
        return Scores(points, self._shock_table(settled + shocks, first_flagged), new.notes)

    def statistics(self) -> pd.DataFrame:
        """De Jong and Penzer's tests, at every time in the window.

        Returns:
            By `time` and `series`, the Z of an `outlier` and of a `level shift`, each by itself.
        """
        rows = []
        for shock in self.window.tests().singly():
            time = self.timeline.time(shock.step)
            name = self.series[shock.series].column
            rows.append((time, name, shock.kind, shock.z))
        table = pd.DataFrame(rows, columns=["time", "series", "kind", "z"])
        return table.pivot(index=["time", "series"], columns="kind", values="z")

    def accept(self, time: object, series: str | None = None) -> None:
        """Takes a level shift as the new normal, so that it is no longer flagged.

        Args:
            time: When the level shifted: a date or a number within the window.
            series: The one series that shifted; by default, all.

        Raises:
            InputError: If the time is outside the window.
        """
        step = self._step_in_window(time)
        names = [each.column for each in self.series]
        for place, name in enumerate(names):
            if series is None or name == title_among(names, series):
                self.accepted.append(Shock(SHIFT, step, place))

    def forecast(self, ahead: int | twin.TableSource) -> pd.DataFrame:
        """Predicts the steps to come, allowing for the shocks in the window.

        Args:
            ahead: A number of steps, with the regressors as they are; or a table of what the
                regressors would be, with or without times.

        Returns:
            For each `time` and `series`, what is `expected`, and the 90% band from `low` to
            `high`. Its `attrs["notes"]` tell of any rows that are left out.

        Raises:
            InputError: If there is no step to predict.
        """
        new = self._planned(ahead)
        if not len(new.values):
            raise twin.InputError(f"No row comes after {self.timeline.spell(self.window.last)}.")
        windows = [self._ahead(self._shocks(), new.values, new.regressors)]
        while len(windows) < len(new.values):
            windows.append(windows[-1].rolled())
        bands = self._bands(windows).drop(columns="value")
        bands.attrs["notes"] = tuple(new.notes)
        return bands

    def save(self, file: str | os.PathLike[str]) -> None:
        """Writes a score store, in one step.

        Args:
            file: A JSON file, which is new or an earlier store.

        Raises:
            InputError: If something else is there.
        """
        parts = asdict(self)
        parts["accepted"] = [each.identity for each in self.accepted]
        save(file, "score store", parts)

    @classmethod
    def open(cls, file: str | os.PathLike[str]) -> "Monitor":
        """Reads a score store.

        Args:
            file: As `save` wrote it.

        Returns:
            The monitor, ready for the rows after its last.

        Raises:
            InputError: If the file is missing, damaged, or from a newer chaintwin.
        """
        with opening(file, "score store") as parts:
            for name in ("series", "regressors"):
                parts[name] = [Factor(**each) for each in parts[name]]
            for name in ("centres", "scales"):
                parts[name] = np.array(parts[name], float)
            parts["timeline"] = Timeline(**parts["timeline"])
            parts["window"] = _restored_window(parts["window"])
            parts["accepted"] = [Shock(*each) for each in parts["accepted"]]
            opened = cls(**parts)
            # Using it shows whether its parts fit together.
            opened.statistics()
        return opened

    def _step_in_window(self, time: object) -> int:
        window = self.window
        example = pd.Series([self.timeline.time(window.first)])
        asked = pd.Series([moment(time, like=example)])
        (step,) = self.timeline.steps(asked)
        if step not in window.steps:
            first = self.timeline.spell(window.first)
            last = self.timeline.spell(window.last)
            raise twin.InputError(f"Only a break from {first} to {last} can be accepted.")
        return int(step)

    def _blank_values(self, count: int) -> np.ndarray:
        return np.full((count, len(self.series)), np.nan)

    def _planned(self, ahead: int | twin.TableSource) -> _NewSteps:
        """Steps without values: those of a table, or so many with the last regressors."""
        if not isinstance(ahead, int):
            return self._read(ahead, has_values=False)
        if not 0 < ahead <= MOST_STEPS:
            raise twin.InputError(f"Give 1 to {MOST_STEPS:,} steps.")
        regressors = self.window.regressors[-1:].repeat(ahead, axis=0)
        return _NewSteps(self._blank_values(ahead), regressors, [])

    def _placed(
        self, frame: pd.DataFrame, needs_times: bool, notes: list[str]
    ) -> tuple[pd.DataFrame, np.ndarray]:
        """The rows with a time, and their steps, where 0 is the first after the window."""
        titles = set(map(toolkit.keyword, frame))
        if self.time and (needs_times or toolkit.keyword(self.time) in titles):
            is_dated = times(frame, self.time).notna()
            notes += left_out(int(np.sum(~is_dated)), len(frame), f"for blanks in {self.time}")
            frame = frame[is_dated]
            steps = self.timeline.steps(times(frame, self.time)) - self.window.last - 1
        else:
            steps = np.arange(len(frame))
        if steps.max(initial=0) > MOST_STEPS:
            raise twin.InputError(
                f"A row lies over {MOST_STEPS:,} steps after the last. Check its time."
            )
        return frame, steps

    def _standardised(self, frame: pd.DataFrame, has_values: bool) -> np.ndarray:
        """By row, the series and then the regressors."""
        values = read_factors(frame, self.series) if has_values else self._blank_values(len(frame))
        table = np.hstack([values, read_factors(frame, self.regressors)])
        return np.asarray((table - self.centres) / self.scales)

    def _read(self, source: twin.TableSource, has_values: bool = True) -> _NewSteps:
        """A step without a row has no values, and keeps the regressors of the one before."""
        names = [each.column for each in self.regressors]
        frame = as_frame(source, [self.time, *names])
        notes = reading_notes(frame)
        frame, steps = self._placed(frame, has_values, notes)
        values, regressors = self._by_step(frame, steps, has_values)
        new_steps = steps[steps >= 0]
        old_count = len(steps) - len(new_steps)
        if old_count:
            last = self.timeline.spell(self.window.last)
            notes.append(f"{old_count:,} rows up to {last} were scored before.")
        if has_values:
            notes += notes_on_blanks(values[new_steps], self.series, "the scores")
            notes += _drop_unpredictable(values, regressors, len(new_steps))
        return _NewSteps(values, self._filled_forward(regressors), notes)

    def _by_step(
        self, frame: pd.DataFrame, steps: np.ndarray, has_values: bool
    ) -> list[np.ndarray]:
        """The values and the regressors of each step from 0 on, given the `steps` of the rows."""
        rows = self._standardised(frame, has_values)
        step_count = steps.max(initial=-1) + 1
        table = np.full((step_count, rows.shape[1]), np.nan)
        is_new = steps >= 0
        table[steps[is_new]] = rows[is_new]
        return np.hsplit(table, [len(self.series)])

    def _filled_forward(self, regressors: np.ndarray) -> np.ndarray:
        with_last = np.vstack([self.window.regressors[-1:], regressors])
        return np.asarray(pd.DataFrame(with_last).ffill().to_numpy()[1:])

    def _observed(self, source: twin.TableSource | None) -> _NewSteps:
        """The steps up to the last value, since those after it may yet be filled in."""
        if source is None:
            return _NewSteps(self._blank_values(0), self.window.regressors[:0], [])
        values, regressors, notes = self._read(source)
        places = np.flatnonzero(_has_value(values))
        previous = self.window.last
        steps = self.window.last + 1 + places
        for step in steps.tolist():
            self._check_gap(previous, step)
            previous = step
        end = places.max(initial=-1) + 1
        return _NewSteps(values[:end], regressors[:end], notes)

    def _check_gap(self, previous: int, step: int) -> None:
        # A yearly series may skip a step or two.
        if step - previous <= 3:
            return
        start = self.timeline.time(previous)
        end = self.timeline.time(step)
        if isinstance(end, pd.Timestamp):
            is_too_long = (end - start).days > LONGEST_GAP_DAYS
        else:
            is_too_long = step - previous > LONGEST_GAP_STEPS
        if is_too_long:
            raise twin.InputError(
                f"No value lies between {spell_time(start)} and {spell_time(end)}. "
                "Check the later time; if it is right, fit again up to a time after it."
            )

    def _shocks(self) -> list[Shock]:
        """Those in the window now, but for the accepted."""
        accepted = [each for each in self.accepted if each.step >= self.window.first]
        return self.window.tests().significant(self.threshold, accepted)

    def _ahead(self, shocks: list[Shock], values: np.ndarray, regressors: np.ndarray) -> Window:
        """A window of the new rows alone, with all before them filtered into its state."""
        window = self.window.extended(values, regressors)
        for _ in self.window.steps:
            window = window.rolled(self.accepted + shocks)
        return window

    def _advance(
        self, values: np.ndarray, regressors: np.ndarray, shocks: list[Shock]
    ) -> list[Shock]:
        """Moves the window on by one row. Returns those of its `shocks` that it leaves behind."""
        window = self.window.extended(values, regressors)
        if len(window.values) <= self.length:
            self.window = window
            return []
        self.window = window.rolled(self.accepted + shocks)
        self.accepted = [each for each in self.accepted if each.step > window.first]
        return [each for each in shocks if each.step == window.first]

    def _bands(self, windows: Sequence[Window]) -> pd.DataFrame:
        """The value and the prediction of each window's first row, in the table's units."""
        count = len(self.series)
        rows = [(each.values[0], *each.prediction()) for each in windows]
        value, mean, sd = np.reshape(rows, (-1, 3, count)).transpose(1, 0, 2)
        # By figure, window and series.
        figures = np.stack([value, mean, mean - BAND * sd, mean + BAND * sd])
        figures = figures * self.scales[:count] + self.centres[:count]
        for place, factor in enumerate(self.series):
            figures[..., place] = factor.undone(figures[..., place])
            self._keep_share_in_bounds(factor.column, figures[..., place])
        value, expected, low, high = figures.reshape(4, -1)
        stamps = [self.timeline.time(each.first) for each in windows]
        return pd.DataFrame(
            {
                "time": pd.Index(stamps).repeat(count),
                "series": [each.column for _ in windows for each in self.series],
                "value": value,
                "expected": expected,
                "low": low,
                "high": high,
            }
        )

    def _keep_share_in_bounds(self, name: str, figures: np.ndarray) -> None:
        """Clips the `figures` of a share. A value out of bounds shows that it is none."""
        if name not in self.wholes:
            return
        if lies_within(figures[0], self.wholes[name]):
            figures.clip(0, self.wholes[name], out=figures)
        else:
            del self.wholes[name]

    def _shock_table(
        self, shocks: Sequence[Shock], first_flagged: Mapping[tuple[int, int], object]
    ) -> pd.DataFrame:
        rows = [
            (
                self.timeline.time(shock.step),
                self.series[shock.series].column,
                UNDECIDED if shock.step == self.window.last else shock.kind,
                shock.z,
                shock.size * self.scales[shock.series],
                first_flagged.get(shock.place),
            )
            for shock in shocks
        ]
        table = pd.DataFrame(rows, columns=SHOCK_COLUMNS)
        return table.sort_values("time", kind="stable", ignore_index=True)


def _has_value(values: np.ndarray) -> np.ndarray:
    """By step, whether any series has one."""
    return np.asarray(~np.isnan(values).all(axis=1))


def _drop_unpredictable(values: np.ndarray, regressors: np.ndarray, row_count: int) -> list[str]:
    """Blanks the `values` of the steps that lack a regressor, and says so."""
    lacks_regressor = np.isnan(regressors).any(axis=1)
    is_lost = lacks_regressor & _has_value(values)
    values[is_lost] = np.nan
    return left_out(int(is_lost.sum()), row_count, "of the scores, for a blank regressor")


def _are_same(shocks: Sequence[Shock], others: Sequence[Shock]) -> bool:
    return [each.identity for each in shocks] == [each.identity for each in others]


def _restored_window(stored: dict[str, Any]) -> Window:
    for name, part in stored.items():
        if isinstance(part, list):
            stored[name] = np.array(part, float)
    stored["structure"] = Structure(**stored["structure"])
    return Window(**stored)
