"""Proposes corrective actions, and chooses among them."""
