import base64
import json
import subprocess
from datetime import UTC, datetime
from pathlib import Path

import pytest
from cryptography.hazmat.primitives.asymmetric import ed25519, rsa

from tests.provenance import makers
from wmcore.errors import WmlensError
from wmcore.keys.key import Key
from wmcore.provenance import identity, trust
from wmcore.provenance.hidden import hidden_in
from wmcore.provenance.records.envelope import Envelope
from wmcore.provenance.records.fingerprints import fingerprints
from wmcore.provenance.records.making import Recorder
from wmcore.provenance.records.record import PAYLOAD_TYPE
from wmcore.provenance.records.verifying import verify
from wmcore.provenance.records.wording import describe
from wmcore.provenance.signatures import signature_of
from wmcore.report import KeyResult, Report, Span
from wmcore.text.prose import Prose

STORED = Path(__file__).parent / "stored"
TEXT = "The cоuncil did not accept the offer.\n"


def key(secret=424242, name="school"):
    return Key(name, "transformers-kgw", "openai-community/gpt2", {"hashing_key": secret})


def record(signer=None, file=None):
    report = Report(
        source="/private/folder/essay.txt",
        verdict="found",
        log10_p=-9.87654,
        false_alarm=1e-5,
        keys=[KeyResult(name="school", log10_p=-9.87654, tokens_scored=9, tokens_needed=5)],
        spans=[Span(start=4, end=20, key="school", log10_p=-9.87654)],
        hidden=hidden_in(Prose.of(TEXT)),
        not_checked=[],
        words=7,
        words_needed=5,
        strip=[1.2345],
    )
    return Recorder([key()], signer=signer).record(report, TEXT, file)


def payload(line):
    return base64.b64decode(json.loads(line)["payload"])


@pytest.fixture
def move(monkeypatch, tmp_path):
    """Goes to another machine."""
    return lambda: monkeypatch.setenv("WMLENS_HOME", str(tmp_path / "elsewhere"))


def test_a_record_needs_no_set_up_and_holds_on_another_machine(move):
    line, certificate = record(), identity.current().anchor
    assert verify(line, [TEXT])[0].state == "trusted"
    move()
    (result,) = verify(line, [TEXT])
    assert (result.state, result.signer, result.text, result.holds) == ("unknown", None, "same", True)
    assert abs(result.record.time - datetime.now(UTC)).total_seconds() < 60
    assert "the signer's own claim" in describe(result).record.meaning
    trust.add(certificate)
    assert verify(line)[0].signer == identity.UNNAMED


def test_a_record_holds_no_text_secret_folder_or_exact_score():
    stated = json.loads(payload(record()))
    assert (stated["source"], stated["log10_p"], stated["hidden"][0]["kind"]) == (
        "essay.txt",
        -9,
        "lookalikes",
    )
    for private in ("uncil", "offer", "424242", "private", "9.87", "1.2345"):
        assert private not in json.dumps(stated | {"certificates": "", "text_sha256": ""})


def test_the_text_is_compared():
    line = record(file=b"the file")
    for texts, file, expected in (
        ([], None, "not_given"),
        ([TEXT.replace("not ", "")], b"another", "differs"),
        ([TEXT.replace("\n", "\r\n")], b"another", "resaved"),
        (["as a later release extracts it"], b"the file", "same"),
    ):
        (result,) = verify(line, texts, file)
        assert (result.text, result.holds) == (expected, expected != "differs")


@pytest.mark.parametrize(
    ("old", "new"), [(b'"found"', b'"not_found"'), (b'"version":1', b'"version":7'), (b"{", b"")]
)
def test_an_altered_record_states_nothing(old, new):
    line = record()
    forged = json.loads(line) | {"payload": base64.b64encode(payload(line).replace(old, new)).decode()}
    (result,) = verify(json.dumps(forged), [TEXT])
    assert (result.state, result.record, result.holds) == ("altered", None, False)


def test_signing_again_under_a_trusted_name_does_not_pass(publisher):
    impostor = identity.Identity.new(publisher.name)
    kept_certificates = Envelope.signed(PAYLOAD_TYPE, payload(record(publisher)), impostor)
    assert verify(kept_certificates.model_dump_json())[0].state == "altered"
    borrowed = identity.Identity(impostor.key, impostor.certificates[:1] + publisher.certificates)
    assert verify(record(borrowed))[0].state == "unknown"
    assert verify(record(makers.issue("Another Name", publisher)))[0].state == "unknown"


@pytest.mark.parametrize(
    "private", [rsa.generate_private_key(65537, 2048), ed25519.Ed25519PrivateKey.generate()]
)
def test_an_identity_from_an_authority(private):
    root = makers.issue("Authority", authority=True)
    trust.add(root.certificates[0])
    (result,) = verify(
        record(makers.issue("Desk", makers.issue("Branch", root, authority=True), key=private))
    )
    assert (result.signer, result.vouched_by) == ("Desk", "Authority")


def test_a_fingerprint_cannot_be_matched_by_guessing(move):
    line = record()
    assert verify(line, keys=[key(name="renamed"), key(7, "other")])[0].same_keys == {"school": "renamed"}
    stated = verify(line)[0].record.keys[0].fingerprint
    move()
    assert fingerprints([key()])["school"] != stated
    assert verify(line, keys=[key()])[0].same_keys == {}


def test_openssl_accepts_the_envelope(tmp_path, stranger):
    line = record(stranger)
    body, kind = payload(line), json.loads(line)["payloadType"]
    (tmp_path / "message").write_bytes(f"DSSEv1 {len(kind)} {kind} {len(body)} ".encode() + body)
    (tmp_path / "sig").write_bytes(base64.b64decode(json.loads(line)["signatures"][0]["sig"]))
    (tmp_path / "signer.pem").write_text(json.loads(body)["certificates"])
    for command in (
        "openssl x509 -in signer.pem -pubkey -noout -out public.pem",
        "openssl dgst -sha256 -verify public.pem -signature sig message",
    ):
        assert subprocess.run(command.split(), cwd=tmp_path, capture_output=True, check=False).returncode == 0


def test_a_record_that_an_editor_saved_again():
    indented = json.dumps(json.loads(record()), indent=2).replace("\n", "\r\n")
    for encoding in ("utf-8-sig", "utf-16"):
        assert verify(indented.encode(encoding))[0].state == "trusted"


@pytest.mark.parametrize(
    "content", [b"", b"{}", b"\xff\x00\xff", b'{"payload": "AA', b"[" * 9, b'{"a":' * 9_999]
)
def test_what_is_no_record(content):
    with pytest.raises(WmlensError, match="not a record"):
        verify(content)


def test_a_later_format_asks_for_an_update(stranger):
    later = Envelope.signed(
        PAYLOAD_TYPE, payload(record(stranger)).replace(b'"version":1', b'"version":3'), stranger
    )
    with pytest.raises(WmlensError, match="Update"):
        verify(later.model_dump_json())


def test_what_version_1_stored_still_opens():
    """These files are never made again: a release that cannot read them has lost users' records."""
    text = (STORED / "signed.txt").read_bytes().decode()
    (result,) = verify((STORED / "record-v1.json").read_bytes(), [text])
    assert (result.state, result.text, result.claimed_signer) == ("unknown", "same", "Example Press")
    assert (result.record.verdict, result.record.signature) == ("found", "trusted")
    assert [span.key for span in result.record.spans] == ["example-tutor"]
    assert signature_of(Prose.of(text)).state == "unknown"
