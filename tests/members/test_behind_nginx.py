"""A teacher with only a browser, on a shared server behind nginx with TLS, as docs/operators.md sets it up."""

import json
import random

import pytest
from playwright.sync_api import expect

from testkit.browser import chromium
from testkit.classroom import ESSAY, PASSAGE, UNMARKED
from testkit.copies import docx_in_short_runs, zipped
from testkit.daemon import EXAMPLE_KEY, home_with_keys, serving
from testkit.nginx import free_port, nginx
from tests.members.servers import certificate_for_loopback
from tests.page.acts import check_quote, choose, finished, follow, press, saved


@pytest.fixture
def school(tmp_path):
    """The server's home, and the address that members open."""
    home, port = home_with_keys(tmp_path / "server"), free_port()
    with (
        serving(home, "--shared", "--behind-proxy", "--port", str(port)),
        nginx(port, tmp_path, *certificate_for_loopback(tmp_path)) as public,
    ):
        yield home, f"https://127.0.0.1:{public}"


def test_a_link_gives_the_whole_page_until_it_is_revoked(school, wmlens, tmp_path):
    home, url = school
    link = wmlens("members", "add", "Teacher A", "--url", url, "--link", WMLENS_HOME=str(home)).stdout.strip()
    token = link.rpartition("=")[2]
    with chromium() as browser:
        page, errors = browser.new_page(ignore_https_errors=True), []
        page.on("pageerror", lambda error: errors.append(error))
        page.on("console", lambda line: "Content Security Policy" in line.text and errors.append(line.text))
        page.on("dialog", lambda dialog: dialog.accept())
        assert page.request.get(f"{url}/healthz").json() == {"status": "ok"}

        page.goto(link)
        expect(page.locator(".destination").first).to_contain_text(url.removeprefix("https://"))
        assert token not in page.url

        # It is larger than what nginx takes by default, or would hold in memory.
        padding = {"__MACOSX/._Ada.docx": random.Random(0).randbytes(2_000_000)}
        essays = {"Ada.docx": docx_in_short_runs(ESSAY), "Ben.txt": UNMARKED}
        choose(page, "Choose files", {"class.zip": zipped(essays | padding)})
        verdicts = {name: verdict for name, verdict, _ in finished(page)}
        assert verdicts["Ada"].startswith("Mark found") and verdicts["Ben"].startswith("No mark found")
        assert "example-tutor" in saved(page, "Save CSV")
        follow(page, "Ada")
        expect(page.locator(".wm-document mark").first).to_be_visible()
        assert "example-tutor" in saved(page, "Save report")

        follow(page, "Quote")
        check_quote(page, " ".join(PASSAGE.split()[40:52]), ESSAY)
        expect(page.get_by_role("heading", name="In a marked passage")).to_be_visible()

        follow(page, "Story")
        page.get_by_label("The story").fill(
            "“The roof leaks,” she wrote, “the boiler is newer than the librarian.”"
        )
        choose(page, "Add sources or a ZIP", {"sources.zip": zipped({"essay.txt": ESSAY})})
        press(page, "Check the story")
        expect(page.get_by_text("1 quotation: 1 altered.").first).to_be_visible()
        follow(page, "Quote")

        bearer = {"Authorization": f"Bearer {token}"}
        assert page.request.get(f"{url}/v1/keys", headers=bearer).status == 403
        secret = json.loads(EXAMPLE_KEY.read_bytes())["params"]["keys"]
        assert str(max(secret)) not in page.request.get(f"{url}/v1/member", headers=bearer).text()

        wmlens("members", "revoke", "Teacher A", WMLENS_HOME=str(home))
        page.get_by_label("The quote").fill("the boiler is older than the librarian")
        press(page, "Check the quote")
        expect(page.locator("#banner")).to_contain_text("no longer works")
        expect(page.locator(".wm-quote")).to_have_count(0)
        assert errors == []
    assert token not in (tmp_path / "access.log").read_text()
    assert "buffered to a temporary file" not in (tmp_path / "error.log").read_text()
