"""Whether a model predicts, and whether it still does."""
