"""Why units missed their due moment, and which shortages to expect."""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd
import pyarrow as pa

from scenarios.reader import ResultTables
from scenarios.statistics import estimates


def _sum_by(rows: pa.Table, keys: Sequence[str], figures: Sequence[str]) -> pa.Table:
    # In one piece, or the last bit of a sum would depend on how the run was cut into chunks.
    whole = rows.unify_dictionaries().combine_chunks()
    groups = whole.group_by(keys, use_threads=False)
    sums = groups.aggregate([(name, "sum") for name in figures])
    return sums.rename_columns({f"{name}_sum": name for name in figures})


def _add_up(
    windows: Iterable[pa.Table], keys: Sequence[str], figures: Sequence[str]
) -> pd.DataFrame:
    total: list[pa.Table] = []
    for window in windows:
        total = [_sum_by(pa.concat_tables([*total, _sum_by(window, keys, figures)]), keys, figures)]
    return (
        total[0]
        .to_pandas()
        .astype({key: "str" for key in keys if pa.types.is_dictionary(total[0][key].type)})
    )


def rank_causes(results: ResultTables, by: Sequence[str]) -> pd.DataFrame:
    """Each scenario's mean units short and their share, grouped by `by`, largest first."""
    ranked = []
    for scenario in results.scenarios:
        sums = _add_up(results.scan("shortages", scenario, [*by, "units"]), by, ["units"])
        sums = sums.assign(
            scenario=scenario,
            units=sums.units / results.replications,
            share=sums.units / sums.units.sum(),
        )
        ranked.append(sums.sort_values(["units", *by], ascending=[False] + [True] * len(by)))
    return pd.concat(ranked).set_index(["scenario", *by])


def forecast(results: ResultTables) -> pd.DataFrame:
    """The shortage forecasts of all the scenarios, in one table."""
    return pd.concat(
        [_forecast(results, scenario) for scenario in results.scenarios], ignore_index=True
    )


def _forecast(results: ResultTables, scenario: str) -> pd.DataFrame:
    """Weeks start on Monday, and the days of the warm-up are left out."""
    keys = ["product", "site", "week"]
    count = results.replications
    timing = results.manifest["scenarios"][scenario]
    start = pd.Timestamp(timing["start"])
    first_day = ((start + pd.Timedelta(days=timing["warmup"])) - start.normalize()).days

    def by_week(misses: pa.Table) -> pa.Table:
        day = misses["day"].to_numpy()
        misses = misses.append_column("week", pa.array((day + start.weekday()) // 7)).filter(
            day >= first_day
        )
        weeks = _sum_by(misses, ["replication", *keys], ["units"])
        units = weeks["units"].to_numpy()
        return weeks.append_column("squares", pa.array(units**2)).append_column(
            "hits", pa.array(np.ones(len(units)))
        )

    windows = results.scan("misses", scenario, ["day", "site", "product", "units"])
    sums = _add_up(map(by_week, windows), keys, ["units", "squares", "hits"])
    probability, low, high = estimates.chance(sums.hits, count)
    expected = sums.units / count
    margin = estimates.critical(count) * estimates.standard_errors(sums.units, sums.squares, count)
    table = sums[keys].assign(
        week=start.normalize() + pd.to_timedelta(7 * sums.week - start.weekday(), "D"),
        probability=probability,
        probability_low=low,
        probability_high=high,
        expected_units=expected,
        expected_units_low=(expected - margin).clip(0),
        expected_units_high=expected + margin,
        units_if_short=sums.units / sums.hits,
    )
    table.insert(0, "scenario", scenario)
    return table.sort_values(["expected_units", *keys], ascending=[False, True, True, True])
