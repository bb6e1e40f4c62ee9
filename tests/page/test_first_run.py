import json

import pytest
from playwright.sync_api import expect

from testkit.browser import axe_violations, site
from testkit.classroom import ESSAY, PASSAGE
from testkit.daemon import EXAMPLE_KEY, home_with_keys, serving
from tests.page.acts import choose, follow, paste, press

KEY = json.loads(EXAMPLE_KEY.read_bytes())


@pytest.fixture(scope="module")
def daemon(tmp_path_factory):
    with serving(home_with_keys(tmp_path_factory.mktemp("keyless"), keys=[])) as running:
        yield running


@pytest.fixture(autouse=True)
def _no_keys(daemon):
    for path in daemon.home.glob("keys/*.json"):
        path.unlink()


def test_the_first_view_states_its_limits_and_offers_a_sample_all_from_the_daemon(blank, daemon):
    asked = []
    blank.on("request", lambda request: asked.append(request.url))
    blank.goto(daemon.page_url())
    expect(blank.get_by_text("ChatGPT, Claude and Gemini cannot be checked here")).to_be_in_viewport()
    expect(blank.get_by_text("can apply for Anthropic")).to_be_visible()
    assert axe_violations(blank) == []
    press(blank, "Try the sample")
    expect(blank.locator("mark")).to_have_count(1)
    assert daemon.call("GET", "/v1/keys")["own"] == []
    assert all(url.startswith(daemon.url) for url in asked)


def test_a_key_file_is_added_used_and_removed(page):
    page.get_by_label("Or paste a text").fill(ESSAY)
    press(page, "Check this text")
    expect(page.get_by_role("alert")).to_contain_text("no key to check with. Add one with “Add a key”")
    follow(page, "Keys")
    page.get_by_label("Model", exact=True).fill("left/over")
    choose(page, "Choose its file", {"key.json": json.dumps(KEY).encode("utf-16")})
    expect(page.locator(".chosen")).to_have_text("key.json")
    expect(page.locator("#key-content")).to_have_value("")
    press(page, "Add key")
    expect(page.get_by_text("Added “example-tutor”")).to_be_in_viewport(ratio=1)
    expect(page.locator(".key-list")).to_contain_text(KEY["tokenizer"])
    expect(page.get_by_label("The key", exact=True)).to_be_empty()
    follow(page, "Check")
    expect(page.get_by_label("Or paste a text")).to_have_value(ESSAY)
    paste(page, ESSAY)
    expect(page.locator("mark")).to_have_text(PASSAGE)
    follow(page, "Keys")
    press(page, "Remove example-tutor")
    expect(page.get_by_text("You have not added a key yet.")).to_be_visible()


def test_importing_asks_which_engine_and_keeps_a_64_bit_secret_exact(page, daemon):
    follow(page, "Keys")
    page.get_by_label("The key", exact=True).fill('{"algorithm": "gumbel", "key": 7654321987654321013}')
    page.get_by_label("Name").fill("tutor")
    page.get_by_label("Model", exact=True).fill(KEY["tokenizer"])
    press(page, "Add key")
    engine = page.get_by_label("Which program runs the model?")
    expect(engine).to_be_focused()
    assert axe_violations(page) == []
    engine.select_option("tensorrt-llm")
    press(page, "Add key")
    expect(page.get_by_text("Added “tutor”")).to_be_visible()
    stored = json.loads(next(daemon.home.glob("keys/*.json")).read_bytes())
    assert (stored["format"], stored["params"]["key"]) == ("tensorrt-llm", 7654321987654321013)


def test_a_key_is_identified_from_a_sample(page, daemon):
    follow(page, "Keys")
    page.get_by_label("The key", exact=True).fill(
        json.dumps(KEY | {"params": KEY["params"] | {"ngram_len": 3}})
    )
    page.get_by_text("Mark not found?").click()
    page.get_by_label("Text that this model wrote").fill(PASSAGE)
    press(page, "Identify and save")
    expect(page.get_by_text(f"Saved it with ngram_len = {KEY['params']['ngram_len']}")).to_be_visible()
    assert daemon.check(ESSAY)["verdict"] == "found"


def test_identify_leaves_a_stored_key_as_it_is(page, daemon):
    another_models = json.dumps(KEY | {"params": KEY["params"] | {"ngram_len": 3}})
    daemon.call("POST", "/v1/keys", {"content": another_models})
    before = (path := next(daemon.home.glob("keys/*.json"))).read_bytes()
    follow(page, "Keys")
    press(page, "Identify example-tutor")
    page.get_by_label("Text that this model wrote").fill(PASSAGE)
    press(page, "Identify and save")
    expect(page.get_by_text("It is a second key")).to_be_visible()
    expect(page.locator(".key-list li")).to_have_count(2)
    assert path.read_bytes() == before


@pytest.mark.parametrize("name", ["..", "W" * 100])
def test_a_key_of_any_name_fits_and_can_be_replaced_and_removed(page, daemon, name):
    wrong = KEY | {"name": name, "params": KEY["params"] | {"ngram_len": 3}}
    daemon.call("POST", "/v1/keys", {"content": json.dumps(wrong)})
    follow(page, "Keys")
    choose(page, "Choose its file", {"key.json": json.dumps(KEY | {"name": name})})
    press(page, "Add key")
    press(page, "Replace it")
    expect(page.get_by_text("Added “")).to_be_visible()
    assert daemon.check(ESSAY)["verdict"] == "found"
    fits = "all => all.every(each => each.scrollWidth <= each.clientWidth)"
    assert page.locator("html, .card, .notice").evaluate_all(fits)
    press(page, f"Remove {name}")
    expect(page.get_by_text("You have not added a key yet.")).to_be_visible()


def test_a_reload_stays_signed_in_but_a_used_link_does_not(blank, daemon):
    url = daemon.page_url()
    blank.goto(url)
    blank.get_by_text("What can be checked").wait_for()
    assert "ticket" not in blank.url
    blank.reload()
    blank.get_by_text("What can be checked").wait_for()
    other = blank.context.new_page()
    other.goto(url)
    expect(other.get_by_text("has been used")).to_be_visible()
    assert axe_violations(other) == []


def test_once_the_daemon_has_gone_whoever_takes_its_port_gets_no_text(blank, tmp_path):
    with serving(home_with_keys(tmp_path, keys=[])) as gone:
        blank.goto(gone.page_url())
        blank.get_by_text("What can be checked").wait_for()
    with site({"/v1/hello": '{"proof": ""}'}, port=gone.port) as stranger:
        blank.get_by_label("Or paste a text").fill(ESSAY)
        press(blank, "Check this text")
        expect(blank.get_by_role("alert")).to_contain_text("has stopped")
    assert stranger.seen
    assert all(seen.startswith("GET /v1/hello") and gone.token not in seen for seen in stranger.seen)


@pytest.mark.parametrize("host", ["page.test", "127.0.0.1"])
def test_a_page_of_another_origin_cannot_call_or_frame_the_daemon(browser, daemon, host):
    calls = """async ([url, token]) => {
      const headers = {Authorization: `Bearer ${token}`};
      const tries = [fetch(`${url}/v1/keys`, {headers}), fetch(`${url}/v1/stop`, {method: "POST", headers}),
        fetch(`${url}/v1/stop`, {method: "POST", mode: "no-cors"}), fetch(`${url}/v1/hello`),
        fetch(`${url}/icon.svg`, {mode: "no-cors"})];
      return (await Promise.allSettled(tries)).map((outcome) => outcome.status);
    }"""
    with site({"/": f'<iframe src="{daemon.page_url()}"></iframe>'}) as other, browser.new_page() as tab:
        tab.goto(f"http://{host}:{other.server_port}/")
        assert set(tab.evaluate(calls, [daemon.url, daemon.token])) == {"rejected"}
        assert tab.frames[1].locator(".masthead").count() == 0
        assert tab.goto(f"http://page.test:{daemon.port}/").status == 403
    assert daemon.call("GET", "/v1/health")["pid"] == daemon.pid
