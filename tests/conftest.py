import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "quick", derandomize=True, deadline=None, max_examples=25, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")


def unavailable(reason):
    """Skip on a laptop, but never under CI."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


@pytest.fixture(autouse=True)
def sscn_home(tmp_path, monkeypatch):
    """No test sees the user's data or runs."""
    monkeypatch.setenv("SSCN_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture(scope="session")
def real_data():
    """The folder that holds `shapenetcore_partanno_segmentation_benchmark_v0/` and `nyuv2/`, or a slice of them."""
    if not os.environ.get("SSCN_TEST_DATA"):
        unavailable("set SSCN_TEST_DATA to a folder with ShapeNet Part and NYUv2 (see docs/development.md)")
    return Path(os.environ["SSCN_TEST_DATA"])
