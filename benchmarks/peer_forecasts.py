"""statsforecast's quantiles for the backtests in one file, written to another."""

import sys
import time
import warnings

import numpy as np
import pandas as pd
from statsforecast.models import ADIDA, AutoETS, SeasonalNaive
from statsforecast.utils import ConformalIntervals

LEVELS = [50, 80, 90]
QUANTILES = ["lo-90", "lo-80", "lo-50", "mean", "hi-50", "hi-80", "hi-90"]


def quantiles(model, series, ahead):
    """A series that is too short for the `model` gets those of its own values."""
    try:
        found = model.forecast(series, ahead, level=LEVELS)
        table = np.array([found[name] for name in QUANTILES])
        if np.isfinite(table).all():
            return table
    except (ValueError, NotImplementedError, IndexError):
        pass
    own = np.quantile(series if len(series) else [0], [0.05, 0.1, 0.25, 0.5, 0.75, 0.9, 0.95])
    return np.repeat(own[:, None], ahead, axis=1)


def without_gaps(units):
    """From the first period that is known, with later gaps bridged."""
    return pd.Series(units).interpolate().dropna().to_numpy(copy=True)


warnings.simplefilter("ignore")
given = np.load(sys.argv[1])
ahead = int(given["ahead"])
season = int(given["season"])
models = {
    "AutoETS": AutoETS(season_length=season if season <= 24 else 1),
    "seasonal naive": SeasonalNaive(season),
    "ADIDA": ADIDA(prediction_intervals=ConformalIntervals(n_windows=8, h=ahead)),
}
pasts = [[without_gaps(each) for each in given["units"][:start].T] for start in given["starts"]]
answers = {}
for name, model in models.items():
    quantiles(model, np.arange(200.0) % 5, ahead)
    started = time.process_time()
    found = [[quantiles(model, series, ahead) for series in past] for past in pasts]
    answers[f"{name} seconds"] = time.process_time() - started
    answers[name] = np.array(found)
np.savez(sys.argv[2], **answers)
