"""Times the example under daily `mrp` beside `days_of_cover`, and with ten times the products.

Usage: python benchmarks/mrp.py [--replications N]

The times are CPU times of one replication, the least of several rounds that take turns. The data is
synthetic.
"""

import argparse
import time

import twin

ROUNDS = 5
DAILY_MRP = {"policy": "mrp", "review_period": 1}


def edited(model: twin.Model, table: str, cells: dict[str, object]) -> twin.Model:
    """The model with these cells in every row of a table."""
    return twin.load(model.tables | {table: model.tables[table].assign(**cells)})


def seconds(models: dict[str, twin.Model], replications: int) -> dict[str, float]:
    """For each model, the CPU time of a replication."""
    least = dict.fromkeys(models, float("inf"))
    for _ in range(ROUNDS):
        for name, model in models.items():
            start = time.process_time()
            twin.replicate(model, range(replications), wanted=())
            least[name] = min(least[name], (time.process_time() - start) / replications)
    return least


def report(models: dict[str, twin.Model], replications: int) -> None:
    """Prints each model's time, and its ratio to the first one's."""
    times = seconds(models, replications)
    first = next(iter(times.values()))
    for name, model in models.items():
        outcome = twin.Simulation(model).run()
        print(
            f"{name:34} {len(model.network.stocks):6,} stocks {1000 * times[name]:8.1f} ms "
            f"× {times[name] / first:5.2f} {outcome.event_count:11,} events, "
            f"fill rate {outcome.kpis.fill_rate:.3f}"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--replications", type=int, default=5)
    replications = parser.parse_args().replications

    example = twin.example()
    mrp = edited(example, "inventory", DAILY_MRP)
    daily = edited(example, "inventory", {"review_period": 1})
    learning = {"forecasting": "smoothing(28)", "forecast_error": "gamma(1, 0.2)"}
    report({"days_of_cover, as it is": example, "daily mrp, with its covers": mrp}, replications)
    report(
        {
            "daily days_of_cover": daily,
            "daily mrp, lot for lot": edited(mrp, "inventory", {"cover": ""}),
            "daily mrp, smoothing and error": edited(mrp, "demand", learning),
        },
        replications,
    )

    # The plants grow with the range, so that they are no more loaded.
    larger = twin.load(twin.generate_chain(products=300, factories=20))
    report({"30 products, mrp": mrp, "300 products": edited(larger, "inventory", DAILY_MRP)}, 1)
    report({"30 products, days_of_cover": example, "300 products": larger}, 1)


if __name__ == "__main__":
    main()
