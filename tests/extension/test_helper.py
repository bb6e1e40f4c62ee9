"""With the helper model installed, the quick result comes first."""

import pytest

from testkit.daemon import Daemon
from testkit.sites import PASSAGE


@pytest.fixture
def with_helper(user, visit, helper_folder):
    visit(PASSAGE)
    user.check()
    (link := user.account.home / "helper").symlink_to(helper_folder)
    yield Daemon.of(user.account.home)
    link.unlink()


def test_the_full_result_follows_the_quick_one(user, visit, with_helper):
    words = PASSAGE.split()
    quotes = (" ".join(words[start:][:size]) for size in (45, 35, 25) for start in range(0, 80, 5))
    undecided = next(quote for quote in quotes if with_helper.check(quote, quick=True)["helper"] == "pending")
    visit(undecided)
    user.record_panel()
    report = user.check()["result"]["report"]
    assert (report["helper"], report["log10_p"]) == ("used", with_helper.check(undecided)["log10_p"])
    *earlier, last = user.recorded()
    assert any("This is a quick result" in shown and "Taking a closer look" in shown for shown in earlier)
    assert "quick result" not in last
