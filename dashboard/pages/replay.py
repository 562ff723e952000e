"""Replays one replication of the run on show, and draws what its machines did."""

from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

import pandas as pd

import scenarios
from dashboard import running
from dashboard.frame import Tab, action, panel
from dashboard.pages import choice, forms, parts
from dashboard.views import machines
from dashboard.workspace import results_topic


@lru_cache(2)
def _read_spells(file: Path) -> pd.DataFrame:
    return pd.read_parquet(file).astype({"site": "category"})


def _spells(tab: Tab, replication: int) -> pd.DataFrame | None:
    """None until that replication has been replayed."""
    digest, scenario = choice.current(tab)
    tab.follow(results_topic("replay"))
    runs = tab.workspace.archive.folder
    file = running.spells_file(digest.results.manifest, scenario, replication, runs)
    file = tab.workspace.root.inside(file)
    # It is only a cache: one that can't be read is made again.
    with suppress(OSError, ValueError):
        return _read_spells(file)
    return None


def _worst(results: scenarios.Results, scenario: str) -> int:
    has_demand = results.matrix("fill_rate")[scenario].notna().any()
    return results.worst("fill_rate" if has_demand else "total_cost", scenario)


def _most_blamed(spells: pd.DataFrame, causes: pd.DataFrame) -> tuple[str, pd.Timestamp]:
    """The site with machines that most shortage is traced to, and its work nearest to then."""
    sites = sorted(spells.site.unique())
    blamed = causes[causes.site.isin(sites)]
    site = blamed.site.iloc[0] if len(blamed) else sites[0]
    when = blamed.month.iloc[0] if len(blamed) else spells.start.min()
    worked = spells.start[spells.site == site]
    nearest = (worked - when).abs().idxmin()
    return site, worked[nearest]


@action
def _replay(tab: Tab) -> None:
    digest, _ = choice.current(tab)
    last = digest.results.replications - 1
    replication = forms.read_number(tab, "replication", "a replication", 0, last)
    choice.start_from_run(tab, "The replay", "replay", {"replication": replication})
    tab.go({"replayed": replication})


@panel
def machines_panel(tab: Tab) -> list[Any]:
    """The Replay button, and the chart if there is one. Nothing, if the model has no lines."""
    digest, scenario = choice.current(tab)
    if digest.tables(scenario)["lines"].empty:
        return []
    worst = _worst(digest.results, scenario)
    asked = tab.get("replayed")
    replication = int(asked) if asked.isdecimal() else worst
    label = f"Replication (the worst is {worst})"
    row = [
        forms.number(tab, "replication", label, replication, 220, min=0),
        forms.button("Replay", _replay, variant="default"),
    ]
    spells = _spells(tab, replication)
    if spells is None:
        return [parts.controls(*row, parts.hint("Replay one to see a Gantt chart of its lines."))]
    if spells.empty:
        return [parts.controls(*row, parts.hint("No machine worked in it."))]

    blamed, when = _most_blamed(spells, digest.causes(scenario))
    sites = sorted(spells.site.unique())
    site = tab.choice("gantt-site", sites, blamed)
    first_day = spells.start.min().normalize()
    starts = pd.date_range(first_day, spells.end.max(), freq=f"{machines.GANTT_DAYS}D")
    days = forms.days(starts)
    start = tab.choice("gantt-start", days, starts[starts <= when][-1].isoformat())
    row += [
        parts.gap(),
        forms.select(tab, "gantt-site", "Site", sites, site),
        forms.select(tab, "gantt-start", "From", days.items(), start, 150),
    ]
    chart = machines.gantt(spells, replication, site, pd.Timestamp(start))
    return [parts.controls(*row), parts.views(tab, [chart], asked=choice.asked(tab))]
