"""A model: its tables as given, checked and resolved."""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd

from twin import spelling
from twin.faults import IDLE_ROW, Fault, Findings, InputError, ModelError, OverError
from twin.model.edits import Editor
from twin.model.idle_edits import Outcome, idle_edits
from twin.model.includes import with_includes
from twin.model.inputs import describe_inputs
from twin.model.playbooks import check_playbook
from twin.model.scenario_file import ScenarioFile
from twin.model.scenarios import BASELINE, Lever, Scenario
from twin.model.whole_edits import with_whole_steps
from twin.model.yaml_text import emit
from twin.network import (
    Disruption,
    Histories,
    Network,
    SparseMatrix,
    costs_of_status,
    demand_by_product,
    expected_due,
    longest_lead_time,
    refuse_asked_in_vain,
    resolve,
)
from twin.schema import NEW_TABLES, TABLES, Kind
from twin.tables import (
    SCENARIO_FILES,
    Array,
    Rows,
    Settings,
    Sheet,
    TableSource,
    as_export,
    as_parquet,
    as_text,
    own_columns,
    plain_cells,
    read_number,
    read_sheet,
    referred_to,
    rows_that_count,
    type_tables,
)

Step = Mapping[str, Any]
"""One thing done to a model, as plain data.

It is a scenario's `name`, with `edits` if that isn't in the model's file; further `scenarios` for
that file; or a `bootstrap` of some `inputs`.
"""
_UNCHANGED = Scenario(BASELINE)
_TARIFF_TABLES = ("modes", "rates", "duties")
_SIZED_TABLES = ("sites", "products", "stocks", "lanes", "lines", "demand", "orders")


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """A checked supply chain, from `twin.load` or `twin.example`.

    It never changes: `scenario`, `edited` and the like give variants of it. Run one replication
    with `twin.Simulation(model).run()`, or many with `scenarios.run(model)`.

    Attributes:
        sheets: The tables and histories as written, by name. `tables` has them as DataFrames.
        network: The same as arrays, with selectors expanded and blanks filled in.
        disruptions: The events that may strike it.
        warnings: What is allowed but looks wrong, each with its place and remedy.
        scenario_file: The scenarios and levers that are declared for it.
        histories: The records of the past from which cells take their distributions.
        applied: What has been done to the baseline to make this model. Its `name` is that of the
            last scenario or edit.
        steps: The same as plain data: `original.after(steps)` makes this model again.
        source_name: The name of the folder or workbook that it was loaded from; blank for
            DataFrames. It is no part of any digest.
        tolerated: For the model of an earlier release's results, the faults that this release
            finds in it. With any, it can be read but not simulated. None for other models.
    """

    sheets: Mapping[str, Sheet]
    network: Network
    disruptions: tuple[Disruption, ...]
    warnings: tuple[Fault, ...]
    scenario_file: ScenarioFile
    histories: Histories
    applied: Scenario = _UNCHANGED
    steps: tuple[Step, ...] = ()
    source_name: str = ""
    tolerated: tuple[Fault, ...] | None = None
    _original: "Model | None" = None

    def __repr__(self) -> str:
        sizes = [f"{name}: {count:,}" for name, count in self.sizes().items() if count]
        return f"<Model {self.name!r}, {self.applied.name}; {', '.join(sizes)}>"

    # What it holds.

    @property
    def name(self) -> str:
        """The `name` in its settings."""
        return self.network.settings.name

    @property
    def original(self) -> "Model":
        """The model as it was loaded, before any scenario or edit."""
        return self._original or self

    @property
    def scenarios(self) -> list[str]:
        """The names that `scenario` takes, with `baseline` first."""
        return [BASELINE, *self.scenario_file.scenarios]

    @cached_property
    def levers(self) -> Mapping[str, Lever]:
        """The values that studies may vary, by name, as scenarios.yaml declares them.

        One that sets units of whole products moves in steps of 1, unless it has its own.
        """
        levers = {}
        for name, lever in self.scenario_file.levers.items():
            cells = self._cells.get(lever.edit.table, pd.DataFrame())
            levers[name] = with_whole_steps(lever, cells, self.network)
        return levers

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        """A copy of every table by name, with its cells as text. `twin.load` takes it back."""
        return {name: self._cells[name].reset_index(drop=True) for name in self.sheets}

    @cached_property
    def _cells(self) -> dict[str, pd.DataFrame]:
        return {name: plain_cells(name, self.sheets[name]) for name in sorted(self.sheets)}

    @property
    def objective(self) -> str:
        """The KPI to judge by: money, unless failing the customers would cost nothing."""
        demand = self.network.demand
        orders = self.network.orders if self.network.replay is None else self.network.replay
        if (demand.price > 0).any() or (orders.price > 0).any():
            return "profit"
        penalties = demand.lost_cost + demand.backorder_cost + demand.fine
        return "total_cost" if penalties.any() else "fill_rate"

    @property
    def lateness_is_free(self) -> bool:
        """Whether every customer waits for ever, with neither a `backorder_cost` nor a fine."""
        demand = self.network.demand
        penalties = demand.backorder_cost + demand.fine + demand.fine_share
        return not (penalties.any() or np.isfinite(demand.patience).any())

    def sizes(self) -> dict[str, int]:
        """Counts what the model has, once selectors are expanded.

        Returns:
            The numbers of `sites`, `products`, `stocks`, `lanes`, `lines`, `demand` and `orders`.
        """
        sizes = {name: len(getattr(self.network, name)) for name in _SIZED_TABLES}
        return sizes | {"stocks": len(self.network.stocks.without_steps())}

    def inputs(self) -> pd.DataFrame:
        """Says what was made of each history that a cell refers to.

        Returns:
            A row for each `input` and `group`. It has the number of `values`, and of those still
            `open`; whether the group was `pooled` with its peers; and the `family`, `distribution`,
            `mean` and `sd`, before any factor or unit in the cell.
        """
        return describe_inputs(self.network.inputs)

    def opening_stock(self) -> dict[tuple[str, str], float]:
        """The units by site and product. A variant has the same, so no edit gives free stock."""
        stocks = self.network.stocks.without_steps()
        sites = self.network.sites.site[stocks.site]
        products = self.network.products.product[stocks.product]
        keys = zip(sites, products, strict=True)
        return dict(zip(keys, stocks.initial.tolist(), strict=True))

    def expected_demand(self) -> pd.DataFrame:
        """Works out the mean units that `demand` and `orders` call for, without simulating.

        Returns:
            A row for each day from the start, and a column for each product.
        """
        units = demand_by_product(self.network)
        return pd.DataFrame(units.T, columns=self.network.products.product)

    def expected_due(self, reach: SparseMatrix, edges: Array) -> Array:
        """Works out the mean units that fall due in each period, for planners.

        Args:
            reach: A SciPy sparse matrix, each row of which weighs the rows of `network.demand`.
            edges: The days since the start at which the periods meet, with both ends. Only orders
                still to be placed at the first count, and at day 0 the opening backlog.

        Returns:
            A row for each row of `reach`, and a column for each period.
        """
        return expected_due(self.network, reach, edges)

    def longest_lead_time(self) -> float:
        """The mean days that goods take along the slowest path through the chain."""
        return longest_lead_time(self.network)

    def moment(self, written: object) -> float:
        """Reads a point in time as a cell would have it.

        Args:
            written: A date, a number of days, or a length of time such as `2 w`.

        Returns:
            The days since the model's start.
        """
        return read_number(written, Kind.MOMENT, self.network.settings.start)

    def duration(self, written: object) -> float:
        """Reads a length of time as a cell would have it.

        Args:
            written: A number of days, or one with a unit, such as `36 h`.

        Returns:
            The days.
        """
        return read_number(written, Kind.DURATION)

    # How saved results know it again.

    @cached_property
    def table_digests(self) -> dict[str, str]:
        """The SHA-256 of each table's cells, whatever file they came from."""
        return {name: _digest_of_cells(cells) for name, cells in self._cells.items()}

    @cached_property
    def digest(self) -> str:
        """A fingerprint of all that decides the results."""
        applied = self.applied
        written = repr((applied.costs, applied.processes, applied.playbooks, self.table_digests))
        if self.histories.perturbed:
            written += repr((self.histories.bootstrap, self.histories.perturbed))
        opening_stock = self.network.stocks.initial.tobytes()
        return hashlib.sha256(written.encode() + opening_stock).hexdigest()

    def original_files(self) -> dict[str, bytes]:
        """The files of a folder that loads as `original`, as each one's content by its name."""
        tables = self.original._cells
        files = {f"{name}.parquet": as_parquet(cells) for name, cells in tables.items()}
        files[SCENARIO_FILES[0]] = emit(self.scenario_file.written or {}).encode()
        return files

    # Its variants.

    def scenario(self, name: str) -> "Model":
        """Applies one of the declared scenarios, with all that it includes.

        Args:
            name: One of `scenarios`.

        Returns:
            This model with the scenario's edits, costs, processes and playbooks.

        Raises:
            InputError: There is no such scenario.
            ModelError: An edit matches no row, leaves the model with faults, or asks for a
                disruption that can't occur in the run.
        """
        if name == BASELINE:
            return self
        if name not in self.scenario_file.scenarios:
            advice = spelling.advise(name, self.scenarios)
            raise InputError(f"There is no scenario {name!r}. {advice}")
        findings = self._findings(name)
        scenario = with_includes(name, self.scenario_file, findings)
        return self._with(scenario, findings, {"name": name})

    def edited(self, *edits: Mapping[str, Any], name: str = "edited") -> "Model":
        """Applies edits to the tables.

        Args:
            edits: Each is a dict, written as in scenarios.yaml. It names a `table`, may pick rows
                by `where`, and has one of `set`, `scale`, `add` and `remove`.
            name: What results and faults call the variant.

        Returns:
            This model with the edits.

        Raises:
            ModelError: An edit matches no row, or leaves the model with faults.

        Example:
            model.edited({"table": "supply", "where": {"product": "Tea"}, "set": {"lead_time": 9}})
        """
        if any(isinstance(each, list | tuple) for each in edits):
            raise TypeError("Each edit is an argument of its own. Write model.edited(*edits).")
        findings = self._findings(name)
        document = {"scenarios": {name: {"edits": list(edits)}}}
        file = ScenarioFile.read(document, findings)
        findings.raise_faults()
        step = {"name": name, **file.written["scenarios"][name]}
        return self._with(file.scenarios[name], findings, step)

    def with_horizon(self, days: float) -> "Model":
        """Makes the run end at another time.

        Args:
            days: The new `horizon`.

        Returns:
            This model with that setting.
        """
        return self.edited({"table": "settings", "set": {"horizon": float(days)}})

    def with_scenarios(self, scenarios: Mapping[str, Any]) -> "Model":
        """Declares further scenarios, without applying any.

        Args:
            scenarios: Each by its name, written as in scenarios.yaml. They may include those that
                the model has, and replace any of the same name.

        Returns:
            The same model with more to choose from.

        Raises:
            ModelError: One is written wrongly.
        """
        findings = Findings()
        own = self.scenario_file.scenarios
        added = ScenarioFile.read({"scenarios": scenarios}, findings, own)
        findings.raise_faults()
        return replace(
            self,
            scenario_file=replace(self.scenario_file, scenarios={**own, **added.scenarios}),
            steps=(*self.steps, added.written),
            _original=self.original,
        )

    def bootstrapped(self, number: int, inputs: Iterable[str] | None = None) -> "Model":
        """Refits the inputs to a resample of their histories. Policies still expect the first fit.

        Args:
            number: Which resample. The same number always gives the same one.
            inputs: Those to refit; by default, all. Each is an `input` of `Model.inputs`, or that,
                a colon and a `group`.

        Returns:
            This model as the resample would have it.
        """
        if inputs is None:
            inputs = [each.label for each in self.network.inputs]
        labels = list(inputs)
        histories = replace(self.histories, bootstrap=int(number), perturbed=tuple(labels))
        model = replace(self, histories=histories, _original=self.original)
        name = self.applied.name
        step = {"bootstrap": int(number), "inputs": labels}
        return model._with(Scenario(name), self._findings(name), step)

    def replaying(
        self,
        orders: TableSource,
        day_first: bool | None = None,
        decimal: str | None = None,
        columns: Mapping[str, str] | None = None,
        sheet: str | None = None,
    ) -> "Model":
        """Feeds the model recorded orders, to compare it with what really happened.

        Args:
            orders: A file or DataFrame with the columns of the `replay` table.
            day_first: Whether 01/02/2027 is in February, where no date in the file settles that.
            decimal: The decimal mark, `.` or `,`, where no number in the file settles that.
            columns: The file's title for a column, such as `{"quantity": "Shipped"}`.
            sheet: The sheet to read, in a workbook.

        Returns:
            This model with those as its `replay` table.

        Raises:
            ModelError: The orders can't be read, or don't fit the model.
        """
        findings = Findings()
        replay = _read_replay(orders, sheet, day_first, decimal, columns or {}, findings)
        sheets = {**self.original.sheets, "replay": replay}
        findings.files |= {name: each.file for name, each in sheets.items()}
        baseline = build(sheets, self.original.scenario_file, findings, self.source_name)
        return baseline.after(self.steps)

    def after(self, steps: Iterable[Step]) -> "Model":
        """Does to this model what was done to another.

        Args:
            steps: The other's `steps`, as results also record them.

        Returns:
            The variant that they make.
        """
        model = self
        for step in steps:
            model = model._after(step)
        return model

    def _after(self, step: Step) -> "Model":
        if "scenarios" in step:
            return self.with_scenarios(step["scenarios"])
        if "bootstrap" in step:
            return self.bootstrapped(step["bootstrap"], step["inputs"])
        if "edits" in step:
            return self.edited(*step["edits"], name=step["name"])
        return self.scenario(step["name"])

    def _findings(self, scenario: str) -> Findings:
        files = {name: f"{sheet.file} under {scenario}" for name, sheet in self.sheets.items()}
        return Findings(files, is_tolerant=self.tolerated is not None)

    def _with(
        self, scenario: Scenario, findings: Findings, step: Step, must_act: bool = False
    ) -> "Model":
        """An edit that can have no effect is a fault if it `must_act`, and else a warning."""
        editor = Editor(self.sheets, self.network, findings)
        editor.apply(scenario.edits)
        findings.raise_faults()

        applied = scenario.on_top_of(self.applied)
        settings, tables = _typed(editor.sheets, self.histories, findings)
        network, disruptions = resolve(
            settings,
            tables,
            findings,
            self.histories,
            self.opening_stock(),
            applied.costs + costs_of_status(self.original.network.sites, tables["sites"]),
            self._settled_units(),
        )
        for name, playbook in applied.playbooks.items():
            check_playbook(name, playbook, network, self.scenario_file.file, findings)
        # A scenario may well override those that it includes.
        own = [each for each in editor.writings if each.edit.scenario == scenario.name]
        outcome = Outcome(editor.sheets, self.network, network, bool(applied.processes))
        report = findings.fault if must_act else findings.warn
        for edit, reason in idle_edits(own, outcome):
            problem = f"in {edit.scenario}, an edit does nothing: {reason.problem}"
            report(edit.file, edit.line, None, problem, reason.remedy)
        findings.raise_faults()
        refuse_asked_in_vain(disruptions, network.settings, findings)

        return replace(
            self,
            sheets=editor.sheets,
            network=network,
            disruptions=disruptions,
            warnings=self.warnings + self._new_warnings(findings, editor.sheets),
            applied=applied,
            tolerated=findings.faults if findings.is_tolerant else None,
            steps=(*self.steps, step),
            _original=self.original,
        )

    def _settled_units(self) -> dict[str, float]:
        """By product. A variant keeps them, so that scaling the demand for chairs halves none."""
        products = self.network.products
        return dict(zip(products.product, products.whole_if_blank.tolist(), strict=True))

    def _new_warnings(self, findings: Findings, edited: Mapping[str, Sheet]) -> tuple[Fault, ...]:
        """Taking a lane away rightly leaves its mode, rates and duties idle."""
        known = {(each.row, each.problem) for each in self.warnings}
        tariffs = [name for name in _TARIFF_TABLES if name in self.sheets]
        untouched = {findings.files[name] for name in tariffs if edited[name] is self.sheets[name]}
        return tuple(
            each
            for each in findings.warnings
            if (each.row, each.problem) not in known
            and not (each.file in untouched and each.remedy == IDLE_ROW)
        )

    # Checks of its variants.

    def check_scenarios(self) -> tuple[Fault, ...]:
        """Applies every scenario, and each end of every lever, to see that all work.

        Returns:
            The warnings of them all. Among those are a disruption that is over and a lever that
            does nothing, since a sync or a plan brings them about. They are refused when run.

        Raises:
            ModelError: With the faults of them all.
        """
        scenarios = [partial(self.scenario, name) for name in self.scenarios]
        levers = self._lever_ends(self.levers, must_act=False)
        return _check_all([*scenarios, *levers], may_be_over=True)

    def scenarios_that_are_over(self) -> list[str]:
        """The names of those that can't be run, because their disruption is over."""
        declared = self.scenario_file.scenarios
        return [name for name in declared if self._is_over(name)]

    def _is_over(self, name: str) -> bool:
        edits = with_includes(name, self.scenario_file, Findings()).edits
        if not any(edit.table == "disruptions" for edit in edits):
            return False
        try:
            self.scenario(name)
        except ModelError as error:
            return isinstance(error, OverError)
        return False

    def check_levers(self, names: Iterable[str]) -> tuple[Fault, ...]:
        """Applies each end of some levers, to see that all work.

        Args:
            names: Those of the `levers` to check.

        Returns:
            The warnings of them all.

        Raises:
            InputError: There is no such lever.
            ModelError: With the faults of them all. A lever that can have no effect is one.
        """
        return _check_all(self._lever_ends(names, must_act=True))

    def _lever_ends(self, names: Iterable[str], must_act: bool) -> Iterator[Callable[[], "Model"]]:
        for name in names:
            lever = self._lever(name)
            for value in (lever.low, lever.snap(lever.high)):
                yield partial(self._with_lever, name, lever, value, must_act)

    def _with_lever(self, name: str, lever: Lever, value: float, must_act: bool) -> "Model":
        cells = dict.fromkeys(lever.edit.cells, f"{as_text(value)} {lever.unit}".strip())
        scenario = Scenario(name, edits=(replace(lever.edit, cells=cells),))
        findings = self._findings(name)
        model = self._with(scenario, findings, {}, must_act)
        before, after = (each.network.supplies.in_working_days.sum() for each in (self, model))
        if "lead_time" in cells and after < before:
            problem = f"in {name}, calendar days would replace a lead time in working days"
            remedy = "Write the range like [3 wd, 8 wd], or scale it"
            findings.fault(lever.edit.file, lever.edit.line, None, problem, remedy)
            findings.raise_faults()
        return model

    def _lever(self, name: str) -> Lever:
        if name in self.levers:
            return self.levers[name]
        remedy = "Add `levers` to scenarios.yaml."
        if self.levers:
            remedy = spelling.advise(name, self.levers)
        raise InputError(f"There is no lever {name!r}. {remedy}")


def build(
    sheets: Mapping[str, Sheet], scenarios: ScenarioFile, findings: Findings, source_name: str = ""
) -> Model:
    """Checks and resolves tables that have been read.

    Args:
        sheets: By name. Those that are neither tables nor histories in use are left out.
        scenarios: What is declared for the model.
        findings: Holds what was found in reading, and takes what is found now.
        source_name: The name of the folder or workbook, if there is one.

    Returns:
        The baseline.

    Raises:
        ModelError: With every fault found.
    """
    mentioned = referred_to(sheets, repr(scenarios.written)).keys() & sheets.keys()
    for name in sorted(mentioned & NEW_TABLES):
        problem = f"a cell uses this as a history, but {name} is now the name of a model's table"
        remedy = f"Rename it to {name}_history, and write that in cells such as fit({name}.days)"
        findings.fault(name, None, None, problem, remedy)
    own = mentioned - (TABLES.keys() - NEW_TABLES)
    sheets = {name: sheet for name, sheet in sheets.items() if name in TABLES or name in own}
    histories = Histories({name: sheet for name, sheet in sheets.items() if name in own})
    network, disruptions = resolve(*_typed(sheets, histories, findings), findings, histories)
    return Model(
        sheets=sheets,
        network=network,
        disruptions=disruptions,
        warnings=findings.warnings,
        scenario_file=scenarios,
        histories=histories,
        source_name=source_name,
        tolerated=findings.faults if findings.is_tolerant else None,
    )


def _typed(
    sheets: Mapping[str, Sheet], histories: Histories, findings: Findings
) -> tuple[Settings, dict[str, Rows]]:
    """In a model that an earlier release ran, a history may have a new table's name."""
    tables = {name: sheet for name, sheet in sheets.items() if name not in histories.sheets}
    return type_tables(tables, findings)


def _digest_of_cells(cells: pd.DataFrame) -> str:
    digest = hashlib.sha256()
    for column in sorted(cells):
        texts = [column, *cells[column].tolist(), ""]
        digest.update("\0".join(texts).encode())
    return digest.hexdigest()


def _read_replay(
    orders: TableSource,
    title: str | None,
    day_first: bool | None,
    decimal: str | None,
    columns: Mapping[str, str],
    findings: Findings,
) -> Sheet:
    table = TABLES["replay"]
    export = as_export(replace(table, name="orders"), columns)
    sheet = read_sheet(orders, export, title).told(day_first, decimal)
    findings.files["replay"] = sheet.file
    sheet = own_columns(table, rows_that_count(table, sheet, findings, is_open=False), findings)
    if day_first is None and decimal is None:
        return sheet
    return Sheet(sheet.file, plain_cells("replay", sheet), can_be_told=True)


def _check_all(
    variants: Iterable[Callable[[], Model]], may_be_over: bool = False
) -> tuple[Fault, ...]:
    """Makes each variant. A fault or warning that several have is told once."""
    faults: list[Fault] = []
    warnings: list[Fault] = []
    for make in variants:
        try:
            warnings += make().warnings
        except ModelError as error:
            if may_be_over and isinstance(error, OverError):
                warnings += error.faults
            else:
                faults += error.faults
    if faults:
        raise ModelError(dict.fromkeys(faults), dict.fromkeys(warnings))
    return tuple(dict.fromkeys(warnings))
