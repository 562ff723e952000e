"""Forecasts a model's demand from its histories."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from twin.faults import Findings, InputError
from twin.fitting import FEWEST_PERIODS
from twin.forecasting import Scores, stretches
from twin.model.forecast_tables import ForecastTables, kept_forecasts, rates_of
from twin.model.model import Model, build
from twin.network import Resampler
from twin.options import option, reading_option
from twin.schema import TABLES
from twin.tables import read_sheet

QUANTILES = (0.05, 0.25, 0.5, 0.75, 0.95)
BACKTESTS = 4
MOST_BACKTESTS = 100
MOST_QUANTILES = 99
_DIGITS = 6


@dataclass(frozen=True, eq=False)
class Forecast:
    """What `twin.forecast` found. Each table names its rows' `customer` and `product`.

    Attributes:
        model: The one that was forecast.
        periods: A row for each `date` on which a period starts, with its `days`, the `mean`, and
            the quantiles, such as `p95`.
        history: A row for each past `date`, with the `quantity` sold, whether it was `in_stock`,
            and an estimate of what was `wanted`.
        backtest: How forecasts of the last periods would have done: the `periods` scored, their
            `units`, the `wape` and `bias`, the `naive_wape` of a moving average, the mean `pinball`
            loss of the quantiles, and the `coverage` of the 90% band.
        scores: The same for all series together. They are blank if the history is too short.
        notes: What the reader should know.
        means: The `mean` for each `date`, at least as far as the model's horizon.
    """

    model: Model
    periods: pd.DataFrame = field(repr=False)
    history: pd.DataFrame = field(repr=False)
    backtest: pd.DataFrame = field(repr=False)
    scores: dict[str, float]
    notes: tuple[str, ...]
    means: pd.DataFrame = field(repr=False)

    def __repr__(self) -> str:
        return f"<Forecast: {self.headline}>"

    @property
    def headline(self) -> str:
        """What was forecast, and how well that would have worked."""
        said = f"{len(self.backtest):,} series forecast from {self.periods.date.min():%Y-%m-%d}."
        if np.isnan(self.scores["wape"]):
            return f"{said} There is too little past demand for a backtest."
        return said + (
            " In the backtest, errors came to {wape:.0%} of demand, against {naive_wape:.0%} for a"
            " moving average, and the 90% band held {coverage:.0%} of periods."
        ).format(**self.scores)

    @property
    def table(self) -> pd.DataFrame:
        """The means as the model's `forecast` table, with its rows for other demand."""
        columns = ["customer", "product", "date"]
        new = self.means[columns].assign(quantity=self.means["mean"].round(_DIGITS))
        kept = kept_forecasts(self.model.network)
        return pd.concat([new, kept], ignore_index=True) if len(kept) else new

    def apply(self) -> Model:
        """Gives the model `table` as its forecast, so that its policies and plans expect that.

        Returns:
            The new model. No file is changed.
        """
        original = self.model.original
        sheet = read_sheet(self.table, TABLES["forecast"]).as_texts()
        sheets = {**original.sheets, "forecast": sheet}
        findings = Findings({name: each.file for name, each in sheets.items()})
        baseline = build(sheets, original.scenario_file, findings, original.source_name)
        return baseline.after(self.model.steps)


def forecast(
    model: Model,
    *,
    horizon: object = None,
    quantiles: Sequence[float] = QUANTILES,
    backtests: int = BACKTESTS,
    progress: Callable[[int, int], None] | None = None,
) -> Forecast:
    """Forecasts a distribution for each period of each demand that resamples a history.

    It follows the recent level, takes periods out of stock for the least that was wanted, and
    borrows from series that share a customer, a product or an attribute. A row's factor, `profile`,
    `first` and `last` apply on top.

    Args:
        model: Its `demand` has cells such as `resample(sales.quantity)`.
        horizon: How far to look from its start, in days or as `13 w`; by default, its own horizon.
        quantiles: The shares to give quantiles for, between 0 and 1.
        backtests: How many stretches at the history's end are forecast from what came before them.
            Each is 14 days, 6 weeks or 3 months long.
        progress: Is told how many fits are done, and how many are planned.

    Returns:
        The forecast. Its `apply()` makes it the model's `forecast` table.

    Raises:
        InputError: No demand resamples a history, or the model starts before that has 8 periods.

    Example:
        twin.forecast(model, horizon="13 w", quantiles=[0.5, 0.98]).periods
    """
    _check_options(quantiles, backtests)
    with reading_option("horizon"):
        days = model.network.settings.horizon if horizon is None else model.duration(horizon)
    if not days > 0:
        raise InputError(f"{option('horizon')} must be more than 0.")
    network = model.network
    if days > network.settings.horizon:
        network = model.with_horizon(days).network
    demand = network.demand
    if not demand.is_resampled.any():
        raise InputError(
            "No demand has a history to forecast from. Add one to the model, such as sales.csv, "
            "and write resample(sales.quantity) as the quantity in demand."
        )
    resamplers = list(dict.fromkeys(demand.resampler[demand.is_resampled]))
    parts = [ForecastTables(network, _checked(each)) for each in resamplers]
    tested = [stretches(part.known, backtests) for part in parts]
    planned = sum(map(len, tested))
    done = 0

    def count_fit() -> None:
        nonlocal done
        done += 1
        if progress:
            progress(done, planned)

    scores = [part.scores(each, count_fit) for part, each in zip(parts, tested, strict=True)]
    sums = pd.concat(scores, ignore_index=True)
    whole_run = network.settings.horizon
    totals = sums[list(Scores._fields)].sum().to_frame().T
    return Forecast(
        model=model,
        periods=pd.concat([part.periods(days, quantiles) for part in parts], ignore_index=True),
        history=pd.concat([part.history() for part in parts], ignore_index=True),
        backtest=sums[["customer", "product"]].join(rates_of(sums)),
        scores=rates_of(totals).iloc[0].to_dict(),
        notes=_notes(model, parts),
        # A table's last rate goes on, so a short one would hide the seasons after it.
        means=pd.concat([part.periods(whole_run, ()) for part in parts], ignore_index=True),
    )


def _check_options(quantiles: Sequence[float], backtests: int) -> None:
    if len(quantiles) > MOST_QUANTILES or not all(0 < share < 1 for share in quantiles):
        raise InputError(
            f"{option('quantiles')} takes up to {MOST_QUANTILES} shares between 0 and 1, "
            "such as 0.95."
        )
    if not 0 <= backtests <= MOST_BACKTESTS:
        raise InputError(f"{option('backtests')} must be from 0 to {MOST_BACKTESTS}.")


def _checked(resampler: Resampler) -> Resampler:
    if resampler.forecaster.known < FEWEST_PERIODS:
        raise InputError(
            f"{resampler.table} has under {FEWEST_PERIODS} periods before the model's start. "
            f"Set start to {resampler.history.end:%Y-%m-%d}, where it ends."
        )
    return resampler


def _notes(model: Model, parts: list[ForecastTables]) -> tuple[str, ...]:
    demand = model.network.demand
    notes = [note for part in parts for note in part.notes()]
    if others := int((demand.random & ~demand.is_resampled).sum()):
        notes.append(f"Rows of demand that resample no history are left out: {others:,}.")
    return tuple(notes)
