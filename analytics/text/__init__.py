"""Vectors of words and texts, and labels learnt from a few of them."""
