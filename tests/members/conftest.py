import pytest

from testkit.daemon import EXAMPLE_KEY, home_with_keys, serving
from wmcore import Checker


@pytest.fixture(scope="session")
def checker():
    return Checker([EXAMPLE_KEY], helper=False)


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """As its operator calls it."""
    with serving(home_with_keys(tmp_path_factory.mktemp("shared")), "--shared") as running:
        yield running
