"""Keeps compiled code on disk. Whatever is wrong with the cache costs a compile, and nothing else.

Numba renames its files into place without syncing them, so a power cut or a full disk can leave one
empty, cut short or filled with zeros. It would then fail on that file in every later run, or run
the damaged code.
"""

import logging
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import caching

F = TypeVar("F", bound=Callable[..., Any])
_CHECKSUM_BYTES = 4


def cached_jit(function: F, **options: Any) -> F:
    """Compiles a function as `numba.njit(cache=True, nogil=True)` does, and mends a damaged cache.

    Args:
        function: What to compile, at its first call.
        **options: Further options of `numba.njit`, such as `error_model`.

    Returns:
        The function's dispatcher.
    """
    dispatcher = numba.njit(nogil=True, **options)(function)
    if not numba.config.DISABLE_JIT:
        try:
            dispatcher._cache = _Cache(function)
        except RuntimeError:
            _warn_uncached()
    return cast(F, dispatcher)


def _warn_uncached() -> None:
    logging.getLogger("twin").warning(
        "Compiled code can't be cached. Set NUMBA_CACHE_DIR to a writable folder."
    )


def _checksum(content: bytes) -> bytes:
    return zlib.crc32(content).to_bytes(_CHECKSUM_BYTES)


class _CheckedFiles(caching.IndexDataCacheFile):  # type: ignore[misc]
    """Counts a damaged file as missing, so that Numba writes over it."""

    def _dump(self, value: Any) -> bytes:
        # Numba's reader stops at the end of its own content.
        content: bytes = super()._dump(value)
        return content + _checksum(content)

    def _load_data(self, name: str) -> Any:
        stored = Path(self._data_path(name)).read_bytes()
        content = stored[:-_CHECKSUM_BYTES]
        is_whole = content and stored.endswith(_checksum(content))
        return super()._load_data(name) if is_whole else None

    def _load_index(self) -> Any:
        try:
            return super()._load_index()
        except Exception:  # A damaged index can fail in any way.
            return {}

    def save(self, key: Any, data: Any) -> None:
        try:
            super().save(key, data)
        except OSError:
            _warn_uncached()


class _Cache(caching.FunctionCache):  # type: ignore[misc]
    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self._cache_file = _CheckedFiles(
            self.cache_path, self._impl.filename_base, self._impl.locator.get_source_stamp()
        )
