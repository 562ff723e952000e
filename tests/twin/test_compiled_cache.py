"""A damaged cache of compiled code is compiled again, and mended."""

import importlib
import os
import sys
from pathlib import Path

import numba
import pytest

import twin

pytestmark = pytest.mark.skipif(numba.config.DISABLE_JIT, reason="nothing is compiled")
SOURCE = "from twin import toolkit\n@toolkit.cached_jit\ndef double(x):\n    return 2 * x\n"
DAMAGE = {
    "empty": lambda content: b"",
    "cut short": lambda content: content[: len(content) // 2],
    "zeros": lambda content: bytes(len(content)),
    "a hole": lambda content: content[:100] + bytes(len(content) - 200) + content[-100:],
}


@pytest.fixture
def call(tmp_path, monkeypatch):
    """Calls the function as a new process would, and returns whether it came from the cache."""
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "doubling.py").write_text(SOURCE, encoding="utf-8")

    def call():
        double = importlib.reload(importlib.import_module("doubling")).double
        assert double(21) == 42
        return bool(double.stats.cache_hits)

    yield call
    del sys.modules["doubling"]


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_file_is_compiled_again_once(call, tmp_path, suffix, damage):
    call()
    [file] = tmp_path.rglob(f"*.{suffix}")
    file.write_bytes(DAMAGE[damage](file.read_bytes()))
    assert [call(), call()] == [False, True]


def test_a_full_disk_only_costs_the_cache(call, monkeypatch, caplog):
    def refuse(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "replace", refuse)
    assert not call()
    assert "NUMBA_CACHE_DIR" in caplog.text


def test_nothing_is_cached_any_other_way():
    root = Path(twin.__file__).parents[1]
    packages = [file.parent for file in root.glob("*/__init__.py")]
    assert root / "twin" in packages
    for package in packages:
        for source in package.rglob("*.py"):
            text = source.read_text(encoding="utf-8")
            caches = "cache=True" in text or "enable_caching" in text
            assert source.name == "caching.py" or not caches, source
