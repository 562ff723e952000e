"""DoubleML's forest on the IHDP files in a folder. Prints its mean error and its seconds."""

import json
import sys
import time
from pathlib import Path

import numpy as np
from doubleml import DoubleMLData, DoubleMLIRM
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

started, errors = time.perf_counter(), []
for file in Path(sys.argv[1]).glob("*.csv"):
    rows = np.loadtxt(file, delimiter=",")
    np.random.seed(0)
    forests = (
        kind(min_samples_leaf=5, random_state=0)
        for kind in (RandomForestRegressor, RandomForestClassifier)
    )
    found = DoubleMLIRM(
        DoubleMLData.from_arrays(rows[:, 5:], rows[:, 1], rows[:, 0]), *forests
    ).fit()
    errors.append(abs(found.coef[0] - (rows[:, 4] - rows[:, 3]).mean()))
print(json.dumps([np.mean(errors), time.perf_counter() - started]))
