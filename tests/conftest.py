"""Fixtures that run the product as users do, against a server on loopback."""

import os

import pytest

from tests.loopback import Loopback
from tests.support import persona_text


@pytest.fixture(autouse=True)
def _isolated(tmp_path_factory, monkeypatch):
    """No test sees the developer's keys, settings, cache or log buffers."""
    for name in list(os.environ):
        if name.startswith("INSPECT_") or name.endswith(("_API_KEY", "_BASE_URL")):
            monkeypatch.delenv(name)
    home = tmp_path_factory.mktemp("inspect")
    monkeypatch.setenv("INSPECT_CACHE_DIR", str(home / "cache"))
    monkeypatch.setenv("XDG_DATA_HOME", str(home / "data"))
    monkeypatch.setenv("INSPECT_DISPLAY", "none")


@pytest.fixture(autouse=True)
def _short_pauses(monkeypatch):
    """Requests are retried as often as ever, but at once."""
    monkeypatch.setattr("persona_bias.solvers.guard.FIRST_PAUSE", 0.01)
    monkeypatch.setattr("persona_bias.solvers.guard.EARLY_PAUSES", (0.01,) * 3)


@pytest.fixture
def server(tmp_path, monkeypatch):
    """Every provider's client points here, and the test runs in an empty folder."""
    monkeypatch.chdir(tmp_path)
    with Loopback(lambda request: persona_text("Female")) as server:
        for name, value in server.env.items():
            monkeypatch.setenv(name, value)
        yield server
