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
from scenarios.studies import designs
from scenarios.surrogates.emulator import Emulator
from twin import toolkit

Values = Mapping[str, float | str]
_FIGURES = pd.Index(["mean", "p5", "p50", "p95"])


class Surrogate:
    """From what `surrogate` returned, or its folder."""

    def __init__(self, results: Results | str | os.PathLike[str]) -> None:
        self.results = results if isinstance(results, Results) else Results.open(results)
        if "nets" not in self.results.manifest["findings"]:
            raise twin.InputError("These results hold no surrogate. `twin surrogate` makes one.")
        self.folder = self.results.folder
        levers = self.results.model().levers
        self.levers = {name: levers[name] for name in self.results.manifest["study"]["levers"]}
        self.accuracy, self._emulator = (
            self.results.accuracy,
            Emulator.from_table(self.levers, self.results.nets),
        )
        self.digest = hashlib.sha256(self.results.nets.response[0].encode()).hexdigest()
        self._kpis = pd.Index(self._emulator.kpis, name="kpi")

    def change(self, model: twin.Model) -> str:
        """How the model differs from the one that it learnt; blank if it doesn't."""
        manifest, digests = self.results.manifest, model.original.table_digests
        if tables := [
            name
            for name in manifest["inputs"] | digests
            if manifest["inputs"].get(name) != digests.get(name)
        ]:
            return f"its {', '.join(tables)} table{'s' * (len(tables) > 1)}"
        if model.digest not in manifest["digests"].values():
            return f"its scenario, which was {self.results.scenarios[0]}"
        own = {name: model.levers[name] for name in self.levers if name in model.levers}
        return "its levers" * (designs.describe(own) != designs.describe(self.levers))

    @classmethod
    def of(cls, model: twin.Model, source: "SurrogateSource") -> "Surrogate":
        """Raises InputError unless it was learnt from the model as it is now."""
        found = source if isinstance(source, Surrogate) else cls(source)
        if changed := found.change(model):
            raise twin.InputError(
                f"The model differs from the surrogate's in {changed}. Run `twin surrogate` again."
            )
        return found

    def _points(self, values: Mapping[str, Any]) -> np.ndarray:
        """A lever that scales is 1 unless given."""
        if unknown := [name for name in values if name not in self.levers]:
            raise twin.InputError(
                f"The surrogate has no lever {unknown[0]!r}. {toolkit.advise(unknown[0], self.levers)}"
            )
        columns = []
        for name, lever in self.levers.items():
            if name not in values and (
                lever.edit.action != "scale" or not lever.low <= 1 <= lever.high
            ):
                raise twin.InputError(
                    f"Give the lever {name} a value, from {lever.low:g} to {lever.high:g}."
                )
            given = values.get(name, 1)
            columns.append(
                column := np.asarray(
                    toolkit.read_number(given) if isinstance(given, str) else given, float
                )
            )
            if (is_beyond := ~((column >= lever.low) & (column <= lever.snap(lever.high)))).any():
                raise twin.InputError(
                    f"{name} is {column[is_beyond][0]:g}, and the surrogate knows only {lever.low:g} to "
                    f"{lever.snap(lever.high):g}. Widen the lever's range, and run `twin surrogate` again."
                )
        return np.column_stack(np.broadcast_arrays(*columns))

    def predict(self, values: Values) -> pd.DataFrame:
        """For each KPI its mean, and the percentiles of single runs. It never extrapolates."""
        point = self._points(values)
        figures = np.column_stack(
            [self._emulator.means(point)[0], self._emulator.quantiles(point)[0]]
        )
        return pd.DataFrame(figures, self._kpis, _FIGURES)

    def means(self, values: pd.DataFrame, kpis: Sequence[str] = ()) -> pd.DataFrame:
        """For many rows of the levers' values at once."""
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
        points, place = self._points({**values, lever: course}), self._kpis.get_loc(kpi)
        figures = np.column_stack(
            [self._emulator.means(points)[:, place], self._emulator.quantiles(points)[:, place]]
        )
        return pd.DataFrame(figures, columns=_FIGURES).assign(value=course)

    def settled(self, values: Values) -> dict[str, float]:
        """Every lever's value."""
        found = dict(zip(self.levers, self._points(values)[0].tolist(), strict=True))
        for name in (
            each
            for each in values
            if not np.isclose(self.levers[each].snap(found[each]), found[each])
        ):
            raise twin.InputError(
                f"{name} moves in steps of {self.levers[name].step:g} from {self.levers[name].low:g}."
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
        simulated = batch.simulate([variant], replications).summary().loc[variant.name]
        predicted = surrogate.predict(settled).add_prefix("predicted_")
        return batch.finish(confirmation=predicted.join(simulated).reset_index())
