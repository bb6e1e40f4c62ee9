"""The commands, through click in this process; the first test runs the real program."""

import base64
import json
import shutil
import stat
from pathlib import Path

import pytest
from click.testing import CliRunner

from tests.provenance import makers
from wmcore.errors import WmlensError
from wmcore.provenance import identity, trust
from wmlens.main import wmlens as group

EXAMPLES = Path(__file__).parents[2] / "examples"
KEY = ("--key", EXAMPLES / "key.json")
QUOTE = "Public libraries provide the resources and environment needed"


@pytest.fixture
def run(tmp_path, monkeypatch):
    """In a folder that holds the example's essay. Returns what was printed, on one line."""
    (folder := tmp_path / "desk").mkdir()
    shutil.copy(EXAMPLES / "essay.txt", folder)
    monkeypatch.chdir(folder)

    def invoke(*arguments, status=0, stdin=None):
        result = CliRunner().invoke(group, list(map(str, arguments)), stdin, catch_exceptions=False)
        assert result.exit_code == status, result.output
        return " ".join(result.output.split())

    return invoke


def test_a_signed_marked_text_with_one_word_changed(wmlens, essay):
    assert wmlens("identity", "new", "Example Press").returncode == 0
    signing = wmlens("sign", "-", stdin=essay[0])
    assert "Unicode 18" in signing.stderr and "--sidecar" in signing.stderr
    signed = signing.stdout
    done = wmlens("check", *KEY, "-", stdin=signed.replace("libraries provide", "libraries withhold"))
    assert done.returncode == 0
    assert done.stdout.splitlines()[0] == "standard input: mark found; wording differs from what was signed"


def test_signing_and_hidden_characters_leave_the_verdict_alone(run, essay):
    run("identity", "new", "Example Press")
    run("sign", "essay.txt")
    Path("hidden.txt").write_text(essay[0] + "\u200b\u034f\u2060\u200b", encoding="utf-8")
    names = ("essay.txt", "essay.signed.txt", "hidden.txt")
    plain, signed, hidden = (json.loads(run("check", *KEY, "--json", name)) for name in names)
    assert plain["spans"] == signed["spans"] == hidden["spans"] != []
    assert (plain["signature"]["state"], signed["signature"]["state"]) == ("unsigned", "trusted")
    end = len(essay[0])
    assert hidden["hidden"] == [{"start": end, "end": end + 4, "kind": "microsoft", "decoded": None}]
    assert "Microsoft's writing tools" in run("check", *KEY, "hidden.txt")
    assert "Hidden characters: Microsoft's sequence (1)" in run("check", *KEY, ".")


def test_a_marked_docx_that_was_edited(run, essay):
    run("identity", "new", "Example Press")
    Path("a.docx").write_bytes(makers.docx(essay[0] + "They did not agree."))
    run("sign", "a.docx")
    Path("edited.docx").write_bytes(makers.with_word_changed(Path("a.signed.docx").read_bytes()))
    shown = run("check", *KEY, "a.signed.docx", "edited.docx")
    assert "a.signed.docx: mark found; signed by a trusted signer" in shown
    assert "edited.docx: mark found; wording differs from what was signed" in shown


def test_a_reader_comes_to_trust_a_publisher(run, home, monkeypatch):
    run("identity", "new", "Example Press")
    assert stat.S_IMODE((home / "signing/identity.pem").stat().st_mode) == 0o600
    run("sign", "essay.txt", "--sidecar")
    Path("press.pem").write_text(CliRunner().invoke(group, ["identity", "export"]).output)
    assert "PRIVATE" not in Path("press.pem").read_text()
    monkeypatch.setenv("WMLENS_HOME", str(home.parent / "reader"))
    quote = ("quote", QUOTE, "--source", "essay.txt", "--no-marks")
    assert "not on your trust list" in run(*quote)
    run("trust", "add", "press.pem")
    assert "The source is signed by “Example Press”" in run(*quote)
    run("trust", "remove", run("trust", "list").split()[0])
    assert "not on your trust list" in run(*quote)


def test_a_shell_s_star_names_sidecars_too(run):
    run("identity", "new", "Example Press")
    run("sign", "essay.txt", "--sidecar")
    assert "signed by a trusted signer" in run("check", *KEY, *sorted(Path().iterdir()))


def test_nothing_is_written_over(run, home):
    before = Path("essay.txt").read_bytes()
    with pytest.raises(WmlensError, match="wmlens identity new"):
        run("sign", "essay.txt")
    run("identity", "new", "Example Press")
    for arguments in (
        ("identity", "new", "Other"),
        ("sign", "essay.txt", "-o", "essay.txt"),
        *[("check", *KEY, option, "essay.txt", "essay.txt") for option in ("--record", "--report", "--csv")],
    ):
        with pytest.raises(WmlensError, match="already"):
            run(*arguments)
    assert Path("essay.txt").read_bytes() == before
    run("identity", "new", "Other", "--replace")
    assert len(list((home / "signing").glob("replaced-*.pem"))) == 1


def test_an_issued_identity_is_imported(run):
    issued = makers.issue("Desk", makers.issue("Authority", authority=True))
    Path("chain.pem").write_text(trust.pem_of(*issued.certificates))
    Path("key.pem").write_bytes(issued.key_pem())
    Path("other.pem").write_bytes(makers.issue("Other").key_pem())
    for files, cause in (
        (["chain.pem"], "no private key"),
        (["chain.pem", "other.pem"], "no certificate belongs"),
    ):
        with pytest.raises(WmlensError, match=cause):
            run("identity", "import", *files)
    with pytest.raises(WmlensError, match="holds no certificate"):
        run("trust", "add", "key.pem")
    assert "Desk" in run("sign", "essay.txt", "--identity", "chain.pem", "--identity", "key.pem")
    run("identity", "import", "chain.pem", "key.pem")
    assert (identity.required().name, list(map(trust.name_of, trust.anchors()))) == ("Desk", ["Desk"])


def test_quote(run):
    source = ("--source", "essay.txt", *KEY)
    altered = run("quote", QUOTE.replace("provide", "withhold"), *source, "--fail-unless-exact", status=1)
    assert "Has “withhold” where the source has “provide”." in altered
    assert "lies in a passage from a model using key “example-tutor”" in altered
    assert "carries no C2PA signature" in altered
    result = json.loads(run("quote", "-", *source, "--json", stdin="none of them had a card scanned"))
    assert (result["verdict"], result["marked"]) == ("exact", "outside")
    assert "quote absent" in run("quote", "Taxes will rise in spring", *source)


def test_a_quote_s_record(run):
    Path("quote.txt").write_text(QUOTE + "\n")
    assert "quote exact" in run("quote", "quote.txt", "--source", "essay.txt", *KEY, "--record", "r.json")
    assert b"libraries" not in base64.b64decode(json.loads(Path("r.json").read_bytes())["payload"])
    shown = run("verify", "r.json", "essay.txt", "--quote", QUOTE)
    assert "The quote is the one that was checked" in shown and "word for word" in shown
    assert "the quote is not the one" in run("verify", "r.json", "--quote", "Another", status=1)


def test_quote_in_a_folder_with_a_file_that_cannot_be_read(run):
    Path("a.txt").write_text(QUOTE.replace("provide", "lack"))
    Path("b.pdf").write_bytes(b"%PDF-1.7 cut short")
    shown = run("quote", QUOTE, "--source", ".", "--no-marks", status=2)
    assert "b.pdf" in shown and "essay.txt: quote exact" in shown


def test_text_from_a_file_cannot_drive_the_terminal(run):
    Path("a.txt").write_text("We did \x1b[2J\u202enot accept the offer", encoding="utf-8")
    shown = CliRunner().invoke(
        group, ["quote", "We did accept the offer", "--source", "a.txt", "--no-marks"], color=True
    )
    assert "altered" in shown.output and "\x1b[2J" not in shown.output and "\u202e" not in shown.output


def test_a_class_is_saved_and_verified(run, essay):
    Path("copy.txt").write_text("A start.\n" + essay[0], encoding="utf-8")
    Path("other.txt").write_text("Other words.")
    check = ("check", *KEY, "essay.txt", "copy.txt", "--report", "r.html", "--csv", "r.csv")
    run(*check)
    assert "is also in 1 other submission" in run(*check, "--record", "records.json", "--replace")
    assert "Public libraries offer" in Path("r.html").read_text(encoding="utf-8")
    assert len(Path("r.csv").read_bytes().splitlines()) == 3
    assert run("verify", "records.json").count("Record intact") == 2
    shown = run("verify", "records.json", "copy.txt", *KEY, "--require-trusted")
    assert (
        shown.count("Record intact") == 1 and "is the record's key" in shown and "signer's own claim" in shown
    )
    assert "not the one that was checked" in run("verify", "records.json", "other.txt", status=1)
