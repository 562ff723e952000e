"""Times the engine: beside its peers, on models of several shapes, and in batches."""

import itertools
import json
import statistics
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import workloads
from measure import REPEATS, command_line, median, seconds, table

import scenarios
import twin

REMEDIES = ["flexible-machine", "weekends", "third-shift"]
TREES = {
    # warehouses, stores each, our replications, each peer's replications
    "tree-40": (4, 10, 3000, {"cimba": 200, "simpy": 20, "supplynetpy": 1}),
    "tree-10000": (100, 100, 6, {"cimba": 1}),
}


def saved(tables, folder):
    folder.mkdir()
    for name, frame in tables.items():
        frame.to_csv(folder / f"{name}.csv", index=False)
    return folder


def batch(model, replications, workers, **options):
    """What `twin run --out` does once it has loaded the model. Returns the seconds and the KPIs."""
    with tempfile.TemporaryDirectory() as out:
        started = time.perf_counter()
        results = scenarios.run(model, replications, workers=workers, out=out, **options)
        results.summary()
        return time.perf_counter() - started, results.kpis


def peer(python, name, *arguments):
    command = [python, Path(__file__).with_name("peers.py"), name, *map(str, arguments)]
    return json.loads(
        subprocess.run(command, check=True, capture_output=True, text=True).stdout.splitlines()[-1]
    )


def against_peers(options, scratch):
    rows = []
    for name, (warehouses, stores, replications, peers) in TREES.items():
        model = twin.load(workloads.tree(warehouses, stores))
        twin.prepare(model)
        peers = peers if options.peers else {}
        # Everyone takes turns, so that a busy spell on the machine falls on all alike.
        rounds = [
            {workers: batch(model, replications, workers) for workers in (1, 2)}
            | {
                other: peer(options.peers, other, warehouses, stores, count)
                for other, count in peers.items()
            }
            for _ in range(REPEATS)
        ]
        kpis = rounds[0][1][1]
        orders, fill_rate = kpis.orders.sum(), kpis.fill_rate.mean()
        rates = {
            workers: statistics.median(orders / found[workers][0] for found in rounds)
            for workers in (1, 2)
        }
        scaling = statistics.median(found[1][0] / found[2][0] for found in rounds)
        rows.append((name, "chaintwin", f"{rates[1] / 1e6:.3g}", f"{fill_rate:.4f}", ""))
        rows.append(
            (
                name,
                "chaintwin, two workers",
                f"{rates[2] / 1e6:.3g}",
                "the same",
                f"({scaling:.2f}x one)",
            )
        )
        for other, count in peers.items():
            theirs = rounds[0][other]["fill_rate"]
            # Four standard errors, and 0.001 more since a store in cimba has only one order under way at a time.
            if (
                abs(theirs - fill_rate)
                > 4 * kpis.fill_rate.std() * (1 / count + 1 / replications) ** 0.5 + 0.001
            ):
                sys.exit(
                    f"{other} got a fill rate of {theirs} on {name}, and we got {fill_rate:.5f}"
                )
            rate = statistics.median(found[other]["orders_per_second"] for found in rounds)
            rows.append(
                (name, other, f"{rate / 1e6:.3g}", f"{theirs:.4f}", f"{rates[1] / rate:,.1f}x")
            )
    table("model | engine | million orders a second | fill rate | our lead", rows)


def shapes(options, scratch):
    built = {
        "tree-40": workloads.tree(4, 10),
        "tree-10000": workloads.tree(100, 100),
        "generated, 2,000 products and 52 sites": twin.generate_chain(products=2000),
        "overloaded line, 200 products": workloads.overloaded_line(200),
        "overloaded line, 2,000 products": workloads.overloaded_line(2000),
        "starved component, 200 products": workloads.starved_component(200),
        "starved component, 2,000 products": workloads.starved_component(2000),
    }
    folders = {"the example": twin.copy_example(scratch / "example")} | {
        name: saved(tables, scratch / name) for name, tables in built.items()
    }
    if options.real:
        folders |= {folder.name: folder for folder in sorted(options.real.iterdir())}
    models = {name: twin.load(folder) for name, folder in folders.items()}
    events = {name: twin.Simulation(model).run().event_count for name, model in models.items()}
    counts = {name: 1 + 5_000_000 // events[name] for name in models}
    # The models take turns, so that a busy spell on the machine falls on all alike.
    rounds = [
        {
            name: (
                seconds(partial(load_and_prepare, folders[name])),
                batch(model, counts[name], 1)[0] / counts[name],
            )
            for name, model in models.items()
        }
        for _ in range(3)
    ]
    rows = []
    for name, folder in folders.items():
        loading, each = (
            statistics.median(found[name][place] for found in rounds) for place in (0, 1)
        )
        memory = command_line("run", folder, "-n", 2, "--out", scratch / f"{name} out")
        figures = (
            f"{loading * 1e3:,.0f}",
            f"{each * 1e3:,.1f}",
            f"{events[name]:,}",
            f"{events[name] / each / 1e6:.1f}",
        )
        rows.append((name, *figures, f"{memory:,.0f}"))
    table(
        "model | load, ms | replication, ms | events | million events a second | peak MB, two workers",
        rows,
    )


def load_and_prepare(folder):
    twin.prepare(twin.load(folder))


def the_example(options, scratch):
    model = twin.example()
    study = statistics.median(
        batch(model, 200, 2, scenario=[twin.BASELINE, *REMEDIES])[0] for _ in range(3)
    )

    def in_memory(**options):
        return median(lambda: twin.replicate(model, [0], **options), 3)

    ways = {
        "a replication": in_memory,
        "with the daily series by site and family": lambda: in_memory(daily_by=("site", "family")),
        "with the trace, as a table in memory": lambda: in_memory(trace=True),
        "with the trace, saved as Parquet": lambda: batch(model, 4, 1, trace=True)[0] / 4,
    }
    timings = [[way() for way in ways.values()] for _ in range(7)]
    each = [statistics.median(column) for column in zip(*timings, strict=True)]
    table(
        "the example | time",
        [
            (
                "the baseline and three remedies, 200 replications each, two workers",
                f"{study:.1f} s",
            ),
            *(
                (name, f"{taken * 1e3:.0f} ms ({taken / each[0]:.2f}x)")
                for name, taken in zip(ways, each, strict=True)
            ),
        ],
    )


def start_up(options, scratch):
    small = "run", saved(workloads.tree(1, 2), scratch / "small"), "-n", 10
    imports = [sys.executable, "-c", "import pandas, numba, pyarrow"]
    pairs = [
        (
            seconds(lambda: subprocess.run(imports, check=True)),
            seconds(lambda: command_line(*small)),
        )
        for _ in range(9)
    ]
    bare, ours = map(statistics.median, zip(*pairs, strict=True))
    first = seconds(lambda: command_line(*small, NUMBA_CACHE_DIR=str(scratch / "cache")))
    table(
        "start-up | seconds",
        [
            ("`import pandas, numba, pyarrow`", f"{bare:.2f}"),
            ("a small `twin run`, start to finish", f"{ours:.2f} ({ours / bare:.2f}x the import)"),
            ("the first `twin run`, which compiles", f"{first:.0f}"),
        ],
    )


def batches(options, scratch):
    rows = []
    for name, model, count, chunk in (
        ("the example", twin.example(), 60, 6),
        ("tree-40", twin.load(workloads.tree(4, 10)), 1500, 50),
        ("tree-2", twin.load(workloads.tree(1, 2)), 6000, 60),
    ):

        def bare(model=model, count=count, chunk=chunk):
            for first in range(0, count, chunk):
                twin.replicate(model, range(first, first + chunk))

        ways = (
            bare,
            partial(scenarios.run, model, count, workers=1, detail=False),
            partial(batch, model, count, 1),
        )
        rounds = [[seconds(way) for way in ways] for _ in range(REPEATS)]
        shares = (
            f"{statistics.median(found[0] / found[place] for found in rounds):.0%}"
            for place in (1, 2)
        )
        rows.append(
            (name, f"{statistics.median(found[0] for found in rounds) / count * 1e3:.2f}", *shares)
        )
    table(
        "model | bare engine, ms a replication | a batch, of that speed | with every table saved",
        rows,
    )
    small, rows = saved(workloads.tree(1, 2), scratch / "small"), []
    for way in ("in memory", "saved"):
        peaks = [
            command_line(
                "run", small, "-n", count, *["--out", scratch / str(count)] * (way == "saved")
            )
            for count in (10_000, 100_000)
        ]
        rows.append((way, *(f"{peak:.0f}" for peak in peaks), f"{peaks[1] / peaks[0]:.2f}x"))
    table("`twin run` on tree-2 | peak MB, 10,000 replications | 100,000 | ratio", rows)


def pairing(options, scratch):
    kpis = scenarios.compare(twin.example(), 200, scenario=REMEDIES, detail=False)
    rows = []
    for one, other in itertools.combinations(kpis.scenarios, 2):
        pairs = (kpis.matrix(name)[[one, other]] for name in ("profit", "total_cost", "fill_rate"))
        rows.append(
            (
                f"{other} − {one}",
                *(f"{pair.var().sum() / (pair[one] - pair[other]).var():,.1f}x" for pair in pairs),
            )
        )
    table("fewer replications by pairing | profit | total_cost | fill_rate", rows)
