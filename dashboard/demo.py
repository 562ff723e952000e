"""The example, with results for every page."""

from pathlib import Path

import scenarios
import twin
from dashboard import studies
from dashboard.workspace.root import RUNS

MOST_FOR_STUDIES = 30


def prepare_demo(folder: Path, replications: int, report: studies.Report) -> scenarios.Results:
    """Copies the example to `folder`, unless it is there already, and returns the comparison of its scenarios."""
    model = twin.load(folder if (folder / RUNS).is_dir() else twin.copy_example(folder))
    runs, few = folder.resolve() / RUNS, {"replications": min(replications, MOST_FOR_STUDIES)}
    runs.mkdir(exist_ok=True)
    compared = scenarios.Results.open(
        studies.run_study("compare", model, {"replications": replications}, runs, report)
    )
    studies.run_study("stress", model, {"duration": 28} | few, runs, report)
    studies.run_study("bottlenecks", model, few, runs, report)
    studies.replay(compared, twin.BASELINE, compared.worst(), runs)
    return compared
