"""Past demand as a table of periods by series."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Unpack

import numpy as np
import pandas as pd

from twin.fitting.fits import Fits, Spelling
from twin.fitting.layouts import TITLES, Entries, Note, listed, read_entries
from twin.fitting.observations import in_one_case
from twin.fitting.periods import find_periods, lone_gap, strays
from twin.fitting.samples import Samples, without_dust
from twin.fitting.seasons import MONTH, Seasons
from twin.tables import Array, Records, TableSource, as_dates, as_days, describe_left_out, read_date

MOST_CELLS = 100_000_000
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
    left_out: dict[str, int] = field(default_factory=dict)
    notes: tuple[Note, ...] = ()
    titles: Mapping[str, str] = field(default_factory=dict)
    """The columns that were read."""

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
        return last + (pd.DateOffset(months=1) if self.period == MONTH else pd.Timedelta(days=self.period))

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
        return np.asarray(_runs_of_zeros(self.units)[1] & (np.maximum(last - first, days[-1] - last) >= 365))

    def doubts(self) -> list[Note]:
        """The `notes`, and one more if a simulation would be far from the latest fifth of some series."""
        factors, recent = self.seasons.at(self.middles) * ~np.isnan(self.units), -max(len(self.days) // 5, 4)
        units = np.nan_to_num(self.units)
        expected = factors * units.sum(axis=0) / factors.sum(axis=0).clip(1e-300)
        noise = np.sqrt((np.diff(units - expected, axis=0) ** 2).mean(axis=0) / 2 * -recent)
        miss = np.abs((units - expected)[recent:].sum(axis=0))
        is_off = (miss > 6 * noise) & (miss > 0.25 * expected[recent:].sum(axis=0)) & ~self.is_discontinued
        if not is_off.any():
            return list(self.notes)
        problem = f"recent demand is far from the level that is simulated for {listed(self.labels[is_off])}"
        return [*self.notes, (problem, "Cut the history short, or give a profile")]

    def named(self, **defaults: str) -> "DemandHistory":
        """With those key columns, where it lacks them."""
        return replace(self, names=self.names.assign(**defaults | dict(self.names.items()))[list(defaults)])

    def as_table(self) -> pd.DataFrame:
        """In long layout, as a model's `resample` reads it. It reads back the same."""
        needed = self.units != 0
        needed[[0, -1], 0] = True
        period, series = np.nonzero(needed)
        table = self.names.iloc[series].reset_index(drop=True).assign(quantity=self.units[period, series])
        table.insert(0, "date", np.datetime_as_string(as_dates(self.days), "D")[period])
        return table

    def fits(self) -> Fits:
        """The distribution of a period's demand in each series."""
        period, series = np.nonzero(~np.isnan(self.units))
        samples = Samples.of(len(self.names), series, self.units[period, series], np.zeros(len(series), bool))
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
            pattern=patterns[np.select([self.is_discontinued, sizes.count() > 0], [5, 2 * is_rare + is_uneven], 4)],
            distribution=self.fits().table.distribution,
            weekday_swing=np.ptp(seasons.weekdays, axis=0),
            month_swing=np.ptp(seasons.months, axis=0),
            yearly_trend=365.25 * seasons.slope,
        )


def _runs_of_zeros(units: Array) -> tuple[Array, Array]:
    """Whether each series' first, and last, run of zeros is far longer than any between its sales."""
    place = np.arange(len(units))[:, None]
    last_sale = np.maximum.accumulate(np.where(units > 0, place, -1), axis=0)
    is_inner = (last_sale >= 0) & (place < last_sale[-1])
    usual = np.maximum(3 * np.where(is_inner, place - last_sale, 0).max(axis=0), 0.1 * len(units))
    is_telling = (units > 0).sum(axis=0) >= FEWEST_PERIODS
    leading, trailing = ((units == 0) & each for each in (last_sale < 0, place > last_sale[-1]))
    return leading & is_telling & (leading.sum(axis=0) > usual), is_telling & (trailing.sum(axis=0) > usual)


def _table(place: Array, series: Array, units: Array, shape: tuple[int, int], period: float) -> Array:
    table, is_missing, is_given = (
        np.bincount(place * shape[1] + series, each, shape[0] * shape[1]).reshape(shape)
        for each in (np.nan_to_num(units), np.isnan(units), ~np.isnan(units))
    )
    table = without_dust(table)
    table[(is_missing > 0) & (is_given == 0)] = np.nan
    # A weekday that never has a record is a closed one.
    for weekday in range(7) if period == 1 else ():
        table[weekday::7, np.isnan(table[weekday::7]).all(axis=0) & ~np.isnan(table).all(axis=0)] = 0
    return table


def tabulate(records: Records, entries: Entries) -> DemandHistory:
    sieve, notes = entries.sieve, list(entries.notes)
    sieve.drop(entries.units < 0, "the quantity is negative, as a return is")
    if not (entries.units[sieve.kept] > 0).any():
        raise records.fault(
            None, f"no demand could be read: {describe_left_out(sieve.left_out) or 'all is 0'}", "Check the columns"
        )
    sieve.drop(strays(entries.days, sieve.kept), "the date is far from all the others")
    period, starts, place = find_periods(np.floor(entries.days[sieve.kept]))
    frame = pd.DataFrame({name: key[sieve.kept] for name, key in entries.keys.items()}, range(len(place)), dtype="str")
    series = frame.groupby(list(frame)).ngroup().to_numpy() if entries.keys else np.zeros(len(place), int)
    names = frame.iloc[np.unique(series, return_index=True)[1]].reset_index(drop=True)
    if len(starts) < FEWEST_PERIODS or len(starts) * len(names) > MOST_CELLS:
        problem = f"it has {len(starts):,} periods of {len(names):,} series"
        raise records.fault(None, problem, f"Give {FEWEST_PERIODS} periods or more, and up to {MOST_CELLS:,} in all")
    table = _table(place, series, entries.units[sieve.kept], (len(starts), len(names)), period)
    if gap := lone_gap(place, period):
        table[gap], (first, last) = np.nan, np.datetime_as_string(as_dates(starts[gap][[0, -1]]), "D")
        notes.append(
            (f"there is no row from {first} to {last}", "That time isn't counted; add a row of 0 in it if it should be")
        )
    unlaunched, has_ended = _runs_of_zeros(table)
    table[unlaunched] = np.nan
    whole = DemandHistory(period, starts, names, table, sieve.left_out, titles=entries.titles)
    if unlaunched.any():
        notes.append(
            (f"sales start late for {listed(whole.labels[unlaunched.any(axis=0)])}", "The time before isn't counted")
        )
    if (is_over := whole.is_discontinued).any():
        notes.append((f"sales have ended for {listed(whole.labels[is_over])}", "None are simulated"))
    if (is_quiet := has_ended & ~is_over).any():
        problem = f"sales have ended, or are out of season, for {listed(whole.labels[is_quiet])}"
        notes.append((problem, "They will go on, unless removed"))
    is_known = ~np.isnan(table).all(axis=0)
    return replace(whole, names=names[is_known].reset_index(drop=True), units=table[:, is_known], notes=tuple(notes))


def read_demand(
    source: TableSource,
    *,
    date: str | None = None,
    product: str | None = None,
    customer: str | None = None,
    quantity: str | None = None,
    skip: Sequence[str] = (),
    until: object = None,
    **how: Unpack[Spelling],
) -> DemandHistory:
    """Reads orders or sales with a row for each, a column for each product, or a column for each date.

    Columns with usual titles are found without being named. `skip` names columns to pass over, and only what came
    before `until` is read.
    """
    given = {"customer": customer, "product": product, "date": date, "quantity": quantity}
    records = Records.read(source, [*given.values(), *(each for usual in TITLES.values() for each in usual)], **how)
    entries = read_entries(records, given, skip)
    if until is not None:
        entries.sieve.drop(entries.days >= as_days(read_date(until)), "the date is too late")
    return tabulate(records, replace(entries, keys={name: in_one_case(cells) for name, cells in entries.keys.items()}))
