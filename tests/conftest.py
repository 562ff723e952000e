import os

from hypothesis import settings

# The tests already run on every core, where a library's own threads would only spin.
os.environ |= {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
