"""Scores new observations against a fitted model, from what a score store holds."""

import os
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np
import pandas as pd

import twin
from analytics.frames import moment, spell_time, times, title
from analytics.monitoring.structure import Structure
from analytics.monitoring.timeline import Timeline
from analytics.monitoring.window import SHIFT, Shock, Window
from analytics.omissions import left_out, passed_over, reading_notes
from analytics.regression.factors import Factor
from analytics.saving import opening, save
from analytics.sources import as_frame
from twin import toolkit

MOST_STEPS = 200_000
LONGEST_GAP_DAYS, LONGEST_GAP_STEPS = 330, 1000
"""Before a new value. A mistyped year would move the store past the rows that are still to come."""
BAND = 1.645
NEW = "outlier or shift"
_SHOCKS = ["time", "series", "kind", "z", "size", "first_flagged"]


@dataclass(frozen=True)
class Scores:
    """`points` has each new value beside its prediction and 90% band, and whether any shock was `flagged` by then.

    `shocks` has each shock as last judged. Its `size` is in the series' units, or those of its logarithm.
    """

    points: pd.DataFrame
    shocks: pd.DataFrame
    omissions: Sequence[str] = ()

    @property
    def headline(self) -> str:
        if self.shocks.empty:
            return f"Nothing is flagged in {self.points.dropna().time.nunique():,} new steps."
        shifts = self.shocks[self.shocks.kind == SHIFT]
        first = (shifts if len(shifts) else self.shocks).iloc[0]
        more = f" There are {len(self.shocks):,} shocks in all." * (len(self.shocks) > 1)
        how = f"{'shifted' if len(shifts) else 'jumped'} {'up' if first.z > 0 else 'down'}"
        return f"{first.series} {how} at {spell_time(first.time)} (Z = {first.z:.1f}).{more}"

    @property
    def notes(self) -> list[str]:
        is_lost = len(self.shocks) > max(5, 0.2 * self.points.time.nunique())
        advice = "So many shocks mean that the series now varies more than it did. Fit it again, on later rows."
        return [*self.omissions, advice] if is_lost else list(self.omissions)


def read_factors(frame: pd.DataFrame, factors: Sequence[Factor]) -> np.ndarray:
    return np.reshape([each.values(frame) for each in factors], (len(factors), len(frame))).T


def blank_values(values: np.ndarray, series: Sequence[Factor], place: str) -> list[str]:
    """A note for each of the `series` with blank `values`. Such a row is like a step that has none."""
    notes = []
    for factor, count in zip(series, np.isnan(values).sum(axis=0), strict=True):
        notes += passed_over(int(count), len(values), f"of {place}, for blanks in {factor.column}")
    return notes


@dataclass
class Monitor:
    """All that is saved: it holds no more history than its window. `scales` standardise series and regressors."""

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

    def _rows(
        self, source: twin.TableSource, omissions: list[str], with_values: bool = True
    ) -> tuple[np.ndarray, np.ndarray]:
        """From the next step on. Steps without a row are missing, and keep the regressors of the one before."""
        frame, first = (
            as_frame(source, [self.time, *(each.column for each in self.regressors)]),
            self.window.steps[-1] + 1,
        )
        has_time = self.time and (
            with_values or toolkit.keyword(self.time) in map(toolkit.keyword, frame)
        )
        omissions += reading_notes(frame)
        if self.time and has_time:
            is_dated = times(frame, self.time).notna()
            omissions += left_out(int((~is_dated).sum()), len(frame), f"for blanks in {self.time}")
            frame = frame[is_dated]
        steps = (
            self.timeline.steps(times(frame, self.time)) - first
            if self.time and has_time
            else np.arange(len(frame))
        )
        if steps.max(initial=0) > MOST_STEPS:
            raise twin.InputError(
                f"A row lies over {MOST_STEPS:,} steps after the last. Check its time."
            )
        values = (
            read_factors(frame, self.series)
            if with_values
            else np.full((len(frame), len(self.series)), np.nan)
        )
        table = np.full((steps.max(initial=-1) + 1, len(self.scales)), np.nan)
        table[steps[steps >= 0]] = (
            (np.hstack([values, read_factors(frame, self.regressors)]) - self.centres) / self.scales
        )[steps >= 0]
        values, regressors = np.hsplit(table, [len(self.series)])
        is_unfit = np.isnan(regressors).any(axis=1) & ~np.isnan(values).all(axis=1)
        if seen := (steps < 0).sum():
            omissions.append(
                f"{seen:,} rows up to {spell_time(self.timeline.time(first - 1))} were scored before."
            )
        new = steps[steps >= 0]
        if with_values:
            omissions += blank_values(values[new], self.series, "the scores")
            omissions += left_out(
                int(is_unfit.sum()), len(new), "of the scores, for a blank regressor"
            )
        values[is_unfit] = np.nan
        return values, pd.DataFrame(
            np.vstack([self.window.regressors[-1:], regressors])
        ).ffill().to_numpy()[1:]

    def _observed(
        self, source: twin.TableSource, omissions: list[str]
    ) -> list[tuple[np.ndarray, np.ndarray]]:
        """Up to the last value, since those after it may yet be filled in."""
        values, regressors = self._rows(source, omissions)
        places = np.flatnonzero(~np.isnan(values).all(axis=1))
        for step, gap in zip(
            self.window.steps[-1] + 1 + places, np.diff(places, prepend=-1), strict=True
        ):
            if gap > 3:
                last, time = self.timeline.time(step - gap), self.timeline.time(step)
                if (
                    (time - last).days > LONGEST_GAP_DAYS
                    if isinstance(time, pd.Timestamp)
                    else gap > LONGEST_GAP_STEPS
                ):
                    raise twin.InputError(
                        f"No value lies between {spell_time(last)} and {spell_time(time)}. "
                        "Check the later time; if it is right, fit again up to a time after it."
                    )
        return list(zip(values, regressors, strict=True))[: places.max(initial=-1) + 1]

    def _current(self) -> list[Shock]:
        return self.window.shocks(self.threshold, self.accepted)

    def _ahead(self, shocks: Sequence[Shock], values: np.ndarray, regressors: np.ndarray) -> Window:
        window = self.window.extended(values, regressors)
        for _ in self.window.steps:
            window = window.rolled([*self.accepted, *shocks])
        return window

    def _bands(self, windows: Sequence[Window]) -> pd.DataFrame:
        """For the first row of each."""
        count = len(self.series)
        rows = np.reshape(
            [(each.values[0], *each.prediction()) for each in windows], (-1, 3, count)
        )
        value, mean, sd = rows.transpose(1, 0, 2)
        figures = (
            np.stack([value, mean, mean - BAND * sd, mean + BAND * sd]) * self.scales[:count]
            + self.centres[:count]
        )
        undo: dict[str, Any] = {
            "log": np.exp,
            "log1p": np.expm1,
            "sqrt": lambda each: each.clip(0) ** 2,
        }
        for place, each in enumerate(self.series):
            figures[..., place] = undo.get(each.function, np.asarray)(figures[..., place])
        names = {
            "time": pd.Index([self.timeline.time(each.first) for each in windows]).repeat(count),
            "series": [each.column for each in self.series] * len(windows),
        }
        return pd.DataFrame(
            names
            | dict(zip(["value", "expected", "low", "high"], figures.reshape(4, -1), strict=True))
        )

    def _spelt(self, shock: Shock) -> tuple[Any, ...]:
        kind = NEW if shock.step == self.window.steps[-1] else shock.kind
        return (
            self.timeline.time(shock.step),
            self.series[shock.series].column,
            kind,
            shock.z,
            shock.size * self.scales[shock.series],
        )

    def score(self, source: twin.TableSource | None) -> Scores:
        """Takes in the rows that come after the last. A shock that leaves the window is allowed for from then on."""
        shocks, judged, flagged = self._current(), list[Any](), dict[tuple[int, int], Any]()
        omissions, aheads, alarms, allowed_for = list[str](), list[Window](), list[bool](), None
        for values, regressors in self._observed(source, omissions) if source is not None else ():
            # While the shocks stay the same, the prediction goes on from the last one.
            before, allowed_for = allowed_for, [each[:3] for each in shocks]
            if allowed_for == before:
                aheads.append(aheads[-1].extended(values, regressors).rolled(()))
            else:
                aheads.append(self._ahead(shocks, values, regressors))
            self.window = self.window.extended(values, regressors)
            if len(self.window.values) > self.length:
                judged += [
                    (each, self._spelt(each)) for each in shocks if each.step == self.window.first
                ]
                self.window = self.window.rolled([*self.accepted, *shocks])
                self.accepted = [each for each in self.accepted if each.step >= self.window.first]
            shocks = self._current()
            flagged = {each[1:3]: self.timeline.time(aheads[-1].first) for each in shocks} | flagged
            alarms.append(bool(shocks))
        judged += [(each, self._spelt(each)) for each in shocks]
        table = pd.DataFrame(
            [(*row, flagged.get(shock[1:3])) for shock, row in judged], columns=_SHOCKS
        )
        table = table.sort_values("time", kind="stable", ignore_index=True)
        return Scores(
            self._bands(aheads).assign(flagged=np.repeat(alarms, len(self.series)) > 0),
            table,
            omissions,
        )

    def statistics(self) -> pd.DataFrame:
        """Z for an `outlier` and for a `level shift`, each by itself, at every time in the window."""
        rows = [
            (self.timeline.time(each.step), self.series[each.series].column, each.kind, each.z)
            for each in self.window.statistics()
        ]
        return pd.DataFrame(rows, columns=["time", "series", "kind", "z"]).pivot(
            index=["time", "series"], columns="kind", values="z"
        )

    def accept(self, time: object, series: str | None = None) -> None:
        """Takes a level shift in the window as the new normal: in one series, or in all."""
        known = pd.Series([self.timeline.time(step) for step in self.window.steps])
        step = self.timeline.steps(pd.Series([moment(time, known)]))[0]
        if step not in self.window.steps:
            raise twin.InputError(
                f"Only a break from {spell_time(known.iloc[0])} to {spell_time(known.iloc[-1])} can be accepted."
            )
        names = pd.DataFrame(columns=[each.column for each in self.series])
        chosen = [
            place
            for place, name in enumerate(names)
            if series is None or name == title(names, series)
        ]
        self.accepted += [Shock(SHIFT, int(step), place) for place in chosen]

    def forecast(self, ahead: int | twin.TableSource) -> pd.DataFrame:
        """For so many steps with the regressors as they are, or for rows that say what if they were otherwise.

        `ahead` is the number of steps, or the rows. The result's `attrs["notes"]` tell of any that are left out.
        """
        omissions: list[str] = []
        if isinstance(ahead, int):
            if not 0 < ahead <= MOST_STEPS:
                raise twin.InputError(f"Give 1 to {MOST_STEPS:,} steps.")
            rows = np.full((ahead, len(self.series)), np.nan), self.window.regressors[[-1] * ahead]
        else:
            rows = self._rows(ahead, omissions, with_values=False)
        if not len(rows[0]):
            raise twin.InputError(
                f"No row comes after {spell_time(self.timeline.time(self.window.steps[-1]))}."
            )
        windows = [self._ahead(self._current(), *rows)]
        for _ in rows[0][1:]:
            windows.append(windows[-1].rolled(()))
        bands = self._bands(windows).drop(columns="value")
        bands.attrs["notes"] = tuple(omissions)
        return bands

    def save(self, file: str | os.PathLike[str]) -> None:
        """As JSON, in one step. It replaces nothing but an earlier store."""
        save(file, "score store", asdict(self) | {"accepted": [each[:3] for each in self.accepted]})

    @classmethod
    def open(cls, file: str | os.PathLike[str]) -> "Monitor":
        with opening(file, "score store") as stored:
            window: dict[str, Any] = {
                name: np.array(each, float) if isinstance(each, list) else each
                for name, each in stored["window"].items()
            }
            parts: dict[str, Any] = {
                name: [Factor(**each) for each in stored[name]] for name in ("series", "regressors")
            }
            found = cls(**stored | parts)
            found.window = Window(Structure(**window.pop("structure")), **window)
            found.timeline, found.accepted = (
                Timeline(**stored["timeline"]),
                [Shock(*each) for each in stored["accepted"]],
            )
            found.centres, found.scales = (
                np.array(found.centres, float),
                np.array(found.scales, float),
            )
            found.statistics()
        return found
