import os
from contextlib import suppress
from pathlib import Path

import psutil
import pytest
from hypothesis import HealthCheck, settings

# Every test has a new home folder, in which each new process would compile the kernels again.
os.environ.setdefault("NUMBA_CACHE_DIR", str(Path(__file__).parents[1] / ".pytest_cache" / "d" / "kernels"))

settings.register_profile(
    "quick", derandomize=True, deadline=None, max_examples=25, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")


def unavailable(reason):
    """Skip on a laptop, but never under CI."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def queue_processes(folder):
    """The living workers and jobs whose home is in `folder`."""
    found = []
    for process in psutil.process_iter(["cmdline"]):
        if "sscn.experiments.jobs" in (process.info["cmdline"] or ()):
            with suppress(psutil.Error):
                if Path(process.environ().get("SSCN_HOME", "")).is_relative_to(folder):
                    found.append(process)
    return found


@pytest.fixture(autouse=True)
def sscn_home(tmp_path, monkeypatch):
    """No test sees the user's data or runs, or leaves a queue at work."""
    monkeypatch.setenv("SSCN_HOME", str(tmp_path / "home"))
    yield tmp_path / "home"
    while any(tmp_path.glob("*/runs")) and (processes := queue_processes(tmp_path)):
        for process in processes:
            with suppress(psutil.NoSuchProcess):
                process.kill()


@pytest.fixture(scope="session")
def real_data():
    """The folder that holds `shapenetcore_partanno_segmentation_benchmark_v0/` and `nyuv2/`, or a slice of them."""
    if not os.environ.get("SSCN_TEST_DATA"):
        unavailable("set SSCN_TEST_DATA to a folder with ShapeNet Part and NYUv2 (see docs/development.md)")
    return Path(os.environ["SSCN_TEST_DATA"])
