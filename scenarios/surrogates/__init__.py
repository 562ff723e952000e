"""Nets that stand in for the simulation, over the ranges of its levers."""
