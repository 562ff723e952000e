"""How findings look in a terminal. `dashboard.views` works them out and words them."""

from twin_cli.views.findings import show

__all__ = ["show"]
