"""A result knows what it is a result of, and the user's own keys answer first."""

import hashlib
import json
import random

import pytest

from testkit.classroom import ESSAY, UNMARKED
from testkit.corpora import random_key
from testkit.daemon import home_with_keys, serving
from wmcore.text.tokens import tokenizers

OTHER_KEY = random_key("vllm", random.Random(0))


@pytest.fixture(scope="module")
def daemon(tmp_path_factory):
    tokenizers.load(
        OTHER_KEY.tokenizer
    )  # One of the catalogue's, so that there is something to leave for later.
    with serving(home_with_keys(tmp_path_factory.mktemp("basis")), WMLENS_CATALOGUE="on") as running:
        while running.call("GET", "/v1/health")["downloading"]:
            running.check("Wait.")
        yield running


def differing(daemon, report, **settings):
    now = daemon.call("POST", "/v1/basis", settings)
    return {name for name in ("keys", "remotes", "ignore") if now[name] != report["basis"][name]}


def test_a_result_goes_out_of_date_and_is_then_neither_saved_nor_signed(daemon):
    result = daemon.call("POST", "/v1/check/prose", {"text": ESSAY})
    report = result["report"]
    assert report["basis"]["text"] == hashlib.sha256(ESSAY.encode()).hexdigest()

    def statuses():
        export = {"results": [result], "current": {}}
        record = {"text": ESSAY, "shown": report["basis"]["result"]}
        asked = ("/v1/class/csv", export), ("/v1/class/report", export), ("/v1/record", record)
        return [daemon.request("POST", *each).status for each in asked]

    assert differing(daemon, report) == set() and statuses() == [200] * 3
    assert differing(daemon, report, ignore="the prompt") == {"ignore"}
    remote = {"name": "school", "kind": "shared", "url": daemon.url, "token": "t"}
    changes = {
        "remotes": ("remotes.json", json.dumps({"remotes": [remote]})),
        "keys": ("keys/other.json", OTHER_KEY.to_json(secret=True)),
    }
    for part, (name, content) in changes.items():
        (daemon.home / name).write_text(content)
        assert differing(daemon, report) == {part} and statuses() == [409] * 3
        (daemon.home / name).unlink()


def test_own_keys_answer_first_with_no_more_than_their_share(daemon):
    first, full = daemon.check(ESSAY, own_first=True), daemon.check(ESSAY, quick=True)
    assert first["preliminary"] and [key["name"] for key in first["keys"]] == ["example-tutor"]
    assert not full["preliminary"] and len(full["keys"]) > 10
    assert first["verdict"] == "found" and first["log10_p"] == pytest.approx(full["log10_p"])
    assert daemon.check(UNMARKED, own_first=True)["wording"]["label"] == "Still checking"
