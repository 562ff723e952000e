"""Things that a link or an address refers to by a key."""

import secrets
import threading
from collections import OrderedDict
from typing import Generic, TypeVar

Thing = TypeVar("Thing")


class Kept(Generic[Thing]):
    """The latest things, at most `most` of them, each under a key that can't be guessed."""

    def __init__(self, most: int) -> None:
        self._most = most
        self._lock = threading.Lock()
        self._things: OrderedDict[str, Thing] = OrderedDict()

    def keep(self, thing: Thing) -> str:
        """Returns the key of the `thing`."""
        key = secrets.token_hex(8)
        with self._lock:
            self._things[key] = thing
            if len(self._things) > self._most:
                self._things.popitem(last=False)
        return key

    def get(self, key: str) -> Thing | None:
        """The thing under that `key`, unless it has made room for newer ones."""
        return self._things.get(key)

    def take(self, key: str) -> Thing | None:
        """As `get`, but only once for that `key`."""
        with self._lock:
            return self._things.pop(key, None)
