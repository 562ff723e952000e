"""Functions from DataFrames to Plotly figures, for pages, reports and notebooks alike."""

from dashboard.digest import group_sites, has_coordinates
from dashboard.figures.analysis import (
    accuracy_course,
    change_course,
    change_parts,
    cutoff_curve,
    estimates,
    ratios,
    scored,
    shuffled_errors,
)
from dashboard.figures.customers import cost_to_serve, customer_service
from dashboard.figures.decisions import frontier, line_load, loop_progress
from dashboard.figures.forecasts import forecast_fan
from dashboard.figures.inputs import (
    against_actual,
    demand_course,
    density,
    quantile_plot,
    variance_shares,
)
from dashboard.figures.learning import (
    learning_curve,
    lever_curve,
    predicted_against_simulated,
    propensities,
    side_by_side,
)
from dashboard.figures.levers import settling, sobol_shares, sweep_points, tornado
from dashboard.figures.lineage import lineage
from dashboard.figures.logbooks import risk_by_site, track_map
from dashboard.figures.money import money_fan, parts_by_row
from dashboard.figures.network import network
from dashboard.figures.risk import box_plot, cost_breakdown, gains, risk_profile
from dashboard.figures.schedules import gantt, planned_jobs
from dashboard.figures.stress import (
    breaking_durations,
    service_curve,
    stress_ranking,
    survival_against_recovery,
)
from dashboard.figures.style import CONFIG
from dashboard.figures.supply import bullwhip_by_tier, mrp_course, projected_level
from dashboard.figures.time import (
    causes_by_month,
    fan,
    timeline,
    weekly_shortage,
)
from dashboard.words import outage_names

__all__ = [
    "CONFIG",
    "accuracy_course",
    "against_actual",
    "box_plot",
    "breaking_durations",
    "bullwhip_by_tier",
    "causes_by_month",
    "change_course",
    "change_parts",
    "cost_breakdown",
    "cost_to_serve",
    "customer_service",
    "cutoff_curve",
    "demand_course",
    "density",
    "estimates",
    "fan",
    "forecast_fan",
    "frontier",
    "gains",
    "gantt",
    "group_sites",
    "has_coordinates",
    "learning_curve",
    "lever_curve",
    "line_load",
    "lineage",
    "loop_progress",
    "money_fan",
    "mrp_course",
    "network",
    "outage_names",
    "parts_by_row",
    "planned_jobs",
    "predicted_against_simulated",
    "projected_level",
    "propensities",
    "quantile_plot",
    "ratios",
    "risk_by_site",
    "risk_profile",
    "scored",
    "service_curve",
    "settling",
    "shuffled_errors",
    "side_by_side",
    "sobol_shares",
    "stress_ranking",
    "survival_against_recovery",
    "sweep_points",
    "timeline",
    "tornado",
    "track_map",
    "variance_shares",
    "weekly_shortage",
]
