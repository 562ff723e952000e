"""Which part of some results a reader wants to see."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import scenarios


@dataclass(frozen=True)
class Focus:
    """Choices that change what is shown, and nothing that is simulated.

    Attributes:
        scenario: The one to show in detail; by default, the first.
        kpis: The names of the KPIs to show; by default, those that suit the study.
        level: That of the value at risk.
        targets: For some KPIs, a value whose chance of being missed is shown.
        top: How many shortages or customers to list.
        by: What to group the customers by; by default, nothing.
    """

    scenario: str = ""
    kpis: Sequence[str] = ()
    level: float = 0.95
    targets: Mapping[str, float] = field(default_factory=dict)
    top: int = 20
    by: str = ""

    @property
    def customers_by(self) -> str:
        """For `Results.by_customer`."""
        return self.by or "customer"

    def as_options(self) -> dict[str, object]:
        """For `Results.add_to_request`, with None for what is at its default."""
        usual = Focus()
        return {
            "judged_by": list(self.kpis) or None,
            "risk_level": None if self.level == usual.level else self.level,
            "risk_targets": dict(self.targets) or None,
            "top": None if self.top == usual.top else self.top,
            "customers_by": self.by or None,
        }

    def or_as_asked(self, results: scenarios.Results) -> "Focus":
        """What it leaves at its default becomes what the `results` were asked with.

        KPIs that they lack are dropped.
        """
        options: dict[str, Any] = results.request.options | {
            name: value for name, value in self.as_options().items() if value is not None
        }
        kpis = options.get("judged_by", self.kpis)
        return Focus(
            scenario=self.scenario,
            kpis=[name for name in kpis if name in results.kpi_names],
            level=options.get("risk_level", self.level),
            targets=options.get("risk_targets", self.targets),
            top=options.get("top", self.top),
            by=options.get("customers_by", self.by),
        )

    def scenario_of(self, results: scenarios.Results) -> str:
        """The scenario to show, of those that the results have."""
        if self.scenario in results.scenarios:
            return self.scenario
        return results.scenarios[0]

    def kpis_of(self, results: scenarios.Results) -> list[str]:
        """The KPIs chosen, or else the objective and the fill rate."""
        return list(dict.fromkeys(self.kpis)) or results.chief_kpis()
