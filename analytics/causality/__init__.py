"""Effects of a treatment, from data in which nobody chose it at random.

An array that is by arm has the untreated first, and then the treated. A row's propensity is its
chance of treatment, given its covariates.
"""
