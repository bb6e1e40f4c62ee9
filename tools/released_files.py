"""Has a released commit write everything that it stores, for tests/released. Every secret in it is throwaway.

    mkdir RELEASED && git archive 70f56b7 | tar -x -C RELEASED
    python tools/released_files.py RELEASED tests/released/70f56b7

The files are kept as they were written, but for this machine's paths and port, which become @NAME@.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import tokenizers
import torch
import transformers

ROOT = Path(__file__).parents[1]
DRAFT = "file:///drafts/my%20essay.txt"
_EDITOR = f"""
from wmlsp.memory import Dismissals, StoredHistory, print_of
text = open("essay.txt", encoding="utf-8").read()
passage = print_of(text[text.index("Public libraries offer"):].partition("\\n")[0])
Dismissals({DRAFT!r}).add(passage)
history = StoredHistory({DRAFT!r}, text)
history.note_shown("example-tutor", passage)
history.save(text)
"""


class Release:
    """Runs the released code as a user whose whole account is in `scratch`."""

    def __init__(self, code: Path, scratch: Path) -> None:
        self.code, self.home, self.work = code, scratch / "home", scratch / "work"
        self.account = scratch / "account"
        for folder in (self.home / "cache", self.work, self.account):
            folder.mkdir(parents=True)
        (self.home / "cache/tokenizers").symlink_to(ROOT / ".tools/tokenizers")
        self.env = {name: value for name, value in os.environ.items() if not name.startswith("XDG_")} | {
            "PYTHONPATH": os.pathsep.join(str(code / part) for part in ("", "cli", "server", "lsp", "lab")),
            "HOME": str(self.account),
            "WMLENS_HOME": str(self.home),
            "WMLENS_CATALOGUE": "off",
        }

    def python(self, *arguments: str, stdin: str = "") -> str:
        command = [sys.executable, "-P", *arguments]
        done = subprocess.run(
            command, input=stdin, cwd=self.work, env=self.env, capture_output=True, text=True
        )
        if done.returncode:
            sys.exit(f"{arguments} failed:\n{done.stdout}{done.stderr}")
        return done.stdout

    def wmlens(self, *arguments: str, stdin: str = "") -> str:
        return self.python("-m", "wmlens", *arguments, stdin=stdin)

    def keep(self, name: str, *arguments: str) -> str:
        """Saves what a command prints."""
        (self.work / name).write_text(printed := self.wmlens(*arguments), encoding="utf-8")
        return printed


def tiny_model(folder: Path, text: str) -> None:
    """Random weights and 300 tokens, so that its export is small enough to commit."""
    words = tokenizers.ByteLevelBPETokenizer()
    words.train_from_iterator([text], vocab_size=300, special_tokens=["<s>"], show_progress=False)
    shape = {"hidden_size": 64, "intermediate_size": 64, "num_hidden_layers": 1, "num_attention_heads": 2}
    config = transformers.AutoConfig.for_model("llama", vocab_size=300, initializer_range=0.15, **shape)
    torch.manual_seed(0)
    transformers.AutoModelForCausalLM.from_config(config).save_pretrained(folder)
    whole = tokenizers.Tokenizer.from_str(words.to_str())
    transformers.PreTrainedTokenizerFast(tokenizer_object=whole, bos_token="<s>").save_pretrained(folder)


def write_signed(release: Release) -> None:
    release.wmlens("identity", "new", "Another Press")
    release.keep("another-press.pem", "identity", "export")
    release.wmlens("sign", "essay.txt", "--output", "by-another.txt")
    release.wmlens("identity", "new", "Example Press", "--replace")
    release.wmlens("trust", "add", "another-press.pem")
    release.keep("example-press.pem", "identity", "export")
    release.keep("trust.jsonl", "trust", "list", "--json")
    release.wmlens("check", "essay.txt", "--record", "essay.record.json")
    release.wmlens(
        "quote", "Public libraries offer", "--source", "essay.txt", "--record", "quote.record.json"
    )


def write_members(release: Release) -> int:
    """One member has checks left, one has spent them, and one is revoked. Returns the server's port."""
    allowances = {"Teacher A": "50", "Teacher B": "1", "Teacher C": "50"}
    tokens = {
        name: release.wmlens("members", "add", name, "--allowance", n).strip()
        for name, n in allowances.items()
    }
    (release.work / "tokens.json").write_text(json.dumps(tokens, indent=2) + "\n")
    command = [sys.executable, "-P", "-m", "wmlens", "serve", "--shared", "--port", "0"]
    with subprocess.Popen(command, env=release.env) as server:
        try:
            while not (release.home / "daemon.json").exists() and server.poll() is None:
                time.sleep(0.1)
            port: int = json.loads((release.home / "daemon.json").read_bytes())["port"]
            for name in ("Teacher B", "Teacher A"):
                url = f"http://127.0.0.1:{port}"
                release.wmlens("remotes", "add", "school", url, "--replace", stdin=tokens[name])
                release.wmlens("check", "essay.txt")
        finally:
            server.terminate()
    release.wmlens("members", "revoke", "Teacher C")
    release.keep("members.jsonl", "members", "list", "--json")
    release.keep("log.jsonl", "members", "log", "--json")
    return port


def write_keys(release: Release) -> None:
    names = ["example-tutor"]
    for format in release.python(
        "-c", "from wmcore.formats.registry import FORMATS; print(*FORMATS)"
    ).split():
        release.wmlens("keys", "new", format, "--format", format, "--tokenizer", "./tiny")
        names.append(format)
    shown = {name: json.loads(release.wmlens("keys", "show", name, "--secret")) for name in names}
    (release.work / "keys.json").write_text(json.dumps(shown) + "\n")


def main(code: Path, target: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        release = Release(code.resolve(), Path(scratch))
        essay = Path(shutil.copy(code / "examples/essay.txt", release.work))
        release.wmlens("keys", "add", str(release.code / "examples/key.json"))
        write_signed(release)
        port = write_members(release)
        tiny_model(release.work / "tiny", essay.read_text(encoding="utf-8"))
        write_keys(release)
        release.wmlens("helper", "install", "--model", "./tiny")
        release.python("-c", _EDITOR)
        release.wmlens("install", "browser", "--browser", "chromium")
        release.wmlens("install", "launcher")

        # The extension's own files are copied anew by each install, and the rest is cache or of one run.
        skipped = ("cache", ".cache", "tiny", "chromium", "daemon.*", "*.lock")
        shutil.copytree(release.home, target / "home", ignore=shutil.ignore_patterns(*skipped))
        shutil.copytree(release.work, target / "work", ignore=shutil.ignore_patterns(*skipped))
        shutil.copytree(release.account, target / "account", ignore=shutil.ignore_patterns(".cache"))
        names = {sys.executable: "@PYTHON@", scratch: "@ROOT@", str(release.code): "@CODE@"}
        names[f"http://127.0.0.1:{port}"] = "@SERVER@"
        for path in filter(Path.is_file, target.rglob("*")):
            content = path.read_bytes()
            for value, name in names.items():
                content = content.replace(value.encode(), name.encode())
            path.write_bytes(content)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
