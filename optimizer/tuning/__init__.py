"""Finds the best values of levers, and of stock levels, by simulation."""
