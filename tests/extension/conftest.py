import pytest

from testkit.chromium import chromium
from testkit.extension_user import Account
from testkit.firefox import firefox
from testkit.sites import serving_sites


@pytest.fixture(scope="package")
def sites():
    with serving_sites() as served:
        yield served


# A fixture for each browser, so that neither is started twice in whatever order the tests run.
@pytest.fixture(scope="package")
def chromium_user(tmp_path_factory):
    with chromium(Account(tmp_path_factory.mktemp("account"))) as someone:
        yield someone


@pytest.fixture(scope="package")
def firefox_user(tmp_path_factory):
    with firefox(Account(tmp_path_factory.mktemp("account"))) as someone:
        yield someone


@pytest.fixture(params=["chromium", "firefox"])
def user(request):
    """Set up by the real command. The extension itself starts the daemon, on its first check."""
    return request.getfixturevalue(f"{request.param}_user")


@pytest.fixture
def visit(user, sites):
    return lambda page: user.open(sites.add(page))
