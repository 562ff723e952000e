"""Actions that would ease the bottlenecks, each written as a scenario."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

import scenarios
import twin
from optimizer.inventory import filled, numbered_rows
from twin import toolkit

KINDS = ("machine", "weekends", "shift", "vehicle", "people", "source", "stock")
LEAST_SHARE = 0.03
MOST_LIMITS = 4


@dataclass(frozen=True)
class Proposal:
    """`is_costed` if the model itself charges for it. `count` is how many of its kind it takes."""

    name: str
    kind: str
    edits: list[Mapping[str, Any]] = field(repr=False)
    is_costed: bool
    count: float = 1


def _longer_hours(model: twin.Model, site: str) -> Iterator[Proposal]:
    """For all the site's lines that keep one calendar. The added hours cost what its dearest do, before any premium."""
    lines = model.network.lines[model.network.sites.site[model.network.lines.site] == site]
    written = numbered_rows(model, "lines").loc[np.unique(lines.row)]
    written = written.reindex(columns=["line", "site", "calendar"], fill_value="")
    if (lines.crew >= 0).any() or not np.isfinite(lines.machines).all():
        return
    for calendar, users in written[written.calendar != ""].groupby("calendar"):
        rows = (
            numbered_rows(model, "calendars")
            .query("calendar == @calendar")
            .reindex(columns=list(twin.TABLES["calendars"].columns), fill_value="")
        )
        open_rows = rows[~rows.closed.str.lower().isin(["yes", "y", "true", "1"])]
        pay = max(
            (toolkit.read_number(cell) for cell in open_rows.hourly_cost if cell), default=0.0
        )
        added = {
            "weekends": [
                row | {"days": "Sat Sun", "hourly_cost": pay}
                for row in open_rows.to_dict("records")
            ],
            "shift": [row | {"start": "", "end": ""} for row in open_rows.to_dict("records")],
        }
        for kind, extra in added.items():
            name = f"{'weekends' if kind == 'weekends' else 'round the clock'} at {site}"
            name += f" ({calendar})" * (written.calendar.nunique() > 1)
            # Hours that were open already keep their own cost, since overlapping rows charge the highest.
            cells = [filled(row | {"calendar": name}) for row in [*rows.to_dict("records"), *extra]]
            edits: list[Mapping[str, Any]] = [{"table": "calendars", "add": cells}]
            edits += [
                {
                    "table": "lines",
                    "where": {"line": row.line, "site": row.site},
                    "set": {"calendar": name},
                }
                for row in users.itertuples()
            ]
            hours = [model.network.accruals[lines.calendar[0]].totals[-1]]
            network = model.edited(*edits).network
            hours.append(
                network.accruals[
                    network.lines.calendar[network.sites.site[network.lines.site] == site][0]
                ].totals[-1]
            )
            if hours[1] > hours[0] or written.calendar.nunique() > 1:
                yield Proposal(name, kind, edits, False)


def _for_limit(model: twin.Model, limit: Any) -> Iterator[Proposal]:
    network, name = model.network, limit.name
    if limit.kind == "line":
        lines = network.lines[network.lines.line == name]
        if np.isfinite(lines.machines).all() and len(set(lines.machines)) == 1:
            edit = {
                "table": "lines",
                "where": {"line": name},
                "set": {"machines": lines.machines[0] + 1},
            }
            yield Proposal(f"a machine more on {name}", "machine", [edit], False, len(lines))
        for site in network.sites.site[lines.site]:
            yield from _longer_hours(model, site)
    elif limit.kind in ("fleet", "crew"):
        table, column, cost, kind = (
            ("fleets", "vehicles", "daily_cost", "vehicle")
            if limit.kind == "fleet"
            else ("crews", "size", "hourly_cost", "people")
        )
        row = getattr(network, table)[getattr(network, table).columns[limit.kind] == name]
        size = row.columns[column][0]
        more = float(
            max(
                np.ceil(size / 4),
                network.lines.crew_size.max(initial=1) if limit.kind == "crew" else 1,
            )
        )
        edit = {"table": table, "where": {limit.kind: name}, "set": {column: size + more}}
        yield Proposal(f"{more:g} more in {name}", kind, [edit], bool(row.columns[cost][0]), more)
    elif limit.kind == "stock":
        if edits := scenarios.relax(model, "stock", name, limit.all_products)[1]:
            is_costed = network.stocks.holding_cost[
                network.sites.site[network.stocks.site] == name
            ].any()
            yield Proposal(f"twice the stock at {name}", "stock", edits, bool(is_costed))
    elif (
        limit.kind in ("supplier", "disruption")
        and network.sites.kind[network.sites.site == name][0] == "supplier"
    ):
        yield _second_source(model, name, shares=limit.kind == "supplier")


def _second_source(model: twin.Model, supplier: str, shares: bool) -> Proposal:
    """A twin of the supplier, on the same terms. It takes half the orders if it `shares`, and else stands by."""
    network, second = model.network, f"{supplier} (second source)"
    sites, products = network.sites.site, network.products.product
    supply, lanes = numbered_rows(model, "supply"), numbered_rows(model, "lanes")
    supplies, routes = (
        network.supplies[sites[network.supplies.supplier] == supplier],
        network.routes[sites[network.routes.origin] == supplier],
    )
    offers = [
        filled(supply.loc[row].to_dict() | {"supplier": second, "product": products[product]})
        for row, product in supplies.each("product")
    ]
    ways = [
        filled(
            lanes.loc[row].to_dict()
            | {
                "origin": second,
                "destination": sites[to],
                "product": products[product],
                "priority": priority + (not shares),
            }
        )
        for row, to, product, priority in routes.each("destination", "product", "priority")
    ]
    site = {"site": second, "kind": "supplier"}
    edits: list[Mapping[str, Any]] = [
        {"table": "sites", "add": site},
        {"table": "supply", "add": offers},
        {"table": "lanes", "add": ways},
    ]
    return Proposal(
        f"a {'second' if shares else 'backup'} source for {supplier}", "source", edits, False
    )


def propose(model: twin.Model, causes: pd.DataFrame) -> list[Proposal]:
    """From the shortage by `kind`, `name` and `product`."""
    causes = causes.sort_values("units", ascending=False, kind="stable")
    limits = causes.groupby(["kind", "name"], as_index=False, sort=False).agg(
        units=("units", "sum"), all_products=("product", "unique")
    )
    limits = limits[limits.units >= LEAST_SHARE * causes.units.sum()].nlargest(MOST_LIMITS, "units")
    found = {each.name: each for limit in limits.itertuples() for each in _for_limit(model, limit)}
    return [each for name, each in found.items() if name not in model.scenarios]
