import pickle
import subprocess
import sys
import time
import unicodedata
from datetime import timedelta
from io import BytesIO

import c2pa
import c2pa_text
import pytest
from c2pa_text import html, structured
from cryptography.hazmat.primitives.asymmetric import ec, ed25519, rsa

from testkit import copies
from tests.provenance import makers
from tests.provenance.makers import TEXT
from wmcore.errors import WmlensError
from wmcore.provenance import trust, wording
from wmcore.provenance.identity import Identity
from wmcore.provenance.payloads import as_selectors
from wmcore.provenance.signatures import signature_of
from wmcore.provenance.signatures.packages import ready_to_sign
from wmcore.provenance.signing import can_embed, sidecar_for, sign_file, sign_text
from wmcore.text.documents import read_bytes, read_path, unpack
from wmcore.text.files import sidecars
from wmcore.text.prose import Prose

PAGE = f"<html><head><title>News</title></head>\n<body><p>{TEXT}</p></body></html>\n"
FILES = {
    "a.txt": TEXT.encode(),
    "a.md": TEXT.encode(),
    "a.html": PAGE.encode(),
    "a.docx": makers.docx(),
    "a.pdf": makers.pdf(),
}


def of_text(text):
    return signature_of(Prose.of(text))


def of_file(name, data, store=None):
    (document,) = read_bytes(name, data, store and sidecars.Sidecar(store))
    return signature_of(pickle.loads(pickle.dumps(document)).prose)


def states(documents):
    return {each.source.rsplit("/", 1)[-1]: signature_of(each.prose).state for each in documents}


@pytest.mark.parametrize("name", FILES)
def test_the_four_states(name, stranger):
    signed = sign_file(name, FILES[name], signer=stranger)
    assert of_file(name, FILES[name]).state == "unsigned"
    unknown = of_file(name, signed)
    assert (unknown.state, unknown.signer, unknown.claimed_signer) == ("unknown", None, "Example Press")
    assert "Example Press" not in wording.signature(unknown).headline
    assert of_file(name, makers.with_word_changed(signed)).state == "differs"
    trust.add(stranger.anchor)
    trusted = of_file(name, signed)
    assert (trusted.state, trusted.signer, trusted.detail) == ("trusted", "Example Press", "")
    assert of_file(name, makers.with_word_changed(signed)).state == "differs"


@pytest.mark.parametrize("name", [*FILES, "a.tex", "a.py"])
def test_sidecars(name, publisher):
    data = FILES.get(name, TEXT.encode())
    store = sidecar_for(name, data, signer=publisher)
    assert (of_file(name, data, store).state, of_file(name, data, store).carrier) == ("trusted", "sidecar")
    assert of_file(name, makers.with_word_changed(data), store).state == "differs"
    assert of_file(name, data, store[:200]).state == "broken"


@pytest.mark.parametrize("name", ["essay.docx", "book.pdf"])
def test_files_that_real_programs_saved_keep_their_text(name, publisher):
    data = (makers.FILES / name).read_bytes()
    signed = sign_file(name, data, signer=publisher)
    assert of_file(name, signed).state == "trusted"
    assert next(read_bytes(name, signed)).prose.text == next(read_bytes(name, data)).prose.text


def test_libreoffice_opens_a_signed_docx(tmp_path, publisher):
    signed = sign_file("a.docx", (makers.FILES / "essay.docx").read_bytes(), signer=publisher)
    (tmp_path / "a.docx").write_bytes(signed)
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", "docx", "--outdir", "again", "a.docx"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    assert of_file("a.docx", (tmp_path / "again/a.docx").read_bytes()).state == "unsigned"


def test_an_odt_is_read_but_takes_a_sidecar(publisher):
    data = (makers.FILES / "essay.odt").read_bytes()
    assert of_file("a.odt", makers.sign(publisher, "odt", ready_to_sign(data))[1]).state == "trusted"
    assert not can_embed("a.odt", data)
    assert of_file("a.odt", data, sidecar_for("a.odt", data, signer=publisher)).state == "trusted"


@pytest.mark.parametrize("name", FILES)
def test_a_signed_file_can_be_signed_again(name, publisher):
    first = sign_file(name, FILES[name], signer=Identity.new("Earlier Press"))
    assert of_file(name, sign_file(name, first, signer=publisher)).signer == "Example Press"


@pytest.mark.parametrize("kind", ["docx", "pdf"])
@pytest.mark.parametrize("embed", [True, False])
def test_files_signed_by_the_library_alone(kind, embed, publisher):
    data = ready_to_sign(makers.docx()) if kind == "docx" else makers.pdf()
    store, signed = makers.sign(publisher, kind, data, embed=embed)
    store = None if embed else store
    assert of_file(f"a.{kind}", signed, store).state == "trusted"
    assert of_file(f"a.{kind}", makers.with_word_changed(signed), store).state == "differs"


def test_additions_to_a_file_are_seen(publisher):
    signed = sign_file("a.docx", FILES["a.docx"], signer=publisher)
    assert (
        of_file("a.docx", makers.repacked(signed, lambda parts: parts | {"word/x.xml": "<a/>"})).state
        == "differs"
    )
    assert (
        of_file("a.pdf", sign_file("a.pdf", FILES["a.pdf"], signer=publisher) + b"% more\n").state
        == "differs"
    )


def invisible(text, store):
    signed = c2pa_text.embed_manifest(text, store)
    return signed, *c2pa_text.find_wrapper_info(signed)[1:]


def armoured(placement):
    def embed(text, store):
        result = structured.embed_structured(
            text, structured.encode_data_uri(store), "<!--", "-->", placement
        )
        return result.text, result.exclusion_start, result.exclusion_length

    return embed


def scripted(text, store):
    result = html.embed_html_inline(text, store, newline="")
    return result.html, result.exclusion_start, result.exclusion_length


@pytest.mark.parametrize(
    "embed", [invisible, armoured(structured.Placement.START), armoured(structured.Placement.END), scripted]
)
def test_manifests_that_another_library_embedded(embed, publisher):
    signed = makers.embedded(publisher, PAGE, embed)
    assert (of_text(signed).state, of_text(signed).detail) == ("trusted", "")
    assert of_text(signed.replace("\n", "\r\n")).state == "trusted"
    assert of_text(signed.replace("did not", "did")).state == "differs"
    assert of_text(signed.replace("<!--", "Not so <!--").replace("<body>", "<body>No")).state != "trusted"


def test_other_libraries_read_our_signed_text(publisher):
    signed = sign_text(TEXT, signer=publisher)
    store, start, length = c2pa_text.find_wrapper_info(signed)
    assert (start, start + length) == (len(TEXT.encode()), len(signed.encode()))
    reader = c2pa.Reader("text/plain", BytesIO(signed.encode()), store)
    passed = {status["code"] for status in reader.get_validation_results()["activeManifest"]["success"]}
    assert {"claimSignature.validated", "assertion.dataHash.match"} <= passed


RESAVED = {
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "a final newline": lambda text: (text + "\n").encode(),
    "a byte-order mark": lambda text: text.encode("utf-8-sig"),
    "UTF-16": lambda text: text.encode("utf-16"),
    "decomposed accents": lambda text: unicodedata.normalize("NFD", text).encode(),
}


@pytest.mark.parametrize("save", RESAVED.values(), ids=RESAVED)
def test_saving_a_text_again_keeps_its_signature(save, publisher):
    assert of_file("a.txt", save(sign_text(TEXT, signer=publisher))).state == "trusted"
    beside = of_file("a.txt", save(TEXT), sidecar_for("a.txt", TEXT.encode(), signer=publisher))
    assert (beside.state, "no word was" in beside.detail) == ("trusted", True)


@pytest.mark.parametrize(
    "change",
    [
        lambda text: "Update: " + text,
        lambda text: text + " Or so they say.",
        lambda text: text[12:],
        lambda text: text.replace("offer.", "offer?"),
        lambda text: text.replace("council", "cоuncil"),
        lambda text: "Other words." + text.removeprefix(TEXT),
    ],
)
def test_any_other_change_differs(change, publisher):
    assert of_text(change(sign_text(TEXT, signer=publisher))).state == "differs"


def test_a_signed_text_inside_a_longer_one_differs_and_says_why(publisher):
    page = f"Menu\n{sign_text(TEXT, signer=publisher)}\nFooter"
    assert (of_text(page).state, "added around" in of_text(page).detail) == ("differs", True)
    assert of_text(page.replace("did not", "did now")).detail == ""


def test_a_signer_cannot_leave_visible_words_unsigned(publisher):
    def leaving_out_words(text, store):
        signed, start, length = invisible(text + "Unsigned.", store)
        return signed, start - len("Unsigned."), length + len("Unsigned.")

    assert of_text(makers.embedded(publisher, TEXT, leaving_out_words)).state == "differs"
    store = makers.store_for(publisher, "The council", 11, 8)
    assert of_file("a.txt", b"The council did not", store).state == "differs"
    pdf = makers.pdf().decode()
    store = makers.store_for(publisher, pdf.replace("did not", ""), pdf.index("did not"), 7)
    assert of_file("a.pdf", pdf.encode(), store).state == "differs"


def test_damaged_manifests_are_never_unsigned(publisher):
    signed = sign_text(TEXT, signer=publisher)
    renamed = signed.replace(as_selectors(b"Watermark Lens"), as_selectors(b"Watermark Lent"))
    for damaged in (signed[:-500], renamed, c2pa_text.embed_manifest(TEXT, b"not a manifest")):
        assert (of_text(damaged).state, of_text(damaged).signer) == ("broken", None)
    assert of_text(signed + signed).state == "unchecked"


def test_a_wrapper_s_padding_is_part_of_it(publisher):
    def padded(text, store):
        signed, start, length = invisible(text, store)
        return signed + "\ufe00" * 5, start, length + 15

    assert of_text(makers.embedded(publisher, TEXT, padded)).state == "trusted"


def test_writing_about_manifests_is_not_one():
    about = 'Put -----BEGIN C2PA MANIFEST----- in a comment, or use <script type="application/c2pa">.'
    assert of_text(about).state == "unsigned"


def test_the_same_name_under_another_key_is_unknown(publisher):
    assert of_text(sign_text(TEXT, signer=Identity.new(publisher.name))).state == "unknown"


@pytest.mark.parametrize(
    "key",
    [
        ec.generate_private_key(ec.SECP384R1()),
        rsa.generate_private_key(65537, 2048),
        ed25519.Ed25519PrivateKey.generate(),
    ],
    ids=["P-384", "RSA", "Ed25519"],
)
def test_an_authority_vouches_for_a_name_and_so_does_the_certificate_itself(key):
    root = makers.issue("Authority", authority=True)
    issued = makers.issue("Example Press", makers.issue("Branch", root, authority=True), key=key)
    shuffled = trust.pem_of(*issued.certificates[::-1]).encode() + issued.key_pem()
    signed = sign_text(TEXT, signer=Identity.from_pem(shuffled))
    for anchor in (root.certificates[0], issued.anchor):
        trust.add(anchor)
        assert (of_text(signed).signer, of_text(signed).vouched_by) == (
            "Example Press",
            trust.name_of(anchor),
        )
        trust.remove(trust.name_of(anchor))
        assert of_text(signed).state == "unknown"


def test_an_expired_certificate_vouches_for_no_one():
    root = makers.issue("Authority", authority=True)
    trust.add(root.certificates[0])
    brief = makers.issue("Example Press", root, lifetime=timedelta(seconds=2))
    signed = sign_text(TEXT, signer=brief)
    time.sleep(3)
    assert (of_text(signed).state, of_text(signed).signer) == ("unknown", None)
    assert "expired" in of_text(signed).detail
    with pytest.raises(WmlensError, match="could not be signed"):
        sign_text(TEXT, signer=brief)


def test_a_model_is_declared_only_on_request(publisher):
    assert not of_text(sign_text(TEXT, signer=publisher)).declares_model
    declared = of_text(sign_text(TEXT, signer=publisher, by_model=True))
    assert (declared.state, declared.declares_model) == ("trusted", True)


def test_sidecars_in_a_folder_a_zip_and_an_upload(tmp_path, publisher):
    data = TEXT.encode()
    store = sidecar_for("a.txt", data, signer=publisher)
    files = {
        **{"a.txt": data, "a.txt.c2pa": store, "b.txt": data, "b.c2pa": store, "plain.txt": data},
        **{"c.txt": data, "c.md": b"Other words.", "c.c2pa": store},
    }
    expected = {
        "a.txt": "trusted",
        "b.txt": "trusted",
        "c.txt": "trusted",
        "c.md": "unchecked",
        "plain.txt": "unsigned",
    }
    (folder := tmp_path / "sent").mkdir()
    for name, content in files.items():
        (folder / name).write_bytes(content)
    assert states(read_path(folder)) == expected
    assert states(read_bytes("sent.zip", copies.zipped(files))) == expected
    for upload in (list(files.items()), [("sent.zip", copies.zipped(files))]):
        entries = [entry for file in sidecars.paired(upload) for entry in unpack(*file)]
        assert states(document for entry in entries for document in read_bytes(*entry)) == expected
    assert "Check the file that it signs" in next(read_path(folder / "a.txt.c2pa")).error


def test_code_and_latex_are_not_given_invisible_characters():
    assert not any(can_embed(name, TEXT.encode()) for name in ("a.py", "a.tex", "a.html"))


@pytest.mark.parametrize("name", FILES)
def test_without_the_extra_a_signed_file_says_so(name, publisher, monkeypatch):
    signed = sign_file(name, FILES[name], signer=publisher)
    store = sidecar_for(name, FILES[name], signer=publisher)
    monkeypatch.setitem(sys.modules, "c2pa", None)
    for signature in (of_file(name, signed), of_file(name, FILES[name], store)):
        assert (signature.state, "`c2pa` extra" in signature.detail) == ("unchecked", True)
    assert of_file(name, FILES[name]).state == "unsigned"
    with pytest.raises(WmlensError, match="not installed"):
        sign_text(TEXT, signer=publisher)


def test_an_unsigned_file_loads_neither_library():
    script = (
        "import sys, pathlib, wmlens.commands.check as check\n"
        "from wmcore.provenance.signatures import signature_of\n"
        "for document in check.inputs.whole(sys.argv[1:]): print(signature_of(document.prose).state)\n"
        "print({'c2pa', 'cryptography'} & sys.modules.keys())"
    )
    paths = [makers.FILES / "essay.docx", makers.FILES / "book.pdf"]
    done = subprocess.run([sys.executable, "-c", script, *paths], capture_output=True, text=True, check=True)
    assert done.stdout.split() == ["unsigned", "unsigned", "set()"]
