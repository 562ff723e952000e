"""A model: its tables as given, checked and resolved."""

import hashlib
import os
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from twin import spelling
from twin.faults import Fault, Findings, InputError, ModelError
from twin.model.edits import Editor
from twin.model.scenarios import BASELINE, Scenario, ScenarioFile, combine
from twin.network import Disruption, Network, resolve
from twin.tables import SCENARIO_FILES, Sheet, Source, plain_cells, read_sheets, type_tables

__all__ = ["BASELINE", "Model", "load"]


@dataclass(frozen=True, eq=False)
class Model:
    """A checked supply chain. It never changes: `scenario` and `edited` give variants of it."""

    sheets: Mapping[str, Sheet] = field(repr=False)
    network: Network = field(repr=False)
    disruptions: tuple[Disruption, ...] = field(repr=False)
    warnings: tuple[Fault, ...] = field(repr=False)
    scenario_file: ScenarioFile = field(repr=False)
    applied: Scenario = field(repr=False, default=Scenario(BASELINE))
    """What has been done to the baseline to make this model."""

    @property
    def name(self) -> str:
        return self.network.settings.name

    @property
    def scenarios(self) -> list[str]:
        return [BASELINE, *self.scenario_file.scenarios]

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        """A copy of every table, with its cells as text."""
        return {name: plain_cells(name, sheet).reset_index(drop=True) for name, sheet in self.sheets.items()}

    @cached_property
    def digest(self) -> str:
        """A fingerprint of all that decides the results, whatever file it came from."""
        digest = hashlib.sha256(repr((self.applied.costs, self.applied.processes)).encode())
        digest.update(self.network.stocks.initial.tobytes())
        for name, sheet in sorted(self.sheets.items()):
            for column in sorted(sheet.cells):
                digest.update("\0".join([name, column, *sheet.cells[column].tolist(), ""]).encode())
        return digest.hexdigest()

    def sizes(self) -> dict[str, int]:
        """How many of each thing the model has, once selectors are expanded."""
        names = ("sites", "products", "stocks", "lanes", "lines", "demand", "orders")
        return {name: len(getattr(self.network, name)) for name in names}

    def scenario(self, name: str) -> "Model":
        """This model with a scenario's edits, costs and processes. Raises ModelError if those have faults."""
        if name == BASELINE:
            return self
        if name not in self.scenario_file.scenarios:
            raise InputError(f"There is no scenario {name!r}. {spelling.suggest(name, self.scenarios).rstrip('?')}?")
        findings = self._findings(name)
        return self._with(combine(name, self.scenario_file, findings), findings)

    def edited(self, *edits: Mapping[str, Any], name: str = "edited") -> "Model":
        """This model with edits, each written as in scenarios.yaml."""
        findings = self._findings(name)
        written = ScenarioFile.read({"scenarios": {name: {"edits": list(edits)}}}, findings)
        findings.raise_faults()
        return self._with(written.scenarios[name], findings)

    def _findings(self, scenario: str) -> Findings:
        return Findings({name: f"{sheet.file} under {scenario}" for name, sheet in self.sheets.items()})

    def _with(self, scenario: Scenario, findings: Findings) -> "Model":
        editor = Editor(self.sheets, self.network, findings)
        for edit in scenario.edits:
            editor.apply(edit)
        findings.raise_faults()
        stocks, names = self.network.stocks, self.network.selectors.names
        keys = zip(names["sites"][stocks.site], names["products"][stocks.product], strict=True)
        opening = dict(zip(keys, stocks.initial.tolist(), strict=True))
        costs = self.applied.costs + scenario.costs
        network, disruptions = resolve(*type_tables(editor.sheets, findings), findings, opening, costs)
        applied = replace(scenario, costs=costs, processes={**self.applied.processes, **scenario.processes})
        known = {(warning.row, warning.problem) for warning in self.warnings}
        warnings = tuple(warning for warning in findings.warnings if (warning.row, warning.problem) not in known)
        return Model(editor.sheets, network, disruptions, self.warnings + warnings, self.scenario_file, applied)

    def check_scenarios(self) -> tuple[Fault, ...]:
        """Resolves every scenario. Returns all the warnings, or raises ModelError with all the faults."""
        faults: list[Fault] = []
        warnings = list(self.warnings)
        for name in self.scenario_file.scenarios:
            try:
                warnings += self.scenario(name).warnings
            except ModelError as error:
                faults += error.faults
        if faults:
            raise ModelError(dict.fromkeys(faults), dict.fromkeys(warnings))
        return tuple(dict.fromkeys(warnings))


def load(source: Source, scenarios: str | os.PathLike[str] | Mapping[str, Any] | None = None) -> Model:
    """Reads a folder of CSV, TSV or Parquet files, a workbook, or a dict of DataFrames.

    `scenarios` is a YAML file or its content as a dict; by default, the scenarios.yaml in the folder or beside the
    workbook. Raises ModelError with every fault found.
    """
    findings = Findings()
    sheets = read_sheets(source, findings)
    if scenarios is None and not isinstance(source, Mapping):
        folder = Path(source) if Path(source).is_dir() else Path(source).parent
        scenarios = next((file for file in sorted(folder.iterdir()) if file.name.lower() in SCENARIO_FILES), None)
    scenario_file = ScenarioFile({}, {}) if scenarios is None else ScenarioFile.read(scenarios, findings)
    network, disruptions = resolve(*type_tables(sheets, findings), findings)
    return Model(sheets, network, disruptions, findings.warnings, scenario_file)
