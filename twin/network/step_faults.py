"""Finds the steps that are missing from a routing."""

import numpy as np

from twin.network.arrays import first_of_each, groups, pair, total, unpair
from twin.network.selectors import Selectors
from twin.network.tables import Floats, Ints, Routings
from twin.tables import Rows

_STRIDES = (5, 10, 100, 1000)
"""What steps are numbered in, if not in ones."""


def check_steps(routings: Routings, bom: Rows, selectors: Selectors) -> None:
    """Reports gaps in the `routings` in use, and rows of the expanded `bom` that no step takes."""
    _report_steps_without_routing(bom, routings, selectors)
    if (routings.step == 1).all():
        return
    by_step = routings[np.lexsort((routings.row, routings.step))]
    _report_jumps(by_step[first_of_each(groups(by_step.product, by_step.step))], selectors)
    _report_sites_without_step(by_step, selectors)


def _report_jumps(steps: Routings, selectors: Selectors) -> None:
    """`steps` has a routing for each product and step, in that order."""
    stride = _strides(groups(steps.product), steps.step)
    is_jump = (np.diff(steps.product) == 0) & (np.diff(steps.step) > stride[1:])
    before = np.flatnonzero(is_jump)
    for place in before[first_of_each(steps.row[before + 1])]:
        earlier, later = steps.step[place : place + 2]
        name = selectors.product(steps.product[place])
        problem = f"the steps of {name!r} jump from {earlier:.0f} to {later:.0f}"
        remedy = "Add the missing step, or number them evenly"
        selectors.findings.fault("routings", steps.row[place + 1], "step", problem, remedy)


def _strides(product: Ints, step: Floats) -> Floats:
    """What most of each step's product is numbered in, so that 25 may come between 20 and 30."""
    count = np.bincount(product)[product]
    stride = np.ones(len(step))
    for usual in _STRIDES:
        stride[2 * total(product, step % usual == 0)[product] > count] = usual
    first = np.searchsorted(product, product)
    is_multiple = step == step[first] * (1 + np.arange(len(step)) - first)
    is_even = total(product, is_multiple)[product] == count
    return np.where(is_even, step[first], stride)


def _report_sites_without_step(routings: Routings, selectors: Selectors) -> None:
    """A site has all the steps of a product that any other has."""
    steps = routings[first_of_each(groups(routings.product, routings.step))]
    at_sites = routings[first_of_each(groups(routings.key, routings.step))]
    makers, first, count = np.unique(at_sites.key, return_index=True, return_counts=True)
    _, product = unpair(makers)
    lacking = first[count < np.bincount(steps.product)[product]]
    remedy = (
        "Give it a line for that step, with no time if it skips it. "
        "What travels between steps must be a product of its own"
    )
    for place in lacking[first_of_each(at_sites.row[lacking])]:
        own = at_sites.step[at_sites.key == at_sites.key[place]]
        missing = steps[(steps.product == at_sites.product[place]) & ~np.isin(steps.step, own)]
        problem = (
            f"{selectors.site(at_sites.site[place])!r} has no step {missing.step[0]:.0f} of "
            f"{selectors.product(at_sites.product[place])!r}, which row {missing.row[0]} gives "
            f"{selectors.site(missing.site[0])!r}"
        )
        selectors.findings.fault("routings", at_sites.row[place], "step", problem, remedy)


def _report_steps_without_routing(bom: Rows, routings: Routings, selectors: Selectors) -> None:
    """A row whose selectors cover other products too applies only to those with its step."""
    rows = bom[bom.stage < 0]
    rows = rows[np.isin(pair(rows.site, rows.product), routings.key)]
    findings = selectors.findings
    for row, site, product, step, is_named in rows[first_of_each(rows.row)].each(
        "site", "product", "step", "names_product"
    ):
        name = selectors.product(product)
        problem = f"{name!r} has no step {step:.0f} at {selectors.site(site)!r}"
        if is_named:
            findings.fault("bom", row, "step", problem, "Name a step of its routings")
        else:
            findings.warn("bom", row, "step", problem, "It is made without this component")
