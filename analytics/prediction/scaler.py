"""Standard units for scikit-learn, whose trees work in single precision and pass over differences under 1e-7."""

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin

from analytics.scales import centre_and_spread

SAMPLE = 2000


class Scaler(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Unlike StandardScaler, it isn't led by one wild value; unlike RobustScaler, it scales a column of mostly 0."""

    def fit(self, x: np.ndarray, y: object = None) -> "Scaler":
        scales = []
        for column in np.asarray(x, float).T:
            sample = column[:: len(column) // SAMPLE + 1]
            scales.append(centre_and_spread(sample if np.ptp(sample) > 0 else column))
        self.centres_, self.spreads_ = np.transpose(scales)
        return self

    def transform(self, x: np.ndarray) -> np.ndarray:
        return np.asarray((np.asarray(x, float) - self.centres_) / self.spreads_)

    def inverse_transform(self, x: np.ndarray) -> np.ndarray:
        return np.asarray(x * self.spreads_ + self.centres_)
