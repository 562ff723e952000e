"""From the kernel's counters to tables, for many replications at once."""

from twin.simulation.reports.accounts import ConservationError
from twin.simulation.reports.ledger import RunLedger, Surcharge
from twin.simulation.reports.reporter import Reporter

__all__ = ["ConservationError", "Reporter", "RunLedger", "Surcharge"]
