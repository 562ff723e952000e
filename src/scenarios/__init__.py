"""Many replications of many variants of a model, and what they show."""

from scenarios.batch import Options
from scenarios.export import export_frames
from scenarios.results import Results
from scenarios.runs import compare, run
from scenarios.statistics.risk import check_risk
from scenarios.studies.bottlenecks import bottlenecks
from scenarios.studies.designs import sweep
from scenarios.studies.reverse_stress import reverse_stress
from scenarios.studies.sensitivity import sobol, tornado
from scenarios.studies.stress import stress
from scenarios.studies.warmup import warmup

__all__ = [
    "Options",
    "Results",
    "bottlenecks",
    "check_risk",
    "compare",
    "export_frames",
    "reverse_stress",
    "run",
    "sobol",
    "stress",
    "sweep",
    "tornado",
    "warmup",
]
