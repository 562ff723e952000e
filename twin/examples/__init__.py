"""Models to start from: a synthetic chain at any size, and the least chain around real demand."""

from twin.examples.copying import copy_example, example
from twin.examples.generator import generate_chain
from twin.examples.starter import starter_tables, write_starter

__all__ = ["copy_example", "example", "generate_chain", "starter_tables", "write_starter"]
