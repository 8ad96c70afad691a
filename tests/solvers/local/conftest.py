"""Models that several tests share."""

import os

import pytest

from tests.solvers.local.models import Reference, local, save_random

# The tests import PyTorch before the provider can set this, and test workers share their cores.
os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")


@pytest.fixture(scope="session")
def small():
    return local()


@pytest.fixture(scope="session")
def reference():
    return Reference()


@pytest.fixture(scope="session")
def tiny(tmp_path_factory):
    return save_random(tmp_path_factory.mktemp("tiny"))
