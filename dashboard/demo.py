"""The example, with results for every page."""

from pathlib import Path

import scenarios
import twin
from dashboard import running
from dashboard.workspace.root import RUNS

MOST_FOR_STUDIES = 30
OUTAGE_DAYS = 28


def prepare_demo(
    folder: Path, replications: int, report: running.StageProgress
) -> scenarios.Results:
    """Copies the example, and runs a comparison, a stress test and a search for bottlenecks on it.

    Args:
        folder: Where the example and its results go. A demo that is there already is resumed.
        replications: Of each scenario. The other studies take at most 30.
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
    few = min(replications, MOST_FOR_STUDIES)
    run("stress", duration=OUTAGE_DAYS, replications=few)
    run("bottlenecks", replications=few)
    running.replay(compared, twin.BASELINE, compared.worst(), runs)
    return compared
