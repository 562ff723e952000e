"""From the kernel's counters to tables, for many replications at once."""

from twin.simulation.reports.accounts import ConservationError
from twin.simulation.reports.ledger import RunLedger, Surcharge
from twin.simulation.reports.reporter import ON_REQUEST, Reporter

__all__ = ["ON_REQUEST", "ConservationError", "Reporter", "RunLedger", "Surcharge"]
