"""Rolling backtests of our forecasts, beside statsforecast's."""

import subprocess
import time
from pathlib import Path

import numpy as np
from demand_data import histories

from twin.forecasting import Forecaster, Scores, stretches
from twin.forecasting.backtest import SCORED_SHARES, pinball, score

STRETCHES = 6
SEASON = {"day": 7, "week": 52, "month": 12}
PEERS = ("AutoETS", "seasonal naive", "ADIDA")
HEADING = f"history | our loss | {' | '.join(PEERS)} | our 90% band holds | our seconds | AutoETS's"


def ours(history, groupings, tested):
    """Our scores, and the seconds to fit and give the quantiles."""
    seconds = 0
    scores = []
    for stretch in tested:
        started = time.process_time()
        law = Forecaster(history.before(stretch.start), groupings).law(np.array(stretch))
        for share in SCORED_SHARES:
            law.quantile(share)
        seconds += time.process_time() - started
        scores.append(score(law, history.demand_seen[stretch], 0))
    return Scores(*np.sum(scores, axis=(0, 2))), seconds


def of_peers(history, tested, python, scratch):
    """Each peer's loss and seconds. Its quantiles are cut at 0, and rounded if that helps."""
    asked = Path(scratch, "asked.npz")
    answered = Path(scratch, "answered.npz")
    starts = [stretch.start for stretch in tested]
    season = SEASON[history.unit]
    np.savez(asked, units=history.demand_seen, starts=starts, ahead=len(tested[0]), season=season)
    subprocess.run(
        [python, Path(__file__).with_name("peer_forecasts.py"), asked, answered], check=True
    )
    answers = np.load(answered)
    came = np.array([history.demand_seen[stretch].T for stretch in tested])[:, :, None]
    shares = np.array(SCORED_SHARES)[:, None]
    found = {}
    for name in PEERS:
        quantiles = answers[name].clip(0)
        loss = min(
            np.nanmean(pinball(each, came, shares)) for each in (quantiles, quantiles.round())
        )
        found[name] = loss, float(answers[f"{name} seconds"])
    return found


def rows(data, peers, scratch):
    if not (data and peers):
        return
    for name, (history, groupings) in histories(data).items():
        tested = stretches(history, STRETCHES)
        scores, seconds = ours(history, groupings, tested)
        others = of_peers(history, tested, peers, scratch)
        losses = [scores.pinball / scores.periods, *(loss for loss, _ in others.values())]
        yield (
            name,
            *(f"{loss:.3g}" for loss in losses),
            f"{scores.covered / scores.periods:.0%}",
            f"{seconds:.2g}",
            f"{others['AutoETS'][1]:.3g}",
        )
