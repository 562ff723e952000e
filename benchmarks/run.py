"""Times chaintwin beside its peers, and prints Markdown tables. Run it through `python go.py benchmark`."""

import argparse
import tempfile
from pathlib import Path

import analysis
import engine
import features
import fitting
import forecasts
import freight
import neural
import pages
import planning
import records
from measure import table


def every_feature(options, scratch):
    table(
        features.HEADING,
        features.rows(scratch, options.feature, options.interface or ("command", "dashboard")),
    )


def plans(options, scratch):
    heading = "instance | above the optimum | proven gap | seconds to within 0.5% | the big-M model's seconds"
    table(heading, planning.rows(options.planning))
    table(
        "the loop | unfilled, first plan | best plan | gain in profit, 95% | seconds",
        planning.loops(),
    )


def compared(rows):
    return lambda options, scratch: table("job | ours | beside it", rows(options, scratch))


SECTIONS = {
    "neural": compared(lambda options, scratch: neural.rows(options.data, options.peers, scratch)),
    "peers": engine.against_peers,
    "features": every_feature,
    "shapes": engine.shapes,
    "freight": lambda options, scratch: table("customers | lanes | loading", freight.rows()),
    "example": engine.the_example,
    "batches": engine.batches,
    "pairing": engine.pairing,
    "plans": plans,
    "fitting": compared(lambda options, scratch: fitting.rows(options.data)),
    "forecasts": lambda options, scratch: table(
        forecasts.HEADING, forecasts.rows(options.data, options.peers, scratch)
    ),
    "subgroups": compared(lambda options, scratch: analysis.rows()),
    "records": compared(lambda options, scratch: records.rows()),
    "dashboard": lambda options, scratch: table(
        f"page | {' | '.join(pages.SIZES)}", pages.rows(scratch)
    ),
    "start-up": engine.start_up,
}
"""The nets come first, so that their time includes compiling."""

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peers", help="the Python of an environment that holds the peers")
    parser.add_argument("--real", type=Path, help="a folder of further models to time")
    parser.add_argument(
        "--planning", type=Path, help="a folder with Trigeiro's instances as models"
    )
    parser.add_argument(
        "--data", type=Path, help="a folder with the public data that docs/benchmarks.md credits"
    )
    parser.add_argument("--only", choices=SECTIONS, action="append")
    parser.add_argument("--feature", action="append", help="only this row of the features")
    parser.add_argument("--interface", choices=["python", "command", "dashboard"], action="append")
    chosen = parser.parse_args()
    for section in chosen.only or SECTIONS:
        with tempfile.TemporaryDirectory() as folder:
            SECTIONS[section](chosen, Path(folder))
