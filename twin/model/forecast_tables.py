"""The forecast of one history, as tables by the model's customers and products."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
import pandas as pd

from twin.clock import DAY
from twin.forecasting import Scores, backtest
from twin.network import Ints, Network, Resampler, order_factors, order_ticks
from twin.tables import as_dates, as_days


class ForecastTables:
    """For the rows of a `network`'s demand that draw on a `resampler`.

    Attributes:
        known: The history before the model's start.
    """

    def __init__(self, network: Network, resampler: Resampler) -> None:
        self._network = network
        self._resampler = resampler
        self._forecaster = resampler.forecaster
        self._rows = network.demand[network.demand.resampler == resampler]
        self._start = as_days(network.settings.start)
        self.known = resampler.history.before(self._forecaster.known)

    def periods(self, days: float, quantiles: Sequence[float]) -> pd.DataFrame:
        """Each period whose order is placed within so many `days`, or else the first."""
        rows = self._rows
        past = self._forecaster.past
        # A forecast's last rate goes on, and a lone row's is spread over the horizon. So give two.
        placed = order_ticks(rows, past.period, max(days, past.period))
        is_wanted = (placed <= days * DAY) | (np.arange(len(placed)) < 2)[:, None]
        factors = order_factors(rows, self._network.profiles, rows.own_profile, placed, np.inf)
        row, place = np.nonzero(is_wanted.T)
        dates = self._start + placed[place, row] / DAY
        law, law_rows = self._resampler.law_at(dates)
        law = law.take(law_rows, rows.series[row])
        factor = factors[place, row]
        number = past.period_of(dates)
        starts = past.start_of(number)
        return self._names(row).assign(
            date=as_dates(starts),
            days=past.start_of(number + 1) - starts,
            mean=law.mean * factor,
            **{f"p{100 * share:g}": law.quantile(share) * factor for share in sorted(quantiles)},
        )

    def history(self) -> pd.DataFrame:
        """Each known period, times its row's factor."""
        known = self.known
        row, period = np.indices((len(self._rows), len(known.days))).reshape(2, -1)
        cells = (period, self._rows.series[row])
        factor = self._rows.series_factor[row]
        sold_out = np.zeros(len(row), bool) if known.sold_out is None else known.sold_out[cells]
        sold = known.units[cells]
        return self._names(row).assign(
            date=as_dates(known.days)[period],
            quantity=np.where(sold_out, np.nan_to_num(sold), sold) * factor,
            in_stock=~sold_out,
            wanted=self._forecaster.past.units[cells] * factor,
        )

    def scores(self, tested: list[range], count_fit: Callable[[], None]) -> pd.DataFrame:
        """Each row's `Scores` over the `tested` stretches. `count_fit` is called after each."""
        sums = np.zeros((len(Scores._fields), len(self.known.names)))
        for scores in backtest(self.known, self._forecaster.groupings, tested):
            sums += scores
            count_fit()
        table = pd.DataFrame(sums.T[self._rows.series], columns=Scores._fields)
        in_units = table.columns.difference(["periods", "covered"])
        table[in_units] = table[in_units].mul(self._rows.series_factor, axis=0)
        return self._names(np.arange(len(table))).join(table)

    def notes(self) -> Iterator[str]:
        """If the history doesn't end where the model starts."""
        history = self._resampler.history
        name = self._resampler.table
        gap = self._start - as_days(history.end)
        if len(self.known.days) < len(history.days):
            yield f"{name} runs on past the model's start. Those periods set seasons, but no level."
        elif gap >= 2 * history.period:
            yield f"{name} ends {gap:,.0f} days before the model's start."

    def _names(self, row: Ints) -> pd.DataFrame:
        return _names_of(self._network, self._rows.customer[row], self._rows.product[row])


def rates_of(sums: pd.DataFrame) -> pd.DataFrame:
    """The measures of a backtest, from the `sums` of its `Scores`."""
    units = sums.units.where(sums.units > 0)
    periods = sums.periods.where(sums.periods > 0)
    return pd.DataFrame(
        {
            "periods": sums.periods.astype(int),
            "units": sums.units,
            "wape": sums.error / units,
            "bias": sums.forecast / units - 1,
            "naive_wape": sums.naive_error / units,
            "pinball": sums.pinball / periods,
            "coverage": sums.covered / periods,
        }
    )


def kept_forecasts(network: Network) -> pd.DataFrame:
    """The rows of the `network`'s forecast for demand that resamples no history."""
    rows = network.forecast
    rows = rows[~np.isin(rows.demand, np.flatnonzero(network.demand.is_resampled))]
    dates = as_dates(as_days(network.settings.start) + rows.date)
    return _names_of(network, rows.customer, rows.product).assign(
        date=dates, quantity=rows.quantity
    )


def _names_of(network: Network, customers: Ints, products: Ints) -> pd.DataFrame:
    sites = pd.array(network.sites.site, dtype="str")
    names = pd.array(network.products.product, dtype="str")
    return pd.DataFrame({"customer": sites.take(customers), "product": names.take(products)})
