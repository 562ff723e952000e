"""Warns of duties, prices and terms that are legal, but probably not meant."""

from collections.abc import Mapping

import numpy as np

from twin.clock import ticks
from twin.faults import IDLE_ROW, Findings
from twin.network.arrays import groups, pair
from twin.network.network import Network
from twin.tables import Rows

LARGEST_LIKELY_FACTOR = 3


def warn_of_money(tables: Mapping[str, Rows], network: Network, findings: Findings) -> None:
    """Adds the warnings to `findings`."""
    if len(tables["duties"]):
        _warn_of_idle_duties(tables["duties"], network, findings)
        _warn_of_odd_duties(tables["duties"], findings)
        _warn_of_nothing_to_rate(network, findings)
    _warn_of_odd_price_factors(tables["profiles"], findings)
    _warn_of_idle_receiving(network, findings)
    _warn_of_opening_balances(network, findings)


def _warn_of_idle_duties(rows: Rows, network: Network, findings: Findings) -> None:
    duties = network.duties
    in_run = (duties.end > 0) & (duties.start < ticks(network.settings.horizon))
    for row in np.setdiff1d(rows.row, duties.row):
        problem = "no lane carries such goods between these sites, or another row covers them"
        findings.warn("duties", row, None, problem, IDLE_ROW)
    # In a model that is synced, rows come into force and lapse as the start moves.
    if not (network.is_counted or findings.is_for_sync):
        for row in np.setdiff1d(duties.row, duties.row[in_run]):
            problem = "it holds at no time in the run"
            findings.warn("duties", row, "first", problem, IDLE_ROW)


def _warn_of_odd_duties(rows: Rows, findings: Findings) -> None:
    for row, rate in rows[rows.rate > 2].each("rate"):
        problem = f"the duty is {rate:.0%} of the goods' value"
        findings.warn("duties", row, "rate", problem, f"If {rate:g}% is meant, write that")

    goods = groups(rows.origin, rows.destination, rows.product, rows.duty)
    moment = groups(np.append(rows.first, rows.last + 1))
    starts, days_after = np.split(pair(np.tile(goods, 2), moment), 2)
    for row in rows.row[np.isin(days_after, starts) & ~np.isnan(rows.last)]:
        problem = "a date is the start of its day, so this leaves a day until the next row's first"
        findings.warn("duties", row, "last", problem, "Leave it blank, and that row takes over")


def _warn_of_odd_price_factors(rows: Rows, findings: Findings) -> None:
    for row, factor in rows[rows.price > LARGEST_LIKELY_FACTOR].each("price"):
        problem = f"this multiplies the price by {factor:g}"
        findings.warn("profiles", row, "price", problem, "Write a factor, such as 0.8 for 20% off")


def _warn_of_nothing_to_rate(network: Network, findings: Findings) -> None:
    duties = network.duties[network.duties.rate > 0]
    has_value = network.landings.customs_value[duties.landing] > 0
    for row in np.setdiff1d(duties.row, duties.row[has_value]):
        problem = "these goods have no cost to take a share of"
        findings.warn("duties", row, "rate", problem, "Give them a unit_cost in supply, or a value")


def _warn_of_idle_receiving(network: Network, findings: Findings) -> None:
    sites = network.sites
    for row in sites.row[(sites.kind == "supplier") & (sites.receiving_cost > 0)]:
        problem = "a supplier receives nothing"
        findings.warn("sites", row, "receiving_cost", problem, "The cell has no effect")


def _warn_of_opening_balances(network: Network, findings: Findings) -> None:
    """What was shipped before the start is in no table, so only the user knows what is unpaid."""
    settings = network.settings
    bought = network.supplies[np.unique(network.routes.supply[network.routes.from_supplier])]
    for table, rows, setting, balance in (
        ("demand", network.demand, "receivables", settings.receivables),
        ("supply", bought, "payables", settings.payables),
    ):
        longest = rows.payment_terms.max(initial=0)
        if np.isnan(balance) and longest > settings.warmup:
            problem = f"the run starts with no {setting}, which take {longest:g} days to build up"
            remedy = f"Give `{setting}` in settings"
            if not network.starts_from_real_state:
                remedy += ", or a `warmup` that long"
            row = rows.row[rows.payment_terms.argmax()]
            findings.warn(table, row, "payment_terms", problem, remedy)
