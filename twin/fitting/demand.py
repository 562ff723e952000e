"""Past demand as a table of periods by series."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from twin.fitting.fits import Fits
from twin.fitting.samples import Samples
from twin.fitting.seasons import MONTH, YEAR, Seasons
from twin.fitting.wording import Note
from twin.tables import Array, LeftOut, as_dates

FEWEST_PERIODS = 8
"""A shorter history is refused."""
# Syntetos and Boylan's bounds, on the periods between sales and on their sizes' (sd ÷ mean)².
_WEEKS_TO_SHOW_CLOSING = 4
_RARE_INTERVAL = 1.32
_UNEVEN_VARIATION = 0.49


@dataclass(frozen=True, eq=False)
class DemandHistory:
    """Past demand, as `twin.read_demand` gives it. A series is a product, or a customer's product.

    `summary()` describes each series, and `twin.write_starter` makes a model around them.

    Attributes:
        period: The length of a period in days: 1, 7 or a mean month.
        days: The day on which each period starts, counted from 1970.
        names: A row for each series, with its `customer` and `product` if the file has those.
        units: The demand, with a row for each period and a column for each series. NaN is a period
            with no record, or before a product's launch.
        left_out: How many rows or cells weren't used, for each reason.
        notes: What was noticed in reading, each with what follows from it.
        titles: The file's columns that were read, by their roles.
        spans: The months over which each row was spread, if it was the total of several.
        sold_out: Whether each series was out of stock in each period, if any was. Its units are
            then the least that was wanted, or NaN if it sold none.
    """

    period: float
    days: Array
    names: pd.DataFrame
    units: Array
    left_out: LeftOut = field(default_factory=LeftOut)
    notes: tuple[Note, ...] = ()
    titles: Mapping[str, str] = field(default_factory=dict)
    spans: int = 1
    sold_out: Array | None = None

    def __repr__(self) -> str:
        return f"<DemandHistory of {self.headline.removesuffix('.')}; see summary()>"

    @cached_property
    def seasons(self) -> Seasons:
        """Each series' weekday profile, season and trend, where they stand out from noise."""
        return Seasons.of(self.middles, self.units, self.period)

    @property
    def middles(self) -> Array:
        """The middle of each period, in days from 1970."""
        return self.days + self.period / 2

    @property
    def end(self) -> pd.Timestamp:
        """The day after its last period."""
        last_start = pd.Timestamp(as_dates(self.days)[-1])
        if self.period == MONTH:
            return last_start + pd.DateOffset(months=1)
        return last_start + pd.Timedelta(days=self.period)

    @property
    def unit(self) -> str:
        """What a period is called: `day`, `week` or `month`."""
        return {1: "day", 7: "week"}.get(int(self.period), "month")

    @property
    def headline(self) -> str:
        """A sentence on how much it holds."""
        periods = f"{len(self.days):,} {self.unit}s"
        return f"{len(self.names):,} series over {periods}, up to {self.end:%Y-%m-%d}."

    @property
    def labels(self) -> Array:
        """Each series' names in one text, such as `Shop / Tea`."""
        rows = self.names.to_numpy().tolist()
        return np.array([" / ".join(row) or "the series" for row in rows])

    @cached_property
    def is_discontinued(self) -> Array:
        """Whether each series has stopped. A year of sales, or of none, rules out an off-season."""
        is_sale = self.units > 0
        first_sale = self.days[is_sale.argmax(axis=0)]
        last_sale = self.days[-1 - is_sale[::-1].argmax(axis=0)]
        sold_for_a_year = last_sale - first_sale >= 365
        silent_for_a_year = self.days[-1] - last_sale >= 365
        has_stopped = ZeroRuns(self.units).has_stopped()
        return np.asarray(has_stopped & (sold_for_a_year | silent_for_a_year))

    def doubts(self) -> list[Note]:
        """What to check before relying on the history.

        Returns:
            Pairs of a problem and what follows from it.
        """
        return list(self.notes)

    @property
    def demand_seen(self) -> Array:
        """The `units`, with NaN wherever they are only the least that was wanted."""
        return self.units if self.sold_out is None else np.where(self.sold_out, np.nan, self.units)

    def before(self, periods: int) -> "DemandHistory":
        """The history of the first so many `periods`."""
        sold_out = None if self.sold_out is None else self.sold_out[:periods]
        return replace(
            self, days=self.days[:periods], units=self.units[:periods], sold_out=sold_out
        )

    def named(self, **defaults: str) -> "DemandHistory":
        """The same history with certain columns of `names`.

        Args:
            defaults: For each column, the name that every series gets if the history lacks that
                column, such as `customer="Market"`.

        Returns:
            A history whose `names` has just those columns.
        """
        lacking = {column: name for column, name in defaults.items() if column not in self.names}
        names = self.names.assign(**lacking)
        return replace(self, names=names[list(defaults)])

    def as_table(self) -> pd.DataFrame:
        """The history as a model's `resample` reads it. It reads back the same.

        Returns:
            The `date`, names and `quantity` of each period and series, and `in_stock` if any
            ran out. Most zeros have no row.
        """
        by_span = self.units.reshape(-1, self.spans, len(self.names))
        units = by_span.sum(axis=1)
        has_row = units != 0
        # One series has a row for every period, so that their length shows.
        has_row[:, 0] = True
        if self.sold_out is not None:
            # Without this row, a first one that is out of stock would be taken for a launch.
            has_row[0] = True
        period, series = np.nonzero(has_row)

        table = self.names.iloc[series].reset_index(drop=True)
        table.insert(0, "date", np.datetime_as_string(self._dates_of_rows())[period])
        table["quantity"] = units[period, series]
        if self.sold_out is not None:
            is_out = self.sold_out[period * self.spans, series]
            table["quantity"] = table.quantity.mask(is_out & table.quantity.isna(), 0)
            table["in_stock"] = np.where(is_out, "no", "yes")
        return table

    def _dates_of_rows(self) -> Array:
        """The first day of each period; or the last of each span, which can't be misread."""
        starts = as_dates(self.days).astype("datetime64[D]")
        if self.spans == 1:
            return starts
        first_months = starts[:: self.spans].astype("datetime64[M]")
        next_starts = (first_months + self.spans).astype("datetime64[D]")
        return np.asarray(next_starts - 1)

    def fits(self) -> Fits:
        """Fits the distribution of a period's demand.

        Returns:
            The fits, with a group for each series.
        """
        period, series = np.nonzero(~np.isnan(self.units))
        count = len(self.names)
        samples = Samples.of(count, series, self.units[period, series])
        return Fits.of(samples, parents=np.zeros(count, int), wanted=np.arange(count))

    def summary(self) -> pd.DataFrame:
        """Describes each series.

        Returns:
            A row for each, with its names; the `periods` recorded, their `mean`, and the share that
            are `zeros`; its `pattern`; the `distribution` of a period's demand; the `weekday_swing`
            and `month_swing`, from the lowest factor to the highest; and the `yearly_trend`, as a
            share of the mean. The pattern is smooth, erratic, intermittent or lumpy, by Syntetos
            and Boylan's classes; or else none, or ended.
        """
        units = pd.DataFrame(self.units)
        zeros = (units == 0).sum() / units.count()
        return self.names.assign(
            periods=units.count(),
            mean=units.mean(),
            zeros=zeros,
            pattern=self._patterns(units),
            distribution=self.fits().table.distribution,
            weekday_swing=np.ptp(self.seasons.weekdays, axis=0),
            month_swing=np.ptp(self.seasons.months, axis=0),
            yearly_trend=YEAR * self.seasons.slope,
        )

    def _patterns(self, units: pd.DataFrame) -> Array:
        if self.period == 1 and len(units) >= _WEEKS_TO_SHOW_CLOSING * 7:
            # A weekday on which nothing is ever sold is no gap in demand.
            is_trading_day = units.sum(axis=1).groupby(self.days % 7).transform("sum") > 0
            units = units[is_trading_day] if is_trading_day.sum() * 7 >= 4 * len(units) else units
        zeros = (units == 0).sum() / units.count()
        sales = units.where(units > 0)
        is_rare = zeros > 1 - 1 / _RARE_INTERVAL
        is_uneven = (sales.std() / sales.mean()) ** 2 > _UNEVEN_VARIATION
        first_that_holds = {
            "ended": self.is_discontinued,
            "none": sales.count() == 0,
            "lumpy": is_rare & is_uneven,
            "intermittent": is_rare,
            "erratic": is_uneven,
        }
        return np.select(list(first_that_holds.values()), list(first_that_holds), "smooth")


class ZeroRuns:
    """Finds zeros at the ends of each series that run on far longer than any between its sales."""

    def __init__(self, units: Array) -> None:
        is_sale = units > 0
        period = np.arange(len(units))[:, None]
        latest_sale = np.maximum.accumulate(np.where(is_sale, period, -1), axis=0)
        last_sale = latest_sale[-1]
        has_begun = latest_sale >= 0

        is_between_sales = has_begun & (period < last_sale)
        waits = np.where(is_between_sales, period - latest_sale, 0)
        self._longest_usual = np.maximum(3 * waits.max(axis=0), 0.1 * len(units))
        self._has_enough_sales = is_sale.sum(axis=0) >= FEWEST_PERIODS

        is_zero = units == 0
        self._leading = is_zero & ~has_begun
        self._trailing = is_zero & (period > last_sale)

    def before_launch(self) -> Array:
        """Whether each period of each series is in such a run at the start."""
        return np.asarray(self._leading & self._is_unusual(self._leading))

    def has_stopped(self) -> Array:
        """Whether each series ends in such a run."""
        return self._is_unusual(self._trailing)

    def _is_unusual(self, run: Array) -> Array:
        is_long = run.sum(axis=0) > self._longest_usual
        return np.asarray(is_long & self._has_enough_sales)
