"""Whether a series is still behaving as it did, by a structural time-series model."""
