"""From dated notes to incidents, and the disruptions that they suggest."""
