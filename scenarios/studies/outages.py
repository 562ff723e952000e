"""What a stress test shuts."""

import itertools
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

import twin
from scenarios.options import MAX_VARIANTS, check_count
from scenarios.workers import Variant
from twin import toolkit

_KINDS = {"suppliers": "supplier", "factories": "factory", "warehouses": "warehouse"}
GROUPS = ("sites", *_KINDS, "lines", "lanes", "modes", "pairs")
TOGETHER = " + "


@dataclass(frozen=True)
class Outage:
    """`targets` are written as in the disruptions table, and shut together."""

    targets: tuple[str, ...]

    @property
    def name(self) -> str:
        """The names of its targets, joined into one."""
        return TOGETHER.join(self.targets)

    def variant(self, model: twin.Model, start: float, duration: float) -> Variant:
        # Rows that share a name would be one event.
        """The model with these targets shut for `duration` days from `start`."""
        # Rows that share a name would be one event.
        taken = {disruption.name for disruption in model.disruptions}
        event = "outage"
        while event in taken:
            event += "'"
        rows = [
            {"disruption": event, "target": target, "start": start, "duration": duration}
            for target in self.targets
        ]
        name = f"{self.name} shut for {duration:.12g} d"
        return Variant.edited(name, {"table": "disruptions", "add": rows})


def read_start(model: twin.Model, written: object) -> float:
    """By default, the end of the warm-up."""
    settings = model.network.settings
    with toolkit.reading_option("start"):
        start = settings.warmup if written is None else model.moment(written)
    if not settings.warmup <= start < settings.horizon:
        raise twin.InputError(
            f"The outage would start on day {start:g}. "
            "Start it in the measured days, "
            f"from {settings.warmup:g} to before {settings.horizon:g}."
        )
    return start


def list_outages(model: twin.Model, shut: str | Sequence[str]) -> list[Outage]:
    """Each of `shut` is one of GROUPS, a column of sites, or targets joined by ` + `."""
    wanted = [shut] if isinstance(shut, str) else shut
    outages = list(
        dict.fromkeys(
            Outage(targets) for each in wanted for targets in _expand(model, each.strip())
        )
    )
    if not outages:
        raise twin.InputError(f"The model has no {' or '.join(wanted) or 'targets'} to shut.")
    return outages


def _expand(model: twin.Model, written: str) -> Iterable[tuple[str, ...]]:
    """The targets of each outage that a word stands for. A site's name comes before a group's."""
    if written in model.network.sites.site:
        return [(written,)]
    group = written.casefold()
    if group == "pairs":
        sites = _members(model, "sites")
        check_count("The number of pairs", math.comb(len(sites), 2), 0, MAX_VARIANTS)
        return itertools.combinations(sites, 2)
    if group in GROUPS:
        return [(target,) for target in _members(model, group)]
    if column := _text_attribute(model, written):
        return [(f"{column}={value}",) for value in _attribute_values(model, column)]
    return [_checked_targets(model, written)]


def _members(model: twin.Model, group: str) -> list[str]:
    network = model.network
    names = network.sites.site
    if group == "lines":
        in_use = np.unique(network.routings.line)
        return [f"line:{name}" for name in network.lines.line[in_use]]
    if group == "lanes":
        return list(names[network.lanes.origin] + ">" + names[network.lanes.destination])
    if group == "modes":
        return [f"mode:{name}" for name in sorted(set(network.lanes.mode) - {""})]
    if group == "sites":
        return list(names[network.sites.kind != "customer"])
    return list(names[network.sites.kind == _KINDS[group]])


def _text_attribute(model: twin.Model, written: str) -> str | None:
    """The column of sites that is named, in the singular or the plural, if it holds text.

    The status is none, since all the sites that could be shut are open.
    """
    attributes = model.network.selectors.sites.columns
    word = toolkit.keyword(written)
    for column in (word, word.removesuffix("s")):
        if column in attributes and column != "status":
            return column if attributes[column].dtype == object else None
    return None


def _attribute_values(model: twin.Model, column: str) -> list[object]:
    """Each once, whatever its case."""
    network = model.network
    cells = network.selectors.sites.columns[column][network.sites.kind != "customer"]
    values = {str(cell).casefold(): cell for cell in cells if cell}
    return [values[key] for key in sorted(values)]


def _checked_targets(model: twin.Model, written: str) -> tuple[str, ...]:
    outage = Outage(tuple(part.strip() for part in written.split(TOGETHER)))
    try:
        model.after(outage.variant(model, 0, 1).steps)
    except twin.ModelError as error:
        fault = error.faults[0]
        problem = fault.problem.partition(", ")[2]
        remedy = f"Name a target, or one of {', '.join(GROUPS)}."
        if fault.remedy.endswith("?"):
            remedy = fault.remedy
        raise twin.InputError(f"{written!r} can't be shut: {problem}. {remedy}") from None
    return outage.targets
