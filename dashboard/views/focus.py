"""Which part of some results a reader wants to see."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import scenarios


@dataclass(frozen=True)
class Focus:
    """Choices that change what is shown, and nothing that is simulated.

    Attributes:
        scenario: The one to show in detail; by default, the first.
        kpis: The names of the KPIs to show; by default, those that suit the study.
        level: That of the value at risk.
        targets: For some KPIs, a value whose chance of being missed is shown.
        top: How many shortages to list.
    """

    scenario: str = ""
    kpis: Sequence[str] = ()
    level: float = 0.95
    targets: Mapping[str, float] = field(default_factory=dict)
    top: int = 20

    def scenario_of(self, results: scenarios.Results) -> str:
        """The scenario to show, of those that the results have."""
        if self.scenario in results.scenarios:
            return self.scenario
        return results.scenarios[0]

    def kpis_of(self, results: scenarios.Results) -> list[str]:
        """The KPIs chosen, or else the objective and the fill rate."""
        return list(dict.fromkeys(self.kpis)) or results.chief_kpis()
