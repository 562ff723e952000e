"""Why a KPI changed: subgroup discovery, by exhaustive search and sequential covering."""
