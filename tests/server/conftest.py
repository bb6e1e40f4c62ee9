import pytest

from testkit.daemon import home_with_keys, serving


@pytest.fixture(scope="session")
def daemon(tmp_path_factory):
    """With the example's key alone. A test that changes its keys puts them back."""
    with serving(home_with_keys(tmp_path_factory.mktemp("daemon"))) as running:
        yield running
