import pytest

from testkit.browser import chromium
from testkit.daemon import home_with_keys, serving
from tests.page.acts import open_page


@pytest.fixture(scope="session")
def daemon(tmp_path_factory):
    with serving(home_with_keys(tmp_path_factory.mktemp("daemon"))) as running:
        yield running


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture
def blank(browser):
    """A tab that says yes to dialogs, unless a test sets `context.on_dialog`.

    A script error or a breach of the page's policy fails the test.
    """
    context = browser.new_context(viewport={"width": 1280, "height": 800})
    page, errors = context.new_page(), []
    context.on_dialog = lambda dialog: dialog.accept()
    page.on("dialog", lambda dialog: context.on_dialog(dialog))
    page.on("filechooser", lambda _: None)  # Interception starts late, and would miss a quick key press.
    page.on("pageerror", errors.append)
    page.on("console", lambda line: "Content Security Policy" in line.text and errors.append(line.text))
    yield page
    context.close()
    assert errors == []


@pytest.fixture
def page(blank, daemon):
    return open_page(blank, daemon.page_url())
