"""What to order and make today."""

from collections.abc import Callable

import numpy as np

import twin
from optimizer.advice import reports
from optimizer.advice.advice import Advice
from optimizer.advice.chain import Chain
from optimizer.advice.sizing import Sizing
from optimizer.goal import read_targets
from twin import toolkit

MOST_REPLICATIONS = 20_000
_STEPS = 100


def advise(
    model: twin.Model,
    fill_rate: float | str | None = None,
    replications: int | None = None,
    seed: int = 0,
    progress: Callable[[int, int], None] | None = None,
) -> Advice:
    """Sizes today's orders and jobs, by simulating from the model's opening stock and pipeline.

    Today is the model's `start`. Each stock that is reviewed then gets the order of least expected
    cost, within its minimum, multiple and capacity. No draw of any run, no later disruption and no
    row of `replay` is used.

    Args:
        model: The chain as it stands, under any scenario.
        fill_rate: A target for each stock that serves customers, such as 0.95 or "95%", in place of
            the least cost. A stock whose shortages cost nothing has 95% by default.
        replications: How many futures to try the orders on. By default 600, and for a large model
            fewer.
        seed: Another seed gives other futures.
        progress: Is told how much is done, and how much is planned.

    Returns:
        The orders with their reasons, and each stock's outlook.

    Raises:
        InputError: If the fill rate or the number of replications is out of range.

    Example:
        advice = optimizer.advise(twin.load("my-chain"))
        advice.save("today")
    """
    target = _read_target(fill_rate)
    if replications is not None and not 1 <= replications <= MOST_REPLICATIONS:
        name = toolkit.option("replications")
        raise twin.InputError(f"Give {name} from 1 to {MOST_REPLICATIONS:,}.")
    if model.tolerated:
        raise twin.ModelError(model.tolerated)

    def half(number: int) -> Callable[[int, int], None]:
        def report(done: int, planned: int) -> None:
            if progress:
                progress(int(_STEPS * (number + done / planned) / 2), _STEPS)

        return report

    chain = Chain(model, target, replications, seed, half(0))
    sizing = Sizing(chain, half(1))
    ordering = np.flatnonzero(sizing.units > 0)
    good_units = (sizing.units * chain.sources.mean_yield)[ordering]
    trial = toolkit.TrialOrders(ordering, good_units, chain.rhythms.first[ordering])
    placed = chain.rehearsal.place(trial)
    arrivals = chain.lead_times.likely_arrivals(trial)[np.searchsorted(ordering, placed.stock)]
    stocks = reports.stock_table(chain, sizing, placed)
    return Advice(
        model=model,
        orders=reports.order_table(chain, placed, stocks, arrivals),
        stocks=stocks.reset_index(drop=True),
        levels=reports.level_table(chain, sizing),
        plan=reports.plan_table(chain, placed),
        next_reviews=reports.next_reviews(chain),
        fill_rate=target,
        replications=chain.futures.paths,
        seed=seed,
        warnings=reports.warnings(chain, sizing),
    )


def _read_target(fill_rate: float | str | None) -> float | None:
    if fill_rate is None:
        return None
    target = read_targets({"fill_rate": fill_rate})["fill_rate"]
    if not 0 < target <= 1:
        name = toolkit.option("fill_rate")
        raise twin.InputError(f"Give {name} above 0 and at most 1, such as 0.95.")
    return target
