"""What a stress test shuts."""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

import twin
from scenarios.options import MAX_VARIANTS, check_count
from scenarios.workers import Variant
from twin import toolkit

_KINDS = {"suppliers": "supplier", "factories": "factory", "warehouses": "warehouse"}
GROUPS = ("sites", *_KINDS, "lines", "lanes", "pairs")
TOGETHER = " + "


@dataclass(frozen=True)
class Outage:
    """`targets` are written as in the disruptions table, and shut together."""

    targets: tuple[str, ...]

    @property
    def name(self) -> str:
        return TOGETHER.join(self.targets)

    def variant(self, model: twin.Model, start: float, duration: float) -> Variant:
        # Rows that share a name would be one event.
        taken = {disruption.name for disruption in model.disruptions}
        event = next(
            name for count in itertools.count() if (name := "outage" + "'" * count) not in taken
        )
        rows = [
            {"disruption": event, "target": each, "start": start, "duration": duration}
            for each in self.targets
        ]
        return Variant.edited(
            f"{self.name} shut for {duration:.12g} d", {"table": "disruptions", "add": rows}
        )


def read_start(model: twin.Model, written: object) -> float:
    """By default, the end of the warm-up."""
    settings = model.network.settings
    start = settings.warmup if written is None else model.moment(written)
    if not settings.warmup <= start < settings.horizon:
        raise twin.InputError(
            f"The outage would start on day {start:g}. "
            f"Start it in the measured days, from {settings.warmup:g} to before {settings.horizon:g}."
        )
    return start


def list_outages(model: twin.Model, shut: str | Sequence[str]) -> list[Outage]:
    """Each of `shut` is one of GROUPS, a column of sites such as region, a target, or targets joined by ` + `."""
    wanted = [shut] if isinstance(shut, str) else shut
    outages = list(
        dict.fromkeys(
            Outage(targets) for each in wanted for targets in _expand(model, each.strip())
        )
    )
    if not outages:
        raise twin.InputError(f"The model has no {' or '.join(wanted) or 'targets'} to shut.")
    return outages


def _expand(model: twin.Model, written: str) -> Iterator[tuple[str, ...]]:
    network, group = model.network, written.casefold()
    sites, every_name = network.sites[network.sites.kind != "customer"], network.sites.site
    attributes = network.selectors.sites.columns
    column = next(
        (
            name
            for name in (toolkit.keyword(written), toolkit.keyword(written).removesuffix("s"))
            if name in attributes
        ),
        None,
    )
    if written in every_name:
        yield (written,)
    elif group == "sites" or group in _KINDS:
        yield from zip(
            sites.site[(sites.kind == _KINDS.get(group)) | (group == "sites")], strict=True
        )
    elif group == "pairs":
        check_count("The number of pairs", math.comb(len(sites), 2), 0, MAX_VARIANTS)
        yield from itertools.combinations(sites.site, 2)
    elif group == "lines":
        yield from (
            (f"line:{name}",) for name in network.lines.line[np.unique(network.routings.line)]
        )
    elif group == "lanes":
        yield from zip(
            every_name[network.lanes.origin] + ">" + every_name[network.lanes.destination],
            strict=True,
        )
    elif column and attributes[column].dtype == object:
        values = {
            str(cell).casefold(): cell
            for cell in attributes[column][network.sites.kind != "customer"]
            if cell
        }
        yield from ((f"{column}={value}",) for _, value in sorted(values.items()))
    else:
        outage = Outage(tuple(part.strip() for part in written.split(TOGETHER)))
        try:
            model.after(outage.variant(model, 0, 1).steps)
        except twin.ModelError as error:
            fault = error.faults[0]
            remedy = (
                fault.remedy
                if fault.remedy.endswith("?")
                else f"Name a target, or one of {', '.join(GROUPS)}."
            )
            raise twin.InputError(
                f"{written!r} can't be shut: {fault.problem.partition(', ')[2]}. {remedy}"
            ) from None
        yield outage.targets
