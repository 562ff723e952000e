"""Synthetic rows that resemble a real table, and how well they do."""
