"""No expected result depends on what anything is called."""

import re

import numpy as np
import pandas as pd
import pytest
from networks import tied_network

import scenarios
import twin

NAME = re.compile(r"\b(?:[BCDEGKLMRSVW]\d|[PS]O\d|F)\b")
"""Every site, product, line, fleet, crew, mode, calendar, disruption, label and reference of a tied network."""
SUBJECTS = {
    "kpis": [[]],
    "shortages": [["cause"], ["site", "product"], ["line"], ["cause", "site", "product", "line", "lane"]],
    "stocks": [["site", "product"]],
    "customers": [["customer"], ["product"], ["customer", "product"]],
    "lanes": [["origin", "destination", "mode"]],
    "lines": [["line"]],
    "known_orders": [["order"]],
    "pipeline": [["order"]],
}
STANDARD_ERRORS = 5.5
"""Chance goes that far about once in ten million comparisons, and a network has some 500."""


def rewritten(text, names):
    return NAME.sub(lambda name: names[name[0]], text) if isinstance(text, str) else text


def in_reverse(tables):
    """The tables with names whose alphabetical order is reversed, and the old name of each new one."""
    text = " ".join(frame.to_csv() for frame in tables.values())
    names = sorted(set(NAME.findall(text)), reverse=True)
    new_names = {name: f"N{place:02}" for place, name in enumerate(names)}
    renamed = {name: frame.map(rewritten, names=new_names) for name, frame in tables.items()}
    return renamed, {new: old for old, new in new_names.items()}


def figures(tables, replications, old_names=None):
    """The mean of each figure, and the variance of that mean, under the names that the network first had."""
    results = scenarios.run(twin.load(tables), replications, workers=1)
    found = {}
    for name in SUBJECTS.keys() & set(results.manifest["tables"]):
        table = getattr(results, name)
        amounts = table.select_dtypes("number").drop(columns="replication").fillna(0)
        for columns in SUBJECTS[name]:
            group = table.groupby(columns or ["scenario"], dropna=False, observed=True).ngroup().to_numpy()
            _, first_rows = np.unique(group, return_index=True)
            sums = np.zeros((replications, len(first_rows), amounts.shape[1]))
            np.add.at(sums, (table.replication.to_numpy(), group), amounts.to_numpy())
            means, variances = sums.mean(axis=0), sums.var(axis=0, ddof=1) / replications
            for place, cells in enumerate(table[columns].iloc[first_rows].to_numpy()):
                parts = [part for cell in cells for part in str(cell).split(">")]
                subject = " ".join((old_names or {}).get(part, part) for part in parts)
                for figure, mean, variance in zip(amounts, means[place], variances[place], strict=True):
                    found[f"{name} by {'/'.join(columns)}: {subject} {figure}"] = (mean, variance)
    return pd.DataFrame(found.values(), index=found.keys(), columns=["mean", "variance"])


def differences(tables, replications):
    """The figures that renaming changes by more than noise, the clearest first."""
    renamed, old_names = in_reverse(tables)
    one, other = figures(tables, replications).align(figures(renamed, replications, old_names), fill_value=0)
    rounding = 1e-7 * (1 + one["mean"].abs())
    distance = (one["mean"] - other["mean"]).abs() / (np.sqrt(one.variance + other.variance) + rounding)
    found = pd.DataFrame({"before": one["mean"], "after": other["mean"], "distance": distance})
    return found[distance > STANDARD_ERRORS].sort_values("distance", ascending=False)


RARE_TIES = [29, 48, 62, 267, 288, 488]
"""Networks with ties that the first twenty lack."""


@pytest.mark.parametrize("seed", [*range(20), *RARE_TIES])
def test_renaming_everything_changes_no_mean_and_no_blame(seed):
    changed = differences(tied_network(seed), 150)
    assert changed.empty, changed.head(10).to_string()
