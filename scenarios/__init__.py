"""Many replications of many variants of a model, and what they show."""

from scenarios.analysis import causal, early_warning, explain, regress
from scenarios.attributes import check_customer_split, customer_splits
from scenarios.batch import Batch
from scenarios.customers import NO_CUSTOMER
from scenarios.export import export_frames, save_tables
from scenarios.forecasts import has_rows
from scenarios.monitoring import baselines, monitor, watch
from scenarios.options import Options
from scenarios.request import GivenFile, ModelName, Request, read_request, recorded
from scenarios.results import Results
from scenarios.runs import compare, run
from scenarios.sampler import Sampler
from scenarios.statistics.risk import check_risk
from scenarios.store import Manifest, UnfinishedError, replication_counts
from scenarios.store.manifest import rules_warnings
from scenarios.studies.actuals import VALIDATED
from scenarios.studies.bottlenecks import bottlenecks
from scenarios.studies.constraints import name_constraints, relax
from scenarios.studies.designs import choose_levers, sweep
from scenarios.studies.like_lines import like_lines, name_like_lines
from scenarios.studies.reverse_stress import reverse_stress
from scenarios.studies.sensitivity import sobol, tornado
from scenarios.studies.stress import stress
from scenarios.studies.uncertainty import input_uncertainty
from scenarios.studies.validation import validate
from scenarios.studies.warmup import warmup
from scenarios.surrogates.learning import surrogate
from scenarios.surrogates.what_if import Surrogate, SurrogateSource, confirm
from scenarios.weeks import OWN_PAST, WEEKLY_FIGURES, WEEKLY_KPIS, weekly, weekly_for
from scenarios.workers import Variant

__all__ = [
    "NO_CUSTOMER",
    "OWN_PAST",
    "VALIDATED",
    "WEEKLY_FIGURES",
    "WEEKLY_KPIS",
    "Batch",
    "GivenFile",
    "Manifest",
    "ModelName",
    "Options",
    "Request",
    "Results",
    "Sampler",
    "Surrogate",
    "SurrogateSource",
    "UnfinishedError",
    "Variant",
    "baselines",
    "bottlenecks",
    "causal",
    "check_customer_split",
    "check_risk",
    "choose_levers",
    "compare",
    "confirm",
    "customer_splits",
    "early_warning",
    "explain",
    "export_frames",
    "has_rows",
    "input_uncertainty",
    "like_lines",
    "monitor",
    "name_constraints",
    "name_like_lines",
    "read_request",
    "recorded",
    "regress",
    "relax",
    "replication_counts",
    "reverse_stress",
    "rules_warnings",
    "run",
    "save_tables",
    "sobol",
    "stress",
    "surrogate",
    "sweep",
    "tornado",
    "validate",
    "warmup",
    "watch",
    "weekly",
    "weekly_for",
]
