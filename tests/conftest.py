import os
from importlib.util import find_spec
from pathlib import Path

os.environ.setdefault("OMP_NUM_THREADS", "1")
os.environ["PYTHONPATH"] = os.pathsep.join(
    filter(None, [os.environ.get("PYTHONPATH"), str(Path(__file__).with_name("startup"))])
)
os.environ["SCIPY_ARRAY_API"] = "1"  # Without it, one of scikit-learn's estimator checks is skipped.

import pytest
from helpers import write_small_cohort
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


def pytest_runtest_setup(item):
    if item.get_closest_marker("strip") and not find_spec("deepbet"):
        pytest.skip("brain extraction is the `strip` extra")


@pytest.fixture(scope="session")
def real_data():
    if "BRAINKIN_TEST_DATA" not in os.environ:
        pytest.skip("set BRAINKIN_TEST_DATA to run the tests on real scans and tables")
    return Path(os.environ["BRAINKIN_TEST_DATA"])


@pytest.fixture(scope="session")
def small_cohort(tmp_path_factory):
    """Twelve simulated crops in a folder whose name has a space. Copy it before changing it."""
    return write_small_cohort(tmp_path_factory.mktemp("small cohort"))
