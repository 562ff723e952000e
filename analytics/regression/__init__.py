"""Regression, through one formula and one result type."""
