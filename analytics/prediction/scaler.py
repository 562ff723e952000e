"""Standard units for scikit-learn, whose trees pass over differences under 1e-7."""

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin

from analytics.frames import thinned
from analytics.scales import centre_and_spread

SAMPLE = 2000


class Scaler(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Scales by medians.

    Unlike StandardScaler, it isn't led by one wild value. Unlike RobustScaler, it scales a column
    that is mostly 0.
    """

    def fit(self, x: np.ndarray, y: object = None) -> "Scaler":
        """Learns each column's centre and spread, from a sample if that varies."""
        scales = []
        for column in np.asarray(x, float).T:
            sample = thinned(column, SAMPLE)
            varies = np.ptp(sample) > 0
            scales.append(centre_and_spread(sample if varies else column))
        self.centres_, self.spreads_ = np.transpose(scales)
        return self

    def transform(self, x: np.ndarray) -> np.ndarray:
        """To standard units."""
        centred = np.asarray(x, float) - self.centres_
        return np.asarray(centred / self.spreads_)

    def inverse_transform(self, x: np.ndarray) -> np.ndarray:
        """Back to the table's units."""
        return np.asarray(x * self.spreads_ + self.centres_)
