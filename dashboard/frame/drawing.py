"""What a panel read while it was drawn. The browser asks for it again when any of that changes."""

import secrets
from dataclasses import dataclass, field

from dashboard.frame.address import Texts


@dataclass(frozen=True)
class DrawnField:
    """A field, as the browser must know it.

    Attributes:
        shown: Its value.
        given: What the address had for it, if anything.
        is_choice: Whether Back should undo a change of it, where a panel follows it.
        clears: The beginnings of the keys that a change of it takes out of the address.
        in_address: False for a text too long for an address, which only actions get.
    """

    shown: Texts
    given: Texts | None
    is_choice: bool
    clears: list[str]
    in_address: bool


@dataclass
class Drawing:
    """One drawing of a panel.

    Attributes:
        panel: The id of the panel.
        name: That of its function.
        arguments: What that takes after the tab.
        inside: The ids of the panels around it.
        path: The page's, if it was read.
        choices: What the address had under each key that was read.
        revisions: That of each topic of the workspace that was read.
        fields: Those that it holds, by their keys.
        serial: Tells it from the panel's other drawings.
    """

    panel: str = ""
    name: str = ""
    arguments: list[object] = field(default_factory=list)
    inside: list[str] = field(default_factory=list)
    path: str | None = None
    choices: dict[str, Texts | None] = field(default_factory=dict)
    revisions: dict[str, int] = field(default_factory=dict)
    fields: dict[str, DrawnField] = field(default_factory=dict)
    serial: str = field(default_factory=lambda: secrets.token_hex(4))
