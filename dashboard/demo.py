"""The example, with results for every page."""

from pathlib import Path

import scenarios
import twin
from dashboard import running
from dashboard.workspace.root import RUNS

MOST_FOR_BOTTLENECKS = 30
MOST_FOR_STRESS = 100
"""With 30, most outages would be left in doubt."""
OUTAGE_DAYS = 28


def prepare_demo(
    folder: Path, replications: int, report: running.StageProgress
) -> scenarios.Results:
    """Copies the example, and runs a comparison, a stress test and a search for bottlenecks on it.

    Args:
        folder: Where the example and its results go. A demo that is there already is resumed.
        replications: Of each scenario. The stress test takes at most 100, and bottlenecks 30.
        report: Is told each stage of the work, how much of it is done, and how much is planned.

    Returns:
        The comparison of the example's scenarios.
    """
    if not (folder / RUNS).is_dir():
        twin.copy_example(folder)
    model = twin.load(folder)
    runs = folder.resolve() / RUNS
    runs.mkdir(exist_ok=True)

    def run(study: str, **options: object) -> Path:
        return running.run_study(study, model, options, runs, report)

    compared = scenarios.Results.open(run("compare", replications=replications))
    run("stress", duration=OUTAGE_DAYS, replications=min(replications, MOST_FOR_STRESS))
    run("bottlenecks", replications=min(replications, MOST_FOR_BOTTLENECKS))
    running.replay(compared, twin.BASELINE, compared.worst(), runs)
    return compared
