"""`wmlens serve --shared` and `wmlens members`, as operators and members use them."""

import json
import os
import re
import signal
import ssl
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from http.client import HTTPSConnection

import pytest

from testkit.classroom import ESSAY, PASSAGE, UNMARKED, submissions_zip
from testkit.copies import zipped
from testkit.daemon import EXAMPLE_KEY, form, home_with_keys, serving, wait_for
from testkit.nginx import free_port
from testkit.paths import ROOT
from tests.members.servers import add_member, as_member, certificate_for_loopback, unrelated
from wmserver.daemon.app import ROUTES
from wmserver.members.database import Database
from wmserver.members.limits import RUN
from wmserver.members.roster import Members


def until_refused(member, texts):
    replies = (member.request("POST", "/v1/check", {"text": text}) for text in texts)
    return next(reply for reply in replies if reply.status != 200)


def variants(start=0):
    return (f"{UNMARKED} {n}" for n in range(start, start + 50))


def test_a_member_is_added_checks_is_flagged_and_is_revoked(server, wmlens):
    def members(*arguments):
        return wmlens("members", *arguments, WMLENS_HOME=str(server.home)).stdout

    printed = members("add", "Teacher A")
    assert re.fullmatch(r"wml_[\w-]{43}\n", printed)
    member = replace(server, token=printed.strip())
    told, plain = member.check(ESSAY), server.check(ESSAY)
    assert told.keys() == plain.keys() and told["verdict"] == "found"
    assert plain["strip"] and not told["strip"] and told["log10_p"] in (-7, -9, -12)
    assert any("whole sentences" in caution for caution in told["wording"]["cautions"])

    refused = until_refused(member, variants())
    assert refused.status == 429 and int(refused.headers["Retry-After"]) > 0
    assert re.search("Teacher A .*flagged", members("list"))
    assert "Flagged Teacher A" in (server.home / "daemon.log").read_text()
    assert "near_duplicate" in [json.loads(line)["outcome"] for line in members("log", "--json").splitlines()]
    members("revoke", "Teacher A")
    assert member.request("POST", "/v1/check", {"text": ESSAY}).status == 401

    kept = b"".join(path.read_bytes() for path in server.home.iterdir() if path.is_file())
    assert member.token.encode() not in kept and b"libraries" not in kept
    assert (server.home / "members.sqlite").stat().st_mode & 0o077 == 0


def test_a_member_reaches_nothing_but_checks(server):
    member = as_member(server, "curious")
    closed = [route for route in ROUTES if not (route.members or route.public or "openapi" in route.path)]
    assert {"/v1/keys", "/v1/record", "/v1/tickets", "/v1/stop"} <= {route.path for route in closed}
    for route in closed:
        assert member.request(route.method, route.path.format(name="example-tutor"), {}).status == 403
    assert not any("key" in path for path in member.call("GET", "/v1/openapi.json")["paths"])
    assert server.call("GET", "/v1/keys")["own"][0]["name"] == "example-tutor"
    for token in None, "Bearer ", "Bearer wrong", "Bearer é":
        reply = server.request("POST", "/v1/check", {"text": ESSAY}, headers={"Authorization": token})
        assert reply.status == 401


def test_a_member_is_told_the_keys_names_and_can_check_a_story(server):
    member = as_member(server, "journalist")
    (key,) = member.call("GET", "/v1/member")["keys"]["own"]
    assert (key["name"], key["format"], key["tokenizer"]) == ("example-tutor", "", "")
    story = {"story": f"“{' '.join(PASSAGE.split()[40:52])}”", "sources": [{"name": "a", "text": ESSAY}]}
    (result,) = member.call("POST", "/v1/story", story)["quotations"]
    assert (result["verdict"], result["marked"]) == ("exact", "inside") and result["report"]["spans"][0][
        "coarse"
    ]


def test_a_link_leads_to_the_address_that_was_given_and_never_over_plain_http(server, wmlens, home):
    served = wmlens("members", "add", "near", WMLENS_HOME=str(server.home))
    assert f"{server.url}/#token={served.stdout.strip()}" in served.stderr
    assert "--url" in wmlens("members", "add", "A", "--link").stderr
    for url in "http://lens.example.org", "lens.example.org", "https://example.org/lens":
        assert wmlens("members", "add", "A", "--url", url).returncode == 2
    assert wmlens("members", "add", "A", "--url", "https://lens.example.org/").returncode == 0
    assert re.fullmatch(
        r"https://lens.example.org/#token=wml_[\w-]{43}\n", wmlens("members", "add", "B", "--link").stdout
    )


def test_revoking_ends_an_upload_that_is_under_way(server):
    member = as_member(server, "leaving")
    essays = zipped({f"{n}.txt": unrelated(n, 1_000) for n in range(100)})
    with closing(
        member.start_request("POST", "/v1/check/files", **form(("name", "a.zip"), ("file", essays)))
    ) as call:
        events = map(json.loads, call.getresponse())
        results = (event["result"]["report"] for event in events if event["event"] == "result")
        assert next(results)["verdict"] == "not_found"
        with closing(Database(server.home / "members.sqlite")) as database:
            Members(database).revoke("leaving")
        *_, last = results
    assert (
        last["verdict"] == "incomplete"
        and last["keys"] == []
        and "revoked" in json.dumps(last["not_checked"])
    )


def test_the_health_address_needs_no_token_and_fails_with_a_key(server):
    def health():
        return server.request("GET", "/healthz", headers={"Authorization": None})

    assert health().json() == {"status": "ok"}
    (damaged := server.home / "keys/private-name.json").write_text("{")
    try:
        assert health().status == 503 and b"private-name" not in health().body
    finally:
        damaged.unlink()
    assert health().status == 200


def test_every_way_of_checking_gives_every_member_the_same_coarse_answer(server):
    member = as_member(server, "thorough")

    def evidence(report):
        return [report[name] for name in ("log10_p", "keys", "spans", "strip", "false_alarm")]

    reports = [
        as_member(server, "another").check(ESSAY, quick=True, false_alarm=0.5, source="other", remotes=True),
        member.call("POST", "/v1/check/prose", {"text": ESSAY})["report"],
        member.call("POST", "/v1/check/batch", {"texts": [ESSAY]})["reports"][0],
        member.call("POST", "/v1/quote", {"text": ESSAY, "quote": PASSAGE[:80]})["report"],
        member.check_file("essay.txt", ESSAY.encode())["essay.txt"]["report"],
    ]
    assert all(evidence(report) == evidence(member.check(ESSAY)) for report in reports)
    results = list(member.check_file("class.zip", submissions_zip()).values())
    assert len(member.call("POST", "/v1/class", {"results": results})["rows"]) == 6


def test_neither_a_batch_nor_parallel_requests_get_round_the_limit(server):
    batch = as_member(server, "batch").call("POST", "/v1/check/batch", {"texts": list(variants())[: RUN + 5]})
    assert [report["verdict"] for report in batch["reports"]] == ["not_found"] * RUN + ["error"] * 5
    member = as_member(server, "parallel")
    texts = [f"{unrelated(n, 400)}.\n\n{PASSAGE}" for n in range(50)]
    with ThreadPoolExecutor(50) as pool:
        statuses = list(
            pool.map(lambda text: member.request("POST", "/v1/check", {"text": text}).status, texts)
        )
    assert set(statuses) == {200, 429} and statuses.count(200) < RUN + 5


def test_the_extensions_client_calls_it(server):
    origin = {"Origin": "chrome-extension://abc", "Authorization": None}
    preflight = server.request("OPTIONS", "/v1/check", headers=origin)
    assert preflight.status == 204 and preflight.headers["Access-Control-Expose-Headers"] == "Retry-After"
    script = """
        const { Daemon } = await import(process.argv[1]);
        const [url, token, text] = process.argv.slice(2);
        const tell = (call) => (async () => call())().then((r) => r.verdict, (problem) => problem.status);
        const tries = [[url + "/", token], [url, token], [url, "wrong"], [url.replace("http", "ftp"), token]];
        for (const args of tries) console.log(await tell(() => Daemon.shared(...args).check({ text })));
    """
    module = (ROOT / "server/wmserver/page/view/daemon.js").as_uri()
    token = add_member(server.home, "browser", allowance=1)
    command = ["node", "--input-type=module", "-e", script, module, server.url, token, ESSAY]
    assert subprocess.check_output(command, text=True).split() == ["found", "429", "401", "422"]


def test_members_limits_and_noise_outlast_a_kill(tmp_path):
    home = home_with_keys(tmp_path)
    with serving(home, "--shared") as first:
        spent, flagged = as_member(first, "spent", allowance=2), as_member(first, "flagged")
        answer = flagged.check(ESSAY)
        until_refused(spent, map(unrelated, range(3)))
        until_refused(flagged, variants())
        os.kill(first.pid, signal.SIGKILL)
    (home / "daemon.json").unlink()
    with serving(home, "--shared") as second:
        spent, flagged = (replace(second, token=member.token) for member in (spent, flagged))
        assert spent.request("POST", "/v1/check", {"text": unrelated(9)}).status == 429
        assert flagged.request("POST", "/v1/check", {"text": next(variants(99))}).status == 429
        assert flagged.check(ESSAY) == answer


def test_over_tls_members_have_a_socket_on_which_the_operator_is_nobody(tmp_path, wmlens):
    home, (certificate, key) = home_with_keys(tmp_path / "server"), certificate_for_loopback(tmp_path)
    port = free_port()
    with serving(home, "--shared", "--port", str(port), "--tls-cert", certificate, "--tls-key", key) as own:
        token, context = add_member(home, "far"), ssl.create_default_context(cafile=certificate)
        wait_for(lambda: f"https://127.0.0.1:{port}" in (home / "daemon.log").read_text())

        def status(path, bearer):
            with closing(HTTPSConnection("127.0.0.1", port, context=context)) as connection:
                connection.request("GET", path, headers={"Authorization": f"Bearer {bearer}", "Host": "lens"})
                return connection.getresponse().status

        assert own.port != port and status("/v1/member", token) == 200
        assert {status(path, own.token) for path in ("/v1/keys", "/v1/hello")} == {401}
        add = ["remotes", "add", "school", f"https://127.0.0.1:{port}", "--replace"]
        client = {"stdin": token, "WMLENS_HOME": str(tmp_path / "client")}
        assert "certificate is not trusted" in wmlens(*add, **client).stderr
        assert "knows you as “far”" in wmlens(*add, "--ca", certificate, **client).stdout


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["--shared", "--host", "0.0.0.0"], "without TLS"),
        (["--behind-proxy"], "needs --shared"),
        (["--shared", "--tls-cert", EXAMPLE_KEY], "cannot be loaded"),
    ],
)
def test_it_refuses_to_start_unsafely(wmlens, home, arguments, complaint):
    refused = wmlens("serve", *arguments)
    assert refused.returncode == 2 and complaint in refused.stderr and not (home / "daemon.json").exists()
