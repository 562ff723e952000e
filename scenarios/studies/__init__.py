"""Questions that take many variants of a model.

Each gives Results, with its findings as further tables.
"""
