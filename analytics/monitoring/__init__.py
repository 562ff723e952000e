"""Whether a series is still behaving as it did."""
