"""Statistics on any DataFrame or file. It knows nothing of supply chains."""

from analytics.frames import as_frame, spell_time
from analytics.monitoring.bands import Departure, departure
from analytics.monitoring.fitting import monitor
from analytics.monitoring.monitor import Monitor, Scores
from analytics.prediction.classifiers import Assessment, Classification, assess, classify, partition
from analytics.prediction.drift import drift
from analytics.prediction.learners import LEARNERS
from analytics.prediction.shuffling import Shuffled, shuffle_target
from analytics.regression.adviser import Advice, advise
from analytics.regression.families import FAMILIES, regress
from analytics.regression.result import Regression
from analytics.regression.selection import METHODS, select
from analytics.subgroups.explanation import ENOUGH_CLUSTERS, Explanation, explain

__all__ = [
    "ENOUGH_CLUSTERS",
    "FAMILIES",
    "LEARNERS",
    "METHODS",
    "Advice",
    "Assessment",
    "Classification",
    "Departure",
    "Explanation",
    "Monitor",
    "Regression",
    "Scores",
    "Shuffled",
    "advise",
    "as_frame",
    "assess",
    "classify",
    "departure",
    "drift",
    "explain",
    "monitor",
    "partition",
    "regress",
    "select",
    "shuffle_target",
    "spell_time",
]
