"""Past demand as a table of periods by series, from a file in any of the usual layouts."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Unpack

import numpy as np
import pandas as pd

from twin import spelling
from twin.faults import InputError
from twin.fitting.fits import Fits, Spelling
from twin.fitting.samples import Samples
from twin.fitting.seasons import MONTH, Seasons
from twin.tables import Array, Records, Sieve, Single, account, as_dates, as_days, read_date

Note = tuple[str, str]
"""What was noticed, and what follows."""
MOST_CELLS = 100_000_000
FEWEST_PERIODS = 8
TITLES = {
    "date": ("date", "order date", "ordered", "day", "week", "month", "period"),
    "product": ("product", "item", "sku", "part", "article", "material"),
    "customer": ("customer", "store", "client"),
    "quantity": ("quantity", "qty", "units", "demand", "sales", "order quantity"),
}
_NO_PRODUCT = re.compile(
    r"(grand_?|sub_?)?total|sum|year|quarter|month|week|(week_?)?day(_name|_of_week)?|hour|id|index"
)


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
        patterns = np.array(["smooth", "erratic", "intermittent", "lumpy", "none"])
        return self.names.assign(
            periods=frame.count(),
            mean=frame.mean(),
            zeros=zeros,
            pattern=patterns[np.where(sizes.count() > 0, 2 * is_rare + is_uneven, 4)],
            distribution=self.fits().table.distribution,
            weekday_swing=np.ptp(seasons.weekdays, axis=0),
            month_swing=np.ptp(seasons.months, axis=0),
            yearly_trend=365.25 * seasons.slope,
        )


def _periods(days: Array) -> tuple[float, Array, Array]:
    """The length of a period, the days that start each, and the period of each of `days`."""
    distinct = np.unique(days)
    stamps = pd.DatetimeIndex(as_dates(distinct))
    if len(distinct) > 2 and (stamps.day.nunique() == 1 or stamps.is_month_end.all()):
        months = as_dates(days).astype("datetime64[M]")
        starts = np.arange(months.min(), months.max() + 1).astype("datetime64[D]").astype(float)
        return MONTH, starts, (months - months.min()).astype(int)
    period = 7 if len(distinct) > 2 and not (np.diff(distinct) % 7).any() else 1
    return period, np.arange(distinct[0], distinct[-1] + 1, period), ((days - distinct[0]) // period).astype(int)


def _runs_of_zeros(units: Array) -> tuple[Array, Array]:
    """Whether each series' first, and last, run of zeros is far longer than any between its sales."""
    place = np.arange(len(units))[:, None]
    last_sale = np.maximum.accumulate(np.where(units > 0, place, -1), axis=0)
    is_inner = (last_sale >= 0) & (place < last_sale[-1])
    usual = np.maximum(3 * np.where(is_inner, place - last_sale, 0).max(axis=0), 0.1 * len(units))
    is_telling = (units > 0).sum(axis=0) >= FEWEST_PERIODS
    leading, trailing = ((units == 0) & each for each in (last_sale < 0, place > last_sale[-1]))
    return leading & is_telling & (leading.sum(axis=0) > usual), is_telling & (trailing.sum(axis=0) > usual)


def _listed(names: Sequence[str] | Array) -> str:
    return ", ".join(names[:5]) + f" and {len(names) - 5:,} more" * (len(names) > 5)


def _tabulate(
    records: Records, days: Array, keys: Mapping[str, Array], units: Array, sieve: Sieve, notes: Sequence[Note] = ()
) -> DemandHistory:
    """Takes an entry for each cell or row; NaN `units` mark a period as unrecorded."""
    sieve.drop(units < 0, "the quantity is negative, as a return is")
    if not (units[sieve.kept] > 0).any():
        raise records.fault(
            None, f"no demand could be read: {account(sieve.left_out) or 'all is 0'}", "Check the columns"
        )
    period, starts, place = _periods(np.floor(days[sieve.kept]))
    frame = pd.DataFrame({name: key[sieve.kept] for name, key in keys.items()}, range(len(place)), dtype="str")
    series = frame.groupby(list(keys)).ngroup().to_numpy() if keys else np.zeros(len(place), int)
    names = frame.iloc[np.unique(series, return_index=True)[1]].reset_index(drop=True)
    if len(starts) < FEWEST_PERIODS or len(starts) * len(names) > MOST_CELLS:
        problem = f"it has {len(starts):,} periods of {len(names):,} series"
        raise records.fault(None, problem, f"Give {FEWEST_PERIODS} periods or more, and up to {MOST_CELLS:,} in all")
    cells, units = place * len(names) + series, units[sieve.kept]
    table, is_missing, is_given = (
        np.bincount(cells, each, len(starts) * len(names)).reshape(len(starts), -1)
        for each in (np.nan_to_num(units), np.isnan(units), ~np.isnan(units))
    )
    table = np.where(np.abs(table - table.round()) <= 1e-12 * table, table.round(), table)
    table[(is_missing > 0) & (is_given == 0)] = np.nan
    unlaunched, has_ended = _runs_of_zeros(table)
    table[unlaunched] = np.nan
    labels = np.array([" / ".join(row) or "the series" for row in names.to_numpy().tolist()])
    notes = list(notes)
    if unlaunched.any():
        notes.append(
            (f"sales start late for {_listed(labels[unlaunched.any(axis=0)])}", "The time before isn't counted")
        )
    if has_ended.any():
        notes.append((f"sales seem to have ended for {_listed(labels[has_ended])}", "They will go on, unless removed"))
    is_known = ~np.isnan(table).all(axis=0)
    names = names[is_known].reset_index(drop=True)
    return DemandHistory(period, starts, names, table[:, is_known], sieve.left_out, tuple(notes))


def _entries(records: Records, columns: Sequence[str], sieve: Sieve) -> Array:
    """A blank is a period without a record."""
    return sieve.require(records.numbers(*columns), may_be_blank=True)


def read_sales(
    records: Records, date: str, quantity: str, keys: Mapping[str, str], until: float = np.inf
) -> DemandHistory:
    """From the long layout: a row for each order, or for each period and series."""
    sieve, names = Sieve(len(records)), {name: records.texts(title) for name, title in keys.items()}
    days, units = sieve.require(records.dates(date)[0]), _entries(records, [quantity], sieve)
    for name, cells in names.items():
        sieve.drop(cells == "", f"{records.title(keys[name])} is blank")
    sieve.drop(days >= until, "the date is too late")
    return _tabulate(records, days, names, units, sieve)


def _read_wide(
    records: Records, columns: list[str], days: Array, keys: Mapping[str, Array], until: float, notes: list[Note]
) -> DemandHistory:
    sieve = Sieve(len(days))
    sieve.drop(np.isnan(days), "the date is blank or unreadable")
    sieve.drop(days >= until, "the date is too late")
    sieve.drop(
        pd.Series(keys["product"], dtype="str").str.fullmatch(r"(?i)(grand |sub)?total|").to_numpy(), "it is a total"
    )
    units = _entries(records, columns, sieve)
    # A pivot table leaves its zeros blank.
    return _tabulate(records, days, keys, units if (units == 0).any() else np.nan_to_num(units), sieve, notes)


def _by_product(
    records: Records, date: str, keys: Mapping[str, str], skip: Sequence[str], until: float
) -> DemandHistory:
    others = [title for title in records.titles if title not in (date, *keys.values(), *skip)]
    columns = [
        title
        for title in others
        if not _NO_PRODUCT.fullmatch(spelling.keyword(title))
        and np.mean([bool(spelling.readings(text)) for text in pd.unique(records.texts(title))[:50] if text] or 0) > 0.5
    ]
    if not columns:
        raise records.fault(None, "it has no column of quantities", "Name one with --quantity")
    notes = []
    if rest := [title for title in others if title not in columns]:
        notes.append((f"these columns don't seem to be products: {_listed(rest)}", "They are ignored"))
    if twice := [
        title for title in columns if (stem := re.sub(r"\.1$| \(\d+\)$", "", title)) != title and stem in columns
    ]:
        notes.append((f"{_listed(twice)} may repeat an earlier column", "It counts as a product of its own"))
    names = {name: np.tile(records.texts(title), len(columns)) for name, title in keys.items()}
    names["product"] = np.repeat(np.array(columns, object), len(records))
    return _read_wide(records, columns, np.tile(records.dates(date)[0].values, len(columns)), names, until, notes)


def _by_date(records: Records, dates: Array, keys: Mapping[str, str], until: float) -> DemandHistory:
    columns = [title for title, day in zip(records.titles, dates, strict=True) if not np.isnan(day)]
    if "product" not in keys and (first := records.titles[0]) in (*columns, *keys.values()):
        raise records.fault(first, "no column names the products", "Name one with --product")
    keys = {**keys, "product": keys.get("product", records.titles[0])}
    names = {name: np.tile(records.texts(title), len(columns)) for name, title in keys.items()}
    return _read_wide(records, columns, np.repeat(dates[~np.isnan(dates)], len(records)), names, until, [])


def _date_column(records: Records) -> str:
    for title in records.titles[:20]:
        sample = replace(records, sheet=replace(records.sheet, cells=records.sheet.cells[[title]][:50]), day_first=True)
        if np.isfinite(sample.dates(title)[0].values).mean() > 0.8:
            return title
    raise records.fault(None, "no column holds dates, and the titles aren't dates", "Name one with --date")


def read_demand(
    source: Single,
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

    Columns with usual titles are found without being named. `skip` names columns that are no products, and only what
    came before `until` is read.
    """
    given = {"customer": customer, "product": product, "date": date, "quantity": quantity}
    records = Records.read(source, [*given.values(), *(each for usual in TITLES.values() for each in usual)], **how)
    found = {name: records.title(title) if title else records.find(*TITLES[name]) for name, title in given.items()}
    keys = {name: title for name in ("customer", "product") if (title := found[name])}
    last = np.inf if until is None else as_days(read_date(until))
    dated_titles = records.transposed_titles().dates("title")[0].values
    if not (date or quantity) and np.isfinite(dated_titles).mean() > 0.5:
        return _by_date(records, dated_titles, keys, last)
    date = records.title(date) if date else records.find(*TITLES["date"][:3]) or _date_column(records)
    if found["quantity"]:
        return read_sales(records, date, found["quantity"], keys, last)
    if "product" in keys:
        raise InputError(
            f"{records.sheet.file}: name the column of quantities with --quantity: {_listed(records.titles)}."
        )
    return _by_product(records, date, keys, list(map(records.title, skip)), last)
