"""From replications to figures, each with its 95% interval."""
