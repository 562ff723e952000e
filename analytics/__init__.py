"""Statistics on any DataFrame or file. It knows nothing of supply chains."""

from analytics.causality.crossfit import MODELS as CAUSAL_MODELS
from analytics.causality.effects import Effects, causal
from analytics.causality.estimates import Estimate
from analytics.causality.graphs import adjustment_set
from analytics.causality.inquiry import Inquiry
from analytics.causality.policies import Policy
from analytics.frames import date_column, spell_time, title
from analytics.monitoring.bands import departure
from analytics.monitoring.fitting import check_rate, monitor
from analytics.monitoring.monitor import Monitor
from analytics.monitoring.reference import RunScores, score_run
from analytics.monitoring.scores import Scores
from analytics.neural.net import Net, train_net
from analytics.neural.response import Response
from analytics.neural.training import Training
from analytics.prediction.assessment import assess
from analytics.prediction.classifiers import Classification, classify, partition
from analytics.prediction.contenders import TESTABLE_FAMILIES
from analytics.prediction.drift import drift
from analytics.prediction.learners import LEARNERS
from analytics.prediction.shuffling import Shuffled, shuffle_target
from analytics.regression.adviser import Advice, advise
from analytics.regression.choosing import fit_formula
from analytics.regression.families import FAMILIES, regress
from analytics.regression.result import Regression
from analytics.regression.selection import METHODS, select
from analytics.saving import check_save
from analytics.sources import as_frame, as_written
from analytics.subgroups.explanation import ENOUGH_CLUSTERS, Explanation, explain
from analytics.synthesis.synthesis import Synthesis, synthesize
from analytics.text.corpus import Corpus
from analytics.text.labels import spread_labels
from analytics.text.topics import topics

__all__ = [
    "CAUSAL_MODELS",
    "ENOUGH_CLUSTERS",
    "FAMILIES",
    "LEARNERS",
    "METHODS",
    "TESTABLE_FAMILIES",
    "Advice",
    "Classification",
    "Corpus",
    "Effects",
    "Estimate",
    "Explanation",
    "Inquiry",
    "Monitor",
    "Net",
    "Policy",
    "Regression",
    "Response",
    "RunScores",
    "Scores",
    "Shuffled",
    "Synthesis",
    "Training",
    "adjustment_set",
    "advise",
    "as_frame",
    "as_written",
    "assess",
    "causal",
    "check_rate",
    "check_save",
    "classify",
    "date_column",
    "departure",
    "drift",
    "explain",
    "fit_formula",
    "monitor",
    "partition",
    "regress",
    "score_run",
    "select",
    "shuffle_target",
    "spell_time",
    "spread_labels",
    "synthesize",
    "title",
    "topics",
    "train_net",
]
