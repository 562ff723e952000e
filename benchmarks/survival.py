"""How often a default stress test's intervals hold the times that 2,000 replications give.

It shuts a supplier and a plant of the example for four weeks, once for each seed, and fails unless
each of the four times is held for 85% of the seeds: 34 of 40.
"""

import argparse
import math
import sys
import tempfile
import time
from pathlib import Path

import pandas as pd

import scenarios
import twin

TIMES = ("time_to_survive", "time_to_recover")
DURATION = 28
REFERENCE_REPLICATIONS = 2000
REFERENCE_SEED = 1_000_000
LEAST_SHARE = 0.85


def stress(model: twin.Model, shut: list[str], seed: int, count: int | None) -> pd.DataFrame:
    """The times by target. One that never comes is infinite."""
    found = scenarios.stress(model, DURATION, replications=count, shut=shut, seed=seed).stress
    columns = [f"{name}{end}" for name in TIMES for end in ("", "_low", "_high")]
    times = found.set_index("target")[[*columns, "replications", "tight"]]
    # A recovery of 0 days that is in doubt is blank too, but it has an upper end.
    is_zero = times.time_to_recover.isna() & times.time_to_recover_high.notna()
    times.loc[is_zero, "time_to_recover"] = 0
    return times.fillna(math.inf).loc[shut]


def coverage(runs: pd.DataFrame, reference: pd.DataFrame) -> pd.DataFrame:
    """A row for each target and time."""
    rows = []
    for target, own in runs.groupby("target"):
        for name in TIMES:
            value = reference[name][target]
            low = own[f"{name}_low"]
            high = own[f"{name}_high"]
            rows.append(
                {
                    "target": target,
                    "time": name,
                    "reference": value,
                    "held": int(((low <= value) & (value <= high)).sum()),
                    "median low": low.median(),
                    "median high": high.median(),
                    "tight": int(own.tight.sum()),
                    "mean replications": own.replications.mean(),
                }
            )
    return pd.DataFrame(rows)


def main() -> int:
    """Prints each seed's times as they come, and then the coverage."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=40)
    parser.add_argument("--shut", nargs="+", default=["Supplier-3", "Plant-A"])
    parser.add_argument("--horizon", type=int, help="Fewer days than the example's, to save time.")
    given = parser.parse_args()
    started = time.process_time()
    with tempfile.TemporaryDirectory() as folder:
        twin.copy_example(Path(folder) / "example")
        model = twin.load(Path(folder) / "example")
        if given.horizon:
            edit = {"table": "settings", "set": {"horizon": given.horizon}}
            model = model.edited(edit, name="shorter")
        reference = stress(model, given.shut, REFERENCE_SEED, REFERENCE_REPLICATIONS)
        print(reference.to_string(), flush=True)
        runs = []
        for seed in range(given.seeds):
            runs.append(stress(model, given.shut, seed, None))
            print(runs[-1].assign(seed=seed).to_string(header=False, index_names=False), flush=True)
    table = coverage(pd.concat(runs), reference)
    print(table.to_string(index=False))
    print(f"{given.seeds} seeds took {time.process_time() - started:,.0f} CPU seconds.")
    return int((table.held < LEAST_SHARE * given.seeds).any())


if __name__ == "__main__":
    sys.exit(main())
