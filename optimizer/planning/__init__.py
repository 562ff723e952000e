"""Plans production with a MILP, and improves the plan with the simulation."""
