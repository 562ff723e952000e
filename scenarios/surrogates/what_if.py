"""Asks a surrogate, and holds its answer against the simulation."""

import hashlib
import os
from collections.abc import Mapping, Sequence
from typing import Any, Unpack

import numpy as np
import pandas as pd

import twin
from scenarios.batch import Batch
from scenarios.options import Options
from scenarios.request import recorded
from scenarios.results import Results
from scenarios.store import changed_keys
from scenarios.store.manifest import has_other_rules
from scenarios.studies import designs
from scenarios.surrogates.emulator import Emulator
from twin import toolkit

Values = Mapping[str, float | str]
_FIGURES = pd.Index(["mean", "p5", "p50", "p95"])


class Surrogate:
    """Predicts the KPIs at any values of the levers, without simulating.

    Args:
        results: What `surrogate` returned, or the folder that it was saved in.

    Attributes:
        levers: Those that it learnt, by name.
        accuracy: For each KPI, how near it came to simulations that it never saw.
        results: The study that made it.
        folder: Where that is saved, or None.
        digest: A fingerprint of its nets.
    """

    def __init__(self, results: Results | str | os.PathLike[str]) -> None:
        self.results = results if isinstance(results, Results) else Results.open(results)
        if "nets" not in self.results.manifest["findings"]:
            raise twin.InputError("These results hold no surrogate. `twin surrogate` makes one.")
        self.folder = self.results.folder
        levers = self.results.model().levers
        self.levers = {name: levers[name] for name in self.results.manifest["study"]["levers"]}
        self.accuracy = self.results.accuracy
        self._emulator = Emulator.from_table(self.levers, self.results.nets)
        self.digest = hashlib.sha256(self.results.nets.response[0].encode()).hexdigest()
        self._kpis = pd.Index(self._emulator.kpis, name="kpi")

    def change(self, model: twin.Model) -> str:
        """How the model differs from the one that it learnt; blank if it doesn't."""
        manifest = self.results.manifest
        tables = changed_keys(manifest["inputs"], model.original.table_digests)
        if tables:
            noun = "tables" if len(tables) > 1 else "table"
            return f"its {', '.join(tables)} {noun}"
        if model.digest not in manifest["digests"].values():
            return f"its scenario, which was {self.results.scenarios[0]}"
        own = {name: model.levers[name] for name in self.levers if name in model.levers}
        return "" if designs.describe(own) == designs.describe(self.levers) else "its levers"

    @classmethod
    def of(cls, model: twin.Model, source: "SurrogateSource") -> "Surrogate":
        """Raises InputError unless it was learnt from the model as it is now."""
        found = source if isinstance(source, Surrogate) else cls(source)
        if changed := found.change(model):
            raise twin.InputError(
                f"The model differs from the surrogate's in {changed}. Learn it again."
            )
        return found

    def _points(self, values: Mapping[str, Any]) -> np.ndarray:
        """A lever that scales is 1 unless given."""
        for name in values:
            if name not in self.levers:
                advice = toolkit.advise(name, self.levers)
                raise twin.InputError(f"The surrogate has no lever {name!r}. {advice}")
        columns = [self._column(name, values) for name in self.levers]
        return np.column_stack(np.broadcast_arrays(*columns))

    def _column(self, name: str, values: Mapping[str, Any]) -> np.ndarray:
        lever = self.levers[name]
        has_default = lever.edit.action == "scale" and lever.low <= 1 <= lever.high
        if name not in values and not has_default:
            raise twin.InputError(
                f"Give the lever {name} a value, from {lever.low:g} to {lever.high:g}."
            )
        given = values.get(name, 1)
        if isinstance(given, str):
            given = toolkit.read_number(given)
        column = np.asarray(given, float)
        top = lever.snap(lever.high)
        is_within = (column >= lever.low) & (column <= top)
        if not is_within.all():
            raise twin.InputError(
                f"{name} is {column[~is_within][0]:g}, and the surrogate knows only "
                f"{lever.low:g} to {top:g}. "
                "Widen the lever's range, and learn it again."
            )
        return column

    def predict(self, values: Values) -> pd.DataFrame:
        """Answers one what-if.

        Args:
            values: A value for each lever. One that scales is 1 unless given.

        Returns:
            For each KPI its `mean`, and the percentiles `p5`, `p50` and `p95` of single runs.

        Raises:
            InputError: If a value is beyond its lever's range. It never extrapolates.
        """
        point = self._points(values)
        figures = np.column_stack(
            [self._emulator.means(point)[0], self._emulator.quantiles(point)[0]]
        )
        return pd.DataFrame(figures, self._kpis, _FIGURES)

    def means(self, values: pd.DataFrame, kpis: Sequence[str] = ()) -> pd.DataFrame:
        """The means of some `kpis`, or all, for `values` with a column for each lever."""
        if blank := [name for name in kpis if name not in self._kpis]:
            raise twin.InputError(f"The surrogate has no {blank[0]}, which is blank in most runs.")
        found = pd.DataFrame(
            self._emulator.means(self._points(dict(values))), values.index, self._kpis
        )
        return found[list(dict.fromkeys(kpis))] if kpis else found

    def along(self, lever: str, values: Values, kpi: str) -> pd.DataFrame:
        """One KPI over one lever's range, with the others at their `values`."""
        course = np.linspace(
            self.levers[lever].low, self.levers[lever].snap(self.levers[lever].high), 41
        )
        points = self._points({**values, lever: course})
        place = self._kpis.get_loc(kpi)
        figures = np.column_stack(
            [self._emulator.means(points)[:, place], self._emulator.quantiles(points)[:, place]]
        )
        return pd.DataFrame(figures, columns=_FIGURES).assign(value=course)

    def settled(self, values: Values) -> dict[str, float]:
        """Every lever's value."""
        found = dict(zip(self.levers, self._points(values)[0].tolist(), strict=True))
        for name in values:
            lever = self.levers[name]
            if not np.isclose(lever.snap(found[name]), found[name]):
                raise twin.InputError(
                    f"{name} moves in steps of {lever.step:g} from {lever.low:g}."
                )
        return found


SurrogateSource = Surrogate | Results | str | os.PathLike[str]


@recorded("surrogate")
def confirm(
    model: twin.Model,
    surrogate: SurrogateSource,
    values: Values,
    replications: int = 100,
    **options: Unpack[Options],
) -> Results:
    """Simulates a what-if, to hold the surrogate's answer against it.

    Args:
        model: The one that the surrogate learnt.
        surrogate: A `Surrogate`, the results of `surrogate`, or their folder.
        values: A value for each lever. One that scales is 1 unless given.
        replications: How many to simulate.
        options: Those of every study.

    Returns:
        Results with the finding `confirmation`: each KPI as predicted, and as simulated with its
        interval.
    """
    surrogate = Surrogate.of(model, surrogate)
    settled = surrogate.settled(values)
    variant = designs.at_values("what if", surrogate.levers, settled.values())
    study = {"kind": "what-if", "values": settled, "surrogate": surrogate.digest}
    with Batch(model, study, named=[variant], **options) as batch:
        if has_other_rules(surrogate.results.manifest):
            batch.warnings.append(
                "The surrogate learnt under earlier rules of the engine, so it may miss for that "
                "reason alone. Learn it again."
            )
        simulated = batch.simulate([variant], replications).summary().loc[variant.name]
        predicted = surrogate.predict(settled).add_prefix("predicted_")
        return batch.finish(confirmation=predicted.join(simulated).reset_index())
