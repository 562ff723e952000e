"""Simulates one saved replication again, with its trace."""

import twin
from scenarios.options import ReplayOptions, check_count
from scenarios.reader import ResultTables
from scenarios.runner import DETAIL, Runner, same_kpis
from scenarios.store import Manifest, Store
from scenarios.store.manifest import check_same_rules
from scenarios.workers import Variant


def replay(
    results: ResultTables, scenario: str, replication: int, options: ReplayOptions
) -> tuple[Store, Manifest]:
    """Raises InputError if the replication doesn't come out as it did."""
    check_same_rules(results.manifest, "A replay")
    model = results.model(scenario)
    seed = results.manifest["seed"]
    first = results.manifest["scenarios"][scenario]["first"]
    own = results.only(scenario)
    check_count("The replication", replication, first, first + own.replications - 1)

    processes = options.get("processes")
    again = twin.replicate(model, [replication], seed, wanted=(), processes=processes)
    saved = own.read("kpis", scenario)[replication - first :]
    if not same_kpis(again["kpis"], saved):
        raise twin.InputError(
            f"Replication {replication} doesn't come out as it did. "
            f"It needs {_made_with(results.manifest)}."
        )

    variant = Variant(scenario, first=int(replication))
    study = {"kind": "replay", "replication": variant.first}
    runner = Runner(model, study, DETAIL, [variant], seed=seed, workers=1, trace=True, **options)
    with runner:
        runner.fill([variant], 1)
        return runner.store, runner.seal({})


def _made_with(manifest: Manifest) -> str:
    software = [f"{name} {number}" for name, number in manifest["versions"].items()]
    processes = [f"the process {name}" for name in manifest["processes"]]
    return ", ".join([*software, *processes])
