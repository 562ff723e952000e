"""Today's orders and jobs, each sized on simulated futures of its stock."""
