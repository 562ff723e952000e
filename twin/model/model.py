"""A model: its tables as given, checked and resolved."""

import hashlib
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import pandas as pd

from twin import spelling
from twin.faults import Fault, Findings, InputError, ModelError
from twin.files import undo_broken_save
from twin.model.edits import Editor
from twin.model.inputs import describe_inputs
from twin.model.outline import Document, emit
from twin.model.playbooks import check_playbook
from twin.model.scenarios import BASELINE, Lever, Scenario, ScenarioFile, combine
from twin.network import (
    Disruption,
    Histories,
    Network,
    demand_by_product,
    expected_due,
    longest_lead_time,
    resolve,
)
from twin.schema import TABLES, Kind
from twin.tables import (
    SCENARIO_FILES,
    Array,
    Sheet,
    Source,
    TableSource,
    as_export,
    as_parquet,
    as_text,
    plain_cells,
    read_number,
    read_sheet,
    read_sheets,
    referred_to,
    tidy_export,
    type_tables,
)

__all__ = ["BASELINE", "Model", "Step", "load"]

Step = Mapping[str, Any]
"""A scenario's `name`, with `edits` if it isn't in the model's file; further `scenarios` for that file; or a
`bootstrap` of some `inputs`."""
_UNCHANGED = Scenario(BASELINE)


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """A checked supply chain. It never changes: `scenario` and `edited` give variants of it."""

    sheets: Mapping[str, Sheet]
    network: Network
    disruptions: tuple[Disruption, ...]
    warnings: tuple[Fault, ...]
    scenario_file: ScenarioFile
    histories: Histories
    applied: Scenario = _UNCHANGED
    """What has been done to the baseline to make this model."""
    steps: tuple[Step, ...] = ()
    """The same as plain data: `original.after(steps)` makes this model again."""
    source_name: str = ""
    """The name of the folder or workbook that it was loaded from; blank for DataFrames."""
    _original: "Model | None" = None

    def __repr__(self) -> str:
        sizes = ", ".join(f"{name}: {count:,}" for name, count in self.sizes().items() if count)
        return f"<Model {self.name!r}, {self.applied.name}; {sizes}>"

    @property
    def original(self) -> "Model":
        """The model as it was loaded."""
        return self._original or self

    @property
    def name(self) -> str:
        return self.network.settings.name

    @property
    def scenarios(self) -> list[str]:
        return [BASELINE, *self.scenario_file.scenarios]

    @property
    def levers(self) -> Mapping[str, Lever]:
        return self.scenario_file.levers

    @cached_property
    def _cells(self) -> dict[str, pd.DataFrame]:
        return {name: plain_cells(name, sheet) for name, sheet in sorted(self.sheets.items())}

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        """A copy of every table, with its cells as text."""
        return {name: self._cells[name].reset_index(drop=True) for name in self.sheets}

    @cached_property
    def table_digests(self) -> dict[str, str]:
        """The SHA-256 of each table's cells, whatever file they came from."""
        digests = {}
        for name, cells in self._cells.items():
            digest = hashlib.sha256()
            for column in sorted(cells):
                digest.update("\0".join([column, *cells[column].tolist(), ""]).encode())
            digests[name] = digest.hexdigest()
        return digests

    @cached_property
    def digest(self) -> str:
        """A fingerprint of all that decides the results."""
        written = repr(
            (self.applied.costs, self.applied.processes, self.applied.playbooks, self.table_digests)
        )
        written += repr((self.histories.bootstrap, self.histories.perturbed)) * bool(
            self.histories.perturbed
        )
        return hashlib.sha256(written.encode() + self.network.stocks.initial.tobytes()).hexdigest()

    def original_files(self) -> dict[str, bytes]:
        """The files of a folder that loads as `original`."""
        files = {
            f"{name}.parquet": as_parquet(cells) for name, cells in self.original._cells.items()
        }
        written = emit(self.scenario_file.written or {})
        return files | {SCENARIO_FILES[0]: written.encode()}

    def moment(self, written: object) -> float:
        """Days since the start, for a date, a number or a length of time as a cell would have it."""
        return read_number(written, Kind.MOMENT, self.network.settings.start)

    def duration(self, written: object) -> float:
        """Days, for a length of time as a cell would have it."""
        return read_number(written, Kind.DURATION)

    def expected_demand(self) -> pd.DataFrame:
        """The units that `demand` and `orders` should call for on each day, with a column for each product."""
        return pd.DataFrame(
            demand_by_product(self.network).T, columns=self.network.products.product
        )

    def expected_due(self, reach: Any, edges: Array) -> Array:
        """The units due between each two edges, for each row of a sparse matrix that weighs the rows of `demand`."""
        return expected_due(self.network, reach, edges)

    def longest_lead_time(self) -> float:
        """The mean days that goods take along the slowest path through the chain."""
        return longest_lead_time(self.network)

    @property
    def objective(self) -> str:
        """The KPI to judge by: money, unless failing the customers would cost nothing."""
        demand = self.network.demand
        has_penalty = ((demand.lost_cost > 0) | (demand.backorder_cost > 0)).any()
        return (
            "profit" if (demand.price > 0).any() else "total_cost" if has_penalty else "fill_rate"
        )

    def sizes(self) -> dict[str, int]:
        """How many of each thing the model has, once selectors are expanded."""
        names = ("sites", "products", "stocks", "lanes", "lines", "demand", "orders")
        return {name: len(getattr(self.network, name)) for name in names}

    def scenario(self, name: str) -> "Model":
        """This model with a scenario's edits, costs and processes. Raises ModelError if those have faults."""
        if name == BASELINE:
            return self
        if name not in self.scenario_file.scenarios:
            raise InputError(
                f"There is no scenario {name!r}. {spelling.advise(name, self.scenarios)}"
            )
        findings = self._findings(name)
        return self._with(combine(name, self.scenario_file, findings), findings, {"name": name})

    def edited(self, *edits: Mapping[str, Any], name: str = "edited") -> "Model":
        """This model with edits, each written as in scenarios.yaml."""
        if any(isinstance(each, list | tuple) for each in edits):
            raise TypeError("Each edit is an argument of its own. Write model.edited(*edits).")
        findings = self._findings(name)
        written = ScenarioFile.read({"scenarios": {name: {"edits": list(edits)}}}, findings)
        findings.raise_faults()
        return self._with(
            written.scenarios[name], findings, {"name": name, **written.written["scenarios"][name]}
        )

    def with_scenarios(self, scenarios: Mapping[str, Any]) -> "Model":
        """The same model with further scenarios to choose from, each written as in scenarios.yaml."""
        findings, own = Findings(), self.scenario_file
        added = ScenarioFile.read({"scenarios": scenarios}, findings, own.scenarios)
        findings.raise_faults()
        file = replace(own, scenarios={**own.scenarios, **added.scenarios})
        return replace(
            self, scenario_file=file, steps=(*self.steps, added.written), _original=self.original
        )

    def bootstrapped(self, number: int, inputs: Iterable[str] | None = None) -> "Model":
        """This model as a resample of its histories would have it: in all its inputs, or in those named.

        A name is an `input` of `Model.inputs`, or that, a colon and a `group`. Policies still expect the first fit.
        """
        labels = [each.label for each in self.network.inputs] if inputs is None else list(inputs)
        histories = replace(self.histories, bootstrap=int(number), perturbed=tuple(labels))
        model, name = replace(self, histories=histories, _original=self.original), self.applied.name
        return model._with(
            Scenario(name), self._findings(name), {"bootstrap": int(number), "inputs": labels}
        )

    def replaying(
        self,
        orders: TableSource,
        day_first: bool | None = None,
        decimal: str | None = None,
        columns: Mapping[str, str] | None = None,
    ) -> "Model":
        """This model with a file or DataFrame of recorded `orders` as its `replay` table.

        `day_first`, `decimal` and `columns` are as in `twin.Spelling`.
        """
        findings, original = Findings(), self.original
        given = read_sheet(
            orders, as_export(replace(TABLES["replay"], name="orders"), columns or {})
        )
        findings.files["replay"] = given.file
        given = tidy_export(TABLES["replay"], given, findings, is_open=False)
        plain = plain_cells(
            "replay", replace(given, day_first=day_first, mark=decimal or given.mark)
        )
        is_settled = day_first is not None or decimal is not None
        sheets = {**original.sheets, "replay": Sheet(given.file, plain) if is_settled else given}
        findings.files |= {name: sheet.file for name, sheet in sheets.items()}
        replayed = build(sheets, original.scenario_file, findings, self.source_name)
        return replayed.after(self.steps)

    def inputs(self) -> pd.DataFrame:
        """What was made of each history, with a row for each `input` and `group`."""
        return describe_inputs(self.network.inputs)

    def after(self, steps: Iterable[Step]) -> "Model":
        model = self
        for step in steps:
            if "scenarios" in step:
                model = model.with_scenarios(step["scenarios"])
            elif "bootstrap" in step:
                model = model.bootstrapped(step["bootstrap"], step["inputs"])
            elif "edits" in step:
                model = model.edited(*step["edits"], name=step["name"])
            else:
                model = model.scenario(step["name"])
        return model

    def _findings(self, scenario: str) -> Findings:
        return Findings(
            {name: f"{sheet.file} under {scenario}" for name, sheet in self.sheets.items()}
        )

    def _with(self, scenario: Scenario, findings: Findings, step: Step) -> "Model":
        editor = Editor(self.sheets, self.network, findings)
        editor.apply(scenario.edits)
        findings.raise_faults()
        stocks, names = self.network.stocks, self.network.selectors.names
        keys = zip(names["sites"][stocks.site], names["products"][stocks.product], strict=True)
        opening = dict(zip(keys, stocks.initial.tolist(), strict=True))
        costs = self.applied.costs + scenario.costs
        network, disruptions = resolve(
            *type_tables(editor.sheets, findings), findings, self.histories, opening, costs
        )
        processes, playbooks = (
            {**getattr(self.applied, each), **getattr(scenario, each)}
            for each in ("processes", "playbooks")
        )
        for name, playbook in playbooks.items():
            check_playbook(name, playbook, network, self.scenario_file.file, findings)
        findings.raise_faults()
        applied = replace(scenario, costs=costs, processes=processes, playbooks=playbooks)
        known = {(warning.row, warning.problem) for warning in self.warnings}
        warnings = tuple(
            warning for warning in findings.warnings if (warning.row, warning.problem) not in known
        )
        return replace(
            self,
            sheets=editor.sheets,
            network=network,
            disruptions=disruptions,
            warnings=self.warnings + warnings,
            applied=applied,
            steps=(*self.steps, step),
            _original=self.original,
        )

    def check_scenarios(self) -> tuple[Fault, ...]:
        """Resolves every scenario, and each end of every lever. Returns all the warnings, or raises ModelError."""
        return self._check(
            [
                *(partial(self.scenario, name) for name in self.scenarios),
                *self._lever_ends(self.levers),
            ]
        )

    def check_levers(self, names: Iterable[str]) -> tuple[Fault, ...]:
        """As `check_scenarios`, for some of the levers."""
        return self._check(self._lever_ends(names))

    def _lever_ends(self, names: Iterable[str]) -> Iterator[Callable[[], "Model"]]:
        for name in names:
            if (lever := self.levers.get(name)) is None:
                remedy = (
                    spelling.advise(name, self.levers)
                    if self.levers
                    else "Add `levers` to scenarios.yaml."
                )
                raise InputError(f"There is no lever {name!r}. {remedy}")
            for value in (lever.low, lever.snap(lever.high)):
                edit = replace(lever.edit, cells=dict.fromkeys(lever.edit.cells, as_text(value)))
                yield partial(self._with, Scenario(name, (edit,)), self._findings(name), {})

    def _check(self, variants: Iterable[Callable[[], "Model"]]) -> tuple[Fault, ...]:
        faults: list[Fault] = []
        warnings: list[Fault] = []
        for make in variants:
            try:
                warnings += make().warnings
            except ModelError as error:
                faults += error.faults
        if faults:
            raise ModelError(dict.fromkeys(faults), dict.fromkeys(warnings))
        return tuple(dict.fromkeys(warnings))


def load(
    source: Source, scenarios: str | os.PathLike[str] | Mapping[str, Any] | None = None
) -> Model:
    """Reads a folder of CSV, TSV or Parquet files, a workbook, or a dict of DataFrames.

    `scenarios` is a YAML file or its content as a dict; by default, the scenarios.yaml in the folder or beside the
    workbook. Raises ModelError with every fault found.
    """
    findings = Findings()
    if not isinstance(source, Mapping):
        undo_broken_save(Path(source))
    if scenarios is None and not isinstance(source, Mapping) and Path(source).exists():
        scenarios = scenario_path(Path(source))
    file = read_scenarios(scenarios, findings)
    sheets = read_sheets(source, findings, repr(file.written))
    return build(sheets, file, findings, name_of_source(source))


def name_of_source(source: Source) -> str:
    """The name of a folder or workbook, even if its path is `.`; blank for DataFrames."""
    if isinstance(source, Mapping):
        return ""
    return Path(source).resolve().name


def scenario_path(model: Path) -> Path | None:
    folder = model if model.is_dir() else model.parent
    return next(
        (file for file in sorted(folder.iterdir()) if file.name.lower() in SCENARIO_FILES), None
    )


def read_scenarios(scenarios: Document | None, findings: Findings) -> ScenarioFile:
    return ScenarioFile({}, {}) if scenarios is None else ScenarioFile.read(scenarios, findings)


def build(
    sheets: Mapping[str, Sheet], scenarios: ScenarioFile, findings: Findings, source_name: str = ""
) -> Model:
    """Sheets that are neither tables nor histories in use are left out."""
    used = referred_to(sheets, repr(scenarios.written))
    sheets = {name: sheet for name, sheet in sheets.items() if name in TABLES or name in used}
    histories = Histories({name: sheet for name, sheet in sheets.items() if name not in TABLES})
    network, disruptions = resolve(*type_tables(sheets, findings), findings, histories)
    warnings = findings.warnings
    return Model(
        sheets, network, disruptions, warnings, scenarios, histories, source_name=source_name
    )
