"""The published keys and the helper model: their downloads, and that the user's own key waits for neither."""

import shutil

import pytest
from playwright.sync_api import expect

from testkit.browser import axe_violations, site
from testkit.classroom import ESSAY, PASSAGE, UNMARKED
from testkit.copies import zipped
from testkit.daemon import EXAMPLE_KEY, home_with_keys, serving, wait_for
from testkit.paths import TOKENIZERS
from testkit.small_model import small_hub, small_model
from tests.page.acts import choose, come_back, finished, follow, open_page, outcomes, paste, press, saved
from wmcore import Key
from wmcore.keys.catalogue import FAMILIES
from wmcore.text.tokens import tokenizers

CLASS = {"a.txt": ESSAY, "b.txt": UNMARKED}
SMALL = next(family.tokenizer for family in FAMILIES if "gpt2" in family.tokenizer)


def hub_at(url, folder):
    return {"HF_ENDPOINT": url, "HF_HUB_CACHE": str(folder / "empty"), "HF_HUB_DISABLE_XET": "1"}


@pytest.fixture(scope="module")
def daemon(tmp_path_factory):
    """With the catalogue, no key, no tokenizer, and a hub that gives nothing."""
    home = tmp_path_factory.mktemp("offline")
    with site({}) as hub:
        only_hub = hub_at(f"http://127.0.0.1:{hub.server_port}", home)
        with serving(home, WMLENS_CATALOGUE="on", **only_hub) as running:
            yield running


def supply(daemon, name):
    tokenizers.load(name)
    folder = name.replace("/", "--")
    shutil.copytree(TOKENIZERS / folder, daemon.home / "cache/tokenizers" / folder, dirs_exist_ok=True)


def test_a_failed_first_download_is_said_once_and_can_be_tried_again(page, daemon):
    def this_time_it_arrives(route):
        supply(daemon, SMALL)
        route.continue_()

    choose(page, "Choose files", CLASS)
    expect(page.locator("#banner")).to_contain_text("need a download, and it failed")
    assert [row[2] for row in finished(page)] == ["There was no key to check it with."] * 2
    expect(page.locator("body")).not_to_contain_text("wmlens")
    page.route("**/v1/catalogue/fetch", this_time_it_arrives)
    press(page, "Try again")
    expect(outcomes(page)).to_have_text(["No mark found"] * 2)
    expect(page.locator("#banner")).to_be_empty()


def test_the_own_keys_result_shows_while_the_published_keys_are_still_checked(page, daemon):
    def hold_full_checks(route):
        asked.append(route)
        if len(asked) % 2:
            route.continue_()

    for name in (SMALL, Key.load(EXAMPLE_KEY).tokenizer):
        supply(daemon, name)
    daemon.call("POST", "/v1/keys", {"content": EXAMPLE_KEY.read_text()})
    come_back(page)
    asked = []
    page.route("**/v1/check/*", hold_full_checks)
    paste(page, ESSAY)
    expect(page.locator("mark")).to_have_text(PASSAGE)
    expect(page.get_by_role("button", name="Save report")).to_be_disabled()
    wait_for(lambda: page.evaluate("1") and len(asked) == 2)
    asked[1].continue_()
    expect(page.get_by_role("button", name="Save report")).to_be_enabled()

    follow(page, "Check")
    choose(page, "Choose files", {"class.zip": zipped(CLASS)})
    expect(outcomes(page)).to_have_text(["Mark found", "Still checking"])
    expect(page.locator(".summary")).not_to_contain_text("No mark found")
    wait_for(lambda: page.evaluate("1") and len(asked) == 4)
    asked[3].continue_()
    assert [row[1] for row in finished(page)] == ["Mark found", "No mark found"]


def test_one_click_installs_the_helper_and_the_results_follow(blank, tmp_path):
    with (
        small_hub(small_model(tmp_path / "model")) as hub,
        serving(home_with_keys(tmp_path / "home"), **hub_at(hub.url, tmp_path)) as daemon,
    ):
        choose(open_page(blank, daemon.page_url()), "Choose files", CLASS)
        assert "`" not in saved(blank, "Save CSV")
        follow(blank, "Check")
        hub.refusing = True
        press(blank, "Install the helper model")
        expect(blank.locator(".helper-offer")).to_contain_text("could not be downloaded")
        hub.refusing = False
        press(blank, "Install the helper model")
        bar = blank.get_by_role("progressbar", name="Installing the helper model")
        wait_for(lambda: 0 < bar.evaluate("bar => bar.value") < 1)
        assert axe_violations(blank) == []
        with blank.expect_request("**/v1/check/files", timeout=120_000):
            hub.finish.set()
        expect(blank.get_by_role("heading", name="The helper model is installed")).to_be_visible()
        follow(blank, "Results")
        assert [row[1] for row in finished(blank)] == ["Mark found", "No mark found"]
