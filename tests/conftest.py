import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from chaintag.chain import builds

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=100,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    """The folder of real corpora."""
    if not os.environ.get("CHAINTAG_DATA"):
        pytest.skip("CHAINTAG_DATA is not set")
    return Path(os.environ["CHAINTAG_DATA"])


@pytest.fixture(params=builds.AVAILABLE)
def every_build(request, monkeypatch):
    monkeypatch.setattr(builds, "MODULES", builds.load(request.param))
