import json
from urllib.parse import quote

import pytest

from testkit.classroom import ESSAY, PASSAGE, UNMARKED
from testkit.daemon import EXAMPLE_KEY, home_with_keys, serving
from wmcore import Key

KEY = json.loads(EXAMPLE_KEY.read_bytes())
SECRET = 7_654_321_987_654_321_013
VLLM = json.dumps({"algorithm": "gumbel", "key": SECRET})


@pytest.fixture(scope="module")
def keyless(tmp_path_factory):
    with serving(home_with_keys(tmp_path_factory.mktemp("keyless"), keys=[])) as daemon:
        yield daemon


@pytest.fixture
def daemon(keyless):
    yield keyless
    for path in keyless.home.glob("keys/*.json"):
        path.unlink()


def names(daemon):
    return [key["name"] for key in daemon.call("GET", "/v1/keys")["own"]]


@pytest.mark.parametrize(("path", "message"), [("", {"text": ESSAY}), ("/batch", {"texts": [ESSAY]})])
def test_with_no_key_a_check_is_refused_and_not_called_unmarked(daemon, path, message):
    reply = daemon.request("POST", f"/v1/check{path}", message)
    assert reply.status == 422
    assert "no key" in reply.json()["cause"]


def test_a_key_added_or_removed_by_the_command_applies_at_once(daemon, wmlens):
    assert wmlens("keys", "add", EXAMPLE_KEY, WMLENS_HOME=str(daemon.home)).returncode == 0
    assert daemon.check(ESSAY)["verdict"] == "found"
    next(daemon.home.glob("keys/*.json")).unlink()
    assert names(daemon) == []


def test_adding_never_overwrites_and_any_name_can_be_removed(daemon):
    name = "a/b {c} 100% é?#"
    message = {"content": json.dumps(KEY), "name": name}
    daemon.call("POST", "/v1/keys", message)
    assert daemon.check(ESSAY)["spans"][0]["key"] == name
    assert daemon.request("POST", "/v1/keys", message).status == 409
    daemon.call("POST", "/v1/keys", message | {"replace": True})
    daemon.call("DELETE", f"/v1/keys/{quote(name, safe='')}")
    assert names(daemon) == []


def test_an_ambiguous_configuration_gets_a_question_and_its_secret_never_comes_back(daemon):
    message = {"content": VLLM, "name": "tutor", "tokenizer": KEY["tokenizer"]}
    asked = daemon.request("POST", "/v1/keys", message)
    assert {"vllm", "tensorrt-llm"} <= set(asked.json()["choices"])
    replies = [
        asked,
        daemon.request("POST", "/v1/keys", message | {"format": "vllm"}),
        daemon.request("POST", "/v1/keys", message | {"content": VLLM[:-1]}),
        daemon.request("POST", "/v1/keys", message | {"content": [VLLM]}),
        daemon.request("GET", "/v1/keys"),
        daemon.request("POST", "/v1/check", {"text": ESSAY}),
    ]
    assert [reply.status for reply in replies] == [422, 200, 422, 400, 200, 200]
    assert str(SECRET) in next(daemon.home.glob("keys/*.json")).read_text()
    for said in [reply.body for reply in replies] + [(daemon.home / "daemon.log").read_bytes()]:
        assert str(SECRET).encode()[:10] not in said


def test_identify_mends_a_stored_key_only_if_the_sample_shows_its_mark(daemon):
    daemon.call(
        "POST", "/v1/keys", {"content": json.dumps(KEY | {"params": KEY["params"] | {"ngram_len": 3}})}
    )
    message = {"name": KEY["name"], "save": True}
    assert daemon.call("POST", "/v1/keys/identify", message | {"sample": UNMARKED})["key"] is None
    assert daemon.check(ESSAY)["verdict"] == "not_found"
    found = daemon.call("POST", "/v1/keys/identify", message | {"sample": PASSAGE})
    assert found["changed"] == {"ngram_len": KEY["params"]["ngram_len"]}
    assert daemon.check(ESSAY)["verdict"] == "found"


def test_a_damaged_key_is_listed_and_named_in_reports(daemon):
    daemon.call("POST", "/v1/keys", {"content": json.dumps(KEY)})
    (daemon.home / "keys/damaged.json").write_text("{")
    assert [key["name"] for key in daemon.call("GET", "/v1/keys")["unusable"]] == ["damaged"]
    assert "damaged" in [note["name"] for note in daemon.check(UNMARKED)["not_checked"]]


def test_a_key_with_its_tokenizer_inside_is_added_whatever_the_model_box_says(daemon):
    content = Key.load(EXAMPLE_KEY).to_json(secret=True, with_tokenizer=True)
    added = daemon.call(
        "POST", "/v1/keys", {"content": content, "name": "..", "fallback_tokenizer": "no/model"}
    )
    assert added["tokenizer"].startswith(str(daemon.home))
    assert daemon.check(ESSAY)["verdict"] == "found"
    daemon.call("POST", "/v1/keys/remove", {"name": ".."})
    assert names(daemon) == []


def test_the_model_box_stands_in_for_a_path_from_another_machine(daemon):
    content = json.dumps(KEY | {"tokenizer": "/srv/absent/tokenizer.json"})
    added = daemon.call("POST", "/v1/keys", {"content": content, "fallback_tokenizer": KEY["tokenizer"]})
    assert added["tokenizer"] == KEY["tokenizer"]


def test_identify_can_keep_the_stored_key_and_add_a_second(daemon):
    daemon.call(
        "POST", "/v1/keys", {"content": json.dumps(KEY | {"params": KEY["params"] | {"ngram_len": 3}})}
    )
    daemon.call(
        "POST", "/v1/keys/identify", {"name": KEY["name"], "save": True, "keep": True, "sample": PASSAGE}
    )
    assert sorted(names(daemon)) == [KEY["name"], f"{KEY['name']} (identified)"]
    assert {span["key"] for span in daemon.check(ESSAY)["spans"]} == {f"{KEY['name']} (identified)"}
