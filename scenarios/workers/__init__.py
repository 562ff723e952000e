"""Spreads replications over threads, processes or a cluster."""

from scenarios.workers.pools import Pools
from scenarios.workers.schedule import ReplicationJob, run_jobs
from scenarios.workers.work import Chunk, Variant, Work, Worker, versions

__all__ = ["Chunk", "Pools", "ReplicationJob", "Variant", "Work", "Worker", "run_jobs", "versions"]
