"""Past demand as a table of periods by series."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from twin.fitting.fits import Fits
from twin.fitting.layouts import Note
from twin.fitting.roles import listed
from twin.fitting.samples import Samples
from twin.fitting.seasons import MONTH, Seasons
from twin.tables import Array, LeftOut, as_dates

FEWEST_PERIODS = 8


@dataclass(frozen=True, eq=False)
class DemandHistory:
    """`units` has a row for each of the `days` that start a period, and a column for each row of `names`.

    NaN is a period with no record, or before a product's launch. Days count from 1970.
    """

    period: float
    days: Array
    names: pd.DataFrame
    units: Array
    left_out: LeftOut = field(default_factory=LeftOut)
    notes: tuple[Note, ...] = ()
    titles: Mapping[str, str] = field(default_factory=dict)
    """The columns that were read."""
    spans: int = 1
    """The months over which each row was spread."""

    def __repr__(self) -> str:
        return f"<DemandHistory of {self.headline[:-1]}; see summary()>"

    @cached_property
    def seasons(self) -> Seasons:
        return Seasons.of(self.middles, self.units, self.period)

    @property
    def middles(self) -> Array:
        return self.days + self.period / 2

    @property
    def end(self) -> pd.Timestamp:
        """The day after its last period."""
        last = pd.Timestamp(as_dates(self.days[-1:])[0])
        return last + (
            pd.DateOffset(months=1) if self.period == MONTH else pd.Timedelta(days=self.period)
        )

    @property
    def unit(self) -> str:
        return {1: "day", 7: "week"}.get(int(self.period), "month")

    @property
    def headline(self) -> str:
        return f"{len(self.names):,} series over {len(self.days):,} {self.unit}s, up to {self.end:%Y-%m-%d}."

    @property
    def labels(self) -> Array:
        return np.array([" / ".join(row) or "the series" for row in self.names.to_numpy().tolist()])

    @cached_property
    def is_discontinued(self) -> Array:
        """Its sales have stopped, and a year of them or of silence shows that this is no off-season."""
        is_sale, days = self.units > 0, self.days
        first, last = days[is_sale.argmax(axis=0)], days[::-1][is_sale[::-1].argmax(axis=0)]
        return np.asarray(
            runs_of_zeros(self.units)[1] & (np.maximum(last - first, days[-1] - last) >= 365)
        )

    def doubts(self) -> list[Note]:
        """The `notes`, and one more if a simulation would be far from the latest fifth of some series."""
        factors, recent = (
            self.seasons.at(self.middles) * ~np.isnan(self.units),
            -max(len(self.days) // 5, 4),
        )
        units = np.nan_to_num(self.units)
        expected = factors * units.sum(axis=0) / factors.sum(axis=0).clip(1e-300)
        noise = np.sqrt((np.diff(units - expected, axis=0) ** 2).mean(axis=0) / 2 * -recent)
        miss = np.abs((units - expected)[recent:].sum(axis=0))
        is_off = (
            (miss > 6 * noise)
            & (miss > 0.25 * expected[recent:].sum(axis=0))
            & ~self.is_discontinued
        )
        if not is_off.any():
            return list(self.notes)
        problem = f"recent demand is far from the level that is simulated for {listed(self.labels[is_off])}"
        return [*self.notes, (problem, "Cut the history short, or give a profile")]

    def named(self, **defaults: str) -> "DemandHistory":
        """With those key columns, where it lacks them."""
        return replace(
            self, names=self.names.assign(**defaults | dict(self.names.items()))[list(defaults)]
        )

    def as_table(self) -> pd.DataFrame:
        """In long layout, as a model's `resample` reads it. It reads back the same."""
        units = self.units.reshape(-1, self.spans, len(self.names)).sum(axis=1)
        dates = as_dates(self.days).astype("datetime64[D]")
        if self.spans > 1:
            dates = (dates[:: self.spans].astype("datetime64[M]") + self.spans).astype(
                "datetime64[D]"
            ) - 1
        needed = units != 0
        # One series has a row for every period, so that the rhythm shows.
        needed[:, 0] = True
        period, series = np.nonzero(needed)
        table = (
            self.names.iloc[series].reset_index(drop=True).assign(quantity=units[period, series])
        )
        table.insert(0, "date", np.datetime_as_string(dates)[period])
        return table

    def fits(self) -> Fits:
        """The distribution of a period's demand in each series."""
        period, series = np.nonzero(~np.isnan(self.units))
        samples = Samples.of(
            len(self.names), series, self.units[period, series], np.zeros(len(series), bool)
        )
        return Fits.of(samples, np.zeros(samples.count, int), np.arange(samples.count))

    def summary(self) -> pd.DataFrame:
        """Each series' pattern by Syntetos and Boylan's classes, its distribution, and its profiles' strength."""
        frame, seasons = pd.DataFrame(self.units), self.seasons
        zeros, sizes = (frame == 0).sum() / frame.count(), frame.where(frame > 0)
        is_rare, is_uneven = zeros > 1 - 1 / 1.32, (sizes.std() / sizes.mean()) ** 2 > 0.49
        patterns = np.array(["smooth", "erratic", "intermittent", "lumpy", "none", "ended"])
        return self.names.assign(
            periods=frame.count(),
            mean=frame.mean(),
            zeros=zeros,
            pattern=patterns[
                np.select(
                    [self.is_discontinued, sizes.count() > 0], [5, 2 * is_rare + is_uneven], 4
                )
            ],
            distribution=self.fits().table.distribution,
            weekday_swing=np.ptp(seasons.weekdays, axis=0),
            month_swing=np.ptp(seasons.months, axis=0),
            yearly_trend=365.25 * seasons.slope,
        )


def runs_of_zeros(units: Array) -> tuple[Array, Array]:
    """Whether each series' first, and last, run of zeros is far longer than any between its sales."""
    place = np.arange(len(units))[:, None]
    last_sale = np.maximum.accumulate(np.where(units > 0, place, -1), axis=0)
    is_inner = (last_sale >= 0) & (place < last_sale[-1])
    usual = np.maximum(3 * np.where(is_inner, place - last_sale, 0).max(axis=0), 0.1 * len(units))
    is_telling = (units > 0).sum(axis=0) >= FEWEST_PERIODS
    leading, trailing = ((units == 0) & each for each in (last_sale < 0, place > last_sale[-1]))
    return leading & is_telling & (leading.sum(axis=0) > usual), is_telling & (
        trailing.sum(axis=0) > usual
    )
