"""Gives a snapshot's sites and products the names that the model has for them."""

import re
from collections import Counter
from collections.abc import Callable, Collection
from dataclasses import replace

import numpy as np
import pandas as pd

from twin import spelling
from twin.faults import Findings
from twin.fitting import listed
from twin.model import Model
from twin.options import option
from twin.schema import Table
from twin.tables import Sheet

_LEGAL_FORM = re.compile(r"[ ,]+(ltd|limited|inc|llc|plc|gmbh|ag|b\.?v|s\.?a|corp|co)\.?$")
_LIKENESS = 0.8
_WITHOUT_ORIGIN = "Those rows are kept without an origin, so no disruption holds them up"


def with_known_names(table: Table, sheet: Sheet, model: Model) -> Sheet:
    """Letter case and spaces make no difference to a name, nor a legal form to a vendor's."""
    network = model.network
    sites = np.append(network.sites.site, network.selectors.closed_sites.site)
    known = {"sites": sites, "products": network.products.product}
    cells = sheet.cells.copy()
    for name, column in table.columns.items():
        if name in cells and column.names in known:
            fold = _as_vendor if name == "origin" else spelling.folded
            cells[name] = _respelt(cells[name], known[column.names].tolist(), fold)
    return replace(sheet, cells=cells)


def _as_vendor(name: str) -> str:
    return _LEGAL_FORM.sub("", spelling.folded(name))


def _respelt(names: pd.Series, known: Collection[str], fold: Callable[[str], str]) -> pd.Series:
    """A name that fits several of the `known` stays as it is."""
    counts = Counter(map(fold, known))
    meant = {fold(name): name for name in known if counts[fold(name)] == 1}
    return names.map({name: meant.get(fold(name), name) for name in names.unique()}).astype(object)


def with_known_origins(sheet: Sheet, model: Model, findings: Findings) -> Sheet:
    """An export lists vendors that the model may not have. A column called `origin` must fit."""
    if "origin" not in sheet.cells:
        return sheet
    sheet = _without_closed_origins(sheet, model, findings)
    if "origin" in sheet.written:
        return sheet
    sites = model.network.sites.site.tolist()
    origins = sheet.cells["origin"]
    is_unknown = ~origins.isin([*sites, *model.network.selectors.closed_sites.site, ""])
    if not is_unknown.any():
        return sheet
    for row, vendor in origins[is_unknown].drop_duplicates().items():
        if meant := _misspelt(vendor, sites):
            remedy = (
                f"Write {meant!r} if that is meant, or give {option('read_as', {vendor: meant})}; "
                f"if not, add the site or give {option('read_as', {vendor: ''})}"
            )
            findings.fault("pipeline", int(str(row)), "origin", _lacks(vendor), remedy)
    is_undated = sheet.cells.get("arrives", "") == ""
    for row, vendor in origins[is_unknown & is_undated].items():
        problem = f"{_lacks(vendor)}, and so no lead time for this row without a date of arrival"
        remedy = f"Give the date, or the model's name for the vendor with {option('read_as')}"
        findings.fault("pipeline", int(str(row)), "origin", problem, remedy)
    findings.warn(
        "pipeline", None, "origin", _lacks(*origins[is_unknown].unique()), _WITHOUT_ORIGIN
    )
    return replace(sheet, cells=sheet.cells.assign(origin=origins.mask(is_unknown, "")))


def _without_closed_origins(sheet: Sheet, model: Model, findings: Findings) -> Sheet:
    """What a site sent before it closed still comes, if the row says when."""
    origins = sheet.cells["origin"]
    is_closed = origins.isin(model.network.selectors.closed_sites.site)
    is_kept = is_closed & (sheet.cells.get("arrives", "") != "")
    if is_kept.any():
        problem = f"{listed(origins[is_kept].unique())} isn't open in the model"
        findings.warn("pipeline", None, "origin", problem, _WITHOUT_ORIGIN)
    return replace(sheet, cells=sheet.cells.assign(origin=origins.mask(is_kept, "")))


def _lacks(*vendors: str) -> str:
    return f"the model has no site {listed(vendors)}"


def _misspelt(vendor: str, sites: Collection[str]) -> str | None:
    """Vendor 1002 is no slip for Vendor 1001."""
    digits = re.findall(r"\d+", vendor)
    alike = [site for site in sites if re.findall(r"\d+", site) == digits]
    return spelling.nearest(_as_vendor(vendor), alike, _LIKENESS)
