"""Effects of a treatment, from data in which nobody chose it at random."""
